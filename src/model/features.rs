//! The named inputs that describe a segment's layout and repetition.
//!
//! None names a word or a language, so what is learned from them carries over to any. A model file lists
//! the names, and a change to what one means needs a new format version.

use super::math::{ln, softsign};
use super::segments::{Changes, PHRASE, ScriptCounts, Segment, Segmented};
use super::tokens::{Gap, ModelToken, Script, TokenShape};

/// One segment, in its place in the text.
pub(super) struct TokenPlace<'a> {
    document: &'a Segmented,
    index: usize,
    segment: &'a Segment,
    /// The segment itself if it is the first.
    previous: &'a Segment,
    final_segment: &'a Segment,
    first: ModelToken,
    last: ModelToken,
    final_token: ModelToken,
}

/// Lists the features once, for their names and for their values.
macro_rules! features {
    ($place:ident; $($name:ident: $value:expr,)*) => {
        pub(super) const NAMES: [&str; COUNT] = [$(stringify!($name)),*];

        fn values($place: &TokenPlace) -> [f32; COUNT] {
            [$(f32::from($value)),*]
        }
    };
}

pub(super) const COUNT: usize = 64;

features! { p;
    after_blank_line: p.first.gap == Gap::Blank,
    after_line_break: p.first.gap == Gap::Line,
    after_space: p.first.gap == Gap::Space,
    run_on: p.first.gap == Gap::None && !p.follows_unspaced_script(),
    after_unspaced_script: p.first.gap == Gap::None && p.follows_unspaced_script(),
    after_hard_break: p.first.after_hard_break,
    indented: p.first.indented,
    is_first: p.index == 0,
    is_last: p.index + 1 == p.document.segments.len(),
    in_last_line: p.segment.line_start == p.final_segment.line_start,
    in_last_paragraph: p.segment.tokens.start >= p.document.last_paragraph,
    ends_line: p.next_gap() >= Gap::Line,
    ends_paragraph: p.next_gap() == Gap::Blank,
    length: size(p.segment.tokens.len()) * 2.0 - 1.0,
    length_before: size(p.segment.tokens.start),
    length_from_here: size(p.tokens_from_here()),
    position: p.segment.tokens.start as f32 / p.document.tokens.len() as f32,

    starts_in_lower_case: p.first.shape == TokenShape::Lower,
    starts_with_word: p.first.shape.is_word(),
    ends_with_stop: p.last.shape == TokenShape::Stop,
    ends_with_word: p.last.shape.is_word(),
    share_of_capitals: p.share(p.segment.shapes[TokenShape::Capital as usize]),
    share_of_numbers: p.share(p.segment.shapes[TokenShape::Number as usize]),
    share_of_marks: p.share(p.segment.shapes[TokenShape::Open as usize..].iter().sum()),
    in_fence: p.segment.in_fence,
    leaves_bracket_open: p.segment.open_bracket,
    leaves_quote_open: p.segment.open_quote,
    opens_like_previous_line: p.opens_like(p.segment.previous_line_start),
    opens_like_text: p.opens_like(0),

    script_unlike_previous: distance(p.segment.scripts, p.previous.scripts),
    script_unlike_text_before: distance(p.segment.scripts, p.segment.scripts_before),
    script_unlike_text_from_here: distance(p.segment.scripts, p.scripts_from_here()),
    script_changes_here: distance(p.segment.scripts_before, p.scripts_from_here()),

    pairs_said_before: p.share(p.segment.pairs_repeated[0]),
    pairs_said_later: p.share(p.segment.pairs_repeated[1]),
    phrases_said_before: p.share(p.segment.phrases_repeated[0]),
    phrases_said_later: p.share(p.segment.phrases_repeated[1]),
    pairs_crossing: p.crossing(0),
    phrases_crossing: p.crossing(1),
    phrases_crossing_to_peak: p.segment.crossing[1] as f32 / (p.document.most_phrases_crossing + 4) as f32,
    distance_from_original: p.distance_to(p.segment.copied_from[0]),
    distance_to_copy: p.distance_to(p.segment.copied_to),
    continues_copy: p.continues_copy(),
    copy_ends_just_before: p.segment.copied_from[1] != 0 && p.distance_to(p.segment.copied_from[1]) < size(40),
    copies_opening: (1..24).contains(&p.segment.copied_from[0]),
    short_rest_said_before: p.short_rest_said_before(),

    style_change: softsign(p.document.style_changes.at[p.index], 30.0),
    style_change_to_peak: p.below_peak(&p.document.style_changes),
    style_like_text_before: p.slope(&p.document.style_changes),
    topic_change: softsign(p.document.topic_changes.at[p.index], 30.0),
    topic_change_to_peak: p.below_peak(&p.document.topic_changes),
    topic_like_text_before: p.slope(&p.document.topic_changes),

    text_ends_with_stop: p.final_token.shape == TokenShape::Stop,
    text_ends_with_word: p.final_token.shape.is_word(),
    text_ends_with_number: p.final_token.shape == TokenShape::Number,
    text_ends_with_closing_mark: matches!(p.final_token.shape, TokenShape::Close | TokenShape::Paired | TokenShape::Picture),
    text_ends_with_function_word: p.final_token.is_function_word(),
    text_ends_in_stem: p.document.ends_in_stem,
    text_ends_in_fence: p.document.ends_in_fence,
    text_ends_in_bracket: p.final_segment.open_bracket,
    text_ends_in_quote: p.final_segment.open_quote,
    text_ends_as_a_sentence_did: p.document.last_pair_ended_sentence == Some(true),
    text_ends_as_a_sentence_went_on: p.document.last_pair_ended_sentence == Some(false),
    text_trails_off: p.document.trails_off,
}

