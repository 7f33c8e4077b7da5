//! Writes a stream back with each event as its protocol's writer has planned it.

use super::blocks::BlockWriter;
use super::choice::{Said, TextEnd};
use super::choices::Choices;
use super::deltas::DeltaWriter;
use super::events::Event;
use super::framed::Framed;
use super::output::{StreamError, StreamErrorKind, StreamOutput};
use super::placing::Placing;
use crate::apis::events::{
    Cleaning, EventItem, EventItems, EventPlan, StreamTurn, Writer, Writing, has_item, logprobs,
};
use crate::apis::{Destination, Protocol};
use crate::json::Value;
use crate::rules::Rules;

/// How many bytes of events may wait to learn whether they need to change.
const MAX_WAITING: usize = 16 << 20;

pub(super) struct Rewriter {
    destination: Destination,
    placing: Placing,
    /// Chat and text completions share chunks that have no text, so they share a writer.
    deltas: DeltaWriter,
    other: Option<(Protocol, Box<dyn Writer>)>,
    /// Text such as "Here" is held because it could begin an opener. If it proves ordinary, the events
    /// that carried it must still pass byte for byte, so until something has changed both versions wait.
    original: Vec<u8>,
    rewritten: Framed,
    changed: bool,
}

impl Rewriter {
    pub fn new(destination: &Destination, rules: &Rules) -> Result<Self, StreamError> {
        let unknown = |name| StreamError { line: 0, kind: StreamErrorKind::UnknownDialect(name) };
        Ok(Self {
            destination: destination.clone(),
            placing: Placing::new(destination, rules).map_err(unknown)?,
            deltas: DeltaWriter::default(),
            other: None,
            original: Vec::new(),
            rewritten: Framed::default(),
            changed: false,
        })
    }

    /// Writes what is due of a stream that is the text alone.
    pub fn write_text(&mut self, choices: &mut Choices, out: &mut StreamOutput) {
        out.bytes.extend_from_slice(self.placing.turn(0, choices.take_said(0)).text.as_bytes());
    }

    fn choose_writer(&mut self, protocol: Protocol) {
        match protocol.0.writing {
            _ if self.other.as_ref().is_some_and(|&(current, _)| current == protocol) => {}
            Writing::Deltas(syntax) => (self.deltas.syntax, self.other) = (Some(syntax), None),
            Writing::Blocks(syntaxes) => self.other = Some((protocol, Box::new(BlockWriter::new(syntaxes)))),
            Writing::Own(new) => self.other = Some((protocol, new())),
        }
    }

    fn writer(&mut self) -> &mut dyn Writer {
        self.other.as_mut().map_or(&mut self.deltas, |(_, writer)| &mut **writer)
    }

    /// Plans an event whose items the choices have just taken.
    pub fn plan(
        &mut self,
        protocol: Protocol,
        event: Event,
        root: Value,
        items: &EventItems,
        choices: &mut Choices,
        plan: &mut EventPlan,
    ) {
        self.choose_writer(protocol);
        self.rewritten.is_named |= !event.name.is_empty();
        if event.name != self.rewritten.text_name && has_item(items, |item| item.text().is_some()) {
            self.rewritten.text_name = event.name.to_vec();
        }
        let no_items = items.is_empty().then_some(&[][..]);
        for items in items.chunk_by(|(a, _), (b, _)| a == b).chain(no_items) {
            let choice = items.first().map_or(0, |&(choice, _)| choice);
            let turn = self.placing.turn(choice, choices.take_said(choice));
            let changed = self.changed || choices.marked || plan.changed;
            let cleaning = Cleaning { destination: &self.destination, changed };
            let writer =
                self.other.as_mut().map_or(&mut self.deltas as &mut dyn Writer, |(_, writer)| &mut **writer);
            writer.plan(root, items, &turn, cleaning, plan);
            self.plan_copies(items, &turn, choices, plan);
        }
    }

    /// Edits the members that say the text again.
    fn plan_copies(
        &self,
        items: &[(usize, EventItem)],
        turn: &StreamTurn,
        choices: &Choices,
        plan: &mut EventPlan,
    ) {
        let changed = self.changed || choices.marked || plan.changed;
        for &(_, item) in items {
            match item {
                EventItem::Cumulative(so_far) if choices.marked => {
                    plan.put(
                        so_far,
                        &self.cleaned(
                            &so_far.text(),
                            has_item(items, |item| matches!(item, EventItem::Stops(_))),
                            turn,
                            choices,
                        ),
                    );
                }
                EventItem::Recap(recap) if changed && recap.child_count() > 0 => plan.editor.remove(recap),
                EventItem::Logprobs(list) if self.destination == Destination::Nowhere => {
                    let text: String =
                        items.iter().filter_map(|(_, item)| item.text()).map(Value::text).collect();
                    if text != turn.text && !text.is_empty()
                        || has_item(items, |item| matches!(item, EventItem::Reasoning { .. }))
                    {
                        let kept = if turn.text.ends_with(&text) { &text } else { &turn.text };
                        logprobs::trim(list, &text, kept, &mut plan.editor);
                    }
                }
                _ => {}
            }
        }
    }

    /// What has been written of a text that has come `so_far`.
    fn cleaned(&self, so_far: &str, ends: bool, turn: &StreamTurn, choices: &Choices) -> String {
        let (mut classifier, mut said) = (choices.classifier(), Said::default());
        let due = classifier.feed(so_far);
        (said.all_reasoning, said.content) = (due.reasoning.to_owned(), due.content.to_owned());
        if ends {
            // An open block went to the text only if the last turn has text.
            let due = if turn.text.is_empty() { classifier.finish_cut_off() } else { classifier.finish() };
            said.all_reasoning.push_str(due.reasoning);
            said.content.push_str(due.content);
            said.ending = Some(TextEnd::Reply);
        }
        self.placing.afresh().turn(0, said).text
    }

    /// Adds events for the text that the choices gave up when all of them were ended.
    pub fn plan_release(&mut self, choices: &mut Choices, plan: &mut EventPlan) {
        for choice in choices.choices() {
            let turn = self.placing.turn(choice, choices.take_said(choice));
            self.writer().release(&turn, plan);
        }
    }

    /// Writes an event as planned. `root` is its parsed data, if it has any.
    pub fn write(
        &mut self,
        event: Event,
        root: Option<Value>,
        mut plan: EventPlan,
        choices: &Choices,
        out: &mut StreamOutput,
    ) {
        self.rewritten.write(event, root, &mut plan);
        self.changed |= choices.marked || plan.changed || self.original.len() > MAX_WAITING;
        if self.changed {
            out.bytes.extend_from_slice(&self.rewritten.bytes);
        } else {
            // What is held at the end of the input never comes out in any other way.
            let is_last = event.raw.is_empty();
            if !is_last && (choices.is_holding() || self.writer().is_holding()) {
                return self.original.extend_from_slice(event.raw);
            }
            out.bytes.extend_from_slice(&self.original);
            out.bytes.extend_from_slice(event.raw);
            self.writer().passed_unchanged();
            self.rewritten.has_element |= !event.data.is_empty();
        }
        self.original.clear();
        self.rewritten.bytes.clear();
    }
}
