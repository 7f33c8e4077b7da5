//! The places where an answer could start.

use super::tokens::{Gap, Shape, Token};

/// The indices of the tokens that open a line or look run on to the one before. Never zero.
pub(super) fn seams(tokens: &[Token]) -> impl Iterator<Item = usize> {
    let mut suspects = vec![0; tokens.len()];
    let mut count = 0;
    // Counting instead of branching keeps this pass over every token cheap.
    for (at, pair) in (1..).zip(tokens.windows(2)) {
        let (last, next) = (pair[0], pair[1]);
        let suspect = (next.gap == Gap::None) & (MAY_FOLLOW[last.shape as usize] & next.shape.bit() != 0);
        suspects[count] = at;
        count += usize::from(suspect | next.opens_line());
    }
    suspects.truncate(count);
    suspects.into_iter().filter(|&at| tokens[at].opens_line() || runs_on(tokens, at))
}

/// For each shape, the shapes that [`runs_on`] is asked about after it.
const MAY_FOLLOW: [u16; Shape::Mark as usize + 1] = {
    let markup = Shape::Paired.bit() | Shape::Mark.bit();
    let writing = Shape::Capital.bit() | Shape::Han.bit() | Shape::Syllable.bit();
    let any = markup | writing | Shape::Lower.bit() | Shape::Number.bit() | Shape::Picture.bit();
    let mut table = [any; Shape::Mark as usize + 1];
    table[Shape::Lower as usize] = markup | writing;
    table[Shape::Capital as usize] = markup | writing;
    table[Shape::Number as usize] = markup | writing;
    table[Shape::Han as usize] = markup;
    table[Shape::Syllable as usize] = markup;
    table[Shape::Pause as usize] = 0;
    table[Shape::Mark as usize] = 0;
    table
};

/// Whether two texts may have been joined with no space, as in `time to write.The rain fell`.
fn runs_on(tokens: &[Token], at: usize) -> bool {
    let (last, next) = (tokens[at - 1], tokens[at]);
    let earlier = at.checked_sub(2).map(|at| tokens[at].shape);
    let spaced_after = || tokens.get(at + 1).is_none_or(|token| token.gap != Gap::None);
    let opens_markup =
        || next.is("```") || next.is("##") || next.is("###") || (next.is("**") && !spaced_after());
    // `4.4` is nearly always one number, unless a bare answer follows its own announcement.
    let bare_answer = tokens.len() - at <= 2;
    match last.shape {
        Shape::Stop => match next.shape {
            Shape::Number => {
                earlier != Some(Shape::Number)
                    || next.start - last.start > 1
                    || bare_answer
                    || restated(tokens, at)
            }
            // A quote or emphasis that closes after the stop has a space next.
            Shape::Paired => {
                next.is("```") || next.is("$$") || !spaced_after() || (bare_answer && next.is("***"))
            }
            _ => true,
        },
        // After a space, such a mark opens a quote or emphasis.
        Shape::Paired if last.gap != Gap::None && !last.is("```") && !last.is("$$") => false,
        Shape::Close | Shape::Paired | Shape::Colon | Shape::Picture => {
            next.shape == Shape::Capital
                || next.shape.is_cjk()
                || next.is("#")
                || next.is("<")
                || (next.is("{") && last.is("\""))
                || opens_markup()
                || (bare_answer && next.shape != Shape::Picture)
        }
        Shape::Lower | Shape::Capital | Shape::Number => {
            let leaves_english =
                next.shape.is_cjk() && last.gap != Gap::None && !earlier.is_some_and(Shape::is_cjk);
            next.shape == Shape::Capital || leaves_english || opens_markup()
        }
        Shape::Han | Shape::Syllable => opens_markup(),
        Shape::Pause | Shape::Mark => false,
    }
}

/// Whether the number after a full stop repeats the one before it, as in `so 12.12 apples`.
fn restated(tokens: &[Token], at: usize) -> bool {
    at >= 2 && tokens[at - 2].hash == tokens[at].hash
}
