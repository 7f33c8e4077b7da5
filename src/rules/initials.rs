//! Rules out a list of words at once. Every untagged answer is asked whether it opens with one of several lists.

/// The first two bytes of each word, five bits of each, which leaves out letter case.
#[derive(Debug, Default)]
pub(crate) struct Initials([u32; 32]);

impl Initials {
    pub fn of<'w>(words: impl IntoIterator<Item = &'w str>) -> Self {
        let mut seconds = [0; 32];
        for word in words {
            match *word.as_bytes() {
                [] => seconds = [u32::MAX; 32],
                [only] => seconds[usize::from(only % 32)] = u32::MAX,
                [first, second, ..] => seconds[usize::from(first % 32)] |= 1 << (second % 32),
            }
        }
        Self(seconds)
    }

    /// Whether `text` may start with one of the words.
    pub fn admit(&self, text: &[u8]) -> bool {
        text.first_chunk()
            .is_none_or(|&[first, second]| self.0[usize::from(first % 32)] >> (second % 32) & 1 == 1)
    }
}
