//! The distribution of lengths, in bounded memory.

use std::collections::BTreeMap;

/// Where the bars of a histogram start: each is about three times the last.
const BARS: [u64; 8] = [1, 100, 300, 1_000, 3_000, 10_000, 30_000, 100_000];

/// Lengths are cut to three significant digits, so a percentile is at most 1% too low.
#[derive(Default)]
pub struct Lengths {
    counts: BTreeMap<u64, u64>,
    pub max: u64,
}

/// How many lengths are at least `from`, and under `to`.
pub struct Bar {
    pub from: u64,
    pub to: Option<u64>,
    pub count: u64,
}

impl Lengths {
    pub fn count(&mut self, length: u64) {
        let unit = 10u64.pow(length.max(1).ilog10().saturating_sub(2));
        *self.counts.entry(length - length % unit).or_default() += 1;
        self.max = self.max.max(length);
    }

    pub fn add(&mut self, other: &Self) {
        super::counts::merge(&mut self.counts, &other.counts);
        self.max = self.max.max(other.max);
    }

    pub fn total(&self) -> u64 {
        self.counts.values().sum()
    }

    /// The least length that `percent` of all do not exceed.
    pub fn percentile(&self, percent: u64) -> Option<u64> {
        let (rank, mut seen) = ((self.total() * percent).div_ceil(100), 0);
        self.counts.iter().find_map(|(&length, count)| {
            seen += count;
            (seen >= rank).then_some(length)
        })
    }

    /// From the first bar that has any to the last.
    pub fn histogram(&self) -> Vec<Bar> {
        let bars = BARS.iter().enumerate().map(|(index, &from)| {
            let to = BARS.get(index + 1).copied();
            Bar {
                from,
                to,
                count: self.counts.range(from..to.unwrap_or(u64::MAX)).map(|(_, count)| count).sum(),
            }
        });
        bars.skip_while(|bar| bar.count == 0).take_while(|bar| bar.from <= self.max).collect()
    }
}
