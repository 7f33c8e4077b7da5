//! What evaluation harnesses write: lm-evaluation-harness, vLLM, MT-Bench and Arena-Hard.

use super::string_lists;
use crate::apis::chat;
use crate::apis::conversation::{self, Found, Turn};
use crate::apis::layout::{Layout, Mirror};
use crate::apis::speaker::Speaker;
use crate::json::{Kind, Value};

pub(super) fn read_lm_eval<'d>(record: Value<'d>, found: &mut Found<'d>) -> bool {
    let Some(responses) = record.array("resps").filter(|_| record.has_key("doc_id")) else { return false };
    found.not_the_models.extend(["doc", "target", "arguments"].iter().filter_map(|key| record.get(key)));
    let mut replies: Vec<_> =
        string_lists::replies(record, "resps", responses.children().flat_map(Value::children)).collect();
    // A filter may have kept the whole text, or only the answer that it found there.
    let filtered = record.items("filtered_resps").flat_map(|item| item.children().chain([item]));
    for (index, copy) in string_lists::replies(record, "filtered_resps", filtered).enumerate() {
        match replies.get_mut(index).filter(|reply| reply.is_repeated_in(copy.place())) {
            Some(reply) => reply.mirrors.push(Mirror::Same(copy.place())),
            None => replies.push(copy.into_copy()),
        }
    }
    found.replies.extend(replies);
    true
}

/// vLLM's `RequestOutput`.
pub(super) fn read_outputs<'d>(record: Value<'d>, found: &mut Found<'d>) -> bool {
    let outputs = record.items("outputs").filter(|output| !output.has_key("type"));
    outputs.filter_map(chat::read_choice).map(|reply| found.add(reply)).count() > 0
}

/// MT-Bench's answers, and those of Arena-Hard's first version.
pub(super) fn read_mt_bench<'d>(record: Value<'d>, found: &mut Found<'d>) -> bool {
    let first = found.replies.len();
    for choice in record.items("choices") {
        let turns = choice.items("turns");
        found.replies.extend(string_lists::replies(choice, "turns", turns.clone()));
        let objects = turns.filter(|turn| turn.string("content").is_some());
        found.replies.extend(objects.map(|turn| chat::message(turn, "content")));
    }
    found.replies.len() > first
}

/// Arena-Hard's second version, in which a message's content is an object.
pub(super) fn read_arena_hard<'d>(record: Value<'d>, found: &mut Found<'d>) -> bool {
    let has_answer = |turn: Value| turn.object("content").is_some_and(|content| content.has_key("answer"));
    let Some(turns) = record.array("messages").filter(|_| record.has_key("uid") || record.has_key("ans_id"))
    else {
        return false;
    };
    let read_turn = |turn: Value<'d>| match turn.get("content").filter(|content| content.is(Kind::Object)) {
        Some(content) if Speaker::of_role(turn) == Some(Speaker::Model) => {
            let mut reply = Layout::keyed(content, "answer", "thought");
            reply.read_key(content, "thought");
            Some(Turn::Model(reply))
        }
        _ => chat::read_turn(turn),
    };
    turns.children().any(has_answer) && conversation::read(turns, read_turn, found)
}
