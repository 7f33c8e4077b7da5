//! Whether an output stream is a terminal, takes colour, and has a width.

use colored::{ColoredString, Colorize};

use super::flags::ColorChoice;

/// What one output stream can show.
#[derive(Clone, Copy)]
pub struct Look {
    pub terminal: bool,
    pub color: bool,
    pub width: Option<usize>,
}

impl Look {
    pub fn new(choice: ColorChoice, terminal: bool) -> Self {
        let variable = |name| std::env::var_os(name).unwrap_or_default();
        let color = match choice {
            ColorChoice::Auto => terminal && variable("NO_COLOR").is_empty() && variable("TERM") != "dumb",
            choice => choice == ColorChoice::Always,
        };
        if color {
            // The crate would judge by standard output alone.
            colored::control::set_override(true);
        }
        let size = terminal.then(terminal_size::terminal_size).flatten();
        Self {
            terminal,
            color,
            width: size.map(|(width, _)| usize::from(width.0)).filter(|&width| width >= 20),
        }
    }

    pub fn paint(self, text: &str, style: fn(ColoredString) -> ColoredString) -> String {
        if self.color && !text.is_empty() { style(text.normal()).to_string() } else { text.to_owned() }
    }
}
