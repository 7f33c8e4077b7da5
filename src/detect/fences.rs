//! Code in an answer: fences, and JSON that opens it. Only what is closed protects what it holds.

use std::ops::Range;

/// A run of three or more backticks or tildes.
#[derive(Debug)]
struct FenceLine {
    start: usize,
    end: usize,
    tilde: bool,
    starts_line: bool,
    /// Nothing follows it on its line but perhaps a closing tag, so it can close a fence.
    bare: bool,
    /// No backtick follows it on its line, so it is not inline code.
    can_open: bool,
    /// The length of the longest later run that could close it.
    longest_closer: usize,
}

#[derive(Clone, Debug)]
pub(super) struct Fence {
    pub range: Range<usize>,
    /// Another fence opens inside it, so the model may have left this one open.
    pub doubtful: bool,
}

/// Answers "is this offset fenced?" for rising offsets, in linear time overall.
pub(super) struct Fences<'t> {
    text: &'t str,
    /// Found on first use: most replies never ask.
    runs: Option<Vec<FenceLine>>,
    next: usize,
    origin: usize,
    current: Option<Fence>,
    /// How many more times the text may be read through for JSON. It keeps time linear.
    json_checks: u8,
    json_checked: bool,
}

impl<'t> Fences<'t> {
    pub fn new(text: &'t str) -> Self {
        Self { text, runs: None, next: 0, origin: 0, current: None, json_checks: 4, json_checked: false }
    }

    /// Forgets all before `origin`, where the answer resumes: a fence in reasoning does not reach it.
    pub fn restart(&mut self, origin: usize) {
        (self.origin, self.current, self.json_checked) = (origin, None, false);
        if let Some(runs) = &self.runs {
            self.next = runs.partition_point(|run| run.start < origin);
        }
    }

    pub fn around(&mut self, at: usize) -> Option<&Fence> {
        if at <= self.origin {
            return None;
        }
        if !std::mem::replace(&mut self.json_checked, true) && self.json_checks > 0 {
            self.json_checks -= 1;
            let len = json_len(&self.text.as_bytes()[self.origin..]);
            self.current = Some(Fence { range: self.origin..self.origin + len, doubtful: false });
        }
        let runs = self.runs.get_or_insert_with(|| find_runs(self.text.as_bytes()));
        while self.current.as_ref().is_none_or(|fence| fence.range.end <= at) {
            let open = runs.get(self.next).filter(|run| run.start < at)?;
            self.next += 1;
            let len = open.end - open.start;
            let placed = open.start == self.origin || open.starts_line && open.start > self.origin;
            if !placed || !open.can_open || open.longest_closer < len {
                continue;
            }
            let mut doubtful = false;
            for run in &runs[self.next..] {
                self.next += 1;
                if run.tilde == open.tilde && run.end - run.start >= len {
                    if run.bare {
                        self.current = Some(Fence { range: open.start..run.end, doubtful });
                        break;
                    }
                    doubtful |= run.starts_line;
                }
            }
        }
        self.current.as_ref()
    }
}

/// How much of the start of `text` is whole JSON objects or arrays, judged by brackets and quotes.
fn json_len(text: &[u8]) -> usize {
    let (mut len, mut depth, mut in_string, mut escaped) = (0, 0usize, false, false);
    for (at, &byte) in text.iter().enumerate() {
        match byte {
            b'\n' if in_string => break,
            _ if in_string => (in_string, escaped) = (escaped || byte != b'"', !escaped && byte == b'\\'),
            b'{' | b'[' => depth += 1,
            _ if byte.is_ascii_whitespace() => {}
            // Outside its strings, JSON has only punctuation, numbers and a few words.
            _ if depth == 0 || !b"\"}],:+-.0123456789truefalsnENIiy".contains(&byte) => break,
            b'"' => in_string = true,
            b'}' | b']' => {
                depth -= 1;
                len = if depth == 0 { at + 1 } else { len };
            }
            _ => {}
        }
    }
    len
}

fn find_runs(text: &[u8]) -> Vec<FenceLine> {
    let mut runs = Vec::new();
    let mut from = 0;
    while let Some(found) = memchr::memchr2(b'`', b'~', &text[from..]) {
        let start = from + found;
        let byte = text[start];
        from = start + text[start..].iter().take_while(|&&b| b == byte).count();
        if from - start < 3 {
            continue;
        }
        let lead = text[..start].iter().rev().find(|b| !b" \t>-*".contains(b));
        let next = text[from..].iter().find(|b| !b" \t\r".contains(b));
        let stop = memchr::memchr2(byte, b'\n', &text[from..]).map(|at| text[from + at]);
        runs.push(FenceLine {
            start,
            end: from,
            tilde: byte == b'~',
            starts_line: matches!(lead, None | Some(b'\n')),
            bare: matches!(next, None | Some(b'\n')) || text[from..].starts_with(b"</"),
            can_open: stop == Some(b'\n'),
            longest_closer: 0,
        });
    }
    let mut longest = [0; 2];
    for run in runs.iter_mut().rev() {
        let longest = &mut longest[usize::from(run.tilde)];
        run.longest_closer = *longest;
        if run.bare {
            *longest = (*longest).max(run.end - run.start);
        }
    }
    runs
}
