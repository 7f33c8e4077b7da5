//! A conversation as people and programs write it down, with a label before each turn.

use super::boundaries::{Boundaries, ModelTurn};
use crate::rules::Rules;

/// How many lines of title and notes may stand before the first label.
const MAX_TITLE_LINES: usize = 24;
const AIDER_TITLE: &str = "# aider chat started at";

#[derive(Clone, Copy, PartialEq)]
enum LabelStyle {
    Heading(usize),
    Bold,
    Bracketed,
    Plain,
}

struct Label {
    style: LabelStyle,
    is_models: bool,
    is_users: bool,
    len: usize,
}

pub(super) fn find(text: &str, rules: &Rules) -> Option<Vec<ModelTurn>> {
    let turns =
        if text.trim_start().starts_with(AIDER_TITLE) { read_aider(text) } else { read(text, rules)? };
    // A reply may be a dialogue that the model wrote. With nothing to take out of it, it stays whole.
    let is_marked = |turn: &ModelTurn| !rules.scan(text[turn.range.clone()].as_bytes()).is_empty();
    Some(if turns.iter().any(is_marked) { turns } else { Vec::new() })
}

fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> + Clone {
    text.split_inclusive('\n').scan(0, |at, line| Some((std::mem::replace(at, *at + line.len()), line)))
}

fn read(text: &str, rules: &Rules) -> Option<Vec<ModelTurn>> {
    let style = opening_style(text, rules)?;
    let mut boundaries = Boundaries::new(text);
    let (mut lines, mut rule) = (lines(text), None);
    while let Some((at, line)) = lines.next() {
        if line.starts_with("```") {
            // Only a fence that is closed before another opens hides labels: models leave theirs open.
            let mut ahead = lines.clone();
            if ahead
                .find(|(_, line)| line.starts_with("```"))
                .is_some_and(|(_, line)| line.trim_end() == "```")
            {
                lines = ahead;
            }
        }
        if let Some(label) = label(line, rules).filter(|label| label.style == style) {
            // A rule between two turns belongs to neither.
            boundaries.end(rule.unwrap_or(at));
            if label.is_models {
                boundaries.model(at..at + label.len);
            } else if label.is_users {
                boundaries.user(at);
            }
        }
        if !line.trim().is_empty() {
            rule = is_rule(line).then_some(at);
        }
    }
    Some(boundaries.finish()).filter(|turns| !turns.is_empty())
}

/// The style of the first label, if only a title stands before it and it is not the model's.
fn opening_style(text: &str, rules: &Rules) -> Option<LabelStyle> {
    let mut has_title = false;
    for (index, line) in text.lines().filter(|line| !line.trim().is_empty()).take(MAX_TITLE_LINES).enumerate()
    {
        if let Some(label) = label(line, rules) {
            return (!label.is_models).then_some(label.style);
        }
        let is_short = line.len() <= 160 && !rules.may_have_marker(line.as_bytes()) || line.starts_with('#');
        let is_note = line.contains(": ") || line.contains(":*") || line.starts_with(['_', '*', '>']);
        let is_name =
            index == 0 && line.len() <= 80 && !line.trim_end().ends_with(|c: char| ":.!?：。".contains(c));
        if !(is_short && (line.starts_with('#') || is_rule(line) || is_name || has_title && is_note)) {
            return None;
        }
        has_title = true;
    }
    None
}

fn is_rule(line: &str) -> bool {
    let line = line.trim();
    line.len() >= 3 && line.bytes().all(|byte| b"-=*_".contains(&byte))
}

fn label(line: &str, rules: &Rules) -> Option<Label> {
    let level = line.bytes().take_while(|&byte| byte == b'#').count();
    let rest = if level > 0 {
        line[level..].trim_start_matches(|c: char| !c.is_alphanumeric() && c != '*' && c != '\n')
    } else {
        line
    };
    let (style, close, rest) = match (rest.strip_prefix("**"), rest.strip_prefix('[')) {
        (Some(rest), _) => {
            (LabelStyle::Bold, "**", rest.trim_start_matches(|c: char| !c.is_alphanumeric() && c != '\n'))
        }
        (_, Some(rest)) => (LabelStyle::Bracketed, "]", rest),
        _ => (LabelStyle::Plain, "", rest),
    };
    let style = if level > 0 { LabelStyle::Heading(level) } else { style };

    let word =
        &rest[..rest.char_indices().take(32).find(|(_, c)| !c.is_alphanumeric()).map_or(0, |(at, _)| at)];
    let word = if word.is_empty() && rest.len() < 32 && rest.chars().all(char::is_alphanumeric) {
        rest
    } else {
        word
    };
    let is_in = |names: &[String]| names.iter().any(|name| name.eq_ignore_ascii_case(word));
    let is_models = is_in(&rules.model_speakers);
    if word.is_empty() || !is_models && !is_in(&rules.other_speakers) {
        return None;
    }

    // `You said:`, `Assistant (qwen3):`.
    let rest = &rest[word.len()..];
    let rest = rest.strip_prefix(" said").unwrap_or(rest);
    let rest = rest.strip_prefix(" (").and_then(|note| note.split_once(')')).map_or(rest, |(_, rest)| rest);
    let unmarked = |rest: &'_ str| -> Option<usize> { rest.strip_prefix([':', '：']).map(str::len) };
    let after = match unmarked(rest) {
        Some(left) => rest[rest.len() - left..].strip_prefix(close)?.len(),
        None => {
            let rest = rest.strip_prefix(close)?;
            unmarked(rest).or((style != LabelStyle::Plain && rest.trim().is_empty()).then_some(rest.len()))?
        }
    };
    let is_users =
        !is_models && !["system", "developer", "tool"].iter().any(|name| name.eq_ignore_ascii_case(word));
    Some(Label { style, is_models, is_users, len: line.len() - after })
}

/// aider marks each line of the user's and of its tools, and leaves the model's unmarked.
fn read_aider(text: &str) -> Vec<ModelTurn> {
    let mut boundaries = Boundaries::new(text);
    // Where the tool's lines start that may prove to end the model's turn.
    let mut quoted = None;
    for (at, line) in lines(text).filter(|(_, line)| !line.trim().is_empty()) {
        if line.starts_with("####") && line[4..].starts_with([' ', '\n', '\r'])
            || line.starts_with(AIDER_TITLE)
        {
            boundaries.user(quoted.take().unwrap_or(at));
        } else if line.starts_with('>') {
            quoted = quoted.or(Some(at));
        } else {
            // A block after a tool's output is the model's next reply.
            if line.starts_with("<think") || !boundaries.in_model_turn() {
                boundaries.end(quoted.unwrap_or(at));
                boundaries.model(at..at);
            }
            quoted = None;
        }
    }
    boundaries.end(quoted.unwrap_or(text.len()));
    boundaries.finish()
}
