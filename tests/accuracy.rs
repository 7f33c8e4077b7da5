//! Fails if the built-in model gets worse, on replies that were written for this test and never trained on.

use serde::Deserialize;
use unthink::{Prefill, Splitter, StreamClassifier};

#[derive(Deserialize)]
struct Reply {
    reasoning: String,
    content: String,
}

fn replies() -> Vec<Reply> {
    include_str!("../fixtures/replies.jsonl")
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}

fn reasoned() -> Vec<Reply> {
    replies().into_iter().filter(|reply| !reply.reasoning.is_empty()).collect()
}

fn cut_off(reasoning: &str) -> String {
    reasoning.chars().take(reasoning.chars().count() * 7 / 10).collect()
}

/// `damage` gives a text and its answer. There are 32 replies, and each limit leaves room for two or three
/// to change when the model is trained again. Returns each answer with the content that was found in its place.
#[track_caller]
fn misses(
    splitter: &Splitter,
    least_right: usize,
    damage: fn(&str, &str) -> (String, String),
) -> Vec<(String, String)> {
    let replies = reasoned();
    let found = replies.iter().map(|reply| {
        let (text, answer) = damage(&reply.reasoning, &reply.content);
        (answer, splitter.split(&text).content().into_owned())
    });
    let misses: Vec<_> = found.filter(|(answer, content)| content.trim() != answer).collect();
    assert!(replies.len() - misses.len() >= least_right, "{} missed: {misses:#?}", misses.len());
    misses
}

/// The same, and no more than `most_lost` of the misses cost a part of the answer.
#[track_caller]
fn expect(
    splitter: &Splitter,
    least_right: usize,
    most_lost: usize,
    damage: fn(&str, &str) -> (String, String),
) {
    assert!(least_right + most_lost < reasoned().len(), "the first limit implies the second");
    let mut lost = misses(splitter, least_right, damage);
    lost.retain(|(answer, content)| !content.contains(answer));
    assert!(lost.len() <= most_lost, "{lost:#?}");
}

#[test]
fn finds_the_answer_with_no_closer() {
    let splitter = Splitter::default();
    expect(&splitter, 29, 1, |reasoning, answer| {
        (format!("<think>\n{reasoning}\n\n{answer}"), answer.into())
    });
    expect(&splitter, 29, 1, |reasoning, answer| (format!("<think>\n{reasoning}{answer}"), answer.into()));
    expect(&splitter, 21, 3, |reasoning, answer| (format!("<think>\n{reasoning} {answer}"), answer.into()));
}

#[test]
fn finds_the_answer_with_no_tags() {
    expect(&Splitter::default(), 22, 0, |reasoning, answer| {
        (format!("{reasoning}\n\n{answer}"), answer.into())
    });
}

#[test]
fn tells_which_side_is_missing() {
    let splitter = Splitter::default();
    misses(&splitter, 30, |reasoning, _| (format!("<think>\n{}", cut_off(reasoning)), String::new()));
    misses(&splitter, 22, |reasoning, _| (format!("<think>\n{reasoning}"), String::new()));
    misses(&splitter, 19, |_, answer| (format!("<think>\n{answer}"), answer.into()));
    misses(&splitter.prefill(Prefill::Auto), 26, |reasoning, _| (cut_off(reasoning), String::new()));
}

#[test]
fn leaves_every_answer_alone() {
    for splitter in [Splitter::default(), Splitter::default().prefill(Prefill::Auto)] {
        for Reply { content, .. } in replies() {
            assert_eq!(splitter.split(&content).content(), content);
        }
    }
}

/// The reasoning, the content, and whether any content waited for the end.
fn streamed(text: &str, size: usize) -> (String, String, bool) {
    let mut stream = StreamClassifier::new(&Splitter::default().prefill(Prefill::Auto));
    let (mut reasoning, mut content) = (String::new(), String::new());
    for delta in text.chars().collect::<Vec<_>>().chunks(size) {
        let due = stream.feed(&String::from_iter(delta));
        reasoning += due.reasoning;
        content += due.content;
    }
    let (held, last) = (content.is_empty(), stream.finish());
    (reasoning + last.reasoning, content + last.content, held)
}

#[test]
fn a_stream_that_opens_like_reasoning_waits_for_a_closer() {
    let mut split = 0;
    for Reply { reasoning, content } in reasoned() {
        let text = format!("{reasoning}\n</think>\n\n{content}");
        let got = streamed(&text, 1);
        assert_eq!((&got.0, &got.1), (&streamed(&text, 500).0, &streamed(&text, 7).1));
        match got.0.is_empty() {
            true => assert_eq!(got.1, text),
            false => assert_eq!((got.0, got.1), (reasoning.clone(), content.clone())),
        }
        split += usize::from(streamed(&text, 3).1 == content);

        for unclosed in
            [format!(" {reasoning}\n\n{content}"), format!("{reasoning} <think>a</think> {content}")]
        {
            assert_eq!(streamed(&unclosed, 3).1, unclosed);
        }
    }
    assert!(split >= 29, "{split}");
}

#[test]
fn a_stream_that_opens_like_an_answer_flows() {
    let held: Vec<_> =
        replies().into_iter().map(|reply| reply.content).filter(|text| streamed(text, 3).2).collect();
    // A third of these were written to sound like reasoning.
    assert!(held.len() <= 10, "{held:#?}");
}
