//! The stream classifier.

use pyo3::prelude::*;
use unthink::{Due, Notice, StreamClassifier};

use crate::text::Text;

/// The reasoning and the content that are due, and a warning.
type Given<'a> = (&'a str, &'a str, Option<&'static str>);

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
    let warning = due.notice.and_then(|notice| match notice {
        Notice::PendingLimit => Some("a block ran past max_pending with no closer, so it is given as content"),
        Notice::CloserWithoutOpener => {
            Some("a closer came with no opener; if the prompt opens the block, use prefilled=True")
        }
        Notice::Unclosed => Some(
            "the text ended inside a block, which is given as content; unclosed='reasoning' makes it reasoning",
        ),
        _ => None,
    });
    (due.reasoning, due.content, warning)
}
