//! JSON strings: finding their end, and decoding and encoding their text.

use multiversion::multiversion;
use wide::u8x16;

/// What kinds of escape a string holds.
#[derive(Clone, Copy, Debug, Default)]
pub struct Escapes {
    pub any: bool,
    pub unicode: bool,
    /// Printable ASCII is escaped, as in `\u003c`, so a marker may be hidden from a search of the bytes.
    pub hidden_ascii: bool,
    pub lone_surrogate: bool,
}

const BLOCK: usize = 64;

/// One bit for each quote, backslash or control character.
#[inline(always)]
fn chunk_bits(chunk: &[u8; 16]) -> u64 {
    let chunk = u8x16::from_array(*chunk);
    // The flip puts the quote just above the control characters, so one comparison finds both.
    let flipped = chunk ^ u8x16::splat(2);
    let special = flipped.min(u8x16::splat(0x20)).simd_eq(flipped) | chunk.simd_eq(u8x16::splat(b'\\'));
    special.to_bitmask().into()
}

/// The same for the first 64 bytes.
#[inline(always)]
fn special_bits(bytes: &[u8]) -> u64 {
    let of_block = |block: &[u8; BLOCK]| {
        block.as_chunks::<16>().0.iter().rev().fold(0, |bits, chunk| bits << 16 | chunk_bits(chunk))
    };
    match bytes.first_chunk() {
        Some(block) => of_block(block),
        None => {
            let mut padded = [b' '; BLOCK];
            padded[..bytes.len()].copy_from_slice(bytes);
            of_block(&padded)
        }
    }
}

/// Finds quotes, backslashes and control characters. Prose has several in each block of bytes, so a
/// block is examined once and remembered.
struct Specials<'b> {
    bytes: &'b [u8],
    start: usize,
    bits: u64,
}

impl<'b> Specials<'b> {
    #[inline(always)]
    fn new(bytes: &'b [u8], start: usize) -> Self {
        Self { bytes, start, bits: special_bits(&bytes[start..]) }
    }

    /// The first one from `at` on, or the length if there is none. `at` must never fall.
    #[inline(always)]
    fn from(&mut self, mut at: usize) -> usize {
        loop {
            if at - self.start < BLOCK {
                match self.bits >> (at - self.start) {
                    0 => at = self.start + BLOCK,
                    bits => return at + bits.trailing_zeros() as usize,
                }
            }
            if at >= self.bytes.len() {
                return self.bytes.len();
            }
            *self = Self::new(self.bytes, at);
        }
    }
}

pub(super) fn next_special(bytes: &[u8], at: usize) -> usize {
    Specials::new(bytes, at).from(at)
}

/// Checks the string whose text starts at `at`, and returns the offset after its closing quote.
#[inline(always)]
pub(super) fn scan(bytes: &[u8], at: usize) -> Result<(usize, Escapes), (usize, &'static str)> {
    // Keys and deltas are shorter than a block.
    let short = match bytes[at..].first_chunk() {
        Some(chunk) => (chunk_bits(chunk) | 1 << 16).trailing_zeros() as usize,
        None => bytes[at..].iter().take_while(|&&byte| !is_special(byte)).count(),
    };
    match bytes.get(at + short) {
        Some(b'"') => Ok((at + short + 1, Escapes::default())),
        _ => scan_long(bytes, at + short),
    }
}

fn scan_long(bytes: &[u8], mut at: usize) -> Result<(usize, Escapes), (usize, &'static str)> {
    let mut escapes = Escapes::default();
    let (mut specials, mut next_skip) = (Specials::new(bytes, at), at + BLOCK / 2);
    loop {
        // An escape has been seen by then, so none that is skipped needs to be noted.
        if at >= next_skip && bytes[at - 1] != b'\\' {
            at = if escapes.unicode { skip_prose::<true>(bytes, at) } else { skip_prose::<false>(bytes, at) };
            next_skip = at + BLOCK;
        }
        at = specials.from(at);
        match bytes[at..] {
            [b'\\', b'n' | b'"' | b'\\' | b't' | b'r' | b'b' | b'f', ..] => at += 2,
            [b'\\', b'/', ..] => {
                escapes.hidden_ascii = true;
                at += 2;
            }
            [b'\\', ..] => loop {
                let (character, len) =
                    unicode_escape(&bytes[at..]).ok_or((at, "invalid escape in a string"))?;
                escapes.unicode = true;
                escapes.lone_surrogate |= character.is_none();
                escapes.hidden_ascii |= character.is_some_and(|c| c.is_ascii_graphic());
                at += len;
                if at >= next_skip || !bytes[at..].starts_with(b"\\u") {
                    break;
                }
            },
            [b'"', ..] => return Ok((at + 1, escapes)),
            [] | [b'\n' | b'\r', ..] => return Err((at, "a string is never closed")),
            _ => return Err((at, "unescaped control character in a string")),
        }
        escapes.any = true;
    }
}

