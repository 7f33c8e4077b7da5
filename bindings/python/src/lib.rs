//! `unthink._native`: the library as the Python package calls it. The package checks the arguments.

mod classifier;
mod clean;
mod engine;
mod errors;
mod parallel;
mod split;
mod text;

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use crate::{classifier::Classifier, engine::Engine, split::Split};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
