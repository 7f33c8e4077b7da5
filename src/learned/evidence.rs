//! Describes a shortlisted seam as the numbers that the networks read.
//!
//! None of them names a word, so what the networks learn carries over to other topics and models.

use std::cmp::Ordering;
use std::ops::Range;

use super::math::{log_count, squash};
use super::reading::{Reading, Seam};
use super::tally::Repeats;
use super::tokens::{Gap, Shape, Token};

/// How many numbers describe a seam.
pub(super) const INPUTS: usize = 113;

/// The most tokens in an answer that is only a name, a number or the like.
const BARE_ANSWER: usize = 16;

pub(super) type Evidence = [f32; INPUTS];

/// The evidence for each shortlisted seam, in the shortlist's order.
pub(super) fn gather(reading: &Reading) -> Vec<Evidence> {
    let describe = |&index: &usize| {
        let mut sheet =
            Sheet { reading, index, seam: reading.seams[index], values: [0.0; INPUTS], filled: 0 };
        sheet.verdicts();
        sheet.rivals();
        sheet.layout();
        sheet.style();
        sheet.contrasts();
        sheet.repeats();
        sheet.scripts();
        sheet.ending();
        debug_assert_eq!(sheet.filled, INPUTS);
        sheet.values
    };
    reading.shortlist.iter().map(describe).collect()
}

/// The evidence for one seam, as it is filled in.
struct Sheet<'a> {
    reading: &'a Reading,
    index: usize,
    seam: Seam,
    values: Evidence,
    filled: usize,
}

