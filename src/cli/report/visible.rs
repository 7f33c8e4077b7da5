//! Makes text safe to show on a terminal.

use std::fmt::Write;

/// Shows the characters that a terminal would obey, in text that may arrive in pieces.
#[derive(Default)]
pub struct Visible {
    /// Harmless if a line feed follows.
    after_return: bool,
}

impl Visible {
    pub fn show(&mut self, text: &str) -> String {
        let mut shown = String::with_capacity(text.len());
        for c in text.chars() {
            if std::mem::replace(&mut self.after_return, c == '\r') && c != '\n' {
                shown.push_str("\\u000d");
            }
            let reorders = matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
            match c {
                '\r' => {}
                '\n' | '\t' => shown.push(c),
                // In this spelling, JSON stays valid.
                c if c.is_control() || reorders => drop(write!(shown, "\\u{:04x}", u32::from(c))),
                c => shown.push(c),
            }
        }
        shown
    }
}

pub fn visible(text: &str) -> String {
    Visible::default().show(text)
}
