//! Turns options into the library's settings, with the command line's defaults.

use serde::Deserialize;
use unthink::formats::{Destination, FieldPath, RecordOptions, StreamOptions};
use unthink::{Config, Model, Prefill, Splitter, StreamClassifier, Unclosed};
use wasm_bindgen::JsError;

use crate::errors::{Result, bad_option};

#[derive(Deserialize)]
#[serde(untagged)]
enum Prefilled {
    Known(bool),
    Told(Auto),
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Auto {
    Auto,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Side {
    Reasoning,
    Content,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Mode {
    #[default]
    Move,
    Drop,
    Inline,
}

/// The options of every call. Each call reads those that concern it.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Options {
    prefilled: Option<Prefilled>,
    pub min_confidence: Option<u8>,
    unclosed: Option<Side>,
    open: Vec<String>,
    close: Vec<String>,
    disable: Vec<String>,
    config: Vec<String>,

    field: Vec<String>,
    reasoning_key: Option<String>,
    explain: bool,

    mode: Mode,
    to: Option<String>,
    keep_last: bool,
    min_probability: Option<f64>,

    eager: bool,
    max_pending: Option<usize>,
    max_lead: Option<usize>,
    protocol: Option<String>,
}

impl Options {
    pub fn parse(json: &str) -> Result<Self> {
        Ok(serde_json::from_str(json).map_err(JsError::from)?)
    }

    pub fn splitter(&self, model: Option<&[u8]>) -> Result<Splitter> {
        let has_own_rules = [&self.config, &self.close, &self.disable].iter().any(|list| !list.is_empty());
        let splitter = if has_own_rules { Splitter::new(&self.rules()?) } else { Splitter::default() };
        let mut splitter = splitter.prefill(match self.prefilled {
            Some(Prefilled::Told(Auto::Auto)) => Prefill::Auto,
            Some(Prefilled::Known(true)) => Prefill::Always,
            Some(Prefilled::Known(false)) | None => Prefill::Never,
        });
        splitter = self.min_confidence.into_iter().fold(splitter, Splitter::min_confidence);
        splitter = match self.unclosed {
            Some(Side::Reasoning) => splitter.unclosed(Unclosed::Reasoning),
            Some(Side::Content) => splitter.unclosed(Unclosed::Content),
            None => splitter,
        };
        let model = model.map(Model::from_bytes).transpose().map_err(bad_option("model"))?;
        Ok(model.into_iter().fold(splitter, Splitter::model))
    }

    fn rules(&self) -> Result<Config> {
        let mut config = Config::default();
        for source in &self.config {
            config.merge_toml(source).map_err(bad_option("config"))?;
        }
        for (open, close) in self.open.iter().zip(&self.close) {
            config.add_markers(open, close).map_err(bad_option("open and close"))?;
        }
        for close in self.close.iter().skip(self.open.len()) {
            config.add_closer(close).map_err(bad_option("close"))?;
        }
        for name in &self.disable {
            config.disable(name).map_err(bad_option("disable"))?;
        }
        Ok(config)
    }

    pub fn records(&self, splitter: &Splitter) -> Result<RecordOptions> {
        let records = RecordOptions::new(splitter).explain(self.explain);
        let records = self.reasoning_key.iter().fold(records, RecordOptions::reasoning_key);
        Ok(self.fields()?.into_iter().fold(records, RecordOptions::field))
    }

    pub fn cleaning(&self, splitter: &Splitter, min_confidence: Option<u8>) -> Result<RecordOptions> {
        let mut records = self.records(splitter)?;
        records = min_confidence.into_iter().fold(records, RecordOptions::min_confidence);
        records = self.min_probability.into_iter().fold(records, RecordOptions::min_probability);
        Ok(records.keep_last(self.keep_last).clean(self.destination()))
    }

    pub fn classifier(&self, splitter: &Splitter) -> StreamClassifier {
        let classifier = StreamClassifier::new(splitter).eager(self.eager);
        let classifier = self.max_pending.into_iter().fold(classifier, StreamClassifier::max_pending);
        self.max_lead.into_iter().fold(classifier, StreamClassifier::max_lead)
    }

    pub fn wire(&self, splitter: &Splitter) -> Result<StreamOptions> {
        let mut stream = StreamOptions::new(splitter).eager(self.eager).clean(self.destination());
        stream = self.max_pending.into_iter().fold(stream, StreamOptions::max_pending);
        stream = self.max_lead.into_iter().fold(stream, StreamOptions::max_lead);
        if let Some(name) = &self.protocol {
            stream = stream.protocol(name.parse().map_err(bad_option("protocol"))?);
        }
        Ok(self.fields()?.into_iter().fold(stream, StreamOptions::field))
    }

    fn fields(&self) -> Result<Vec<FieldPath>> {
        self.field.iter().map(|path| path.parse().map_err(bad_option("field"))).collect()
    }

    fn destination(&self) -> Destination {
        match self.mode {
            Mode::Move => self.reasoning_key.clone().map_or(Destination::OwnPlace, Destination::Key),
            Mode::Drop => Destination::Nowhere,
            Mode::Inline => Destination::Inline(self.to.clone().unwrap_or_else(|| "think".to_owned())),
        }
    }
}