impl Sheet<'_> {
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

    /// The share of `range` that passes a test.
    fn share(&mut self, range: Range<usize>, test: impl Fn(usize) -> bool) {
        let passed = range.clone().filter(|&at| test(at)).count();
        self.put(passed as f32 / range.len().max(1) as f32);
    }

    /// Up to `tokens` tokens before the seam.
    fn behind(&self, tokens: usize) -> Range<usize> {
        self.seam.at.saturating_sub(tokens)..self.seam.at
    }

    /// Up to `tokens` tokens after the seam.
    fn ahead(&self, tokens: usize) -> Range<usize> {
        self.seam.at..self.reading.tokens.len().min(self.seam.at.saturating_add(tokens))
    }

    fn earlier(&self) -> impl Iterator<Item = usize> + use<'_> {
        self.reading.seams[..self.index].iter().rev().map(|seam| seam.at)
    }

    fn later(&self) -> impl Iterator<Item = usize> + use<'_> {
        self.reading.seams[self.index + 1..].iter().map(|seam| seam.at)
    }

    /// The tokens before and after the seam, as far as the next gap of at least this size.
    fn neighbours(&self, gap: Gap) -> (Range<usize>, Range<usize>) {
        let tokens = &self.reading.tokens;
        let from = self.earlier().find(|&at| tokens[at].gap >= gap).unwrap_or(0);
        let to = self.later().find(|&at| tokens[at].gap >= gap).unwrap_or(tokens.len());
        (from..self.seam.at, self.seam.at..to)
    }

    fn verdicts(&mut self) {
        let seams = &self.reading.seams;
        for index in [self.index, self.index.wrapping_sub(1), self.index + 1] {
            let seam = seams.get(index);
            let verdicts = seam.and_then(|seam| seam.verdicts);
            self.flag(verdicts.is_some());
            self.score(seam.map_or(0.0, |seam| seam.joint));
            let verdicts = verdicts.unwrap_or_default();
            self.score(verdicts.starts_not_reasoning);
            self.score(verdicts.starts_not_answer);
            self.score(verdicts.ends_not_reasoning);
            self.score(verdicts.ends_not_answer);
        }
    }

    /// How the seam compares with the best before it and the best after it.
    fn rivals(&mut self) {
        let Reading { seams, longlist, .. } = self.reading;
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
                close_by = close_by.max(rival.verdicts.unwrap_or_default().total());
            }
            self.score(self.seam.promise - promise);
            self.score(joint);
            self.score(self.seam.contrast - contrast);
            self.score(close_by);
        }
    }

    fn layout(&mut self) {
        let Reading { tokens, fences, .. } = self.reading;
        let at = self.seam.at;
        let (last, next) = (tokens[at - 1], tokens[at]);
        self.flag(next.gap == Gap::Blank);
        self.flag(next.gap == Gap::Line);
        self.flag(next.gap == Gap::None && last.is(".") && !next.shape.is_cjk());
        self.flag(next.gap == Gap::None && (next.shape == Shape::Han));
        self.flag(last.shape == Shape::Stop);
        self.flag(last.shape == Shape::Colon);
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
        let reading = self.reading;
        for gap in [Gap::Line, Gap::Blank] {
            let (behind, ahead) = self.neighbours(gap);
            for range in [behind, ahead] {
                self.count(range.len());
                self.score(reading.style.score(range));
            }
        }
        for tokens in [12, 48, 160, usize::MAX] {
            self.score(reading.style.score(self.behind(tokens)));
            self.score(reading.style.score(self.ahead(tokens)));
        }
        let (behind, ahead) = reading.passages.split_at(self.index + 1);
        for side in [behind, ahead] {
            self.score(side.iter().fold(f32::MIN, |top, &style| top.max(style)));
            self.score(side.iter().fold(f32::MAX, |low, &style| low.min(style)));
            self.share(0..side.len(), |index| side[index] > 0.0);
        }
        self.score(ahead.get(1).copied().unwrap_or(0.0));
        self.score(behind.iter().rev().nth(1).copied().unwrap_or(0.0));
        self.score(reading.opening);
    }

    fn contrasts(&mut self) {
        let Reading { style, voice, tokens, lines, .. } = self.reading;
        let (behind, ahead) = self.neighbours(Gap::Line);
        let (all_behind, all_ahead) = (0..self.seam.at, self.seam.at..tokens.len());
        for tally in [style, voice] {
            self.score(tally.contrast(all_behind.clone(), all_ahead.clone()));
            self.score(tally.contrast(behind.clone(), ahead.clone()));
            self.score(tally.contrast(all_behind.clone(), ahead.clone()));
            self.score(tally.contrast(behind.clone(), all_ahead.clone()));
            self.score(tally.contrast(self.behind(48), self.ahead(48)));
            self.score(tally.contrast(ahead.clone(), ahead.end..tokens.len()));
        }
        for range in [behind, ahead, all_behind, all_ahead, 0..self.seam.at.min(64)] {
            self.score(voice.score(range));
        }
        let (earlier, later) = lines.split_at(lines.partition_point(|line| line.0 < self.seam.at));
        for (side, sign) in [(earlier, -1.0), (later, 1.0)] {
            // How much of each side sounds as if it belonged on the other.
            let misplaced = side.iter().map(|line| line.1 * sign);
            self.score(misplaced.clone().fold(-4.0, f32::max));
            self.score(misplaced.map(|voice| voice.max(0.0)).sum());
        }
    }

    fn repeats(&mut self) {
        let Reading { tokens, repeats: Repeats { echo_of, recurs }, .. } = self.reading;
        let at = self.seam.at;
        let echoes = |token: usize| (1..at).contains(&(echo_of[token] as usize));
        let (line_behind, line_ahead) = self.neighbours(Gap::Line);
        let line_behind = line_behind.start.max(at.saturating_sub(60))..at;
        let line_ahead = at + 1..line_ahead.end.min(at + 60);
        self.share(line_ahead.clone(), echoes);
        self.share(line_ahead.clone(), |token| recurs[token]);
        self.share(line_ahead.clone(), |token| echoes(token) && echo_of[token] as usize >= line_behind.start);
        self.share(line_ahead, |token| echoes(token) && echo_of[token] < 60);
        self.share(line_behind.clone(), |token| echo_of[token] != 0);
        self.share(line_behind, |token| recurs[token]);
        self.share(self.ahead(120), echoes);
        // A bare answer is too short for pairs, but its words were said just before.
        let recent = &tokens[self.behind(60)];
        let said = |token: usize, among: &[Token]| among.iter().any(|said| said.hash == tokens[token].hash);
        self.share(self.ahead(3), |token| said(token, recent));
        let bare = tokens.len() - at <= BARE_ANSWER;
        self.flag(bare);
        self.share(self.ahead(BARE_ANSWER), |token| bare && said(token, recent));
        self.flag(bare && said(tokens.len() - 1, &tokens[self.behind(4)]));
    }

    fn scripts(&mut self) {
        let tokens = &self.reading.tokens;
        let cjk = |range: Range<usize>| {
            let found = tokens[range.clone()].iter().filter(|token| token.shape.is_cjk());
            found.count() as f32 / range.len() as f32
        };
        let (behind, ahead) = (cjk(self.behind(24)), cjk(self.ahead(24)));
        self.put(ahead - behind);
        self.put(behind);
    }

    /// Whether the text is complete, or was cut off.
    fn ending(&mut self) {
        let reading = self.reading;
        let tokens = &reading.tokens;
        let end = tokens.len();
        let last = tokens[end - 1];
        self.score(reading.finished);
        self.score(reading.rounded);
        self.flag(reading.trails_off);
        self.flag(last.shape == Shape::Stop);
        self.flag(last.shape == Shape::Lower || last.shape.is_cjk() || last.shape == Shape::Pause);
        self.flag(matches!(last.shape, Shape::Close | Shape::Paired | Shape::Picture));
        self.score(reading.passages.last().copied().unwrap_or(0.0));
        let said = &tokens[end.saturating_sub(200)..end - 1];
        self.flag(said.iter().any(|token| token.hash == last.hash));
        self.count(end - reading.seams.last().map_or(0, |seam| seam.at));
    }
}
