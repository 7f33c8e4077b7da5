//! What a plan leaves of a reply's text.

use std::borrow::Cow;

use super::plan::Plan;
use super::policy::Policy;
use crate::reply::{Place, Reply, holds_block};
use crate::rules::{Header, Rules};
use crate::split::BLOCK_SEPARATOR;
use crate::{Boundary, Span, SpanKind, Split, Strategy};

/// Open WebUI's block. Without a duration, some versions title it "Thinking..." for good.
pub(crate) const DETAILS: [&str; 2] = [
    "<details type=\"reasoning\" done=\"true\" duration=\"0\">\n<summary>Thought</summary>\n",
    "\n</details>\n",
];

/// The spans that stay: the answer, and in a turn the tokens around it.
pub(crate) fn kept<'p>(plan: &'p Plan, is_turn: bool, policy: &'p Policy) -> impl Iterator<Item = &'p Span> {
    let (spans, inlines) = (plan.split.spans(), policy.inline().is_some());
    let stays = move |span: &Span| match span.frames_answer && (inlines || is_turn) {
        true if is_wrapper_tag(span, plan.split.text, &policy.splitter.rules) => inlines,
        true => is_turn,
        false => span.kind == SpanKind::Content,
    };
    let is_inner_space = move |index: usize| {
        let sides = index.checked_sub(1).map(|index| &spans[index]).zip(spans.get(index + 1));
        spans[index].kind == SpanKind::Whitespace
            && sides.is_some_and(|(before, after)| {
                (before.frames_answer || after.frames_answer) && stays(before) && stays(after)
            })
    };
    spans
        .iter()
        .enumerate()
        .filter(move |&(index, span)| stays(span) || is_inner_space(index))
        .map(|(_, span)| span)
}

/// Whether a span is a tag such as `<answer>`. Reward functions read those, so inlining keeps them.
fn is_wrapper_tag(span: &Span, text: &str, rules: &Rules) -> bool {
    let token = || rules.token_at(text.as_bytes(), span.range.start);
    span.frames_answer
        && token()
            .is_some_and(|token| rules.markers[token.marker].is_tag() && !rules.roles[token.marker].ends_turn)
}

/// Whether inlining writes a block: there is reasoning or an empty block of it, and not only a wrapper.
pub(crate) fn has_block(plan: &Plan, has_apart: bool) -> bool {
    has_apart || plan.reasoning_spans().next().is_some() || plan.split.boundary == Some(Boundary::Closer)
}

/// Whether the text is already as cleaning would leave it.
pub(super) fn changes_nothing(reply: &Reply, plan: &Plan, policy: &Policy) -> bool {
    let (split, rules) = (&plan.split, &*policy.splitter.rules);
    let is_all_kept = || {
        let opens_with_block =
            split.spans.first().is_some_and(|span| span.kind == SpanKind::Marker && !span.frames_answer);
        !opens_with_block
            && (!plan.is_split() || kept(plan, reply.is_turn, policy).count() == split.spans.len())
    };
    if plan.is_trapped {
        return false;
    }
    let Some((dialect, spelling)) = policy.inline() else {
        return plan.at_home && policy.moves() || is_all_kept();
    };
    // Another dialect cannot be written between the headers of a template's channels.
    if reply.is_turn && matches!(rules.header_at(split.text.as_bytes(), 0, true), Header::Found { .. }) {
        return true;
    }
    if !has_block(plan, !reply.apart.is_empty()) {
        return is_all_kept();
    }
    let first = split.spans.iter().find(|span| span.kind == SpanKind::Content || span.kind.is_reasoning());
    let is_one_block = split.strategy == Strategy::PerfectMatch
        && split.dialect == Some(dialect)
        && plan.reasoning_spans().all(|span| Some(span) == first);
    let reasoning = split.reasoning();
    let is_spelled = || {
        let opening = [&spelling.open, &*reasoning, &spelling.close].concat();
        // A text has lost its last line break, which an empty answer needs.
        split.text.starts_with(&opening) || split.text.trim_end() == opening.trim_end()
    };
    is_one_block
        && (reply.apart.is_empty() || holds_block(&reasoning, reply.apart))
        && (is_spelled() || split.spans.iter().any(|span| is_wrapper_tag(span, split.text, rules)))
}

/// All of the reasoning, with what was apart first.
pub(super) fn reasoning<'a>(reply: &Reply<'_, 'a>, plan: &Plan<'a>) -> Cow<'a, str> {
    let (apart, leaked) = (if plan.is_trapped { "" } else { reply.apart }, plan.split.reasoning());
    if leaked.is_empty() || !apart.is_empty() && holds_block(apart, &leaked) {
        apart.into()
    } else if apart.is_empty() || holds_block(&leaked, apart) {
        leaked
    } else {
        [apart, &leaked].join(BLOCK_SEPARATOR).into()
    }
}

/// The reply's text once the plan is carried out.
pub(super) fn text<'a>(reply: &Reply<'a, '_>, plan: &Plan<'a>, policy: &Policy) -> Cow<'a, str> {
    if !plan.edits_text() {
        return reply.text.into();
    }
    if reply.place == Place::Details && policy.moves() {
        return in_details(&plan.split).into();
    }
    let mut spans = kept(plan, reply.is_turn, policy).map(|span| &plan.split.text[span.range.clone()]);
    let first = Cow::Borrowed(spans.next().unwrap_or_default());
    let answer = spans.fold(first, |answer, more| answer + more);
    match policy.inline() {
        Some((_, spelling)) if has_block(plan, !plan.is_trapped && !reply.apart.is_empty()) => {
            let end = if answer.is_empty() { "" } else { &spelling.end };
            [&spelling.open, &*reasoning(reply, plan), &spelling.close, &answer, end].concat().into()
        }
        _ => answer,
    }
}

/// The answer with a details block wherever reasoning stood. What those would hold is escaped, so it is left out.
fn in_details(split: &Split) -> String {
    let mut text = String::new();
    for span in split.spans() {
        if span.kind == SpanKind::Content {
            text.push_str(&split.text[span.range.clone()]);
        } else if span.kind.is_reasoning() {
            let line_break = if text.is_empty() || text.ends_with('\n') { "" } else { "\n" };
            text.extend([line_break, DETAILS[0], DETAILS[1]]);
        }
    }
    text
}
