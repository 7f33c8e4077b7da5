//! Finds what a record holds that was not read, and may be the model's.

use super::abridge;
use crate::Strategy;
use crate::apis::conversation::Found;
use crate::apis::layout::{Layout, Removal};
use crate::apis::parts::Part;
use crate::apis::speaker::Speaker;
use crate::clean::Destination;
use crate::json::{Indexes, Kind, Value};
use crate::records::options::RecordOptions;
use crate::reply::turns;

/// Columns that are the user's or the system's turn. They often spell out the tags that the model is to use.
const PROMPT_KEYS: [&str; 14] = [
    "prompt",
    "system",
    "system_prompt",
    "systemInstruction",
    "instruction",
    "instructions",
    "input",
    "question",
    "problem",
    "query",
    "user",
    "human",
    "user_prompt",
    "user_message",
];
/// Members in which tags are only text.
const VERBATIM_KEYS: [&str; 9] = [
    "tools",
    "functions",
    "tool_calls",
    "toolCalls",
    "function_call",
    "arguments",
    "chat_template",
    "template",
    "grammar",
];
const CONVERSATION_KEYS: [&str; 4] = ["messages", "conversation", "conversations", "chat_messages"];
const TEXT_KEYS: [&str; 5] = ["content", "text", "value", "parts", "message"];

/// Something in a record that was not read, so that the record cannot be called clean.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Unread {
    /// The line on which its record starts, from 1.
    pub line: u64,
    /// What it is.
    pub kind: UnreadKind,
    /// Where it is in the record.
    pub path: String,
    /// The [`FieldPath`](crate::formats::FieldPath) that names it and its like in every record.
    pub field: String,
}

/// What was [`Unread`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum UnreadKind {
    /// A string that holds a block of reasoning, or a closer.
    Block,
    /// A list of turns, in a place or with roles that are not known.
    Conversation,
    /// A part of a reply, of a type or in a place that is not known.
    Part,
    /// A bare `reasoning` key that was kept, since the row's other keys say that it may be a person's or a grader's.
    Key,
}

impl Unread {
    pub(crate) fn new(value: Value, kind: UnreadKind, line: u64, element: Option<usize>) -> Self {
        let [path, field] = [Indexes::Exact, Indexes::Each].map(|indexes| {
            let mut path = String::new();
            value.write_path(element, indexes, &mut path);
            path
        });
        Self { line, kind, path, field }
    }
}

/// The values of one document that are accounted for, each by the offset at which it starts.
#[derive(Default)]
pub(crate) struct Accounts {
    /// Read, or known not to be the model's, with all that they hold.
    settled: Vec<u32>,
    /// The objects that replies belong to.
    owners: Vec<u32>,
}

fn start(value: Value) -> u32 {
    value.range().start as u32
}

impl Accounts {
    pub fn clear(&mut self) {
        self.settled.clear();
        self.owners.clear();
    }

    pub fn add_others(&mut self, found: &mut Found) {
        self.settled.extend(found.not_the_models.drain(..).map(start));
    }

    pub fn add(&mut self, reply: &Layout) {
        self.owners.push(start(reply.owner));
        let settled = &mut self.settled;
        settled
            .extend(reply.texts.iter().chain(&reply.bodies).chain(&reply.unknown_parts).copied().map(start));
        settled.extend(reply.apart.iter().map(|piece| start(piece.text)));
        settled.extend(reply.mirrors.iter().map(|mirror| start(mirror.value())));
        settled.extend(reply.removals.iter().map(|removal| {
            let (Removal::Remove(value) | Removal::RemoveSealed(value) | Removal::Empty(value)) = *removal;
            start(value)
        }));
    }

    /// Calls `found` with all that is not accounted for.
    pub fn search<'d>(
        &mut self,
        root: Value<'d>,
        options: &RecordOptions,
        found: &mut dyn FnMut(Value<'d>, UnreadKind),
    ) {
        self.settled.sort_unstable();
        self.owners.sort_unstable();
        let mut search = Search { accounts: self, options, found };
        match root.is_run() {
            true => root.children().for_each(|record| search.value(record, false)),
            false => search.value(root, false),
        }
    }

