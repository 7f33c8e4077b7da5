//! The learned boundary: a small model that finds where reasoning ends when no marker says so.
//!
//! The `lexer` splits a text into `tokens`, and `seams` lists the places where an answer could start. Linear
//! `judges` weigh the hashed `features` of each passage and seam, which gives a `reading` with a
//! shortlist of seams. A small `network` reads the `evidence` for each of those, and `decide` picks
//! one, or none. Most untagged texts get only a `glance`.

mod cues;
mod decide;
mod ending;
mod evidence;
mod explain;
mod features;
mod file;
mod glance;
mod habits;
mod judges;
mod lexer;
mod math;
mod network;
mod reading;
mod seams;
mod slices;
mod tally;
#[cfg(all(test, feature = "train"))]
mod tests;
mod tokens;
#[cfg(feature = "train")]
pub mod train;

pub(crate) use decide::Lead;
pub use file::{Model, ModelError};
