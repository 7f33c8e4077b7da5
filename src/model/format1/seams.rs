//! The places where an answer could start.

use super::tokens::{Gap, ModelToken, TokenShape};

/// The indices of the tokens that open a line or look run on to the one before. Never zero.
pub(super) fn seams(tokens: &[ModelToken]) -> impl Iterator<Item = usize> {
    let mut candidates = vec![0; tokens.len()];
    let mut count = 0;
    // Counting instead of branching keeps this pass over every token cheap.
    for (at, pair) in (1..).zip(tokens.windows(2)) {
        let (last, next) = (pair[0], pair[1]);
        let candidate = (next.gap == Gap::None) & (MAY_FOLLOW[last.shape as usize] & next.shape.bit() != 0);
        candidates[count] = at;
        count += usize::from(candidate | next.opens_line());
    }
    candidates.truncate(count);
    candidates.into_iter().filter(|&at| tokens[at].opens_line() || runs_on(tokens, at))
}

/// For each shape, the shapes that [`runs_on`] is asked about after it.
const MAY_FOLLOW: [u16; TokenShape::Mark as usize + 1] = {
    let markup = TokenShape::Paired.bit() | TokenShape::Mark.bit();
    let writing = TokenShape::Capital.bit() | TokenShape::Han.bit() | TokenShape::Syllable.bit();
    let any =
        markup | writing | TokenShape::Lower.bit() | TokenShape::Number.bit() | TokenShape::Picture.bit();
    let mut table = [any; TokenShape::Mark as usize + 1];
    table[TokenShape::Lower as usize] = markup | writing;
    table[TokenShape::Capital as usize] = markup | writing;
    table[TokenShape::Number as usize] = markup | writing;
    table[TokenShape::Han as usize] = markup;
    table[TokenShape::Syllable as usize] = markup;
    table[TokenShape::Pause as usize] = 0;
    table[TokenShape::Mark as usize] = 0;
    table
};

/// Whether two texts may have been joined with no space, as in `time to write.The rain fell`.
fn runs_on(tokens: &[ModelToken], at: usize) -> bool {
    let (last, next) = (tokens[at - 1], tokens[at]);
    let earlier = at.checked_sub(2).map(|at| tokens[at].shape);
    let spaced_after = || tokens.get(at + 1).is_none_or(|token| token.gap != Gap::None);
    let opens_markup =
        || next.is("```") || next.is("##") || next.is("###") || (next.is("**") && !spaced_after());
    // `4.4` is nearly always one number, unless a bare answer follows its own announcement.
    let bare_answer = tokens.len() - at <= 2;
    match last.shape {
        TokenShape::Stop => match next.shape {
            TokenShape::Number => {
                earlier != Some(TokenShape::Number)
                    || next.start - last.start > 1
                    || bare_answer
                    || restated(tokens, at)
            }
            // A quote or emphasis that closes after the stop has a space next.
            TokenShape::Paired => {
                next.is("```") || next.is("$$") || !spaced_after() || (bare_answer && next.is("***"))
            }
            _ => true,
        },
        // After a space, such a mark opens a quote or emphasis.
        TokenShape::Paired if last.gap != Gap::None && !last.is("```") && !last.is("$$") => false,
        TokenShape::Close | TokenShape::Paired | TokenShape::Colon | TokenShape::Picture => {
            next.shape == TokenShape::Capital
                || next.shape.is_cjk()
                || next.is("#")
                || next.is("<")
                || (next.is("{") && last.is("\""))
                || opens_markup()
                || (bare_answer && next.shape != TokenShape::Picture)
        }
        TokenShape::Lower | TokenShape::Capital | TokenShape::Number => {
            let leaves_english =
                next.shape.is_cjk() && last.gap != Gap::None && !earlier.is_some_and(TokenShape::is_cjk);
            next.shape == TokenShape::Capital || leaves_english || opens_markup()
        }
        TokenShape::Han | TokenShape::Syllable => opens_markup(),
        TokenShape::Pause | TokenShape::Mark => false,
    }
}

/// Whether the number after a full stop repeats the one before it, as in `so 12.12 apples`.
fn restated(tokens: &[ModelToken], at: usize) -> bool {
    at >= 2 && tokens[at - 2].hash == tokens[at].hash
}
