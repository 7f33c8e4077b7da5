//! Counts what happened, for the summary of a cleaning and for `--stats`.

use std::collections::BTreeMap;
use std::fmt::Write;

use unthink::Strategy;
use unthink::formats::{Message, Verdict};

use super::args::CleanMode;
use super::options::{Options, Task};
use super::render;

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
    pub reasoning_bytes: u64,
    pub content_bytes: u64,
    pub verdicts: BTreeMap<Verdict, u64>,
    pub strategies: BTreeMap<String, u64>,
    pub dialects: BTreeMap<String, u64>,
}

/// "1 file", "2 files".
pub fn count(number: u64, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

impl Tally {
    pub fn count(&mut self, message: &Message, in_detail: bool) {
        self.messages += 1;
        self.lone_closers += u64::from(message.strategy() == Strategy::MissingPrefix);
        self.unmarked +=
            u64::from(message.dialect().is_none() && !message.is_native() && message.error().is_none());
        if let Some(verdict) = message.verdict() {
            *self.verdicts.entry(verdict).or_default() += 1;
        }
        if in_detail {
            *self.strategies.entry(render::strategy(message).to_owned()).or_default() += 1;
            if let Some(dialect) = message.dialect() {
                *self.dialects.entry(dialect.to_owned()).or_default() += 1;
            }
            self.reasoning_bytes += message.reasoning().len() as u64;
            self.content_bytes += message.content().len() as u64;
        }
    }

    pub fn add(&mut self, other: &Self) {
        fn merge<K: Clone + Ord>(into: &mut BTreeMap<K, u64>, from: &BTreeMap<K, u64>) {
            from.iter().for_each(|(key, number)| *into.entry(key.clone()).or_default() += number);
        }
        self.files += other.files;
        self.replaced_files += other.replaced_files;
        self.skipped_files += other.skipped_files;
        self.bad_records += other.bad_records;
        self.messages += other.messages;
        self.unread += other.unread;
        self.lone_closers += other.lone_closers;
        self.unmarked += other.unmarked;
        self.reasoning_bytes += other.reasoning_bytes;
        self.content_bytes += other.content_bytes;
        merge(&mut self.verdicts, &other.verdicts);
        merge(&mut self.strategies, &other.strategies);
        merge(&mut self.dialects, &other.dialects);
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
        let changed = self.verdicts.get(&Verdict::Changed).copied().unwrap_or(0);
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
        [first]
            .into_iter()
            .chain(left)
            .chain(unread)
            .chain(bad)
            .chain(self.skipped())
            .map(|line| format!("unthink: {line}\n"))
            .collect()
    }

    pub fn stats(&self) -> String {
        let mut text = format!("messages     {}\n", self.messages);
        for (title, counts) in [("by strategy", &self.strategies), ("by dialect", &self.dialects)] {
            let mut rows: Vec<_> = counts.iter().collect();
            rows.sort_by_key(|&(_, number)| std::cmp::Reverse(number));
            for (index, (name, number)) in rows.into_iter().enumerate() {
                let share = percent(*number, self.messages);
                writeln!(text, "{:13}{name:18}{number:>9}{share:>7.1}%", if index == 0 { title } else { "" })
                    .ok();
            }
        }
        let all = self.reasoning_bytes + self.content_bytes;
        writeln!(
            text,
            "reasoning    {:.1}% of {} of text",
            percent(self.reasoning_bytes, all),
            count(all, "byte")
        )
        .ok();
        writeln!(text, "bad records  {}", self.bad_records).ok();
        text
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
