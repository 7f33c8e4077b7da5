//! Says what cleaning left as it was, though it may not be clean.

use unthink::formats::{Message, Unread, UnreadKind, Verdict};

pub fn left_alone(message: &Message) -> Option<String> {
    let cause = match message.verdict()? {
        verdict if verdict == Verdict::Changed || verdict.was_clean() => return None,
        Verdict::Weak(least) | Verdict::InferredEnd(least) => {
            format!("the end of its reasoning is not sure; `minConfidence: {least}` accepts it")
        }
        Verdict::Trapped(least) => {
            format!("its answer seems to be in its reasoning; `minConfidence: {least}` gets it back")
        }
        Verdict::Unclosed | Verdict::NoAnswer => {
            r#"it would have no answer; `unclosed: "reasoning"` allows that"#.to_owned()
        }
        Verdict::NoPlace => {
            "its reasoning has no place to go; give `reasoningKey` or another `mode`".to_owned()
        }
        _ => "where to cut it is ambiguous".to_owned(),
    };
    let mut path = String::new();
    message.write_path(&mut path);
    Some(format!("{} was left alone: {cause}", place(message.line(), &path)))
}

pub fn not_read(unread: &Unread) -> String {
    let place = place(unread.line, &unread.path);
    match unread.kind {
        UnreadKind::Part => format!("{place} is a part of a kind that is not known, and was not read"),
        _ => format!("{place} may be the model's, and was not read; `field: {:?}` reads it", unread.field),
    }
}

fn place(line: u64, path: &str) -> String {
    format!("line {line}: {}", if path.is_empty() { "." } else { path })
}
