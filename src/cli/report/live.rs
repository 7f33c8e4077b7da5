//! A stream's text, as it becomes due.

use std::collections::BTreeMap;

use colored::Colorize;

use super::gutter::Gutter;
use super::json;
use super::lines::line;
use super::visible::Visible;
use crate::cli::args::flags::OutputFormat;
use crate::cli::args::look::Look;

pub struct Live {
    format: OutputFormat,
    look: Look,
    gutter: Gutter,
    visible: Visible,
    /// Whether the page last showed reasoning, once it has shown anything.
    in_reasoning: Option<bool>,
    mid_line: bool,
    /// Text formats show one choice at a time, so the others wait: their reasoning and their content.
    later: BTreeMap<usize, (String, String)>,
}

impl Live {
    pub fn new(format: OutputFormat, look: Look) -> Self {
        let (visible, later) = Default::default();
        Self { format, look, gutter: Gutter::new(look), visible, in_reasoning: None, mid_line: false, later }
    }

    pub fn due(&mut self, choice: usize, reasoning: &str, content: &str, out: &mut Vec<u8>) {
        match self.format {
            OutputFormat::Json | OutputFormat::Auto => json::due(choice, reasoning, content, out),
            _ if choice > 0 => {
                let waiting = self.later.entry(choice).or_default();
                waiting.0.push_str(reasoning);
                waiting.1.push_str(content);
            }
            OutputFormat::Content => self.text(content, out),
            OutputFormat::Reasoning => self.text(reasoning, out),
            OutputFormat::Pretty => self.page(reasoning, content, out),
        }
    }

    pub fn finish(&mut self, out: &mut Vec<u8>) {
        self.end_line(out);
        for (choice, (reasoning, content)) in std::mem::take(&mut self.later) {
            if self.format == OutputFormat::Pretty {
                line(&format!("\n── {}", self.look.paint(&format!("choice {choice}"), Colorize::cyan)), out);
            }
            self.in_reasoning = None;
            self.due(0, &reasoning, &content, out);
            self.end_line(out);
        }
    }

    fn page(&mut self, reasoning: &str, content: &str, out: &mut Vec<u8>) {
        for (is_reasoning, mut text) in [(true, reasoning), (false, content)] {
            if self.in_reasoning != Some(is_reasoning) {
                text = text.trim_start_matches(['\r', '\n']);
            }
            if text.is_empty() {
                continue;
            }
            if self.in_reasoning.replace(is_reasoning) == Some(!is_reasoning) {
                self.end_line(out);
                line("", out);
            }
            if is_reasoning {
                self.gutter.write(text, out);
            } else {
                let shown = self.visible.show(text);
                self.text(&shown, out);
            }
        }
    }

    fn text(&mut self, text: &str, out: &mut Vec<u8>) {
        out.extend_from_slice(text.as_bytes());
        if !text.is_empty() {
            self.mid_line = !text.ends_with('\n');
        }
    }

    pub fn end_line(&mut self, out: &mut Vec<u8>) {
        self.gutter.end_line(out);
        if std::mem::take(&mut self.mid_line) {
            out.push(b'\n');
        }
    }
}