/// The features of each segment.
pub(super) fn of(document: &Segmented) -> Vec<[f32; COUNT]> {
    let Segmented { segments, tokens, .. } = document;
    let describe = |(index, segment): (usize, &Segment)| {
        values(&TokenPlace {
            document,
            index,
            segment,
            previous: &segments[index.saturating_sub(1)],
            final_segment: &segments[segments.len() - 1],
            first: tokens[segment.tokens.start],
            last: tokens[segment.tokens.end - 1],
            final_token: tokens[tokens.len() - 1],
        })
    };
    segments.iter().enumerate().map(describe).collect()
}

/// A count on a logarithmic scale, from 0 to about 1.3. Past 600 all are alike.
pub(super) fn size(count: usize) -> f32 {
    ln(1.0 + count.min(600) as f32) / 5.0
}

/// The total variation distance between two mixes of scripts, or zero if either has no words.
fn distance(a: ScriptCounts, b: ScriptCounts) -> f32 {
    let [a_total, b_total] = [a, b].map(|counts| counts.iter().sum::<u32>() as f32);
    let apart: f32 = a.iter().zip(b).map(|(&a, b)| (a as f32 * b_total - b as f32 * a_total).abs()).sum();
    apart / (2.0 * (a_total + 1.0) * (b_total + 1.0))
}

impl TokenPlace<'_> {
    fn share(&self, count: u32) -> f32 {
        count as f32 / self.segment.tokens.len() as f32
    }

    fn tokens_from_here(&self) -> usize {
        self.document.tokens.len() - self.segment.tokens.start
    }

    fn scripts_from_here(&self) -> ScriptCounts {
        std::array::from_fn(|script| self.document.scripts[script] - self.segment.scripts_before[script])
    }

    fn next_gap(&self) -> Gap {
        self.document.tokens.get(self.segment.tokens.end).map_or(Gap::Blank, |token| token.gap)
    }

    /// There, sentences always run on.
    fn follows_unspaced_script(&self) -> bool {
        self.document.tokens[self.previous.tokens.end - 1].script == Script::Unspaced
    }

    fn opens_like(&self, line_start: usize) -> bool {
        self.index > 0 && self.first.opens_line() && self.document.tokens[line_start].row == self.first.row
    }

    fn crossing(&self, kind: usize) -> f32 {
        let shorter_side = self.tokens_from_here().min(self.segment.tokens.start);
        self.segment.crossing[kind] as f32 / (shorter_side + PHRASE) as f32
    }

    fn distance_to(&self, token: u32) -> f32 {
        if token == 0 { 0.0 } else { size(self.segment.tokens.start.abs_diff(token as usize)) }
    }

    /// Whether it copies what came just after the text that the previous segment copied.
    fn continues_copy(&self) -> bool {
        let (ended, resumes) = (self.previous.copied_from[1], self.segment.copied_from[0]);
        ended != 0 && (ended + 1..ended + 3 * PHRASE as u32).contains(&resumes)
    }

    /// A bare answer is too short for phrases, but its words were said just before.
    fn short_rest_said_before(&self) -> f32 {
        let (before, rest) = self.document.tokens.split_at(self.segment.tokens.start);
        if rest.len() > 12 {
            return 0.0;
        }
        let recent = &before[before.len().saturating_sub(40)..];
        let said = rest.iter().filter(|token| recent.iter().any(|said| said.hash == token.hash));
        said.count() as f32 / rest.len() as f32
    }

    fn below_peak(&self, changes: &Changes) -> f32 {
        1.0 + softsign(changes.at[self.index] - changes.peak, 4.0)
    }

    /// Positive if the segment fits the text before it better than the text after.
    fn slope(&self, changes: &Changes) -> f32 {
        let gain = changes.at.get(self.index + 1).unwrap_or(&0.0) - changes.at[self.index];
        softsign(gain / (self.segment.tokens.len() as f32).sqrt(), 1.0)
    }
}
