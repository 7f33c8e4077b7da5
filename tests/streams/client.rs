//! A strict client, which puts a stream together with no splitting of its own.

use serde_json::Value;

#[derive(Debug, Default, PartialEq)]
pub struct Assembled {
    /// What was outside the text.
    pub reasoning: String,
    pub text: String,
    pub calls: usize,
}

const REASONING: [&str; 9] = [
    "/choices/0/delta/reasoning_content",
    "/choices/0/delta/reasoning",
    "/choices/0/delta/thinking",
    "/choices/0/reasoning",
    "/choices/0/thinking",
    "/message/thinking",
    "/reasoning",
    "/thinking",
    "/delta/thinking",
];
const NESTED_REASONING: [&str; 3] = [
    "/delta/content/text",
    "/delta/message/content/thinking",
    "/contentBlockDelta/delta/reasoningContent/text",
];
const TEXT: [&str; 7] = [
    "/choices/0/delta/content",
    "/choices/0/text",
    "/message/content",
    "/content",
    "/delta/text",
    "/delta/message/content/text",
    "/contentBlockDelta/delta/text",
];

fn events(stream: &str) -> Vec<Value> {
    if stream.starts_with('[') {
        return serde_json::from_str(stream).expect(stream);
    }
    let mut name = None;
    let event = |line: &str| {
        if let Some(found) = line.strip_prefix("event: ") {
            name = Some(found.to_owned());
            return None;
        }
        let data = Some(line.trim_start_matches("data: ")).filter(|data| !matches!(*data, "" | "[DONE]"))?;
        let event: Value = serde_json::from_str(data).expect(data);
        assert!(name.take().is_none_or(|name| name == kind(&event)), "{data}");
        Some(event)
    };
    stream.lines().filter_map(event).collect()
}

fn kind(event: &Value) -> &str {
    event["type"].as_str().or(event["event_type"].as_str()).unwrap_or("")
}

fn joined(event: &Value, pointers: &[&str]) -> String {
    pointers.iter().filter_map(|pointer| event.pointer(pointer)?.as_str()).collect()
}

/// An event's reasoning and text.
fn sides(event: &Value) -> (String, String) {
    if let Some(parts) = event.pointer("/candidates/0/content/parts").and_then(Value::as_array) {
        assert!(!parts.is_empty() && parts.iter().all(|part| part["text"] != ""), "{event}");
        let side = |thought: bool| {
            parts
                .iter()
                .filter(|part| (part["thought"] == true) == thought)
                .map(|part| joined(part, &["/text"]))
                .collect()
        };
        return (side(true), side(false));
    }
    match event["delta"].as_str() {
        Some(delta) if kind(event).contains("reasoning") => (delta.to_owned(), String::new()),
        Some(delta) => (String::new(), delta.to_owned()),
        None => (joined(event, &REASONING) + &joined(event, &NESTED_REASONING), joined(event, &TEXT)),
    }
}

pub fn assemble(stream: &str) -> Assembled {
    let (events, mut message) = (events(stream), Assembled::default());
    for event in &events {
        let (reasoning, text) = sides(event);
        assert!(reasoning.is_empty() || text.is_empty(), "reasoning and text share {event}");
        assert!(message.calls == 0 || reasoning.is_empty(), "reasoning after a call: {stream}");
        message.reasoning += &reasoning;
        message.text += &text;
        let is_repeat = kind(event).starts_with("response.") && kind(event) != "response.output_item.added";
        message.calls += usize::from(!is_repeat && event.to_string().contains(r#"ame":"f""#));
    }
    let roles =
        events.iter().enumerate().filter(|(_, event)| event.pointer("/choices/0/delta/role").is_some());
    assert!(roles.into_iter().all(|(position, _)| position == 0), "{stream}");
    check_blocks(&events, stream);
    check_response(&events, &message, stream);
    message
}

/// Each block starts, says something and stops, and they are numbered from 0. Only Responses' may overlap.
fn check_blocks(events: &[Value], stream: &str) {
    let (mut started, mut open) = (0, Vec::<(&Value, bool)>::new());
    for event in events {
        let bedrock =
            event.as_object().and_then(|event| event.iter().find(|(key, _)| key.starts_with("contentBlock")));
        let (kind, id) = match bedrock {
            Some((key, body)) => (key.to_lowercase(), &body["contentBlockIndex"]),
            None => {
                let id = ["output_index", "index", "id"].iter().find_map(|key| event.get(key));
                (kind(event).to_owned(), id.unwrap_or(&Value::Null))
            }
        };
        if id.is_null() || kind.is_empty() || kind.starts_with("tool-") || kind.starts_with("message-") {
            continue;
        }
        if kind.ends_with("start") || kind.ends_with("item.added") || bedrock.is_some() && open.is_empty() {
            assert!(open.is_empty() || kind.starts_with("response."), "{event} in {stream}");
            assert!(id.is_string() || *id == started, "{event} in {stream}");
            open.push((id, event.to_string().contains(r#""f""#)));
            started += 1;
        }
        let at = open.iter().position(|&(open, _)| open == id).expect(stream);
        open[at].1 |= sides(event) != Default::default();
        if kind.ends_with("stop") || kind.ends_with("-end") || kind.ends_with("item.done") {
            assert!(open.remove(at).1, "an empty block in {stream}");
        }
    }
    assert_eq!(open, [], "{stream}");
}

/// The closing events of Responses repeat what the deltas said.
fn check_response(events: &[Value], message: &Assembled, stream: &str) {
    let Some(output) = events.last().and_then(|event| event.pointer("/response/output")) else { return };
    assert!(events.iter().enumerate().all(|(number, event)| event["sequence_number"] == number), "{stream}");
    let mut by_item: Vec<_> = events.iter().collect();
    by_item.sort_by_key(|event| event["output_index"].as_u64());
    let of = |wanted: &'static str| by_item.iter().copied().filter(move |event| kind(event) == wanted);
    assert_eq!(
        *output,
        of("response.output_item.done").map(|event| event["item"].clone()).collect::<Value>()
    );

    let parts: Vec<_> =
        output.as_array().unwrap().iter().filter_map(|item| item["content"].as_array()).flatten().collect();
    assert_eq!(parts, of("response.content_part.done").map(|event| &event["part"]).collect::<Vec<_>>());
    for (part_type, done, said) in [
        ("output_text", "response.output_text.done", &message.text),
        ("reasoning_text", "response.reasoning_text.done", &message.reasoning),
    ] {
        let text = |object: &Value| joined(object, &["/text"]);
        assert_eq!(
            parts.iter().filter(|part| part["type"] == part_type).map(|part| text(part)).collect::<String>(),
            *said
        );
        assert_eq!(of(done).map(text).collect::<String>(), *said);
    }
}
