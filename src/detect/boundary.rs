//! Where reasoning ends when no closer says so. One finder serves every strategy.

use std::ops::Range;

use super::layout::skip_space;
use super::lines::{self, Line, Shape};
use super::{Input, Trace, learned, mentions};
use crate::Boundary;
use crate::learned::Lead;
use crate::rules::{Dialect, Token};

/// Reasoning stops at `reasoning` and the answer starts at `answer`. Between them are only markers.
#[derive(Clone, Copy, Debug)]
pub(super) struct End {
    pub reasoning: usize,
    pub answer: usize,
    pub boundary: Boundary,
}

impl End {
    pub fn at(offset: usize, boundary: Boundary) -> Self {
        Self { reasoning: offset, answer: offset, boundary }
    }
}

/// What shows that the text starts with reasoning.
#[derive(Clone, Copy)]
pub(super) enum Opening<'a> {
    Opener(Option<&'a Dialect>),
    Untagged,
}

pub(super) fn find(input: Input, body: Range<usize>, opening: Opening, trace: &mut Trace) -> Option<End> {
    let lead = match opening {
        Opening::Opener(_) => Lead::Opener,
        Opening::Untagged => Lead::Untagged,
    };
    by_rules(input, body.clone(), opening, trace).or_else(|| learned::boundary(input, body, lead, trace))
}

/// The steps that need no model.
pub(super) fn by_rules(input: Input, body: Range<usize>, opening: Opening, trace: &mut Trace) -> Option<End> {
    let found = answer_token(input, body.clone(), opening, trace)
        .or_else(|| end_marker(input, body.clone(), trace))
        .or_else(|| narration_marker(input, body.clone(), trace));
    found.or_else(|| {
        trace.note(None, || {
            "no tool call, answer wrapper, end marker or narration marker ends the block".into()
        });
        transition(input.text, body, trace)
    })
}

fn answer_token(input: Input, body: Range<usize>, opening: Opening, trace: &mut Trace) -> Option<End> {
    let Input { rules, text, .. } = input;
    let wraps = |token: &Token| {
        let Opening::Opener(Some(dialect)) = opening else { return false };
        dialect.wrappers.iter().any(|wrapper| wrapper.open == Some(token.marker))
            && (!rules.markers[token.marker].is_tag() || text[..token.start].ends_with('\n'))
    };
    let token =
        input.tokens_from(body.start).iter().take_while(|token| token.end <= body.end).find(|token| {
            (rules.roles[token.marker].tool_call || wraps(token))
                && mentions::in_whole_block(rules, text, body.start, **token).is_none()
        })?;
    trace.note(Some(token.range()), || "starts the answer".into());
    Some(End::at(token.start, Boundary::Marker))
}

fn contains_any(text: &str, markers: &[String]) -> bool {
    markers.iter().any(|marker| memchr::memmem::find(text.as_bytes(), marker.as_bytes()).is_some())
}

fn end_marker(input: Input, body: Range<usize>, trace: &mut Trace) -> Option<End> {
    let markers = &input.rules.end_markers;
    let has_marker = |text: &str| contains_any(text, markers);
    if !has_marker(&input.text[body.clone()]) {
        return None;
    }

    let filled: Vec<Line> =
        lines::lines(input.text, body.clone()).filter(|line| !line.text.trim().is_empty()).collect();
    let marked = || (0..filled.len()).filter(|&index| has_marker(filled[index].text));
    let opens_line = |&index: &usize| {
        let text = filled[index].text.trim_start_matches(|c: char| !c.is_alphanumeric());
        markers
            .iter()
            .any(|marker| text.starts_with(marker.trim_start_matches(|c: char| !c.is_alphanumeric())))
    };
    let bordered = |&index: &usize| {
        filled[index.saturating_sub(1)..filled.len().min(index + 2)]
            .iter()
            .any(|line| lines::is_border(line.text))
    };
    let index = (marked().find(|index| bordered(index) && opens_line(index)))
        .or_else(|| marked().rfind(bordered))
        .or_else(|| marked().find(opens_line))
        .or_else(|| marked().next_back())?;

    let trailing =
        filled[index + 1..].iter().take_while(|line| lines::is_border(line.text) || has_marker(line.text));
    let last = trailing.last().unwrap_or(&filled[index]);
    trace.note(Some(filled[index].range.clone()), || "holds an end marker".into());
    // A narration marker may share the line.
    let end = narration_in(input, last).unwrap_or(last.range.end);
    Some(past_narration(input, end, body.end))
}

