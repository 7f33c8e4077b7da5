//! A text as the network reads it: segments, with the counts that their features are made from.

use std::hint::select_unpredictable;
use std::ops::Range;

use super::lexer::Lexer;
use super::math::larger;
use super::repeats::{Repeats, frequency_changes};
use super::seams::segment_bounds;
use super::tokens::{FUNCTION_WORDS, Gap, ModelToken, Script, TokenShape};
use super::vocabulary::{FIRST_WORD_ROW, Vocabulary};

/// A repeated run of this many tokens is taken to be a copy.
pub(super) const PHRASE: usize = 4;
/// How many of the last tokens are searched for a longer form of the last word.
const RECENT: usize = 400;

/// How many words are ASCII function words, other ASCII words, other spaced words, and unspaced.
pub(super) type ScriptCounts = [u32; 4];

/// A sentence, or a line that has none.
#[derive(Clone, Default)]
pub(super) struct Segment {
    pub tokens: Range<usize>,
    pub shapes: [u32; TokenShape::COUNT],
    pub scripts: ScriptCounts,
    /// Of all the text before it.
    pub scripts_before: ScriptCounts,
    /// How many of its pairs of tokens were said earlier, and how many are said later.
    pub pairs_repeated: [u32; 2],
    pub phrases_repeated: [u32; 2],
    /// How many pairs, and how many phrases, were last said before its start and are next said after.
    pub crossing: [u32; 2],
    /// Where its first and last repeated phrases were last said, and where its first is next said.
    pub copied_from: [u32; 2],
    pub copied_to: u32,
    pub in_fence: bool,
    /// At its end, the line has left a bracket open, and a quote or emphasis.
    pub open_bracket: bool,
    pub open_quote: bool,
    /// The first token of its line, and of the line before.
    pub line_start: usize,
    pub previous_line_start: usize,
}

/// How much the frequencies of one kind of token change at each segment, and the most that they do.
pub(super) struct Changes {
    pub at: Vec<f32>,
    pub peak: f32,
}

impl Changes {
    fn new(at: Vec<f32>) -> Self {
        Self { peak: at.iter().copied().fold(0.0, larger), at }
    }
}

/// A whole text, with at least one segment.
pub(super) struct Segmented {
    pub tokens: Vec<ModelToken>,
    pub segments: Vec<Segment>,
    pub scripts: ScriptCounts,
    pub style_changes: Changes,
    pub topic_changes: Changes,
    pub most_phrases_crossing: u32,
    pub last_paragraph: usize,
    pub ends_in_fence: bool,
    /// The last word is new, and an earlier word starts with it.
    pub ends_in_stem: bool,
    /// The last pair of tokens was said before: at the end of a sentence or line, or not.
    pub last_pair_ended_sentence: Option<bool>,
    /// It ends in a space or a blank line, as a finished answer seldom does.
    pub trails_off: bool,
}

impl Segmented {
    pub(super) fn new(text: &str, vocabulary: Vocabulary) -> Option<Self> {
        let mut tokens = Vec::with_capacity(text.len() / 3 + 1);
        Lexer::new(text, vocabulary).for_each(|token| tokens.push(token));
        let last = tokens.len().checked_sub(1)?;
        let bounds = segment_bounds(&tokens);
        let repeats = [Repeats::new::<2>(&tokens), Repeats::new::<PHRASE>(&tokens)];
        let mut counter = Counter::default();
        let segments: Vec<_> =
            bounds.windows(2).map(|ends| counter.segment(&tokens, ends[0]..ends[1], &repeats)).collect();

        let classes = |token: ModelToken| [style_class(token), (token.hash >> 24) as u8];
        let [style_changes, topic_changes] = frequency_changes(&tokens, &bounds, classes).map(Changes::new);
        let after_last_pair = Some(repeats[0].previous[last] as usize).filter(|&at| at != 0);
        let trailing = &text[text.trim_end().len()..];
        Some(Self {
            scripts: counter.scripts,
            style_changes,
            topic_changes,
            most_phrases_crossing: segments.iter().map(|segment| segment.crossing[1]).max().unwrap_or(0),
            last_paragraph: tokens.iter().rposition(|token| token.gap == Gap::Blank).unwrap_or(0),
            ends_in_fence: counter.in_fence,
            ends_in_stem: ends_in_stem(text, &tokens),
            last_pair_ended_sentence: after_last_pair.map(|at| tokens[at + 1]).map(|next| {
                next.opens_line()
                    || matches!(next.shape, TokenShape::Stop | TokenShape::Paired | TokenShape::Close)
            }),
            trails_off: trailing.ends_with(' ') || trailing.matches('\n').nth(1).is_some(),
            segments,
            tokens,
        })
    }

