//! What must hold for any model file and any config.

use unthink::{Config, Model, Prefill, Splitter};

use super::{splits_soundly, streams_soundly};

const FORMAT_1: &[u8] = include_bytes!("../../fixtures/releases/6be156d/trained.model");
const CHECKSUM: std::ops::Range<usize> = 12..16;
/// The thresholds and the description are within this many bytes, which are too few to be hit by chance.
const HEAD: usize = 3000;

fn with_checksum(mut file: Vec<u8>) -> Vec<u8> {
    let checksum = crc32fast::hash(&file[CHECKSUM.end..]);
    file[CHECKSUM].copy_from_slice(&checksum.to_le_bytes());
    file
}

/// A damaged file is refused, and any other is usable.
///
/// The first byte chooses a sound file, and each seven of the rest are a place in it and what to write there.
pub fn model(bytes: &[u8]) {
    let Some((choice, patches)) = bytes.split_first() else { return };
    let builtin = Model::builtin();
    let sound = if choice % 2 == 0 { builtin.as_bytes() } else { FORMAT_1 };

    let mut file = sound.to_vec();
    for (index, &[a, b, c, ref value @ ..]) in patches.as_chunks::<7>().0.iter().enumerate() {
        let reach = if c < 0x80 { file.len() - 3 } else { HEAD };
        let at = u32::from_le_bytes([a, b, c, 0]) as usize % reach;
        let len = if c < 0xc0 { 4 } else { 1 };
        file[at..at + len].copy_from_slice(&value[..len]);
        // A CRC-32 misses no change of up to four bytes in a row.
        assert!(index > 0 || Model::from_bytes(&file).is_ok() == (file == sound), "a change at {at}");
    }
    if choice & 0x80 != 0 {
        file.truncate(CHECKSUM.end + crc32fast::hash(patches) as usize % (file.len() - CHECKSUM.end));
        return assert!(Model::from_bytes(&with_checksum(file)).is_err());
    }

    let file = with_checksum(file);
    let Ok(model) = Model::from_bytes(&file) else { return };
    assert!(model.as_bytes() == file);
    let splitter = Splitter::default().model(model);
    let untagged = "Okay, the user asks.\n\n好的。";
    for text in ["<think>The user wants tea.\nI should say so.Tea.\n\nIt is ready.", untagged] {
        splits_soundly(&splitter, text);
    }
    splits_soundly(&splitter.prefill(Prefill::Auto), untagged);
}

/// A config is refused with nothing changed, or it works, and works the same once printed and read back.
///
/// A NUL parts it from a text to split. With none, the text is the config, which holds its own markers.
pub fn config(bytes: &[u8]) {
    let input = String::from_utf8_lossy(bytes);
    let (source, text) = input.split_once('\0').unwrap_or((&input, &input));
    let mut config = Config::default();
    if let Err(error) = config.merge_toml(source) {
        assert!(error.line().is_none_or(|line| (1..=source.split('\n').count()).contains(&line)), "{error}");
        return assert_eq!(Splitter::new(&config).split(text), unthink::split(text));
    }
    let splitter = Splitter::new(&config);
    splits_soundly(&splitter, text);
    streams_soundly(&splitter, text);

    let mut reread = Config::default();
    reread.merge_toml(&config.to_toml()).unwrap();
    assert_eq!(Splitter::new(&reread).split(text), splitter.split(text));
}
