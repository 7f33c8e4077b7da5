//! Telling a record's shape asks for many keys that it lacks. A few bits rule most out without a search.

/// A key of a list that every record is asked for, with its bits worked out beforehand.
#[derive(Clone, Copy)]
pub struct Key {
    pub name: &'static str,
    pub(super) bits: u32,
}

impl Key {
    pub const fn list<const N: usize>(names: [&'static str; N]) -> [Self; N] {
        let (mut keys, mut at) = ([Self { name: "", bits: 0 }; N], 0);
        while at < N {
            keys[at] = Self { name: names[at], bits: key_bits(names[at].as_bytes()) };
            at += 1;
        }
        keys
    }
}

/// Two bits, which are the same for a key in any letter case.
#[inline(always)]
pub(super) const fn key_bits(key: &[u8]) -> u32 {
    let (first, second, last) = match *key {
        [] => (0, 0, 0),
        [only] => (only | 0x20, 0, only | 0x20),
        [first, second, ..] => (first | 0x20, second | 0x20, key[key.len() - 1] | 0x20),
    };
    let (first, second, last) = (first as usize, second as usize, last as usize);
    1 << ((first + key.len() * 7) % 32) | 1 << ((second * 3 + last * 5 + key.len()) % 32)
}
