//! Describes a shortlisted seam as the numbers that the networks read.
//!
//! None of them names a word, so what the networks learn carries over to other topics and models.

use std::cmp::Ordering;
use std::ops::Range;

use super::analysis::{Analysis, Seam};
use super::ending::{self, Ending};
use super::math::{larger, log_count, squash};
use super::sums::Repeats;
use super::tokens::{Gap, ModelToken, TokenShape};

/// How many numbers describe a seam.
pub(super) const INPUTS: usize = 118 + ending::INPUTS;

/// The most tokens in an answer that is only a name, a number or the like.
const BARE_ANSWER: usize = 16;

pub(super) type Evidence = [f32; INPUTS];

/// The evidence for each shortlisted seam, in the shortlist's order.
pub(super) fn gather(analysis: &Analysis, text: &str) -> Vec<Evidence> {
    if analysis.shortlist.is_empty() {
        return Vec::new();
    }
    let ending = Ending::new(analysis, text);
    let describe = |&index: &usize| {
        let mut builder = EvidenceBuilder {
            analysis,
            index,
            seam: analysis.seams[index],
            values: [0.0; INPUTS],
            filled: 0,
        };
        builder.logits();
        builder.rivals();
        builder.layout();
        builder.style();
        builder.contrasts();
        builder.repeats();
        builder.scripts();
        builder.habits();
        builder.ending(&ending);
        debug_assert_eq!(builder.filled, INPUTS);
        builder.values
    };
    analysis.shortlist.iter().map(describe).collect()
}

/// The evidence for one seam, as it is filled in.
struct EvidenceBuilder<'a> {
    analysis: &'a Analysis,
    index: usize,
    seam: Seam,
    values: Evidence,
    filled: usize,
}

