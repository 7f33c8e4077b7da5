//! The `pretty` page: a heading, the reasoning behind a gutter, then the content.

use colored::Colorize;
use unthink::internal::records::Examined;

use super::gutter::Gutter;
use super::{Look, Place, explain, line, visible};

pub fn message(examined: &Examined, place: &Place, look: Look, out: &mut Vec<u8>) {
    heading(examined, place, look, out);
    let (reasoning, content) = (examined.reasoning(), examined.split.content());
    let mut gutter = Gutter::new(look);
    gutter.write(&reasoning, out);
    gutter.end_line(out);
    if !reasoning.is_empty() {
        line("", out);
    }
    match content.trim_end() {
        "" => line(&look.paint("(no answer)", Colorize::dimmed), out),
        content => line(&visible(content), out),
    }
    if examined.explanation.is_some() {
        line("", out);
        explain::page(examined, None, look, out);
    } else if place.line.is_some() || place.file.is_some() {
        line("", out);
    }
}

pub fn heading(examined: &Examined, place: &Place, look: Look, out: &mut Vec<u8>) {
    let mut parts = vec![format!("confidence {}", examined.confidence())];
    parts.extend(examined.split.dialect().map(|dialect| format!("dialect {dialect}")));
    parts.extend(match (place.file, place.line) {
        (Some(file), Some(line)) => Some(format!("{file}:{line}")),
        (file, line) => file.map(str::to_owned).or(line.map(|line| format!("line {line}"))),
    });
    parts.extend((!place.path.is_empty()).then(|| place.path.to_owned()));

    let strategy = match examined.confidence() {
        0 => look.paint(examined.strategy(), Colorize::bold),
        1..80 => look.paint(examined.strategy(), |text| text.yellow().bold()),
        _ => look.paint(examined.strategy(), |text| text.green().bold()),
    };
    let details = look.paint(&visible(&format!("· {}", parts.join(" · "))), Colorize::cyan);
    line(&format!("── {strategy} {details}"), out);
}
