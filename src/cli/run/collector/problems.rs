//! Tells of records that were refused, passed over or not read in full.

use unthink::formats::{FrontEnd, RecordError, RecordErrorKind, Unread, UnreadKind};

use super::Collector;
use crate::cli::input::format;
use crate::cli::report::counts::count;
use crate::cli::run::batch::OpenInput;
use crate::cli::run::worker::Problem;

/// Past this many paths that were not read, no more are remembered or warned of.
const MAX_UNREAD_PATHS: usize = 1000;

impl Collector<'_> {
    pub(super) fn problem(&mut self, input: &OpenInput, problem: Problem) {
        let name = &input.source.name;
        match problem {
            Problem::Error(error) => self.record_error(input, error),
            Problem::Unread(unread) => self.unread(name, unread),
            Problem::NoAnswer(line) => self.reporter.warn(&format!(
                "{name}:{line}: there is no answer, only reasoning (--unclosed content prints a block that never ends)"
            )),
        }
    }

    fn record_error(&mut self, input: &OpenInput, RecordError { line, kind, .. }: RecordError) {
        let cause = match kind {
            RecordErrorKind::UnknownShape(keys) => {
                return self.file.unknown.get_or_insert((0, line, keys)).0 += 1;
            }
            RecordErrorKind::StreamEvent if std::mem::replace(&mut self.file.has_stream_events, true) => {
                return;
            }
            RecordErrorKind::StreamEvent => format::stream_advice(self.options, &input.source),
            RecordErrorKind::TooLarge(limit) => format!("larger than --max-record ({limit} bytes)"),
            kind => kind.to_string(),
        };
        self.file.tally.bad_records += 1;
        self.reporter.error(&input.source.name, line, &cause);
    }

    fn unread(&mut self, name: &str, unread: Unread) {
        if matches!(unread.kind, UnreadKind::Block | UnreadKind::Conversation) {
            let flag = || format!("--field {}", FrontEnd::CommandLine.quote(&unread.field));
            self.file.unread_field.get_or_insert_with(flag);
        }
        if self.unread_paths.len() < MAX_UNREAD_PATHS && self.unread_paths.insert(unread.field.clone()) {
            self.reporter.warn(&format!("{name}:{}: {}", unread.line, FrontEnd::CommandLine.unread(&unread)));
        }
    }

    /// Says which records had no known shape, which is an error if none had one.
    pub(super) fn report_unknown(&mut self, input: &OpenInput) {
        let (file, name) = (&self.file, &input.source.name);
        let Some((number, line, keys)) = &file.unknown else { return };
        let (lack, advice) = match (!self.options.has_fields, &file.unread_field) {
            (true, None) => ("no known text field", "name it with --field".to_owned()),
            (true, Some(flag)) => ("no known text field", format!("name it, as with {flag}")),
            (false, None) => ("no string at --field", "check the path".to_owned()),
            (false, Some(flag)) => ("no string at --field", format!("try {flag}")),
        };
        #[cfg(feature = "tables")]
        let advice = advice + &self.table_advice(input);
        if file.known_records == 0 {
            self.any_failed = true;
            self.reporter.error(name, *line, &format!("{lack} (keys: {keys}); {advice}"));
        } else {
            let records = count(*number, "record");
            self.reporter.warn(&format!("{name}:{line}: passed over {records} with {lack} (keys: {keys})"));
        }
    }
}
