//! Measures `unthink` beside `cat`, the reasoning-parser crate, a Python regex and jq.
//!
//!     cargo bench                          every section, on generated data
//!     cargo bench -- speed startup         only these sections
//!     cargo bench -- replies.jsonl         on your own `{"text": "<think>…"}` lines
//!     cargo bench -- replies.jsonl answers.jsonl    and on your own untagged answers

mod data;
mod peer;
mod run;
mod sections;

use std::path::PathBuf;

use anyhow::Result;

use data::Data;

type Section = fn(&Data) -> Result<()>;

const SECTIONS: [(&str, Section); 8] = [
    ("speed", sections::speed),
    ("startup", sections::startup),
    ("stream", sections::stream),
    ("awkward", sections::awkward),
    ("growth", sections::growth),
    ("memory", sections::memory),
    ("threads", sections::threads),
    ("limits", sections::limits),
];

fn main() -> Result<()> {
    let args: Vec<_> = std::env::args().skip(1).collect();
    if let [flag, path] = &args[..]
        && flag == peer::FLAG
    {
        return peer::run(path);
    }
    // `cargo test --all-targets` runs this too, without the flag.
    if !args.iter().any(|arg| arg == "--bench") {
        return Ok(());
    }

    let words = args.iter().filter(|arg| !arg.starts_with("--"));
    let (chosen, files): (Vec<_>, Vec<_>) =
        words.partition(|word| SECTIONS.iter().any(|(name, _)| name == word));
    let data = Data::new(&files.into_iter().map(PathBuf::from).collect::<Vec<_>>())?;
    for (name, section) in SECTIONS {
        if chosen.is_empty() || chosen.iter().any(|word| *word == name) {
            println!("\n## {name}\n");
            section(&data)?;
        }
    }
    Ok(())
}
