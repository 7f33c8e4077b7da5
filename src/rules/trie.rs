//! Finds any of many short strings in one pass.
//!
//! `aho-corasick` 1.1 was measured in its place, on the built-in markers and 6,391 real replies. Its
//! contiguous NFA took 0.6 ms to build, a quarter of a short run, and scanned 0.24 GB/s; its DFA took
//! 1.9 ms and scanned 0.42 GB/s. This takes 0.016 ms and scans 5 GB/s, and twice the DFA's speed on the phrases.

use wide::u8x16;

const NONE: u32 = u32::MAX;

#[derive(Debug)]
struct TrieNode {
    byte: u8,
    child: u32,
    sibling: u32,
    /// The last entry that ends here.
    entry: u32,
}

#[derive(Debug)]
pub(crate) struct Trie {
    any_case: bool,
    roots: [u32; 256],
    nodes: Vec<TrieNode>,
    /// An id, and the entry before it that ends on the same node.
    entries: Vec<(usize, u32)>,
    first_bytes: Vec<u8>,
    /// One bit for each pair of bytes that can start a string.
    pairs: Box<[u64; 1024]>,
    /// The lowest and highest ASCII first byte, and the lowest other one. Most of any text is outside them.
    bounds: (u8, u8, u8),
    /// The first characters that JSON may spell as escapes.
    escapable_starts: Vec<char>,
}

fn may_be_escaped(byte: u8) -> bool {
    !(b' '..=b'~').contains(&byte) || byte == b'"' || byte == b'\\'
}

impl Trie {
    pub fn new(any_case: bool) -> Self {
        let (nodes, entries, first_bytes) = Default::default();
        Self {
            any_case,
            roots: [NONE; 256],
            nodes,
            entries,
            first_bytes,
            pairs: Box::new([0; 1024]),
            bounds: (0x7f, 0, 0xff),
            escapable_starts: Vec::new(),
        }
    }

    pub fn insert(&mut self, key: &[u8], id: usize) {
        let Some((&first, rest)) = key.split_first() else { return };
        for lead in self.spellings(first) {
            let (low, high, wide) = self.bounds;
            self.bounds = if lead.is_ascii() {
                (low.min(lead), high.max(lead), wide)
            } else {
                (low, high, wide.min(lead))
            };
            if !self.first_bytes.contains(&lead) {
                self.first_bytes.push(lead);
            }
            match rest.first() {
                Some(&second) => self.spellings(second).into_iter().for_each(|b| self.allow(lead, b)),
                None => (0..=255).for_each(|b| self.allow(lead, b)),
            }
            if lead.is_ascii() && rest.first().copied().is_some_and(may_be_escaped) {
                self.allow(lead, b'\\');
            }
        }
        if may_be_escaped(first) {
            let first = String::from_utf8_lossy(key).chars().next();
            self.escapable_starts.extend(first.filter(|first| !self.escapable_starts.contains(first)));
        }

        let root = usize::from(self.fold(first));
        if self.roots[root] == NONE {
            self.roots[root] = self.push(first);
        }
        let mut node = self.roots[root] as usize;
        for &byte in rest {
            node = self.child(node, byte).unwrap_or_else(|| self.add_child(node, byte));
        }
        self.entries.push((id, self.nodes[node].entry));
        self.nodes[node].entry = self.entries.len() as u32 - 1;
    }

    /// The next place, from `from` on, where a string may start.
    pub fn next_start(&self, text: &[u8], mut from: usize) -> Option<usize> {
        while from < text.len() {
            let rest = &text[from..];
            from += match self.first_bytes[..] {
                [a] => memchr::memchr(a, rest)?,
                [a, b] => memchr::memchr2(a, b, rest)?,
                [a, b, c] => memchr::memchr3(a, b, c, rest)?,
                _ => self.first_allowed_pair(rest).unwrap_or(rest.len() - 1),
            };
            if self.allows(text[from], text.get(from + 1).copied().unwrap_or(0)) {
                return Some(from);
            }
            from += 1;
        }
        None
    }

    fn first_allowed_pair(&self, text: &[u8]) -> Option<usize> {
        let (low, high, wide) = self.bounds;
        let candidates_in = |chunk: &[u8; 16]| {
            let bytes = u8x16::from_array(*chunk);
            let clamped = bytes.max(u8x16::splat(low)).min(u8x16::splat(high));
            u64::from((clamped.simd_eq(bytes) | bytes.max(u8x16::splat(wide)).simd_eq(bytes)).to_bitmask())
        };
        // Each loop over candidates ends in a mispredicted branch, so they are gathered from four chunks at once.
        let (chunks, _) = text[..text.len() - 1].as_chunks::<16>();
        for (at, chunks) in (0..).step_by(64).zip(chunks.chunks(4)) {
            let mut candidates = chunks.iter().rev().fold(0, |all, chunk| all << 16 | candidates_in(chunk));
            while candidates != 0 {
                let start = at + candidates.trailing_zeros() as usize;
                if self.allows(text[start], text[start + 1]) {
                    return Some(start);
                }
                candidates &= candidates - 1;
            }
        }
        let at = chunks.len() * 16;
        text[at..].windows(2).position(|pair| self.allows(pair[0], pair[1])).map(|found| at + found)
    }

