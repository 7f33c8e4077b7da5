//! The places where an answer could start. They divide a text into segments: its sentences and lines.

use super::tokens::{Gap, ModelToken, Script, TokenShape};

/// The most segments in a text, which bounds the network's time and memory.
const MOST_SEGMENTS: usize = 4096;

/// A space between sentences is a seam only within this many tokens of the start or end. The rest would
/// take a quarter of the time, and are seldom the boundary.
const SENTENCES_FROM_START: usize = 150;
const SENTENCES_FROM_END: usize = 450;

/// The index of each segment's first token, and then the number of tokens.
pub(super) fn segment_bounds(tokens: &[ModelToken]) -> Vec<usize> {
    // Most tokens are ruled out with no branch: a word after another, or the mark that ends a clause.
    let (mut bounds, mut count) = (vec![0; tokens.len() + 1], 1);
    for (at, pair) in (1..).zip(tokens.windows(2)) {
        let (last, next) = (pair[0], pair[1]);
        let after_word = last.shape.is_word()
            & ((next.gap == Gap::Space) | (last.script == next.script) & (next.shape != TokenShape::Capital));
        bounds[count] = at;
        count += usize::from(
            next.opens_line() | !(after_word | never_starts(next.shape) | (last.shape == TokenShape::Pause)),
        );
    }
    bounds.truncate(count);
    bounds.retain(|&at| match tokens[at].gap {
        Gap::Line | Gap::Blank => true,
        Gap::Space => {
            tokens[at].shape != TokenShape::Lower
                && (at < SENTENCES_FROM_START || tokens.len() - at < SENTENCES_FROM_END)
                && follows_sentence(tokens, at)
        }
        Gap::None => runs_on(tokens, at),
    });
    for least in [Gap::Line, Gap::Blank] {
        if bounds.len() > MOST_SEGMENTS {
            bounds.retain(|&at| tokens[at].gap >= least);
        }
    }
    // A text this long is nearly all reasoning, so its seams are kept mostly from the end.
    if let Some(excess) = bounds.len().checked_sub(MOST_SEGMENTS) {
        bounds.drain(MOST_SEGMENTS / 8..MOST_SEGMENTS / 8 + excess);
    }
    bounds.push(tokens.len());
    bounds
}

fn never_starts(shape: TokenShape) -> bool {
    matches!(shape, TokenShape::Stop | TokenShape::Pause | TokenShape::Colon | TokenShape::Close)
}

/// Whether a sentence ends before this token, perhaps inside quotes, brackets or emphasis.
fn follows_sentence(tokens: &[ModelToken], at: usize) -> bool {
    match tokens[..at] {
        // The number of a list item.
        [.., number, stop] if number.shape == TokenShape::Number && number.opens_line() && stop.is(".") => {
            false
        }
        [.., last] if matches!(last.shape, TokenShape::Stop | TokenShape::Picture) => true,
        [.., stop, last] => {
            stop.shape == TokenShape::Stop
                && last.gap == Gap::None
                && matches!(last.shape, TokenShape::Close | TokenShape::Paired)
        }
        _ => false,
    }
}

/// Whether two texts may have been joined with no space, as in `time to write.The rain fell`.
fn runs_on(tokens: &[ModelToken], at: usize) -> bool {
    let (last, next) = (tokens[at - 1], tokens[at]);
    let earlier = at.checked_sub(2).map(|at| tokens[at]);
    let spaced_after = || tokens.get(at + 1).is_none_or(|token| token.gap != Gap::None);
    let opens_markup = || {
        let opens_emphasis = next.is("**") && !spaced_after() && last.script != Script::Unspaced;
        next.is("```") || next.is("##") || next.is("###") || next.is("#") && spaced_after() || opens_emphasis
    };
    let bare_answer = tokens.len() - at <= 2;
    match last.shape {
        TokenShape::Stop => match (next.shape, earlier) {
            // `4.4` is nearly always one number, unless the answer restates it, as in `so 12.12 apples`.
            (TokenShape::Number, Some(number)) if number.shape == TokenShape::Number && last.length == 1 => {
                bare_answer || number.hash == next.hash
            }
            // An abbreviation such as `i.e.`, or a file name.
            (TokenShape::Lower, Some(word))
                if word.shape.is_word()
                    && !bare_answer
                    && next.length <= 4
                    && tokens.get(at + 1).is_some_and(|token| !token.shape.is_word()) =>
            {
                false
            }
            // A quote or emphasis that closes after the stop has a space next.
            (TokenShape::Paired, _) => next.is("```") || next.is("$$") || !spaced_after(),
            _ => !next.is("'") || !spaced_after(),
        },
        // After a space, such a mark opens a quote or emphasis.
        TokenShape::Paired if last.gap != Gap::None && !last.is("```") && !last.is("$$") => false,
        TokenShape::Close | TokenShape::Paired | TokenShape::Colon | TokenShape::Picture => {
            let in_unspaced_text = earlier.is_some_and(|token| token.script == Script::Unspaced);
            let ends_sentence = earlier.is_some_and(|token| token.shape == TokenShape::Stop);
            next.shape == TokenShape::Capital
                || next.shape == TokenShape::Uncased && (ends_sentence || !in_unspaced_text)
                || ends_sentence
                    && matches!(next.shape, TokenShape::Paired | TokenShape::Open)
                    && !spaced_after()
                || next.is("<")
                || next.is("{") && (last.is("\"") || last.is("}"))
                || opens_markup()
                || bare_answer && next.shape != TokenShape::Picture
        }
        TokenShape::Lower | TokenShape::Capital | TokenShape::Number => {
            let leaves_latin = next.script == Script::Unspaced
                && last.gap != Gap::None
                && earlier.is_none_or(|token| token.script != Script::Unspaced);
            next.shape == TokenShape::Capital || leaves_latin || opens_markup()
        }
        TokenShape::Uncased => opens_markup(),
        TokenShape::Mark => {
            (last.is("'") || last.is(">")) && last.gap == Gap::None && next.shape == TokenShape::Capital
        }
        TokenShape::Pause | TokenShape::Open => false,
    }
}
