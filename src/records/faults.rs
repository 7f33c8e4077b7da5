//! What may be wrong with a reply itself.

use multiversion::multiversion;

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
    /// Every fault, in order.
    pub const ALL: [Self; 3] = [Self::Truncated, Self::NoAnswer, Self::Looping];

    /// The name used in JSON results.
    pub fn name(self) -> &'static str {
        match self {
            Self::Truncated => "truncated",
            Self::NoAnswer => "no_answer",
            Self::Looping => "looping",
        }
    }
}

/// A reason to leave a row out of a data set.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Rejection {
    /// One of its replies has this fault.
    Fault(Fault),
    /// Cleaning left one of its replies alone, although it seems to have reasoning.
    Doubtful,
}

impl Rejection {
    /// Every reason.
    pub const ALL: [Self; 4] = {
        let [truncated, no_answer, looping] = Fault::ALL;
        [Self::Fault(truncated), Self::Fault(no_answer), Self::Fault(looping), Self::Doubtful]
    };

    /// The name that `--reject` has for it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Fault(fault) => fault.name(),
            Self::Doubtful => "doubtful",
        }
    }
}

/// How many bytes show where a passage may have ended before.
const ENDING: usize = 16;
const BLOCK: usize = 64;

/// Whether `trace` ends by repeating one passage. The last repeat may be cut short.
pub(crate) fn is_looping(trace: &[u8]) -> bool {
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
    let reach = (trace.len() / REPEATS).min(LONGEST_PASSAGE);
    let ends_alike = |&back: &usize| trace[..trace.len() - back].last_chunk::<ENDING>() == trace.last_chunk();
    let next_block = |from: usize| next_block_alike(trace, from, reach);
    let blocks = std::iter::successors(next_block(1), |block| next_block(block + BLOCK));
    blocks
        .flat_map(|block| block..(block + BLOCK).min(reach + 1))
        .filter(ends_alike)
        .take(TRIES)
        .any(is_passage)
}

/// The first block of distances, between `from` and `reach`, at one of which the text may have ended as it does now.
///
/// Every result pays for this, and setting up `memmem` for one short search takes longer than the search.
#[multiversion(targets("x86_64+avx2"))]
fn next_block_alike(text: &[u8], from: usize, reach: usize) -> Option<usize> {
    /// Where the ending is sampled. They differ modulo three, the length of most CJK.
    const SAMPLES: [usize; 5] = [1, 5, 8, 12, 15];

    let ending = text.last_chunk::<ENDING>()?;
    for back in (from..=reach).step_by(BLOCK) {
        let window = text[..text.len() - back].last_chunk::<{ BLOCK + ENDING - 1 }>()?;
        let mut is_alike = false;
        for lane in 0..BLOCK {
            is_alike |= SAMPLES.iter().fold(true, |all, &at| all & (window[lane + at] == ending[at]));
        }
        if is_alike {
            return Some(back);
        }
    }
    None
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
