//! Takes each batch's outcome in input order, writes it where it belongs, and ends the run.

use std::collections::HashSet;
use std::io;
use std::path::Path;

use anyhow::Result;
use unthink::formats::{Format, RecordError, RecordErrorKind, Unread, UnreadKind};

use super::input::batch::{Batch, InputEnd, OpenInput};
use super::input::format;
use super::input::sources::Source;
use super::learn::Examples;
use super::options::{Options, Task};
use super::output::in_place::InPlace;
use super::output::main_output::MainOutput;
use super::output::reasoning_file::ReasoningFile;
use super::report::Reporter;
use super::status::Status;
use super::tally::{Tally, count};
use super::worker::{BatchOutcome, Problem};

/// Past this many paths that were not read, no more are remembered or warned of.
const MAX_UNREAD_PATHS: usize = 1000;

pub struct Collector<'o> {
    options: &'o Options,
    reporter: Reporter,
    /// `None` when each input is replaced instead.
    output: Option<MainOutput>,
    reasoning_file: Option<ReasoningFile>,
    file: FileState,
    tally: Tally,
    examples: Examples,
    /// The paths that have been warned of as unread.
    unread_paths: HashSet<String>,
    /// Some input has been read to its end.
    any_read: bool,
    any_failed: bool,
    /// The cleaned output so far does not end with a line break.
    mid_line: bool,
}

/// What is known of the input that is being collected.
#[derive(Default)]
struct FileState {
    started: bool,
    in_place: InPlace,
    tally: Tally,
    known_records: u64,
    /// How many records had no known shape, and the first one's line and keys.
    unknown: Option<(u64, u64, String)>,
    has_stream_events: bool,
    /// The first path that would read what was not.
    unread_field: Option<String>,
}

impl<'o> Collector<'o> {
    pub fn new(options: &'o Options, sources: &[Source], reporter: Reporter) -> Result<Self> {
        let replaces = options.in_place() || sources.iter().any(|source| source.is_replaced);
        Ok(Self {
            options,
            reporter,
            output: if replaces { None } else { Some(MainOutput::open(options)?) },
            reasoning_file: options.reasoning_file.as_deref().map(ReasoningFile::create).transpose()?,
            file: FileState::default(),
            tally: Tally::default(),
            examples: Examples::default(),
            unread_paths: HashSet::new(),
            any_read: false,
            any_failed: false,
            mid_line: false,
        })
    }

    /// An error here ends the run; one that costs a single input is only reported.
    pub fn collect(
        &mut self,
        input: &OpenInput,
        batch: &mut Batch,
        outcome: &mut BatchOutcome,
    ) -> Result<()> {
        if let Some(file) = &mut self.reasoning_file {
            file.write(&outcome.reasoning)?;
        }
        self.write(input, batch, outcome)?;
        self.reporter.print(&outcome.explanations);
        self.examples.extend(&mut outcome.examples);
        self.file.tally.add(&outcome.tally);
        self.file.known_records += outcome.known_records;
        for problem in outcome.problems.drain(..) {
            self.problem(input, problem);
        }
        if let Some(ending) = batch.ending.take() {
            self.end_input(input, ending);
        }
        self.reporter.tick();
        Ok(())
    }

    fn write(&mut self, input: &OpenInput, batch: &Batch, outcome: &BatchOutcome) -> Result<()> {
        let rewrites = self.options.task == Task::Clean && !input.is_foreign;
        let bytes = if rewrites && !outcome.changed { batch.bytes() } else { &outcome.out };
        let Some(output) = &mut self.output else {
            self.file.in_place.write(input, bytes, outcome.changed);
            return Ok(());
        };
        if rewrites
            && (!bytes.is_empty() || input.storage.encoding.has_bom)
            && !std::mem::replace(&mut self.file.started, true)
        {
            output.adopt_encoding(input.storage.encoding)?;
            // The last record of one input must not run into the first of the next.
            output.write(if self.mid_line { b"\n" } else { b"" })?;
        }
        self.mid_line = bytes.last().map_or(self.mid_line, |&last| last != b'\n');
        output.write(bytes)
    }

