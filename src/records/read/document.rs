//! Reads one text or parsed document: its replies, what is left unread, and the changes that clean it.

use std::sync::Arc;

use super::cell::{self, CleanedCell};
use super::examine::Examiner;
use super::unread::{Accounts, Unread, UnreadKind};
use crate::apis::conversation::Found;
use crate::apis::layout::Layout;
use crate::clean::Verdict;
use crate::json::{Key, Kind, Splice, Value};
use crate::records::error::{RecordError, RecordErrorKind};
use crate::records::frame::{Frame, FrameKind};
use crate::records::message::Origin;
use crate::records::options::RecordOptions;
use crate::records::report::{Report, Tell};
use crate::records::shapes::{self, Recognised};
use crate::records::text::RawBytes;

const ID_KEYS: [Key; 2] = Key::list(["custom_id", "id"]);

pub(crate) struct DocumentReader {
    examiner: Examiner,
    accounts: Accounts,
}

impl DocumentReader {
    pub fn new(options: RecordOptions) -> Self {
        Self { examiner: Examiner::new(options), accounts: Accounts::default() }
    }

    pub fn options(&self) -> &RecordOptions {
        &self.examiner.options
    }

    /// Reports the blocks in JSON none of which is read.
    pub fn search_unknown(&mut self, root: Value, line: u64, tell: Tell) {
        self.accounts.clear();
        self.accounts.search(root, &self.examiner.options, &mut |value, kind| {
            tell(Report::Unread(Unread::new(value, kind, line, None)));
        });
    }

    pub fn text(&mut self, bytes: &[u8], line: u64, tell: Tell) -> Vec<Splice> {
        let (source, not_utf8) = check_utf8(bytes, line, false);
        let origin = Origin { line, element: None, record: None, id: None };
        self.examiner.text(source, origin, &mut |message| tell(Report::Message(message)));
        not_utf8.into_iter().for_each(|error| tell(Report::Error(error)));
        self.examiner.cleaner.editor.take_splices()
    }

    /// `root` is one record, a top-level array of them, or a run with one of `frames` for each.
    pub fn json<'d>(&mut self, bytes: &[u8], root: Value<'d>, frames: &[Frame], tell: Tell) -> Vec<Splice> {
        let line = frames[0].line;
        let (source, not_utf8) = check_utf8(bytes, line, true);
        let mut origins = Origins { root, frames, last: None };
        let fields = Arc::clone(&self.examiner.options.fields);
        let element = frames[0].element().filter(|_| !root.is_run());
        // A copy speaks only when it differs from the replies that it should repeat.
        let mut has_spoken = false;
        let mut refusal = None;

        self.accounts.clear();
        let recognised = shapes::find(root, element, &fields, self.examiner.cleans(), &mut |found| {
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

    /// Reads a row in which `stand_in` takes the place of `text`, if that is its one reply.
    pub fn cell<'d>(
        &mut self,
        root: Value<'d>,
        stand_in: Value<'d>,
        text: &str,
        line: u64,
        tell: Tell,
    ) -> Option<CleanedCell> {
        let (options, mut all) = (&self.examiner.options, Found::default());
        let recognised = shapes::find(root, None, &options.fields, self.examiner.cleans(), &mut |found| {
            all.replies.append(&mut found.replies);
            all.not_the_models.append(&mut found.not_the_models);
        });
        self.accounts.clear();
        self.accounts.add_others(&mut all);
        let ([reply], Recognised::Known) = (&mut all.replies[..], recognised) else { return None };
        let home = cell::home(reply, stand_in, options)?;

        let frames = [Frame { range: root.range(), line, kind: FrameKind::Json(None) }];
        let mut origins = Origins { root, frames: &frames, last: None };
        let cleaned = self
            .examiner
            .cell(text, reply, home, origins.of(stand_in), &mut |message| tell(Report::Message(message)));
        self.accounts.add(reply);
        self.accounts
            .search(root, &self.examiner.options, &mut |value, kind| tell(origins.unread(value, kind)));
        Some(cleaned)
    }

    fn reply<'d>(
        &mut self,
        source: RawBytes,
        reply: &mut Layout<'d>,
        origins: &mut Origins<'_, 'd>,
        has_spoken: &mut bool,
        tell: Tell,
    ) {
        let is_copy = reply.facts.is_copy;
        let origin = origins.of(reply.place());
        let note = self.examiner.reply(source, reply, origin, &mut |message| {
            let verdict = message.verdict().unwrap_or(Verdict::Unchanged);
            if !is_copy || !verdict.was_clean() && !*has_spoken || verdict == Verdict::NoPlace {
                tell(Report::Message(message));
            }
            *has_spoken |= !is_copy && !verdict.was_clean();
        });
        self.accounts.add(reply);
        if let Some(note) = note.filter(|_| !is_copy) {
            tell(origins.unread(note, UnreadKind::Key));
        }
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
        let mut ids = record.members(&ID_KEYS);
        let id = ids.find(|id| matches!(id.kind(), Kind::String | Kind::Number));
        *self.last.insert(Origin { line: frame.line, element: frame.element(), record: Some(record), id })
    }

    fn unread(&mut self, value: Value<'d>, kind: UnreadKind) -> Report<'static, 'static> {
        let Origin { line, element, .. } = self.of(value);
        Report::Unread(Unread::new(value, kind, line, element))
    }
}

fn check_utf8(bytes: &[u8], line: u64, escaped: bool) -> (RawBytes<'_>, Option<RecordError>) {
    // The check that does not tell where is the faster.
    let error = simdutf8::basic::from_utf8(bytes).or_else(|_| str::from_utf8(bytes)).err().map(|error| {
        let offset = error.valid_up_to();
        RecordError::at(bytes, line, offset, |column| RecordErrorKind::NotUtf8 {
            byte: bytes[offset],
            column,
        })
    });
    (RawBytes { bytes, escaped, valid_utf8: error.is_none() }, error)
}
