//! Chat exports and data sets: bytes, to records, to messages, to spans, and back to bytes.

mod abridge;
mod clean;
mod details;
mod examined;
mod flat_copy;
mod frame;
mod message;
mod policy;
mod shapes;
mod sniff;
mod text;

use crate::Splitter;
use crate::json::{Editor, Splice, Tape, Value};
use crate::splitter::Scope;
use examined::Apart;
pub use examined::Examined;
pub use frame::{Content, Format, Frame, Framer};
use message::{Home, Message};
pub use policy::{Mode, Policy, Verdict};
pub use shapes::{Recognised, Selector};
pub use sniff::{Sniffed, Sniffer};
use text::{Decoder, Source, Text};

/// What is to be done with each message.
#[derive(Clone, Debug)]
pub struct Settings {
    pub splitter: Splitter,
    pub selector: Selector,
    pub clean: Option<Policy>,
    pub explain: bool,
    /// The caller reads text only through the `write_` methods of [`Examined`], so most need not be decoded.
    pub raw_text: bool,
}

/// What came of one record.
#[derive(Debug, Default)]
pub struct Report {
    /// The changes that clean it, in order.
    pub splices: Vec<Splice>,
    pub fault: Option<Fault>,
}

#[derive(Debug, PartialEq)]
pub enum Fault {
    Syntax {
        offset: usize,
        cause: &'static str,
    },
    /// The record was read all the same.
    NotUtf8 {
        offset: usize,
    },
    Unknown {
        keys: String,
    },
    StreamEvent,
}

/// Reads records one at a time, reusing its memory.
pub struct Reader<'s> {
    tape: Tape,
    messages: MessageReader<'s>,
}

struct MessageReader<'s> {
    settings: &'s Settings,
    decoder: Decoder,
    editor: Editor,
}

/// Receives each message, and under `--clean` what was decided about it.
pub type Visit<'v> = &'v mut dyn FnMut(&Examined, Option<Verdict>);

impl<'s> Reader<'s> {
    pub fn new(settings: &'s Settings) -> Self {
        let (tape, decoder, editor) = Default::default();
        Self { tape, messages: MessageReader { settings, decoder, editor } }
    }

    /// Reads `bytes` as one message.
    pub fn text(&mut self, bytes: &[u8], visit: Visit) -> Report {
        let settings = self.messages.settings;
        let (source, fault) = source(bytes, false);
        let text = self.messages.decoder.decode(source, std::iter::once(0..bytes.len()));
        let examined = examine(settings, text, &[], None);
        let mut splices = Vec::new();
        let verdict =
            settings.clean.map(|policy| clean::text(&examined, policy, &settings.splitter, &mut splices));
        visit(&examined, verdict);
        Report { splices, fault }
    }

    /// Reads `bytes` as one JSON value. `element` is its index in a top-level array.
    pub fn json(&mut self, bytes: &[u8], element: Option<usize>, visit: Visit) -> Report {
        let document = match self.tape.parse(bytes) {
            Ok(document) => document,
            Err(error) => {
                let fault = Fault::Syntax { offset: error.offset, cause: error.cause };
                return Report { splices: Vec::new(), fault: Some(fault) };
            }
        };
        let root = document.root();
        let (source, mut fault) = source(bytes, true);
        let messages = &mut self.messages;
        let mut anything_to_tell = false;
        let recognised =
            shapes::find_messages(root, element, &messages.settings.selector, &mut |record, message| {
                messages.read(source, &message, record, element, &mut |examined, verdict| {
                    // A copy speaks only when it differs from the messages that it should repeat.
                    let tells = verdict.is_some_and(|verdict| verdict != Verdict::Unchanged);
                    if !message.is_copy || tells && !anything_to_tell {
                        visit(examined, verdict);
                    }
                    anything_to_tell |= tells && !message.is_copy;
                });
            });
        match recognised {
            Recognised::Known => {}
            Recognised::StreamEvent => fault = Some(Fault::StreamEvent),
            Recognised::Unknown => {
                let first = root.children().next().filter(|first| first.key().is_none());
                fault = Some(Fault::Unknown { keys: first.unwrap_or(root).key_list() });
            }
        }
        let mut splices = Vec::new();
        if !messages.editor.is_empty() {
            messages.editor.finish(root, &mut splices);
        }
        Report { splices, fault }
    }
}