    /// Whether the text stops in the middle of a sentence, and not with a short line such as a bare answer.
    pub(super) fn is_cut_off(&self) -> bool {
        let Some((last, token)) = self.segments.last().zip(self.tokens.last()) else { return false };
        let ends_badly = match token.shape {
            TokenShape::Pause | TokenShape::Open => true,
            // A tag and a table's row end so.
            TokenShape::Mark => !token.is(">") && !token.is("|"),
            shape if shape.is_word() || shape == TokenShape::Number => {
                last.tokens.len() > 3 || token.is_function_word()
            }
            _ => false,
        };
        ends_badly || last.open_bracket || last.open_quote || self.ends_in_fence || self.ends_in_stem
    }

    /// The byte at which each segment starts.
    pub(super) fn offsets(&self) -> impl Iterator<Item = usize> {
        self.segments.iter().map(|segment| self.tokens[segment.tokens.start].start as usize)
    }
}

/// What carries over from one segment to the next.
#[derive(Default)]
struct Counter {
    scripts: ScriptCounts,
    crossing: [u32; 2],
    in_fence: bool,
    brackets: u32,
    /// A bit for each kind of paired mark that is open.
    quotes: u8,
    line_starts: [usize; 2],
}

impl Counter {
    fn segment(&mut self, tokens: &[ModelToken], range: Range<usize>, repeats: &[Repeats; 2]) -> Segment {
        if tokens[range.start].opens_line() {
            (self.brackets, self.quotes, self.line_starts) = (0, 0, [range.start, self.line_starts[0]]);
        }
        let mut segment = Segment {
            scripts_before: self.scripts,
            crossing: self.crossing,
            in_fence: self.in_fence,
            line_start: self.line_starts[0],
            previous_line_start: self.line_starts[1],
            ..Segment::default()
        };
        for &token in &tokens[range.clone()] {
            segment.shapes[token.shape as usize] += 1;
            let script = token.script as usize
                * usize::from((token.script != Script::Ascii) | !token.is_function_word());
            segment.scripts[script] += u32::from(token.script != Script::Common);
            if matches!(token.shape, TokenShape::Open | TokenShape::Close | TokenShape::Paired) {
                self.nest(token);
            }
        }
        let linked =
            |links: &[u32]| links[range.clone()].iter().map(|&link| u32::from(link != 0)).sum::<u32>();
        let repeated = repeats.each_ref().map(|repeats| [linked(&repeats.previous), linked(&repeats.next)]);
        for (crossing, [earlier, later]) in self.crossing.iter_mut().zip(repeated) {
            *crossing = (*crossing + later).saturating_sub(earlier);
        }
        self.scripts.iter_mut().zip(segment.scripts).for_each(|(total, count)| *total += count);

        let mut sources = repeats[1].previous[range.clone()].iter().copied().filter(|&at| at != 0);
        let first_source = sources.next().unwrap_or(0);
        Segment {
            pairs_repeated: repeated[0],
            phrases_repeated: repeated[1],
            copied_from: [first_source, sources.next_back().unwrap_or(first_source)],
            copied_to: repeats[1].next[range.clone()].iter().copied().find(|&at| at != 0).unwrap_or(0),
            open_bracket: self.brackets > 0,
            open_quote: self.quotes != 0,
            tokens: range,
            ..segment
        }
    }

    fn nest(&mut self, token: ModelToken) {
        match token.shape {
            TokenShape::Open => self.brackets += 1,
            TokenShape::Close => self.brackets = self.brackets.saturating_sub(1),
            _ if token.is("```") => self.in_fence = !self.in_fence,
            // One star at the start of a line may be a bullet.
            _ if token.is("*") && token.opens_line() => {}
            _ => {
                let kind = ["\"", "**", "`", "$"].iter().position(|marks| token.is(marks));
                self.quotes ^= kind.map_or(0, |kind| 1 << kind);
            }
        }
    }
}

/// A function word or a mark is a class of its own, and other words are classed by their case.
fn style_class(token: ModelToken) -> u8 {
    let other = select_unpredictable(token.shape.is_word(), token.shape as u16, 3 + token.row % 53);
    let function_word = token.row.wrapping_sub(FIRST_WORD_ROW);
    select_unpredictable(token.is_function_word(), function_word, FUNCTION_WORDS + other) as u8
}

fn ends_in_stem(text: &str, tokens: &[ModelToken]) -> bool {
    let Some((last, earlier)) = tokens[tokens.len().saturating_sub(RECENT)..].split_last() else {
        return false;
    };
    let head = |token: &ModelToken| text.as_bytes()[token.start as usize..].get(..last.length.into());
    let same_start =
        |token: &ModelToken| head(token).zip(head(last)).is_some_and(|(a, b)| a.eq_ignore_ascii_case(b));
    last.shape.is_word()
        && earlier.iter().all(|token| token.hash != last.hash)
        && earlier.iter().any(same_start)
}
