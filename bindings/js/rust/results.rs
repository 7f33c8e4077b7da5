//! A message as JSON, with the keys of the command line's results.

use std::borrow::Cow;

use serde::Serialize;
use serde_json::Value;
use unthink::Boundary;
use unthink::formats::{Fault, Message, RecordId};

use crate::explain;

/// JavaScript's `Number.MAX_SAFE_INTEGER`.
const MAX_SAFE_INTEGER: f64 = 9_007_199_254_740_991.0;

#[derive(Serialize)]
struct SplitResult<'a> {
    reasoning: Cow<'a, str>,
    content: Cow<'a, str>,
    strategy: &'a str,
    confidence: u8,
    #[serde(skip_serializing_if = "Option::is_none")]
    probability: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    boundary: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    dialect: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    line: Option<u64>,
    #[serde(skip_serializing_if = "String::is_empty")]
    path: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    id: Option<Value>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    faults: Vec<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    explain: Option<Value>,
}

pub fn to_json(message: &Message, is_in_record: bool) -> serde_json::Result<String> {
    let mut path = String::new();
    message.write_path(&mut path);
    serde_json::to_string(&SplitResult {
        reasoning: message.reasoning(),
        content: message.content(),
        strategy: if message.is_native() { "native" } else { message.strategy().name() },
        confidence: message.confidence(),
        probability: message.probability(),
        boundary: message.boundary().map(Boundary::name),
        dialect: message.dialect(),
        line: is_in_record.then(|| message.line()),
        path,
        id: message.id().map(id),
        faults: message.faults().map(Fault::name).collect(),
        error: message.error(),
        explain: message.explanation().map(|(text, spans, trace)| explain::to_json(text, spans, trace)),
    })
}

/// A number that JavaScript would round is given as a string, so that it still names its record.
fn id(id: RecordId) -> Value {
    match id {
        RecordId::Text(text) => text.into(),
        RecordId::Number(digits) => {
            let exact = digits.parse().ok().filter(|number: &f64| number.abs() <= MAX_SAFE_INTEGER);
            exact.map_or_else(|| digits.into(), Value::from)
        }
    }
}
