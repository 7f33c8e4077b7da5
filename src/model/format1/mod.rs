//! Inference for model files of format 1, which must go on splitting texts exactly as they did.
//!
//! Logistic regressions (`regressions`) weigh the hashed `features` of each passage and seam, which gives
//! an `analysis` with a shortlist of seams. A small `network` reads the `evidence` for each of those, and
//! `decide` picks one, or none. The constants were tuned with those files, and are part of the format.

mod analysis;
mod cues;
mod decide;
mod ending;
mod evidence;
mod explain;
mod features;
mod file;
mod frequencies;
mod lexer;
mod math;
mod network;
mod opening;
mod regressions;
mod seams;
mod sums;
mod tokens;

pub(super) use file::{File, Parts};
