//! Gathers the model's replies from a list of turns. A reply may be stored as several of them.

use smallvec::SmallVec;

use super::layout::Layout;
use super::speaker::Speaker;
use crate::json::Value;

/// What has been found in a document.
#[derive(Default)]
pub(crate) struct Found<'d> {
    pub replies: SmallVec<[Layout<'d>; 1]>,
    /// Values that are known not to be the model's text.
    pub not_the_models: SmallVec<[Value<'d>; 4]>,
}

impl<'d> Found<'d> {
    /// Adds a reply, and says that the document was of a known shape.
    pub fn add(&mut self, reply: Layout<'d>) -> bool {
        self.replies.push(reply);
        true
    }
}

/// What one element of a conversation is.
pub(crate) enum Turn<'d> {
    Model(Layout<'d>),
    /// Reasoning whose answer is a later turn.
    Thought(Layout<'d>),
    /// Part of the reply with this id.
    Piece(&'d [u8], Layout<'d>),
    /// A repeat of a reply, which may come in the middle of it.
    Copy(Layout<'d>),
    ToolCall,
    User,
    /// The system's turn, or a tool's.
    Other,
    /// A note that may stand in the middle of a reply.
    Aside,
}

impl<'d> Turn<'d> {
    /// The turn of `speaker`. `reply` reads it if it is the model's.
    pub fn by(speaker: Speaker, reply: impl FnOnce() -> Layout<'d>) -> Self {
        match speaker {
            Speaker::Model => Self::Model(reply()),
            Speaker::User => Self::User,
            Speaker::Other => Self::Other,
        }
    }
}

/// Says what a value is, if it is a turn of one kind.
pub(crate) type TurnReader = for<'d> fn(Value<'d>) -> Option<Turn<'d>>;

/// Reads a record, and says whether it was of one shape.
pub(crate) type RecordShape = for<'d> fn(Value<'d>, &mut Found<'d>) -> bool;

/// Takes the turns of one conversation in order.
pub(crate) struct Conversation<'d> {
    /// Where the replies since the user's last message start.
    since_user: usize,
    last: Last<'d>,
}

/// What the last reply that was found may still be joined by.
#[derive(Clone, Copy, PartialEq)]
enum Last<'d> {
    Nothing,
    ToolCall,
    Answer,
    Piece(&'d [u8]),
}

impl<'d> Conversation<'d> {
    pub fn new(found: &Found) -> Self {
        Self { since_user: found.replies.len(), last: Last::Nothing }
    }

    pub fn push(&mut self, value: Value<'d>, turn: Turn<'d>, found: &mut Found<'d>) {
        let (reply, next) = match turn {
            Turn::Model(reply) => (reply, Last::ToolCall),
            Turn::Thought(reply) => (reply, Last::Answer),
            Turn::Piece(id, reply) => (reply, Last::Piece(id)),
            Turn::Aside => return,
            Turn::Copy(copy) => {
                return match found.replies.last_mut().filter(|_| self.last != Last::Nothing) {
                    Some(last) => last.versions.push(copy.into_copy()),
                    None => found.replies.push(copy.into_copy()),
                };
            }
            Turn::ToolCall => {
                if let Some(last) = found.replies.last_mut().filter(|_| self.last != Last::Nothing) {
                    last.facts.calls_tool = true;
                }
                return found.not_the_models.push(value);
            }
            Turn::User | Turn::Other => {
                if matches!(turn, Turn::User) {
                    found.replies[self.since_user..]
                        .iter_mut()
                        .for_each(|reply| reply.facts.is_earlier = true);
                    self.since_user = found.replies.len();
                }
                self.interrupt();
                return found.not_the_models.push(value);
            }
        };
        let joins = self.last == Last::Answer || self.last == next && matches!(next, Last::Piece(_));
        match found.replies.last_mut().filter(|_| joins) {
            Some(last) => last.extend(reply),
            None => found.replies.push(reply),
        }
        self.last = next;
    }

    /// Says that something else stands between the last turn and the next.
    pub fn interrupt(&mut self) {
        self.last = Last::Nothing;
    }
}

/// Reads the elements of `list`, and says whether any was a turn.
pub(crate) fn read<'d>(
    list: Value<'d>,
    read_turn: impl Fn(Value<'d>) -> Option<Turn<'d>>,
    found: &mut Found<'d>,
) -> bool {
    let mut conversation = Conversation::new(found);
    let turns = list.children().filter_map(|value| Some((value, read_turn(value)?)));
    turns.map(|(value, turn)| conversation.push(value, turn, found)).count() > 0
}
