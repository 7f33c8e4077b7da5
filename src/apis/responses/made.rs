//! The items and events that cleaning adds to a Responses stream.

use crate::apis::events::{NewEvent, Side};
use crate::json::New;

/// An item that was not in the input.
pub(super) struct MadeItem {
    pub side: Side,
    pub id: String,
    pub index: usize,
    pub text: String,
}

impl MadeItem {
    fn part(&self, text: &str) -> New {
        let annotations = (self.side == Side::Text).then(|| ("annotations", New::array([])));
        New::object(
            [("type", New::text(part_type(self.side))), ("text", New::text(text))]
                .into_iter()
                .chain(annotations),
        )
    }

    pub fn item(&self, is_done: bool) -> New {
        let (kind, own) = match self.side {
            Side::Reasoning => ("reasoning", ("summary", New::array([]))),
            Side::Text => ("message", ("role", New::text("assistant"))),
        };
        let content = ("content", New::array(is_done.then(|| self.part(&self.text))));
        let status = ("status", New::text(if is_done { "completed" } else { "in_progress" }));
        let status = (self.side == Side::Text).then_some(status);
        New::object(
            [("type", New::text(kind)), ("id", New::text(&self.id)), own, content].into_iter().chain(status),
        )
    }

    fn item_event(&self, is_done: bool) -> NewEvent {
        let kind = if is_done { "response.output_item.done" } else { "response.output_item.added" };
        NewEvent::typed(
            "type",
            kind,
            [("output_index", New::literal(self.index)), ("item", self.item(is_done))],
        )
    }

    pub fn opening_events(&self) -> [NewEvent; 2] {
        let place = (&*self.id, self.index, 0);
        [self.item_event(false), part_event("content_part.added", place, ("part", self.part("")))]
    }

    pub fn closing_events(&self) -> [NewEvent; 3] {
        let place = (&*self.id, self.index, 0);
        [
            text_event(self.side, "done", place, ("text", New::text(&self.text))),
            part_event("content_part.done", place, ("part", self.part(&self.text))),
            self.item_event(true),
        ]
    }
}

/// An item's id and index, and the index of a part in it.
type PartPlace<'p> = (&'p str, usize, usize);

fn part_type(side: Side) -> &'static str {
    if side == Side::Text { "output_text" } else { "reasoning_text" }
}

fn part_event(kind: &str, (id, item, part): PartPlace, body: (&str, New)) -> NewEvent {
    let members = [
        ("item_id", New::text(id)),
        ("output_index", New::literal(item)),
        ("content_index", New::literal(part)),
        body,
    ];
    NewEvent::typed("type", &format!("response.{kind}"), members)
}

fn text_event(side: Side, step: &str, place: PartPlace, body: (&str, New)) -> NewEvent {
    let mut event = part_event(&format!("{}.{step}", part_type(side)), place, body);
    if side == Side::Text {
        event.set("logprobs", New::array([]));
    }
    event
}

pub(super) fn delta_event(side: Side, place: PartPlace, text: &str) -> NewEvent {
    text_event(side, "delta", place, ("delta", New::text(text)))
}
