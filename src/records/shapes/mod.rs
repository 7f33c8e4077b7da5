//! The shapes of records, told from their keys. Only the model's turns are ever returned.

mod ai_studio;
mod assistants;
mod chatgpt;
mod claude_ai;
mod claude_code;
mod codex;
mod datasets;
mod deepseek;
mod evaluations;
mod failures;
mod fields;
mod gemini_cli;
mod inspect;
mod langchain;
mod librechat;
mod lm_studio;
mod open_webui;
mod plain;
mod sharegpt;
mod sillytavern;
mod string_lists;
mod text_generation_webui;
mod turns;

pub(super) use claude_code::mend_links;
pub(super) use failures::is_error_body;
pub(crate) use turns::read_turn;

pub(crate) use sillytavern::TRANSLATED_REASONING;

use crate::apis::conversation::{Conversation, Found, RecordShape, Turn};
use crate::apis::layout::Home;
use crate::apis::speaker::Speaker;
use crate::apis::{bedrock, chat, cohere, gemini, interactions, llama_cpp, ollama, protocol, responses};
use crate::json::{FieldPath, Kind, Value};

/// An application's file is only ever that.
const APPLICATIONS: [RecordShape; 10] = [
    open_webui::read,
    deepseek::read,
    chatgpt::read,
    claude_ai::read,
    ai_studio::read,
    librechat::read_tree,
    text_generation_webui::read,
    inspect::read,
    evaluations::read_lm_eval,
    evaluations::read_arena_hard,
];
/// The keys of lists of turns: a whole conversation, or one that the reply beside it answers.
const CONVERSATIONS: [&str; 5] = ["messages", "conversation", "conversations", "prompt", "input"];
/// A record may hold several of these.
const ANSWERS: [RecordShape; 12] = [
    chat::read_response,
    responses::read_response,
    gemini::read_response,
    interactions::read_response,
    bedrock::read_response,
    datasets::read_preference,
    datasets::read_completion,
    datasets::read_generations,
    evaluations::read_outputs,
    evaluations::read_mt_bench,
    assistants::read_list,
    failures::read_status,
];
/// Replies that have the record to themselves.
const SINGLES: [RecordShape; 4] =
    [ollama::read_response, cohere::read_response, llama_cpp::read_response, datasets::read_alpaca];
/// Keys under which batch files, gateways and logs wrap a record.
const ENVELOPES: [&str; 9] =
    ["request", "params", "input", "body", "response", "result", "modelOutput", "message", "chat"];
const MAX_ENVELOPES: usize = 3;

