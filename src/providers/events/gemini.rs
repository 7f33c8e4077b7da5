//! Gemini's `streamGenerateContent`.

use super::{Item, Items, index, text};
use crate::json::Value;

pub(super) fn read<'d>(event: Value<'d>, items: &mut Items<'d>) {
    for candidate in event.items("candidates") {
        let lane = index(candidate, "index").unwrap_or(candidate.position());
        for part in candidate.object("content").into_iter().flat_map(|content| content.items("parts")) {
            let item = |own| {
                if part.is_true("thought") { Item::Reasoning { text: own, part: 0 } } else { text(own) }
            };
            items.extend(part.string("text").map(|own| (lane, item(own))));
        }
        if candidate.filled_string("finishReason").is_some() {
            items.push((lane, Item::Finished));
        } else if event.get("modelVersion").is_some() {
            items.push((lane, Item::Unfinished));
        }
    }
}