impl MessageReader<'_> {
    fn read<'d>(
        &mut self,
        source: Source,
        message: &Message<'d>,
        record: Value<'d>,
        element: Option<usize>,
        visit: Visit,
    ) {
        let settings = self.settings;
        if message.is_copy && settings.clean.is_none() {
            return;
        }
        let apart = apart(message, source, &mut self.decoder);
        let mut finish = |mut examined: Examined| {
            examined.element = element;
            let verdict = settings.clean.map(|policy| {
                clean::message(&examined, message, policy, &settings.splitter, &mut self.editor)
            });
            visit(&examined, verdict);
        };

        if let [string] = message.texts[..]
            && settings.raw_text
            && apart.is_empty()
            && is_copyable(message, source)
            && let Some(gaps) = abridge::skippable(&settings.splitter.rules, string)
        {
            let skips_tail = !gaps[1].is_empty();
            let text = self.decoder.decode_around(source, string.inner_range(), gaps);
            let examined = examine(settings, text, &[], Some((message, record)));
            if abridge::holds(&examined.split, text.first_piece_len(), skips_tail) {
                return finish(examined);
            }
        }
        let text = self.decoder.decode(source, message.texts.iter().map(|string| string.inner_range()));
        finish(examine(settings, text, &apart, Some((message, record))));
    }
}

fn source(bytes: &[u8], escaped: bool) -> (Source<'_>, Option<Fault>) {
    let fault =
        simdutf8::compat::from_utf8(bytes).err().map(|error| Fault::NotUtf8 { offset: error.valid_up_to() });
    (Source { bytes, escaped, valid_utf8: fault.is_none() }, fault)
}

fn examine<'a, 'd: 'a>(
    settings: &'a Settings,
    text: Text<'a>,
    apart: &'a [Apart<'a>],
    place: Option<(&Message<'d>, Value<'d>)>,
) -> Examined<'a> {
    let scope = if apart.is_empty() { Scope::Message } else { Scope::Answer };
    let (split, explanation) = settings.splitter.split_in(text.decoded, scope.into(), settings.explain);
    let message = place.map(|(message, _)| message);
    let at_home = message.is_some_and(|message| matches!(message.home, Home::Details))
        && details::is_all_details(&split, &settings.splitter);
    let copyable = message.is_some_and(|message| is_copyable(message, text.source));
    let place = place.map(|(message, record)| (message.place(), record));
    Examined { split, explanation, text, apart, place, element: None, at_home, copyable }
}

fn is_copyable(message: &Message, source: Source) -> bool {
    let mut strings = message.texts.iter().chain(message.native.iter().map(|native| &native.text));
    source.valid_utf8 && !strings.any(|string| string.escapes().lone_surrogate)
}

/// The message's native reasoning, each piece trimmed and none repeated.
fn apart<'a>(message: &Message, source: Source<'a>, decoder: &mut Decoder) -> Vec<Apart<'a>> {
    /// Mirrors follow what they repeat closely; comparing with every piece would take quadratic time.
    const COMPARED: usize = 64;

    let mut pieces: Vec<Apart> = Vec::new();
    for (index, native) in message.native.iter().enumerate() {
        let range = native.text.inner_range();
        let text = decoder.decode(source, std::iter::once(range.clone()));
        let trimmed = text.decoded.trim();
        let repeats = || pieces.iter().take(COMPARED).any(|piece| piece.text.contains(trimmed));
        if trimmed.is_empty() || native.may_repeat && index < COMPARED * COMPARED && repeats() {
            continue;
        }
        let start = text.decoded.len() - text.decoded.trim_start().len();
        let (mut cursor, mut lead, mut len) = (text.cursor(), 0, 0);
        cursor.for_each_raw(0..start, |_, raw| lead = raw.len());
        cursor.for_each_raw(start..start + trimmed.len(), |_, raw| len = raw.len());
        pieces.push(Apart { text: trimmed.to_owned(), raw: &source.bytes[range][lead..lead + len] });
    }
    pieces
}
