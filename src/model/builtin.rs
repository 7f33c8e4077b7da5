//! The model that is compiled into the library.

use std::borrow::Cow;
use std::sync::LazyLock;

use super::weights::Weights;

pub(super) static BUILTIN_FILE: &[u8] = include_bytes!("builtin.model");

/// Only its description is read, and only once a text needs the model. A test checks the rest.
pub(super) static BUILTIN: LazyLock<Weights> =
    LazyLock::new(|| Weights::read(Cow::Borrowed(BUILTIN_FILE)).expect("the built-in model is sound"));
