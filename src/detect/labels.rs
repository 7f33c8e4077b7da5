//! `Thoughts:` opens the text, and `Answer:` opens a later line.

use super::input::{Finding, Input};
use super::layout::{Cut, skip_space};
use super::trace::Trace;
use super::{lines, voice};
use crate::rules::Strategy;
use crate::split::Boundary;

pub(super) const CONFIDENCE: u8 = 75;

pub(super) fn find<'a>(input: Input<'a, '_>, trace: &mut Trace) -> Option<Finding<'a>> {
    let Input { rules, text, .. } = input;
    let start = skip_space(text, 0);
    let may_be_label =
        rules.label_initials.admit(text[start..].trim_start_matches(['#', ' ', '*', '_']).as_bytes());
    let labelled = may_be_label.then(|| label_len(&text[start..], &rules.reasoning_labels)).flatten();
    let Some(len) = labelled.or_else(|| heading_len(&text[start..], &rules.reasoning_headings)) else {
        trace.step(Strategy::Labels, false, || {
            "the text does not open with a label such as `Thoughts:`".into()
        });
        return None;
    };
    let body = start + len;
    trace.note(Some(start..body), || "labels the reasoning".into());

    let later_lines = lines::unfenced(text, start..text.len()).filter(|line| line.range.start > body);
    let answer_labels = later_lines.filter_map(|line| {
        let heading = || heading_len(line.text, &rules.answer_labels).filter(|_| labelled.is_none());
        Some(
            line.range.start
                ..line.range.start + label_len(line.text, &rules.answer_labels).or_else(heading)?,
        )
    });
    let Some(answer) = answer_labels.last() else {
        trace.step(Strategy::Labels, false, || "no later line opens with a label such as `Answer:`".into());
        return None;
    };
    if voice::is_in_character(input, start..answer.end, body..answer.start) {
        trace.step(Strategy::Labels, false, || "safeguard: the thought is a character's".into());
        return None;
    }
    trace.note(Some(answer.clone()), || "labels the answer".into());
    trace.step(Strategy::Labels, true, || "the reasoning and the answer are labelled".into());

    let mut finding = Finding::new(Strategy::Labels, CONFIDENCE, Boundary::Marker);
    finding.cuts.push(Cut::block(text, start..answer.end, body..answer.start));
    Some(finding)
}

/// The length of the label that opens `line`, with its colon and any bold or heading marks.
fn label_len(line: &str, labels: &[String]) -> Option<usize> {
    let unheaded =
        if lines::is_heading(line) { line.trim_start_matches('#').trim_start_matches(' ') } else { line };
    let name = unheaded.trim_start_matches(['*', '_']);
    let marks = &unheaded[..unheaded.len() - name.len()];
    labels.iter().find_map(|label| {
        let label = label.trim_end_matches(':');
        let (found, rest) = name.split_at_checked(label.len())?;
        if !found.eq_ignore_ascii_case(label) {
            return None;
        }
        // `**Answer: 4**` is a bold answer; cutting its label would leave the marks unpaired.
        let rest = rest
            .strip_prefix(':')
            .and_then(|rest| rest.strip_prefix(marks))
            .or_else(|| rest.strip_prefix(marks)?.strip_prefix(':'))?;
        Some(line.len() - rest.len())
    })
}

/// The length of the heading that opens `text`, if it is one of `labels` and nothing more.
fn heading_len(text: &str, labels: &[String]) -> Option<usize> {
    let title = text.strip_prefix('#')?.trim_start_matches(['#', ' ']);
    labels.iter().find_map(|label| {
        let (found, rest) = title.split_at_checked(label.len())?;
        let ends_line = matches!(rest.trim_start_matches([' ', '\r']).bytes().next(), None | Some(b'\n'));
        (found.eq_ignore_ascii_case(label) && ends_line).then_some(text.len() - rest.len())
    })
}