fn narration_marker(input: Input, body: Range<usize>, trace: &mut Trace) -> Option<End> {
    if !contains_any(&input.text[body.clone()], &input.rules.narration_markers) {
        return None;
    }
    let start = lines::lines(input.text, body.clone()).find_map(|line| narration_in(input, &line))?;
    let end = past_narration(input, start, body.end);
    trace.note(Some(start..end.answer), || "is a narration marker; it starts the answer".into());
    Some(end)
}

/// A narration marker made of words must open its line; a macro may stand anywhere.
fn narration_in(input: Input, line: &Line) -> Option<usize> {
    let places = input.rules.narration_markers.iter().filter_map(|marker| {
        let at = line.text.find(marker)?;
        let before = &line.text[..at];
        match marker.starts_with(char::is_alphanumeric) {
            true => matches!(before.trim_start(), "" | "**").then_some(0),
            false => (!before.ends_with(['`', '"'])).then_some(at),
        }
    });
    places.min().map(|at| line.range.start + at)
}

fn past_narration(input: Input, reasoning: usize, limit: usize) -> End {
    let text = &input.text[..limit];
    let mut answer = reasoning;
    loop {
        let rest = &text[skip_space(text, answer)..];
        let after = input.rules.narration_markers.iter().find_map(|marker| {
            let bold = || rest.strip_prefix("**")?.strip_prefix(marker)?.strip_prefix("**");
            rest.strip_prefix(marker).or_else(bold)
        });
        match after {
            Some(after) => answer = limit - after.len(),
            None => return End { reasoning, answer, boundary: Boundary::Marker },
        }
    }
}

/// A block that is structured from its start gives way to prose, and stays prose.
pub(super) fn transition(text: &str, body: Range<usize>, trace: &mut Trace) -> Option<End> {
    match find_transition(text, body) {
        Ok(line) => {
            trace.note(Some(line.clone()), || "is the last structured line; prose follows to the end".into());
            Some(End::at(line.end, Boundary::Structure))
        }
        Err(reason) => {
            trace.note(None, || format!("no turn from structure to prose: {reason}"));
            None
        }
    }
}

fn find_transition(text: &str, body: Range<usize>) -> Result<Range<usize>, &'static str> {
    const UNSTRUCTURED: &str = "the block is not structured from its start";
    let shaped = lines::lines(text, body.clone()).map(|line| (lines::shape(line.text), line));
    let mut shaped = shaped.skip_while(|(shape, _)| *shape == Shape::Blank).peekable();
    // A plan may open with a title or a few fields, but not with a sentence.
    let (shape, first) = shaped.peek().ok_or(UNSTRUCTURED)?;
    let is_title = first.text.len() < 48 && first.text.trim_end().ends_with(char::is_alphanumeric);
    if !(shape.is_structure() || *shape == Shape::Field || is_title) {
        return Err(UNSTRUCTURED);
    }
    if !lines::ends_sentence(&text[body.clone()]) {
        return Err("the text ends mid-sentence, as one that was cut off does");
    }

    let (mut structured, mut prose, mut prose_since) = (0, 0, 0);
    let (mut last, mut under_heading) = (0..0, false);
    for (shape, line) in shaped {
        if lines::is_fence(line.text) {
            return Err("fenced code may belong to either side");
        }
        let continues =
            under_heading || structured > 0 && prose_since == 0 && line.text.starts_with([' ', '\t']);
        match shape {
            Shape::Blank => under_heading = false,
            _ if shape.is_structure() || continues => {
                structured += usize::from(shape.is_structure());
                prose += std::mem::take(&mut prose_since);
                under_heading = match shape {
                    Shape::Heading | Shape::BracketedNote => true,
                    Shape::CapitalField => line.text.trim_end().ends_with(':'),
                    Shape::Prose | Shape::Field => under_heading,
                    _ => false,
                };
                last = line.range;
            }
            Shape::Field if prose_since == 0 && structured == 0 => {}
            _ => prose_since += 1,
        }
    }
    match () {
        () if structured < 2 || prose * 2 > structured => Err(UNSTRUCTURED),
        () if prose_since == 0 => Err("no prose follows the structure"),
        () => Ok(last),
    }
}
