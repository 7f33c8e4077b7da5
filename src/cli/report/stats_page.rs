//! The report, for people and as JSON.

use std::fmt::Write;

use serde_json::{Value, json};
use unthink::formats::Fault;

use super::counts::{count, percent};
use super::lengths::Lengths;
use super::stats::{Location, Stats};
use super::tally::Tally;
use super::visible::visible;
use crate::cli::args::flags::StatsFormat;
use crate::cli::args::options::Options;

const PERCENTILES: [(&str, u64); 3] = [("median", 50), ("p90", 90), ("p99", 99)];
const LONGEST_BAR: u64 = 30;

/// Empty unless it was asked for.
pub fn report(tally: &Tally, options: &Options) -> String {
    // A stream is passed on as it comes, so only its totals are known.
    let is_whole = options.stream.is_none();
    match options.stats {
        None => String::new(),
        Some(StatsFormat::Text) if is_whole => totals(tally) + &details(&tally.stats, tally.messages),
        Some(StatsFormat::Text) => totals(tally),
        Some(StatsFormat::Json) => visible(&format!("{}\n", object(tally, options))),
    }
}

fn row(title: &str, name: &str, number: u64, whole: u64) -> String {
    format!("{title:13}{name:18}{number:>9}{:>7.1}%", percent(number, whole))
}

fn totals(Tally { stats, messages, bad_records, .. }: &Tally) -> String {
    let mut text = format!("messages     {messages}\n");
    for (title, counts) in [("by strategy", &stats.strategies), ("by dialect", &stats.dialects)] {
        let mut rows: Vec<_> = counts.iter().collect();
        rows.sort_by_key(|&(_, number)| std::cmp::Reverse(number));
        for (index, (name, &number)) in rows.into_iter().enumerate() {
            writeln!(text, "{}", row(if index == 0 { title } else { "" }, name, number, *messages)).ok();
        }
    }
    let all = stats.reasoning_bytes + stats.content_bytes;
    let (share, bytes) = (percent(stats.reasoning_bytes, all), count(all, "byte"));
    text + &format!("reasoning    {share:.1}% of {bytes} of text\nbad records  {bad_records}\n")
}

fn details(stats: &Stats, messages: u64) -> String {
    let mut lines =
        vec![row("guesses", "", stats.guesses, messages), row("no reply", "", stats.errors, messages)];
    for (index, fault) in Fault::ALL.into_iter().enumerate() {
        lines.push(row(if index == 0 { "faults" } else { "" }, fault.name(), stats.number(fault), messages));
        let places = stats.places(fault).iter();
        lines.extend(places.map(|Location { file, line, path }| {
            visible(format!("{:15}{file}:{line} {path}", "").trim_end())
        }));
    }
    for (side, lengths) in [("reasoning", &stats.reasoning), ("answers", &stats.content)] {
        let figures =
            PERCENTILES.map(|(name, percent)| Some(format!("{name} {}", lengths.percentile(percent)?)));
        let Some(figures) = figures.into_iter().collect::<Option<Vec<_>>>() else { continue };
        lines.push(format!("\ncharacters of {side}: {}, max {}", figures.join(", "), lengths.max));
        let bars = lengths.histogram();
        let tallest = bars.iter().map(|bar| bar.count).max().unwrap_or(1);
        lines.extend(bars.iter().map(|bar| {
            let range =
                bar.to.map_or(format!("{} or more", bar.from), |to| format!("{} to {}", bar.from, to - 1));
            let marks = "#".repeat((bar.count * LONGEST_BAR).div_ceil(tallest) as usize);
            format!("{}  {marks}", row("", &range, bar.count, lengths.total())).trim_end().to_owned()
        }));
    }
    lines.join("\n") + "\n"
}

fn object(tally: &Tally, options: &Options) -> Value {
    let stats = &tally.stats;
    let mut object = json!({
        "messages": tally.messages,
        "bad_records": tally.bad_records,
        "reasoning_bytes": stats.reasoning_bytes,
        "content_bytes": stats.content_bytes,
    });
    let mut add = |members: Value| {
        object.as_object_mut().zip(members.as_object()).map(|(all, more)| all.extend(more.clone()))
    };
    let by_fault = |value: &dyn Fn(Fault) -> Value| {
        Fault::ALL.into_iter().map(|fault| (fault.name(), value(fault))).collect::<Value>()
    };
    let place = |Location { file, line, path }: &Location| json!({"file": file, "line": line, "path": path});
    if options.stream.is_none() {
        add(json!({
            "strategies": stats.strategies,
            "dialects": stats.dialects,
            "guesses": stats.guesses,
            "errors": stats.errors,
            "unread": tally.unread,
            "skipped_files": tally.skipped_files,
            "faults": by_fault(&|fault| stats.number(fault).into()),
            "places": by_fault(&|fault| stats.places(fault).iter().map(place).collect()),
            "lengths": {"reasoning": lengths(&stats.reasoning), "content": lengths(&stats.content)},
        }));
    }
    if options.stream.is_none() && options.clean.is_some() {
        add(json!({
            "changed": tally.changed(),
            "left_alone": tally.left_alone(),
            "rejected_rows": tally.rejected_rows,
            "guarded_cells": tally.guarded_cells,
        }));
    }
    object
}

fn lengths(lengths: &Lengths) -> Value {
    let bars = lengths
        .histogram()
        .into_iter()
        .map(|bar| json!({"from": bar.from, "to": bar.to, "count": bar.count}));
    let percentiles = PERCENTILES.map(|(name, percent)| (name, json!(lengths.percentile(percent))));
    let rest = [("max", json!(lengths.max)), ("histogram", bars.collect())];
    [("count", json!(lengths.total()))].into_iter().chain(percentiles).chain(rest).collect()
}

impl Stats {
    fn number(&self, fault: Fault) -> u64 {
        self.faults.get(&fault).map_or(0, |cases| cases.count)
    }

    fn places(&self, fault: Fault) -> &[Location] {
        self.faults.get(&fault).map_or(&[], |cases| &cases.first)
    }
}
