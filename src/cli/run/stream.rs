//! `--stream`: reads a live stream, and writes what is due before each read that may block.

use std::io::Read;

use anyhow::Result;
use unthink::formats::{
    FrontEnd, Stream, StreamError, StreamErrorKind, StreamItem, StreamNotice, StreamOptions, StreamOutput,
};

use crate::cli::args::flags::OutputFormat;
use crate::cli::args::options::{Options, Task};
use crate::cli::input::sources::Source;
use crate::cli::input::{format, gate};
use crate::cli::output::main_output::MainOutput;
use crate::cli::output::overlap;
use crate::cli::output::reasoning_file::ReasoningFile;
use crate::cli::report::live::Live;
use crate::cli::report::reporter::Reporter;
use crate::cli::report::stats_page;
use crate::cli::report::tally::Tally;
use crate::cli::status::Status;

pub fn run(options: &Options, settings: &StreamOptions) -> Result<Status> {
    let mut reporter = Reporter::new(options);
    let sources = overlap::safe_sources(options, &mut reporter)?;
    let replaces = sources.iter().any(|source| source.is_replaced);
    let mut run = StreamRun {
        output: MainOutput::open(options)?,
        reasoning_file: ReasoningFile::open(options, replaces)?,
        reporter,
        tally: Tally::default(),
    };
    for source in &sources {
        run.stream(options, settings, source)?;
    }

    run.reporter.finish();
    if let Some(file) = run.reasoning_file.as_mut().filter(|_| run.tally.messages > 0) {
        file.clear_stale()?;
        if replaces {
            file.sync()?;
        }
    }
    let failed = run.reporter.status() == Status::Failed;
    let would_lose_reasoning = run.tally.left_out > 0 && options.output_file().is_some();
    if !(would_lose_reasoning || failed && (replaces || run.tally.messages == 0)) {
        run.output.finish()?;
    }
    run.reporter.print(stats_page::report(&run.tally, options).as_bytes());
    Ok(run.reporter.status())
}

struct StreamRun {
    output: MainOutput,
    reasoning_file: Option<ReasoningFile>,
    reporter: Reporter,
    tally: Tally,
}

impl StreamRun {
    fn stream(&mut self, options: &Options, settings: &StreamOptions, source: &Source) -> Result<()> {
        let mut reader = match gate::open_stream(source, options) {
            Ok(opened) => opened.reader,
            Err(error) => {
                self.reporter.file_error(&source.name, &error);
                return Ok(());
            }
        };
        self.tally.messages += 1;
        let mut pending = Pending {
            live: (options.task == Task::Split).then(|| Live::new(options.format, options.stdout)),
            reasoning: self
                .reasoning_file
                .as_ref()
                .map(|_| Live::new(OutputFormat::Reasoning, options.stdout)),
            shares_screen: options.stdout.terminal && options.stderr.terminal && !options.quiet,
            ..Pending::default()
        };

        let mut stream = Stream::new(settings)?;
        let mut buffer = vec![0; 1 << 16];
        let mut failure = None;
        while !stream.is_stopped() {
            match reader.read(&mut buffer).map_err(|error| failure = Some(error)) {
                Ok(0) | Err(()) => break,
                Ok(len) => pending.take(stream.feed(&buffer[..len])),
            }
            self.flush(source, &mut pending)?;
        }
        pending.take(&stream.finish());
        if let Some(live) = &mut pending.live {
            live.finish(&mut pending.out);
        }
        if let Some(live) = &mut pending.reasoning {
            live.finish(&mut pending.reasoning_out);
        }
        self.flush(source, &mut pending)?;
        if let Some(error) = failure {
            self.reporter.file_error(&source.name, &error);
        }
        if let Some(notice) = pending.noticed.iter().find(|notice| **notice == StreamNotice::LeftOut)
            && options.loses_plain_reasoning()
        {
            pending.tally.left_out += 1;
            match options.output_file() {
                Some(_) => self.reporter.file_error(&source.name, &format::no_place_for_reasoning()),
                None => self.reporter.warn(&FrontEnd::CommandLine.notice(notice)),
            }
        }
        self.tally.add(&pending.tally);
        Ok(())
    }

    fn flush(&mut self, source: &Source, pending: &mut Pending) -> Result<()> {
        if let Some(file) = &mut self.reasoning_file {
            file.write(&pending.reasoning_out)?;
            pending.reasoning_out.clear();
        }
        let mut written = 0;
        for (at, remark) in pending.remarks.drain(..) {
            self.output.write(&pending.out[written..at])?;
            written = at;
            match remark {
                Remark::Error(line, cause) => self.reporter.error(&source.name, line, &cause),
                Remark::Warning(warning) => self.reporter.warn(&warning),
                Remark::Log(entry) => self.reporter.say(&entry),
            }
        }
        self.output.write(&pending.out[written..])?;
        pending.out.clear();
        Ok(())
    }
}

enum Remark {
    Error(u64, String),
    Warning(String),
    Log(String),
}

/// What one read has made due.
#[derive(Default)]
struct Pending {
    live: Option<Live>,
    out: Vec<u8>,
    reasoning: Option<Live>,
    reasoning_out: Vec<u8>,
    /// Each with how much of `out` comes before it.
    remarks: Vec<(usize, Remark)>,
    noticed: Vec<StreamNotice>,
    /// Remarks appear on the same screen as the text, and must not run into a line of it.
    shares_screen: bool,
    tally: Tally,
}

impl Pending {
    fn remark(&mut self, remark: Remark) {
        if let Some(live) = self.live.as_mut().filter(|_| self.shares_screen) {
            live.end_line(&mut self.out);
        }
        self.remarks.push((self.out.len(), remark));
    }

    fn take(&mut self, output: &StreamOutput) {
        self.out.extend_from_slice(output.bytes());
        for item in output.items() {
            match item {
                StreamItem::Text { choice, reasoning, content, .. } => self.due(choice, reasoning, content),
                StreamItem::Notice(notice) if !self.noticed.contains(notice) => {
                    self.noticed.push(notice.clone());
                    if *notice != StreamNotice::LeftOut {
                        self.remark(Remark::Warning(FrontEnd::CommandLine.notice(notice)));
                    }
                }
                StreamItem::Error(error) => {
                    self.tally.bad_records += 1;
                    self.remark(Remark::Error(error.line, with_advice(error)));
                }
                StreamItem::Log(entry) => self.remark(Remark::Log(entry.to_owned())),
                _ => {}
            }
        }
    }

    fn due(&mut self, choice: usize, reasoning: &str, content: &str) {
        self.tally.stats.reasoning_bytes += reasoning.len() as u64;
        self.tally.stats.content_bytes += content.len() as u64;
        if let Some(live) = &mut self.live {
            live.due(choice, reasoning, content, &mut self.out);
        }
        if let Some(live) = &mut self.reasoning {
            live.due(choice, reasoning, content, &mut self.reasoning_out);
        }
    }
}

fn with_advice(error: &StreamError) -> String {
    match error.kind {
        StreamErrorKind::NotJson(_) | StreamErrorKind::StrayLine => {
            format!("{error} (for raw text, use --from text)")
        }
        StreamErrorKind::NoText(_) => format!("{error}; name it with --field"),
        StreamErrorKind::TooLarge(limit) => format!("an event is larger than --max-record ({limit} bytes)"),
        _ => error.to_string(),
    }
}
