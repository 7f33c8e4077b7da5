//! Reads the inputs, in order, as batches of whole records.

use std::io;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;

use unthink::formats::Framer;

use super::batch::{Batch, InputEnd, OpenInput};
use super::format::{self, InputKind, Lookahead};
use super::gate;
use super::sources::Source;
use crate::cli::options::{Options, Task};
use crate::cli::storage::{ByteStream, Decoded, Storage};

struct Current {
    input: Arc<OpenInput>,
    reader: ByteStream,
    framer: Framer,
    ended: bool,
}

pub struct Batches<'o> {
    options: &'o Options,
    sources: std::vec::IntoIter<Source>,
    progress: Arc<AtomicU64>,
    current: Option<Current>,
    /// The start of a record that the last batch did not finish.
    carry: Vec<u8>,
}

impl<'o> Batches<'o> {
    pub fn new(options: &'o Options, sources: Vec<Source>, progress: Arc<AtomicU64>) -> Self {
        Self { options, sources: sources.into_iter(), progress, current: None, carry: Vec::new() }
    }

    /// Fills `batch` as soon as there is anything whole to put in it, and says which input it is from.
    pub fn next(&mut self, batch: &mut Batch) -> Option<Arc<OpenInput>> {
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
                        return Some(Arc::new(OpenInput {
                            source,
                            storage: Storage::default(),
                            format: None,
                            is_foreign: false,
                        }));
                    }
                }
            }
        };

        let input = Arc::clone(&current.input);
        let is_replaced = input.source.is_replaced;
        let passes_rest_on = self.options.task == Task::Clean && !is_replaced;
        loop {
            let done = current.framer.frame(&batch.buffer[..batch.len], current.ended, &mut batch.frames);
            if current.ended || current.framer.is_spent() && !passes_rest_on {
                let refused = || InputEnd::Failed(io::Error::other("left as it was"));
                batch.ending =
                    Some(if current.ended || !is_replaced { InputEnd::Complete } else { refused() });
                break;
            }
            if done > 0 || !batch.frames.is_empty() {
                self.carry.extend_from_slice(&batch.bytes()[done..]);
                batch.len = done;
                self.current = Some(current);
                break;
            }
            match batch.read(&mut current.reader) {
                Ok(ended) => current.ended = ended,
                Err(error) => {
                    batch.ending = Some(InputEnd::Failed(error));
                    break;
                }
            }
        }
        Some(input)
    }

    fn open(&self, source: &Source, batch: &mut Batch) -> Result<Current, InputEnd> {
        let opened = gate::open(source, self.options, Some(Arc::clone(&self.progress)));
        let Decoded { mut reader, storage } = opened.map_err(InputEnd::Failed)?;
        let mut start = Lookahead { reader: &mut reader, batch, ended: false };
        let decision = format::decide(source, self.options, &mut start).map_err(InputEnd::Failed)?;
        let InputKind { format, is_foreign } = decision.ok_or(InputEnd::Skipped)?;
        let framer = Framer::new(format, &self.options.records);
        let ended = start.ended;
        Ok(Current {
            input: Arc::new(OpenInput { source: source.clone(), storage, format: Some(format), is_foreign }),
            reader,
            framer,
            ended,
        })
    }
}
