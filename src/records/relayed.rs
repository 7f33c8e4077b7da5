//! Cleans the bodies that pass through a relay. Only what an API calls a reply or a turn is read.

use super::error::RecordError;
use super::examine::Examiner;
use super::message::{Message, Origin};
use super::options::RecordOptions;
use super::policy::Action;
use super::restore::{lead_text, remove_unsealed};
use super::shapes;
use super::text::RawBytes;
use super::verdict::Verdict;
use crate::json::{self, Editor, Kind, Tape, Value};
use crate::providers::conversation::{self, Found, RecordShape};
use crate::providers::moves::{Form, Moves};
use crate::providers::parts::is_own_accord;
use crate::providers::reply::{Removal, Reply};
use crate::providers::{
    Destination, anthropic, bedrock, chat, cohere, gemini, interactions, llama_cpp, ollama, protocol,
    responses,
};
use crate::{Splitter, Strategy};

const RESPONSES: [RecordShape; 9] = [
    chat::read_response,
    responses::read_response,
    gemini::read_response,
    interactions::read_response,
    bedrock::read_response,
    ollama::read_response,
    cohere::read_response,
    llama_cpp::read_response,
    anthropic::read_response,
];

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
            let is_spared = |reply: &Reply| {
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
        reply: &mut Reply,
        moves: &Moves,
        visit: &mut dyn FnMut(&Message),
    ) {
        let options = &self.options;
        let (written, origin) = (Written::of(reply), origin(reply.owner));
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
                    written.note(message, &self.action, &options.splitter, moves);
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
    fn answer_with_reasoning(&self, reply: &Reply, editor: &mut Editor) {
        let is_blank = reply.texts.iter().all(|text| text.text().trim().is_empty());
        let is_trapped = is_blank && !is_sealed(reply) && !reply.facts.is_summarised;
        if let Some(native) = reply.native.first().filter(|_| is_trapped)
            && lead_text(reply, native.text.inner(), editor)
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

fn is_finished(reply: &Reply) -> bool {
    let under = |key| reply.owner.ancestors().find_map(|holder| holder.get(key));
    let reason = ["finish_reason", "done_reason", "stop_reason"].into_iter().find_map(under);
    !reply.facts.hit_token_limit && reply.error.is_none() && reason.is_none_or(is_own_accord)
}

/// A request that ends with the model's turn asks for more of that very text.
fn is_prefill(reply: &Reply) -> bool {
    !reply.facts.calls_tool && reply.owner.next_element().is_none()
}

/// A reply as the server wrote it.
struct Written<'d> {
    texts: Vec<Value<'d>>,
    /// The first reasoning that is apart and not sealed.
    apart: Option<Value<'d>>,
}

impl<'d> Written<'d> {
    fn of(reply: &Reply<'d>) -> Self {
        let apart = reply.native.iter().find(|native| !native.sealed).map(|native| native.text);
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

fn is_sealed(reply: &Reply) -> bool {
    let is_signed = |part: Value| {
        ["thoughtSignature", "thought_signature"].iter().any(|key| part.filled_string(key).is_some())
    };
    reply.native.iter().any(|native| native.sealed)
        || reply.texts.iter().filter_map(|text| text.parent()).any(is_signed)
        || reply.removals.iter().any(|removal| matches!(removal, Removal::RemoveSealed(_)))
}

/// OpenAI refuses a stored message without the reasoning item that came with it.
fn is_linked(reply: &Reply) -> bool {
    reply.facts.is_summarised && reply.owner.has("type", "message") && reply.owner.has_key("id")
}

fn origin(record: Value) -> Origin {
    Origin { line: 1, element: None, record: Some(record), id: None }
}

pub(super) fn find_turns<'d>(request: Value<'d>, found: &mut Found<'d>) {
    for list in ["messages", "input"].iter().filter_map(|key| request.array(key)) {
        conversation::read(list, shapes::read_turn, found);
    }
    gemini::read_request(request, found);
}

fn find_replies<'d>(response: Value<'d>, found: &mut Found<'d>) {
    if response.is(Kind::Array) {
        // llama.cpp answers several prompts so.
        response.children().for_each(|one| _ = llama_cpp::read_response(one, found));
    } else if !protocol::is_event(response) {
        RESPONSES.iter().any(|read| read(response, found));
    }
}

/// Applies the edits that `edit` plans for the replies in a body. `None` if there are none.
pub(super) fn rewrite(
    body: &[u8],
    find: for<'d> fn(Value<'d>, &mut Found<'d>),
    edit: impl for<'d> FnOnce(Value<'d>, RawBytes, &mut [Reply<'d>]) -> Editor,
) -> Option<Vec<u8>> {
    simdutf8::basic::from_utf8(body).ok()?;
    let mut tape = Tape::default();
    let document = tape.parse(body).ok()?;
    let (root, mut found) = (document.root(), Found::default());
    find(root, &mut found);
    let mut editor =
        edit(root, RawBytes { bytes: body, escaped: true, valid_utf8: true }, &mut found.replies);
    (!editor.is_empty()).then(|| {
        let (mut splices, mut edited) = (Vec::new(), Vec::with_capacity(body.len()));
        editor.finish(root, &mut splices);
        json::apply(body, &splices, &mut edited);
        edited
    })
}
