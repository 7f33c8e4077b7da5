//! Takes the tags off reasoning that a server sends in its own field and in tags as well.

use std::borrow::Cow;

use crate::reply::inside_field;
use crate::rules::Rules;

/// How much of the end is held once there has been an opener. No closer is longer.
const TAIL: usize = 64;

#[derive(Default)]
pub(super) struct FieldTags {
    held: String,
    /// Whether the field opened with a tag, once that is known.
    has_opener: Option<bool>,
    has_begun: bool,
}

impl FieldTags {
    /// What is due of the field, with `more` of it.
    pub fn take<'t>(&mut self, more: &'t str, rules: &Rules) -> Cow<'t, str> {
        if self.has_opener == Some(false) {
            return more.into();
        }
        self.held.push_str(more);
        if self.has_opener.is_none() {
            let start = self.held.len() - self.held.trim_start().len();
            let openers =
                rules.with_role(|role| role.opens.is_some()).filter(|&id| !rules.markers[id].is_words());
            match rules.longest_at(openers, self.held.as_bytes(), start, start > TAIL) {
                Err(_) => return "".into(),
                Ok(None) => {
                    self.has_opener = Some(false);
                    return std::mem::take(&mut self.held).into();
                }
                Ok(Some(opener)) => {
                    self.has_opener = Some(true);
                    self.held.drain(..opener.end);
                }
            }
        }
        let solid = self.held.trim_end().len();
        let end = (0..=solid.saturating_sub(TAIL)).rfind(|&at| self.held.is_char_boundary(at)).unwrap_or(0);
        let due: String = self.held.drain(..self.held[..end].trim_end().len()).collect();
        let due = if self.has_begun { due } else { due.trim_start().to_owned() };
        self.has_begun |= !due.is_empty();
        due.into()
    }

    /// The rest, now that the field has ended.
    pub fn finish(&mut self, rules: &Rules) -> String {
        let Self { held, has_opener, has_begun } = std::mem::take(self);
        if has_opener.is_none() {
            return held;
        }
        let inside = inside_field(&held, rules);
        held[if has_begun { 0 } else { inside.start }..inside.end].to_owned()
    }

    pub fn is_holding(&self) -> bool {
        !self.held.is_empty()
    }
}
