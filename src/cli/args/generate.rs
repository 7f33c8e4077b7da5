//! The man page and the completion scripts.

use std::io;

use clap::CommandFactory;
use clap_complete::Shell;
use clap_mangen::Man;
use clap_mangen::roff::{Roff, bold, roman};

use super::flags::{Args, EXAMPLES, Generated, STATUSES};

pub fn generate(document: Generated) -> io::Result<Vec<u8>> {
    let shell = match document {
        Generated::Man => return man_page(),
        Generated::Bash => Shell::Bash,
        Generated::Zsh => Shell::Zsh,
        Generated::Fish => Shell::Fish,
        Generated::Powershell => Shell::PowerShell,
    };
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Args::command(), "unthink", &mut script);
    Ok(script)
}

fn man_page() -> io::Result<Vec<u8>> {
    let man = Man::new(Args::command());
    let mut page = Vec::new();
    man.render_title(&mut page)?;
    man.render_name_section(&mut page)?;
    man.render_synopsis_section(&mut page)?;
    man.render_description_section(&mut page)?;
    man.render_options_section(&mut page)?;

    let environment = [("NO_COLOR", "When it is set and not empty, --color auto uses no colour")];
    let mut roff = Roff::new();
    for (title, rows) in
        [("EXAMPLES", &EXAMPLES[..]), ("EXIT STATUS", &STATUSES), ("ENVIRONMENT", &environment)]
    {
        roff.control("SH", [title]);
        for &(term, meaning) in rows {
            roff.control("TP", []).text([bold(term)]).text([roman(meaning)]);
        }
    }
    roff.to_writer(&mut page)?;
    Ok(page)
}
