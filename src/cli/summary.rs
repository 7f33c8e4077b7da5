//! Says in words what a run has counted.

use std::fmt::Write;

use unthink::formats::Verdict;

use super::args::CleanMode;
use super::options::{Options, Task};
use super::tally::{Tally, count};

impl Tally {
    pub fn left_alone(&self) -> u64 {
        self.verdicts
            .iter()
            .filter(|&(&verdict, _)| objection(verdict).is_some())
            .map(|(_, number)| number)
            .sum()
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
        Verdict::Guessed(confidence) => {
            format!("the split is a guess; --min-confidence {confidence} would apply it")
        }
        Verdict::Unclosed => "the reasoning never ends; --unclosed reasoning would take all of it".to_owned(),
        Verdict::Ambiguous => {
            "more markers or a repeat of the reasoning would be left, so the cut is in doubt; --check lists the places".to_owned()
        }
        Verdict::NoPlace => {
            "there is no free key for the text; try another mode, or in an object --reasoning-key".to_owned()
        }
        _ => return None,
    })
}
