//! Lines of text: writing one, and finding a place among them.

/// Appends `text` and a line break.
pub fn line(text: &str, out: &mut Vec<u8>) {
    out.extend_from_slice(text.as_bytes());
    out.push(b'\n');
}

/// The line and column, from 1, of what follows `before`.
pub fn line_and_column(before: &[u8]) -> (usize, usize) {
    let line_start = memchr::memrchr(b'\n', before).map_or(0, |at| at + 1);
    let starts_character = |byte: &&u8| byte.leading_ones() != 1;
    (
        memchr::memchr_iter(b'\n', before).count() + 1,
        before[line_start..].iter().filter(starts_character).count() + 1,
    )
}
