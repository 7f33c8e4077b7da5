//! Values that are added to a document, spaced like their neighbours.

use super::{Value, string};

/// A value to be written. Containers take the spacing of their surroundings.
#[derive(Clone, Debug)]
pub enum New {
    /// Already spelled as JSON.
    Raw(Vec<u8>),
    Array(Members),
    Object(Members),
}

/// Values with their keys, which an array ignores.
pub(super) type Members = Vec<(String, New)>;

impl New {
    pub fn text(text: &str) -> Self {
        let mut raw = Vec::with_capacity(text.len() + 2);
        string::quote_into(text, &mut raw);
        Self::Raw(raw)
    }

    /// A string from pieces that are already escaped.
    pub fn escaped(pieces: &[&[u8]]) -> Self {
        let mut raw = Vec::with_capacity(pieces.iter().map(|piece| piece.len()).sum::<usize>() + 2);
        raw.push(b'"');
        pieces.iter().for_each(|piece| raw.extend_from_slice(piece));
        raw.push(b'"');
        Self::Raw(raw)
    }

    pub fn literal(json: impl ToString) -> Self {
        Self::Raw(json.to_string().into_bytes())
    }

    pub fn array(items: impl IntoIterator<Item = New>) -> Self {
        Self::Array(items.into_iter().map(|item| (String::new(), item)).collect())
    }

    pub fn object<'k>(members: impl IntoIterator<Item = (&'k str, New)>) -> Self {
        Self::Object(members.into_iter().map(|(key, value)| (key.to_owned(), value)).collect())
    }

    /// Appends the value with no spaces.
    pub fn write_compact(&self, out: &mut Vec<u8>) {
        self.write(&Style { colon: b":", comma: b",", indent: None }, out);
    }

    pub(super) fn write(&self, style: &Style, out: &mut Vec<u8>) {
        let (brackets, members) = match self {
            Self::Raw(raw) => return out.extend_from_slice(raw),
            Self::Array(members) => (b"[]", members),
            Self::Object(members) => (b"{}", members),
        };
        out.push(brackets[0]);
        write_inside(members, brackets == b"{}", style, out);
        out.push(brackets[1]);
    }
}

pub(super) fn write_inside(members: &Members, keyed: bool, style: &Style, out: &mut Vec<u8>) {
    let indent = style.indent.as_ref().map(|(line, unit)| ([line, *unit].concat(), *unit));
    let inner = Style { indent, ..*style };
    for (index, member) in members.iter().enumerate() {
        match (index, &inner.indent) {
            (0, None) => {}
            (0, Some((line, _))) => out.extend_from_slice(line),
            _ => inner.write_separator(out),
        }
        inner.write_member(member, keyed, out);
    }
    if let Some((line, _)) = style.indent.as_ref().filter(|_| !members.is_empty()) {
        out.extend_from_slice(line);
    }
}

/// How a container's members are spaced.
pub(super) struct Style<'d> {
    colon: &'d [u8],
    comma: &'d [u8],
    /// The line break and indentation before each member, and one level of indentation.
    indent: Option<(Vec<u8>, &'d [u8])>,
}

impl<'d> Style<'d> {
    /// The style of the members beside `value`.
    pub fn beside(value: Value<'d>) -> Self {
        let bytes = value.document.bytes;
        if let Some(comma) = value.document.separator.filter(|_| value.parent().is_some_and(Value::is_run)) {
            return Self { colon: b":", comma, indent: None };
        }
        let member = value.ancestors().find_map(|value| Some((value.key()?, value)));
        let colon = member.map_or(&b":"[..], |(key, value)| &bytes[key.range().end..value.range().start]);
        let line_before = |at: usize| {
            let space = &bytes[bytes[..at].trim_ascii_end().len()..at];
            let line_break = space.iter().rposition(|&b| b == b'\n')?;
            Some(&space[line_break - usize::from(space[..line_break].ends_with(b"\r"))..])
        };
        let line = line_before(member_start(value));
        let parent = value.parent().filter(|parent| !parent.is_run());
        let closing = parent.and_then(|parent| line_before(parent.range().end - 1));
        let unit = line.zip(closing).and_then(|(line, closing)| line.strip_prefix(closing));
        let spaced = match value.position() {
            0 => colon.ends_with(b" "),
            _ => bytes[..member_start(value)].ends_with(b" "),
        };
        let indent = line.map(|line| (line.to_vec(), unit.unwrap_or(b"  ")));
        Self { colon, comma: if spaced { b", " } else { b"," }, indent }
    }

    pub fn write_separator(&self, out: &mut Vec<u8>) {
        match &self.indent {
            Some((line, _)) => out.extend([b','].iter().chain(line)),
            None => out.extend_from_slice(self.comma),
        }
    }

    /// Writes a member whose key and value are already spelled as JSON.
    pub fn write_spelled(&self, key: &[u8], value: &[u8], out: &mut Vec<u8>) {
        [key, self.colon, value].iter().for_each(|piece| out.extend_from_slice(piece));
    }

    pub fn write_member(&self, (key, value): &(String, New), keyed: bool, out: &mut Vec<u8>) {
        if keyed {
            string::quote_into(key, out);
            out.extend_from_slice(self.colon);
        }
        value.write(self, out);
    }
}

pub(super) fn member_start(value: Value) -> usize {
    value.key().unwrap_or(value).range().start
}
