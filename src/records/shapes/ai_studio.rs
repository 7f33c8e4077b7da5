//! The prompts that Google AI Studio saves, in which a thought is a chunk of its own.

use crate::apis::conversation::{self, Found, Turn};
use crate::apis::gemini;
use crate::apis::layout::{Home, Layout, Mirror, Removal};
use crate::apis::speaker::Speaker;
use crate::json::{New, Value};

pub(super) fn read<'d>(record: Value<'d>, found: &mut Found<'d>) -> bool {
    let chunks = record.object("chunkedPrompt").and_then(|prompt| prompt.array("chunks"));
    chunks.map(|chunks| conversation::read(chunks, read_chunk, found)).is_some()
}

fn read_chunk(chunk: Value) -> Option<Turn> {
    let speaker = Speaker::of_role(chunk)?;
    if speaker != Speaker::Model || !chunk.is_true("isThought") {
        return Some(Turn::by(speaker, || answer(chunk)));
    }
    let mut thought = Layout::new(chunk, Home::Nowhere);
    chunk.get("text").map(|text| thought.add_apart(text, false));
    thought.removals.push(Removal::Remove(chunk));
    thought.facts.is_summarised = true;
    Some(Turn::Thought(thought))
}

fn answer(chunk: Value) -> Layout {
    // Newer files keep the pieces that were streamed, and their sum in `text`.
    let mut reply = match chunk.array("parts").filter(|parts| parts.child_count() > 0) {
        Some(parts) => gemini::reply(chunk, parts),
        None => Layout::keyed(chunk, "text", "reasoning"),
    };
    if !reply.bodies.is_empty() {
        reply.mirrors.extend(chunk.filled_string("text").map(Mirror::RunTogether));
    }
    reply.facts.has_attachment |= !chunk.has_key("text");
    reply.read_stop(chunk.get("finishReason"));
    let build = |_: Value, text| {
        New::object([("text", text), ("role", New::text("model")), ("isThought", New::literal(true))])
    };
    reply.home = Home::Item { before: chunk, build };
    reply
}
