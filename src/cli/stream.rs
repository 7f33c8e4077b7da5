//! `--stream`: reads a live stream, and writes what is due before each read that may block.

use std::io::Read;

use anyhow::{Context, Result};
use unthink::Notice;
use unthink::formats::{
    Stream, StreamError, StreamErrorKind, StreamInput, StreamItem, StreamNotice, StreamOptions, StreamOutput,
};

use super::args::{InputFormat, OutputFormat};
use super::input::gate;
use super::input::sources::Source;
use super::options::{Options, Task};
use super::output::main_output::MainOutput;
use super::output::reasoning_file::ReasoningFile;
use super::overlap;
use super::render::live::Live;
use super::report::Reporter;
use super::status::Status;
use super::tally::Tally;

pub fn run(options: &Options) -> Result<Status> {
    let settings = stream_options(options)?;
    let mut reporter = Reporter::new(options);
    let sources = overlap::safe_sources(options, &mut reporter)?;
    let mut run = StreamRun {
        settings,
        output: MainOutput::open(options)?,
        reasoning_file: options.reasoning_file.as_deref().map(ReasoningFile::create).transpose()?,
        reporter,
        tally: Tally::default(),
    };
    for source in &sources {
        run.stream(options, source)?;
    }

    run.reporter.finish();
    if let Some(file) = run.reasoning_file.as_mut().filter(|_| run.tally.messages > 0) {
        file.clear_stale()?;
    }
    let failed = run.reporter.status() == Status::Failed;
    if !(failed && (sources.iter().any(|source| source.is_replaced) || run.tally.messages == 0)) {
        run.output.finish()?;
    }
    run.reporter.print(super::stats::report(&run.tally, options).as_bytes());
    Ok(run.reporter.status())
}

fn stream_options(options: &Options) -> Result<StreamOptions> {
    let flags = options.stream.clone().unwrap_or_default();
    let mut stream = StreamOptions::new(&options.splitter)
        .eager(flags.eager)
        .max_event(options.max_record)
        .explain(options.explain);
    stream = flags.max_pending.into_iter().fold(stream, StreamOptions::max_pending);
    stream = flags.max_lead.into_iter().fold(stream, StreamOptions::max_lead);
    stream = options.fields.iter().cloned().fold(stream, StreamOptions::field);
    if let Some(name) = flags.protocol {
        stream = stream.protocol(name.parse().context("--protocol")?);
    }
    stream = match options.from {
        InputFormat::Text => stream.input(StreamInput::Text),
        InputFormat::Lines => stream.input(StreamInput::Lines),
        InputFormat::Json | InputFormat::Jsonl => stream.input(StreamInput::Json),
        _ => stream,
    };
    stream = options.destination.iter().cloned().fold(stream, StreamOptions::clean);
    Ok(stream)
}

struct StreamRun {
    settings: StreamOptions,
    output: MainOutput,
    reasoning_file: Option<ReasoningFile>,
    reporter: Reporter,
    tally: Tally,
}

impl StreamRun {
    fn stream(&mut self, options: &Options, source: &Source) -> Result<()> {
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

        let mut stream = Stream::new(&self.settings)?;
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
        pending.live.iter_mut().for_each(|live| live.finish(&mut pending.out));
        pending.reasoning.iter_mut().for_each(|live| live.finish(&mut pending.reasoning_out));
        self.flush(source, &mut pending)?;
        failure.inspect(|error| self.reporter.file_error(&source.name, error));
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
                    warning(notice).into_iter().for_each(|words| self.remark(Remark::Warning(words)));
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

fn warning(notice: &StreamNotice) -> Option<String> {
    let words = match notice {
        StreamNotice::Split(Notice::PendingLimit) => {
            "a block ran past --max-pending with no closer, so it is given as content"
        }
        StreamNotice::Split(Notice::CloserWithoutOpener) => {
            "a closer came with no opener; if the prompt opens the block, use --prefilled"
        }
        StreamNotice::Split(Notice::Unclosed) => {
            "the text ended inside a block, which is given as content; --unclosed reasoning makes it reasoning"
        }
        StreamNotice::NoAnswer => {
            "the reply has neither text nor a tool call, and its reasoning was dropped, so nothing is left of it"
        }
        StreamNotice::Withheld(reason) => return Some(format!("the provider stopped the reply: {reason}")),
        _ => return None,
    };
    Some(words.to_owned())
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
