//! Tells the cells that a spreadsheet would run.

use std::sync::LazyLock;

use regex::bytes::{Regex, RegexBuilder};

/// What makes a formula more than arithmetic.
const REACHES: [&str; 6] = [
    // A call. Prose too has a space before a bracket, but then no string in it.
    r"\b[a-z][\w.]*\(",
    r#"\b[a-z][\w.]*\s+\([^)]*""#,
    // A cell, and whole columns.
    r"\b[a-z]{1,3}\$?[0-9]+\b",
    r"\b[a-z]{1,3}:\$?[a-z]{1,3}\b",
    // Another sheet, and another program, as in `cmd|' /C calc'!A0`.
    r"![\w$']",
    r"\|\s*'",
];

static REACH: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = RegexBuilder::new(&REACHES.join("|")).unicode(false).case_insensitive(true).build();
    pattern.expect("the patterns are fixed, and tested")
});

/// Whether a spreadsheet would take `text` for a formula that could call or refer to something. A sign opens
/// numbers and lists too, and those stay as they are.
pub fn is_formula(text: &str) -> bool {
    let text = text.trim_start();
    text.starts_with(['=', '@']) || text.starts_with(['+', '-']) && REACH.is_match(text.as_bytes())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn arithmetic_and_prose_are_no_formulas() {
        let numbers = ["-5", "+3.25", "-1,200.5", "-12%", "-1e-3", "-1/2", "-2+3", "-5°C", "-2x(x+1)"];
        let prose = ["- one\n- two", "+ milk (two litres)", "-", "---\nTitle", "-Yes! Of course.", "A1", ""];
        for text in numbers.into_iter().chain(prose) {
            assert!(!is_formula(text), "{text}");
        }
    }

    #[test]
    fn calls_and_references_are() {
        let calls = ["@SUM(A1)", "+ SUM(1,2)", "- webservice (\"x\")", "- one\n+now()", "- cmd|' /C calc'!x"];
        let references = ["=1+1", "\t=A1", "+A1", "--$a$1", "-B:B", "+Sheet!total"];
        for text in calls.into_iter().chain(references) {
            assert!(is_formula(text), "{text}");
        }
    }
}
