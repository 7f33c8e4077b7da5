//! Records, templates and transcripts, put together from the fragments that matter.

use proptest::prelude::*;
use proptest::sample::select;
use serde_json::{Value, json};

/// What the user, the system and the tools say. No cleaning may touch it.
pub const PROMPT: &str = "Why <think>this</think> tag?\n</think>\nIt is in my log.";
/// Stand in every generated block and answer, so that a test can count them.
pub const THOUGHT: &str = "Pondering";
pub const ANSWER: &str = "Answered";

/// Each has `PROMPT` for the other parties' turns and `TEXT` for the model's, and may be repeated.
const CONVERSATIONS: &[&str] = &[
    "<|im_start|>system\nPROMPT<|im_end|>\n<|im_start|>user\nPROMPT<|im_end|>\n<|im_start|>assistant\nTEXT<|im_end|>\n",
    "<|im_start|>user<|im_sep|>PROMPT<|im_end|><|im_start|>assistant<|im_sep|>TEXT<|im_end|>",
    "<｜begin▁of▁sentence｜>Be brief.<｜User｜>PROMPT<｜Assistant｜>TEXT<｜end▁of▁sentence｜>",
    "<|start_header_id|>user<|end_header_id|>\n\nPROMPT<|eot_id|><|start_header_id|>assistant<|end_header_id|>\n\nTEXT<|eot_id|>",
    "<bos><start_of_turn>user\nPROMPT<end_of_turn>\n<start_of_turn>model\nTEXT<end_of_turn>\n",
    "<s>[INST]PROMPT[/INST]TEXT</s>",
    "[gMASK]<sop><|user|>\nPROMPT<|assistant|>\nTEXT<|observation|>\nPROMPT",
    "<|user|>PROMPT<|end|><|assistant|>TEXT<|end|>",
    "# A chat\n\n## User\n\nPROMPT\n\n## Assistant\n\nTEXT\n\n---\n\n## User\n\nPROMPT\n\n",
    "**User:** PROMPT\n\n**Assistant:** TEXT\n\n",
    "System: PROMPT\nUser: PROMPT\nAI: TEXT\n",
    "# aider chat started at noon\n\n#### Why <think>this</think> tag?\n\nTEXT\n\n",
];

/// One record of each shape, with `"TEXT"` where the model's text goes and `"PROMPT"` where another party's does.
pub fn shapes() -> impl Strategy<Value = String> {
    let shapes: Vec<_> = include_str!("../../fixtures/shapes.jsonl").lines().collect();
    (select(shapes), any::<bool>()).prop_map(|(shape, indented)| match indented {
        true => format!("{:#}", serde_json::from_str::<Value>(shape).unwrap()),
        false => shape.to_owned(),
    })
}

/// A template or a transcript of one to three exchanges.
pub fn conversations() -> impl Strategy<Value = String> {
    (select(CONVERSATIONS), 1..4usize)
        .prop_map(|(exchange, count)| exchange.repeat(count).replace("PROMPT", PROMPT))
}

/// A reply whose block is marked beyond doubt.
pub fn marked_replies() -> impl Strategy<Value = String> {
    let forms =
        ["<think>\nT\n</think>\n\nA", "<think>T</think>A", "[THINK]T[/THINK]A", "<thinking>T</thinking> A"];
    select(forms.to_vec()).prop_map(reply)
}

/// Those, and replies whose block is damaged, has no answer after it, or is not there.
pub fn replies() -> impl Strategy<Value = String> {
    let forms = [
        "A",
        "T\n</think>\n\nA",
        "<think>T",
        "<think>\nT\n\nA",
        "<think>T</think>",
        "<think>T</thin\n\nA",
        "<think>T</think>A\n</think>",
        "<think>T</think>A</think>A",
        "<think>T</think><answer>A</answer>",
        "<think>T</mm:think>A",
        "<think></think>A",
        "A\n<think>T</think>\nA",
    ];
    prop_oneof![
        marked_replies(),
        select(forms.to_vec()).prop_map(reply),
        select(forms.to_vec()).prop_map(reply)
    ]
}

fn reply(form: &str) -> String {
    let [thought, answer] = [format!("{THOUGHT} \"é\" and 1 < 2."), format!("{ANSWER} \\ 🙂.")];
    let in_tag = |at: usize| form[..at].rfind('[') > form[..at].rfind(']');
    let pieces = form.char_indices().map(|(at, character)| match character {
        'T' if !in_tag(at) => thought.clone(),
        'A' => answer.clone(),
        other => other.to_string(),
    });
    pieces.collect()
}

pub fn fill(shape: &str, prompt: &str, text: &str) -> Vec<u8> {
    shape.replace("\"PROMPT\"", prompt).replace("\"TEXT\"", &json!(text).to_string()).into_bytes()
}
