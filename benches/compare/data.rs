//! The benchmark's inputs: the user's own texts, or generated ones of about the same make.

use std::fs::File;
use std::io::{BufRead, BufReader, BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde_json::{Value, json};
use tempfile::TempDir;

pub const MB: usize = 1_000_000;
const GENERATED: usize = 1000;

const THOUGHTS: [&str; 6] = [
    "Okay, the user wants to know how long the ferry takes.",
    "Let me check the timetable again, because the \"express\" may not run on Sundays.",
    "Wait, if it leaves at 9:40 then \\(t = 35\\) minutes cannot be right.",
    "I should mention the price as well, but keep it short.",
    "Hmm, 3 × 12 = 36, so the total is €36 — that seems fine.",
    "So the answer needs the time, the price and one warning.",
];
const ANSWERS: [&str; 5] = [
    "The crossing takes about **35 minutes** in calm weather.",
    "Tickets cost €12 each and are sold at the pier.",
    "Bicycles travel free, although space is limited in summer.",
    "On Sundays the first boat leaves an hour later.",
    "Arrive ten minutes early if you are bringing a car.",
];

pub struct Data {
    directory: TempDir,
    tagged: Option<PathBuf>,
    answers: Option<PathBuf>,
}

impl Data {
    pub fn new(files: &[PathBuf]) -> Result<Self> {
        let directory = TempDir::new_in(env!("CARGO_TARGET_TMPDIR"))?;
        Ok(Self { directory, tagged: files.first().cloned(), answers: files.get(1).cloned() })
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.directory.path().join(name)
    }

    /// Texts are read as they are needed: a child's peak memory counts its parent's.
    pub fn tagged(&self) -> Result<Texts> {
        let generate =
            |n| format!("<think>\n{}\n</think>\n\n{}", prose(&THOUGHTS, n, 70), prose(&ANSWERS, n, 24));
        self.tagged
            .as_deref()
            .map_or_else(|| Ok(Box::new((0..GENERATED).map(generate).map(Ok)) as Texts), texts)
    }

    pub fn answers(&self) -> Result<Texts> {
        match (&self.answers, &self.tagged) {
            (Some(path), _) => texts(path),
            (None, None) => Ok(Box::new((0..GENERATED).map(|n| Ok(prose(&ANSWERS, n, 48))))),
            (None, Some(_)) => {
                Ok(Box::new(self.tagged()?.map(|text| Ok(unthink::split(&text?).content().into_owned()))))
            }
        }
    }

    pub fn unclosed(&self) -> Result<Texts> {
        Ok(Box::new(self.tagged()?.map(|text| Ok(text?.replace("\n</think>", "")))))
    }

    /// Writes the texts over and over as records, until there are `size` bytes. A `.json` name gives one array.
    pub fn records(&self, name: &str, size: usize, texts: fn(&Self) -> Result<Texts>) -> Result<PathBuf> {
        let path = self.path(name);
        let is_array = name.ends_with(".json");
        let (mut file, mut written) = (BufWriter::new(File::create(&path)?), 0);
        file.write_all(if is_array { b"[" } else { b"" })?;
        while written < size {
            let before = written;
            for text in texts(self)? {
                let record = json!({"text": text?}).to_string();
                let separator = if written == 0 {
                    ""
                } else if is_array {
                    ","
                } else {
                    "\n"
                };
                write!(file, "{separator}{record}")?;
                written += record.len() + 1;
            }
            anyhow::ensure!(written > before, "the file holds no records");
        }
        file.write_all(if is_array { b"]\n" } else { b"\n" })?;
        file.into_inner()?.sync_all()?;
        Ok(path)
    }

    /// Writes `head`, and then `unit` over and over until there are `size` bytes.
    pub fn repeated(&self, name: &str, head: &str, unit: &str, size: usize) -> Result<PathBuf> {
        let path = self.path(name);
        let mut file = BufWriter::new(File::create(&path)?);
        file.write_all(head.as_bytes())?;
        (0..size / unit.len()).try_for_each(|_| file.write_all(unit.as_bytes()))?;
        file.flush()?;
        Ok(path)
    }
}

pub type Texts = Box<dyn Iterator<Item = Result<String>>>;

fn texts(path: &Path) -> Result<Texts> {
    let lines = BufReader::new(File::open(path).with_context(|| path.display().to_string())?).lines();
    Ok(Box::new(lines.map(|line| {
        let record: Value = serde_json::from_str(&line?)?;
        Ok(record["text"].as_str().context("each line needs a \"text\" string")?.to_owned())
    })))
}

fn prose(sentences: &[&str], seed: usize, longest: usize) -> String {
    let mut state = seed as u64;
    let mut random = |below: usize| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (state >> 33) as usize % below
    };
    let count = 2 + random(longest);
    let text: String = (0..count)
        .flat_map(|_| [sentences[random(sentences.len())], [" ", " ", "\n\n"][random(3)]])
        .collect();
    text.trim_end().to_owned()
}
