//! A page of a thread of OpenAI's Assistants, or of a conversation's items. Each element is an ordinary turn.

use super::turns;
use crate::apis::conversation::Found;
use crate::json::Value;

pub(super) fn read_list<'d>(record: Value<'d>, found: &mut Found<'d>) -> bool {
    record.has("object", "list") && turns::read_list(record, "data", found)
}
