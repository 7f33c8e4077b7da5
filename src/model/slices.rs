//! The ends of a text, cut between characters.

/// As much of the start as fits in `bytes`.
pub(super) fn head(text: &str, bytes: usize) -> &str {
    (0..=bytes.min(text.len())).rev().find_map(|end| text.get(..end)).unwrap_or_default()
}

/// As much of the end as fits in `bytes`.
pub(super) fn tail(text: &str, bytes: usize) -> &str {
    (text.len().saturating_sub(bytes)..text.len()).find_map(|start| text.get(start..)).unwrap_or_default()
}
