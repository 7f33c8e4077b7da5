//! One reply, as each provider would stream it and as it would send it whole.

use serde_json::{Value, json};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum End {
    Natural,
    TokenLimit,
    ToolCall,
}

#[derive(Clone, Debug)]
pub struct Reply {
    /// The deltas of the reasoning that the server keeps apart, and of the text.
    pub apart: Vec<String>,
    pub text: Vec<String>,
    pub end: End,
}

pub struct Provider {
    pub name: &'static str,
    pub events: fn(&Reply) -> Vec<Value>,
    pub frame: fn(&[Value]) -> String,
    pub whole: fn(&Reply) -> Value,
    pub has_tools: bool,
}

pub const PROVIDERS: [Provider; 12] = [
    Provider { name: "chat", events: chat, frame: data_then_done, whole: whole_chat, has_tools: true },
    Provider {
        name: "completions",
        events: completions,
        frame: data_then_done,
        whole: whole_completion,
        has_tools: false,
    },
    Provider { name: "llama.cpp", events: llama_cpp, frame: data, whole: whole_llama_cpp, has_tools: false },
    Provider { name: "ollama", events: ollama, frame: lines, whole: whole_ollama, has_tools: true },
    Provider { name: "anthropic", events: anthropic, frame: named, whole: whole_anthropic, has_tools: true },
    Provider { name: "responses", events: responses, frame: named, whole: whole_response, has_tools: true },
    Provider { name: "gemini", events: gemini, frame: data, whole: whole_gemini, has_tools: true },
    Provider { name: "gemini", events: gemini, frame: array, whole: whole_gemini, has_tools: true },
    Provider {
        name: "interactions",
        events: interactions,
        frame: named,
        whole: whole_interaction,
        has_tools: true,
    },
    Provider { name: "bedrock", events: bedrock, frame: lines, whole: whole_bedrock, has_tools: true },
    Provider { name: "cohere", events: cohere, frame: named, whole: whole_cohere, has_tools: true },
    Provider { name: "vercel", events: vercel, frame: data_then_done, whole: whole_vercel, has_tools: true },
];

fn data(events: &[Value]) -> String {
    events.iter().map(|event| format!("data: {event}\r\n\r\n")).collect()
}

fn data_then_done(events: &[Value]) -> String {
    data(events) + "data: [DONE]\r\n\r\n"
}

fn named(events: &[Value]) -> String {
    let name = |event: &Value| event["type"].as_str().or(event["event_type"].as_str()).unwrap().to_owned();
    events.iter().map(|event| format!("event: {}\ndata: {event}\n\n", name(event))).collect()
}

fn lines(events: &[Value]) -> String {
    events.iter().map(|event| format!("{event}\n")).collect()
}

fn array(events: &[Value]) -> String {
    format!("[{}\n]", events.iter().map(|event| format!("{event:#}")).collect::<Vec<_>>().join("\n,\r\n"))
}

#[derive(Clone, Copy, PartialEq)]
enum Run {
    Reasoning,
    Text,
    Call,
}

impl Reply {
    /// The runs that it has, each with its deltas.
    fn runs(&self) -> impl Iterator<Item = (usize, (Run, &[String]))> {
        let texts = [(Run::Reasoning, &self.apart[..]), (Run::Text, &self.text[..])];
        let call = (self.end == End::ToolCall).then_some((Run::Call, &[][..]));
        texts.into_iter().filter(|(_, deltas)| !deltas.is_empty()).chain(call).enumerate()
    }

    /// Something for each delta, and for the call.
    fn deltas(&self, each: impl Fn(Run, &str) -> Value) -> Vec<Value> {
        let run = |(_, (run, deltas)): (usize, (Run, &[String]))| match run {
            Run::Call => vec![each(run, "")],
            _ => deltas.iter().map(|delta| each(run, delta)).collect(),
        };
        self.runs().flat_map(run).collect()
    }

