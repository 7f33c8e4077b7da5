//! Finds the reasoning in a whole text.

mod answer;
mod blocks;
mod boundary;
mod cascade;
mod channels;
mod closers;
mod content_markers;
mod cut_closer;
mod end_markers;
mod fences;
mod heuristic;
pub(crate) mod incremental;
mod input;
mod labels;
pub(crate) mod layout;
mod learned;
mod learned_notes;
mod lines;
mod markers;
pub(crate) mod mentions;
mod pairs;
mod scoring;
mod sentence;
mod situation;
pub(crate) mod splitter;
mod topic;
mod trace;
mod transition;
mod verbatim;

#[cfg(feature = "formats")]
pub(crate) use cascade::may_guess;
pub(crate) use cascade::run;
pub(crate) use input::CascadeOptions;
pub use input::{Prefill, Unclosed};
pub(crate) use situation::{Scope, Situation};
pub(crate) use trace::Trace;
pub use trace::{Explanation, Note, Remedy, Step};
