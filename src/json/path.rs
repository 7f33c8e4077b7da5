//! Paths as in jq: `.text`, `.turns[].reply`, `.a[0].b`.

use std::borrow::Cow;
use std::str::FromStr;

use super::{Kind, Value, string};

#[derive(Clone, Debug, PartialEq)]
pub enum Step {
    Key(Cow<'static, str>),
    /// Negative indexes count from the end.
    Index(isize),
    Each,
}

impl Step {
    pub const fn key(name: &'static str) -> Self {
        Self::Key(Cow::Borrowed(name))
    }
}

#[derive(Clone, Debug)]
pub struct FieldPath(Vec<Step>);

impl FromStr for FieldPath {
    type Err = String;

    fn from_str(path: &str) -> Result<Self, String> {
        let bad = |cause: &str| format!("{cause}; a path looks like .text, .turns[].reply or .a[0].\"b c\"");
        if path.is_empty() {
            return Err(bad("the path is empty"));
        }
        let mut steps = Vec::new();
        let mut rest = path;
        while !rest.is_empty() && path != "." {
            rest = rest.strip_prefix('.').unwrap_or(rest);
            let bracketed = rest.strip_prefix('[');
            let step;
            (step, rest) = match (bracketed.unwrap_or(rest).strip_prefix('"'), bracketed) {
                (Some(quoted), _) => {
                    let (end, _) = string::scan(quoted.as_bytes(), 0).map_err(|(_, cause)| bad(cause))?;
                    (Step::Key(string::decode(&quoted.as_bytes()[..end - 1]).into()), &quoted[end..])
                }
                (None, Some(inside)) => match inside.split_at(inside.find(']').unwrap_or(inside.len())) {
                    ("", rest) => (Step::Each, rest),
                    (index, rest) => {
                        (Step::Index(index.parse().map_err(|_| bad("an index is not a number"))?), rest)
                    }
                },
                (None, None) => match rest.split_at(rest.find(['.', '[']).unwrap_or(rest.len())) {
                    ("", _) => return Err(bad("a key is missing after a dot")),
                    (key, rest) => (Step::Key(key.to_owned().into()), rest),
                },
            };
            if bracketed.is_some() {
                rest = rest.strip_prefix(']').ok_or_else(|| bad("a `[` is never closed"))?;
            }
            steps.push(step);
        }
        Ok(Self(steps))
    }
}

impl FieldPath {
    /// Calls `found` with each value at this path.
    ///
    /// `element` is the record's index in a top-level array. There `.text` and `.[].text` mean the same.
    pub fn select<'d>(&self, record: Value<'d>, element: Option<usize>, found: &mut dyn FnMut(Value<'d>)) {
        match (self.0.as_slice(), element) {
            ([Step::Each, rest @ ..], Some(_)) => select(rest, record, found),
            ([Step::Index(wanted), rest @ ..], Some(index)) => {
                let last = record.parent().map(|array| array.child_count() as isize + wanted);
                if Some(index as isize) == if *wanted < 0 { last } else { Some(*wanted) } {
                    select(rest, record, found);
                }
            }
            (steps, _) => select(steps, record, found),
        }
    }
}

fn select<'d>(steps: &[Step], value: Value<'d>, found: &mut dyn FnMut(Value<'d>)) {
    let Some((step, rest)) = steps.split_first() else { return found(value) };
    let next = match *step {
        Step::Each => return value.children().for_each(|child| select(rest, child, found)),
        Step::Key(ref key) => value.get(key),
        Step::Index(index) if value.is(Kind::Array) => {
            let index =
                if index < 0 { value.child_count().checked_add_signed(index) } else { Some(index as usize) };
            index.and_then(|index| value.children().nth(index))
        }
        Step::Index(_) => None,
    };
    if let Some(next) = next {
        select(rest, next, found);
    }
}

impl Value<'_> {
    /// Appends this value's path. `element` is the document's index in a top-level array.
    pub fn write_path(self, element: Option<usize>, out: &mut String) {
        let start = out.len();
        if let Some(index) = element {
            write_index(index, out);
        }
        self.write_steps(out);
        if !out[start..].starts_with('.') {
            out.insert(start, '.');
        }
    }

    fn write_steps(self, out: &mut String) {
        let Some(parent) = self.parent() else { return };
        parent.write_steps(out);
        let Some(key) = self.key() else { return write_index(self.position(), out) };
        let name = key.text();
        let is_bare = name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
            && name.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'_');
        out.push('.');
        out.push_str(&if is_bare { name } else { String::from_utf8_lossy(key.raw()) });
    }
}

fn write_index(index: usize, out: &mut String) {
    out.extend(["[", itoa::Buffer::new().format(index), "]"]);
}
