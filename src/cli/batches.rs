//! Reads the inputs, in order, as batches of whole records.

use std::io::{self, Read};
use std::sync::Arc;
use std::sync::atomic::AtomicU64;

use unthink::internal::records::{Format, Frame, Framer, Mode, Sniffed, Sniffer};

use super::args::InputFormat;
use super::input::{self, Form};
use super::options::{Options, Task};
use super::sources::{Source, Sources};

/// Small enough that a batch and its output stay in a core's cache.
const READ_SIZE: usize = 1 << 18;

/// An input that is being read.
#[derive(Debug)]
pub struct Input {
    pub source: Source,
    pub form: Form,
}

pub enum Ending {
    Complete,
    /// A file in a directory that holds nothing known.
    Skipped,
    Failed(io::Error),
}

/// Part of one input. Its bytes are whole records and what lies between them.
#[derive(Default)]
pub struct Batch {
    /// Longer than what has been read, so that it need not be zeroed for each read.
    buffer: Vec<u8>,
    len: usize,
    pub frames: Vec<Frame>,
    /// Set on an input's last batch.
    pub ending: Option<Ending>,
}

impl Batch {
    pub fn bytes(&self) -> &[u8] {
        &self.buffer[..self.len]
    }

    fn reset(&mut self, start: &[u8]) {
        if self.buffer.len() > READ_SIZE * 16 {
            self.buffer = Vec::new();
        }
        (self.len, self.ending) = (0, None);
        self.frames.clear();
        self.room(start.len())[..start.len()].copy_from_slice(start);
        self.len = start.len();
    }

    fn room(&mut self, wanted: usize) -> &mut [u8] {
        let end = self.len + wanted;
        if self.buffer.capacity() < end {
            // Doubling could take twice the memory that --max-record allows.
            self.buffer.reserve_exact(end + end / 4 - self.buffer.len());
        }
        if self.buffer.len() < end {
            self.buffer.resize(end, 0);
        }
        &mut self.buffer[self.len..end]
    }

    /// Reads once, and says whether the input has ended.
    fn read(&mut self, reader: &mut dyn Read, size: &mut usize) -> io::Result<bool> {
        let len = reader.read(self.room(*size))?;
        self.len += len;
        // Most runs read one short reply, and should not pay for a large buffer.
        if len * 2 >= *size {
            *size = READ_SIZE.min(*size * 4);
        }
        Ok(len == 0)
    }
}

struct Current {
    input: Arc<Input>,
    reader: Box<dyn Read + Send>,
    framer: Framer,
    ended: bool,
}

pub struct Batches<'o> {
    options: &'o Options,
    sources: std::vec::IntoIter<Source>,
    replaces: bool,
    progress: Arc<AtomicU64>,
    current: Option<Current>,
    /// The start of a record that the last batch did not finish.
    carry: Vec<u8>,
    read_size: usize,
}

impl<'o> Batches<'o> {
    pub fn new(options: &'o Options, sources: Sources, progress: Arc<AtomicU64>) -> Self {
        let replaces = options.in_place() || sources.overwrites_input;
        Self {
            options,
            sources: sources.list.into_iter(),
            replaces,
            progress,
            current: None,
            carry: Vec::new(),
            read_size: 8192,
        }
    }

    /// Fills `batch` as soon as there is anything whole to put in it, and says which input it is from.
    pub fn next(&mut self, batch: &mut Batch) -> Option<Arc<Input>> {
        batch.reset(&self.carry);
        self.carry.clear();
        let mut current = match self.current.take() {
            Some(current) => current,
            None => {
                let source = self.sources.next()?;
                match self.open(&source, batch) {
                    Ok(current) => current,
                    Err(ending) => {
                        (batch.len, batch.ending) = (0, Some(ending));
                        return Some(Arc::new(Input { source, form: Form::default() }));
                    }
                }
            }
        };

        let input = Arc::clone(&current.input);
        let passes_rest_on = self.options.task == Task::Clean && !self.replaces;
        loop {
            let done = current.framer.frame(&batch.buffer[..batch.len], current.ended, &mut batch.frames);
            if current.ended || current.framer.is_spent() && !passes_rest_on {
                let refused = || Ending::Failed(io::Error::other("left as it was"));
                batch.ending =
                    Some(if current.ended || !self.replaces { Ending::Complete } else { refused() });
                break;
            }
            if done > 0 || !batch.frames.is_empty() {
                self.carry.extend_from_slice(&batch.bytes()[done..]);
                batch.len = done;
                self.current = Some(current);
                break;
            }
            match batch.read(&mut current.reader, &mut self.read_size) {
                Ok(ended) => current.ended = ended,
                Err(error) => {
                    batch.ending = Some(Ending::Failed(error));
                    break;
                }
            }
        }
        Some(input)
    }

