//! Puts planned events into bytes.

use super::events::{Event, EventForm};
use super::framing::Framing;
use super::sse;
use crate::apis::events::{EventPlan, NewEvent};
use crate::json::{self, Splice, Value};

/// Events in the framing of the input.
#[derive(Default)]
pub(super) struct Framed {
    pub bytes: Vec<u8>,
    /// The input gives its events a type, and this one to those with text.
    pub is_named: bool,
    pub text_name: Vec<u8>,
    /// The last event written lacks its line break.
    unterminated: bool,
    /// The next element of the array needs a comma.
    pub has_element: bool,
    /// Room for an edited event, kept from one to the next.
    splices: Vec<Splice>,
    data: Vec<u8>,
}

impl Framed {
    pub fn write(&mut self, event: Event, root: Option<Value>, plan: &mut EventPlan) {
        let (mut lead, raw) = event.raw.split_at(event.form.lead);
        if let Some(bracket) = lead.iter().position(|&byte| byte == b'[') {
            self.bytes.extend_from_slice(lead.split_off(..=bracket).unwrap_or_default());
            self.has_element = false;
        }
        plan.before.iter().for_each(|new| self.write_new(new, event.form));
        self.unterminated = event.form.unterminated && !plan.omit;
        if plan.omit {
            return;
        }

        let is_element = event.form.framing == Framing::JsonArray && !raw.is_empty();
        match (is_element.then(|| std::mem::replace(&mut self.has_element, true)), lead.contains(&b',')) {
            (Some(true), false) => self.bytes.extend([b",", lead].concat()),
            (Some(false), true) => self.bytes.extend(lead.iter().filter(|&&byte| byte != b',')),
            _ => self.bytes.extend_from_slice(lead),
        }
        let Some(root) = root.filter(|_| !plan.editor.is_empty()) else {
            return self.bytes.extend_from_slice(raw);
        };
        self.splices.clear();
        self.data.clear();
        plan.editor.finish(root, &mut self.splices);
        json::apply(event.data, &self.splices, &mut self.data);
        match event.form.framing {
            Framing::Sse => sse::replace_data(raw, &self.data, &mut self.bytes),
            _ => self.bytes.extend_from_slice(&self.data),
        }
    }

    fn write_new(&mut self, new: &NewEvent, EventForm { framing, line_break, .. }: EventForm) {
        let name = new.name.as_ref().map_or(&self.text_name[..], String::as_bytes);
        let (before, after) = match framing {
            Framing::Sse if self.is_named && !name.is_empty() => {
                ([b"event: ", name, line_break, b"data: "].concat(), line_break.repeat(2))
            }
            Framing::Sse => (b"data: ".to_vec(), line_break.repeat(2)),
            Framing::JsonArray if std::mem::replace(&mut self.has_element, true) => {
                ([b",", line_break].concat(), Vec::new())
            }
            Framing::JsonArray => Default::default(),
            Framing::JsonValues => (line_break.to_vec(), line_break.to_vec()),
            _ => (Vec::new(), line_break.to_vec()),
        };
        if std::mem::take(&mut self.unterminated) {
            self.bytes.extend_from_slice(&after);
        }
        let mut body = Vec::new();
        new.body.write_compact(&mut body);
        // A member that was copied from the input may span lines.
        body.retain(|&byte| byte != b'\n' && byte != b'\r');
        self.bytes.extend([before, body, after].concat());
    }
}
