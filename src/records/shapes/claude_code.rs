//! Claude Code's logs: one record for each block of a reply, and each record linked to the one before.

use std::collections::HashMap;

use crate::apis::chat;
use crate::apis::conversation::Turn;
use crate::apis::layout::{Blank, Removal};
use crate::json::{Editor, New, Value};

const PARENT: &str = "parentUuid";
const NOTES: [&str; 6] =
    ["summary", "file-history-snapshot", "last-prompt", "custom-title", "ai-title", "tag"];

pub(super) fn read_turn(record: Value) -> Option<Turn> {
    let kind = record.string("type")?;
    let is_linked = record.has_key(PARENT) || record.has_key("parent_tool_use_id");
    let in_log = || ["sessionId", "leafUuid", "snapshot"].iter().any(|key| record.has_key(key));
    Some(match record.object("message").filter(|_| is_linked) {
        Some(message) if kind.is_word("assistant") => piece(record, message),
        Some(message) if kind.is_word("user") && !chat::is_tool_result(message) => Turn::User,
        Some(_) => Turn::Other,
        None if kind.is_word("queue-operation") => Turn::Other,
        None if is_linked || kind.is_one_of(&NOTES) && in_log() => Turn::Aside,
        None => return None,
    })
}

fn piece<'d>(record: Value<'d>, message: Value<'d>) -> Turn<'d> {
    let mut reply = chat::message(message, "content");
    // A message with no blocks is refused when the log is resumed, so its record goes with its last block.
    let blocks = message.array("content").map_or(0, Value::child_count);
    if blocks > 0 && reply.removals.len() == blocks && reply.texts.is_empty() {
        reply.blank = Blank::Never;
        let is_sealed = reply.removals.iter().any(|removal| matches!(removal, Removal::RemoveSealed(_)));
        reply.removals =
            vec![if is_sealed { Removal::RemoveSealed(record) } else { Removal::Remove(record) }];
    }
    if let ([(_, holder)], 1) = (&mut reply.text_parts[..], blocks) {
        *holder = record;
    }
    match message.string("id") {
        Some(id) => Turn::Piece(id.inner(), reply),
        None => Turn::Model(reply),
    }
}

/// Links each record whose parent was removed to the nearest one that stays.
pub(crate) fn mend_links(records: Value, editor: &mut Editor) {
    let mut removed = HashMap::new();
    for record in records.children() {
        let Some(link) = record.get(PARENT) else { continue };
        let parent = removed.get(link.raw()).copied().unwrap_or(link.raw());
        if editor.is_removed(record) {
            removed.extend(record.string("uuid").map(|id| (id.raw(), parent)));
        } else if parent != link.raw() {
            editor.replace(link, New::Raw(parent.to_vec()));
        }
    }
}