    /// Something for each run.
    fn parts(&self, each: impl Fn(Run, &str) -> Value) -> Vec<Value> {
        self.runs().map(|(_, (run, deltas))| each(run, &deltas.concat())).collect()
    }

    fn reason(&self, names: [&'static str; 3]) -> &'static str {
        names[self.end as usize]
    }
}

fn merged(objects: impl IntoIterator<Item = Value>) -> Value {
    Value::Object(objects.into_iter().flat_map(|object| object.as_object().unwrap().clone()).collect())
}

const CHAT_REASONS: [&str; 3] = ["stop", "length", "tool_calls"];

fn chat_member(run: Run, text: &str) -> Value {
    let call =
        json!({"index": 0, "id": "t", "type": "function", "function": {"name": "f", "arguments": "{}"}});
    match run {
        Run::Reasoning => json!({"reasoning": text}),
        Run::Text => json!({"content": text}),
        Run::Call => json!({"tool_calls": [call]}),
    }
}

fn chat(reply: &Reply) -> Vec<Value> {
    let chunk = |delta, reason| json!({"id": "c", "choices": [{"index": 0, "delta": delta, "finish_reason": reason}]});
    let mut deltas = reply.deltas(chat_member);
    deltas[0]["role"] = json!("assistant");
    let last = chunk(json!({}), json!(reply.reason(CHAT_REASONS)));
    deltas.into_iter().map(|delta| chunk(delta, Value::Null)).chain([last]).collect()
}

fn whole_chat(reply: &Reply) -> Value {
    let message =
        merged([json!({"role": "assistant", "content": ""})].into_iter().chain(reply.parts(chat_member)));
    let choice = json!({"index": 0, "message": message, "finish_reason": reply.reason(CHAT_REASONS)});
    json!({"id": "c", "object": "chat.completion", "choices": [choice]})
}

fn completion(members: Value, reason: Value) -> Value {
    let choice = merged([json!({"index": 0, "text": "", "finish_reason": reason}), members]);
    json!({"id": "c", "object": "text_completion", "choices": [choice]})
}

fn completion_member(run: Run, text: &str) -> Value {
    json!({if run == Run::Text { "text" } else { "reasoning" }: text})
}

fn completions(reply: &Reply) -> Vec<Value> {
    let mut chunks = reply.deltas(|run, text| completion(completion_member(run, text), Value::Null));
    chunks.last_mut().unwrap()["choices"][0]["finish_reason"] = json!(reply.reason(CHAT_REASONS));
    chunks
}

fn whole_completion(reply: &Reply) -> Value {
    completion(merged(reply.parts(completion_member)), json!(reply.reason(CHAT_REASONS)))
}

fn llama_cpp_end(reply: &Reply) -> Value {
    let reason = reply.reason(["eos", "limit", ""]);
    json!({"index": 0, "content": "", "id_slot": 0, "stop": true, "tokens_predicted": 9, "stop_type": reason})
}

fn llama_cpp(reply: &Reply) -> Vec<Value> {
    let head = json!({"index": 0, "content": "", "stop": false, "id_slot": -1});
    [reply.deltas(|run, text| merged([head.clone(), chat_member(run, text)])), vec![llama_cpp_end(reply)]]
        .concat()
}

fn whole_llama_cpp(reply: &Reply) -> Value {
    merged([llama_cpp_end(reply)].into_iter().chain(reply.parts(chat_member)))
}

fn ollama_member(run: Run, text: &str) -> Value {
    if run == Run::Reasoning { json!({"thinking": text}) } else { chat_member(run, text) }
}

fn ollama_line(members: Vec<Value>, reason: Option<&str>) -> Value {
    let message = merged([json!({"role": "assistant", "content": ""})].into_iter().chain(members));
    json!({"model": "m", "message": message, "done": reason.is_some(), "done_reason": reason})
}

fn ollama(reply: &Reply) -> Vec<Value> {
    let last = ollama_line(Vec::new(), Some(reply.reason(["stop", "length", "stop"])));
    [reply.deltas(|run, text| ollama_line(vec![ollama_member(run, text)], None)), vec![last]].concat()
}

fn whole_ollama(reply: &Reply) -> Value {
    ollama_line(reply.parts(ollama_member), Some(reply.reason(["stop", "length", "stop"])))
}

const ANTHROPIC_REASONS: [&str; 3] = ["end_turn", "max_tokens", "tool_use"];

fn anthropic_block(run: Run, text: &str) -> Value {
    match run {
        Run::Reasoning => json!({"type": "thinking", "thinking": text, "signature": ""}),
        Run::Text => json!({"type": "text", "text": text}),
        Run::Call => json!({"type": "tool_use", "id": "t", "name": "f", "input": {}}),
    }
}

fn anthropic(reply: &Reply) -> Vec<Value> {
    let mut events = vec![json!({"type": "message_start", "message": {"id": "m", "content": []}})];
    for (index, (run, deltas)) in reply.runs() {
        let key = if run == Run::Text { "text" } else { "thinking" };
        let delta = |text| json!({"type": format!("{key}_delta"), key: text});
        events.push(
            json!({"type": "content_block_start", "index": index, "content_block": anthropic_block(run, "")}),
        );
        events.extend(
            deltas
                .iter()
                .map(|text| json!({"type": "content_block_delta", "index": index, "delta": delta(text)})),
        );
        events.extend([json!({"type": "content_block_stop", "index": index}), json!({"type": "ping"})]);
    }
    events.push(json!({"type": "message_delta", "delta": {"stop_reason": reply.reason(ANTHROPIC_REASONS)}}));
    events.push(json!({"type": "message_stop"}));
    events
}

fn whole_anthropic(reply: &Reply) -> Value {
    let (content, reason) = (reply.parts(anthropic_block), reply.reason(ANTHROPIC_REASONS));
    json!({"id": "m", "type": "message", "role": "assistant", "content": content, "stop_reason": reason})
}

fn response_part(run: Run, text: &str) -> Value {
    json!({"type": if run == Run::Text { "output_text" } else { "reasoning_text" }, "text": text})
}

fn response_item(run: Run, text: &str) -> Value {
    let content: Vec<_> = (!text.is_empty()).then(|| response_part(run, text)).into_iter().collect();
    match run {
        Run::Reasoning => json!({"type": "reasoning", "id": "rs_0", "summary": [], "content": content}),
        Run::Text => json!({"type": "message", "id": "msg_1", "role": "assistant", "content": content}),
        Run::Call => {
            json!({"type": "function_call", "id": "fc_2", "call_id": "t", "name": "f", "arguments": "{}"})
        }
    }
}

fn responses(reply: &Reply) -> Vec<Value> {
    let mut events = vec![json!({"type": "response.created", "response": {"id": "r", "output": []}})];
    for (index, (run, deltas)) in reply.runs() {
        let (text, item) = (deltas.concat(), response_item(run, ""));
        let kind = if run == Run::Text { "output_text" } else { "reasoning_text" };
        let in_part = |kind: &str, key: &str, body: Value| {
            let kind = format!("response.{kind}");
            json!({"type": kind, "item_id": item["id"], "output_index": index, "content_index": 0, key: body})
        };
        events.push(json!({"type": "response.output_item.added", "output_index": index, "item": item}));
        if run != Run::Call {
            events.push(in_part("content_part.added", "part", response_part(run, "")));
            events
                .extend(deltas.iter().map(|delta| in_part(&format!("{kind}.delta"), "delta", json!(delta))));
            events.push(in_part(&format!("{kind}.done"), "text", json!(text)));
            events.push(in_part("content_part.done", "part", response_part(run, &text)));
        }
        events.push(json!({"type": "response.output_item.done", "output_index": index, "item": response_item(run, &text)}));
    }
    let response = whole_response(reply);
    events.push(
        json!({"type": format!("response.{}", response["status"].as_str().unwrap()), "response": response}),
    );
    events.iter_mut().enumerate().for_each(|(number, event)| event["sequence_number"] = json!(number));
    events
}

fn whole_response(reply: &Reply) -> Value {
    let status = reply.reason(["completed", "incomplete", "completed"]);
    json!({"id": "r", "object": "response", "status": status, "output": reply.parts(response_item)})
}

fn gemini_part(run: Run, text: &str) -> Value {
    match run {
        Run::Reasoning => json!({"text": text, "thought": true}),
        Run::Text => json!({"text": text}),
        Run::Call => json!({"functionCall": {"name": "f", "args": {}}, "thoughtSignature": "s"}),
    }
}

fn gemini_chunk(parts: Vec<Value>) -> Value {
    json!({"candidates": [{"content": {"parts": parts, "role": "model"}, "index": 0}], "modelVersion": "g"})
}

fn gemini_finished(mut chunk: Value, reply: &Reply) -> Value {
    chunk["candidates"][0]["finishReason"] = json!(reply.reason(["STOP", "MAX_TOKENS", "STOP"]));
    chunk
}

fn gemini(reply: &Reply) -> Vec<Value> {
    let mut chunks = reply.deltas(|run, text| gemini_chunk(vec![gemini_part(run, text)]));
    let last = gemini_finished(chunks.pop().unwrap(), reply);
    [chunks, vec![last]].concat()
}

fn whole_gemini(reply: &Reply) -> Value {
    gemini_finished(gemini_chunk(reply.parts(gemini_part)), reply)
}

const INTERACTION_STATUSES: [&str; 3] = ["completed", "incomplete", "requires_action"];

fn interaction_step(run: Run, text: &str) -> Value {
    let texts: Vec<_> =
        (!text.is_empty()).then(|| json!({"type": "text", "text": text})).into_iter().collect();
    match run {
        Run::Reasoning => json!({"type": "thought", "summary": texts}),
        Run::Text => json!({"type": "model_output", "content": texts}),
        Run::Call => json!({"type": "function_call", "id": "t", "name": "f", "arguments": {}}),
    }
}

fn interactions(reply: &Reply) -> Vec<Value> {
    let state = |kind, status| json!({"event_type": kind, "interaction": {"id": "i", "status": status}});
    let mut events = vec![state("interaction.created", "in_progress")];
    for (index, (run, deltas)) in reply.runs() {
        let delta = |text| match (run, json!({"type": "text", "text": text})) {
            (Run::Text, text) => text,
            (_, text) => json!({"type": "thought_summary", "content": text}),
        };
        events.push(json!({"event_type": "step.start", "index": index, "step": interaction_step(run, "")}));
        events.extend(
            deltas
                .iter()
                .map(|text| json!({"event_type": "step.delta", "index": index, "delta": delta(text)})),
        );
        events.push(json!({"event_type": "step.stop", "index": index}));
    }
    events.push(state("interaction.completed", reply.reason(INTERACTION_STATUSES)));
    events
}

fn whole_interaction(reply: &Reply) -> Value {
    json!({"id": "i", "status": reply.reason(INTERACTION_STATUSES), "steps": reply.parts(interaction_step)})
}

fn bedrock(reply: &Reply) -> Vec<Value> {
    let mut events = vec![json!({"messageStart": {"role": "assistant"}})];
    for (index, (run, deltas)) in reply.runs() {
        let delta = |text| {
            if run == Run::Text { json!({"text": text}) } else { json!({"reasoningContent": {"text": text}}) }
        };
        let start =
            json!({"start": {"toolUse": {"toolUseId": "t", "name": "f"}}, "contentBlockIndex": index});
        events.extend((run == Run::Call).then(|| json!({"contentBlockStart": start})));
        events.extend(
            deltas
                .iter()
                .map(|text| json!({"contentBlockDelta": {"delta": delta(text), "contentBlockIndex": index}})),
        );
        events.push(json!({"contentBlockStop": {"contentBlockIndex": index}}));
    }
    events.push(json!({"messageStop": {"stopReason": reply.reason(ANTHROPIC_REASONS)}}));
    events.push(json!({"metadata": {"usage": {"outputTokens": 9}}}));
    events
}

fn whole_bedrock(reply: &Reply) -> Value {
    let content = reply.parts(|run, text| match run {
        Run::Reasoning => json!({"reasoningContent": {"reasoningText": {"text": text}}}),
        Run::Text => json!({"text": text}),
        Run::Call => json!({"toolUse": {"toolUseId": "t", "name": "f", "input": {}}}),
    });
    let message = json!({"role": "assistant", "content": content});
    json!({"output": {"message": message}, "stopReason": reply.reason(ANTHROPIC_REASONS)})
}

const COHERE_REASONS: [&str; 3] = ["COMPLETE", "MAX_TOKENS", "TOOL_CALL"];

fn cohere_part(run: Run, text: &str) -> Value {
    let key = if run == Run::Text { "text" } else { "thinking" };
    json!({"type": key, key: text})
}

fn cohere(reply: &Reply) -> Vec<Value> {
    let event = |kind, index, message| json!({"type": kind, "index": index, "delta": {"message": message}});
    let mut events =
        vec![json!({"id": "c", "type": "message-start", "delta": {"message": {"role": "assistant"}}})];
    for (index, (run, deltas)) in reply.runs() {
        if run == Run::Call {
            events.push(event(
                "tool-call-start",
                0,
                json!({"tool_calls": chat_member(run, "")["tool_calls"][0]}),
            ));
            events.push(json!({"type": "tool-call-end", "index": 0}));
            continue;
        }
        let key = if run == Run::Text { "text" } else { "thinking" };
        events.push(event("content-start", index, json!({"content": cohere_part(run, "")})));
        events
            .extend(deltas.iter().map(|text| event("content-delta", index, json!({"content": {key: text}}))));
        events.push(json!({"type": "content-end", "index": index}));
    }
    events.push(json!({"type": "message-end", "delta": {"finish_reason": reply.reason(COHERE_REASONS)}}));
    events
}

fn whole_cohere(reply: &Reply) -> Value {
    let mut content = reply.parts(cohere_part);
    let call = content.pop_if(|_| reply.end == End::ToolCall).map(|_| chat_member(Run::Call, ""));
    let message = merged([json!({"role": "assistant", "content": content})].into_iter().chain(call));
    json!({"id": "c", "finish_reason": reply.reason(COHERE_REASONS), "message": message})
}

const VERCEL_REASONS: [&str; 3] = ["stop", "length", "tool-calls"];

fn vercel(reply: &Reply) -> Vec<Value> {
    let mut events = vec![json!({"type": "start"}), json!({"type": "start-step"})];
    for (_, (run, deltas)) in reply.runs() {
        if run == Run::Call {
            events.push(
                json!({"type": "tool-input-available", "toolCallId": "t", "toolName": "f", "input": {}}),
            );
            continue;
        }
        let side = if run == Run::Text { "text" } else { "reasoning" };
        events.push(json!({"type": format!("{side}-start"), "id": "0"}));
        events.extend(
            deltas.iter().map(|text| json!({"type": format!("{side}-delta"), "id": "0", "delta": text})),
        );
        events.push(json!({"type": format!("{side}-end"), "id": "0"}));
    }
    events.push(json!({"type": "finish-step"}));
    events.push(json!({"type": "finish", "finishReason": reply.reason(VERCEL_REASONS)}));
    events
}

fn whole_vercel(reply: &Reply) -> Value {
    let parts = reply.parts(|run, text| match run {
        Run::Reasoning => json!({"type": "reasoning", "text": text}),
        Run::Text => json!({"type": "text", "text": text}),
        Run::Call => json!({"type": "tool-f", "toolCallId": "t", "state": "input-available", "input": {}}),
    });
    json!({"id": "m", "role": "assistant", "parts": parts, "metadata": {"finishReason": reply.reason(VERCEL_REASONS)}})
}