    fn is_settled(&self, value: Value) -> bool {
        self.settled.binary_search(&start(value)).is_ok()
    }

    fn holds_reply(&self, value: Value) -> bool {
        let next = self.owners.get(self.owners.partition_point(|&owner| owner < start(value)));
        next.is_some_and(|&owner| (owner as usize) < value.range().end)
    }
}

struct Search<'s, 'd> {
    accounts: &'s Accounts,
    options: &'s RecordOptions,
    found: &'s mut dyn FnMut(Value<'d>, UnreadKind),
}

impl<'d> Search<'_, 'd> {
    /// The parser bounds the depth.
    fn value(&mut self, value: Value<'d>, mut in_prompt: bool) {
        let kind = value.kind();
        if !matches!(kind, Kind::String | Kind::Array | Kind::Object) || self.accounts.is_settled(value) {
            return;
        }
        if kind == Kind::String && !self.may_hold_block(value) {
            return;
        }
        if let Some(key) = value.key() {
            if key.is_one_of(&VERBATIM_KEYS) {
                return;
            }
            in_prompt |= key.is_one_of(&PROMPT_KEYS);
        }
        match kind {
            Kind::String if self.holds_block(&value.text(), in_prompt) => {
                (self.found)(value, UnreadKind::Block)
            }
            Kind::Array if self.is_unread_conversation(value) => {
                (self.found)(value, UnreadKind::Conversation)
            }
            Kind::Object if !self.accounts.holds_reply(value) => match Speaker::of(value) {
                Some(Speaker::User | Speaker::Other) => {}
                None if value.has_key("type") && self.judge_part(value) => {}
                speaker => {
                    value.children().for_each(|child| self.value(child, in_prompt && speaker.is_none()))
                }
            },
            _ => value.children().for_each(|child| self.value(child, in_prompt)),
        }
    }

    /// Says whether a part is a call or reasoning, whose strings are no leak.
    fn judge_part(&mut self, value: Value<'d>) -> bool {
        let part = Part::of(value);
        // Dropping must not seem to have taken reasoning that it did not find.
        let has_text = matches!(&part, Part::Reasoning(stored) if !stored.texts.is_empty());
        if has_text && self.options.policy.destination == Some(Destination::Nowhere) {
            (self.found)(value, UnreadKind::Part);
        }
        matches!(part, Part::Reasoning(_) | Part::ToolCall)
    }

    fn is_unread_conversation(&self, list: Value) -> bool {
        let is_named = || list.key().is_some_and(|key| key.is_one_of(&CONVERSATION_KEYS));
        let is_unread = |turn: Value| {
            turn.is(Kind::Object)
                && !self.accounts.is_settled(turn)
                && match Speaker::of(turn) {
                    Some(Speaker::Model) => TEXT_KEYS.iter().any(|key| turn.has_key(key)),
                    Some(_) => false,
                    None => is_named(),
                }
        };
        // A caller who named the fields has chosen which conversation to read.
        self.options.fields.is_empty() && !self.accounts.holds_reply(list) && list.children().any(is_unread)
    }

    fn may_hold_block(&self, string: Value) -> bool {
        let (rules, raw) = (&self.options.policy.splitter.rules, string.inner());
        raw.len() > 3
            && (string.escapes().hidden_ascii
                || rules.may_have_marker(raw)
                || rules.may_have_escaped_marker(raw, string.escapes().unicode)
                || abridge::may_open_unscanned(rules, raw))
    }

    /// A prompt counts only if it is a conversation in which the model has had a turn.
    fn holds_block(&self, text: &str, in_prompt: bool) -> bool {
        let is_real = |text: &str| {
            let split = self.options.policy.splitter.split_at_markers(text);
            split.strategy() != Strategy::None
                && !(split.reasoning().is_empty() && split.content().trim().is_empty())
        };
        match turns::find(text, &self.options.policy.splitter) {
            Some(turns) => turns.iter().any(|turn| is_real(&text[turn.range.clone()])),
            None => !in_prompt && is_real(text),
        }
    }
}
