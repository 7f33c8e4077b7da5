//! Inspect's JSON logs. A sample has its messages, and repeats them in its output and its events.

use super::turns;
use crate::apis::chat;
use crate::apis::conversation::Found;
use crate::apis::layout::{Home, Layout};
use crate::json::Value;

pub(super) fn read<'d>(record: Value<'d>, found: &mut Found<'d>) -> bool {
    if record.object("eval").is_none() || !record.has_key("version") {
        return record.has_key("epoch") && record.object("output").is_some() && read_sample(record, found);
    }
    for sample in record.items("samples") {
        read_sample(sample, found);
    }
    // Scores quote the answer that they judged.
    let reductions = record.items("reductions").flat_map(|reduction| reduction.items("samples"));
    found.replies.extend(reductions.flat_map(quoted_in_score));
    true
}

fn read_sample<'d>(sample: Value<'d>, found: &mut Found<'d>) -> bool {
    let first = found.replies.len();
    if !turns::read_list(sample, "messages", found) {
        return false;
    }
    let messages = found.replies.len();
    turns::read_list(sample, "input", found);
    let inputs = found.replies.len();
    read_output(sample, found);
    let stop = found.replies.get(inputs).map(|output| output.facts.hit_token_limit);
    if let Some((last, hit_limit)) = found.replies[first..messages].last_mut().zip(stop) {
        last.facts.hit_token_limit |= hit_limit;
    }

    for event in sample.items("events") {
        turns::read_list(event, "input", found);
        read_output(event, found);
        if let Some(call) = event.object("call") {
            call.object("request").map(|request| turns::read_list(request, "messages", found));
            call.object("response").map(|response| chat::read_response(response, found));
        }
        found.replies.extend(event.object("score").into_iter().flat_map(quoted_in_score));
    }
    let scores = sample.object("scores").into_iter().flat_map(Value::children);
    found.replies.extend(scores.flat_map(quoted_in_score));

    let copies: Vec<_> = found.replies.drain(messages..).map(Layout::into_copy).collect();
    found.replies.extend(copies);
    true
}

fn read_output<'d>(holder: Value<'d>, found: &mut Found<'d>) {
    let Some(output) = holder.object("output") else { return };
    let first = found.replies.len();
    chat::read_response(output, found);
    if let Some(reply) = found.replies.get_mut(first) {
        reply.read_copy(output.get("completion"), |text| {
            Layout::of_text(output, text, Home::key(output, "reasoning"))
        });
    }
}

fn quoted_in_score(score: Value) -> impl Iterator<Item = Layout> {
    let reply = move |key| Some(Layout::of_column(score, key, score.string(key)?).into_copy());
    ["answer", "explanation"].into_iter().filter_map(reply)
}
