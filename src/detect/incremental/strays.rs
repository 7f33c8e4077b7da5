//! Takes closers that close nothing out of an answer whose reasoning came apart from it.

use super::window::{Watch, Window};
use crate::detect::mentions::CONTEXT;
use crate::rules::{MarkerId, NeedMore, Rules, Token};

#[derive(Clone, Debug)]
pub(super) struct Strays {
    window: Window,
    closers: Vec<MarkerId>,
    /// Gone once an opener or a tool call has come, since a later closer may belong to that.
    watch: Option<Watch>,
    /// How many of the bytes already given out may be the start of an opener or a tool call.
    unsettled: usize,
    fence: FenceTracker,
    /// A closer was removed after whitespace, so the whitespace after it goes too.
    skips_space: bool,
}

impl Strays {
    pub fn new(rules: &Rules) -> Self {
        let is_token = |marker: &MarkerId| !rules.markers[*marker].is_words();
        let closers: Vec<_> = rules.with_role(|role| role.closes.is_some()).filter(is_token).collect();
        let others = rules.with_role(|role| role.opens.is_some() || role.tool_call).filter(is_token);
        let watch = Some(Watch::new(rules, others.chain(closers.iter().copied())));
        let (window, fence) = Default::default();
        Self { window, closers, watch, unsettled: 0, fence, skips_space: false }
    }

    #[cfg(feature = "formats")]
    pub fn held(&self) -> &str {
        self.window.held()
    }

    /// Replaces the next piece of the answer with what is due of it.
    pub fn filter(&mut self, rules: &Rules, content: &mut String, complete: bool) {
        self.window.push(content);
        content.clear();
        self.window.scan = self.window.start.saturating_sub(self.unsettled);
        while let Some(watch) = &self.watch
            && let Some(token) = self.window.next_marker(rules, watch, complete)
        {
            self.give(token.start, content);
            if !self.closers.contains(&token.marker) {
                self.watch = None;
                break;
            }
            match self.is_stray(rules, token, complete) {
                Err(NeedMore) => return self.unsettled = 0,
                Ok(false) => self.window.examine_to(token.end),
                Ok(true) => {
                    self.skips_space |= self.window.text[..token.start].ends_with(char::is_whitespace);
                    self.window.restart(token.end);
                }
            }
        }
        let (scan, len) = (self.window.scan, self.window.text.len());
        // A closer may also start inside what could yet be a tool call.
        let text = self.window.text.as_bytes();
        let may_close =
            |&at: &usize| rules.longest_at(self.closers.iter().copied(), text, at, complete) != Ok(None);
        let held = (scan..len).find(may_close).filter(|_| self.watch.is_some());
        self.give(held.unwrap_or(len), content);
        self.unsettled = if self.watch.is_some() { self.window.start - scan } else { 0 };
    }

    fn is_stray(&self, rules: &Rules, closer: Token, complete: bool) -> Result<bool, NeedMore> {
        let is_code = self.fence.is_open || self.in_html_code(closer);
        Ok(!is_code && closer.start >= self.window.start && self.window.is_stray(rules, closer, complete)?)
    }

    fn in_html_code(&self, closer: Token) -> bool {
        let before = &self.window.text.as_bytes()[closer.start.saturating_sub(CONTEXT)..closer.start];
        let last = |tag: &str| memchr::memmem::rfind(before, tag.as_bytes());
        last("<pre") > last("</pre") || last("<code") > last("</code")
    }

    fn give(&mut self, end: usize, content: &mut String) {
        let text = self.window.take(end);
        let text = if self.skips_space { text.trim_start() } else { text };
        self.skips_space &= text.is_empty();
        self.fence.read(text);
        content.push_str(text);
    }
}

/// Whether the text so far ends in fenced code. A stream cannot wait to see the fence closed.
#[derive(Clone, Debug, Default)]
struct FenceTracker {
    is_open: bool,
    /// The backticks or tildes that open the line.
    marks: usize,
    past_marks: bool,
}

impl FenceTracker {
    fn read(&mut self, text: &str) {
        for byte in text.bytes() {
            match byte {
                b'\n' => (self.marks, self.past_marks) = (0, false),
                _ if self.past_marks => {}
                b' ' | b'\t' if self.marks == 0 => {}
                b'`' | b'~' => {
                    self.marks += 1;
                    self.is_open ^= self.marks == 3;
                }
                _ => self.past_marks = true,
            }
        }
    }
}
