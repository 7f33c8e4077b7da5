//! Where cleaning puts reasoning.

/// Where cleaning puts reasoning, in records and in streams.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Destination {
    /// The place that the shape or protocol has for it.
    #[default]
    OwnPlace,
    /// This key, beside the text. Reasoning that is under another provider's key moves too.
    Key(String),
    /// One block before the answer, in the dialect of this name.
    Inline(String),
    /// It is deleted, also where it was already apart.
    Nowhere,
}
