//! Results as bytes: the page, explanations and live streams.

pub mod explain;
mod gutter;
pub mod json;
pub mod lines;
pub mod live;
pub mod page;
pub mod visible;
