//! Finds where a value ends without parsing it, in bytes that arrive piece by piece.

use super::MAX_DEPTH;
use super::string::next_special;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Progress {
    /// The value ends at this offset.
    Complete(usize),
    /// It cannot be JSON: at this offset a line ends inside a string, or the next value starts.
    Broken(usize),
    NeedMore,
}

#[derive(Clone, Debug, Default)]
pub struct Extent {
    /// How many bytes have been read.
    pub at: usize,
    pub too_deep: bool,
    pub depth: usize,
    in_string: bool,
    escaped: bool,
    /// A value has just ended, so only a comma, colon or closer may follow.
    after_value: bool,
    after_line_break: bool,
}

impl Extent {
    /// Reads on. `bytes` starts with the value, and holds at least what it did last time.
    pub fn advance(&mut self, bytes: &[u8]) -> Progress {
        self.advance_while(bytes, |_| true)
    }

    /// As [`advance`](Self::advance), but it stops as soon as the value is `too_deep`.
    pub fn advance_to_depth_limit(&mut self, bytes: &[u8]) -> Progress {
        self.advance_while(bytes, |extent| !extent.too_deep)
    }

    #[inline]
    fn advance_while(&mut self, bytes: &[u8], goes_on: impl Fn(&Self) -> bool) -> Progress {
        while self.at < bytes.len() && goes_on(self) {
            let done = if self.in_string { self.string_step(bytes) } else { self.step(bytes[self.at]) };
            if let Some(progress) = done {
                return progress;
            }
        }
        Progress::NeedMore
    }

    fn string_step(&mut self, bytes: &[u8]) -> Option<Progress> {
        let escaped = std::mem::take(&mut self.escaped);
        if !escaped {
            self.at = next_special(bytes, self.at);
        }
        match bytes.get(self.at)? {
            b'\n' => return Some(Progress::Broken(self.at)),
            b'"' if !escaped => self.in_string = false,
            b'\\' if !escaped => self.escaped = true,
            _ => {}
        }
        self.at += 1;
        (!self.in_string && self.depth == 0).then_some(Progress::Complete(self.at))
    }

    fn step(&mut self, byte: u8) -> Option<Progress> {
        let ends_scalar = byte.is_ascii_whitespace() || byte == b',' || byte == b']';
        if self.depth == 0 && self.after_value && ends_scalar {
            return Some(Progress::Complete(self.at));
        }
        if self.after_value && self.after_line_break && matches!(byte, b'{' | b'[' | b'"') {
            return Some(Progress::Broken(self.at));
        }
        self.at += 1;
        match byte {
            b' ' | b'\t' | b'\r' | b'\n' => {
                self.after_line_break |= byte == b'\n';
                return None;
            }
            b'"' => self.in_string = true,
            b'{' | b'[' => self.depth += 1,
            b'}' | b']' if self.depth <= 1 => return Some(Progress::Complete(self.at)),
            b'}' | b']' => self.depth -= 1,
            _ => {}
        }
        self.too_deep |= self.depth > MAX_DEPTH;
        self.after_value = !matches!(byte, b'{' | b'[' | b',' | b':');
        self.after_line_break = false;
        None
    }
}
