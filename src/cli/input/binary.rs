//! Tells binary data from text by its bytes.

use memchr::{memchr_iter, memmem};

/// Kinds that `infer` does not know, or knows only from more bytes than these.
const SIGNATURES: [(&[u8], &str); 6] = [
    (b"SQLite format 3\0", "SQLite"),
    (b"\x7fELF", "ELF executable"),
    (b"GGUF", "GGUF"),
    (b"\x93NUMPY", "NumPy"),
    (b"\x89HDF", "HDF5"),
    (b"Obj\x01", "Avro"),
];

/// Text in UTF-16 is full of NULs, so without its mark it cannot be told from other binary data.
pub const UNKNOWN_KIND: &str = "this is a binary file, not text or JSON; UTF-16 needs a byte order mark";

/// Why `head` is not the start of a text. `None` if it may be.
pub fn refusal(head: &[u8]) -> Option<String> {
    // A workbook is a zip file, and programs put its entries in any order.
    let lists_sheets =
        || [&b"xl/work"[..], b"xl/theme", b"xl/_rels"].iter().any(|name| memmem::find(head, name).is_some());
    match kind(head) {
        Some(kind) if matches!(kind, "xlsx" | "xls" | "ods") || kind == "zip" && lists_sheets() => {
            Some("this is a workbook; save its sheet as \"CSV UTF-8\"".to_owned())
        }
        Some(kind) => Some(format!("this is a binary file ({kind}), not text or JSON")),
        None => is_dense(head).then(|| UNKNOWN_KIND.to_owned()),
    }
}

/// A control character that neither text nor a terminal's log has a use for.
pub fn is_control(byte: &u8) -> bool {
    matches!(byte, 0..=6 | 0x0e..=0x1a | 0x1c..=0x1f | 0x7f)
}

/// Whether there is more in `bytes` than a stray bad byte, or a legacy encoding, would explain.
pub fn is_dense(bytes: &[u8]) -> bool {
    let controls = bytes.iter().filter(|byte| is_control(byte)).count();
    if controls == 0 {
        return false;
    }
    let invalid: usize = bytes.utf8_chunks().map(|chunk| chunk.invalid().len()).sum();
    match memchr_iter(0, bytes).count() {
        // One random byte in ten is a control character.
        0 => invalid > 0 && controls >= 4 && controls * 25 >= bytes.len(),
        nuls => controls + invalid >= 2 && (nuls >= 8 || (controls + invalid) * 500 >= bytes.len()),
    }
}

fn kind(head: &[u8]) -> Option<&'static str> {
    match head {
        [b'%', b'P', b'D', b'F', b'-', b'1' | b'2', b'.', b'0'..=b'9', b'\n' | b'\r' | b'%', ..] => {
            Some("PDF")
        }
        [b'B', b'Z', b'h', _, rest @ ..] if rest.starts_with(b"1AY&SY") => Some("bzip2"),
        _ if head.starts_with(b"!<arch>\n") => Some("ar"),
        // Many signatures are letters that a reply may start with: BMW, GGUF, ID3.
        _ if !head.iter().any(is_control) => None,
        [0x80, 2..=5, ..] => Some("pickle"),
        [_, _, _, _, 0, 0, 0, 0, b'{', ..] => Some("safetensors"),
        _ => SIGNATURES.iter().find(|(start, _)| head.starts_with(start)).map(|&(_, kind)| kind).or_else(
            || {
                let known =
                    infer::get(head).filter(|known| known.matcher_type() != infer::MatcherType::Text)?;
                Some(known.extension())
            },
        ),
    }
}