/// Skips the blocks that have no escapes but `\n`, `\"` and a lone `\\`, which spares a mispredicted branch for each.
/// With `UNICODE` it also skips a `\u` that is neither ASCII nor a surrogate.
///
/// `at` follows something other than a backslash. Neither it nor the result is the letter of an escape.
#[multiversion(targets("x86_64+avx2"))]
fn skip_prose<const UNICODE: bool>(bytes: &[u8], mut at: usize) -> usize {
    let is_hex = |byte: u8| byte.is_ascii_digit() | ((byte | 0x20).wrapping_sub(b'a') < 6);
    while let Some(window) = bytes[at - 1..].first_chunk::<{ BLOCK + 6 }>() {
        let mut is_doubtful = false;
        for lane in 0..BLOCK {
            let (is_escaped, byte, next) = (window[lane] == b'\\', window[lane + 1], window[lane + 2]);
            let (a, b, c, d) = (window[lane + 3], window[lane + 4], window[lane + 5], window[lane + 6]);
            let is_special = ((a == b'0') & (b == b'0') & (c < b'8')) | ((a | 0x20 == b'd') & (b >= b'8'));
            let is_wide =
                UNICODE & (next == b'u') & is_hex(a) & is_hex(b) & is_hex(c) & is_hex(d) & !is_special;
            let is_mark = (next == b'"') | (next == b'\\');
            let is_odd = (is_escaped & is_mark) | (!is_escaped & !is_mark & !is_wide & (next != b'n'));
            is_doubtful |= (byte < 0x20) | ((byte == b'"') & !is_escaped) | ((byte == b'\\') & is_odd);
        }
        if is_doubtful {
            break;
        }
        at += BLOCK;
    }
    at + usize::from(bytes[at - 1] == b'\\' && bytes[at - 2] != b'\\')
}

fn is_special(byte: u8) -> bool {
    byte < 0x20 || byte == b'"' || byte == b'\\'
}

#[inline(always)]
fn is_short_and_plain(bytes: &[u8]) -> bool {
    bytes.len() < 16 && !bytes.iter().any(|&byte| is_special(byte))
}

const HEX: [u8; 256] = {
    let mut table = [0xff; 256];
    let mut digit = 0;
    while digit < 16 {
        table[b"0123456789abcdef"[digit] as usize] = digit as u8;
        table[b"0123456789ABCDEF"[digit] as usize] = digit as u8;
        digit += 1;
    }
    table
};

/// What each letter stands for after a backslash, or zero.
const ESCAPED: [u8; 256] = {
    let (mut table, mut at) = ([0; 256], 0);
    while at < 8 {
        table[b"ntrbf\"\\/"[at] as usize] = b"\n\t\r\x08\x0c\"\\/"[at];
        at += 1;
    }
    table
};

#[inline(always)]
fn code_unit(bytes: &[u8]) -> Option<u32> {
    let [b'\\', b'u', digits @ ..] = *bytes.first_chunk::<6>()? else { return None };
    let [a, b, c, d] = digits.map(|digit| u32::from(HEX[usize::from(digit)]));
    (a | b | c | d < 16).then_some(a << 12 | b << 8 | c << 4 | d)
}

/// The character of a `\u` escape, or `None` for half a surrogate pair, and the escape's length.
#[inline(always)]
fn unicode_escape(bytes: &[u8]) -> Option<(Option<char>, usize)> {
    let unit = code_unit(bytes)?;
    if (0xd800..0xdc00).contains(&unit)
        && let Some(low @ 0xdc00..0xe000) = code_unit(&bytes[6..])
    {
        return Some((char::from_u32(0x10000 + ((unit - 0xd800) << 10) + (low - 0xdc00)), 12));
    }
    Some((char::from_u32(unit), 6))
}

