//! The manual's examples are run, and the generated files are current.

mod common;
#[cfg(all(unix, feature = "tables"))]
#[path = "tables/made.rs"]
#[allow(dead_code)]
mod made;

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

/// What stands in the code blocks of `page` that are marked as `language`.
#[cfg(unix)]
fn blocks<'a>(page: &'a str, language: &str) -> Vec<&'a str> {
    page.split(&format!("```{language}")).skip(1).map(|rest| rest.split("```").next().unwrap()).collect()
}

/// In a `console` block, each `$` line is a command and the lines after it are all that it prints.
/// Its status must be 0, unless the next command is `echo $?`, which shows it.
#[cfg(unix)]
#[test]
fn console_examples_print_and_exit_as_they_show() {
    let docs = std::fs::read_dir(project("docs")).unwrap().map(|entry| entry.unwrap().path());
    let pages = docs.filter(|path| path.extension().is_some_and(|extension| extension == "md"));
    let mut count = 0;
    for page in pages.chain([project("README.md")]) {
        let text = std::fs::read_to_string(&page).unwrap();
        for block in blocks(&text, "console") {
            let examples = block.split("\n$ ").skip(1);
            let mut examples = examples.map(|lines| lines.split_once('\n').unwrap_or((lines, ""))).peekable();
            while let Some((command, shown)) = examples.next() {
                let stated = examples.next_if(|&(next, _)| next == "echo $?");
                let status = stated.map_or(0, |(_, status)| status.trim().parse().unwrap());
                let run = common::shell(project(""), &format!("exec 2>&1; {command}"));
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

/// The `sh` blocks show no output and name files and programs of the reader's, so stand-ins are made for those.
#[cfg(all(unix, feature = "tables"))]
#[test]
fn the_readmes_recipes_succeed() {
    let fixture = |name: &str| std::fs::read(project("fixtures").join(name)).unwrap();
    let set = made::flat(&["<think>Add.</think>4", "<think>Let me see whether"]);
    let folder = common::Folder::with(&[
        ("reply.txt", &fixture("reply.txt")),
        ("stream.sse", &fixture("stream.sse")),
        ("chats/log.jsonl", common::LEAKED.as_bytes()),
        ("train.parquet", &made::file("train.parquet", &set)),
    ]);
    let stand_ins = "llm() { cat reply.txt; }; curl() { cat stream.sse; }";
    let readme = std::fs::read_to_string(project("README.md")).unwrap();
    // The proxy's recipe would take a fixed port, and never ends.
    let is_recipe = |line: &&str| line.contains("unthink ") && !line.contains("--serve");
    for recipe in blocks(&readme, "sh").into_iter().flat_map(str::lines).filter(is_recipe) {
        let run = common::shell(&folder.0, &format!("exec 2>&1; {stand_ins}; {recipe}"))
            .append_context("recipe", recipe.to_owned());
        assert_ne!(stdout(&run.success()), "", "{recipe}");
    }
    assert_eq!(folder.read("chats/log.jsonl"), common::MOVED.as_bytes());
    assert_eq!(made::texts(&made::read(&folder.read("cleaned.parquet")), "response"), ["4"]);
}
