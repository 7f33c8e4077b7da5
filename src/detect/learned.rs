//! The learned model's two places in the cascade: a step of the boundary finder, and a strategy.

use std::ops::Range;

use super::end_markers::{self, End};
use super::input::{Finding, Input, LEARNED_CONFIDENCE, Unclosed};
use super::layout::{Cut, skip_space};
use super::trace::{Remedy, Trace};
use crate::learned::Lead;
use crate::rules::{Strategy, Token};
use crate::split::Boundary;

/// Below this length a text gives the model too little to overrule a missing closer.
const MIN_RUN_ON: usize = 200;

pub(super) fn find<'a>(input: Input<'a, '_>, trace: &mut Trace) -> Option<Finding<'a>> {
    let text = input.text;
    let is_tag = |token: &Token| {
        let role = &input.rules.roles[token.marker];
        role.opens.is_some() || role.closes.is_some()
    };
    // Its words are those of reasoning, and the model would be fooled by them.
    if input.tokens.iter().any(is_tag) {
        trace.step(Strategy::Learned, false, || "safeguard: the text talks about reasoning tags".into());
        return None;
    }
    let opener = run_on_opener(input);
    let body = opener.as_ref().map_or(skip_space(text, 0), |opener| opener.end)..text.len();
    if !opens_with_reasoning(input, body.start, trace) {
        trace.step(Strategy::Learned, false, || "the opening does not read like reasoning".into());
        return None;
    }

    let end = match opener {
        // The look at the opening is loose; only a cut shows that the model is sure. A marker may correct it.
        None => boundary(input, body.clone(), Lead::Untagged, trace)
            .map(|end| end_markers::by_markers(input, body.clone(), None, trace).unwrap_or(end)),
        Some(_) if input.options.unclosed == Some(Unclosed::Content) => None,
        Some(_) => Some(End::at(text.len(), Boundary::None)),
    };
    let Some(end) = end else {
        let reason = "the opening reads like reasoning, but no answer was found after it";
        trace.step(Strategy::Learned, false, || reason.into());
        return None;
    };
    trace.step(Strategy::Learned, true, || "the opening reads like reasoning".into());
    let mut finding = Finding::new(Strategy::Learned, LEARNED_CONFIDENCE, end.boundary);
    let start = opener.map_or(body.start, |opener| opener.start);
    finding.cuts.push(Cut::block(text, start..end.answer, body.start..end.reasoning));
    Some(finding)
}

/// An opener of words run into the next one, as in `analysisThe user asks`: a reply cut off before its closer.
fn run_on_opener(input: Input) -> Option<Range<usize>> {
    let Input { rules, text, .. } = input;
    let words = rules.opening_words.iter().copied();
    let opener = rules.longest_at(words, text.as_bytes(), skip_space(text, 0), true).ok()??;
    let (word, rest) = text.split_at(opener.end);
    let run_on = word.ends_with(char::is_lowercase) && rest.starts_with(char::is_uppercase);
    (run_on && rest.len() >= MIN_RUN_ON).then_some(opener.range())
}

/// Whether `range` of the text opens as reasoning does.
pub(super) fn reads_as_reasoning(input: Input, range: Range<usize>) -> bool {
    input.allows(Strategy::Learned) && input.options.model.opens_with_reasoning(input.text[range].trim())
}

/// Whether the model would find reasoning and then an answer even if `closer` were not there.
///
/// The look at the opening alone takes 3% of real answers for reasoning.
pub(super) fn is_sure_of_reasoning_before(input: Input, closer: Range<usize>) -> bool {
    let unmarked = || [input.text[..closer.start].trim(), input.text[closer.end..].trim()].join("\n\n");
    reads_as_reasoning(input, 0..closer.start)
        && input.options.model.cut(&unmarked(), Lead::Untagged).is_some()
}

