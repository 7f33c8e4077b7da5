//! Carries out a plan in a record. Text that stays or moves is copied as the record spells it.

mod details;
mod mirrors;
pub(crate) mod store;

use mirrors::Rewritten;
use smallvec::{SmallVec, smallvec};

use crate::SpanKind;
use crate::apis::layout::{Blank, Home, Layout, Removal};
use crate::clean::{Destination, Policy, Verdict, edit};
use crate::json::{Editor, Kind, New, Value};
use crate::records::message::{Message, TextKind};

type Strings = SmallVec<[Vec<u8>; 1]>;

/// Collects the changes to one record.
#[derive(Default)]
pub(crate) struct Cleaner {
    pub editor: Editor,
    /// Reasoning on its way to the reply's own place. The turns of one text share that place.
    moving: Vec<u8>,
}

impl Cleaner {
    /// Stores what the messages of `reply` gave up. With `fill`, its key is written even if that is nothing.
    pub fn finish(&mut self, reply: &Layout, fill: bool) {
        if !self.moving.is_empty() {
            store::store(reply, &self.moving, &mut self.editor);
            self.moving.clear();
        } else if fill && !reply.facts.is_copy {
            store::fill(reply, &mut self.editor);
        }
    }

    /// Edits nothing unless it succeeds. `reply` is `None` for plain text.
    pub fn carry_out(
        &mut self,
        message: &Message,
        reply: Option<&Layout>,
        policy: &Policy,
    ) -> Result<(), Verdict> {
        let (plan, moves) = (&message.plan, policy.moves());
        let is_trapped = plan.is_trapped;
        let in_details = moves && reply.is_some_and(|reply| matches!(reply.home, Home::Details));
        let mut lead = Vec::new();
        let mut strings = if plan.stays_whole {
            raw_strings(message).map(<[u8]>::to_vec).collect()
        } else if in_details && !is_trapped {
            let mut strings: Strings = raw_strings(message).map(|_| Vec::new()).collect();
            details::rewrite(message, &mut strings);
            strings
        } else {
            kept(message, policy)
        };
        let writes_block = !plan.stays_whole && edit::has_block(plan, !message.apart.is_empty());
        if let Some((_, spelling)) = policy.inline().filter(|_| writes_block) {
            message.serialize(&spelling.open, &mut lead);
            message.copy_reasoning(&mut lead);
            message.serialize(&spelling.close, &mut lead);
            let has_content = plan.split.spans().iter().any(|span| span.kind == SpanKind::Content);
            if let Some(last) = strings.iter_mut().rfind(|string| !string.is_empty()).filter(|_| has_content)
            {
                message.serialize(&spelling.end, last);
            }
        }
        let is_same = lead.is_empty() && raw_strings(message).eq(strings.iter().map(Vec::as_slice));
        let Some(reply) = reply else {
            if is_same {
                return Err(Verdict::Unchanged);
            }
            self.splice_strings(message, &lead, strings);
            return Ok(());
        };

        // Of a text's turns, only the one that was given the row's reasoning may take it.
        let owns_apart = message.kind != TextKind::Turn || !message.apart.is_empty();
        let removals = || reply.removals.iter().filter(|removal| owns_apart && takes(policy, removal));
        let misplaced = if matches!(policy.destination, Some(Destination::Key(_))) {
            store::misplaced(reply)
        } else {
            Vec::new()
        };
        if is_same && !is_trapped && removals().next().is_none() && misplaced.is_empty() {
            return Err(Verdict::Unchanged);
        }
        let stores =
            moves && !is_trapped && (message.has_new_reasoning() && !in_details || !misplaced.is_empty());
        let needs_text = reply.texts.is_empty() && (is_trapped || !lead.is_empty());
        if stores && !store::has_room(reply) || needs_text && matches!(reply.blank, Blank::Never) {
            return Err(Verdict::NoPlace);
        }

        if stores {
            self.gather(message, &misplaced);
        }
        if is_trapped {
            self.free_answer(message, reply, moves, &mut lead);
            // The strings that were split are the reasoning's; those of the text are all blank.
            lead.extend(strings.concat());
            strings = reply.texts.iter().map(|_| Vec::new()).collect();
        }
        let dropped = policy.drops();
        if message.kind != TextKind::Turn {
            let rewritten = Rewritten {
                source: message.record,
                lead: &lead,
                strings: &strings,
                took_apart: !moves,
                dropped,
            };
            mirrors::update(reply, &rewritten, &mut self.editor);
        }
        match message.kind {
            TextKind::Turn => self.splice_strings(message, &lead, strings),
            _ => self.replace_texts(message, reply, lead, strings, stores),
        }
        removals().for_each(|removal| self.remove(removal));
        // APIs refuse an empty list of parts, but take an empty string beside a tool call.
        let is_content = |list: &&Value| list.key().is_some_and(|key| key.is_word("content"));
        for &list in reply.bodies.iter().filter(is_content) {
            if self.editor.is_emptied(list) && !(stores && matches!(reply.home, Home::Item { .. })) {
                self.editor.replace(list, New::text(""));
            }
        }
        Ok(())
    }

