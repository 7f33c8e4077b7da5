//! LangChain's messages, as `dumpd`, `messages_to_dict` and `model_dump` write them.

use crate::apis::chat;
use crate::apis::conversation::Turn;
use crate::apis::layout::{Home, Layout};
use crate::apis::parts::Part;
use crate::apis::speaker::Speaker;
use crate::json::{PathStep, Value};

const EXTRAS: &str = "additional_kwargs";

pub(super) fn read_turn(turn: Value) -> Option<Turn> {
    let (speaker, fields) = match turn.object("kwargs").filter(|_| turn.has_key("lc")) {
        Some(fields) => (by_class(turn.items("id").last()?).or(Speaker::of(fields))?, fields),
        None => {
            let fields = turn.object("data").filter(|data| data.has_key("content"));
            let fields = fields.or(turn.has_key(EXTRAS).then_some(turn))?;
            (Speaker::named(turn.get("type")?)?, fields)
        }
    };
    Some(Turn::by(speaker, || reply(fields)))
}

fn by_class(class: Value) -> Option<Speaker> {
    match class.inner().strip_suffix(b"Chunk").unwrap_or(class.inner()) {
        b"AIMessage" => Some(Speaker::Model),
        b"HumanMessage" => Some(Speaker::User),
        b"SystemMessage" | b"ToolMessage" | b"FunctionMessage" => Some(Speaker::Other),
        _ => None,
    }
}

fn reply(fields: Value) -> Layout {
    let mut reply = chat::message(fields, "content");
    reply.home = Home::path(fields, vec![PathStep::key(EXTRAS), PathStep::key(chat::REASONING_KEY)]);
    if let Some(extras) = fields.object(EXTRAS) {
        reply.read_members(extras);
        // From OpenAI's Responses it is a whole item.
        if let Some(Part::Reasoning(stored)) = extras.object("reasoning").map(Part::of) {
            reply.read_stored(stored, true);
        }
    }
    if let Some(metadata) = fields.object("response_metadata") {
        let keys = ["finish_reason", "stop_reason", "done_reason", "stopReason", "status"];
        reply.read_stop(keys.iter().find_map(|key| metadata.string(key)));
    }
    reply
}
