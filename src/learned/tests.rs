use std::sync::LazyLock;

use super::glance::Glance;
use super::lexer::tokenize;
use super::seams::seams;
use super::train::{Accuracy, Example, TrainError, train};
use super::*;

fn example(number: usize) -> Example {
    let thing = ["kettle", "ferry", "ladder", "violin", "garden", "lantern", "saddle"][number % 7];
    let doubt = ["Maybe keep it short.", "Hmm, I should check that.", "Wait, is that right?"][number % 3];
    let more = if number.is_multiple_of(2) { "\n\nIt lasts for years." } else { "" };
    Example {
        reasoning: format!("The user asks about a {thing}.\n\n{doubt}\n\nI will say {number}."),
        content: format!("Your {thing} costs {number} coins.{more}"),
        source: "log".to_owned(),
    }
}

fn examples(count: usize) -> Vec<Example> {
    (0..count).map(example).collect()
}

static TRAINED: LazyLock<(Model, Accuracy)> = LazyLock::new(|| train(&examples(60)).unwrap());

const REASONING: &str = "Okay, the user wants a short scene at a harbour. Let me think about the mood.\n\n\
    Maybe fog would work. I should keep it to two sentences. Okay, time to write.";
const ANSWER: &str = "Fog lay over the harbour. Ines counted the lamps twice.";

#[test]
fn learns_from_one_small_source() {
    let (model, accuracy) = &*TRAINED;
    assert_eq!((accuracy.held_back, accuracy.by_source), (12, false));
    for row in &accuracy.rows {
        assert!(row.right >= 11 && row.lost == 0, "{row:?}");
    }
    let Example { reasoning, content, .. } = example(1000);
    assert_eq!(model.cut(&format!("{reasoning}\n{content}"), Lead::Opener), Some(reasoning.len() + 1));
}

#[test]
fn training_repeats_exactly() {
    assert!(train(&examples(60)).unwrap().0.as_bytes() == TRAINED.0.as_bytes());
}

#[test]
fn refuses_too_few_examples() {
    let mut examples = examples(49);
    examples.push(Example { content: "Only an answer.".to_owned(), ..Example::default() });
    examples.push(Example { reasoning: "Only reasoning.".to_owned(), ..Example::default() });
    assert_eq!(train(&examples).unwrap_err(), TrainError::TooFewExamples { found: 49, needed: 50 });
}

#[test]
fn refuses_bad_files() {
    let good = Model::builtin().as_bytes().to_vec();
    assert!(good.len() < 1_000_000);
    assert!(Model::from_bytes(&good).is_ok());
    let refusal = |bytes: &[u8]| Model::from_bytes(bytes).unwrap_err();
    let with = |at: usize, byte: u8| [&good[..at], &[byte], &good[at + 1..]].concat();
    assert_eq!(refusal(b""), ModelError::NotAModel);
    assert_eq!(refusal(b"{\"weights\": []}"), ModelError::NotAModel);
    for length in [8, 14, 100, good.len() - 1] {
        assert_eq!(refusal(&good[..length]), ModelError::Damaged);
    }
    assert_eq!(refusal(&with(5000, !good[5000])), ModelError::Damaged);
    assert_eq!(refusal(&with(8, 2)), ModelError::Newer { version: 2 });
}

#[test]
fn cuts_at_every_kind_of_join() {
    let model = Model::builtin();
    for join in ["\n\n", "\n", ""] {
        let text = [REASONING, join, ANSWER].concat();
        for text in [text.replace('\n', "\r\n"), text] {
            assert!(model.opens_with_reasoning(&text));
            for lead in [Lead::Opener, Lead::Untagged] {
                assert_eq!(model.cut(&text, lead).map(|cut| &text[cut..]), Some(ANSWER), "{text:?}");
            }
        }
    }
}

#[test]
fn cuts_chinese() {
    let answer = "您好！泡绿茶建议使用八十度左右的水，浸泡两分钟即可。";
    let text =
        format!("嗯，用户问怎么泡绿茶。我想想，水温好像不能太高。\n\n我应该回答得简短一点吧。\n\n{answer}");
    assert_eq!(Model::builtin().cut(&text, Lead::Opener).map(|cut| &text[cut..]), Some(answer));
}

#[test]
fn leaves_cut_off_reasoning_and_answers_whole() {
    let model = Model::builtin();
    assert_eq!(model.cut(&REASONING[..REASONING.len() - 31], Lead::Opener), None);
    assert!(!model.opens_with_reasoning(ANSWER));
    assert_eq!(model.cut(&[ANSWER, "\n\nThe ferry never came."].concat(), Lead::Untagged), None);
}

#[test]
fn finds_run_on_seams() {
    let starts = |text: &'static str| -> Vec<&str> {
        let tokens = tokenize(text);
        seams(&tokens).map(|at| &text[tokens[at].start as usize..]).collect()
    };
    assert_eq!(starts("time to write.The rain"), ["The rain"]);
    assert_eq!(starts("keep it shortThe rain"), ["The rain"]);
    assert_eq!(starts("就这样。雨停了"), ["雨停了"]);
    assert_eq!(starts("pi is 3.14 or \"About three\" in all"), [""; 0]);
}

#[test]
fn explains_the_same_decision() {
    let model = Model::builtin();
    let text = [REASONING, "\n\n", ANSWER].concat();
    let report = model.explain_cut(&text, Lead::Opener);
    assert_eq!(report.chosen, model.cut(&text, Lead::Opener));
    assert_eq!(report.candidates[0].0, report.chosen);
    assert!(!report.words.is_empty());
    let [first, _, last] = &report.paragraphs[..] else { panic!("{report:?}") };
    assert!(first.1 > last.1);
    assert_eq!(&text[last.0.clone()], ANSWER);
    let opening = model.explain_opening(&text);
    assert!(opening.score > opening.threshold && opening.words[0].1 > 0.0);
}

#[test]
fn a_glance_scores_what_it_reads_and_stops_early_on_an_answer() {
    let model = Model::builtin();
    let judges = model.parts().judges;
    for text in ["", "Hi", REASONING, ANSWER, "嗯，用户问怎么泡绿茶。お茶を入れます。"] {
        let tokens = tokenize(text);
        let glance = |threshold| Glance::new(judges, text, threshold);
        assert!((glance(f32::MIN).score - judges.opening(&tokens)).abs() < 1e-3, "{text:?}");
        assert_eq!(glance(f32::MAX).tokens, tokens.len().min(8));
    }
}

#[test]
fn no_text_or_weights_cause_a_panic() {
    // Every number in this model is NaN.
    let mut bytes = Model::builtin().as_bytes().to_vec();
    bytes[16..].fill(0xFF);
    let checksum = crc32fast::hash(&bytes[16..]);
    bytes[12..16].copy_from_slice(&checksum.to_le_bytes());
    let models = [Model::builtin(), Model::from_bytes(&bytes).unwrap()];

    let pieces = [
        "",
        " ",
        "\n",
        "\r\n\n",
        "\0",
        "\x7F",
        ".",
        "```",
        "A",
        "abcdefghi",
        "7",
        "é",
        "好",
        "。",
        "\u{3000}",
        "🙂",
    ];
    for (index, first) in pieces.iter().enumerate() {
        for second in pieces {
            let text = [first, second].concat().repeat(1 + index % 3 * 15);
            for model in &models {
                model.explain_opening(&text);
                if let Some(cut) = model.explain_cut(&text, Lead::Opener).chosen {
                    assert!(cut > 0 && cut < text.len() && text.is_char_boundary(cut), "{text:?}");
                }
            }
        }
    }
}
