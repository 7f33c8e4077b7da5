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
/// Its status must be 0, unless the next command is `echo $?`, which shows it.
#[cfg(unix)]
#[test]
fn console_examples_print_and_exit_as_they_show() {
    let docs = std::fs::read_dir(project("docs")).unwrap().map(|entry| entry.unwrap().path());
    let pages = docs.filter(|path| path.extension().is_some_and(|extension| extension == "md"));
    let directory = std::path::Path::new(common::BINARY).parent().unwrap();
    let search_path = format!("{}:{}", directory.display(), std::env::var("PATH").unwrap());
    let mut count = 0;
    for page in pages.chain([project("README.md")]) {
        let text = std::fs::read_to_string(&page).unwrap();
        for block in text.split("```console").skip(1).map(|rest| rest.split("```").next().unwrap()) {
            let examples = block.split("\n$ ").skip(1);
            let mut examples = examples.map(|lines| lines.split_once('\n').unwrap_or((lines, ""))).peekable();
            while let Some((command, shown)) = examples.next() {
                let stated = examples.next_if(|&(next, _)| next == "echo $?");
                let status = stated.map_or(0, |(_, status)| status.trim().parse().unwrap());
                let run = assert_cmd::Command::new("sh")
                    .args(["-c", &format!("exec 2>&1; {command}")])
                    .current_dir(project(""))
                    .env("PATH", &search_path)
                    .assert();
                assert_eq!(
                    (stdout(&run).trim_end(), run.get_output().status.code()),
                    (shown.trim_end(), Some(status)),
                    "{}: {command}",
                    page.display()
                );
                count += 1;
            }
        }
    }
    assert!(count > 0);
}
