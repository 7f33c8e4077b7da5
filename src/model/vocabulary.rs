//! Finds a token's row in the table of embeddings. The index holds hashes, and no words.

/// Rows that come before those of the words. Row 0 is no token at all.
pub(super) const NUMBER_ROW: u16 = 1;
pub(super) const PICTURE_ROW: u16 = 2;
/// Each ASCII mark has a row for a run of one, of two, and of more.
pub(super) const ASCII_MARK_ROWS: u16 = 3;
/// Other marks share 125 rows by hash.
pub(super) const WIDE_MARK_ROWS: u16 = ASCII_MARK_ROWS + 3 * 128;
/// Unknown words share 512 rows by hash, so that a user's own words can be learned.
pub(super) const UNKNOWN_WORD_ROWS: u16 = 512;
pub(super) const FIRST_WORD_ROW: u16 = 1024;

/// The index has this many slots, at most half of them full.
pub(super) const SLOTS: usize = 1 << 17;
/// A look-up gives up after this many slots, so that no file can make it slow.
const MOST_PROBES: usize = 32;

/// The eight bytes from `at`, the first lowest, with zeros past the end.
#[inline(always)]
pub(super) fn eight(bytes: &[u8], at: usize) -> u64 {
    let rest = bytes.get(at..).unwrap_or_default();
    match rest.first_chunk() {
        Some(bytes) => u64::from_le_bytes(*bytes),
        None => rest.iter().rev().fold(0, |packed, &byte| packed << 8 | u64::from(byte)),
    }
}

/// Hashes the first `length` bytes, eight at a time. It ignores the bit that tells an ASCII capital.
#[inline(always)]
pub(super) fn hash(bytes: &[u8], length: usize) -> u32 {
    let (mut hash, mut at) = (0_u64, 0);
    loop {
        let chunk = eight(bytes, at);
        let lower = chunk | (!chunk & 0x8080_8080_8080_8080) >> 2;
        let kept = lower & ((1_u128 << (8 * (length - at).min(8))) - 1) as u64;
        hash = (hash.rotate_left(29) ^ kept ^ kept >> 29).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        at += 8;
        if at >= length {
            return (hash >> 32) as u32;
        }
    }
}

/// Chinese, Japanese and Thai. Each of these letters has three bytes.
pub(super) fn is_unspaced(letter: char) -> bool {
    matches!(letter, '\u{3400}'..='\u{9FFF}' | 'ぁ'..='ヺ' | 'ー' | '\u{0E01}'..='\u{0E4E}')
}

/// An open-addressed table. A slot is 16 bits of the hash and a row, or zero. The start of
/// an unspaced word is listed too, with row 0 if it is no word itself.
#[derive(Clone, Copy)]
pub(super) struct Vocabulary<'a>(pub &'a [[u8; 4]]);

#[inline(always)]
fn slots_and_check(hash: u32) -> (impl Iterator<Item = usize>, u32) {
    let first = (hash >> (32 - SLOTS.trailing_zeros())) as usize;
    ((first..first + MOST_PROBES).map(|slot| slot % SLOTS), hash & 0xFFFF)
}

impl Vocabulary<'_> {
    #[inline(always)]
    pub(super) fn row(self, hash: u32) -> Option<u16> {
        let (slots, check) = slots_and_check(hash);
        for slot in slots {
            match u32::from_le_bytes(*self.0.get(slot)?) {
                0 => return None,
                entry if entry >> 16 == check => return Some(entry as u16),
                _ => {}
            }
        }
        None
    }
}

/// The index of the words of each row, which are in lower case and parted by spaces.
#[cfg(feature = "train")]
pub(super) fn index<'a>(rows: impl Iterator<Item = &'a str>) -> Vec<[u8; 4]> {
    let rows = (FIRST_WORD_ROW..u16::MAX).zip(rows);
    let words: Vec<_> = rows.flat_map(|(row, words)| words.split(' ').map(move |word| (word, row))).collect();
    let unspaced = words.iter().filter(|(word, _)| word.starts_with(is_unspaced));
    let starts = unspaced.flat_map(|(word, _)| word.char_indices().skip(1).map(|(end, _)| (&word[..end], 0)));
    let mut index = vec![[0; 4]; SLOTS];
    for (word, row) in words.iter().copied().chain(starts) {
        let hash = hash(word.as_bytes(), word.len());
        let (mut slots, check) = slots_and_check(hash);
        if Vocabulary(&index).row(hash).is_none()
            && let Some(slot) = slots.find(|&slot| index[slot] == [0; 4])
        {
            index[slot] = (check << 16 | u32::from(row)).to_le_bytes();
        }
    }
    index
}