/// The character that the escape at the start of `bytes` stands for, and the escape's length.
#[inline(always)]
pub fn unescape(bytes: &[u8]) -> (char, usize) {
    match bytes.get(1).map_or(0, |&letter| ESCAPED[usize::from(letter)]) {
        0 => {
            let (character, len) = unicode_escape(bytes).unwrap_or((Some('\\'), 1));
            (character.unwrap_or(char::REPLACEMENT_CHARACTER), len)
        }
        byte => (char::from(byte), 2),
    }
}

/// Appends the text of `raw`. Bytes that are not UTF-8 pass through.
pub fn decode_into(raw: &[u8], out: &mut Vec<u8>) {
    if is_short_and_plain(raw) {
        return out.extend_from_slice(raw);
    }
    // No escape is shorter than its text, and the spare room lets a run be copied as a whole block.
    let start = out.len();
    out.resize(start + raw.len() + BLOCK, 0);
    let len = decode_blocks(raw, &mut out[start..]);
    out.truncate(start + len);
}

/// Returns the length of the text. Fixed lengths compile to plain stores, where a slice would call `memcpy`.
#[multiversion(targets("x86_64+avx2"))]
fn decode_blocks(raw: &[u8], out: &mut [u8]) -> usize {
    let (mut at, mut len) = (0, 0);
    while let Some(block) = raw[at..].first_chunk::<BLOCK>() {
        out[len..len + BLOCK].copy_from_slice(block);
        let backslash = u8x16::splat(b'\\');
        let bits = |chunk: &[u8; 16]| u64::from(u8x16::from_array(*chunk).simd_eq(backslash).to_bitmask());
        let backslashes = block.as_chunks().0.iter().rev().fold(0, |all, chunk| all << 16 | bits(chunk));
        if backslashes == 0 {
            (at, len) = (at + BLOCK, len + BLOCK);
            continue;
        }
        let run = backslashes.trailing_zeros() as usize;
        (at, len) = decode_escapes(raw, at + run, out, len + run);
    }
    while at < raw.len() {
        let run = memchr::memchr(b'\\', &raw[at..]).unwrap_or(raw.len() - at);
        out[len..len + run].copy_from_slice(&raw[at..at + run]);
        (at, len) = decode_escapes(raw, at + run, out, len + run);
    }
    len
}

/// Decodes the escapes that follow each other from `at`, and returns where each side has got to.
#[inline(always)]
fn decode_escapes(raw: &[u8], mut at: usize, out: &mut [u8], mut len: usize) -> (usize, usize) {
    while raw.get(at) == Some(&b'\\') {
        match raw.get(at + 1).map_or(0, |&letter| ESCAPED[usize::from(letter)]) {
            0 => {
                let (character, escape_len) = unescape(&raw[at..]);
                (at, len) = (at + escape_len, len + character.encode_utf8(&mut out[len..]).len());
            }
            byte => (out[len], at, len) = (byte, at + 2, len + 1),
        }
    }
    (at, len)
}

/// The text of `raw`. What is not Unicode becomes U+FFFD.
pub fn decode(raw: &[u8]) -> String {
    let mut bytes = Vec::new();
    decode_into(raw, &mut bytes);
    simdutf8::basic::from_utf8(&bytes)
        .map_or_else(|_| String::from_utf8_lossy(&bytes).into_owned(), str::to_owned)
}

/// Appends `text` as the inside of a JSON string.
pub fn encode_into(text: &str, out: &mut Vec<u8>) {
    let bytes = text.as_bytes();
    if is_short_and_plain(bytes) {
        return out.extend_from_slice(bytes);
    }
    let (mut specials, mut at) = (Specials::new(bytes, 0), 0);
    loop {
        let end = specials.from(at);
        out.extend_from_slice(&bytes[at..end]);
        match bytes.get(end) {
            None => return,
            Some(b'\n') => out.extend_from_slice(b"\\n"),
            Some(b'\t') => out.extend_from_slice(b"\\t"),
            Some(b'\r') => out.extend_from_slice(b"\\r"),
            Some(&byte @ (b'"' | b'\\')) => out.extend_from_slice(&[b'\\', byte]),
            Some(byte) => out.extend_from_slice(format!("\\u{byte:04x}").as_bytes()),
        }
        at = end + 1;
    }
}

