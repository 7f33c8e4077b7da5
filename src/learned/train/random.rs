//! A seeded generator, so that training repeats exactly.

use super::super::slices::head;

/// SplitMix64.
pub(super) struct Random(pub u64);

impl Random {
    pub(super) fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let mut bits = self.0;
        bits = (bits ^ (bits >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        bits = (bits ^ (bits >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
        bits ^ (bits >> 31)
    }

    /// A number below `limit`, or zero if there is none.
    pub(super) fn below(&mut self, limit: usize) -> usize {
        (self.next() % limit.max(1) as u64) as usize
    }

    /// A number from 0 up to 1.
    pub(super) fn fraction(&mut self) -> f32 {
        (self.next() >> 40) as f32 / (1 << 24) as f32
    }

    pub(super) fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in (1..items.len()).rev() {
            items.swap(last, self.below(last + 1));
        }
    }

    /// Up to `limit` of the items.
    pub(super) fn pick<T>(&mut self, items: impl Iterator<Item = T>, limit: usize) -> Vec<T> {
        let mut items: Vec<T> = items.collect();
        self.shuffle(&mut items);
        items.truncate(limit);
        items
    }

    /// The text as a token limit might leave it.
    pub(super) fn cut_off<'a>(&mut self, text: &'a str) -> &'a str {
        let least = text.len() / 8;
        head(text, least + 4 + self.below(text.len() - least))
    }
}
