//! What may be wrong with a reply itself.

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
    /// The end that is looked for further back. Each earlier place gives a length that the passage may have.
    const PROBE: usize = 16;
    const TRIES: usize = 64;

    if trace.len() < SHORTEST_LOOP {
        return false;
    }
    let probe = &trace[trace.len() - PROBE..];
    let window = &trace[trace.len() - PROBE - (trace.len() / REPEATS).min(LONGEST_PASSAGE)..trace.len() - 1];
    if memchr::memmem::find(window, probe).is_none() {
        return false;
    }
    let places = window.windows(PROBE).rev().enumerate().filter(|(_, earlier)| earlier == &probe);
    places.take(TRIES).any(|(back, _)| {
        let passage = back + 1;
        let tail =
            trace.len().checked_sub((passage * REPEATS).max(SHORTEST_LOOP)).map(|start| &trace[start..]);
        tail.is_some_and(|tail| tail[passage..] == tail[..tail.len() - passage])
    })
}
