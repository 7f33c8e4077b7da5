//! Teaches each judge its question.

use super::super::features::{self, OPENING_TOKENS};
use super::super::judges::{Judge, Judges, write_table};
use super::super::lexer::tokenize;
use super::super::seams::seams;
use super::super::slices::{head, tail};
use super::super::tokens::{Gap, Token};
use super::logistic::{FOLDS, Samples};
use super::messages::Message;
use super::random::Random;

/// The most passages or seams that are taken from one reasoning or answer.
const PASSAGES_TAKEN: usize = 24;
const SEAMS_TAKEN: usize = 12;
/// How many more are taken from each of its ends.
const END_SEAMS: usize = 3;
/// A message has one boundary and many other seams, so the boundary counts for more.
const BOUNDARY_WEIGHT: f32 = 2.0;

/// The tables of all the judges.
pub(super) struct Trained {
    /// For each fold, judges that never saw it.
    without_fold: [Vec<u8>; FOLDS],
    /// Their average, which goes in the model.
    pub average: Vec<u8>,
}

impl Trained {
    /// The judges that were trained without a message.
    pub(super) fn unseen(&self, message: &Message) -> Judges<'_> {
        Judges(&self.without_fold[message.fold])
    }
}

/// A message with the tokens of its two parts.
struct Tokenized<'a> {
    message: &'a Message<'a>,
    reasoning: Vec<Token>,
    content: Vec<Token>,
}

pub(super) fn train_judges(messages: &[Message]) -> Trained {
    let tokenized: Vec<_> = messages
        .iter()
        .map(|message| Tokenized {
            message,
            reasoning: tokenize(message.reasoning),
            content: tokenize(message.content),
        })
        .collect();
    let mut trained = Trained { without_fold: Default::default(), average: Vec::new() };
    for judge in Judge::ALL {
        let mut samples = Samples::new(judge);
        let mut random = Random(3);
        for text in &tokenized {
            Lesson { samples: &mut samples, random: &mut random, message: text.message }.teach(judge, text);
        }
        let weights = samples.fit();
        for (fold, tables) in trained.without_fold.iter_mut().enumerate() {
            write_table(weights.iter().map(|slot| slot[fold]), tables);
        }
        let average = weights.iter().map(|slot| slot.iter().sum::<f32>() / FOLDS as f32);
        write_table(average, &mut trained.average);
    }
    trained
}

/// Turns one message into samples.
struct Lesson<'a> {
    samples: &'a mut Samples,
    random: &'a mut Random,
    message: &'a Message<'a>,
}

