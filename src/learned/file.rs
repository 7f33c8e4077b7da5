//! The model file, which is used in place.
//!
//! In order, with numbers little-endian: the magic bytes, the format version, a CRC-32 of all that
//! follows, two thresholds, the two networks, and the judges' tables. Every part has a fixed size,
//! so no file that passes the checks can send a look-up out of bounds.

use std::fmt;
use std::sync::Arc;

use super::judges::{JUDGES_BYTES, Judges};
use super::network::{NETWORK_BYTES, Network};

const MAGIC: &[u8; 8] = b"UNTHINK\0";
const VERSION: u32 = 1;

const VERSION_AT: usize = MAGIC.len();
const CHECKSUM_AT: usize = VERSION_AT + 4;
const THRESHOLDS_AT: usize = CHECKSUM_AT + 4;
const RANKER_AT: usize = THRESHOLDS_AT + 8;
const VERIFIER_AT: usize = RANKER_AT + NETWORK_BYTES;
const JUDGES_AT: usize = VERIFIER_AT + NETWORK_BYTES;
const FILE_BYTES: usize = JUDGES_AT + JUDGES_BYTES;

static BUILTIN: &[u8] = include_bytes!("builtin.model");

/// A trained model that finds where reasoning ends when no marker says so.
///
/// Clones share their weights.
#[derive(Clone)]
pub struct Model {
    /// `None` is the built-in model.
    bytes: Option<Arc<[u8]>>,
}

/// The parts of a model.
#[derive(Clone, Copy)]
pub(super) struct Parts<'a> {
    /// An untagged text whose opening scores no more than this is an answer.
    pub opening_threshold: f32,
    /// So is one that the verifier scores no higher than this.
    pub verifier_threshold: f32,
    /// Chooses among the shortlisted seams.
    pub ranker: Network<'a>,
    /// Says whether what comes before the chosen seam of an untagged text is reasoning.
    pub verifier: Network<'a>,
    pub judges: Judges<'a>,
}

impl Model {
    /// The model that is compiled into the library. It costs nothing to call.
    pub fn builtin() -> Self {
        Self { bytes: None }
    }

    /// Reads a model file.
    ///
    /// # Errors
    ///
    /// If the bytes are not a model, are damaged, or have a newer format.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, ModelError> {
        if !bytes.starts_with(MAGIC) {
            return Err(ModelError::NotAModel);
        }
        let number = |at| field(bytes, at).map(u32::from_le_bytes);
        match number(VERSION_AT) {
            Some(VERSION) => {}
            Some(version) if version > VERSION => return Err(ModelError::Newer { version }),
            _ => return Err(ModelError::Damaged),
        }
        if bytes.len() != FILE_BYTES || number(CHECKSUM_AT) != Some(checksum(bytes)) {
            return Err(ModelError::Damaged);
        }
        Ok(Self { bytes: Some(bytes.into()) })
    }

    /// The model as a file, which [`Model::from_bytes`] reads.
    pub fn as_bytes(&self) -> &[u8] {
        self.bytes.as_deref().unwrap_or(BUILTIN)
    }

    pub(super) fn from_parts(parts: Parts) -> Self {
        let mut bytes = [
            MAGIC.as_slice(),
            &VERSION.to_le_bytes(),
            &[0; 4],
            &parts.opening_threshold.to_le_bytes(),
            &parts.verifier_threshold.to_le_bytes(),
            parts.ranker.0,
            parts.verifier.0,
            parts.judges.0,
        ]
        .concat();
        let sum = checksum(&bytes);
        bytes[CHECKSUM_AT..THRESHOLDS_AT].copy_from_slice(&sum.to_le_bytes());
        Self { bytes: Some(bytes.into()) }
    }

    pub(super) fn parts(&self) -> Parts<'_> {
        let bytes = self.as_bytes();
        let threshold = |at| field(bytes, at).map_or(f32::MAX, f32::from_le_bytes);
        Parts {
            opening_threshold: threshold(THRESHOLDS_AT),
            verifier_threshold: threshold(THRESHOLDS_AT + 4),
            ranker: Network(&bytes[RANKER_AT..VERIFIER_AT]),
            verifier: Network(&bytes[VERIFIER_AT..JUDGES_AT]),
            judges: Judges(&bytes[JUDGES_AT..]),
        }
    }
}

fn field(bytes: &[u8], at: usize) -> Option<[u8; 4]> {
    bytes.get(at..)?.first_chunk().copied()
}

fn checksum(file: &[u8]) -> u32 {
    crc32fast::hash(&file[THRESHOLDS_AT..])
}

impl fmt::Debug for Model {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Model").field("builtin", &self.bytes.is_none()).finish_non_exhaustive()
    }
}

/// Why a model file was refused.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ModelError {
    /// It does not start like a model file.
    NotAModel,
    /// Its length or checksum is wrong.
    Damaged,
    /// A later release wrote it.
    Newer {
        /// The file's format version.
        version: u32,
    },
}

impl fmt::Display for ModelError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NotAModel => f.write_str("not an unthink model file"),
            Self::Damaged => f.write_str("the model file is damaged or truncated"),
            Self::Newer { version } => write!(
                f,
                "the model file has format version {version}, newer than the version {VERSION} \
                 that this release reads; upgrade unthink or train the model again"
            ),
        }
    }
}

impl std::error::Error for ModelError {}
