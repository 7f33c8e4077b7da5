//! The many ways in which providers report an error.

use super::parts::Stop;
use crate::json::{Kind, Value};

/// The keys of a body that is an error and nothing else, beside its words.
const ERROR_BODY_KEYS: [&str; 12] = [
    "code",
    "status",
    "statusCode",
    "status_code",
    "type",
    "__type",
    "param",
    "id",
    "request_id",
    "requestId",
    "title",
    "instance",
];
/// Finish reasons that say that the provider withheld some or all of the reply.
const WITHHELD: [&str; 15] = [
    "content_filter",
    "content-filter",
    "content_filtered",
    "guardrail_intervened",
    "refusal",
    "sensitive",
    "safety",
    "recitation",
    "blocklist",
    "prohibited_content",
    "spii",
    "image_safety",
    "model_armor",
    "malformed_function_call",
    "malformed_tool_use",
];

/// The provider's own words, if `value` reports an error or a blocked prompt.
///
/// It may be an event, a whole body or a line of a batch's results. `sse_name` is an event's type.
pub(crate) fn error_in(value: Value, sse_name: &[u8]) -> Option<String> {
    let reported = value.children().find_map(|member| error_under(member.key()?.inner(), member, value));
    reported.or_else(|| (sse_name == b"error").then(|| words(value)))
}

fn error_under(key: &[u8], member: Value, object: Value) -> Option<String> {
    match key {
        b"error" | b"error_msg" if is_filled(member) => Some(words(member)),
        // Cloudflare
        b"errors" if object.get("success").is_some_and(|flag| flag.is(Kind::False)) => {
            member.children().next().map(words)
        }
        b"type" | b"object" | b"event_type" if member.inner() == b"error" => Some(words(object)),
        b"type" if member.inner() == b"response.failed" => {
            object.object("response").and_then(|inner| error_in(inner, b"")).or_else(|| Some(words(object)))
        }
        b"message" | b"Message" | b"detail" if is_bare_error(member, object) => Some(words(member)),
        b"status" if member.is_word("failed") && is_api_object(object) => {
            Some(object.get("error").filter(|&error| is_filled(error)).map_or("it failed".to_owned(), words))
        }
        b"finish_reason" | b"finishReason" | b"done_reason" if is_failure(member) => {
            let error = object.get("error").filter(|&error| is_filled(error));
            Some(error.map_or_else(|| format!("the reply ended with the reason `{}`", member.text()), words))
        }
        b"choices" => member.children().find_map(|choice| error_in(choice, b"")),
        // Cohere
        b"delta" if object.has("type", "message-end") => error_in(member, b""),
        b"x_groq" | b"response" | b"body" | b"interaction" if member.is(Kind::Object) => {
            error_in(member, b"")
        }
        // Anthropic's batches
        b"result" if ["errored", "canceled", "expired"].iter().any(|kind| member.has("type", kind)) => {
            Some(member.get("error").or(member.get("type")).map(words).unwrap_or_default())
        }
        b"status_code" if member.as_usize()? >= 400 && object.get("body").is_some() => {
            let body = object.get("body").filter(|&body| is_filled(body));
            Some(body.map_or_else(|| format!("status {}", words(member)), words))
        }
        // MiniMax
        b"base_resp" if member.get("status_code")?.raw() != b"0" => Some(words(member)),
        b"promptFeedback" | b"prompt_feedback" => {
            let reason = member.filled_string("blockReason").or(member.filled_string("block_reason"))?;
            Some(format!("the prompt was blocked: {}", reason.text()))
        }
        // Bedrock
        _ if key.ends_with(b"Exception") && object.child_count() == 1 => Some(words(member)),
        _ => None,
    }
}

fn is_filled(value: Value) -> bool {
    value.is(Kind::String) && !value.inner().is_empty() || value.is(Kind::Object) && value.child_count() > 0
}

fn is_failure(reason: Value) -> bool {
    reason.is(Kind::String) && (Stop::of(reason) == Stop::Error || reason.is_word("timeout"))
}

fn is_api_object(object: Value) -> bool {
    object.has("object", "response")
        || object.has("object", "interaction")
        || object.key().is_some_and(|key| key.is_word("interaction"))
}

/// Whether `object` has only `words` and what comes with an error, as Cerebras, Cohere and FastAPI send.
fn is_bare_error(words: Value, object: Value) -> bool {
    if words.key().is_some_and(|key| key.is_word("detail")) && object.child_count() == 1 {
        return true;
    }
    let is_known = |key: Value| key.is_one_of(&ERROR_BODY_KEYS);
    let mut others = object.children().filter(|&member| member != words).filter_map(Value::key);
    if !words.is(Kind::String) || !others.all(is_known) {
        return false;
    }
    let names_error = |key| {
        let kind = object.string(key).map(|kind| kind.text().to_ascii_lowercase());
        kind.is_some_and(|kind| kind.contains("error") || kind.contains("exception"))
    };
    let is_failing = |key| object.get(key).and_then(Value::as_usize).is_some_and(|code| code >= 400);
    let is_uuid = |id: Value| id.inner().len() == 36 && id.inner().split(|&byte| byte == b'-').count() == 5;
    ["type", "__type", "status", "code"].into_iter().any(names_error)
        || ["code", "status", "statusCode", "status_code"].into_iter().any(is_failing)
        || object.filled_string("code").is_some()
            && object.get("request_id").or(object.get("param")).is_some()
        || object.child_count() == 2 && object.string("id").is_some_and(is_uuid)
}

fn words(error: Value) -> String {
    let keys = ["message", "errorText", "status_msg", "error", "detail"];
    match keys.iter().find_map(|key| error.get(key).filter(|&inner| is_filled(inner))) {
        Some(inner) => words(inner),
        None if error.is(Kind::String) => error.text().into_owned(),
        None => String::from_utf8_lossy(error.raw()).into_owned(),
    }
}

/// Whether a finish reason says that the provider withheld some or all of the reply.
pub(crate) fn is_withheld(reason: Value) -> bool {
    reason.is_one_of(&WITHHELD)
}
