//! All of a message's reasoning as one block before its answer.

use crate::records::message::{Message, TextKind};
use crate::records::policy::has_block;
use crate::records::verdict::Verdict;
use crate::rules::{Header, Rules, Spelling};
use crate::{Span, SpanKind, Splitter, Strategy};

/// What goes before and after the answer, as the record spells it.
#[derive(Default)]
pub(crate) struct Around {
    pub before: Vec<u8>,
    pub after: Vec<u8>,
}

/// Whether a span is a tag such as `<answer>`. Reward functions read those, so inlining keeps them.
pub(crate) fn is_wrapper_tag(span: &Span, text: &str, rules: &Rules) -> bool {
    let token = || rules.token_at(text.as_bytes(), span.range.start);
    span.frames_answer
        && token()
            .is_some_and(|token| rules.markers[token.marker].is_tag() && !rules.roles[token.marker].ends_turn)
}

/// Whether the text is already as inlining would leave it.
pub(crate) fn is_done(message: &Message, dialect: &str, spelling: &Spelling, rules: &Rules) -> bool {
    let (text, spans) = (message.text.decoded, message.split.spans());
    // Another dialect cannot be written between the headers of a template's channels.
    if message.kind == TextKind::Turn
        && matches!(rules.header_at(text.as_bytes(), 0, true), Header::Found { .. })
    {
        return true;
    }
    let is_one_block = message.split.strategy() == Strategy::PerfectMatch
        && message.split.dialect() == Some(dialect)
        && message.reasoning_spans().nth(1).is_none()
        && !message.is_interleaved();
    let opening = [&spelling.open, &*message.split.reasoning(), &spelling.close].concat();
    // A text has lost its last line break, which an empty answer needs.
    let is_spelled = text.starts_with(&opening) || text.trim_end() == opening.trim_end();
    let holds_all = message.apart.is_empty() || message.reasoning() == message.split.reasoning();
    is_one_block && holds_all && (is_spelled || spans.iter().any(|span| is_wrapper_tag(span, text, rules)))
}

pub(crate) fn around(message: &Message, spelling: &Spelling, splitter: &Splitter) -> Result<Around, Verdict> {
    let mut around = Around::default();
    if !has_block(message) {
        return Ok(around);
    }
    // Reasoning that holds a closer of its own would not come back out whole.
    let reasoning = message.reasoning();
    let inlined = [&spelling.open, &*reasoning, &spelling.close, &*message.content(), &spelling.end].concat();
    let reread = splitter.split_at_markers(&inlined);
    let is_whole = reread.strategy() == Strategy::PerfectMatch && !reread.stray_closer;
    if reread.strategy() != Strategy::None && !(is_whole && reread.reasoning() == reasoning) {
        return Err(Verdict::Ambiguous);
    }
    message.serialize(&spelling.open, &mut around.before);
    message.copy_reasoning(&mut around.before);
    message.serialize(&spelling.close, &mut around.before);
    if message.split.spans().iter().any(|span| span.kind == SpanKind::Content) {
        message.serialize(&spelling.end, &mut around.after);
    }
    Ok(around)
}
