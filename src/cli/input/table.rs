//! Recognises tables, which hold many replies and must never be read as one.

use std::fmt;

use unthink::{Splitter, Strategy};

use super::binary;

/// How many rows are looked at, and in how many bytes at most.
const SAMPLE_ROWS: usize = 64;
pub const SAMPLE_BYTES: usize = 4 << 20;
/// How many rows may stand above the header.
const TITLE_ROWS: usize = 4;
/// The longest cell of a title or a header, in characters.
const LONGEST_LABEL: usize = 120;
/// A word in the name of a column of replies.
const REPLY_WORDS: [&str; 9] =
    ["response", "output", "completion", "reply", "generation", "reasoning", "content", "text", "answer"];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TableFormat {
    Csv,
    Tsv,
    Parquet,
    Arrow,
}

impl fmt::Display for TableFormat {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Self::Csv => "CSV",
            Self::Tsv => "TSV",
            Self::Parquet => "Parquet",
            Self::Arrow => "Arrow",
        })
    }
}

impl TableFormat {
    /// Whether more of `head` is needed to tell its magic. Writers send a pipe the first word by itself.
    pub fn may_start(head: &[u8]) -> bool {
        let may_be = |magic: &&[u8]| head.starts_with(magic) || magic.starts_with(head);
        head.len() < 8 && [&b"PAR1"[..], b"PARE", b"ARROW1", &[0xff; 4]].iter().any(may_be)
    }

    pub fn of_magic(head: &[u8]) -> Option<Self> {
        match head {
            // PAR1 is also a receptor that a reply may be about.
            [b'P', b'A', b'R', b'1' | b'E', rest @ ..] if rest.iter().take(16).any(binary::is_control) => {
                Some(Self::Parquet)
            }
            [b'A', b'R', b'R', b'O', b'W', b'1', 0, ..] | [0xff, 0xff, 0xff, 0xff, _, _, _, 0, ..] => {
                Some(Self::Arrow)
            }
            _ => None,
        }
    }

    /// Recognises a table of replies. A few plain columns, as a model writes when asked for CSV, are its
    /// answer. Unless `text` is `complete`, its last row may be cut short.
    pub fn of_text(text: &[u8], complete: bool, splitter: &Splitter) -> Option<Self> {
        let has_reasoning = |text: &str| {
            splitter.clone().prefill(unthink::Prefill::Never).split(text).strategy() != Strategy::None
        };
        let delimiters = [(b',', Self::Csv), (b';', Self::Csv), (b'\t', Self::Tsv)];
        let is_table = |delimiter| {
            let sample =
                TableSample { text, rows: rows(text, delimiter, complete), has_reasoning: &has_reasoning };
            (0..=TITLE_ROWS).any(|at| sample.has_header(at)) || sample.is_headless_table()
        };
        delimiters.into_iter().find_map(|(delimiter, format)| is_table(delimiter).then_some(format))
    }

    pub fn is_text(self) -> bool {
        matches!(self, Self::Csv | Self::Tsv)
    }
}

type Cells = Vec<String>;

/// The first rows that are not empty.
fn rows(text: &[u8], delimiter: u8, complete: bool) -> Vec<Cells> {
    let sample = &text[..text.len().min(SAMPLE_BYTES)];
    // Without a delimiter or a quote there is one plain column, which is what any text is.
    if memchr::memchr2(delimiter, b'"', sample).is_none() || memchr::memchr2(b'\n', b'\r', sample).is_none() {
        return Vec::new();
    }
    let reader =
        csv::ReaderBuilder::new().delimiter(delimiter).has_headers(false).flexible(true).from_reader(sample);
    let mut rows: Vec<Cells> = reader
        .into_byte_records()
        .map_while(Result::ok)
        .filter(|row| !row.as_slice().trim_ascii().is_empty())
        .take(SAMPLE_ROWS)
        .map(|row| row.iter().take(1024).map(|cell| String::from_utf8_lossy(cell).into_owned()).collect())
        .collect();
    if !complete || sample.len() < text.len() {
        rows.pop();
    }
    rows
}

/// A text, read with one delimiter.
struct TableSample<'s> {
    text: &'s [u8],
    rows: Vec<Cells>,
    has_reasoning: &'s dyn Fn(&str) -> bool,
}

impl TableSample<'_> {
    /// Whether row `at` is the header of a table of replies.
    fn has_header(&self, at: usize) -> bool {
        let Some((title, [header, body @ ..])) = self.rows.split_at_checked(at) else { return false };
        let labels = || title.iter().chain([header]).flatten();
        if !is_header(header) || !labels().all(|cell| is_label(cell)) {
            return false;
        }
        let even: Vec<_> = body.iter().filter(|row| row.len() == header.len()).collect();
        let cells = || even.iter().copied().flatten();
        let has_long_cell = cells().any(|cell| cell.contains('\n'));
        // Real files have a footer or a short row now and then.
        let uneven_allowed = if has_long_cell { even.len() } else { even.len() / 10 };
        if even.is_empty() || body.len() - even.len() > uneven_allowed {
            return false;
        }
        // Reasoning that comes before the rows makes them its answer.
        if (self.has_reasoning)(&labels().map(String::as_str).collect::<Vec<_>>().join("\n")) {
            return false;
        }
        let is_introduced = title.iter().flatten().any(|cell| ends_sentence(cell));
        !is_introduced && (has_long_cell || header.iter().any(|cell| names_replies(cell)))
            || cells().any(|cell| (self.has_reasoning)(cell))
            || (self.has_reasoning)(&String::from_utf8_lossy(self.text))
    }

    /// With no header to go by, it takes even rows and several quoted replies.
    fn is_headless_table(&self) -> bool {
        let is_reply = |cell: &&String| cell.contains('\n') && (self.has_reasoning)(cell);
        self.rows.windows(2).all(|pair| pair[0].len() == pair[1].len())
            && self.rows.iter().flatten().filter(is_reply).nth(1).is_some()
    }
}

fn is_header(row: &Cells) -> bool {
    let names: Vec<_> = row.iter().map(|cell| cell.trim_end()).filter(|name| !name.is_empty()).collect();
    let has_replies = names.iter().any(|name| names_replies(name));
    // Prose has a space after its commas; a header seldom does.
    if names.iter().any(|name| name.starts_with(' ')) {
        return names.len() >= 2
            && has_replies
            && names.iter().all(|name| name.split_whitespace().count() == 1);
    }
    // A comma in a number or in a list item parts nothing.
    let is_prose = |name: &&str| {
        name.starts_with(|c: char| c.is_ascii_digit()) || name.starts_with("- ") || name.starts_with("* ")
    };
    let is_short = |name: &&str| name.split_whitespace().count() <= 6 && !ends_sentence(name);
    match names.len() {
        // pandas leaves the name of its index empty.
        0 | 1 => row.len() == 2 && row[0].is_empty() && has_replies,
        _ if has_replies => true,
        _ if names.iter().any(is_prose) => false,
        2 => names.iter().all(is_short),
        _ => true,
    }
}

/// Short, on one line, and with no sign of a marker, a code fence or JSON.
fn is_label(cell: &str) -> bool {
    cell.chars().count() <= LONGEST_LABEL && !cell.contains(['\n', '<', '`', '{', '"'])
}

fn ends_sentence(cell: &str) -> bool {
    cell.trim_end().ends_with(['.', ':', '!', '?', '。', '：', '！', '？'])
}

fn names_replies(cell: &str) -> bool {
    let name = cell.to_lowercase();
    REPLY_WORDS.iter().any(|word| name.contains(word))
}
