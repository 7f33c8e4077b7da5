//! The cascade: the strategies in order, each returning stretches of the input to cut out.

mod answer;
mod blocks;
mod boundary;
mod channels;
mod closers;
mod content_markers;
mod cut_closer;
mod fences;
mod heuristic;
mod labels;
pub(crate) mod layout;
mod learned;
mod lines;
mod markers;
mod mention_words;
pub(crate) mod mentions;
mod scoring;
mod situation;
mod topic;
mod trace;
mod transition;

use smallvec::SmallVec;

use crate::rules::{Rules, Token};
use crate::{Boundary, Split, Splitter, Strategy};
use layout::Cut;
pub(crate) use scoring::PATTERN_NAMES;
pub(crate) use situation::{Scope, Situation};
pub(crate) use trace::Trace;
pub use trace::{Explanation, Note, Step};

/// The confidence of anything that rests on the learned model.
const LEARNED_CONFIDENCE: u8 = 70;

/// One message and all that the strategies know about it.
#[derive(Clone, Copy)]
struct Input<'a, 't> {
    splitter: &'a Splitter,
    rules: &'a Rules,
    text: &'a str,
    tokens: &'t [Token],
    situation: Situation,
}

impl<'t> Input<'_, 't> {
    fn tokens_from(&self, offset: usize) -> &'t [Token] {
        &self.tokens[self.tokens.partition_point(|token| token.start < offset)..]
    }

    fn allows(&self, strategy: Strategy) -> bool {
        !self.rules.is_disabled(strategy.name())
    }
}

/// What a strategy found.
struct Finding<'a> {
    cuts: SmallVec<[Cut; 4]>,
    strategy: Strategy,
    confidence: u8,
    boundary: Boundary,
    dialect: Option<&'a str>,
    stray_closer: bool,
}

impl Finding<'_> {
    fn new(strategy: Strategy, confidence: u8, boundary: Boundary) -> Self {
        Self { cuts: SmallVec::new(), strategy, confidence, boundary, dialect: None, stray_closer: false }
    }
}

type Untagged = for<'a> fn(Input<'a, '_>, &mut Trace) -> Option<Finding<'a>>;

/// The strategies that need no tags, each with the most confidence that it can have.
const UNTAGGED: [(Strategy, u8, Untagged); 4] = [
    (Strategy::Labels, labels::CONFIDENCE, labels::find),
    (Strategy::ContentMarkers, 100, content_markers::find),
    (Strategy::Learned, LEARNED_CONFIDENCE, learned::find),
    (Strategy::Heuristic, heuristic::CONFIDENCE, heuristic::find),
];

pub(crate) fn run<'a>(
    splitter: &'a Splitter,
    text: &'a str,
    situation: impl Into<Situation>,
    trace: &mut Trace,
) -> Split<'a> {
    let situation = situation.into();
    let tokens = splitter.rules.scan(text.as_bytes());
    let input = Input { splitter, rules: &splitter.rules, text, tokens: &tokens, situation };

    let finding = match markers::find(input, trace) {
        markers::Outcome::Found(finding) => confident(input, finding, trace),
        markers::Outcome::Refused => None,
        markers::Outcome::Absent => match situation.scope {
            Scope::Message => untagged(input, 0, trace),
            Scope::Leftover(needed) => untagged(input, needed, trace),
            _ => None,
        },
    };
    let finding = match situation.scope {
        Scope::Trapped => finding.or_else(|| Some(all_reasoning(text))),
        Scope::Markers => finding.filter(|finding| !finding.cuts.iter().all(Cut::frames_answer)),
        _ => finding,
    };
    let Some(finding) = finding else {
        trace.advise(|| {
            "If the reasoning is marked in a way of its own, name it: --open TEXT --close TEXT".into()
        });
        if !splitter.prefilled {
            trace.advise(|| {
                "If the prompt opened the block, so that the text starts inside it: --prefilled".into()
            });
        }
        return Split::none(text);
    };

    trace.advise(|| {
        let name = finding.dialect.filter(|_| finding.strategy == Strategy::PerfectMatch);
        let disable = format!("--disable {}", name.unwrap_or(finding.strategy.name()));
        match finding.confidence {
            100 => format!("To leave this text whole: {disable}"),
            confidence => {
                format!("To leave this text whole: --min-confidence {} or {disable}", confidence + 1)
            }
        }
    });
    Split {
        text,
        spans: layout::spans(text, &finding.cuts),
        strategy: finding.strategy,
        confidence: finding.confidence,
        boundary: Some(finding.boundary),
        dialect: finding.dialect,
        stray_closer: finding.stray_closer,
    }
}

fn untagged<'a>(input: Input<'a, '_>, needed: u8, trace: &mut Trace) -> Option<Finding<'a>> {
    UNTAGGED.iter().filter(|(_, ceiling, _)| *ceiling >= needed).find_map(|&(strategy, _, find)| {
        if !input.allows(strategy) {
            trace.step(strategy, false, || "turned off with --disable".into());
            return None;
        }
        let finding = find(input, trace)?;
        let leaves_answer = finding.cuts.iter().all(|cut| cut.range.end < input.text.trim_end().len());
        if input.situation.cut_off && leaves_answer && finding.boundary != Boundary::Marker {
            trace.refuse(strategy, || "the reply was cut off, so no answer is guessed at".into());
            return None;
        }
        confident(input, finding, trace)
    })
}

fn all_reasoning(text: &str) -> Finding<'static> {
    let mut finding = Finding::new(Strategy::MissingSuffix, blocks::UNCLOSED_CONFIDENCE, Boundary::None);
    finding.cuts.push(Cut::block(text, 0..text.len(), 0..text.len()));
    finding
}

fn confident<'a>(input: Input, finding: Finding<'a>, trace: &mut Trace) -> Option<Finding<'a>> {
    let (found, needed) = (finding.confidence, input.splitter.min_confidence);
    if found < needed {
        trace.refuse(finding.strategy, || format!("confidence {found} is below the minimum of {needed}"));
        trace.advise(|| format!("To accept what {} found: --min-confidence {found}", finding.strategy));
        return None;
    }
    Some(finding)
}
