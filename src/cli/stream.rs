//! `--stream`: reads a live stream, and writes what is due before each read that may block.

use std::io::Read;

use anyhow::Result;
use unthink::Notice;
use unthink::internal::records::Mode;
use unthink::internal::wire::{Framing, Rewrite, Session, Settings, Sink};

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
    let mut reporter = Reporter::new(options);
    let sources = overlap::safe_sources(options, &mut reporter)?;
    let mut run = Run {
        settings: settings(options),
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
    if options.stats {
        run.reporter.print(run.tally.stats().as_bytes());
    }
    Ok(run.reporter.status())
}

fn settings(options: &Options) -> Settings {
    let stream = options.stream.clone().unwrap_or_default();
    Settings {
        splitter: options.settings.splitter.clone(),
        eager: stream.eager,
        max_pending: stream.max_pending,
        max_lead: stream.max_lead,
        framing: match options.from {
            InputFormat::Auto => None,
            InputFormat::Text => Some(Framing::Text),
            InputFormat::Lines => Some(Framing::Lines),
            InputFormat::Json | InputFormat::Jsonl => Some(Framing::JsonLines),
        },
        fields: options.settings.selector.fields.clone(),
        rewrite: options.settings.clean.map(|policy| Rewrite {
            drop: policy.mode == Mode::Drop,
            reasoning_key: options.settings.selector.reasoning_key.clone(),
        }),
        explain: options.settings.explain,
        max_event: options.max_record,
    }
}

struct Run {
    settings: Settings,
    output: MainOutput,
    reasoning_file: Option<ReasoningFile>,
    reporter: Reporter,
    tally: Tally,
}

impl Run {
    fn stream(&mut self, options: &Options, source: &Source) -> Result<()> {
        let mut reader = match gate::open(source, options, None) {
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

        let mut session = Session::new(&self.settings);
        let mut buffer = vec![0; 1 << 16];
        let mut failure = None;
        while !session.is_stopped() {
            match reader.read(&mut buffer).map_err(|error| failure = Some(error)) {
                Ok(0) | Err(()) => break,
                Ok(len) => session.feed(&buffer[..len], &mut pending),
            }
            self.flush(source, &mut pending)?;
        }
        session.finish(&mut pending);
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
                Remark::Warning(warning) => self.reporter.warn(warning),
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
    Warning(&'static str),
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
    noticed: Vec<Notice>,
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
}

impl Sink for Pending {
    fn due(&mut self, choice: usize, reasoning: &str, content: &str) {
        self.tally.reasoning_bytes += reasoning.len() as u64;
        self.tally.content_bytes += content.len() as u64;
        if let Some(live) = &mut self.live {
            live.due(choice, reasoning, content, &mut self.out);
        }
        if let Some(live) = &mut self.reasoning {
            live.due(choice, reasoning, content, &mut self.reasoning_out);
        }
    }

    fn raw(&mut self, bytes: &[u8]) {
        self.out.extend_from_slice(bytes);
    }

    fn notice(&mut self, notice: Notice) {
        if !self.noticed.contains(&notice) {
            self.noticed.push(notice);
            self.remark(Remark::Warning(match notice {
                Notice::PendingLimit => {
                    "a block ran past --max-pending with no closer, so it is given as content"
                }
                Notice::Unclosed => "a block was never closed, so it is given as content; see --unclosed",
                _ => "a closer came with no opener; if the prompt opens the block, use --prefilled",
            }));
        }
    }

    fn error(&mut self, line: u64, cause: &str) {
        self.tally.bad_records += 1;
        self.remark(Remark::Error(line, cause.to_owned()));
    }

    fn log(&mut self, entry: &str) {
        self.remark(Remark::Log(entry.to_owned()));
    }
}
