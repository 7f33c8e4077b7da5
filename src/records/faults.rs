//! What may be wrong with a reply itself.

use wide::u8x16;

/// Something that is wrong with a reply.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Fault {
    /// The provider says that it hit the token limit, or a block is open and no end was found.
    Truncated,
    /// It has reasoning, but neither text nor a tool call.
    NoAnswer,
    /// Its reasoning ends by repeating one passage many times.
    Looping,
}

impl Fault {
    /// The name used in JSON results.
    pub fn name(self) -> &'static str {
        match self {
            Self::Truncated => "truncated",
            Self::NoAnswer => "no_answer",
            Self::Looping => "looping",
        }
    }
}

/// Whether `trace` ends by repeating one passage. The last repeat may be cut short.
pub(super) fn is_looping(trace: &[u8]) -> bool {
    // By judgment: a table or a row of zeros repeats too, but seldom so often and for so long.
    const REPEATS: usize = 5;
    const SHORTEST_LOOP: usize = 200;
    const LONGEST_PASSAGE: usize = 4096;
    const TRIES: usize = 64;

    if trace.len() < SHORTEST_LOOP {
        return false;
    }
    let is_passage = |len: usize| {
        let tail = trace.len().checked_sub((len * REPEATS).max(SHORTEST_LOOP)).map(|start| &trace[start..]);
        tail.is_some_and(|tail| tail[len..] == tail[..tail.len() - len])
    };
    earlier_endings(trace, (trace.len() / REPEATS).min(LONGEST_PASSAGE)).take(TRIES).any(is_passage)
}

/// How far back, up to about `reach`, the text has ended as it does now, nearest first.
///
/// Every result pays for this, and setting up `memmem` for one short search takes longer than the search.
#[inline]
fn earlier_endings(text: &[u8], reach: usize) -> impl Iterator<Item = usize> {
    /// Where the ending is sampled, in bytes from its end. They differ modulo three, the length of most CJK.
    const SAMPLES: [usize; 3] = [1, 5, 15];
    const ENDING: usize = 16;

    let wanted = SAMPLES.map(|back| u8x16::splat(text[text.len() - back]));
    let (mut end, mut matches) = (text.len() + 15, 0u32);
    std::iter::from_fn(move || {
        loop {
            while matches == 0 {
                end -= 16;
                let window: &[u8; 32] = text[..end].last_chunk().filter(|_| text.len() - end <= reach)?;
                let at = |sample: usize| {
                    Some(
                        u8x16::from_array(*window[17 - SAMPLES[sample]..].first_chunk()?)
                            .simd_eq(wanted[sample]),
                    )
                };
                let (a, b, c) = (at(0)?, at(1)?, at(2)?);
                matches = (a & b & c).to_bitmask();
            }
            let lane = matches.ilog2() as usize;
            matches ^= 1 << lane;
            let earlier = &text[..end + lane - 15];
            if earlier.last_chunk::<ENDING>() == text.last_chunk() {
                return Some(text.len() - earlier.len());
            }
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_passage_of_any_length_is_found_wherever_it_is_cut() {
        let words: String = (0..1000).map(|number| format!("{number} ")).collect();
        for len in (1..70).chain([255, 256, 257, 3000]) {
            let looped = [&words, &*words[..len].repeat(6.max(210 / len + 1))].concat();
            assert!((0..len.min(5)).all(|cut| is_looping(&looped.as_bytes()[..looped.len() - cut])), "{len}");
        }
        assert!(!is_looping([&words, &*words[..300].repeat(4)].concat().as_bytes()));
    }
}
