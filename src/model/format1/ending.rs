//! The evidence that a text is complete, or was cut off. It is the same for every seam.

use super::super::slices::tail;
use super::analysis::Analysis;
use super::math::{log_count, squash};
use super::tokens::TokenShape;

/// How many numbers describe an ending.
pub(super) const INPUTS: usize = 22;

/// How many of the last tokens are searched for the last word.
const RECENT: usize = 400;
/// How many of the last bytes of the last line are searched for brackets.
const LINE_BYTES: usize = 400;
/// How many of the last lines are compared.
const LINES: usize = 12;

pub(super) struct Ending {
    pub values: [f32; INPUTS],
    /// The first token of the last line.
    pub last_line: usize,
    /// The text stops inside a word, a bracket or the like.
    pub broken: bool,
    /// The last pair of tokens also ended an earlier line or sentence.
    pub whole_echo: bool,
}

impl Ending {
    /// The analysis must have a seam.
    pub(super) fn new(analysis: &Analysis, text: &str) -> Self {
        let Analysis { tokens, lines, .. } = analysis;
        let end = tokens.len();
        let (last, said) = (tokens[end - 1], &tokens[end.saturating_sub(RECENT)..end - 1]);
        let last_line = lines.last().map_or(0, |line| line.0);
        let word = text[last.start as usize..].trim_end().as_bytes();
        let known = said.iter().any(|token| token.hash == last.hash);
        // A new word that is the start of an earlier one was probably cut short.
        let stem = last.shape.is_word()
            && !known
            && said.iter().any(|token| {
                let rest = &text.as_bytes()[token.start as usize..];
                rest.get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word))
            });
        let (brackets, quotes) = unclosed(tail(&text[tokens[last_line].start as usize..], LINE_BYTES));
        let echo = analysis.repeats.echo_of[end - 1] as usize;
        let next = tokens.get(echo + 1).filter(|_| echo != 0);
        let whole_echo = next.is_some_and(|next| {
            next.opens_line()
                || matches!(next.shape, TokenShape::Stop | TokenShape::Paired | TokenShape::Close)
        });
        let ends = lines.iter().skip(1).rev().take(LINES).map(|line| tokens[line.0 - 1].shape);
        let alike = ends
            .clone()
            .filter(|&shape| shape == last.shape || shape.is_word() && last.shape.is_word())
            .count();
        let values = [
            squash(analysis.finished, 12.0),
            squash(analysis.rounded, 12.0),
            f32::from(analysis.trails_off),
            f32::from(last.shape == TokenShape::Stop),
            f32::from(
                last.shape == TokenShape::Lower || last.shape.is_cjk() || last.shape == TokenShape::Pause,
            ),
            f32::from(matches!(last.shape, TokenShape::Close | TokenShape::Paired | TokenShape::Picture)),
            squash(analysis.passages.last().copied().unwrap_or(0.0), 12.0),
            f32::from(known),
            log_count((end - analysis.seams.last().map_or(0, |seam| seam.at)).min(2000)),
            f32::from(stem),
            f32::from(last.shape.is_word() && !known),
            f32::from(last.shape.is_word() && last.sense == 0 && word.len() <= 2 || last.is_cue()),
            f32::from(brackets),
            f32::from(quotes),
            f32::from(whole_echo),
            f32::from(next.is_some() && !whole_echo),
            (alike as f32 + 0.25) / (ends.count() as f32 + 1.0),
            f32::from(matches!(last.shape, TokenShape::Colon | TokenShape::Pause | TokenShape::Mark)),
            f32::from(last.shape == TokenShape::Number),
            squash(analysis.voice.score(end.saturating_sub(48)..end), 12.0),
            squash(analysis.style.score(end.saturating_sub(48)..end), 12.0),
            squash(lines.last().map_or(0.0, |line| line.1), 12.0),
        ];
        Self { values, last_line, broken: stem || brackets || quotes, whole_echo }
    }
}

/// Whether a line leaves a bracket open, and whether a quote, emphasis or formula.
fn unclosed(line: &str) -> (bool, bool) {
    let (mut depth, mut paired) = (0_u32, 0_u8);
    for mark in line.chars() {
        match mark {
            '(' | '[' | '{' | '（' | '「' | '『' | '“' | '【' | '《' => depth += 1,
            ')' | ']' | '}' | '）' | '」' | '』' | '”' | '】' | '》' => {
                depth = depth.saturating_sub(1)
            }
            '"' => paired ^= 1,
            '$' => paired ^= 2,
            _ => {}
        }
    }
    (depth > 0, paired != 0 || line.matches("**").count() % 2 == 1)
}
