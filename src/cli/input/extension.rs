//! What a file's name says that it holds.

use std::path::Path;

use super::table::TableFormat;
use crate::cli::storage::Compression;

/// Source files that go by their whole name.
const BUILD_FILES: [&str; 8] = [
    "modelfile",
    "dockerfile",
    "containerfile",
    "makefile",
    "justfile",
    "jenkinsfile",
    "gemfile",
    "vagrantfile",
];

#[derive(Clone, Debug, PartialEq)]
pub enum Extension {
    Json,
    JsonLines,
    Text,
    /// None, or one such as `.log` that goes with text and records alike.
    Neutral,
    Table(TableFormat),
    /// A name such as `Makefile`.
    BuildFile,
    /// Source code, markup, configuration and all else.
    Other(String),
}

impl Extension {
    /// Looks past compression, and past the suffixes of backups and rotated logs.
    pub fn of(path: &Path) -> Self {
        let inner = || path.file_stem().map_or(Self::Neutral, |stem| Self::of(Path::new(stem)));
        let name = path.file_name().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
        // Unlike `Path::extension`, this reads `.bashrc` as a kind of file.
        let Some((stem, extension)) = name.rsplit_once('.') else {
            return if BUILD_FILES.contains(&&*name) { Self::BuildFile } else { Self::Neutral };
        };
        let is_suffix = extension == "bak" || extension.bytes().all(|byte| byte.is_ascii_digit());
        if !stem.is_empty() && (is_suffix || Compression::of_name(path).is_some()) {
            inner()
        } else {
            Self::named(extension)
        }
    }

    /// `extension` is in lower case, and has no dot.
    pub fn named(extension: &str) -> Self {
        match extension {
            "json" => Self::Json,
            "jsonl" | "ndjson" => Self::JsonLines,
            "txt" | "text" | "md" | "markdown" => Self::Text,
            "log" | "out" | "sse" => Self::Neutral,
            "csv" => Self::Table(TableFormat::Csv),
            "tsv" => Self::Table(TableFormat::Tsv),
            "parquet" | "parq" | "pq" => Self::Table(TableFormat::Parquet),
            "arrow" | "arrows" | "feather" => Self::Table(TableFormat::Arrow),
            other => Self::Other(other.to_owned()),
        }
    }
}