    fn gather(&mut self, message: &Message, misplaced: &[Value]) {
        let mut reasoning =
            if self.moving.is_empty() { std::mem::take(&mut self.moving) } else { Vec::new() };
        if message.has_new_reasoning() {
            message.copy_leaked(&mut reasoning);
        }
        for &text in misplaced.iter().rev() {
            reasoning = store::joined(text.inner(), &reasoning);
            self.editor.remove(text);
        }
        if self.moving.is_empty() {
            self.moving = reasoning;
        } else {
            self.moving.extend(br"\n\n".iter().chain(&reasoning));
        }
    }

    /// Leaves only the reasoning where the whole reply was stored, if it is to stay apart.
    fn free_answer(&mut self, message: &Message, reply: &Layout, moves: bool, lead: &mut Vec<u8>) {
        if !moves {
            return;
        }
        let mut reasoning = Vec::new();
        message.copy_leaked(&mut reasoning);
        let holders = reply
            .apart
            .iter()
            .filter(|piece| piece.text.text().contains(message.text.decoded) && !piece.sealed);
        let stored = holders.map(|piece| self.editor.replace(piece.text, New::escaped(&[&reasoning])));
        if stored.count() == 0 && !reasoning.is_empty() {
            details::block(&reasoning, lead);
        }
    }

    fn splice_strings(&mut self, message: &Message, mut lead: &[u8], strings: Strings) {
        for (range, new) in message.text.raw_ranges().zip(strings) {
            let lead = std::mem::take(&mut lead);
            self.editor.splice(range, if lead.is_empty() { new } else { [lead, &new].concat() });
        }
    }

    /// `lead` goes before the text, and before any tool call. No part is left empty where it can go instead.
    fn replace_texts(
        &mut self,
        message: &Message,
        reply: &Layout,
        mut lead: Vec<u8>,
        strings: Strings,
        stores: bool,
    ) {
        let follows_call = |first: &Value| matches!(reply.blank, Blank::Part { before: Some(call), .. } if call.id() < first.id());
        if !lead.is_empty() && reply.texts.first().is_none_or(follows_call) {
            reply.blank.fill(reply.owner, &std::mem::take(&mut lead), &mut self.editor);
        }

        let keeps_something = message.has_answer() || stores && matches!(reply.home, Home::Item { .. });
        let is_home = |part: Value| {
            stores
                && matches!(&reply.home, Home::Key { object, .. } if part.range().contains(&object.range().start))
        };
        let mut parts = reply.text_parts.iter().peekable();
        for (&old, new) in reply.texts.iter().zip(strings) {
            let lead = std::mem::take(&mut lead);
            let new = if lead.is_empty() { new } else { [lead, new].concat() };
            let part = parts.next_if(|(text, _)| *text == old).filter(|_| keeps_something && new.is_empty());
            match part {
                _ if new == old.inner() => {}
                Some(&(_, part)) if part.parent().is_some() && !is_home(part) => self.editor.remove(part),
                _ => self.editor.splice(old.inner_range(), new),
            }
        }
    }

    fn remove(&mut self, removal: &Removal) {
        match *removal {
            Removal::Remove(value) | Removal::RemoveSealed(value) => self.editor.remove(value),
            Removal::Empty(value) if value.is(Kind::Array) => self.editor.replace(value, New::array([])),
            Removal::Empty(value) => self.editor.replace(value, New::text("")),
        }
    }
}

fn takes(policy: &Policy, removal: &Removal) -> bool {
    policy.drops() || !policy.moves() && !matches!(removal, Removal::RemoveSealed(_))
}

fn raw_strings<'a>(message: &Message<'a>) -> impl Iterator<Item = &'a [u8]> {
    let bytes = message.text.source.bytes;
    message.text.raw_ranges().map(move |range| &bytes[range])
}

/// What stays of each string.
fn kept(message: &Message, policy: &Policy) -> Strings {
    let mut strings = smallvec![Vec::new(); message.text.raw_ranges().count()];
    let mut cursor = message.text.cursor();
    for span in edit::kept(&message.plan, message.kind == TextKind::Turn, policy) {
        cursor.for_each_raw(span.range.clone(), |string, raw| {
            Vec::extend_from_slice(&mut strings[string], raw)
        });
    }
    strings
}
