//! Results as bytes: JSON, the page, explanations and live streams.

pub mod explain;
mod gutter;
pub mod json;
pub mod live;
pub mod page;

use std::fmt::Write;

use colored::{ColoredString, Colorize};

use unthink::formats::Message;

use super::args::ColorChoice;

/// Where a message is. Each part is given only when it tells something.
pub struct Place<'a> {
    pub file: Option<&'a str>,
    pub line: Option<u64>,
    pub path: &'a str,
}

/// A result's `strategy`.
pub fn strategy(message: &Message) -> &'static str {
    if message.is_native() { "native" } else { message.strategy().name() }
}

/// What one output stream can show.
#[derive(Clone, Copy)]
pub struct Look {
    pub terminal: bool,
    color: bool,
    width: Option<usize>,
}

impl Look {
    pub fn new(choice: ColorChoice, terminal: bool) -> Self {
        let variable = |name| std::env::var_os(name).unwrap_or_default();
        let color = match choice {
            ColorChoice::Auto => terminal && variable("NO_COLOR").is_empty() && variable("TERM") != "dumb",
            choice => choice == ColorChoice::Always,
        };
        if color {
            // The crate would judge by standard output alone.
            colored::control::set_override(true);
        }
        let size = terminal.then(terminal_size::terminal_size).flatten();
        Self {
            terminal,
            color,
            width: size.map(|(width, _)| usize::from(width.0)).filter(|&width| width >= 20),
        }
    }

    fn paint(self, text: &str, style: fn(ColoredString) -> ColoredString) -> String {
        if self.color && !text.is_empty() { style(text.normal()).to_string() } else { text.to_owned() }
    }
}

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

/// Appends `text` and a line break.
pub fn line(text: &str, out: &mut Vec<u8>) {
    out.extend_from_slice(text.as_bytes());
    out.push(b'\n');
}

/// The line and column, from 1, of what follows `before`.
pub fn line_and_column(before: &[u8]) -> (usize, usize) {
    let line_start = memchr::memrchr(b'\n', before).map_or(0, |at| at + 1);
    let starts_character = |byte: &&u8| byte.leading_ones() != 1;
    (
        memchr::memchr_iter(b'\n', before).count() + 1,
        before[line_start..].iter().filter(starts_character).count() + 1,
    )
}
