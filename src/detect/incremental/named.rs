//! Inside a pair of tags that no dialect lists. It is held, opener and all, until its closer proves it.

use super::machine::{Exit, Machine, Notice};
use crate::rules::NamedTag;

#[derive(Clone, Debug)]
pub(super) struct NamedBlock {
    opener: NamedTag,
    /// How many of the held bytes come before the body.
    lead: usize,
}

impl NamedBlock {
    pub fn new(machine: &mut Machine, opener: NamedTag) -> Self {
        machine.window.examine_to(opener.end);
        Self { lead: opener.end - machine.window.start, opener }
    }

    pub fn advance(&mut self, machine: &mut Machine, complete: bool) -> Option<Exit> {
        let window = &mut machine.window;
        loop {
            let closer = match self.opener.next_closer(&window.text, window.scan, complete) {
                Ok(closer) => closer,
                Err(searched) => break window.examine_to(searched),
            };
            match window.context(&machine.rules, closer.clone(), complete).named_in_block() {
                Err(_) => break window.examine_to(closer.start),
                Ok(Some(_)) => window.examine_to(closer.end),
                Ok(None) => {
                    let body = window.text[window.start + self.lead..closer.start].trim();
                    if !body.is_empty() {
                        machine.out.push_reasoning(body, true, &mut machine.seen);
                    }
                    machine.seen.dialect = machine.rules.usual_dialect;
                    machine.cut(closer.end);
                    return Some(Exit::Undecided("the closer"));
                }
            }
        }
        if complete {
            return Some(Exit::Plain("the stream ended with no closer, so the tag is content"));
        }
        window.holds_more_than(machine.options.max_pending).then(|| {
            machine.out.notice = Some(Notice::PendingLimit);
            Exit::Plain("too many characters came with no closer")
        })
    }
}
