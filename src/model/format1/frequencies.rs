//! Finds where a text changes its habits. This needs no training, so it holds for any writer.

use super::math::{LOG_STEP, log_steps};
use super::tokens::ModelToken;

/// The habits that are followed: the use of cue words and marks, and the choice of words.
pub(super) const HABITS: usize = 2;

/// Classes are counted in quarters, as whole numbers are quicker.
const ONCE: i32 = 4;
/// How often each class of token, and any token, is taken to have been seen already.
const CLASS_PRIOR: i32 = ONCE / 4;
const TOTAL_PRIOR: f32 = 20.0;

fn classes(token: ModelToken) -> [u8; HABITS] {
    [token.sense, (token.word() >> 24) as u8]
}

/// For each of some rising token indices and each habit: the nats that are saved by coding the two
/// sides of that place apart, each with frequencies of its own.
pub(super) fn changes(tokens: &[ModelToken], places: impl Iterator<Item = usize>) -> Vec<[f32; HABITS]> {
    // How often each class occurs before the place at hand, and after it.
    let mut counts = [[[CLASS_PRIOR; 2]; 256]; HABITS];
    for &token in tokens {
        for (counts, class) in counts.iter_mut().zip(classes(token)) {
            counts[usize::from(class)][1] += ONCE;
        }
    }
    let (mut from, mut saved) = (0, [0; HABITS]);
    let (mut behind, mut ahead) = (TOTAL_PRIOR, TOTAL_PRIOR + tokens.len() as f32);
    let advance = |to: usize| {
        let mut totals = 0;
        for &token in &tokens[from..to] {
            ahead -= 1.0;
            totals += log_steps(ahead) - log_steps(behind);
            behind += 1.0;
            for (habit, class) in classes(token).into_iter().enumerate() {
                let [before, after] = &mut counts[habit][usize::from(class)];
                *after -= ONCE;
                saved[habit] += log_steps(*before as f32) - log_steps(*after as f32);
                *before += ONCE;
            }
        }
        from = to;
        saved = saved.map(|saved| saved + totals);
        saved.map(|saved| saved as f32 * LOG_STEP)
    };
    places.map(advance).collect()
}
