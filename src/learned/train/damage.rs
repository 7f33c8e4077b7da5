//! What the ranker learns from: each message, damaged in the ways that real ones are.

use super::super::evidence;
use super::super::judges::Judges;
use super::super::reading::Reading;
use super::backprop::Choice;
use super::lessons::Trained;
use super::messages::Message;
use super::random::Random;

const BLANK: &str = "\n\n";
/// At how many places each reasoning is cut off.
const CUT_OFFS: usize = 3;

/// Reasoning, what joins it to the answer, the answer, and what the text weighs in training.
struct Damaged<'a>(&'a str, &'a str, &'a str, f32);

/// `messages` must be sorted by fold.
pub(super) fn damaged_texts(messages: &[Message], trained: &Trained) -> Vec<Choice> {
    let mut random = Random(5);
    let mut choices = Vec::new();
    for fold in messages.chunk_by(|a, b| a.fold == b.fold) {
        for message in fold.iter().filter(|message| message.has_reasoning()) {
            let other_answer = fold[random.below(fold.len())].content;
            for text in damage(message, other_answer, &mut random) {
                // Trailing whitespace is a hint that a text was cut off, but must not be proof.
                let trailing = if random.below(40) == 0 { BLANK } else { "" };
                choices.extend(text.choice(trained.unseen(message), trailing, message.weight));
            }
        }
    }
    choices
}

fn damage<'a>(message: &Message<'a>, other_answer: &'a str, random: &mut Random) -> Vec<Damaged<'a>> {
    let Message { reasoning, content, .. } = *message;
    let first_paragraph = content.split_once(BLANK).map_or(content, |(first, _)| first.trim_end());
    let unconcluded = reasoning.rsplit_once(BLANK).map_or(reasoning, |(most, _)| most.trim_end());
    let mut texts = vec![
        Damaged(reasoning, BLANK, content, 1.5),
        Damaged(reasoning, "", content, 0.7),
        Damaged(reasoning, "\n", content, 0.3),
        // Shapes that the messages may lack: an answer that restates nothing, a short answer to
        // long reasoning, and reasoning that stops without a conclusion.
        Damaged(reasoning, BLANK, other_answer, 0.5),
        Damaged(reasoning, BLANK, first_paragraph, 0.3),
        Damaged(unconcluded, BLANK, content, 0.3),
        // No answer at all.
        Damaged(reasoning, "", "", 0.04),
    ];
    texts.extend((0..CUT_OFFS).map(|_| Damaged(random.cut_off(reasoning), "", "", 0.8)));
    // A bare answer is often the reasoning's last word.
    let last_word = reasoning.rsplit(' ').next().filter(|word| word.len() < 24).unwrap_or_default();
    let bare = last_word.trim_matches(|mark: char| mark.is_ascii_punctuation());
    if !bare.is_empty() {
        texts.push(Damaged(reasoning, if random.below(3) == 0 { "" } else { BLANK }, bare, 0.1));
    }
    texts
}

impl Damaged<'_> {
    /// `None` if the boundary is not on the shortlist, where the ranker could not find it.
    fn choice(&self, judges: Judges, trailing: &str, message_weight: f32) -> Option<Choice> {
        let Self(reasoning, join, answer, weight) = *self;
        let text = [reasoning, join, answer, trailing].concat();
        let reading = Reading::new(judges, &text);
        let offset = |seam: usize| reading.tokens[reading.seams[seam].at].start as usize;
        let right = match answer {
            "" => None,
            _ => Some(
                reading.shortlist.iter().position(|&seam| offset(seam) == reasoning.len() + join.len())?,
            ),
        };
        Some(Choice { options: evidence::gather(&reading, &text), right, weight: weight * message_weight })
    }
}