    fn open(&mut self, source: &Source, batch: &mut Batch) -> Result<Current, Ending> {
        let options = self.options;
        let refuse = |cause: String| Ending::Failed(io::Error::other(cause));
        if options.in_place() && source.path.as_ref().is_some_and(|path| path.exists() && !path.is_file()) {
            return Err(refuse("--in-place can replace only a regular file".to_owned()));
        }
        let opened = input::open(source.path.as_deref(), Some(Arc::clone(&self.progress)));
        let input::Opened { mut reader, form } = opened.map_err(Ending::Failed)?;

        let given = match options.from {
            InputFormat::Auto => source
                .format()
                .filter(|&format| format == Format::Text && options.settings.selector.fields.is_empty()),
            InputFormat::Text => Some(Format::Text),
            InputFormat::Lines => Some(Format::Lines),
            InputFormat::Json => Some(Format::Json),
            InputFormat::Jsonl => Some(Format::JsonLines),
        };
        let mut ended = false;
        let format = match given {
            Some(format) if !source.walked => format,
            _ => {
                let mut sniffer = Sniffer::new(&self.options.settings.selector, options.max_record);
                let sniffed = loop {
                    match batch.read(&mut reader, &mut self.read_size) {
                        Ok(now) => ended = now,
                        Err(error) => return Err(Ending::Failed(error)),
                    }
                    if let Some(sniffed) = sniffer.sniff(batch.bytes(), ended) {
                        break sniffed;
                    }
                };
                let named = source.format().filter(|&format| format != Format::Text);
                match sniffed {
                    Sniffed::Records => given.or(named).unwrap_or(Format::Json),
                    _ if source.walked => return Err(Ending::Skipped),
                    Sniffed::Stream => return Err(refuse(stream_advice(self.options, source))),
                    Sniffed::Text if options.settings.selector.fields.is_empty() => {
                        named.unwrap_or(Format::Text)
                    }
                    Sniffed::Text if named.is_none() && !is_like_json(batch.bytes()) => Format::Text,
                    Sniffed::Text | Sniffed::UnknownRecords => named.unwrap_or(Format::Json),
                }
            }
        };
        let moves = self.options.settings.clean.is_some_and(|policy| policy.mode == Mode::Move);
        if moves && self.replaces && matches!(format, Format::Text | Format::Lines) {
            return Err(refuse(
                "plain text has no place to move reasoning to; use --clean=drop or --clean=inline".to_owned(),
            ));
        }
        let input = Arc::new(Input { source: source.clone(), form });
        Ok(Current { input, reader, framer: Framer::new(format, options.max_record), ended })
    }
}

fn is_like_json(bytes: &[u8]) -> bool {
    matches!(bytes.trim_ascii_start(), [] | [b'{', ..])
}

pub fn stream_advice(options: &Options, source: &Source) -> String {
    let clean = match options.settings.clean.map(|policy| policy.mode) {
        None => "",
        Some(Mode::Drop) => " --clean=drop",
        Some(Mode::Move | Mode::Inline) => " --clean",
    };
    let path = source.path.as_ref().map_or(String::new(), |_| format!(" {}", shell_word(&source.name)));
    format!("this is a recorded stream, not whole messages. Try: unthink --stream{clean}{path}")
}

fn shell_word(word: &str) -> String {
    let is_plain = !word.is_empty() && word.chars().all(|c| c.is_alphanumeric() || "-_=./,:".contains(c));
    if is_plain { word.to_owned() } else { format!("'{}'", word.replace('\'', r"'\''")) }
}
