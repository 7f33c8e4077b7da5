//! Reads framed records. Every shape and container goes through here.

use std::borrow::Cow;
use std::sync::Arc;

use super::error::{RecordError, RecordErrorKind};
use super::examine::Examiner;
use super::frame::{Format, Frame, FrameKind};
use super::framer::{self, Framer};
use super::message::{Message, Origin};
use super::options::RecordOptions;
use super::policy::Action;
use super::shapes::{self, Recognised};
use super::text::RawBytes;
use super::unread::{Accounts, Unread, UnreadKind};
use super::verdict::Verdict;
use crate::json::{self, Kind, Splice, Tape, Value};
use crate::providers::reply::Reply;

/// What a [`RecordReader`] has to tell, in the order of the input.
#[non_exhaustive]
pub enum Report<'r, 'a> {
    /// One reply of the model's. One that is stored twice is reported once.
    Message(&'r Message<'a>),
    /// Something that may be the model's, and was not read.
    Unread(Unread),
    /// A record that could not be read.
    Error(RecordError),
}

/// Splits the model's replies in records, and cleans them if its options say so. It reuses its memory.
///
/// ```
/// use unthink::Splitter;
/// use unthink::formats::{Format, RecordOptions, RecordReader, Report};
///
/// let mut reader = RecordReader::new(&RecordOptions::new(&Splitter::default()))?;
/// let mut answers = Vec::new();
/// reader.read(br#"{"instruction":"2+2?","output":"Add.</think>4"}"#, Format::Json, |report| {
///     if let Report::Message(message) = report {
///         answers.push(message.content().into_owned());
///     }
/// });
/// assert_eq!(answers, ["4"]);
/// # Ok::<(), unthink::formats::RecordError>(())
/// ```
pub struct RecordReader {
    tape: Tape,
    documents: DocumentReader,
}

struct DocumentReader {
    examiner: Examiner,
    accounts: Accounts,
}

type Tell<'t> = &'t mut dyn FnMut(Report);

impl RecordReader {
    /// # Errors
    ///
    /// If reasoning is to be written inline in a dialect that is not known.
    pub fn new(options: &RecordOptions) -> Result<Self, RecordError> {
        let action =
            options.destination.as_ref().map(|destination| Action::new(destination, &options.splitter));
        let action = action.transpose().map_err(|name| {
            let names = options.splitter.rules.spelling_names().map(str::to_owned).collect();
            RecordError { line: 0, kind: RecordErrorKind::UnknownDialect(name, names) }
        })?;
        let examiner = Examiner::new(options.clone(), action);
        Ok(Self {
            tape: Tape::default(),
            documents: DocumentReader { examiner, accounts: Accounts::default() },
        })
    }

