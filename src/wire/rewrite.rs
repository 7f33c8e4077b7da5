//! Writes a stream back in its own protocol, with leaked reasoning moved or dropped.

use std::collections::BTreeMap;

use super::blocks::Blocks;
use super::carrier::Carrier;
use super::events::{Event, Events};
use super::lanes::{Lanes, Turn};
use super::{Framing, Sink, sse};
use crate::json::{self, Editor, Kind, New, Value};
use crate::providers::events::{Item, Items, Protocol};

/// How many bytes of events may wait to learn whether they need to change.
const MAX_WAITING: usize = 16 << 20;

#[derive(Clone, Debug)]
pub struct Rewrite {
    pub drop: bool,
    pub reasoning_key: Option<String>,
}

/// What becomes of one event.
#[derive(Default)]
pub(super) struct Plan {
    /// New events to send first, each with its SSE type.
    pub before: Vec<(Vec<u8>, New)>,
    pub editor: Editor,
    pub omit: bool,
    /// Reasoning that was already apart has been dropped.
    pub dropped: bool,
}

pub(super) struct Rewriter {
    options: Rewrite,
    carriers: BTreeMap<usize, Carrier>,
    blocks: Blocks,
    /// Text such as "Here" is held because it could begin an opener. If it proves ordinary, the events
    /// that carried it must still pass byte for byte, so until something has changed both versions wait.
    original: Vec<u8>,
    rewritten: Vec<u8>,
    changed: bool,
    /// The last event written lacks its line break.
    unterminated: bool,
}

impl Rewriter {
    pub fn new(options: Rewrite) -> Self {
        let (carriers, blocks, original, rewritten) = Default::default();
        Self { options, carriers, blocks, original, rewritten, changed: false, unterminated: false }
    }

    /// Plans an event whose items the lanes have just taken.
    pub fn plan(
        &mut self,
        protocol: Protocol,
        root: Value,
        name: &[u8],
        items: &Items,
        lanes: &mut Lanes,
    ) -> Plan {
        let mut plan = Plan::default();
        if protocol == Protocol::Anthropic {
            let turn = self.take_turn(0, lanes);
            self.blocks.plan(root, &turn, self.options.drop, &mut plan);
            return plan;
        }
        let key = self
            .options
            .reasoning_key
            .as_deref()
            .or(protocol.reasoning_key())
            .unwrap_or("reasoning")
            .to_owned();
        for items in items.chunk_by(|(a, _), (b, _)| a == b) {
            self.plan_choice(items, &key, name, lanes, &mut plan);
        }
        plan
    }

    fn plan_choice(
        &mut self,
        items: &[(usize, Item)],
        key: &str,
        name: &[u8],
        lanes: &mut Lanes,
        plan: &mut Plan,
    ) {
        let choice = items[0].0;
        let items = || items.iter().map(|&(_, item)| item);
        let member =
            items().find_map(|item| if let Item::Text { member, .. } = item { Some(member) } else { None });
        if let Some(member) = member {
            let mirrored = items().any(|item| matches!(item, Item::Mirror(_)));
            self.carriers.entry(choice).or_insert_with(|| Carrier::new(member, key, name, mirrored));
        }

        let mut turn = self.take_turn(choice, lanes);
        let object = member.and_then(Value::parent).filter(|object| object.is(Kind::Object));
        // Held text goes out before the event that ends the text.
        if turn.released || object.is_none() && !turn.leaked.is_empty() {
            self.carry(choice, &std::mem::take(&mut turn), plan);
            plan.omit = member.is_some_and(|member| member.parent().is_none());
        }
        if let Some(object) = object.filter(|_| !turn.leaked.is_empty()) {
            let old = object.string(key).map(Value::text).unwrap_or_default();
            plan.editor.set_key(object, key, New::text(&[&*old, &turn.leaked].concat()));
        }

        let mut unplaced = Some(&*turn.content);
        for item in items() {
            let mut put = |old: Value, new: &str| {
                let is_exact = !old.escapes().lone_surrogate && std::str::from_utf8(old.inner()).is_ok();
                if !is_exact || old.text() != new {
                    plan.editor.replace(old, New::text(new));
                }
            };
            match item {
                Item::Text { text, .. } => put(text, unplaced.take().unwrap_or("")),
                Item::Mirror(mirror) if member.is_some() => put(mirror, &turn.content),
                Item::Cumulative(so_far) if lanes.marked => {
                    let mut classifier = lanes.template().clone();
                    let mut content = classifier.feed(&so_far.text()).content.to_owned();
                    if items().any(|item| matches!(item, Item::Finished)) {
                        content.push_str(classifier.finish().content);
                    }
                    put(so_far, &content);
                }
                Item::Store(store) if self.options.drop => {
                    plan.editor.remove(store);
                    plan.dropped = true;
                }
                _ => {}
            }
        }
    }

    fn take_turn(&self, choice: usize, lanes: &mut Lanes) -> Turn {
        let mut turn = lanes.take_turn(choice);
        if self.options.drop {
            turn.leaked.clear();
        }
        turn
    }

    fn carry(&self, choice: usize, turn: &Turn, plan: &mut Plan) {
        plan.before.extend(self.carriers.get(&choice).into_iter().flat_map(|carrier| carrier.events(turn)));
    }

    /// Adds events for the text that the lanes gave up when all of them were ended.
    pub fn plan_release(&mut self, lanes: &mut Lanes, plan: &mut Plan) {
        for choice in lanes.choices() {
            let turn = self.take_turn(choice, lanes);
            self.blocks.release(&turn, plan);
            self.carry(choice, &turn, plan);
        }
    }

    /// Writes an event as planned. `root` is its parsed data, if it has any.
    pub fn write(
        &mut self,
        events: &Events,
        event: Event,
        root: Option<Value>,
        mut plan: Plan,
        lanes: &Lanes,
        sink: &mut impl Sink,
    ) {
        let (out, line_break) = (&mut self.rewritten, events.line_break());
        let is_sse = events.framing == Framing::Sse;
        let terminator = line_break.repeat(1 + usize::from(is_sse));
        for (name, new) in &plan.before {
            if std::mem::take(&mut self.unterminated) {
                out.extend_from_slice(&terminator);
            }
            if is_sse && !name.is_empty() {
                out.extend([b"event: ", &name[..], line_break].concat());
            }
            out.extend_from_slice(if is_sse { b"data: " } else { b"" });
            new.write_compact(out);
            out.extend_from_slice(&terminator);
        }
        match root.filter(|_| !plan.editor.is_empty()) {
            _ if plan.omit => {}
            None => out.extend_from_slice(event.raw),
            Some(root) => {
                let (mut splices, mut data) = (Vec::new(), Vec::new());
                plan.editor.finish(root, &mut splices);
                json::apply(event.data, &splices, &mut data);
                if is_sse { sse::replace_data(event.raw, &data, out) } else { out.append(&mut data) }
            }
        }
        self.unterminated = event.unterminated && !plan.omit;

        self.changed |= lanes.marked || plan.dropped || self.original.len() > MAX_WAITING;
        if !self.changed {
            self.original.extend_from_slice(event.raw);
            if lanes.is_holding() || self.blocks.is_holding() {
                return;
            }
        }
        sink.raw(if self.changed { &self.rewritten } else { &self.original });
        self.original.clear();
        self.rewritten.clear();
    }
}
