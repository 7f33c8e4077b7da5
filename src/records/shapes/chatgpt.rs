//! ChatGPT's data export: a tree of nodes, in which thoughts are nodes above the answer.

use std::collections::{HashMap, HashSet};

use crate::apis::conversation::Found;
use crate::apis::layout::{Home, Layout, Removal};
use crate::apis::speaker::Speaker;
use crate::json::{Kind, PathStep, Value};

/// The tool in whose name o1 and o3-mini wrote their thinking.
const THINKING_TOOL: &str = "a8km123";

pub(super) fn read<'d>(record: Value<'d>, found: &mut Found<'d>) -> bool {
    let Some(mapping) = record.object("mapping") else { return false };
    if mapping.children().any(|node| !node.has_key("message") && !node.has_key("parent")) {
        return false;
    }
    let nodes: HashMap<_, _> =
        mapping.children().filter_map(|node| Some((node.key()?.inner(), node))).collect();
    let parent = |node: &Value<'d>| nodes.get(node.string("parent")?.inner()).copied();
    let has_text = |node: &Value| answer(*node).is_some_and(|reply| reply.has_text());
    let answers: HashSet<_> = mapping.children().filter(has_text).map(Value::id).collect();
    let is_answer = |node: Value| answers.contains(&node.id());
    let last_user = mapping.children().filter(|&node| speaker(node) == Some(Speaker::User)).last();
    // Each node is claimed once, which also ends a loop in a damaged tree.
    let mut claimed = HashSet::new();

    for node in mapping.children() {
        let Some(mut reply) = answer(node) else { continue };
        if reply.has_text() {
            let above = std::iter::successors(parent(&node), parent).take_while(|&node| {
                speaker(node) != Some(Speaker::User) && !is_answer(node) && claimed.insert(node.position())
            });
            above.collect::<Vec<_>>().into_iter().rev().for_each(|node| read_thoughts(&mut reply, node));
        }
        if let Some(metadata) = reply.owner.object("metadata") {
            reply.read_key(metadata, "reasoning");
            reply.read_stop(metadata.object("finish_details").and_then(|details| details.get("type")));
        }
        reply.facts.is_earlier = last_user.is_some_and(|user| node.position() < user.position());
        found.add(reply);
    }

    // Thinking with no answer below it: the reply went on to a tool, or came before it, or never came.
    let callers: HashSet<_> = mapping
        .children()
        .filter(|&node| is_call(node))
        .filter_map(|node| parent(&node))
        .map(Value::id)
        .collect();
    for node in mapping.children().filter(|node| !claimed.contains(&node.position())) {
        let mut unanswered = Layout::new(node, Home::Nowhere);
        read_thoughts(&mut unanswered, node);
        unanswered.facts.calls_tool = callers.contains(&node.id());
        unanswered.facts.answers_elsewhere =
            parent(&node).is_some_and(is_answer) || node.items("children").next().is_some();
        if !unanswered.removals.is_empty() {
            found.add(unanswered);
        } else if speaker(node) != Some(Speaker::Model) || is_call(node) {
            found.not_the_models.push(node);
        }
    }
    true
}

fn speaker(node: Value) -> Option<Speaker> {
    Speaker::of_role(node.object("message")?.object("author")?)
}

fn is_call(node: Value) -> bool {
    let recipient = node.object("message").and_then(|turn| turn.string("recipient"));
    recipient.is_some_and(|recipient| !recipient.is_word("all"))
}

fn answer(node: Value) -> Option<Layout> {
    let turn = node.object("message").filter(|_| speaker(node) == Some(Speaker::Model) && !is_call(node))?;
    let parts = turn.object("content")?.array("parts")?;
    let mut reply =
        Layout::new(turn, Home::path(turn, vec![PathStep::key("metadata"), PathStep::key("reasoning")]));
    reply.texts.extend(parts.children().filter(|part| part.is(Kind::String)));
    reply.facts.has_attachment = reply.texts.len() < parts.child_count();
    Some(reply)
}

/// Some exports have no `children`, so the tree cannot be relinked: a node is emptied, and stays.
fn read_thoughts<'d>(reply: &mut Layout<'d>, node: Value<'d>) {
    let Some(turn) = node.object("message") else { return };
    let Some(content) = turn.object("content") else { return };
    let before = reply.removals.len();
    if let Some(thoughts) = content.array("thoughts").filter(|thoughts| thoughts.child_count() > 0) {
        for thought in thoughts.children() {
            thought
                .filled_string("content")
                .or(thought.string("summary"))
                .map(|text| reply.add_apart(text, false));
        }
        reply.removals.push(Removal::Empty(thoughts));
    } else if turn.object("author").is_some_and(|author| author.has("name", THINKING_TOOL)) {
        for text in content.items("parts") {
            if reply.add_apart(text, false) {
                reply.removals.push(Removal::Empty(text));
            }
        }
    }
    if reply.removals.len() > before {
        reply.facts.is_summarised = true;
        let title = turn.object("metadata").and_then(|metadata| metadata.get("reasoning_title"));
        reply.removals.extend(title.map(Removal::Remove));
    }
}
