//! Just enough HTTP/1.1 to see exactly what is sent.

use std::io::{BufRead, Read};

use serde_json::Value;

#[derive(Clone, Debug, Default)]
pub struct Message {
    /// The request line or the status line.
    pub first_line: String,
    pub headers: Vec<(String, String)>,
    pub body: Vec<u8>,
    /// The body ended as its framing promised.
    pub is_complete: bool,
}

impl Message {
    pub fn read_head(reader: &mut impl BufRead) -> Option<Self> {
        let mut message = Self { first_line: line(reader)?, ..Self::default() };
        while let Some((name, value)) = line(reader)?.split_once(':') {
            message.headers.push((name.to_lowercase(), value.trim().to_owned()));
        }
        Some(message)
    }

    pub fn read(reader: &mut impl BufRead) -> Option<Self> {
        let mut message = Self::read_head(reader)?;
        while message.read_more(reader) {}
        Some(message)
    }

    /// Reads a chunk, or a body of known length, and says whether more may follow.
    pub fn read_more(&mut self, reader: &mut impl BufRead) -> bool {
        let is_chunked = self.header("transfer-encoding").is_some();
        let len = match is_chunked {
            true => line(reader).map(|size| u64::from_str_radix(&size, 16).expect(&size)),
            false => Some(self.header("content-length").map_or(0, |len| len.parse().unwrap())),
        };
        let Some(len) = len else { return false };
        let is_whole = reader.take(len).read_to_end(&mut self.body).is_ok_and(|read| read as u64 == len)
            && (!is_chunked || line(reader).is_some());
        self.is_complete = is_whole && (!is_chunked || len == 0);
        is_whole && !self.is_complete
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find(|(own, _)| own == name).map(|(_, value)| &**value)
    }

    pub fn status(&self) -> u16 {
        self.first_line[9..12].parse().unwrap()
    }

    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.body).into_owned()
    }

    pub fn json(&self) -> Value {
        serde_json::from_slice(&self.body).unwrap_or_else(|_| panic!("not JSON: {}", self.text()))
    }
}

fn line(reader: &mut impl BufRead) -> Option<String> {
    let mut line = String::new();
    reader.read_line(&mut line).ok()?;
    line.strip_suffix("\r\n").map(str::to_owned)
}

pub fn post(path: &str, headers: &str, body: impl AsRef<[u8]>) -> Vec<u8> {
    let len = body.as_ref().len();
    let head = format!("POST {path} HTTP/1.1\r\nHost: localhost\r\n{headers}Content-Length: {len}\r\n\r\n");
    [head.as_bytes(), body.as_ref()].concat()
}

pub fn get(path: &str) -> Vec<u8> {
    format!("GET {path} HTTP/1.1\r\nHost: localhost\r\n\r\n").into()
}

/// A whole response. Each of the `headers` ends its line.
pub fn response(status: &str, headers: &str, body: impl AsRef<[u8]>) -> Vec<u8> {
    let head = format!("HTTP/1.1 {status}\r\n{headers}Content-Length: {}\r\n\r\n", body.as_ref().len());
    [head.as_bytes(), body.as_ref()].concat()
}

pub const JSON: &str = "Content-Type: application/json\r\n";
pub const EVENTS: &str = "Content-Type: text/event-stream; charset=utf-8\r\n";
pub const LINES: &str = "Content-Type: application/x-ndjson\r\n";
pub const LAST_CHUNK: &[u8] = b"0\r\n\r\n";

pub fn stream_head(headers: &str) -> Vec<u8> {
    format!("HTTP/1.1 200 OK\r\n{headers}Transfer-Encoding: chunked\r\n\r\n").into()
}

pub fn chunk(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    [format!("{:x}\r\n", bytes.as_ref().len()).as_bytes(), bytes.as_ref(), b"\r\n"].concat()
}

/// A streamed response, cut wherever 61 bytes end.
pub fn streamed(headers: &str, body: impl AsRef<[u8]>) -> Vec<u8> {
    [stream_head(headers), body.as_ref().chunks(61).flat_map(chunk).collect(), LAST_CHUNK.into()].concat()
}
