//! Training sets: preference pairs, completions, Alpaca, and several generations of one prompt.

use super::{plain, string_lists, turns};
use crate::apis::conversation::Found;
use crate::apis::layout::Layout;
use crate::json::{Kind, Value};

/// TRL's names for the two sides, and OpenAI's.
const PAIRS: [[&str; 2]; 2] = [["chosen", "rejected"], ["preferred_output", "non_preferred_output"]];

pub(super) fn read_preference<'d>(record: Value<'d>, found: &mut Found<'d>) -> bool {
    let Some(keys) = PAIRS.iter().find(|keys| keys.iter().all(|key| record.has_key(key))) else {
        return false;
    };
    let read_side = |key: &&&str| match record.get(key) {
        Some(text) if text.is(Kind::String) => {
            let mut reply = Layout::of_column(record, key, text);
            reply.facts.is_flat = true;
            found.add(reply)
        }
        side => side.is_some_and(|side| turns::read(side, found)),
    };
    keys.iter().filter(read_side).count() > 0
}

/// TRL's conversational prompt and completion.
pub(super) fn read_completion<'d>(record: Value<'d>, found: &mut Found<'d>) -> bool {
    turns::read_list(record, "completion", found)
}

pub(super) fn read_alpaca<'d>(record: Value<'d>, found: &mut Found<'d>) -> bool {
    if !record.has_key("instruction") || record.string("output").is_none() {
        return false;
    }
    let pairs = || record.items("history").filter(|pair| pair.is(Kind::Array));
    found.not_the_models.extend(pairs().filter_map(|pair| pair.children().next()));
    for mut reply in
        string_lists::replies(record, "history", pairs().filter_map(|pair| pair.children().nth(1)))
    {
        reply.facts.is_earlier = true;
        found.add(reply);
    }
    found.add(plain::column(record, "output"))
}

pub(super) fn read_generations<'d>(record: Value<'d>, found: &mut Found<'d>) -> bool {
    let Some(generations) = record.array("generations") else { return false };
    let mut reasons = record.items("finish_reasons");
    let replies = string_lists::replies(record, "generations", generations.children()).map(|mut reply| {
        reply.read_stop(reasons.next());
        found.add(reply)
    });
    replies.count() > 0
}
