//! Turns what the strategies cut out into spans. The whitespace rules live here.

use std::ops::Range;

use smallvec::SmallVec;

use crate::split::{Span, SpanKind, Spans};

/// A stretch that leaves the content: markers, around reasoning if there is any.
#[derive(Clone, Debug)]
pub(super) struct Cut {
    pub range: Range<usize>,
    pub body: Range<usize>,
    kind: SpanKind,
    /// A stream could match the usual rule here only by holding back every trailing space.
    keeps_space_before: bool,
    frames_answer: bool,
}

impl Cut {
    pub fn block(text: &str, range: Range<usize>, body: Range<usize>) -> Self {
        // With no closer, the whitespace before the answer follows the block and may be its indentation.
        let (end, body) = match range.end == body.end {
            true => {
                let end = body.start + text[body.clone()].trim_end().len();
                (end, body.start..end)
            }
            false => (range.end, body),
        };
        Self { body, ..Self::marker(range.start..end) }
    }

    pub fn marker(range: Range<usize>) -> Self {
        Self {
            body: range.end..range.end,
            range,
            kind: SpanKind::Reasoning,
            keeps_space_before: false,
            frames_answer: false,
        }
    }

    /// A token that ends a turn or a channel's message.
    pub fn terminator(range: Range<usize>) -> Self {
        Self { keeps_space_before: true, ..Self::wrapper(range) }
    }

    /// One of a pair of markers around the answer.
    pub fn wrapper(range: Range<usize>) -> Self {
        Self { frames_answer: true, ..Self::marker(range) }
    }

    pub fn frames_answer(&self) -> bool {
        self.frames_answer
    }

    pub fn is_plain_block(&self) -> bool {
        self.kind == SpanKind::Reasoning && !self.body.is_empty()
    }

    pub fn quoted(self, quoted: bool) -> Self {
        Self { kind: if quoted { SpanKind::QuotedReasoning } else { self.kind }, ..self }
    }
}

/// How much of the whitespace before an answer goes: all but the indentation of its first line. One space is none.
pub(crate) fn space_before_answer(space: &str) -> usize {
    space.rfind('\n').map(|at| at + 1).filter(|&start| &space[start..] != " ").unwrap_or(space.len())
}

/// The offset of the first byte from `from` on that is not whitespace.
pub(crate) fn skip_space(text: &str, from: usize) -> usize {
    text.len() - text[from..].trim_start().len()
}

pub(super) type Cuts = SmallVec<[Cut; 4]>;

/// `cuts` are in order and do not overlap. Those that only whitespace parts act as one.
pub(super) fn spans(text: &str, mut cuts: Cuts, keeps_last_space: bool) -> Spans {
    /// After so many cuts their memory is given back, so that it and the spans' do not add up.
    const RELEASED_EVERY: usize = 1 << 16;
    const MOST_SPANS_PER_CUT: usize = 7;

    let mut out = Builder { spans: Spans::new(), end: 0 };
    if cuts.len() > RELEASED_EVERY {
        // Growing by steps would leave copies behind. Room that is never written costs nothing.
        out.spans.reserve_exact(cuts.len() * MOST_SPANS_PER_CUT + 1);
    }
    cuts.reverse();
    while let Some(first) = cuts.last() {
        let (mut count, mut resume) = (0, first.range.start);
        for cut in cuts.iter().rev() {
            if cut.range.start > resume {
                break;
            }
            (count, resume) = (count + 1, skip_space(text, cut.range.end));
        }
        let solid_end = out.end + text[out.end..first.range.start].trim_end().len();
        let (leads, ends, follows_space) =
            (solid_end == 0, resume == text.len(), solid_end < first.range.start);

        let takes_space_before = leads || ends && !first.keeps_space_before && !keeps_last_space;
        out.extend(SpanKind::Content, if takes_space_before { solid_end } else { first.range.start });
        for _ in 0..count {
            let Some(cut) = cuts.pop() else { break };
            out.cut(text, &cut);
            if cuts.len() % RELEASED_EVERY == RELEASED_EVERY - 1 {
                cuts.shrink_to_fit();
            }
        }
        if leads && !ends {
            out.extend(SpanKind::Whitespace, out.end + space_before_answer(&text[out.end..resume]));
        } else if ends || follows_space {
            out.extend(SpanKind::Whitespace, resume);
        }
    }
    out.extend(SpanKind::Content, text.len());
    out.spans
}

struct Builder {
    spans: Spans,
    end: usize,
}

impl Builder {
    fn cut(&mut self, text: &str, cut: &Cut) {
        let body = &text[cut.body.clone()];
        let start = cut.body.end - body.trim_start().len();
        self.extend(SpanKind::Whitespace, cut.range.start);
        self.push(SpanKind::Marker, cut.body.start, cut.frames_answer);
        self.extend(SpanKind::Whitespace, start);
        self.extend(cut.kind, start + body.trim().len());
        self.extend(SpanKind::Whitespace, cut.body.end);
        self.extend(SpanKind::Marker, cut.range.end);
    }

    fn extend(&mut self, kind: SpanKind, end: usize) {
        self.push(kind, end, false);
    }

    fn push(&mut self, kind: SpanKind, end: usize, frames_answer: bool) {
        if end > self.end {
            self.spans.push(Span { kind, range: self.end..end, frames_answer });
            self.end = end;
        }
    }
}
