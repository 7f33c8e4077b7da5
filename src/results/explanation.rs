//! The key `explain` of a result.

use std::ops::Range;

use super::front_end::FrontEnd;
use super::positions::Positions;
use crate::json::New;
use crate::records::message::Message;
use crate::{Note, Span, Step};

/// An explanation lists no more spans, so that a million blocks cannot fill memory.
const MAX_SPANS: usize = 10_000;
const EXCERPT_CHARACTERS: usize = 80;

/// The start of `text`'s first line, with an ellipsis if there is more.
pub fn excerpt(text: &str, characters: usize) -> String {
    let first_line = text.trim_start_matches(['\r', '\n']).chars().take_while(|&c| c != '\n');
    let shown: String = first_line.take(characters).collect();
    let ellipsis = if shown.trim().len() < text.trim().len() { "…" } else { "" };
    [shown.trim_end(), ellipsis].concat()
}

pub fn to_json(message: &Message, front_end: FrontEnd) -> Option<New> {
    let (text, spans, explanation) = message.explanation()?;
    let positions = Positions::new(text, front_end);
    let offsets = |range: &Range<usize>| {
        New::array([range.start, range.end].map(|byte| New::literal(positions.at(byte).offset)))
    };
    let note = |note: &Note| {
        let Some(range) = &note.span else { return New::object([("note", New::text(&note.text))]) };
        let start = positions.at(range.start);
        New::object([
            ("span", offsets(range)),
            ("line", New::literal(start.line + 1)),
            ("column", New::literal(start.column + 1)),
            ("text", New::text(&excerpt(&text[range.clone()], EXCERPT_CHARACTERS))),
            ("note", New::text(&note.text)),
        ])
    };
    let step = |step: &Step| {
        New::object([
            ("strategy", New::text(step.strategy.name())),
            ("passed", New::literal(step.passed)),
            ("reason", New::text(&step.reason)),
            ("notes", New::array(step.notes.iter().map(note))),
        ])
    };
    let span =
        |span: &Span| New::object([("kind", New::text(span.kind.name())), ("span", offsets(&span.range))]);

    let mut members = vec![
        ("markers", New::array(explanation.markers.iter().map(note))),
        ("steps", New::array(explanation.steps.iter().map(step))),
        ("spans", New::array(spans.iter().take(MAX_SPANS).map(span))),
        ("advice", New::array(front_end.advice(message).iter().map(|advice| New::text(advice)))),
    ];
    if spans.len() > MAX_SPANS {
        members.push(("more_spans", New::literal(spans.len() - MAX_SPANS)));
    }
    Some(New::object(members))
}
