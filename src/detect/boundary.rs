//! Where reasoning ends when no closer says so. One finder serves every strategy.

use std::ops::Range;

use super::end_markers::{End, by_markers};
use super::input::Input;
use super::layout::skip_space;
use super::trace::Trace;
use super::{learned, transition};
use crate::learned::Lead;
use crate::rules::Dialect;

/// The end of a block that an opener of `dialect` began.
pub(super) fn find(
    input: Input,
    body: Range<usize>,
    dialect: Option<&Dialect>,
    trace: &mut Trace,
) -> Option<End> {
    by_markers(input, body.clone(), dialect, trace).or_else(|| {
        match transition::find(input, body.clone(), trace) {
            Some(turn) if turn.is_distinct => Some(turn.end),
            // Real reasoning in Markdown often goes on in prose, so the model may overrule such a turn.
            turn => {
                let (turn, learned) =
                    (turn.map(|turn| turn.end), learned::boundary(input, body, Lead::Opener, trace));
                let answer = |end: &End| skip_space(input.text, end.answer);
                turn.filter(|turn| learned.is_none_or(|learned| answer(&learned) == answer(turn))).or(learned)
            }
        }
    })
}

/// The steps that need no model.
pub(super) fn by_rules(
    input: Input,
    body: Range<usize>,
    dialect: Option<&Dialect>,
    trace: &mut Trace,
) -> Option<End> {
    by_markers(input, body.clone(), dialect, trace)
        .or_else(|| Some(transition::find(input, body, trace)?.end))
}
