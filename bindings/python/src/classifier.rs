//! The stream classifier.

use pyo3::prelude::*;
use unthink::formats::{FrontEnd, StreamNotice};
use unthink::{Due, StreamClassifier};

use crate::text::Text;

/// The reasoning and the content that are due, and a warning.
type Given<'a> = (&'a str, &'a str, Option<String>);

#[pyclass(module = "unthink._native")]
pub struct Classifier(pub StreamClassifier);

#[pymethods]
impl Classifier {
    fn feed(&mut self, delta: &Bound<PyAny>) -> PyResult<Given<'_>> {
        let delta = Text::new(delta, || "delta".into())?;
        Ok(given(self.0.feed(&String::from_utf8_lossy(&delta.utf8))))
    }

    fn finish(&mut self, cut_off: bool) -> Given<'_> {
        given(if cut_off { self.0.finish_cut_off() } else { self.0.finish() })
    }
}

fn given(due: Due) -> Given {
    let warning = due.notice.map(|notice| FrontEnd::Python.notice(&StreamNotice::Split(notice)));
    (due.reasoning, due.content, warning)
}
