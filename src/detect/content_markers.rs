//! No tags, but an opening that scores as reasoning.

use std::ops::Range;

use super::input::{End, Finding, Input};
use super::layout::{Cut, skip_space};
use super::trace::Trace;
use super::{boundary, learned, lines, scoring, topic, voice};
use crate::model::Lead;
use crate::rules::Strategy;
use crate::split::Boundary;

/// The first marker phrase must come this early, so that an ordinary answer costs only a glance.
const OPENING: usize = 512;
/// Pseudocode must start within this many lines.
const CODE_LINES: usize = 4;

pub(super) fn find<'a>(input: Input<'a, '_>, trace: &mut Trace) -> Option<Finding<'a>> {
    match candidate(input, trace) {
        Ok((block, end, confidence)) => {
            trace.step(Strategy::ContentMarkers, true, || "the opening scores as reasoning".into());
            let end = learned::rated(input, block.start..input.text.len(), Lead::Untagged, end);
            let mut finding = Finding::ending_at(Strategy::ContentMarkers, confidence, end);
            finding.cuts.push(Cut::block(input.text, block.start..end.answer, block));
            Some(finding)
        }
        Err(reason) => {
            trace.step(Strategy::ContentMarkers, false, || reason.into_owned());
            None
        }
    }
}

type Refusal = std::borrow::Cow<'static, str>;

fn candidate(input: Input, trace: &mut Trace) -> Result<(Range<usize>, End, u8), Refusal> {
    let text = input.text;
    let start = skip_space(text, 0);
    let glance = voice::head(text, start + OPENING).len();
    if !is_worth_scoring(input, start..glance) {
        if trace.is_on() {
            scoring::count_patterns(input, start..glance, trace);
        }
        return Err(
            "the opening has no marker phrase or code about the reply, and patterns alone never pass".into(),
        );
    }
    let Some(leading_end) = leading_paragraphs(input, start) else {
        return Err("safeguard: untagged reasoning opens the text, and this opens with plain prose".into());
    };

    let body = start..text.len();
    let end = match boundary::by_rules(input, body.clone(), None, trace) {
        Some(end) => end,
        None => {
            // Scoring is cheaper than the model, and refuses most answers.
            let score = scoring::score(input, start..leading_end, &mut Trace::off());
            if !trace.is_on() {
                score.clone()?;
            }
            let learned = score.ok().and_then(|_| learned::untagged_boundary(input, body, trace));
            learned.filter(|end| !has_phrase(input, paragraph_from(text, end.answer))).unwrap_or_else(|| {
                trace.note(None, || {
                    "the block runs through the leading paragraphs that have phrases or structure".into()
                });
                End::at(leading_end, Boundary::None)
            })
        }
    };
    let block = start..end.reasoning.max(start);
    let confidence = scoring::score(input, block.clone(), trace)?;
    Ok((block, end, confidence))
}

fn is_worth_scoring(input: Input, opening: Range<usize>) -> bool {
    // One pass over all the lines is much cheaper than one for each, and usually finds nothing.
    let mut has_words = false;
    input.rules.phrases().for_each(&input.text[opening.clone()], false, |_, _| has_words = true);
    let lines = lines::unfenced(input.text, opening.clone());
    let is_pseudocode = || {
        lines.clone().take(CODE_LINES).any(|line| lines::looks_like_code(line.text))
            && topic::reply_identifier(input.rules.words(), lines.clone()).is_some()
    };
    (has_words || is_pseudocode()) && has_phrase(input, opening)
}

fn has_phrase(input: Input, range: Range<usize>) -> bool {
    lines::unfenced(input.text, range)
        .any(|line| scoring::has_phrase_of(input.rules.phrases(), &line, |_| true))
}

fn paragraph_from(text: &str, start: usize) -> Range<usize> {
    let filled = lines::lines(text, start..text.len()).take_while(|line| !line.text.trim().is_empty());
    start..filled.last().map_or(start, |line| line.range.end)
}

/// The end of the last leading paragraph with a marker phrase or structure, bridging one that has neither.
fn leading_paragraphs(input: Input, mut start: usize) -> Option<usize> {
    let text = input.text;
    let (mut end, mut bridged, mut is_plan) = (None, false, false);
    let ends_in_colon = |end: Option<usize>| end.is_some_and(|end| text[..end].trim_end().ends_with(':'));
    while start < text.len() {
        let paragraph = paragraph_from(text, start);
        let lines = lines::lines(text, paragraph.clone());
        if lines.clone().any(|line| lines::is_fence(line.text)) {
            break;
        }
        let has_structure = lines.clone().any(|line| lines::shape(line.text).is_structure());
        // After reasoning in prose, a list or a heading is more often the answer than more of a plan.
        let continues_plan = has_structure && (end.is_none() || is_plan || !bridged && ends_in_colon(end));
        if continues_plan || has_phrase(input, paragraph.clone()) {
            is_plan |= has_structure;
            (end, bridged) = (Some(paragraph.end), false);
        } else if std::mem::replace(&mut bridged, true) {
            break;
        }
        start = skip_space(text, paragraph.end);
    }
    end
}
