//! The examples that are part of the trainer: answers that sound like reasoning, and role-play in several
//! languages. They also remind a model that is being extended of text unlike its new examples.

use std::sync::LazyLock;

use serde::Deserialize;

use super::messages::TrainingMessage;

#[derive(Deserialize)]
struct Written {
    answers: Vec<String>,
    replies: Vec<(String, String)>,
}

static WRITTEN: LazyLock<Written> =
    LazyLock::new(|| toml::from_str(include_str!("written.toml")).expect("the written examples are sound"));

/// What each weighs beside a message of average weight. On the tuning sources, 4 made the model timid.
const WEIGHT: f32 = 1.5;

/// The given messages, and then the written ones.
pub(super) fn after<'a>(messages: &[TrainingMessage<'a>]) -> Vec<TrainingMessage<'a>> {
    let message =
        |reasoning, content| TrainingMessage { reasoning, content, source: "", weight: WEIGHT, fold: 0 };
    let answers = WRITTEN.answers.iter().map(|answer| message("", answer.as_str()));
    let replies = WRITTEN.replies.iter().map(|(reasoning, answer)| message(reasoning, answer));
    messages.iter().copied().chain(answers).chain(replies).collect()
}
