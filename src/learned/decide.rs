//! Chooses the boundary, or none.

use super::evidence::{self, Evidence};
use super::file::{Model, Parts};
use super::glance::Glance;
use super::math::softmax_with_none;
use super::network::Network;
use super::reading::{Reading, Seam};

/// What came before the text that is to be cut.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Lead {
    /// An opener, so the text is known to start with reasoning.
    Opener,
    /// Nothing, so the text may be an ordinary answer.
    Untagged,
}

/// No model writes a message this long, and a reading takes many times its text in memory.
const LONGEST_TEXT: usize = 16 << 20;

/// An untagged text is only skimmed unless the promise of some seam, plus what the opening scores
/// above its threshold, comes to this.
const LEAST_PROMISE: f32 = 2.0;

/// There is no cut if the odds of no boundary are above this.
const NONE_ABOVE: f32 = 0.52;
/// How many right cuts it is worth giving up to avoid one that is late.
const LATE_COST: f32 = 4.0;
/// What the verifier's score loses when the ranker has no idea where the boundary is.
const DOUBT_COST: f32 = 4.0;

/// The ranker's view of a text.
pub(super) struct Odds {
    /// Of each shortlisted seam being the boundary.
    pub seams: Vec<f32>,
    /// Of there being no boundary.
    pub none: f32,
}

impl Odds {
    pub(super) fn new(ranker: Network, evidence: &[Evidence]) -> Self {
        let mut seams: Vec<f32> = evidence.iter().map(|seam| ranker.score(seam)).collect();
        let none = softmax_with_none(&mut seams);
        Self { seams, none }
    }

    /// The place in the shortlist of the best cut, given each seam's place in the text.
    ///
    /// A late cut loses part of the answer and an early one does not, so close calls go early.
    pub(super) fn choose(&self, places: &[usize]) -> Option<usize> {
        if self.none > NONE_ABOVE {
            return None;
        }
        let worth = |choice: usize| {
            let rivals = places.iter().zip(&self.seams);
            let late: f32 = rivals.filter(|&(&place, _)| place < places[choice]).map(|(_, odds)| odds).sum();
            self.seams[choice] - LATE_COST * late
        };
        (0..places.len()).max_by(|&a, &b| worth(a).total_cmp(&worth(b)))
    }
}

/// How safe it is to cut an untagged text at a seam with these odds. An answer that merely opens
/// like reasoning has no clear boundary, so doubt about the place counts against it.
pub(super) fn assurance(verifier: Network, evidence: &Evidence, odds: f32) -> f32 {
    verifier.score(evidence) - DOUBT_COST * (1.0 - odds)
}

/// A decision with all that led to it.
pub(super) struct Decision {
    pub reading: Reading,
    pub odds: Odds,
    /// A place in the shortlist.
    pub chosen: Option<usize>,
}

impl Decision {
    pub(super) fn new(parts: Parts, text: &str, lead: Lead) -> Self {
        let mut reading = Reading::skim(parts.judges, if text.len() <= LONGEST_TEXT { text } else { "" });
        let surplus = reading.opening - parts.opening_threshold;
        let promising = |seam: &Seam| seam.promise + surplus > LEAST_PROMISE;
        if lead == Lead::Opener || reading.seams.iter().any(promising) {
            reading.complete(parts.judges);
        }
        let evidence = evidence::gather(&reading, text);
        let odds = Odds::new(parts.ranker, &evidence);
        let chosen = odds.choose(&reading.shortlist).filter(|&choice| {
            lead == Lead::Opener
                || assurance(parts.verifier, &evidence[choice], odds.seams[choice]) > parts.verifier_threshold
        });
        Self { reading, odds, chosen }
    }

    /// The index of the token after a shortlisted seam.
    pub(super) fn token(&self, choice: usize) -> usize {
        self.reading.seams[self.reading.shortlist[choice]].at
    }

    /// The byte offset of that token.
    pub(super) fn offset(&self, choice: usize) -> usize {
        self.reading.tokens[self.token(choice)].start as usize
    }
}

impl Model {
    /// Whether an untagged text opens enough like reasoning to be worth a call of [`Model::cut`].
    pub(crate) fn opens_with_reasoning(&self, text: &str) -> bool {
        let parts = self.parts();
        Glance::new(parts.judges, text, parts.opening_threshold).score > parts.opening_threshold
    }

    /// The offset of the answer's first byte, if the text is reasoning and then an answer.
    pub(crate) fn cut(&self, text: &str, lead: Lead) -> Option<usize> {
        let decision = Decision::new(self.parts(), text, lead);
        decision.chosen.map(|choice| decision.offset(choice))
    }
}
