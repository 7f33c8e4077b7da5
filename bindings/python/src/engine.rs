//! A splitter built from Python's options.

use std::fmt::Display;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use unthink::formats::RecordOptions;
use unthink::{Config, Model, Prefill, Splitter, StreamClassifier, Unclosed};

use crate::classifier::Classifier;
use crate::clean::{self, Cleaning};
use crate::explain::Explanation;
use crate::parallel;
use crate::split::{Finding, Split};
use crate::text::{self, Text};

/// The library's offsets into a record have 32 bits.
const MAX_RECORD: usize = u32::MAX as usize;
/// For less than this, getting the GIL back from another thread would take longer than the work.
const WORTH_DETACHING: usize = 64 << 10;

pub fn value_error(cause: impl Display) -> PyErr {
    PyValueError::new_err(cause.to_string())
}

/// Each file is its name and what it holds.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct Settings {
    prefilled: String,
    min_confidence: Option<u8>,
    unclosed: Option<String>,
    open: Vec<String>,
    close: Vec<String>,
    disable: Vec<String>,
    config: Vec<(String, String)>,
    model: Option<(String, PyBackedBytes)>,
}

impl Settings {
    fn config(&self) -> PyResult<Config> {
        let mut config = Config::default();
        for (name, source) in &self.config {
            config.merge_toml(source).map_err(|error| {
                let line = error.line().map(|line| format!(":{line}")).unwrap_or_default();
                value_error(format!("{name}{line}: {}", error.message()))
            })?;
        }
        for (index, close) in self.close.iter().enumerate() {
            let added = match self.open.get(index) {
                Some(open) => config.add_markers(open, close),
                None => config.add_closer(close),
            };
            added.map_err(|error| value_error(format!("open and close: {error}")))?;
        }
        for name in &self.disable {
            config.disable(name).map_err(|error| value_error(format!("disable: {error}")))?;
        }
        Ok(config)
    }

    fn splitter(&self) -> PyResult<Splitter> {
        let has_own_rules = !(self.config.is_empty() && self.close.is_empty() && self.disable.is_empty());
        let mut splitter = if has_own_rules { Splitter::new(&self.config()?) } else { Splitter::default() };
        if let Some((name, bytes)) = &self.model {
            let model = Model::from_bytes(bytes).map_err(|error| value_error(format!("{name}: {error}")))?;
            splitter = splitter.model(model);
        }
        splitter = match self.unclosed.as_deref() {
            Some("reasoning") => splitter.unclosed(Unclosed::Reasoning),
            Some(_) => splitter.unclosed(Unclosed::Content),
            None => splitter,
        };
        Ok(splitter.prefill(match &*self.prefilled {
            "always" => Prefill::Always,
            "auto" => Prefill::Auto,
            _ => Prefill::Never,
        }))
    }
}

#[pyclass(frozen, module = "unthink._native")]
pub struct Engine {
    splitter: Splitter,
    for_texts: RecordOptions,
    for_cleaning: RecordOptions,
}

#[pymethods]
impl Engine {
    #[new]
    fn new(settings: Settings) -> PyResult<Self> {
        let splitter = settings.splitter()?;
        let reading = |least: Option<u8>| {
            let splitter = least.into_iter().fold(splitter.clone(), Splitter::min_confidence);
            RecordOptions::new(&splitter).max_record(MAX_RECORD)
        };
        let least = settings.min_confidence;
        let for_texts = reading(least).join_turns(true);
        let for_cleaning = least.into_iter().fold(reading(None), RecordOptions::min_confidence);
        Ok(Self { splitter, for_texts, for_cleaning })
    }

    fn split(&self, py: Python, text: &Bound<PyAny>) -> PyResult<Split> {
        let text = Text::new(text, || "text".into())?;
        let finding =
            detach_if_long(py, text.utf8.len(), || text::read(&self.for_texts, &text.utf8, Finding::new))?;
        Ok(finding.into_split(text.string))
    }

    /// `first` is the index of the first of `texts` among all that the caller was given.
    fn split_many(
        &self,
        py: Python,
        texts: Vec<Option<Bound<PyAny>>>,
        first: usize,
        jobs: Option<usize>,
    ) -> PyResult<Vec<Option<Split>>> {
        let texts = texts.iter().zip(first..).map(|(text, index)| {
            text.as_ref().map(|text| Text::new(text, || format!("texts[{index}]"))).transpose()
        });
        let texts: Vec<Option<Text>> = texts.collect::<PyResult<_>>()?;
        let find =
            |text: &Option<Text>| Some(text::read(&self.for_texts, &text.as_ref()?.utf8, Finding::new));
        let findings = py.detach(|| parallel::map(&texts, jobs, find));
        let splits = findings.into_iter().zip(texts).map(|(finding, text)| {
            finding.zip(text).map(|(finding, text)| Ok(finding?.into_split(text.string))).transpose()
        });
        splits.collect()
    }

    fn explain(&self, py: Python, text: &Bound<PyAny>) -> PyResult<(Split, Explanation)> {
        let (text, options) = (Text::new(text, || "text".into())?, self.for_texts.clone().explain(true));
        let (finding, explanation) = detach_if_long(py, text.utf8.len(), || {
            text::read(&options, &text.utf8, |message, text| {
                (Finding::new(message, text), Explanation::new(message))
            })
        })?;
        Ok((finding.into_split(text.string), explanation))
    }

    fn clean(&self, py: Python, json: &str, cleaning: Cleaning) -> PyResult<(Option<Vec<u8>>, Vec<String>)> {
        let options = cleaning.apply_to(self.for_cleaning.clone())?;
        detach_if_long(py, json.len(), || clean::clean(json.as_bytes(), &options))
    }

    fn classifier(&self, eager: bool, max_pending: Option<usize>, max_lead: Option<usize>) -> Classifier {
        let classifier = StreamClassifier::new(&self.splitter).eager(eager);
        let classifier = max_pending.into_iter().fold(classifier, StreamClassifier::max_pending);
        Classifier(max_lead.into_iter().fold(classifier, StreamClassifier::max_lead))
    }
}

fn detach_if_long<T: Send>(py: Python, len: usize, work: impl FnOnce() -> T + Send) -> T {
    if len < WORTH_DETACHING { work() } else { py.detach(work) }
}
