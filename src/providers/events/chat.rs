//! Chat completions, and the older text completions.

use super::{Item, Items, index, read_reasoning_keys, text};
use crate::json::{Kind, Value};

pub(super) fn read<'d>(event: Value<'d>, items: &mut Items<'d>) {
    for choice in event.items("choices") {
        let lane = index(choice, "index").unwrap_or(choice.position());
        let (delta, message) = (choice.object("delta"), choice.object("message"));
        match delta.or(message) {
            Some(delta) => {
                read_delta(delta, lane, items);
                items.extend(choice.string("text").map(|mirror| (lane, Item::Mirror(mirror))));
            }
            None => items.extend(choice.string("text").map(|own| (lane, text(own)))),
        }
        let so_far = delta.and(message).and_then(|message| message.string("content"));
        items.extend(so_far.map(|so_far| (lane, Item::Cumulative(so_far))));

        match choice.get("finish_reason") {
            Some(reason) if reason.is(Kind::String) && !reason.inner().is_empty() => {
                items.push((lane, Item::Finished))
            }
            Some(_) => items.push((lane, Item::Unfinished)),
            None => {}
        }
    }
}

fn read_delta<'d>(delta: Value<'d>, lane: usize, items: &mut Items<'d>) {
    let mirrored = read_reasoning_keys(delta, lane, items);
    if let Some(details) = delta.array("reasoning_details").filter(|details| details.child_count() > 0) {
        let texts =
            details.children().filter_map(|detail| detail.string("text").or(detail.string("summary")));
        items.extend(texts.filter(|_| !mirrored).map(|text| (lane, Item::Reasoning { text, part: 0 })));
        items.push((lane, Item::Store(details)));
    }

    match delta.get("content") {
        Some(content) if content.is(Kind::String) => items.push((lane, text(content))),
        Some(member) => {
            for part in member.children() {
                if part.has("type", "thinking") {
                    let nested = part.items("thinking").filter_map(|inner| inner.string("text"));
                    let texts = part.string("thinking").into_iter().chain(nested);
                    items.extend(texts.map(|text| (lane, Item::Reasoning { text, part: 0 })));
                    items.push((lane, Item::Store(part)));
                } else {
                    items.extend(part.string("text").map(|text| (lane, Item::Text { text, member })));
                }
            }
        }
        None => {}
    }
    if delta.items("tool_calls").next().is_some() {
        items.push((lane, Item::ToolCall));
    }
}
