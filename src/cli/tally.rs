//! Counts what happened, for the summary of a cleaning and for `--stats`.

use std::collections::BTreeMap;
use std::fmt::Write;

use unthink::Strategy;
use unthink::formats::{Message, Verdict};

use super::args::CleanMode;
use super::options::{Options, Task};
use super::stats::{Stats, merge};

#[derive(Default)]
pub struct Tally {
    pub files: u64,
    pub replaced_files: u64,
    pub skipped_files: u64,
    pub bad_records: u64,
    pub messages: u64,
    /// Places that may hold the model's text, and were not read.
    pub unread: u64,
    /// Messages with a closer and no opener, and those with neither.
    pub lone_closers: u64,
    pub unmarked: u64,
    pub rejected_rows: u64,
    /// Cells that were kept from becoming formulas.
    pub guarded_cells: u64,
    /// Of the messages in rows that were kept.
    pub verdicts: BTreeMap<Verdict, u64>,
    /// Empty unless `--stats` asks for it.
    pub stats: Stats,
}

/// "1 file", "2 files".
pub fn count(number: u64, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

impl Tally {
    pub fn count(&mut self, message: &Message) {
        self.messages += 1;
        self.lone_closers += u64::from(message.strategy() == Strategy::MissingPrefix);
        self.unmarked +=
            u64::from(message.dialect().is_none() && !message.is_native() && message.error().is_none());
    }

    pub fn add(&mut self, other: &Self) {
        self.files += other.files;
        self.replaced_files += other.replaced_files;
        self.skipped_files += other.skipped_files;
        self.bad_records += other.bad_records;
        self.messages += other.messages;
        self.unread += other.unread;
        self.lone_closers += other.lone_closers;
        self.unmarked += other.unmarked;
        self.rejected_rows += other.rejected_rows;
        self.guarded_cells += other.guarded_cells;
        merge(&mut self.verdicts, &other.verdicts);
        self.stats.add(&other.stats);
    }

    /// What is left to count of an input whose cleaning came to nothing.
    pub fn undone(&self) -> Self {
        Self { files: self.files, bad_records: self.bad_records, ..Self::default() }
    }

    pub fn changed(&self) -> u64 {
        self.verdicts.get(&Verdict::Changed).copied().unwrap_or(0)
    }

    pub fn left_alone(&self) -> u64 {
        self.verdicts
            .iter()
            .filter(|&(&verdict, _)| objection(verdict).is_some())
            .map(|(_, number)| number)
            .sum()
    }

    /// Whether `--check` listed anything.
    pub fn has_findings(&self) -> bool {
        self.unread > 0 || self.verdicts.keys().any(|verdict| !verdict.was_clean())
    }

    /// Where the prompt opens the block, a reply that was cut off has no tag at all and passes for an answer.
    pub fn prefill_hint(&self) -> Option<String> {
        let are_many = self.lone_closers >= 3 && self.lone_closers * 4 >= self.messages;
        (are_many && self.unmarked > 0).then(|| {
            format!(
                "{} have a closer and no opener, and {} neither; if the prompt opens the block, those were cut off: use --prefilled",
                count(self.lone_closers, "message"),
                self.unmarked
            )
        })
    }

    pub fn skipped(&self) -> Option<String> {
        let files = count(self.skipped_files, "file");
        (self.skipped_files > 0)
            .then(|| format!("skipped {files} of no known shape; --field names where the text is"))
    }

    /// What was changed, what was left alone, and which flag would change that.
    pub fn summary(&self, mode: CleanMode, options: &Options) -> String {
        let changed = self.changed();
        let (infinitive, past) = match mode {
            CleanMode::Move => ("move", "moved"),
            CleanMode::Drop => ("drop", "dropped"),
            CleanMode::Inline => ("inline", "inlined"),
        };
        let verb =
            if options.task == Task::Check { format!("--clean would {infinitive}") } else { past.to_owned() };
        let mut first = format!("{verb} the reasoning of {changed} of {}", count(self.messages, "message"));
        if options.in_place() {
            write!(first, "; {} of {} changed", self.replaced_files, count(self.files, "file")).ok();
        }

        // Verdicts sort by confidence, so the first of a kind names the flag that applies them all.
        let mut left: Vec<(Verdict, u64)> = Vec::new();
        for (&verdict, &number) in &self.verdicts {
            match left.last_mut() {
                Some((first, total)) if std::mem::discriminant(first) == std::mem::discriminant(&verdict) => {
                    *total += number
                }
                _ => left.push((verdict, number)),
            }
        }
        let left = left.into_iter().filter_map(|(verdict, number)| {
            Some(format!("left {} alone: {}", count(number, "message"), objection(verdict)?))
        });
        let bad = (self.bad_records > 0).then(|| {
            format!("found {}; the bytes at fault stay as they were", count(self.bad_records, "bad record"))
        });
        let unread = (self.unread > 0)
            .then(|| format!("did not read {} that may hold reasoning", count(self.unread, "place")));
        let rejected =
            (!options.reject.is_empty()).then(|| format!("rejected {}", count(self.rejected_rows, "row")));
        let guarded = (self.guarded_cells > 0).then(|| {
            format!(
                "put ' before {} that a spreadsheet would take for a formula",
                count(self.guarded_cells, "cell")
            )
        });
        [first]
            .into_iter()
            .chain(rejected)
            .chain(guarded)
            .chain(left)
            .chain(unread)
            .chain(bad)
            .chain(self.skipped())
            .map(|line| format!("unthink: {line}\n"))
            .collect()
    }
}

pub fn percent(part: u64, whole: u64) -> f64 {
    100.0 * part as f64 / whole.max(1) as f64
}

/// Why `--clean` left a message alone, and what would change that.
pub fn objection(verdict: Verdict) -> Option<String> {
    Some(match verdict {
        Verdict::Trapped(confidence) => {
            format!(
                "the answer seems to be stored as reasoning; --min-confidence {confidence} would get it back"
            )
        }
        Verdict::NoAnswer => {
            "there is reasoning but no answer; --unclosed reasoning would allow that".to_owned()
        }
        Verdict::Weak(confidence) => {
            format!("the end of the block is a guess; --min-confidence {confidence} would apply it")
        }
        Verdict::Guessed(confidence) => {
            format!("the split is a guess; --min-confidence {confidence} would apply it")
        }
        Verdict::InferredEnd(confidence) => {
            format!(
                "no marker ends the reasoning, and a drop cannot be undone; --min-confidence {confidence} would apply it"
            )
        }
        Verdict::Unclosed => "the reasoning never ends; --unclosed reasoning would take all of it".to_owned(),
        Verdict::Ambiguous => {
            "more markers would be left, so the cut is in doubt; --check lists the places".to_owned()
        }
        Verdict::NoPlace => {
            "there is no free key for the text; try another mode, or in an object --reasoning-key".to_owned()
        }
        _ => return None,
    })
}
