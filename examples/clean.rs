//! Cleans a record and rewrites a stream. It needs only the feature `formats`.

use std::error::Error;

use unthink::Splitter;
use unthink::formats::{self, Destination, RecordOptions, Stream, StreamOptions};

fn main() -> Result<(), Box<dyn Error>> {
    let splitter = Splitter::default();

    let record = br#"{"messages":[{"role":"assistant","content":"<think>Add them.</think>4"}]}"#;
    let cleaned = formats::clean(record, &RecordOptions::new(&splitter).clean(Destination::Nowhere))?;
    assert_eq!(cleaned, br#"{"messages":[{"role":"assistant","content":"4"}]}"#);
    println!("{}", String::from_utf8(cleaned)?);

    let mut stream = Stream::new(&StreamOptions::new(&splitter).clean(Destination::OwnPlace))?;
    let mut rewritten = Vec::new();
    for delta in ["<think>Add", " them.</think>", "4"] {
        let event = format!("data: {{\"choices\":[{{\"delta\":{{\"content\":\"{delta}\"}}}}]}}\n\n");
        rewritten.extend(stream.feed(event.as_bytes()).bytes());
    }
    rewritten.extend(stream.finish().bytes());
    let rewritten = String::from_utf8(rewritten)?;
    assert!(rewritten.contains(r#""reasoning_content":"Add them.""#) && !rewritten.contains("think>"));
    print!("{rewritten}");
    Ok(())
}
