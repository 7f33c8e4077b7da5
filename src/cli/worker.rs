//! Splits or cleans one batch, and renders all that is to be written about it. It does no I/O.

use std::io::Write;

use unthink::internal::json::{self, Splice};
use unthink::internal::records::{Content, Examined, Fault, Frame, Reader, Verdict};
use unthink::train::Example;
use unthink::{Boundary, SpanKind};

use super::args::{InputFormat, OutputFormat};
use super::input::batch::{Batch, OpenInput};
use super::learn;
use super::options::{Options, Task};
use super::render::{self, Place};
use super::tally::Tally;

/// What came of one batch.
#[derive(Default)]
pub struct BatchOutcome {
    /// Results, or the cleaned batch if `changed`.
    pub out: Vec<u8>,
    pub changed: bool,
    pub reasoning: Vec<u8>,
    /// Explanations that go to standard error.
    pub explanations: Vec<u8>,
    /// Each with its line.
    pub problems: Vec<(u64, Problem)>,
    pub known_records: u64,
    pub tally: Tally,
    pub examples: Vec<Example>,
}

pub enum Problem {
    Bad(String),
    /// A record of no known shape, with these keys.
    Unknown(String),
    StreamEvent,
    NoAnswer,
}

pub struct Worker<'o> {
    reader: Reader<'o>,
    renderer: Renderer<'o>,
}

struct Renderer<'o> {
    options: &'o Options,
    has_several_inputs: bool,
    path: String,
    outcome: BatchOutcome,
}

impl<'o> Worker<'o> {
    pub fn new(options: &'o Options) -> Self {
        let has_several_inputs = options.paths.len() > 1;
        let renderer =
            Renderer { options, has_several_inputs, path: String::new(), outcome: BatchOutcome::default() };
        Self { reader: Reader::new(&options.settings), renderer }
    }

    pub fn process(&mut self, input: &OpenInput, batch: &Batch) -> &mut BatchOutcome {
        let mut out = std::mem::take(&mut self.renderer.outcome.out);
        out.clear();
        self.renderer.outcome = BatchOutcome { out, ..BatchOutcome::default() };

        let mut splices = Vec::new();
        for frame in &batch.frames {
            self.record(input, frame, &batch.bytes()[frame.range.clone()], &mut splices);
        }
        let Renderer { options, outcome, .. } = &mut self.renderer;
        outcome.changed = !splices.is_empty() && options.task != Task::Check;
        if outcome.changed {
            json::apply(batch.bytes(), &splices, &mut outcome.out);
        }
        outcome
    }

    fn record(&mut self, input: &OpenInput, frame: &Frame, bytes: &[u8], splices: &mut Vec<Splice>) {
        let renderer = &mut self.renderer;
        let options = renderer.options;
        let is_record = frame.content != Content::Text || options.from == InputFormat::Lines;
        let visit = &mut |examined: &Examined, verdict| {
            renderer.message(examined, verdict, input, frame.line, is_record)
        };
        let report = match frame.content {
            Content::Text => Ok(self.reader.text(bytes, visit)),
            Content::Json(element) => Ok(self.reader.json(bytes, element, visit)),
            Content::Broken(cause) => Err(format!("not valid JSON: {cause}")),
            Content::TooLarge => Err(format!("larger than --max-record ({} bytes)", options.max_record)),
        };
        let outcome = &mut renderer.outcome;
        let report = match report {
            Ok(report) => report,
            Err(cause) => return outcome.problems.push((frame.line, Problem::Bad(cause))),
        };

        splices.extend(report.splices.into_iter().map(|splice| splice.shifted(frame.range.start)));
        outcome.known_records += u64::from(matches!(report.fault, None | Some(Fault::NotUtf8 { .. })));
        let at = |offset: usize, describe: &dyn Fn(usize) -> String| {
            let (line, column) = render::line_and_column(&bytes[..offset]);
            (frame.line + line as u64 - 1, Problem::Bad(describe(column)))
        };
        outcome.problems.extend(report.fault.map(|fault| match fault {
            Fault::Syntax { offset, cause } => {
                at(offset, &|column| format!("not valid JSON: {cause} (column {column})"))
            }
            Fault::NotUtf8 { offset } => {
                at(offset, &|column| format!("byte 0x{:02X} is not UTF-8 (column {column})", bytes[offset]))
            }
            Fault::Unknown { keys } => (frame.line, Problem::Unknown(keys)),
            Fault::StreamEvent => (frame.line, Problem::StreamEvent),
        }));
    }
}

impl Renderer<'_> {
    fn message(
        &mut self,
        examined: &Examined,
        verdict: Option<Verdict>,
        input: &OpenInput,
        line: u64,
        is_record: bool,
    ) {
        let (options, outcome) = (self.options, &mut self.outcome);
        outcome.tally.count(examined, verdict, options.stats);
        if options.task == Task::Learn {
            return outcome.examples.extend(learn::example(examined, &input.source.name));
        }

        self.path.clear();
        if verdict.is_none() || options.task == Task::Check || options.settings.explain {
            examined.write_path(&mut self.path);
        }
        let file = (self.has_several_inputs || input.source.walked).then_some(&*input.source.name);
        let place = Place { file, line: is_record.then_some(line), path: &self.path };
        if options.reasoning_file.is_some() && verdict.is_none_or(|verdict| verdict == Verdict::Changed) {
            let reasoning = examined.reasoning();
            if !reasoning.is_empty() {
                render::line(&reasoning, &mut outcome.reasoning);
            }
        }

        let out = &mut outcome.out;
        match (verdict, options.format) {
            (None, OutputFormat::Pretty) => {
                return render::page::message(examined, &place, options.stdout, out);
            }
            (None, OutputFormat::Json | OutputFormat::Auto) => {
                return render::json::result(examined, &place, out);
            }
            (None, OutputFormat::Reasoning) => render::line(&examined.reasoning(), out),
            (None, OutputFormat::Content) => {
                render::line(&examined.split.content(), out);
                let has_answer = examined.split.spans().iter().any(|span| span.kind == SpanKind::Content);
                if !has_answer && examined.split.boundary() == Some(Boundary::None) {
                    outcome.problems.push((line, Problem::NoAnswer));
                }
            }
            (Some(Verdict::Unchanged | Verdict::Weak(_)), _) => {}
            (Some(_), _) if options.task == Task::Check => {
                let path = if self.path.is_empty() { "." } else { &self.path };
                writeln!(
                    out,
                    "{}:{line}: {path} {} {}",
                    input.source.name,
                    examined.strategy(),
                    examined.confidence()
                )
                .ok();
            }
            (Some(_), _) => {}
        }
        if examined.explanation.is_some() {
            render::page::heading(examined, &place, options.stderr, &mut outcome.explanations);
            render::explain::page(examined, verdict, options.stderr, &mut outcome.explanations);
        }
    }
}
