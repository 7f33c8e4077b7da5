//! The file, which is used in place.
//!
//! After the preamble, little-endian: two thresholds, the two networks, and the regressions' tables. Every
//! part has a fixed size, so no file that passes the checks can send a look-up out of bounds.

use super::super::file::{BODY_AT, ModelError, number};
use super::network::{NETWORK_BYTES, Network};
use super::regressions::{REGRESSIONS_BYTES, Regressions};

const RANKER_AT: usize = BODY_AT + 8;
const VERIFIER_AT: usize = RANKER_AT + NETWORK_BYTES;
const REGRESSIONS_AT: usize = VERIFIER_AT + NETWORK_BYTES;
const FILE_BYTES: usize = REGRESSIONS_AT + REGRESSIONS_BYTES;

pub(in crate::model) struct File(Box<[u8]>);

/// The parts of a model.
#[derive(Clone, Copy)]
pub(in crate::model) struct Parts<'a> {
    /// An untagged text whose opening scores no more than this is an answer.
    pub(super) opening_threshold: f32,
    /// So is one that the verifier scores no higher than this.
    pub(super) verifier_threshold: f32,
    /// Chooses among the shortlisted seams.
    pub(super) ranker: Network<'a>,
    /// Says whether what comes before the chosen seam of an untagged text is reasoning.
    pub(super) verifier: Network<'a>,
    pub(super) regressions: Regressions<'a>,
}

impl File {
    /// The caller checks the preamble.
    pub fn read(bytes: &[u8]) -> Result<Self, ModelError> {
        if bytes.len() == FILE_BYTES { Ok(Self(bytes.into())) } else { Err(ModelError::Damaged) }
    }

    pub fn bytes(&self) -> &[u8] {
        &self.0
    }

    pub fn parts(&self) -> Parts<'_> {
        let bytes = self.bytes();
        let threshold = |at| number(bytes, at).map_or(f32::MAX, f32::from_bits);
        Parts {
            opening_threshold: threshold(BODY_AT),
            verifier_threshold: threshold(BODY_AT + 4),
            ranker: Network(&bytes[RANKER_AT..VERIFIER_AT]),
            verifier: Network(&bytes[VERIFIER_AT..REGRESSIONS_AT]),
            regressions: Regressions(&bytes[REGRESSIONS_AT..]),
        }
    }
}
