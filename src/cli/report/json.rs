//! The JSON that the library does not write: a stream's deltas, and a table's cells.

pub fn due(choice: usize, reasoning: &str, content: &str, out: &mut Vec<u8>) {
    out.extend_from_slice(b"{\"reasoning\":");
    quote(reasoning, out);
    out.extend_from_slice(b",\"content\":");
    quote(content, out);
    if choice > 0 {
        out.extend_from_slice(b",\"choice\":");
        out.extend_from_slice(itoa::Buffer::new().format(choice).as_bytes());
    }
    out.extend_from_slice(b"}\n");
}

pub fn quote(text: &str, out: &mut Vec<u8>) {
    serde_json::to_writer(out, text).expect("a string is valid JSON, and a vector takes any bytes");
}
