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
    /// A role alone on its line, which is what decoding leaves of a template's tokens.
    Bare,
}

struct Label {
    style: LabelStyle,
    is_models: bool,
    is_users: bool,
    len: usize,
}

pub(super) fn find(text: &str, rules: &Rules) -> Option<Vec<ModelTurn>> {
    let turns = if is_aider(text) { read_aider(text, rules) } else { read(text, rules)? };
    // A reply may be a dialogue that the model wrote. With nothing to take out of it, it stays whole.
    let is_marked = |turn: &ModelTurn| !rules.scan(text[turn.range.clone()].as_bytes()).is_empty();
    Some(if turns.iter().any(is_marked) { turns } else { Vec::new() })
}

/// Whether `text` is a transcript in which someone shows what is at `at`. A last turn of the model's does not
/// count: a system prompt may end with an example of one.
pub(super) fn shows(text: &str, at: usize, rules: &Rules) -> bool {
    let is_in_last = |turns: &[ModelTurn]| turns.last().is_some_and(|turn| turn.range.contains(&at));
    is_aider(text)
        || first_label(&text[..at], rules).is_some()
            && read(text, rules).is_some_and(|turns| !is_in_last(&turns))
}

fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> + Clone {
    let ends = memchr::memchr2_iter(b'\n', b'\r', text.as_bytes()).map(|at| at + 1).chain([text.len()]);
    ends.scan(0, |start, end| Some((*start, &text[std::mem::replace(start, end)..end])))
}

fn read(text: &str, rules: &Rules) -> Option<Vec<ModelTurn>> {
    let (start, style) = first_label(text, rules)?;
    let mut boundaries = Boundaries::new(text);
    let (mut lines, mut rule) = (lines(text).skip_while(|&(at, _)| at < start), None);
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

/// The place and style of the first label, if only a title stands before it and it is not the model's.
fn first_label(text: &str, rules: &Rules) -> Option<(usize, LabelStyle)> {
    let mut under_heading = false;
    let filled = lines(text).map(|(at, line)| (at, line.trim_end())).filter(|(_, line)| !line.is_empty());
    for (index, (at, line)) in filled.take(MAX_TITLE_LINES).enumerate() {
        match label(line, rules) {
            Some(label) if !label.is_models => return Some((at, label.style)),
            // `Model: qwen3` under a title is a note.
            Some(label) if index == 0 || label.len == line.len() => return None,
            _ => {}
        }
        let is_short =
            line.len() <= 160 && !line.ends_with([':', '：']) && rules.scan(line.as_bytes()).is_empty();
        let is_name = index == 0 && line.len() <= 80 && !line.ends_with(['.', '!', '?', '。']);
        under_heading |= line.starts_with('#') || is_rule(line);
        if !(is_short && (under_heading || is_name || index > 0 && line.contains(": "))) {
            return None;
        }
    }
    None
}

fn is_rule(line: &str) -> bool {
    let line = line.trim();
    line.len() >= 3 && line.bytes().all(|byte| b"-=*_".contains(&byte))
}

fn label(line: &str, rules: &Rules) -> Option<Label> {
    let quoted = line.strip_prefix("> ").filter(|rest| rest.starts_with("**"));
    let whole = line.len();
    let line = quoted.unwrap_or(line);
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

    if !rules.speaker_initials.admit(rest.as_bytes()) {
        return None;
    }
    let named = |names: &[String]| {
        let initial = |word: &str| word.bytes().next().map(|byte| byte | 0x20);
        names.iter().filter(|name| initial(name) == initial(rest)).find_map(|name| {
            let (word, after) = rest.split_at_checked(name.len())?;
            (word.eq_ignore_ascii_case(name) && !after.starts_with(char::is_alphanumeric)).then_some(word)
        })
    };
    let (word, is_models) = match named(&rules.model_speakers) {
        Some(word) => (word, true),
        None => (named(&rules.other_speakers)?, false),
    };

    // `You said:`, `Assistant (qwen3):`.
    let rest = &rest[word.len()..];
    let rest = rest.strip_prefix(" said").unwrap_or(rest);
    let rest = rest.strip_prefix(" (").and_then(|note| note.split_once(')')).map_or(rest, |(_, rest)| rest);
    let unmarked = |rest: &'_ str| -> Option<usize> { rest.strip_prefix([':', '：']).map(str::len) };
    let is_bare = style == LabelStyle::Plain
        && rest.trim().is_empty()
        && word.bytes().all(|byte| byte.is_ascii_lowercase());
    let style = if is_bare { LabelStyle::Bare } else { style };
    let after = match unmarked(rest) {
        Some(left) => rest[rest.len() - left..].strip_prefix(close)?.len(),
        None => {
            let rest = rest.strip_prefix(close)?;
            unmarked(rest).or((style != LabelStyle::Plain && rest.trim().is_empty()).then_some(rest.len()))?
        }
    };
    let is_users =
        !is_models && !["system", "developer", "tool"].iter().any(|name| name.eq_ignore_ascii_case(word));
    Some(Label { style, is_models, is_users, len: whole - after })
}

fn is_aider(text: &str) -> bool {
    text.trim_start().starts_with(AIDER_TITLE)
}

/// aider marks each line of the user's and of its tools, and leaves the model's unmarked.
fn read_aider(text: &str, rules: &Rules) -> Vec<ModelTurn> {
    let is_tag =
        |line: &str, head: &str| line.starts_with(head) && rules.token_at(line.as_bytes(), 0).is_some();
    let mut boundaries = Boundaries::new(text);
    // Where the tool's lines start that may prove to end the model's turn.
    let mut quoted = None;
    let mut lines = lines(text).filter(|(_, line)| !line.trim().is_empty());
    while let Some((at, line)) = lines.next() {
        if line.starts_with("####") && line[4..].starts_with([' ', '\n', '\r']) || is_aider(line) {
            boundaries.user(quoted.take().unwrap_or(at));
        } else if line.starts_with('>') {
            let start = *quoted.get_or_insert(at);
            // A marker that a tool shows must not cut the reply before it, whatever comes after.
            if !rules.scan(line.as_bytes()).is_empty() {
                boundaries.end(start);
            }
        } else {
            // A block after a tool's output is the model's next reply.
            if is_tag(line, "<think") || !boundaries.in_model_turn() {
                boundaries.end_at_opener(quoted.unwrap_or(at));
                boundaries.model(at..at);
            }
            quoted = None;
            // Reasoning has headings and quotations of its own.
            let mut ahead = lines.clone();
            let is_either = |(_, line): &(usize, &str)| is_tag(line, "<think") || is_tag(line, "</think");
            if is_tag(line, "<think")
                && !line.contains("</think")
                && ahead.find(is_either).is_some_and(|(_, tag)| tag.starts_with("</"))
            {
                lines = ahead;
            }
        }
    }
    boundaries.end(quoted.unwrap_or(text.len()));
    boundaries.finish()
}