/// Appends `text` as a JSON string, with its quotes.
pub fn quote_into(text: &str, out: &mut Vec<u8>) {
    out.push(b'"');
    encode_into(text, out);
    out.push(b'"');
}

/// Whether the backslash at `at` starts an escape, rather than being the second half of `\\`.
pub fn starts_escape(raw: &[u8], at: usize) -> bool {
    raw[at] == b'\\' && raw[..at].iter().rev().take_while(|&&b| b == b'\\').count() % 2 == 0
}

/// The first character of `raw`, and the length of its spelling.
#[inline]
pub fn first_char(raw: &[u8]) -> Option<(char, usize)> {
    match *raw.first()? {
        b'\\' => Some(unescape(raw)),
        byte if byte.is_ascii() => Some((char::from(byte), 1)),
        _ => {
            let character = raw[..raw.len().min(4)].utf8_chunks().next()?.valid().chars().next()?;
            Some((character, character.len_utf8()))
        }
    }
}

/// The whitespace that a string's bytes start with.
#[derive(Default)]
pub struct LeadingSpace {
    pub len: usize,
    pub through_last_line_break: Option<usize>,
}

pub fn leading_space(raw: &[u8]) -> LeadingSpace {
    let mut space = LeadingSpace::default();
    while let Some((character, len)) = first_char(&raw[space.len..]).filter(|(c, _)| c.is_whitespace()) {
        space.len += len;
        if character == '\n' {
            space.through_last_line_break = Some(space.len);
        }
    }
    space
}

/// The length of `raw` less the whitespace at its end.
pub fn trimmed_len(mut raw: &[u8]) -> usize {
    // Whitespace is spelled in one of these lengths, as an escape or as itself.
    let space_len = |raw: &[u8]| {
        [2, 1, 3, 6].into_iter().find(|&len| {
            raw.len().checked_sub(len).is_some_and(|at| {
                first_char(&raw[at..]).is_some_and(|(last, own)| own == len && last.is_whitespace())
                    && (raw[at] != b'\\' || starts_escape(raw, at))
            })
        })
    };
    while !raw.last().is_some_and(u8::is_ascii_punctuation)
        && let Some(len) = space_len(raw)
    {
        raw = &raw[..raw.len() - len];
    }
    raw.len()
}

/// The length of the first half of a surrogate pair at the end of `raw`, or 0.
pub fn open_surrogate_len(raw: &[u8]) -> usize {
    let Some(at) = raw.len().checked_sub(6) else { return 0 };
    let is_high = matches!(code_unit(&raw[at..]), Some(0xd800..0xdc00));
    if is_high && starts_escape(raw, at) { 6 } else { 0 }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escapes_are_read_alike_wherever_they_fall_in_a_block() {
        let pieces = ["\\", "\"", "n", "x", "\t", "t", "\\u4e00", "\\u003c", "\\ud83d", "u4e"];
        let found = |text: &str, lead: usize| {
            let scanned = scan(text.as_bytes(), 0).map_err(|(at, _)| at - lead);
            scanned.map(|(end, escapes)| (end - lead, escapes.hidden_ascii, escapes.lone_surrogate))
        };
        for choice in 0..pieces.len().pow(4) {
            let middle: String =
                (0..4).map(|at| pieces[choice / pieces.len().pow(at) % pieces.len()]).collect();
            let want = found(&format!("{middle}x\""), 0);
            for (lead, first) in
                (3 * BLOCK - 8..3 * BLOCK + 2).flat_map(|lead| [(lead, "yyyy\\n"), (lead, "\\u00e9")])
            {
                let head = ["y".repeat(BLOCK - 6), first.to_owned(), "y".repeat(lead - BLOCK)].concat();
                let text = format!("{head}{middle}x\"{}", " ".repeat(2 * BLOCK));
                assert_eq!(found(&text, lead), want, "{middle:?} after {lead}");
            }
        }
    }

    #[test]
    fn whitespace_is_found_however_it_is_spelled() {
        for space in [" ", r"\n", r"\r\n", r"\f", "\u{a0}", "\u{3000}", r"\u3000", r"\u000a"] {
            for word in ["a", r"a\\n", r"\\u3000", "é"] {
                let raw = [space, word, space].concat();
                assert_eq!(leading_space(raw.as_bytes()).len, space.len(), "{raw}");
                assert_eq!(trimmed_len(raw.as_bytes()), space.len() + word.len(), "{raw}");
            }
        }
    }
}