impl Lesson<'_> {
    fn teach(&mut self, judge: Judge, text: &Tokenized) {
        let (reasoning, content) = (&text.reasoning, &text.content);
        match judge {
            Judge::Style | Judge::Voice => {
                self.style(judge, reasoning, true);
                self.style(judge, content, false);
            }
            Judge::Opening => self.openings(reasoning, content),
            Judge::StartsNotReasoning => self.starts(content, reasoning),
            Judge::StartsNotAnswer => self.starts(content, content),
            Judge::EndsNotReasoning => self.ends(reasoning, reasoning),
            Judge::EndsNotAnswer => self.ends(reasoning, content),
            Judge::Joint => self.joints(reasoning, content),
            Judge::Rounded => {
                self.paragraph_ends(self.message.reasoning, reasoning);
                self.paragraph_ends(self.message.content, content);
            }
            Judge::Finished => self.endings(content),
        }
    }

    /// Ordinary answers add variety, but are not the answers that follow reasoning.
    fn answer_weight(&self) -> f32 {
        if self.message.has_reasoning() { 1.0 } else { 0.15 }
    }

    fn style(&mut self, judge: Judge, tokens: &[Token], yes: bool) {
        let edges: Vec<usize> = [0].into_iter().chain(seams(tokens)).chain([tokens.len()]).collect();
        let passages = edges.windows(2).map(|edge| edge[0]..edge[1]).filter(|passage| !passage.is_empty());
        let features = if judge == Judge::Style { features::style } else { features::voice };
        let passages = self.random.pick(passages, PASSAGES_TAKEN);
        let weight = self.answer_weight();
        for passage in passages {
            let value = features::style_value(passage.len());
            for hash in passage
                .filter(|&at| judge == Judge::Style || tokens[at].sense != 0)
                .flat_map(|at| features(tokens[at.saturating_sub(1)], tokens[at]))
            {
                self.samples.push(hash, value);
            }
            self.samples.finish(yes, weight, self.message);
        }
    }

    fn openings(&mut self, reasoning: &[Token], content: &[Token]) {
        for (tokens, yes) in [(reasoning, true), (content, false)] {
            if tokens.is_empty() {
                continue;
            }
            self.opening(tokens, yes, 1.0);
            self.opening(&tokens[..tokens.len().min(OPENING_TOKENS / 3)], yes, 0.5);
            // Later lines teach the voice, for models that open in ways not seen here.
            let lines = seams(tokens).filter(|&at| tokens[at].opens_line());
            for at in self.random.pick(lines, 4) {
                self.opening(&tokens[at..], yes, 0.3);
            }
        }
    }

    fn opening(&mut self, tokens: &[Token], yes: bool, weight: f32) {
        features::opening(tokens, |feature| self.samples.push(feature.hash, feature.value));
        self.samples.finish(yes, weight, self.message);
    }

    /// The start of the answer, against the seams of `others`.
    fn starts(&mut self, content: &[Token], others: &[Token]) {
        let start = (!content.is_empty()).then_some((content, 0, true));
        let others = self.rivals(others).into_iter().map(|at| (others, at, false));
        for (tokens, at, yes) in others.chain(start) {
            features::after(tokens, at, |feature| self.samples.push(feature.hash, feature.value));
            self.finish_seam(yes);
        }
    }

    /// The end of the reasoning, against the seams of `others`.
    fn ends(&mut self, reasoning: &[Token], others: &[Token]) {
        let end = (!reasoning.is_empty()).then_some((reasoning, reasoning.len(), true));
        let others = self.rivals(others).into_iter().map(|at| (others, at, false));
        for (tokens, at, yes) in others.chain(end) {
            features::before(tokens, at, |feature| self.samples.push(feature.hash, feature.value));
            self.finish_seam(yes);
        }
    }

    /// Some seams of a text. Those near its ends are the easiest to mistake, so all are taken.
    fn rivals(&mut self, tokens: &[Token]) -> Vec<usize> {
        let mut ends: Vec<usize> = seams(tokens).collect();
        if ends.len() > 2 * END_SEAMS {
            let middle = self.random.pick(ends.drain(END_SEAMS..ends.len() - END_SEAMS), SEAMS_TAKEN);
            ends.extend(middle);
        }
        ends
    }

    fn finish_seam(&mut self, yes: bool) {
        let weight = if yes { BOUNDARY_WEIGHT } else { 1.0 };
        self.samples.finish(yes, weight * self.answer_weight(), self.message);
    }

    fn joints(&mut self, reasoning: &[Token], content: &[Token]) {
        for tokens in [reasoning, content] {
            for at in self.random.pick(seams(tokens), 3 * SEAMS_TAKEN) {
                self.joint(tokens, at, false, self.answer_weight());
            }
        }
        let (tail, head) = (tail(self.message.reasoning, 60), head(self.message.content, 60));
        for (join, weight) in [("\n\n", 1.0), ("\n", 0.4), ("", 1.0)] {
            let tokens = tokenize(&[tail, join, head].concat());
            let boundary = seams(&tokens).find(|&at| tokens[at].start as usize == tail.len() + join.len());
            if let Some(at) = boundary {
                self.joint(&tokens, at, true, weight);
            }
        }
    }

    fn joint(&mut self, tokens: &[Token], at: usize, yes: bool, weight: f32) {
        features::joint(tokens, at, |feature| self.samples.push(feature.hash, feature.value));
        self.samples.finish(yes, weight, self.message);
    }

    fn paragraph_ends(&mut self, text: &str, tokens: &[Token]) {
        let ends = seams(tokens).filter(|&at| tokens[at].gap == Gap::Blank);
        for end in self.random.pick(ends, 2).into_iter().chain([tokens.len()]) {
            self.ending(&tokens[..end], true, 0.5);
            let cut_off = self.random.cut_off(text);
            let rest_of_line = text[cut_off.trim_end().len()..].lines().next().unwrap_or_default();
            if !rest_of_line.trim().is_empty() {
                self.ending(&tokenize(tail(cut_off, 400)), false, 0.5);
            }
        }
    }

    fn endings(&mut self, content: &[Token]) {
        self.ending(content, true, self.answer_weight().max(0.5));
        for _ in 0..6 {
            let cut_off = self.random.cut_off(self.message.reasoning);
            self.ending(&tokenize(tail(cut_off, 500)), false, 0.5);
        }
    }

    fn ending(&mut self, tokens: &[Token], yes: bool, weight: f32) {
        if !tokens.is_empty() {
            features::before(tokens, tokens.len(), |feature| self.samples.push(feature.hash, feature.value));
            self.samples.finish(yes, weight, self.message);
        }
    }
}
