//! text-generation-webui's histories: pairs of turns in `internal`, and the same as HTML in `visible`.

use crate::apis::conversation::Found;
use crate::apis::layout::{Home, Layout, Mirror};
use crate::json::{Kind, PathStep, Value};

pub(super) fn read<'d>(record: Value<'d>, found: &mut Found<'d>) -> bool {
    let Some((internal, visible)) = record.array("internal").zip(record.array("visible")) else {
        return false;
    };
    let mut shown = visible.children();
    let mut notes = record
        .object("metadata")
        .into_iter()
        .flat_map(Value::children)
        .filter_map(|note| {
            let row = note.key()?.text().strip_prefix("assistant_")?.parse::<usize>().ok()?;
            Some((row, note))
        })
        .collect::<std::collections::HashMap<_, _>>();

    for pair in internal.children() {
        let (row, shown) = (pair.position(), shown.next());
        found
            .not_the_models
            .extend([Some(pair), shown].into_iter().filter_map(|pair| pair?.children().next()));
        let Some(text) = answer(pair) else { continue };
        let note = notes.remove(&row);
        let path = [
            PathStep::key("metadata"),
            PathStep::Key(format!("assistant_{row}").into()),
            PathStep::key("reasoning"),
        ];
        let home = note.map_or_else(|| Home::path(record, path.into()), |note| Home::key(note, "reasoning"));
        let mut reply = Layout::of_text(note.unwrap_or(pair), text, home);
        reply.mirrors.extend(shown.and_then(answer).map(Mirror::HtmlEscaped));
        reply.facts.is_earlier = row + 1 < internal.child_count();
        if let Some(note) = note {
            reply.read_key(note, "reasoning");
            for version in note.items("versions").filter(|version| version.string("content").is_some()) {
                let mut own = Layout::keyed(version, "content", "reasoning");
                own.mirrors.extend(version.string("visible_content").map(Mirror::HtmlEscaped));
                reply.versions.push(if own.is_repeated_in(text) { own.into_copy() } else { own });
            }
        }
        found.add(reply);
    }
    true
}

fn answer(pair: Value) -> Option<Value> {
    pair.children().nth(1).filter(|text| text.is(Kind::String))
}
