//! Fits a whole model: the judges, then the ranker, then the safeguards for untagged text.
//!
//! The networks learn from judges that never saw the message at hand, nor its source where there
//! are enough sources. So they trust the judges only as far as they deserve on new text.

use super::super::decide::{Odds, assurance};
use super::super::evidence::{self, Evidence};
use super::super::file::{Model, Parts};
use super::super::glance::opening_text;
use super::super::judges::Judges;
use super::super::lexer::tokenize;
use super::super::network::Network;
use super::super::reading::Reading;
use super::backprop::{Choice, train_network};
use super::damage::damaged_texts;
use super::lessons::{Trained, train_judges};
use super::logistic::FOLDS;
use super::messages::{Message, deal};
use super::mimic::{Mock, mocks};

/// The share of answers whose opening may earn them a full reading.
const READ_IN_FULL: f32 = 0.06;
/// The verifier's threshold is [`MARGIN`] above the mean score of this share of answers: those that
/// fool it most.
const WORST_ANSWERS: f32 = 0.0008;
const MARGIN: f32 = 0.2;

pub(super) fn fit(mut messages: Vec<Message>) -> Model {
    deal(&mut messages, FOLDS);
    let mocks = mocks(&messages);
    let mut messages: Vec<Message> = messages.into_iter().chain(mocks.iter().map(Mock::message)).collect();
    messages.sort_by_key(|message| message.fold);

    let trained = train_judges(&messages);
    let ranker = train_network(damaged_texts(&messages, &trained), 8, 0.15);
    let ranker = Network(&ranker);
    let opening_threshold = opening_threshold(&messages, &trained);
    let (verifier, verifier_threshold) = train_verifier(&messages, &trained, ranker, opening_threshold);
    Model::from_parts(Parts {
        opening_threshold,
        verifier_threshold,
        ranker,
        verifier: Network(&verifier),
        judges: Judges(&trained.average),
    })
}

fn opening_threshold(messages: &[Message], trained: &Trained) -> f32 {
    let opening =
        |message: &Message| trained.unseen(message).opening(&tokenize(opening_text(message.content)));
    let mut scores: Vec<f32> = messages.iter().filter(|message| !message.mock).map(opening).collect();
    scores.sort_by(|a, b| b.total_cmp(a));
    let allowed = (READ_IN_FULL * scores.len() as f32) as usize;
    // Where answers are all alike, even the top ones score far below anything in doubt.
    scores.get(allowed).map_or(0.0, |score| score.max(-0.5))
}

/// The cut that the ranker would make in a text.
struct Proposal {
    evidence: Evidence,
    odds: f32,
    opening: f32,
}

impl Proposal {
    fn new(judges: Judges, ranker: Network, text: &str) -> Option<Self> {
        let reading = Reading::new(judges, text);
        let evidence = evidence::gather(&reading, text);
        let odds = Odds::new(ranker, &evidence);
        let choice = odds.choose(&reading.shortlist)?;
        Some(Self { evidence: evidence[choice], odds: odds.seams[choice], opening: reading.opening })
    }
}

/// Learns to tell the ranker's cuts in whole messages from its cuts in answers alone.
/// Returns the network and its threshold.
fn train_verifier(
    messages: &[Message],
    trained: &Trained,
    ranker: Network,
    opening_threshold: f32,
) -> (Vec<u8>, f32) {
    let (mut choices, mut suspects) = (Vec::new(), Vec::new());
    for message in messages {
        let propose = |text: &str| Proposal::new(trained.unseen(message), ranker, text);
        let weight = message.weight;
        if message.has_reasoning()
            && let Some(cut) = propose(&[message.reasoning, "\n\n", message.content].concat())
        {
            choices.push(Choice { options: vec![cut.evidence], right: Some(0), weight });
        }
        if let Some(cut) = propose(message.content) {
            choices.push(Choice { options: vec![cut.evidence], right: None, weight });
            if cut.opening > opening_threshold && !message.mock {
                suspects.push(cut);
            }
        }
    }
    let verifier = train_network(choices, 8, 0.3);

    let mut scores: Vec<f32> =
        suspects.iter().map(|cut| assurance(Network(&verifier), &cut.evidence, cut.odds)).collect();
    scores.sort_by(|a, b| b.total_cmp(a));
    let answers = messages.iter().filter(|message| !message.mock).count();
    scores.truncate(1 + (WORST_ANSWERS * answers as f32) as usize);
    let worst = scores.iter().sum::<f32>() / scores.len().max(1) as f32;
    // A small log has few answers that could fool it, which says little about the ones to come.
    let least = 1.8 + 1250.0 / (500.0 + answers as f32);
    (verifier, least.max(worst + MARGIN))
}