    /// Reads a whole input, and returns it cleaned.
    pub fn read<'i>(&mut self, input: &'i [u8], format: Format, report: impl FnMut(Report)) -> Cow<'i, [u8]> {
        let (mut frames, mut cleaned) = (Vec::new(), Vec::new());
        Framer::new(format, &self.documents.examiner.options).frame(input, true, &mut frames);
        if self.read_frames(input, &frames, &mut cleaned, report) { cleaned.into() } else { input.into() }
    }

    /// Reads the `frames` that one call of [`Framer::frame`] found in `bytes`, which end where it was done.
    ///
    /// If cleaning changes anything, all of `bytes` is appended to `cleaned`, changed, and the result is `true`.
    pub fn read_frames(
        &mut self,
        bytes: &[u8],
        frames: &[Frame],
        cleaned: &mut Vec<u8>,
        mut report: impl FnMut(Report),
    ) -> bool {
        let (mut rest, mut copied, mut changed) = (frames, 0, false);
        while let Some(first) = rest.first().filter(|frame| frame.range.end <= bytes.len()) {
            let (count, splices) = self.read_next(bytes, rest, &mut report);
            let end = rest[count - 1].range.end;
            if !splices.is_empty() {
                cleaned.extend_from_slice(&bytes[copied..first.range.start]);
                json::apply(&bytes[first.range.start..end], &splices, cleaned);
                (copied, changed) = (end, true);
            }
            rest = &rest[count..];
        }
        if changed {
            cleaned.extend_from_slice(&bytes[copied..]);
        }
        changed
    }

    /// Reads the first record, with those that its reply runs on into. Returns how many, and their changes.
    fn read_next(&mut self, bytes: &[u8], frames: &[Frame], tell: Tell) -> (usize, Vec<Splice>) {
        let (frame, options) = (&frames[0], &self.documents.examiner.options);
        let record = &bytes[frame.range.clone()];
        let error = |kind| RecordError { line: frame.line, kind };
        let error = match frame.kind {
            FrameKind::Text => {
                // JSON of no known shape passes for a model's answer, in which tags are text. It may be a record.
                if record.starts_with(b"{")
                    && let Ok(document) = self.tape.parse(record)
                {
                    self.documents.accounts.clear();
                    self.documents.accounts.search(document.root(), options, &mut |value, kind| {
                        tell(Report::Unread(Unread::new(value, kind, frame.line, None)));
                    });
                }
                return (1, self.documents.text(record, frame.line, tell));
            }
            FrameKind::TooLarge => error(RecordErrorKind::TooLarge(options.max_record)),
            FrameKind::Broken(cause) => error(RecordErrorKind::Syntax { cause, column: None }),
            FrameKind::Json(_) => match self.tape.parse(record) {
                Ok(document) if !framer::continues(options, document.root()) => {
                    return (1, self.documents.json(record, document.root(), &frames[..1], tell));
                }
                Ok(_) => return self.read_run(bytes, frames, tell),
                Err(error) => RecordError::at(record, frame.line, error.offset, |column| {
                    RecordErrorKind::Syntax { cause: error.cause, column: Some(column) }
                }),
            },
        };
        tell(Report::Error(error));
        (1, Vec::new())
    }

    fn read_run(&mut self, bytes: &[u8], frames: &[Frame], tell: Tell) -> (usize, Vec<Splice>) {
        let mut count = 1;
        for pair in frames.windows(2) {
            let is_next = matches!(pair[1].kind, FrameKind::Json(_))
                && pair[1].element() == pair[0].element().map(|index| index + 1);
            let record = bytes.get(pair[1].range.clone()).filter(|_| is_next);
            let Some(Ok(document)) = record.map(|record| self.tape.parse(record)) else { break };
            // A list or a string is no turn, and is read by itself.
            if !document.root().is(Kind::Object) {
                break;
            }
            count += 1;
            if !framer::continues(&self.documents.examiner.options, document.root()) {
                break;
            }
        }
        let (frames, start) = (&frames[..count], frames[0].range.start);
        let run = &bytes[start..frames[count - 1].range.end];
        let ranges = frames.iter().map(|frame| {
            let len = bytes[frame.range.clone()].trim_ascii_end().len();
            frame.range.start - start..frame.range.start - start + len
        });
        let separator: &[u8] = if frames[0].element().is_some() { b",\n" } else { b"\n" };
        match self.tape.parse_run(run, ranges, separator) {
            Ok(document) => (count, self.documents.json(run, document.root(), frames, tell)),
            Err(error) => {
                let kind = RecordErrorKind::Syntax { cause: error.cause, column: None };
                tell(Report::Error(RecordError { line: frames[0].line, kind }));
                (count, Vec::new())
            }
        }
    }
}

impl DocumentReader {
    fn text(&mut self, bytes: &[u8], line: u64, tell: Tell) -> Vec<Splice> {
        let (source, not_utf8) = check_utf8(bytes, line, false);
        let origin = Origin { line, element: None, record: None, id: None };
        self.examiner.text(source, origin, &mut |message| tell(Report::Message(message)));
        not_utf8.into_iter().for_each(|error| tell(Report::Error(error)));
        self.examiner.cleaner.editor.take_splices()
    }

