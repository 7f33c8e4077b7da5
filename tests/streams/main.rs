//! Properties of streams. Seeded, so every run is the same.

mod invariants;

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};
use unthink::internal::wire::Rewrite;

const FRAGMENTS: &[&str] = &[
    "<think>",
    "</think>",
    "\n</think>\n",
    "<think>\n",
    "<thinking>",
    "</THINKING >",
    "</thin",
    "<thought>",
    "</thought>",
    "[THINK]",
    "[/THINK]",
    "◁think▷",
    "◁/think▷",
    "<answer>",
    "</answer>",
    "<|im_end|>",
    "<tool_call>",
    "<|channel|>analysis",
    "<|channel|>final",
    "<|message|>",
    "<|end|>",
    "<|start|>assistant",
    " to=self",
    "<|eom|>",
    "<|START_TEXT|>",
    "<|END_TEXT|>",
    "<|channel>",
    "thought\n",
    "<channel|>",
    "Thinking...\n",
    "\n...done thinking.\n",
    "Here is my thought process:",
    "Here is my response:",
    "<details type=\"reasoning\">",
    "<summary>S</summary>",
    "\n&gt; a &lt; b",
    "</details>",
    "`",
    "```\n",
    "\"",
    " tag ",
    " the ",
    "\n",
    "\n\n",
    "\r\n",
    " ",
    "    ",
    "x",
    "Done.",
    "晴れ",
    "🙂",
    "\\",
    "Thoughts:",
    "\nAnswer:",
    "Narration:",
    "{{newline}}",
    "END OF THINKING",
    "═══",
    "♢ ",
    "- ",
    "Okay so the user wants tea. Hmm, I should be brief and warm. ",
];

fn joined(fragments: &'static [&'static str], most: usize) -> impl Strategy<Value = String> {
    prop::collection::vec(select(fragments), 0..most).prop_map(|pieces| pieces.concat())
}

/// `deltas` in each protocol that can be written back.
fn streams(deltas: &[String]) -> [String; 4] {
    let each = |event: &dyn Fn(&String) -> String| deltas.iter().map(event).collect::<String>();
    let data = |value: Value| format!("data: {value}\n\n");
    let chat = |delta: Value, reason: Value| {
        data(json!({"id": "c", "choices": [{"index": 0, "delta": delta, "finish_reason": reason}]}))
    };
    let ollama = |text: &str, done: bool| {
        format!("{}\n", json!({"model": "m", "message": {"content": text}, "done": done}))
    };
    let block = |kind: &str, key: &str, body: Value| {
        data(json!({"type": format!("content_block_{kind}"), "index": 0, key: body}))
    };
    [
        each(&|text| chat(json!({"content": text}), Value::Null))
            + &chat(json!({}), json!("stop"))
            + "data: [DONE]\n\n",
        each(&|text| ollama(text, false)) + &ollama("", true),
        each(&|text| format!("{}\n", json!({"delta": text}))),
        block("start", "content_block", json!({"type": "text", "text": ""}))
            + &each(&|text| block("delta", "delta", json!({"type": "text_delta", "text": text})))
            + &data(json!({"type": "content_block_stop", "index": 0})),
    ]
}

proptest! {
    #![proptest_config(Config { cases: 400, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_rewritten_stream_says_the_same(deltas in prop::collection::vec(joined(FRAGMENTS, 3), 1..6), protocol in 0..4usize) {
        let stream = streams(&deltas)[protocol].clone().into_bytes();
        invariants::wire(&stream);
        let heard = invariants::listen(&stream, usize::MAX, Some(Rewrite { drop: false, reasoning_key: None }));
        prop_assert_eq!(&heard.errors, &Vec::<String>::new());
        if heard.content == deltas.concat() {
            prop_assert_eq!(String::from_utf8_lossy(&heard.written), String::from_utf8_lossy(&stream));
        }

        // Put together as a client would, with no splitting of its own.
        let (mut reasoning, mut content) = (String::new(), String::new());
        for line in String::from_utf8(heard.written).unwrap().lines() {
            let Ok(event) = serde_json::from_str::<Value>(line.trim_start_matches("data: ")) else { continue };
            let (thought, said) = [
                ("/choices/0/delta/reasoning_content", "/choices/0/delta/content"),
                ("/message/thinking", "/message/content"),
                ("/reasoning", "/delta"),
                ("/delta/thinking", "/delta/text"),
            ][protocol];
            reasoning += event.pointer(thought).and_then(Value::as_str).unwrap_or("");
            content += event.pointer(said).and_then(Value::as_str).unwrap_or("");
        }
        prop_assert_eq!((reasoning, content), (heard.reasoning, heard.content));
    }
}

#[test]
fn what_the_fuzzers_found_stays_mended() {
    let found = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/fuzz")).unwrap();
    let inputs: Vec<_> = found.map(|entry| std::fs::read(entry.unwrap().path()).unwrap()).collect();
    assert!(!inputs.is_empty());
    inputs.iter().for_each(|bytes| invariants::wire(bytes));
}
