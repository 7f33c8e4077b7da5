//! Where output goes: standard output or a file, compressed and encoded as needed.

use std::fs::{File, OpenOptions};
use std::io::{self, Write};
use std::path::Path;

use anyhow::{Context, Result};

use super::args::OutputFormat;
use super::atomic::Replacement;
use super::encoding::{Encoding, Utf16Encoder};
use super::input::Compression;
use super::options::Options;
use super::render::Visible;

enum Target {
    Stdout(io::Stdout),
    File(File),
    Gzip(Box<flate2::write::GzEncoder<File>>),
    Zstd(zstd::Encoder<'static, File>),
}

/// Encodes, compresses and writes.
pub struct Writer {
    target: Target,
    utf16: Option<Utf16Encoder>,
}

impl Writer {
    pub fn new(file: File, compression: Option<Compression>) -> io::Result<Self> {
        let target = match compression {
            None => Target::File(file),
            Some(Compression::Gzip) => {
                Target::Gzip(Box::new(flate2::write::GzEncoder::new(file, Default::default())))
            }
            Some(Compression::Zstd) => {
                let mut encoder = zstd::Encoder::new(file, zstd::DEFAULT_COMPRESSION_LEVEL)?;
                encoder.include_checksum(true)?;
                Target::Zstd(encoder)
            }
        };
        Ok(Self { target, utf16: None })
    }

    /// Call it before writing anything.
    pub fn set_encoding(&mut self, encoding: Encoding) -> io::Result<()> {
        self.utf16 = encoding.utf16.map(Utf16Encoder::new);
        self.write_all(if encoding.has_bom { "\u{feff}".as_bytes() } else { b"" })
    }

    /// Writes the last bytes, and returns the file if there is one.
    pub fn finish(self) -> io::Result<Option<File>> {
        match self.target {
            Target::Stdout(_) => Ok(None),
            Target::File(file) => Ok(Some(file)),
            Target::Gzip(encoder) => encoder.finish().map(Some),
            Target::Zstd(encoder) => encoder.finish().map(Some),
        }
    }

    pub fn sync(self) -> io::Result<()> {
        self.finish()?.map_or(Ok(()), |file| file.sync_all())
    }
}

impl Write for Writer {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let encoded = self.utf16.as_mut().map(|encoder| encoder.encode(bytes));
        let encoded = encoded.as_deref().unwrap_or(bytes);
        match &mut self.target {
            Target::Stdout(stdout) => stdout.write_all(encoded).and_then(|()| stdout.flush()),
            Target::File(file) => file.write_all(encoded),
            Target::Gzip(encoder) => encoder.write_all(encoded),
            Target::Zstd(encoder) => encoder.write_all(encoded),
        }?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// The run's main output. A file appears only when [`Output::finish`] is called.
pub struct Output {
    name: String,
    writer: Writer,
    replacement: Option<Replacement>,
    /// Set for a terminal, unless the page has made its text safe already.
    visible: Option<Visible>,
    has_encoding: bool,
}

impl Output {
    pub fn open(options: &Options) -> Result<Self> {
        let is_page = options.format == OutputFormat::Pretty && options.settings.clean.is_none();
        let visible = (options.stdout.terminal && !is_page).then(Visible::default);
        let Some(path) = options.output_file() else {
            let writer = Writer { target: Target::Stdout(io::stdout()), utf16: None };
            return Ok(Self {
                name: "standard output".to_owned(),
                writer,
                replacement: None,
                visible,
                has_encoding: false,
            });
        };

        let name = path.display().to_string();
        // A device or a pipe cannot be replaced, and must not be.
        let opened = match path.exists() && !path.is_file() || path.starts_with("/dev/") && path.is_symlink()
        {
            true => OpenOptions::new().append(true).open(path).map(|file| (None, file)),
            false => Replacement::create(path).map(|(replacement, file)| (Some(replacement), file)),
        };
        let (replacement, file) = opened.with_context(|| name.clone())?;
        let writer = Writer::new(file, Compression::of_name(path)).with_context(|| name.clone())?;
        Ok(Self { name, writer, replacement, visible: None, has_encoding: false })
    }

    /// Cleaned output takes the encoding of the first input.
    pub fn adopt_encoding(&mut self, encoding: Encoding) -> Result<()> {
        if std::mem::replace(&mut self.has_encoding, true) || self.visible.is_some() {
            return Ok(());
        }
        self.writer.set_encoding(encoding).with_context(|| self.name.clone())
    }

    pub fn write(&mut self, bytes: &[u8]) -> Result<()> {
        let shown = self.visible.as_mut().map(|visible| visible.show(&String::from_utf8_lossy(bytes)));
        self.writer
            .write_all(shown.as_ref().map_or(bytes, String::as_bytes))
            .with_context(|| self.name.clone())
    }

    pub fn finish(self) -> Result<()> {
        let finished = match self.replacement {
            Some(replacement) => self.writer.sync().and_then(|()| replacement.commit()),
            None => self.writer.finish().map(drop),
        };
        finished.context(self.name)
    }
}

/// `--reasoning-file`. It is written as reasoning is found, so that it can be followed.
pub struct ReasoningFile {
    name: String,
    file: File,
}

impl ReasoningFile {
    pub fn create(path: &Path) -> Result<Self> {
        let name = path.display().to_string();
        Ok(Self { file: File::create(path).with_context(|| name.clone())?, name })
    }

    pub fn write(&mut self, bytes: &[u8]) -> Result<()> {
        self.file.write_all(bytes).with_context(|| self.name.clone())
    }
}
