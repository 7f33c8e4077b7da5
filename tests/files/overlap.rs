//! Outputs that are also inputs, the config or each other.

use predicates::str::contains;

use crate::common::{Folder, LEAKED, MOVED, shell};

const CONFIG: &[u8] = b"disable = ['learned']\n";

fn linked() -> Folder {
    let folder = Folder::with(&[("a.jsonl", LEAKED.as_bytes()), ("c.toml", CONFIG)]);
    shell(&folder.0, "ln a.jsonl hard && ln -s a.jsonl soft && ln -s new dangling && ln -s . here").success();
    folder
}

#[test]
fn an_output_is_refused_under_any_name_of_a_file_in_use() {
    let folder = linked();
    let names = folder.names();
    for (flags, cause) in [
        ("a.jsonl -o a.jsonl", "only --clean"),
        ("a.jsonl -o folder/", "No such file"),
        ("a.jsonl -o hard", "only --clean"),
        ("--learn soft -o a.jsonl", "only --clean"),
        ("--stream -o soft < a.jsonl", "only --clean"),
        ("--clean a.jsonl c.toml -o hard", "one of the inputs"),
        ("--reasoning-file a.jsonl < a.jsonl", "names an input"),
        ("--clean --in-place a.jsonl --reasoning-file hard", "names an input"),
        ("--clean a.jsonl >> hard", "redirected into an input"),
        ("--clean a.jsonl -o /dev/stdout >> a.jsonl", "redirected into an input"),
        ("--check . >> a.jsonl", "redirected into an input"),
        ("< soft >> a.jsonl", "redirected into an input"),
        ("a.jsonl -o new --reasoning-file here/new", "the same file"),
        ("a.jsonl -o dangling --reasoning-file ./new", "the same file"),
        ("a.jsonl --reasoning-file c.toml >> c.toml", "the same file"),
        ("a.jsonl --config c.toml -o here/c.toml", "the --config file"),
        ("a.jsonl --config c.toml --reasoning-file c.toml", "the --config file"),
        ("--print-config --config c.toml >> c.toml", "the --config file"),
        ("--clean=drop --in-place --from text c.toml --config c.toml", "the --config file"),
        ("--clean --in-place --backup soft --reasoning-file a.jsonl.bak", "the backup"),
    ] {
        shell(&folder.0, &format!("unthink {flags}")).code(2).stderr(contains(cause));
        assert_eq!(
            (folder.read("a.jsonl"), folder.read("c.toml")),
            (LEAKED.into(), CONFIG.into()),
            "{flags}"
        );
        assert_eq!(folder.names(), names, "{flags}");
    }
}

#[test]
fn the_model_is_not_written_over() {
    let model = std::fs::read(crate::common::project("src/model/builtin.model")).unwrap();
    let folder = Folder::with(&[("a.jsonl", LEAKED.as_bytes()), ("my.model", &model)]);
    folder
        .run(&["a.jsonl", "--model", "my.model", "-o", "my.model"])
        .code(2)
        .stderr(contains("the --model file"));
    assert!(folder.read("my.model") == model);
}

#[test]
fn cleaning_may_replace_its_one_input() {
    for (flags, cleaned) in
        [("-o a.jsonl < a.jsonl", "a.jsonl"), ("a.jsonl -o soft", "a.jsonl"), ("a.jsonl -o hard", "hard")]
    {
        let folder = linked();
        shell(&folder.0, &format!("unthink --clean {flags}")).success();
        assert_eq!(folder.read(cleaned), MOVED.as_bytes(), "{flags}");
    }
}

#[test]
fn devices_may_be_shared_and_a_walk_passes_over_its_own_results() {
    let folder = linked();
    shell(&folder.0, "unthink a.jsonl -o /dev/null --reasoning-file /dev/null").success();
    shell(&folder.0, "unthink -f content . > z.jsonl").success();
    assert_eq!(folder.read("z.jsonl"), b"4\n");
}

#[test]
fn no_output_is_emptied_before_there_is_something_to_write() {
    let folder =
        Folder::with(&[("out", b"precious"), ("why", b"precious"), ("plain", b"4"), ("none/x", b"")]);
    for (input, status) in [("typo", 2), ("--stream typo", 2), ("none", 0)] {
        shell(&folder.0, &format!("unthink {input} -o out --reasoning-file why")).code(status);
        assert_eq!([folder.read("out"), folder.read("why")], [b"precious"; 2], "{input}");
        assert_eq!(folder.names().len(), 4);
    }
    folder.run(&["plain", "--reasoning-file", "why"]).success();
    assert_eq!(folder.read("why"), b"");
}