    /// `root` is one record, a top-level array of them, or a run with one of `frames` for each.
    fn json<'d>(&mut self, bytes: &[u8], root: Value<'d>, frames: &[Frame], tell: Tell) -> Vec<Splice> {
        let line = frames[0].line;
        let (source, not_utf8) = check_utf8(bytes, line, true);
        let mut origins = Origins { root, frames, last: None };
        let fields = Arc::clone(&self.examiner.options.fields);
        let element = frames[0].element().filter(|_| !root.is_run());
        // A copy speaks only when it differs from the replies that it should repeat.
        let mut has_spoken = false;
        let mut refusal = None;

        self.accounts.clear();
        let recognised = shapes::find(root, element, &fields, self.examiner.action.is_some(), &mut |found| {
            self.accounts.add_others(found);
            for reply in &mut found.replies {
                refusal = refusal
                    .take()
                    .or_else(|| reply.error.clone().filter(|_| shapes::is_error_body(reply.owner)));
                self.reply(source, reply, &mut origins, &mut has_spoken, tell);
            }
            found.replies.clear();
        });
        self.accounts.search(root, &self.examiner.options, &mut |value, kind| {
            if recognised != Recognised::StreamEvent {
                tell(origins.unread(value, kind));
            }
        });

        let kind = match recognised {
            Recognised::Known => refusal.map(RecordErrorKind::Provider),
            Recognised::StreamEvent => Some(RecordErrorKind::StreamEvent),
            Recognised::Unknown => {
                let first = root.children().next().filter(|first| first.key().is_none());
                Some(RecordErrorKind::UnknownShape(first.unwrap_or(root).key_list()))
            }
        };
        kind.map(|kind| RecordError { line, kind })
            .or(not_utf8)
            .into_iter()
            .for_each(|error| tell(Report::Error(error)));

        let (editor, mut splices) = (&mut self.examiner.cleaner.editor, Vec::new());
        if !editor.is_empty() {
            if root.is(Kind::Array) {
                shapes::mend_links(root, editor);
            }
            editor.finish(root, &mut splices);
        }
        splices
    }

    fn reply<'d>(
        &mut self,
        source: RawBytes,
        reply: &mut Reply<'d>,
        origins: &mut Origins<'_, 'd>,
        has_spoken: &mut bool,
        tell: Tell,
    ) {
        let is_copy = reply.facts.is_copy;
        let origin = origins.of(reply.place());
        self.examiner.reply(source, reply, origin, &mut |message| {
            let verdict = message.verdict().unwrap_or(Verdict::Unchanged);
            if !is_copy || !verdict.was_clean() && !*has_spoken || verdict == Verdict::NoPlace {
                tell(Report::Message(message));
            }
            *has_spoken |= !is_copy && !verdict.was_clean();
        });
        self.accounts.add(reply);
        for &part in reply.unknown_parts.iter().filter(|_| !is_copy) {
            tell(origins.unread(part, UnreadKind::Part));
        }
        for version in &mut reply.versions {
            version.facts.is_earlier = reply.facts.is_earlier;
            self.reply(source, version, origins, has_spoken, tell);
        }
    }
}

/// Finds the record that a value is in.
struct Origins<'f, 'd> {
    root: Value<'d>,
    frames: &'f [Frame],
    last: Option<Origin<'d>>,
}

impl<'d> Origins<'_, 'd> {
    fn of(&mut self, value: Value<'d>) -> Origin<'d> {
        let is_list = self.root.is_run() || self.root.is(Kind::Array) && self.frames[0].element().is_none();
        let in_list =
            is_list.then(|| value.ancestors().find(|value| value.parent() == Some(self.root))).flatten();
        let record = in_list.unwrap_or(self.root);
        if let Some(last) = self.last.filter(|last| last.record == Some(record)) {
            return last;
        }
        let frame =
            self.frames.get(record.position()).filter(|_| self.root.is_run()).unwrap_or(&self.frames[0]);
        let mut ids = ["custom_id", "id"].into_iter().filter_map(|key| record.get(key));
        let id = ids.find(|id| matches!(id.kind(), Kind::String | Kind::Number));
        *self.last.insert(Origin { line: frame.line, element: frame.element(), record: Some(record), id })
    }

    fn unread(&mut self, value: Value<'d>, kind: UnreadKind) -> Report<'static, 'static> {
        let Origin { line, element, .. } = self.of(value);
        Report::Unread(Unread::new(value, kind, line, element))
    }
}

fn check_utf8(bytes: &[u8], line: u64, escaped: bool) -> (RawBytes<'_>, Option<RecordError>) {
    let error = simdutf8::compat::from_utf8(bytes).err().map(|error| {
        let offset = error.valid_up_to();
        RecordError::at(bytes, line, offset, |column| RecordErrorKind::NotUtf8 {
            byte: bytes[offset],
            column,
        })
    });
    (RawBytes { bytes, escaped, valid_utf8: error.is_none() }, error)
}
