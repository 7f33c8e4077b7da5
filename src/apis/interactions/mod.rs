//! Gemini's Interactions, in which a reply is a run of steps.

pub(super) mod stream;

use super::conversation::{self, Found, Turn};
use super::layout::{Home, Layout, text_part};
use super::parts::Part;
use crate::json::{New, Value};

pub(crate) fn read_response<'d>(record: Value<'d>, found: &mut Found<'d>) -> bool {
    let is_step = |step: Value| step.has_one_of("type", &["thought", "model_output"]);
    let Some(steps) = record.array("steps").filter(|steps| steps.children().any(is_step)) else {
        return read_outputs(record, found);
    };
    let first = found.replies.len();
    conversation::read(steps, |step| read_turn(step).or_else(|| tool_step(step)), found);
    if let Some(last) = found.replies[first..].last_mut() {
        last.read_stop(record.get("status"));
        last.mirrors.extend(record.string("output_text").map(super::layout::Mirror::RunTogether));
    }
    true
}

/// Before there were steps, a response had one list of parts. vLLM's `outputs` have no type.
fn read_outputs<'d>(record: Value<'d>, found: &mut Found<'d>) -> bool {
    let is_own = |parts: &Value| parts.children().any(|part| part.has_one_of("type", &["thought", "text"]));
    let Some(parts) = record.array("outputs").filter(is_own) else { return false };
    let mut reply = Layout::of_parts(record, parts, text_part, thought);
    reply.read_stop(record.get("status"));
    reply.facts.is_summarised = true;
    found.add(reply)
}

fn thought(_: Value, text: New) -> New {
    New::object([("type", New::text("thought")), ("summary", New::array([text_part(text)]))])
}

/// A step of a response, or of a request's `input`.
pub(crate) fn read_turn(step: Value) -> Option<Turn> {
    let kind = step.string("type").filter(|_| step.parent().is_some() && step.key().is_none())?;
    if kind.is_word("user_input") {
        return Some(Turn::User);
    }
    if kind.is_word("model_output") {
        let mut reply = Layout::keyed(step, "content", "reasoning");
        reply.home = Home::Item { before: step, build: thought };
        if let ([(_, holder)], Some(1)) =
            (&mut reply.text_parts[..], step.array("content").map(Value::child_count))
        {
            *holder = step;
        }
        return Some(Turn::Model(reply));
    }
    let is_thought = kind.is_word("thought") && (step.has_key("summary") || step.has_key("signature"));
    let Part::Reasoning(stored) = is_thought.then(|| Part::of(step))? else { return None };
    let mut thought = Layout::new(step, Home::Nowhere);
    thought.read_stored(stored, false);
    thought.facts.is_summarised = true;
    Some(Turn::Thought(thought))
}

fn tool_step(step: Value) -> Option<Turn> {
    match Part::of(step) {
        Part::ToolCall => Some(Turn::ToolCall),
        Part::Attachment => Some(Turn::Other),
        _ => None,
    }
}
