//! Reasoning behind a gutter. Lines are wrapped here, so that the gutter is never broken.

use colored::Colorize;
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use super::visible::Visible;
use crate::cli::args::look::Look;

const GUTTER: &str = "│ ";
/// Room for the rest of a word that a later piece may bring.
const MARGIN: usize = 6;

/// Takes the text in pieces of any size.
pub struct Gutter {
    look: Look,
    visible: Visible,
    /// 0 at the start of a line, before its gutter.
    column: usize,
    mid_word: bool,
}

impl Gutter {
    pub fn new(look: Look) -> Self {
        Self { look, visible: Visible::default(), column: 0, mid_word: false }
    }

    pub fn write(&mut self, text: &str, out: &mut Vec<u8>) {
        let text = self.visible.show(text).replace('\t', "    ");
        let width = self.look.width.unwrap_or(usize::MAX);
        let mut rows = String::new();
        for word in text.split_inclusive([' ', '\n']) {
            // Text with no spaces, such as Chinese, breaks wherever the line is full.
            let fits_a_line = word.is_ascii() && word.len() < width / 2;
            let starts_word = !std::mem::replace(&mut self.mid_word, !word.ends_with([' ', '\n']));
            let visible = word.trim_end().width();
            if fits_a_line
                && starts_word
                && visible > 0
                && self.column + visible + MARGIN > width
                && self.column > 0
            {
                self.break_line(&mut rows);
            }
            for c in word.chars() {
                let is_full = self.column + c.width().unwrap_or(0) > width;
                if c == '\n' {
                    self.break_line(&mut rows);
                } else if !(is_full && c == ' ') {
                    if is_full {
                        self.break_line(&mut rows);
                    }
                    if self.column == 0 {
                        rows.push_str(GUTTER);
                        self.column = GUTTER.width();
                    }
                    rows.push(c);
                    self.column += c.width().unwrap_or(0);
                }
            }
        }
        for row in rows.split_inclusive('\n') {
            let text = row.trim_end_matches('\n');
            out.extend([&self.look.paint(text, Colorize::dimmed), &row[text.len()..]].concat().bytes());
        }
    }

    fn break_line(&mut self, rows: &mut String) {
        if std::mem::take(&mut self.column) == 0 {
            rows.push_str(GUTTER.trim_end());
        }
        rows.push('\n');
    }

    pub fn end_line(&mut self, out: &mut Vec<u8>) {
        if std::mem::take(&mut self.column) > 0 {
            out.push(b'\n');
        }
    }
}
