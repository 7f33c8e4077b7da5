//! What a text says twice, and where its choice of words changes. Neither depends on the language.

use super::math::{LOG_STEP, log_steps, mix};
use super::tokens::ModelToken;

/// Links each run of some number of tokens to its other occurrences. An answer restates its
/// reasoning, and a draft is said again.
pub(super) struct Repeats {
    /// For each token, where the run that it ends last ended. Zero if it is new.
    pub previous: Vec<u32>,
    /// For each token, where that run next ends. Zero if it never does.
    pub next: Vec<u32>,
}

impl Repeats {
    pub(super) fn new<const RUN: usize>(tokens: &[ModelToken]) -> Self {
        let bits = (tokens.len() * 2).next_power_of_two().trailing_zeros().clamp(4, 16);
        let mut latest = vec![(0_u32, 0_u32); 1 << bits];
        let (mut previous, mut next) = (vec![0; tokens.len()], vec![0; tokens.len()]);
        for (at, run) in (RUN - 1..).zip(tokens.windows(RUN)) {
            let hash = run.iter().fold(0, |hash, token| mix(hash, token.hash));
            let slot = &mut latest[(hash >> (32 - bits)) as usize];
            let earlier = std::hint::select_unpredictable(slot.0 == hash, slot.1, 0);
            *slot = (hash, at as u32);
            previous[at] = earlier;
            next[earlier as usize] = at as u32;
        }
        if let Some(first) = next.first_mut() {
            *first = 0;
        }
        Self { previous, next }
    }
}

/// For each segment and each way to class tokens: the nats that are saved by coding the text before it and
/// the rest apart, each with its own frequencies of the classes.
pub(super) fn frequency_changes(
    tokens: &[ModelToken],
    bounds: &[usize],
    classes: impl Fn(ModelToken) -> [u8; 2],
) -> [Vec<f32>; 2] {
    /// Classes are counted in quarters, and each is taken to have been seen a quarter of a time already.
    const ONCE: i32 = 4;
    const TOTAL_PRIOR: i32 = 20;

    let classes: Vec<[u8; 2]> = tokens.iter().copied().map(classes).collect();
    let mut counts = [[[1; 2]; 256]; 2];
    for classes in &classes {
        counts.iter_mut().zip(classes).for_each(|(counts, &class)| counts[usize::from(class)][1] += ONCE);
    }
    let (mut behind, mut ahead) = (TOTAL_PRIOR, TOTAL_PRIOR + tokens.len() as i32);
    let (mut saved, mut changes) = ([0; 2], [(); 2].map(|()| Vec::with_capacity(bounds.len())));
    for segment in bounds.windows(2) {
        changes.iter_mut().zip(saved).for_each(|(changes, saved)| changes.push(saved as f32 * LOG_STEP));
        for classes in &classes[segment[0]..segment[1]] {
            ahead -= 1;
            let totals = log_steps(ahead as f32) - log_steps(behind as f32);
            behind += 1;
            for way in 0..2 {
                let [before, after] = &mut counts[way][usize::from(classes[way])];
                *after -= ONCE;
                saved[way] += totals + log_steps(*before as f32) - log_steps(*after as f32);
                *before += ONCE;
            }
        }
    }
    changes
}
