//! Rewrites a message. Text that stays or moves is copied as the record spells it.

use super::examined::holds_block;
use super::message::{Blank, Home, Message, Removal};
use super::{Examined, Mode, Policy, Verdict, details, flat_copy};
use crate::json::{Editor, Kind, New, Splice, Step, Value};
use crate::splitter::Scope;
use crate::{SpanKind, Splitter, Strategy};

const OPENER: &str = "<think>\n";
const CLOSER: &str = "\n</think>\n\n";

/// Cleans an input that is one text.
pub(super) fn text(
    examined: &Examined,
    policy: Policy,
    splitter: &Splitter,
    splices: &mut Vec<Splice>,
) -> Verdict {
    if examined.split.strategy() == Strategy::None {
        return Verdict::Unchanged;
    }
    if let Some(objection) = policy.objection(examined, splitter) {
        return objection;
    }
    let mut bytes = Vec::new();
    if policy.mode == Mode::Inline {
        match inline_block(examined, splitter) {
            Ok(block) => bytes = block,
            Err(verdict) => return verdict,
        }
    }
    examined.copy_content(&mut bytes);
    splices.push(Splice { range: 0..examined.text.source.bytes.len(), bytes });
    Verdict::Changed
}

pub(super) fn message(
    examined: &Examined,
    message: &Message,
    policy: Policy,
    splitter: &Splitter,
    editor: &mut Editor,
) -> Verdict {
    let has_leak = examined.split.strategy() != Strategy::None;
    let has_work = match policy.mode {
        Mode::Move => has_leak && !examined.at_home,
        Mode::Drop => has_leak || !message.removals.is_empty(),
        Mode::Inline => has_leak || !examined.apart.is_empty(),
    };
    if !has_work {
        return Verdict::Unchanged;
    }
    if let Some(objection) = policy.objection(examined, splitter) {
        return objection;
    }
    rewrite(examined, message, policy.mode, splitter, editor).err().unwrap_or(Verdict::Changed)
}

/// Edits nothing unless it succeeds.
fn rewrite(
    examined: &Examined,
    message: &Message,
    mode: Mode,
    splitter: &Splitter,
    editor: &mut Editor,
) -> Result<(), Verdict> {
    let mut strings = vec![Vec::new(); message.texts.len()];
    let mut block = Vec::new();
    match (mode, &message.home) {
        (Mode::Move, Home::Details) => details::rewrite(examined, &mut strings),
        _ => {
            let mut cursor = examined.text.cursor();
            for span in examined.split.spans().iter().filter(|span| span.kind == SpanKind::Content) {
                cursor.for_each_raw(span.range.clone(), |index, raw| strings[index].extend_from_slice(raw));
            }
        }
    }

    match mode {
        Mode::Move if examined.has_new_reasoning() => store(examined, message, editor)?,
        Mode::Move | Mode::Drop => {}
        Mode::Inline => {
            block = inline_block(examined, splitter)?;
            match (strings.is_empty(), &message.blank) {
                (false, _) => {}
                (true, Blank::Key(key)) => editor.set_key(message.owner, key, New::escaped(&[&block])),
                (true, Blank::Part { list, build }) => editor.append(*list, build(New::escaped(&[&block]))),
                (true, Blank::Never) => return Err(Verdict::NoPlace),
            }
        }
    }
    if let Some(flat) = message.flat_copy {
        flat_copy::rewrite(flat, examined, message, &block, &strings, mode, editor);
    }
    for (index, (&old, new)) in message.texts.iter().zip(&strings).enumerate() {
        let lead: &[u8] = if index == 0 { &block } else { &[] };
        if !lead.is_empty() || old.inner() != new {
            editor.replace(old, New::escaped(&[lead, new]));
        }
    }
    for removal in message.removals.iter().filter(|_| mode != Mode::Move) {
        match *removal {
            Removal::RemoveOpaque(_) if mode == Mode::Inline => {}
            Removal::Remove(value) | Removal::RemoveOpaque(value) => editor.remove(value),
            Removal::Empty(value) if value.is(Kind::Array) => editor.replace(value, New::array([])),
            Removal::Empty(value) => editor.replace(value, New::text("")),
        }
    }
    Ok(())
}

/// The one leading block that holds all of the message's reasoning.
fn inline_block(examined: &Examined, splitter: &Splitter) -> Result<Vec<u8>, Verdict> {
    let reasoning = examined.reasoning();
    let opening = [OPENER, &reasoning, CLOSER].concat();
    // A text input has lost its last line break, which an empty answer needs.
    let is_inline = examined.text().starts_with(&opening) || examined.text() == &opening[..opening.len() - 1];
    if is_inline && examined.apart.is_empty() {
        return Err(Verdict::Unchanged);
    }
    if !examined.has_block() {
        return Ok(Vec::new());
    }

    // Reasoning that holds a closer of its own would not come back out whole.
    let inlined = opening + &examined.split.content();
    let (reread, _) = splitter.split_in(&inlined, Scope::Answer.into(), false);
    if reread.strategy() != Strategy::None && (reread.stray_closer || reread.reasoning() != reasoning) {
        return Err(Verdict::Ambiguous);
    }
    let mut block = Vec::new();
    examined.spell(OPENER, &mut block);
    examined.copy_reasoning(&mut block);
    examined.spell(CLOSER, &mut block);
    Ok(block)
}

/// Puts the leaked reasoning in the shape's own place.
fn store(examined: &Examined, message: &Message, editor: &mut Editor) -> Result<(), Verdict> {
    let mut leaked = Vec::new();
    examined.copy_leaked(&mut leaked);
    let after = |old: Option<Value>| match old.filter(|old| !old.inner().is_empty()) {
        Some(old) if holds_block(&old.text(), &examined.split.reasoning()) => New::Raw(old.raw().to_vec()),
        Some(old) => New::escaped(&[old.inner(), br"\n\n", &leaked]),
        None => New::escaped(&[&leaked]),
    };
    let mut set =
        |object: Value, path: &[Step], new: &dyn Fn(Option<Value>) -> New| match Editor::lookup(object, path)
        {
            Ok(old) if old.is_none_or(|old| old.is(Kind::String)) => {
                editor.set(object, path, new(old), || New::object([("extra", New::object([]))]));
                Ok(())
            }
            _ => Err(Verdict::NoPlace),
        };

    match &message.home {
        Home::Key { object, path } => set(*object, path, &after)?,
        Home::Extra { object, path } => {
            let below = |key| [&path[..], &[Step::key(key)]].concat();
            set(*object, &below("reasoning"), &after)?;
            // The text is stored by now, so an odd type is no reason to stop.
            set(*object, &below("reasoning_type"), &|_| New::text("parsed")).ok();
        }
        Home::Item { before, build } => match message.native.last() {
            Some(native) => editor.replace(native.text, after(Some(native.text))),
            None => editor.insert_before(*before, build(*before, after(None))),
        },
        Home::Details => {}
        Home::Nowhere => return Err(Verdict::NoPlace),
    }
    Ok(())
}
