//! Opens a file and undoes its compression and encoding.

use std::fs::{File, Metadata};
use std::io::{self, Read};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use super::encoding::{ByteOrder, Encoding, Utf16Reader};

/// The most that one look at the first bytes takes in.
pub const HEAD_SIZE: usize = 1 << 14;

pub type ByteStream = Box<dyn Read + Send>;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Compression {
    Gzip,
    Zstd,
}

impl Compression {
    pub fn of_name(path: &Path) -> Option<Self> {
        match path.extension()?.to_str()?.to_ascii_lowercase().as_str() {
            "gz" => Some(Self::Gzip),
            "zst" | "zstd" => Some(Self::Zstd),
            _ => None,
        }
    }
}

/// How an input is stored.
#[derive(Clone, Debug, Default)]
pub struct Storage {
    pub compression: Option<Compression>,
    pub encoding: Encoding,
    /// A regular file's, from when it was opened.
    pub metadata: Option<Metadata>,
}

pub struct Decoded {
    /// UTF-8, with no byte order mark.
    pub reader: ByteStream,
    pub storage: Storage,
}

/// Opens a file, or standard input. `progress` counts the stored bytes that have been read.
pub fn open(path: Option<&Path>, progress: Option<Arc<AtomicU64>>) -> io::Result<Decoded> {
    let (source, metadata): (ByteStream, _) = match path {
        Some(path) => {
            let file = File::open(path)?;
            let metadata = Some(file.metadata()?).filter(Metadata::is_file);
            (Box::new(file), metadata)
        }
        None => (Box::new(io::stdin()), None),
    };
    let source = Box::new(Counted { source, progress });

    let magics: [&[u8]; 3] = [b"\x1f\x8b", b"\x28\xb5\x2f\xfd", b"\x50\x2a\x4d\x18"];
    let (head, source) = peek(source, |head| may_start(head, &magics))?;
    let (compression, source): (_, ByteStream) = match magics.iter().position(|magic| head.starts_with(magic))
    {
        None => (None, source),
        Some(0) => (Some(Compression::Gzip), Box::new(Archive(flate2::read::MultiGzDecoder::new(source)))),
        Some(_) => (Some(Compression::Zstd), Box::new(Archive(zstd::Decoder::new(source)?))),
    };

    let marks: [&[u8]; 3] = [b"\xef\xbb\xbf", b"\xff\xfe\0\0", b"\xfe\xff"];
    let (head, mut source) = peek(source, |head| may_start(head, &marks))?;
    let (utf16, bom_len) = match head[..] {
        [0xff, 0xfe, 0, 0, ..] | [0, 0, 0xfe, 0xff, ..] => {
            return Err(io::Error::other("the text is UTF-32; save it as UTF-8 or UTF-16"));
        }
        [0xef, 0xbb, 0xbf, ..] => (None, 3),
        [0xff, 0xfe, ..] => (Some(ByteOrder::Little), 2),
        [0xfe, 0xff, ..] => (Some(ByteOrder::Big), 2),
        _ => (None, 0),
    };
    source.read_exact(&mut [0; 3][..bom_len])?;
    let reader = match utf16 {
        Some(order) => Box::new(Utf16Reader::new(source, order)),
        None => source,
    };
    Ok(Decoded {
        reader,
        storage: Storage { compression, encoding: Encoding { utf16, has_bom: bom_len > 0 }, metadata },
    })
}

fn may_start(head: &[u8], magics: &[&[u8]]) -> bool {
    magics.iter().any(|magic| magic.len() > head.len() && magic.starts_with(head))
}

/// The first bytes, and a reader that still has them. A live stream is waited for only while `needs_more`.
pub fn peek(mut source: ByteStream, needs_more: impl Fn(&[u8]) -> bool) -> io::Result<(Vec<u8>, ByteStream)> {
    let mut head = Vec::new();
    while needs_more(&head) {
        let mut chunk = [0; HEAD_SIZE];
        match source.read(&mut chunk)? {
            0 => return Ok((head.clone(), Box::new(io::Cursor::new(head)))),
            len => head.extend_from_slice(&chunk[..len]),
        }
    }
    Ok((head.clone(), Box::new(io::Cursor::new(head).chain(source))))
}

struct Counted {
    source: ByteStream,
    progress: Option<Arc<AtomicU64>>,
}

impl Read for Counted {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let len = loop {
            match self.source.read(buffer) {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                result => break result?,
            }
        };
        if let Some(progress) = &self.progress {
            progress.fetch_add(len as u64, Ordering::Relaxed);
        }
        Ok(len)
    }
}

/// Says what a decompressor's errors mean.
struct Archive<R>(R);

impl<R: Read> Read for Archive<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let explain = |error| io::Error::other(format!("the archive is truncated or damaged ({error})"));
        self.0.read(buffer).map_err(explain)
    }
}
