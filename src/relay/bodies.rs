//! Cleans the bodies that pass through a relay. Only what an API calls a reply or a turn is read.

use super::body::{find_replies, find_turns, lead_text, remove_unsealed, rewrite};
use super::moves::{Form, Moves};
use crate::apis::layout::{Layout, Removal};
use crate::apis::{Destination, gemini};
use crate::json::{Editor, Value};
use crate::records::error::RecordError;
use crate::records::message::{Message, Origin};
use crate::records::options::RecordOptions;
use crate::records::policy::Action;
use crate::records::read::examine::Examiner;
use crate::records::text::RawBytes;
use crate::records::verdict::Verdict;
use crate::{Splitter, Strategy};

/// Checked options for one direction of a relay.
#[derive(Clone, Debug)]
pub(crate) struct BodyCleaner {
    pub options: RecordOptions,
    action: Action,
}

impl BodyCleaner {
    pub fn new(options: &RecordOptions, destination: &Destination) -> Result<Self, RecordError> {
        let action = Action::new(destination, &options.splitter)?;
        Ok(Self { options: options.clone().clean(destination.clone()), action })
    }

    /// Cleans the earlier turns of a request. `None` if nothing changes.
    pub fn request(&self, body: &[u8]) -> Option<Vec<u8>> {
        let mut examiner = self.examiner();
        rewrite(body, find_turns, |root, source, replies| {
            let is_spared = |reply: &Layout| {
                is_sealed(reply)
                    || is_prefill(reply)
                    || self.action == Action::Drop && (reply.facts.calls_tool || is_linked(reply))
            };
            for reply in replies.iter_mut().filter(|reply| !is_spared(reply)) {
                examiner.reply(source, reply, origin(root), &mut |_| {});
            }
            examiner.cleaner.editor
        })
    }

    /// Cleans a whole response. `None` if nothing changes.
    pub fn response(&self, body: &[u8], moves: &Moves, visit: &mut dyn FnMut(&Message)) -> Option<Vec<u8>> {
        let mut examiner = self.examiner();
        rewrite(body, find_replies, |root, source, replies| {
            for reply in replies {
                let mut versions = std::mem::take(&mut reply.versions);
                self.reply(&mut examiner, source, reply, moves, visit);
                for copy in &mut versions {
                    examiner.reply(source, copy, origin(root), &mut |_| {});
                }
            }
            examiner.cleaner.editor
        })
    }

    fn examiner(&self) -> Examiner {
        Examiner::new(self.options.clone(), Some(self.action.clone()))
    }

    fn reply(
        &self,
        examiner: &mut Examiner,
        source: RawBytes,
        reply: &mut Layout,
        moves: &Moves,
        visit: &mut dyn FnMut(&Message),
    ) {
        let options = &self.options;
        let (as_sent, origin) = (AsSent::of(reply), origin(reply.owner));
        // A signature could not go inline with its text, and the server wants it back.
        if matches!(self.action, Action::Inline { .. }) && is_sealed(reply) {
            return Examiner::new(options.clone(), None).reply(source, reply, origin, visit);
        }
        let (mut verdict, is_finished) = (None, is_finished(reply));
        // A stream's open block is always searched for its answer, so with no threshold named this one is too.
        let has_threshold = options.min_confidence.is_some() || options.min_probability.is_some();
        for min_confidence in [options.min_confidence, Some(0)] {
            let may_retry = is_finished && !has_threshold && min_confidence.is_none();
            examiner.options.min_confidence = min_confidence;
            examiner.reply(source, reply, origin, &mut |message| {
                if !(may_retry && is_doubted_for_its_closer(message)) {
                    verdict = message.verdict();
                    as_sent.note(message, &self.action, &options.splitter, moves);
                    visit(message);
                }
            });
            if verdict.is_some() {
                break;
            }
        }
        if is_finished && matches!(verdict, Some(Verdict::NoAnswer | Verdict::Trapped(_))) {
            self.answer_with_reasoning(reply, &mut examiner.cleaner.editor);
        }
    }

    /// A server's own parser has trapped the whole reply, and no answer was found in it.
    fn answer_with_reasoning(&self, reply: &Layout, editor: &mut Editor) {
        let is_blank = reply.texts.iter().all(|text| text.text().trim().is_empty());
        let is_trapped = is_blank && !is_sealed(reply) && !reply.facts.is_summarised;
        if let Some(piece) = reply.apart.first().filter(|_| is_trapped)
            && lead_text(reply, piece.text.inner(), editor)
            && self.action == Action::Drop
        {
            remove_unsealed(reply, editor);
        }
    }
}

fn is_doubted_for_its_closer(message: &Message) -> bool {
    matches!(message.verdict(), Some(Verdict::Weak(_) | Verdict::InferredEnd(_) | Verdict::Trapped(_)))
        && message.strategy() == Strategy::MissingSuffix
        && !message.is_interleaved()
}

fn is_finished(reply: &Layout) -> bool {
    !reply.facts.hit_token_limit && !reply.facts.was_stopped && reply.error.is_none()
}

/// A request that ends with the model's turn asks for more of that very text.
fn is_prefill(reply: &Layout) -> bool {
    !reply.facts.calls_tool && reply.owner.next_element().is_none()
}

/// A reply as the server wrote it.
struct AsSent<'d> {
    texts: Vec<Value<'d>>,
    /// The first reasoning that is apart and not sealed.
    apart: Option<Value<'d>>,
}

impl<'d> AsSent<'d> {
    fn of(reply: &Layout<'d>) -> Self {
        let apart = reply.apart.iter().find(|piece| !piece.sealed).map(|piece| piece.text);
        Self { texts: reply.texts.to_vec(), apart }
    }

    fn note(&self, message: &Message, action: &Action, splitter: &Splitter, moves: &Moves) {
        // A block that was inline already must not be taken for an earlier one that said the same.
        let stays_inline = matches!(action, Action::Inline { .. }) && message.dialect().is_some();
        match (action, self.apart) {
            (Action::Drop, _) => {}
            (Action::Move { renames: false }, Some(_)) => moves.forget(&message.reasoning()),
            _ if message.verdict() != Some(Verdict::Changed) && !stays_inline => {}
            (_, Some(apart)) => moves.note(&message.reasoning(), Form::apart(apart)),
            (_, None) => {
                let text: String = self.texts.iter().map(|text| text.text()).collect();
                let form = Form::of(&splitter.split(&text), &splitter.rules);
                form.into_iter().for_each(|form| moves.note(&message.leaked(), form));
            }
        }
    }
}

fn is_sealed(reply: &Layout) -> bool {
    reply.apart.iter().any(|piece| piece.sealed)
        || reply.texts.iter().filter_map(|text| text.parent()).any(gemini::is_signed)
        || reply.removals.iter().any(|removal| matches!(removal, Removal::RemoveSealed(_)))
}

/// OpenAI refuses a stored message without the reasoning item that came with it.
fn is_linked(reply: &Layout) -> bool {
    reply.facts.is_summarised && reply.owner.has("type", "message") && reply.owner.has_key("id")
}

fn origin(record: Value) -> Origin {
    Origin { line: 1, element: None, record: Some(record), id: None }
}
