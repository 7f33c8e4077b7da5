//! LM Studio's conversations: a message has versions, and a version of the model's has steps.

use crate::apis::conversation::Turn;
use crate::apis::layout::{Blank, Home, Layout, Removal, text_part};
use crate::apis::speaker::Speaker;
use crate::json::{New, Value};

pub(super) fn read_turn(turn: Value) -> Option<Turn> {
    let mut versions = turn.array("versions")?.children();
    let first = versions.next().filter(|first| first.has_one_of("type", &["singleStep", "multiStep"]))?;
    Some(Turn::by(Speaker::of_role(first)?, || {
        let mut reply = read_version(first);
        let others = versions.filter(|&version| Speaker::of_role(version) == Some(Speaker::Model));
        reply.versions.extend(others.map(read_version));
        reply
    }))
}

fn read_version(version: Value) -> Layout {
    let Some(steps) = version.array("steps") else { return Layout::keyed(version, "content", "reasoning") };
    let mut reply = Layout::new(version, Home::Nowhere);
    for step in steps.children().filter(|step| step.has("type", "contentBlock")) {
        let Some(parts) = step.array("content") else { continue };
        if step.object("style").is_some_and(|style| style.has("type", "thinking")) {
            for text in parts.children().filter_map(|part| part.string("text")) {
                reply.add_apart(text, false);
            }
            reply.removals.push(Removal::Remove(step));
        } else {
            if reply.texts.is_empty() {
                reply.home = Home::Item { before: step, build: thinking_step };
            }
            reply.read_parts(parts, text_part);
        }
        let stats = step.object("genInfo").and_then(|info| info.object("stats"));
        reply.read_stop(stats.and_then(|stats| stats.get("stopReason")));
    }
    if matches!(reply.blank, Blank::Never) {
        reply.blank =
            Blank::Part { list: steps, before: None, build: |text| step(New::text("answer"), text, None) };
    }
    reply
}

fn thinking_step(answer: Value, text: New) -> New {
    let id = answer.string("stepIdentifier").map_or(&b""[..], Value::inner);
    let style = New::object([("type", New::text("thinking")), ("ended", New::literal(true))]);
    step(New::escaped(&[id, b"-thinking"]), text, Some(style))
}

fn step(id: New, text: New, style: Option<New>) -> New {
    let members = [
        ("type", New::text("contentBlock")),
        ("stepIdentifier", id),
        ("content", New::array([text_part(text)])),
        ("defaultShouldIncludeInContext", New::literal(true)),
        ("shouldIncludeInContext", New::literal(true)),
    ];
    New::object(members.into_iter().chain(style.map(|style| ("style", style))))
}