/// Keys that show a broken record to be a record all the same.
pub(crate) const TELLING_KEYS: [&str; 13] = [
    "messages",
    "choices",
    "conversations",
    "candidates",
    "contents",
    "chosen",
    "instruction",
    "mapping",
    "chat_messages",
    "chat_metadata",
    "mes",
    "history",
    "role",
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Recognised {
    Known,
    Unknown,
    /// A fragment of a message. Splitting or cleaning it alone would be wrong.
    StreamEvent,
}

/// Finds the replies in a record, a top-level array or a run of records, and hands them to `drain`.
///
/// `element` is the index of `root` in a top-level array that is read an element at a time. The named
/// `fields` of a stream's events may be read, but not if the caller `cleans`.
pub(crate) fn find<'d>(
    root: Value<'d>,
    element: Option<usize>,
    fields: &[FieldPath],
    cleans: bool,
    drain: &mut dyn FnMut(&mut Found<'d>),
) -> Recognised {
    let mut found = Found::default();
    let mut conversation = Conversation::new(&found);
    let is_list = root.is(Kind::Array) && element.is_none();
    let mut recognised =
        if is_list && root.child_count() == 0 { Recognised::Known } else { Recognised::Unknown };

    let records = is_list.then(|| root.children()).into_iter().flatten();
    for record in records.chain((!is_list).then_some(root)) {
        let element = if is_list { Some(record.position()) } else { element };
        if protocol::is_event(record) && (fields.is_empty() || cleans) {
            recognised = Recognised::StreamEvent;
            continue;
        }
        let known = if !fields.is_empty() {
            fields::read(record, element, fields, read_named, &mut found, drain)
        } else if let Some(turn) = turns::read_turn(record) {
            conversation.push(
                record,
                if element.is_none() { standing_alone(turn) } else { turn },
                &mut found,
            );
            true
        } else {
            conversation.interrupt();
            match record.kind() {
                Kind::Array => turns::read(record, &mut found),
                _ => {
                    read_record(record, 0, &mut found)
                        || failures::read(record, &mut found)
                        || plain::read_null(record, &mut found)
                }
            }
        };
        if known && recognised == Recognised::Unknown {
            recognised = Recognised::Known;
        }
    }
    drain(&mut found);
    recognised
}

/// Whether the reply that this record belongs to may go on in the next.
///
/// With `to_next_user`, so does any turn that the user has yet to answer.
pub(crate) fn continues(record: Value, to_next_user: bool) -> bool {
    // All but Harmony's messages have a type, and most records have neither.
    (to_next_user || record.has_key("type") || record.has_key("channel"))
        && turns::read_turn(record).is_some_and(|turn| match turn {
            Turn::User => false,
            Turn::Other => to_next_user,
            Turn::Model(_) => {
                to_next_user
                    || responses::read_turn(record).is_some()
                    || record.has_key("channel")
                    || record.has_key("payload")
            }
            Turn::Thought(_) | Turn::Piece(..) | Turn::Copy(_) | Turn::ToolCall | Turn::Aside => true,
        })
}

pub(crate) fn is_turn(record: Value) -> bool {
    record.is(Kind::Object) && turns::read_turn(record).is_some()
}

/// A turn that is a row by itself keeps its reasoning where other rows do.
fn standing_alone(mut turn: Turn) -> Turn {
    if let Turn::Model(reply) = &mut turn
        && let Home::Key { object, key, taken } = &reply.home
        && key == chat::REASONING_KEY
        && taken.is_none_or(|taken| !taken.is(Kind::String) || taken.inner().is_empty())
        && object.has_key("role")
        && reply.place().parent() == Some(*object)
    {
        reply.home = Home::key(*object, "reasoning");
    }
    turn
}

fn read_named<'d>(record: Value<'d>, found: &mut Found<'d>) -> bool {
    read_record(record, 1, found)
}

fn read_record<'d>(record: Value<'d>, depth: usize, found: &mut Found<'d>) -> bool {
    // Most rows are only strings and numbers, which few shapes are.
    if !record.children().any(|member| matches!(member.kind(), Kind::Array | Kind::Object)) {
        return datasets::read_preference(record, found)
            || SINGLES.iter().any(|read| read(record, found))
            || plain::read(record, found);
    }
    if APPLICATIONS.iter().any(|read| read(record, found)) {
        return true;
    }
    let lists = CONVERSATIONS.iter().filter_map(|key| record.array(key));
    let conversations = lists.filter(|&list| turns::read(list, found));
    let last_turn = conversations.last().and_then(|list| list.children().last());
    let has_turns = gemini::read_request(record, found) || last_turn.is_some();
    let is_answered =
        last_turn.is_some_and(|turn| Speaker::of(turn).is_none_or(|speaker| speaker == Speaker::Model));

    let has_answer = ANSWERS.iter().filter(|read| read(record, found)).count() > 0
        || SINGLES.iter().any(|read| read(record, found))
        || !is_answered && plain::read(record, found);
    let envelopes = ENVELOPES.iter().filter(|_| depth < MAX_ENVELOPES).filter_map(|key| record.object(key));
    let has_inner = envelopes.filter(|&inner| read_envelope(inner, has_answer, depth, found)).count() > 0;
    let is_empty =
        || CONVERSATIONS[..3].iter().any(|key| record.array(key).is_some_and(|list| list.child_count() == 0));
    has_turns || has_answer || has_inner || is_empty()
}

fn read_envelope<'d>(inner: Value<'d>, has_answer: bool, depth: usize, found: &mut Found<'d>) -> bool {
    // Of a request only the earlier turns may be the model's.
    if inner.key().is_some_and(|key| key.is_one_of(&["request", "params", "input"])) {
        return CONVERSATIONS.iter().any(|key| turns::read_list(inner, key, found))
            | gemini::read_request(inner, found);
    }
    !has_answer
        && match turns::read_turn(inner) {
            Some(turn) => {
                Conversation::new(found).push(inner, standing_alone(turn), found);
                true
            }
            None => read_record(inner, depth + 1, found),
        }
}