impl EvidenceBuilder<'_> {
    fn put(&mut self, value: f32) {
        if let Some(slot) = self.values.get_mut(self.filled) {
            *slot = value;
        }
        self.filled += 1;
    }

    fn score(&mut self, score: f32) {
        self.put(squash(score, 12.0));
    }

    fn flag(&mut self, flag: bool) {
        self.put(f32::from(flag));
    }

    fn count(&mut self, count: usize) {
        self.put(log_count(count.min(2000)));
    }

    /// The share of `items` that pass a test.
    fn share<T>(&mut self, items: &[T], test: impl Fn(&T) -> bool) {
        let passed: u32 = items.iter().map(|item| u32::from(test(item))).sum();
        self.put(passed as f32 / items.len().max(1) as f32);
    }

    /// Up to `tokens` tokens before the seam.
    fn behind(&self, tokens: usize) -> Range<usize> {
        self.seam.at.saturating_sub(tokens)..self.seam.at
    }

    /// Up to `tokens` tokens after the seam.
    fn ahead(&self, tokens: usize) -> Range<usize> {
        self.seam.at..self.analysis.tokens.len().min(self.seam.at.saturating_add(tokens))
    }

    fn earlier(&self) -> impl Iterator<Item = usize> + use<'_> {
        self.analysis.seams[..self.index].iter().rev().map(|seam| seam.at)
    }

    fn later(&self) -> impl Iterator<Item = usize> + use<'_> {
        self.analysis.seams[self.index + 1..].iter().map(|seam| seam.at)
    }

    /// The tokens before and after the seam, as far as the next gap of at least this size.
    fn neighbours(&self, gap: Gap) -> (Range<usize>, Range<usize>) {
        let tokens = &self.analysis.tokens;
        let from = self.earlier().find(|&at| tokens[at].gap >= gap).unwrap_or(0);
        let to = self.later().find(|&at| tokens[at].gap >= gap).unwrap_or(tokens.len());
        (from..self.seam.at, self.seam.at..to)
    }

    fn logits(&mut self) {
        let seams = &self.analysis.seams;
        for index in [self.index, self.index.wrapping_sub(1), self.index + 1] {
            let seam = seams.get(index);
            let logits = seam.and_then(|seam| seam.logits);
            self.flag(logits.is_some());
            self.score(seam.map_or(0.0, |seam| seam.joint));
            let logits = logits.unwrap_or_default();
            self.score(logits.starts_not_reasoning);
            self.score(logits.starts_not_answer);
            self.score(logits.ends_not_reasoning);
            self.score(logits.ends_not_answer);
        }
    }

    /// How the seam compares with the best before it and the best after it.
    fn rivals(&mut self) {
        let Analysis { seams, longlist, .. } = self.analysis;
        self.score(self.seam.below_peak);
        for side in [Ordering::Less, Ordering::Greater] {
            // A convincing run-on sentence is rare, so one tells against every other seam.
            let (mut promise, mut joint, mut contrast, mut close_by) =
                (-20.0_f32, -8.0_f32, -8.0_f32, -12.0_f32);
            for &index in longlist.iter().filter(|&index| index.cmp(&self.index) == side) {
                let rival = &seams[index];
                promise = promise.max(rival.promise);
                joint = joint.max(rival.joint);
                contrast = contrast.max(rival.contrast);
                close_by = close_by.max(rival.logits.unwrap_or_default().total());
            }
            self.score(self.seam.promise - promise);
            self.score(joint);
            self.score(self.seam.contrast - contrast);
            self.score(close_by);
        }
    }

    fn layout(&mut self) {
        let Analysis { tokens, fences, .. } = self.analysis;
        let at = self.seam.at;
        let (last, next) = (tokens[at - 1], tokens[at]);
        self.flag(next.gap == Gap::Blank);
        self.flag(next.gap == Gap::Line);
        self.flag(next.gap == Gap::None && last.is(".") && !next.shape.is_cjk());
        self.flag(next.gap == Gap::None && (next.shape == TokenShape::Han));
        self.flag(last.shape == TokenShape::Stop);
        self.flag(last.shape == TokenShape::Colon);
        self.count(at);
        self.count(tokens.len() - at);
        self.put(at as f32 / tokens.len() as f32);
        let fences_before = fences.partition_point(|&fence| fence < at);
        self.flag(fences_before % 2 == 1);
        self.flag((fences.len() - fences_before) % 2 == 1);
        for gap in [Gap::Line, Gap::Blank] {
            let behind = self.earlier().filter(|&at| tokens[at].gap == gap).count();
            let ahead = self.later().filter(|&at| tokens[at].gap == gap).count();
            self.count(behind);
            self.count(ahead);
        }
        // A line that opens like an earlier one continues a list or a run of headings.
        let (line_behind, _) = self.neighbours(Gap::Line);
        self.flag(tokens[line_behind.start].spelling() == next.spelling());
        let alike = |at: usize| tokens[at].opens_line() && tokens[at].spelling() == next.spelling();
        let behind = self.earlier().chain([0]).filter(|&at| alike(at)).count();
        let ahead = self.later().filter(|&at| alike(at)).count();
        self.count(behind);
        self.count(ahead);
    }

    fn style(&mut self) {
        let analysis = self.analysis;
        for gap in [Gap::Line, Gap::Blank] {
            let (behind, ahead) = self.neighbours(gap);
            for range in [behind, ahead] {
                self.count(range.len());
                self.score(analysis.style.score(range));
            }
        }
        for tokens in [12, 48, 160, usize::MAX] {
            self.score(analysis.style.score(self.behind(tokens)));
            self.score(analysis.style.score(self.ahead(tokens)));
        }
        let (behind, ahead) = analysis.passages.split_at(self.index + 1);
        for side in [behind, ahead] {
            self.score(side.iter().copied().fold(f32::MIN, larger));
            self.score(-side.iter().map(|style| -style).fold(f32::MIN, larger));
            self.share(side, |&style| style > 0.0);
        }
        self.score(ahead.get(1).copied().unwrap_or(0.0));
        self.score(behind.iter().rev().nth(1).copied().unwrap_or(0.0));
        self.score(analysis.opening);
    }

    fn contrasts(&mut self) {
        let Analysis { style, voice, tokens, lines, .. } = self.analysis;
        let (behind, ahead) = self.neighbours(Gap::Line);
        let (all_behind, all_ahead) = (0..self.seam.at, self.seam.at..tokens.len());
        for sums in [style, voice] {
            self.score(sums.contrast(all_behind.clone(), all_ahead.clone()));
            self.score(sums.contrast(behind.clone(), ahead.clone()));
            self.score(sums.contrast(all_behind.clone(), ahead.clone()));
            self.score(sums.contrast(behind.clone(), all_ahead.clone()));
            self.score(sums.contrast(self.behind(48), self.ahead(48)));
            self.score(sums.contrast(ahead.clone(), ahead.end..tokens.len()));
        }
        for range in [behind, ahead, all_behind, all_ahead, 0..self.seam.at.min(64)] {
            self.score(voice.score(range));
        }
        let (earlier, later) = lines.split_at(lines.partition_point(|line| line.0 < self.seam.at));
        for (side, sign) in [(earlier, -1.0), (later, 1.0)] {
            // How much of each side sounds as if it belonged on the other.
            let misplaced = side.iter().map(|line| line.1 * sign);
            self.score(misplaced.clone().fold(-4.0, larger));
            self.score(misplaced.map(|voice| larger(0.0, voice)).sum());
        }
    }

    fn repeats(&mut self) {
        let Analysis { tokens, repeats: Repeats { echo_of, recurs }, .. } = self.analysis;
        let at = self.seam.at;
        let (line_behind, line_ahead) = self.neighbours(Gap::Line);
        let line_behind = line_behind.start.max(at.saturating_sub(60))..at;
        let line_ahead = at + 1..line_ahead.end.min(at + 60);
        let (echoes, seam) = (&echo_of[line_ahead.clone()], at as u32);
        for sources in [1..seam, (line_behind.start as u32).max(1)..seam, 1..seam.min(60)] {
            self.share(echoes, |echo| sources.contains(echo));
        }
        self.share(&recurs[line_ahead], |&recurs| recurs);
        self.share(&echo_of[line_behind.clone()], |&echo| echo != 0);
        self.share(&recurs[line_behind], |&recurs| recurs);
        self.share(&echo_of[self.ahead(120)], |&echo| (1..seam).contains(&echo));
        // A bare answer is too short for pairs, but its words were said just before.
        let recent = &tokens[self.behind(60)];
        let said =
            |token: &ModelToken, among: &[ModelToken]| among.iter().any(|said| said.hash == token.hash);
        self.share(&tokens[self.ahead(3)], |token| said(token, recent));
        let bare = tokens.len() - at <= BARE_ANSWER;
        self.flag(bare);
        self.share(&tokens[self.ahead(BARE_ANSWER)], |token| bare && said(token, recent));
        self.flag(bare && said(&tokens[tokens.len() - 1], &tokens[self.behind(4)]));
    }

    /// How much the text's habits change here, beside the other seams and the lines on either side.
    fn habits(&mut self) {
        let Analysis { changes, seams, .. } = self.analysis;
        let (behind, ahead) = self.neighbours(Gap::Line);
        let (earlier, later) = (&changes[..self.index], &changes[self.index + 1..]);
        let edges = [(behind.start, behind.len()), (ahead.end, ahead.len())]
            .map(|(edge, tokens)| (seams.binary_search_by_key(&edge, |seam| seam.at), tokens));
        for (habit, here) in changes[self.index].into_iter().enumerate() {
            self.score(0.3 * here);
            for side in [earlier, later] {
                let top = side.iter().map(|change| change[habit]).fold(here - 10.0, larger);
                self.score(0.5 * (here - top));
            }
            for (edge, tokens) in edges {
                let there = edge.map_or(0.0, |index| changes[index][habit]);
                self.score(3.0 * (here - there) / (tokens as f32).sqrt());
            }
        }
    }

    fn scripts(&mut self) {
        let tokens = &self.analysis.tokens;
        let cjk = |range: Range<usize>| {
            let found = tokens[range.clone()].iter().filter(|token| token.shape.is_cjk());
            found.count() as f32 / range.len() as f32
        };
        let (behind, ahead) = (cjk(self.behind(24)), cjk(self.ahead(24)));
        self.put(ahead - behind);
        self.put(behind);
    }

    /// How the end of the text looks from the seam: an answer of one unfinished line is suspect.
    fn ending(&mut self, ending: &Ending) {
        for value in ending.values {
            self.put(value);
        }
        let at = self.seam.at;
        self.flag(at >= ending.last_line);
        self.flag(at >= ending.last_line && ending.broken);
        self.flag(self.analysis.tokens.len() - at == 1);
        self.flag(at >= ending.last_line && ending.whole_echo);
    }
}
