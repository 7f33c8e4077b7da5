//! The manual's examples are run, and the generated files are current.

mod common;

use common::{assert_current, project, stdout, unthink};

#[test]
fn the_man_page_and_completions_are_current() {
    for (document, path) in [
        ("man", "man/unthink.1"),
        ("bash", "completions/unthink.bash"),
        ("zsh", "completions/_unthink"),
        ("fish", "completions/unthink.fish"),
        ("powershell", "completions/_unthink.ps1"),
    ] {
        assert_current(path, &stdout(&unthink(&["--generate", document]).assert().success()));
    }
}

/// In a `console` block, each `$` line is a command and the lines after it are all that it prints.
#[cfg(unix)]
#[test]
fn console_examples_print_what_they_show() {
    let docs = std::fs::read_dir(project("docs")).unwrap().map(|entry| entry.unwrap().path());
    let directory = std::path::Path::new(common::BINARY).parent().unwrap();
    let search_path = format!("{}:{}", directory.display(), std::env::var("PATH").unwrap());
    let mut count = 0;
    for page in docs.chain([project("README.md")]) {
        let text = std::fs::read_to_string(&page).unwrap();
        for block in text.split("```console").skip(1).map(|rest| rest.split("```").next().unwrap()) {
            for example in block.split("\n$ ").skip(1) {
                let (command, shown) = example.split_once('\n').unwrap_or((example, ""));
                let mut shell = assert_cmd::Command::new("sh");
                shell
                    .args(["-c", &format!("exec 2>&1; {command}")])
                    .current_dir(project(""))
                    .env("PATH", &search_path);
                assert_eq!(
                    stdout(&shell.assert()).trim_end(),
                    shown.trim_end(),
                    "{}: {command}",
                    page.display()
                );
                count += 1;
            }
        }
    }
    assert!(count > 0);
}