fn opens_with_reasoning(input: Input, start: usize, trace: &mut Trace) -> bool {
    let (model, text) = (&input.options.model, &input.text[start..]);
    if trace.is_on() {
        let report = model.explain_opening(text);
        trace.note(None, || {
            format!("the opening scores {:+.1}; reasoning needs {:+.1}", report.score, report.threshold)
        });
        note_words(&report.words, "in the opening", trace);
    }
    model.opens_with_reasoning(text)
}

pub(super) fn boundary(input: Input, body: Range<usize>, lead: Lead, trace: &mut Trace) -> Option<End> {
    if !input.allows(Strategy::Learned) {
        trace.note(None, || "the learned boundary is turned off".into());
        return None;
    }
    let start = skip_space(&input.text[..body.end], body.start);
    let text = &input.text[start..body.end];
    let cut = match trace.is_on() {
        true => explained_cut(input, start, text, lead, trace),
        false => input.options.model.cut(text, lead),
    };
    let cut = cut?;
    if splits_name(text, cut) {
        trace.note(None, || "safeguard: that cut falls inside a name".into());
        return None;
    }
    Some(End::at(start + cut, Boundary::Learned))
}

/// Whether the cut is inside a word such as `GitHub` or `iPhone`, in a text of one line.
fn splits_name(text: &str, cut: usize) -> bool {
    let (before, after) = text.split_at(cut);
    let stem = &before[before.trim_end_matches(|c: char| c.is_ascii_alphabetic()).len()..];
    let is_stem =
        stem.len() == 1 || stem.starts_with(char::is_uppercase) && stem.ends_with(char::is_lowercase);
    is_stem
        && after.starts_with(|c: char| c.is_ascii_uppercase())
        && !after.contains('\n')
        && !after.starts_with(stem)
        && !before.trim().contains('\n')
}

fn explained_cut(input: Input, start: usize, text: &str, lead: Lead, trace: &mut Trace) -> Option<usize> {
    /// How many paragraphs are listed from each end and around the cut of a very long text.
    const SHOWN: usize = 40;

    let report = input.options.model.explain_cut(text, lead);
    let count = report.paragraphs.len();
    let near =
        report.paragraphs.partition_point(|(range, _)| report.chosen.is_none_or(|cut| range.start < cut));
    for (index, (range, score)) in report.paragraphs.iter().enumerate() {
        if index < SHOWN || index + SHOWN >= count || index.abs_diff(near) < SHOWN {
            let side = if *score > 0.0 { "reasoning" } else { "an answer" };
            trace.note(Some(start + range.start..start + range.end), || {
                format!("scores {score:+.1}, like {side}")
            });
        }
    }

    let chosen = report.candidates.iter().filter(|(cut, _)| *cut == report.chosen);
    let others = report.candidates.iter().filter(|(cut, _)| *cut != report.chosen);
    let ranked = chosen.map(|cut| ("chosen cut", cut)).chain(others.take(1).map(|cut| ("runner-up", cut)));
    for (rank, &(cut, probability)) in ranked {
        let percent = probability * 100.0;
        match cut {
            Some(cut) => {
                let line_end = text[cut..].find('\n').map_or(text.len(), |len| cut + len);
                trace.note(Some(start + cut..start + line_end), || {
                    format!("{rank}: the answer starts here ({percent:.0}%)")
                });
            }
            None => trace.note(None, || format!("{rank}: no boundary ({percent:.0}%)")),
        }
    }
    note_words(&report.words, "at the best cut", trace);
    if report.chosen.is_some() {
        trace.advise(|| Remedy::ChangeModel);
    }
    report.chosen
}

fn note_words(words: &[(String, f32)], place: &str, trace: &mut Trace) {
    if !words.is_empty() {
        let weighed: Vec<_> = words.iter().map(|(word, weight)| format!("{word:?} {weight:+.1}")).collect();
        trace.note(None, || format!("words that weighed most {place}: {}", weighed.join(", ")));
    }
}