    fn problem(&mut self, input: &OpenInput, problem: Problem) {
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

    fn unread(&mut self, name: &str, Unread { line, kind, path, field, .. }: Unread) {
        let flag = format!("--field {}", format::shell_word(&field));
        if kind != UnreadKind::Part {
            self.file.unread_field.get_or_insert_with(|| flag.clone());
        }
        if self.unread_paths.len() < MAX_UNREAD_PATHS && self.unread_paths.insert(field) {
            let remark = match kind {
                UnreadKind::Part => "was not read: it is a part whose kind or place is not known".to_owned(),
                UnreadKind::Conversation => {
                    format!("looks like a conversation, but was not read; try {flag}")
                }
                _ => format!("holds reasoning, but was not read; {flag} reads it"),
            };
            self.reporter.warn(&format!("{name}:{line}: {path} {remark}"));
        }
    }

    fn end_input(&mut self, input: &OpenInput, ending: InputEnd) {
        let mut file = std::mem::take(&mut self.file);
        let name = &input.source.name;
        if let Some((number, line, keys)) = &file.unknown {
            let (lack, advice) = match (self.options.fields.is_empty(), &file.unread_field) {
                (true, None) => ("no known text field", "name it with --field".to_owned()),
                (true, Some(flag)) => ("no known text field", format!("name it, as with {flag}")),
                (false, None) => ("no string at --field", "check the path".to_owned()),
                (false, Some(flag)) => ("no string at --field", format!("try {flag}")),
            };
            if file.known_records == 0 {
                self.any_failed = true;
                self.reporter.error(name, *line, &format!("{lack} (keys: {keys}); {advice}"));
            } else {
                let records = count(*number, "record");
                self.reporter
                    .warn(&format!("{name}:{line}: passed over {records} with {lack} (keys: {keys})"));
            }
        }

        let result = match ending {
            InputEnd::Skipped => return self.tally.skipped_files += 1,
            _ if input.is_foreign => {
                self.tally.unread += file.tally.unread;
                return self.tally.skipped_files += 1;
            }
            InputEnd::Failed(error) => Err(error),
            // The last event of a stream may pass for a whole message.
            InputEnd::Complete if input.source.is_replaced && file.has_stream_events => {
                Err(io::Error::other("left as it was"))
            }
            // An error in a record costs that record, but a text is all one.
            InputEnd::Complete
                if input.source.is_replaced
                    && input.format == Some(Format::Text)
                    && file.tally.bad_records > 0 =>
            {
                Err(io::Error::other("left as it was"))
            }
            InputEnd::Complete => file.in_place.finish(input, self.options.keeps_backups()),
        };
        file.tally.files = 1;
        match result {
            Ok(replaced) => {
                file.tally.replaced_files = u64::from(replaced);
                self.any_read |=
                    file.known_records > 0 || file.unknown.is_none() && file.tally.bad_records == 0;
                self.any_failed |= file.tally.bad_records > 0;
            }
            Err(error) => self.input_failed(name, &error, &mut file.tally),
        }
        self.tally.add(&file.tally);
    }

    fn input_failed(&mut self, name: &str, error: &io::Error, tally: &mut Tally) {
        self.any_failed = true;
        self.reporter.file_error(name, error);
        if self.output.is_none() {
            // Nothing was changed after all.
            *tally = Tally { files: 1, bad_records: tally.bad_records, ..Tally::default() };
        }
    }

    pub fn finish(mut self) -> Result<Status> {
        let options = self.options;
        self.reporter.finish();
        if let Some(file) = self.reasoning_file.as_mut().filter(|_| self.any_read) {
            file.clear_stale()?;
        }
        if let Some(mut output) = self.output {
            if options.task == Task::Learn {
                output.write(self.examples.train(options)?.as_bytes())?;
            }
            // A file that exists is worth more than what came of inputs that could not be read.
            let has_content = |path: &Path| path.metadata().is_ok_and(|file| file.len() > 0);
            if self.any_read || !self.any_failed && !options.output_file().is_some_and(has_content) {
                output.finish()?;
            } else if let Some(path) = options.output_file() {
                self.reporter.warn(&format!("{} was not written", path.display()));
            }
        }

        if let Some(mode) = options.clean.filter(|_| !options.quiet) {
            self.reporter.print(self.tally.summary(mode, options).as_bytes());
        } else if let Some(skipped) = self.tally.skipped() {
            self.reporter.warn(&skipped);
        }
        if let Some(hint) = self.tally.prefill_hint().filter(|_| options.task != Task::Learn) {
            self.reporter.warn(&hint);
        }
        if options.stats {
            self.reporter.print(self.tally.stats().as_bytes());
        }
        Ok(match self.reporter.status() {
            Status::Done if options.task == Task::Check && self.tally.has_findings() => Status::Found,
            status => status,
        })
    }
}
