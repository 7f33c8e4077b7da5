//! A client that does as little as it can, so that the proxy's work shows.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use memchr::memmem::find;

use crate::proxies::{KEY, Proxy};

const BODY: &str =
    r#"{"model":"m","stream":true,"messages":[{"role":"user","content":"When is the ferry?"}]}"#;
/// How much of each end of the reply is kept, to check that it was cleaned and is whole.
const KEPT: usize = 2048;

/// Reads one streamed reply, and tells the time of each read.
pub fn listen(proxy: &Proxy, mut on_read: impl FnMut(Instant)) -> Result<()> {
    let mut socket = TcpStream::connect(("127.0.0.1", proxy.port))?;
    socket.set_read_timeout(Some(Duration::from_secs(120)))?;
    let headers = format!(
        "Host: localhost\r\nAuthorization: Bearer {}\r\nConnection: close\r\nContent-Type: application/json\r\nContent-Length: {}",
        *KEY,
        BODY.len()
    );
    socket.write_all(format!("POST /v1/chat/completions HTTP/1.1\r\n{headers}\r\n\r\n{BODY}").as_bytes())?;

    let (mut buffer, mut first, mut last) = (vec![0; 64 << 10], Vec::new(), Vec::new());
    while let len @ 1.. = socket.read(&mut buffer)? {
        on_read(Instant::now());
        first.extend_from_slice(&buffer[..len.min(KEPT - first.len())]);
        last.drain(..last.len().saturating_sub(64));
        last.extend_from_slice(&buffer[len.saturating_sub(64)..len]);
    }
    ensure!(find(&last, b"[DONE]").is_some(), "{}: {}", proxy.name, String::from_utf8_lossy(&first));
    ensure!(!proxy.cleans || find(&first, b"reasoning_content").is_some(), "{} cleaned nothing", proxy.name);
    Ok(())
}
