//! One pass over a text, which ends in a shortlist of its likeliest seams.

use super::frequencies::{HABITS, changes};
use super::lexer::tokenize;
use super::math::squash;
use super::regressions::{Regression, Regressions, SeamLogits};
use super::seams::seams;
use super::sums::{PrefixSums, Repeats};
use super::tokens::{Gap, ModelToken};

/// How many seams have the words around them scored. With [`SHORTLIST`], this bounds the work that
/// follows the pass over the tokens.
const LONGLIST: usize = 24;
/// How many of those go to the ranker.
const SHORTLIST: usize = 10;
/// A seam whose promise is this far below the best does not.
const HOPELESS: f32 = 18.0;

/// A seam, with what is known of the text on either side.
#[derive(Clone, Copy)]
pub(super) struct Seam {
    /// The index of the token after it.
    pub at: usize,
    pub gap: Gap,
    pub joint: f32,
    /// The style of all the passages before it, added up, less the highest such sum. The sum peaks
    /// where reasoning turns into answer.
    pub below_peak: f32,
    /// How much more the text before it reads like reasoning than the text after.
    pub contrast: f32,
    /// Only for seams on the longlist.
    pub logits: Option<SeamLogits>,
    /// A rough score as the boundary.
    pub promise: f32,
}

/// What the regressions make of a whole text.
pub(super) struct Analysis {
    pub tokens: Vec<ModelToken>,
    pub style: PrefixSums,
    pub voice: PrefixSums,
    pub repeats: Repeats,
    pub seams: Vec<Seam>,
    /// The style of each passage. A passage runs from seam to seam, so there is one more of them.
    pub passages: Vec<f32>,
    /// How much each habit changes at each seam.
    pub changes: Vec<[f32; HABITS]>,
    /// The first token of each line, and the voice of the line.
    pub lines: Vec<(usize, f32)>,
    /// Indices into `seams`, the most promising first.
    pub longlist: Vec<usize>,
    /// The best of the longlist, and the last blank line.
    pub shortlist: Vec<usize>,
    /// The tokens that open or close a code fence.
    pub fences: Vec<usize>,
    /// The scores of the regressions of these names.
    pub opening: f32,
    pub finished: f32,
    pub rounded: f32,
    /// The text ends in a space or a blank line, as a finished answer seldom does.
    pub trails_off: bool,
}

impl Analysis {
    /// The cheaper half of an analysis: it scores the opening and finds the seams, but lists none.
    pub(super) fn skim(regressions: Regressions, text: &str) -> Self {
        let tokens = tokenize(text);
        let (style, voice) = PrefixSums::style_and_voice(regressions, &tokens);
        let trailing = &text[text.trim_end().len()..];
        let mut analysis = Self {
            style,
            voice,
            repeats: Repeats::default(),
            seams: Vec::new(),
            passages: Vec::new(),
            changes: Vec::new(),
            lines: Vec::new(),
            longlist: Vec::new(),
            shortlist: Vec::new(),
            fences: Vec::new(),
            opening: regressions.opening(&tokens),
            finished: 0.0,
            rounded: 0.0,
            trails_off: trailing.ends_with(' ') || trailing.matches('\n').nth(1).is_some(),
            tokens,
        };
        analysis.find_seams(regressions);
        analysis
    }

    /// Does what [`Analysis::skim`] left out.
    pub(super) fn complete(&mut self, regressions: Regressions) {
        self.repeats = Repeats::new(&self.tokens);
        self.changes = changes(&self.tokens, self.seams.iter().map(|seam| seam.at));
        self.finished = regressions.ending(Regression::Finished, &self.tokens);
        self.rounded = regressions.ending(Regression::Rounded, &self.tokens);
        self.score_lines();
        self.pick_shortlist(regressions);
    }

    fn find_seams(&mut self, regressions: Regressions) {
        let (tokens, end) = (&self.tokens, self.tokens.len());
        let (mut from, mut style_so_far, mut peak) = (0, 0.0, f32::MIN);
        let found = seams(tokens);
        let most = found.size_hint().1.unwrap_or(0);
        self.seams.reserve(most);
        self.passages.reserve(most + 1);
        self.fences.extend(tokens.first().filter(|first| first.is("```")).map(|_| 0));
        for at in found {
            let style = self.style.score(from..at);
            self.passages.push(style);
            style_so_far += squash(style, 6.0);
            peak = peak.max(style_so_far);
            if tokens[at].is("```") {
                self.fences.push(at);
            }
            self.seams.push(Seam {
                at,
                gap: tokens[at].gap,
                joint: regressions.joint(tokens, at),
                below_peak: style_so_far,
                contrast: self.style.contrast(0..at, at..end) + self.voice.contrast(0..at, at..end),
                logits: None,
                promise: 0.0,
            });
            from = at;
        }
        self.passages.push(self.style.score(from..end));
        for seam in &mut self.seams {
            seam.below_peak -= peak;
            let blank = f32::from(seam.gap == Gap::Blank);
            seam.promise = seam.joint
                + 2.0 * blank
                + 0.5 * (squash(seam.below_peak, 12.0) + squash(seam.contrast, 30.0));
        }
    }

    fn pick_shortlist(&mut self, regressions: Regressions) {
        let mut list: Vec<usize> = (0..self.seams.len()).collect();
        if list.len() > LONGLIST {
            list.select_nth_unstable_by(LONGLIST, |&a, &b| self.best_first(a, b));
            list.truncate(LONGLIST);
        }
        // The last paragraph is often the whole answer, however it reads.
        let last_blank = self.seams.iter().rposition(|seam| seam.gap == Gap::Blank);
        list.extend(last_blank.filter(|index| !list.contains(index)));
        for &index in &list {
            let seam = &mut self.seams[index];
            let logits = regressions.seam(&self.tokens, seam.at);
            seam.promise += logits.total();
            seam.logits = Some(logits);
        }
        list.sort_unstable_by(|&a, &b| self.best_first(a, b));
        let best = list.first().map_or(0.0, |&index| self.seams[index].promise);
        let close = list.iter().take(SHORTLIST).filter(|&&index| self.seams[index].promise > best - HOPELESS);
        self.shortlist = close.copied().collect();
        self.shortlist.extend(last_blank.filter(|index| !self.shortlist.contains(index)));
        self.longlist = list;
    }

    fn score_lines(&mut self) {
        let breaks = self.seams.iter().filter(|seam| seam.gap >= Gap::Line).map(|seam| seam.at);
        let mut from = 0;
        for to in breaks.chain([self.tokens.len()]) {
            self.lines.push((from, self.voice.score(from..to)));
            from = to;
        }
    }

    fn best_first(&self, a: usize, b: usize) -> std::cmp::Ordering {
        self.seams[b].promise.total_cmp(&self.seams[a].promise).then(a.cmp(&b))
    }
}
