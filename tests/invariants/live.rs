//! What must hold for a reply that someone waits for, whole or streamed.

use serde_json::{Value, json};
use unthink::formats::{Destination, RecordOptions, Relay, Stream, StreamItem, StreamNotice};
use unthink::{Prefill, Splitter, Unclosed};

use super::records::destinations;

#[derive(Clone, Copy, Debug)]
pub struct Reply<'a> {
    /// Reasoning in a field of its own.
    pub apart: &'a str,
    pub text: &'a str,
    pub finish_reason: &'a str,
}

/// What a client has of a reply.
#[derive(Debug, Default)]
pub struct Received {
    pub reasoning: String,
    pub text: String,
    pub has_late_closer: bool,
    pub leaves_doubt: bool,
}

impl Received {
    fn add(&mut self, message: &Value) {
        self.reasoning += message["reasoning_content"].as_str().unwrap_or_default();
        self.text += message["content"].as_str().unwrap_or_default();
    }
}

pub fn relay_with(options: RecordOptions, destination: Destination) -> Relay {
    Relay::new(&options.clean(destination), None).unwrap()
}

pub fn whole(relay: &Relay, reply: Reply) -> Received {
    let mut message = json!({"role": "assistant", "content": reply.text});
    if !reply.apart.is_empty() {
        message["reasoning_content"] = reply.apart.into();
    }
    let body = json!({"choices": [{"message": message, "finish_reason": reply.finish_reason}]}).to_string();
    let mut received = Received::default();
    let sent = relay.response(body.as_bytes(), |message| received.leaves_doubt |= message.leaves_doubt());
    received.add(&serde_json::from_slice::<Value>(&sent).unwrap()["choices"][0]["message"]);
    received
}

/// The same in deltas of `size` characters.
pub fn streamed(relay: &Relay, reply: Reply, size: usize) -> Received {
    let deltas = |key: &str, text: &str| -> Vec<Value> {
        let characters: Vec<_> = text.chars().collect();
        characters.chunks(size).map(|delta| json!({"delta": {key: String::from_iter(delta)}})).collect()
    };
    let choices = [
        vec![json!({"delta": {"role": "assistant"}})],
        deltas("reasoning_content", reply.apart),
        deltas("content", reply.text),
        vec![json!({"delta": {}, "finish_reason": reply.finish_reason})],
    ];
    let event = |choice| format!("data: {}\n\n", json!({"choices": [choice]}));
    let events: String = choices.concat().into_iter().map(event).collect();

    let mut stream = Stream::new(&relay.stream_options().max_lead(usize::MAX)).unwrap();
    let fed = stream.feed(events.as_bytes()).clone();
    let mut received = Received::default();
    for output in [fed, stream.finish()] {
        for line in str::from_utf8(output.bytes()).unwrap().split('\n').filter(|line| !line.is_empty()) {
            received
                .add(&serde_json::from_str::<Value>(&line["data: ".len()..]).unwrap()["choices"][0]["delta"]);
        }
        let mut items = output.items();
        received.has_late_closer |=
            items.any(|item| matches!(item, StreamItem::Notice(StreamNotice::LateCloser)));
    }
    received
}

/// `bytes` are a reply's text, after its reasoning and a NUL if that is apart. They also choose the options.
pub fn live(bytes: &[u8]) {
    let input = String::from_utf8_lossy(bytes);
    let (apart, text) = input.split_once('\0').unwrap_or(("", &input));
    let choice = bytes.iter().fold(bytes.len(), |sum, &byte| sum.wrapping_mul(31).wrapping_add(byte.into()));
    let reply = Reply { apart, text, finish_reason: ["stop", "stop", "length"][choice % 3] };
    let splitter = match choice / 3 % 8 {
        0 => Splitter::default().prefill(Prefill::Always),
        1 => Splitter::default().unclosed(Unclosed::Reasoning),
        2 => Splitter::default().unclosed(Unclosed::Content),
        3 => Splitter::default().prefill(Prefill::Never),
        _ => Splitter::default().prefill(Prefill::Auto),
    };
    let options = RecordOptions::new(&splitter);
    let destination = destinations()[choice / 24 % 3].clone();
    let relay = relay_with(options.clone(), destination.clone());

    let once = whole(&relay, reply);
    if matches!(destination, Destination::Inline(_)) {
        // An inlined block may hold the answer too, since it went out before that was known.
        agrees(&relay_with(options.clone(), Destination::Nowhere), reply, choice);
    } else {
        agrees(&relay, reply, choice);
    }
    keeps_reasoning_back(reply);

    // The prompt opened a block for the reply, and not for what is left of it.
    if choice / 3 % 8 != 0 && !once.leaves_doubt {
        let twice = whole(&relay, Reply { apart: &once.reasoning, text: &once.text, ..reply });
        assert_eq!(
            (&twice.reasoning, &twice.text),
            (&once.reasoning, &once.text),
            "{destination:?}: {reply:?}"
        );
    }
}

/// A reply has the same answer whole and streamed, unless a late closer is reported.
fn agrees(relay: &Relay, reply: Reply, choice: usize) {
    let answer = whole(relay, reply).text;
    for size in [1, 2 + choice / 72 % 9, usize::MAX] {
        let received = streamed(relay, reply, size);
        assert!(
            received.text == answer || received.has_late_closer,
            "{reply:?} in deltas of {size}, options {}:\nwhole    {answer:?}\nstreamed {:?}",
            choice / 3 % 8,
            received.text,
        );
    }
}

/// Of a block that never closes, a stricter threshold gives no more as the answer.
fn keeps_reasoning_back(reply: Reply) {
    if reply.text.starts_with("<think>") && reply.apart.is_empty() {
        let [loose, strict] = [0.3, 0.99].map(|least| {
            let options = RecordOptions::new(&Splitter::default()).min_probability(least);
            whole(&relay_with(options, Destination::Nowhere), reply).text
        });
        assert!(super::is_within(strict.as_bytes(), loose.as_bytes()), "{reply:?}: {strict:?} and {loose:?}");
    }
}