    /// Calls `found` with the id of each string that `text` starts with, shortest first.
    pub fn for_each_prefix(&self, text: &[u8], mut found: impl FnMut(usize)) {
        for node in self.path(text) {
            let mut entry = self.nodes[node].entry;
            while let Some(&(id, earlier)) = self.entries.get(entry as usize) {
                found(id);
                entry = earlier;
            }
        }
    }

    /// Whether one of the strings starts with `text` and goes on.
    #[inline]
    pub fn has_longer(&self, text: &[u8]) -> bool {
        text.len()
            .checked_sub(1)
            .and_then(|last| self.path(text).nth(last))
            .is_some_and(|node| self.nodes[node].child != NONE)
    }

    /// Whether `key` leads to one string and nothing else, whatever follows it.
    #[cfg(feature = "formats")]
    pub fn has_one_prefix_of(&self, key: &[u8]) -> bool {
        let mut count = 0;
        self.for_each_prefix(key, |_| count += 1);
        count == 1 && self.path(key).count() < key.len()
    }

    /// Whether one of the strings may be in the bytes of a JSON string that has no printable ASCII escaped.
    pub fn may_be_in_escaped(&self, raw: &[u8], has_unicode_escapes: bool) -> bool {
        let mut from = 0;
        while let Some(start) = self.next_start(raw, from) {
            from = start;
            for node in self.path(&raw[start..]) {
                from += 1;
                if self.nodes[node].entry != NONE || raw.get(from) == Some(&b'\\') {
                    return true;
                }
            }
            from = start + 1;
        }
        self.escapable_starts.iter().any(|&first| {
            first.is_ascii()
                || has_unicode_escapes && {
                    // The digits before the first letter have only one spelling.
                    let escape = format!("\\u{:04x}", first.encode_utf16(&mut [0; 2])[0]);
                    let len = 2 + escape[2..].bytes().take_while(u8::is_ascii_digit).count();
                    memchr::memmem::find(raw, &escape.as_bytes()[..len]).is_some()
                }
        })
    }

    /// The nodes that the bytes of `text` lead through.
    #[inline]
    fn path(&self, text: &[u8]) -> impl Iterator<Item = usize> {
        let mut bytes = text.iter();
        let root = bytes.next().map(|&first| self.roots[usize::from(self.fold(first))]);
        let root = root.filter(|&root| root != NONE).map(|root| root as usize);
        std::iter::successors(root, move |&node| self.child(node, *bytes.next()?))
    }

    fn child(&self, parent: usize, byte: u8) -> Option<usize> {
        let byte = self.fold(byte);
        let mut index = self.nodes[parent].child as usize;
        while self.nodes.get(index)?.byte != byte {
            index = self.nodes[index].sibling as usize;
        }
        Some(index)
    }

    /// It goes after its siblings, so that the strings added first, the common ones, are found soonest.
    fn add_child(&mut self, parent: usize, byte: u8) -> usize {
        let new = self.push(byte);
        let link = |index: u32| (index != NONE).then_some(index as usize);
        match std::iter::successors(link(self.nodes[parent].child), |&node| link(self.nodes[node].sibling))
            .last()
        {
            Some(last) => self.nodes[last].sibling = new,
            None => self.nodes[parent].child = new,
        }
        new as usize
    }

    fn push(&mut self, byte: u8) -> u32 {
        self.nodes.push(TrieNode { byte: self.fold(byte), child: NONE, sibling: NONE, entry: NONE });
        self.nodes.len() as u32 - 1
    }

    fn fold(&self, byte: u8) -> u8 {
        if self.any_case { byte.to_ascii_lowercase() } else { byte }
    }

    fn spellings(&self, byte: u8) -> [u8; 2] {
        [self.fold(byte), if self.any_case { byte.to_ascii_uppercase() } else { byte }]
    }

    fn allow(&mut self, first: u8, second: u8) {
        let bit = usize::from(u16::from_le_bytes([first, second]));
        self.pairs[bit / 64] |= 1 << (bit % 64);
    }

    fn allows(&self, first: u8, second: u8) -> bool {
        let bit = usize::from(u16::from_le_bytes([first, second]));
        self.pairs[bit / 64] >> (bit % 64) & 1 == 1
    }
}
