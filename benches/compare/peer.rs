//! The reasoning-parser crate behind serde_json, as a careful user would write it.

use std::borrow::Cow;
use std::fs::File;
use std::io::{BufRead, BufReader, BufWriter, Write};

use anyhow::Result;
use reasoning_parser::{Qwen3Parser, ReasoningParser};
use serde::{Deserialize, Serialize};

/// Makes the benchmark's own binary run the peer, so that both are timed as whole processes.
pub const FLAG: &str = "--peer";

#[derive(Deserialize)]
struct Record<'a> {
    #[serde(borrow)]
    text: Cow<'a, str>,
}

#[derive(Serialize)]
struct Split<'a> {
    reasoning: &'a str,
    content: &'a str,
}

pub fn run(path: &str) -> Result<()> {
    let mut input = BufReader::with_capacity(1 << 17, File::open(path)?);
    let mut output = BufWriter::with_capacity(1 << 17, std::io::stdout().lock());
    let (mut parser, mut line) = (Qwen3Parser::new(), String::new());
    while input.read_line(&mut line)? > 0 {
        let record: Record = serde_json::from_str(&line)?;
        parser.reset();
        let split = parser.detect_and_parse_reasoning(&record.text)?;
        serde_json::to_writer(
            &mut output,
            &Split { reasoning: &split.reasoning_text, content: &split.normal_text },
        )?;
        output.write_all(b"\n")?;
        line.clear();
    }
    Ok(output.flush()?)
}
