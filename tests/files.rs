//! Files as people really have them, and `--in-place` when things go wrong.

mod common;

use std::io::{Read, Write};

use predicates::prelude::*;
use predicates::str::contains;

use common::{Folder, LEAKED, MOVED, joined, values};

const IN_PLACE: [&str; 3] = ["--clean", "--in-place", "."];

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::best());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn gunzip(bytes: &[u8]) -> String {
    let mut text = String::new();
    flate2::read::MultiGzDecoder::new(bytes).read_to_string(&mut text).unwrap();
    text
}

#[test]
fn a_directory_is_cleaned_and_the_rest_left_alone() {
    let folder = Folder::with(&[
        ("b/chat.jsonl", LEAKED.as_bytes()),
        ("clean.json", MOVED.as_bytes()),
        ("settings.json", b"{\"theme\":\"<think>a</think>b\"}"),
        ("notes.txt", LEAKED.as_bytes()),
    ]);
    let modified = || folder.path("clean.json").metadata().unwrap().modified().unwrap();
    let before = modified();
    folder.run(&["--check", "."]).code(1).stdout(contains("chat.jsonl:1: .text perfect_match 100\n"));
    folder.run(&IN_PLACE).success().stderr(contains("1 of 2 files changed").and(contains("skipped 1 file")));
    assert_eq!((folder.read("b/chat.jsonl"), folder.read("notes.txt")), (MOVED.into(), LEAKED.into()));
    assert_eq!(modified(), before);
    folder.run(&["--check", "."]).success();
}

#[test]
fn encodings_and_line_ends_give_the_same_result_and_stay() {
    fn utf16(text: &str, to_bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
        text.encode_utf16().flat_map(to_bytes).collect()
    }
    let forms: [fn(&str) -> Vec<u8>; 7] = [
        |text| format!("\u{feff}{text}").into(),
        |text| text.replace('\n', "\r\n").into(),
        |text| format!("\n\n{}", text.replace('\n', " \n\n")).into(),
        |text| text.trim_end().into(),
        |text| utf16(&format!("\u{feff}{text}"), u16::to_le_bytes),
        |text| utf16(&format!("\u{feff}{text}"), u16::to_be_bytes),
        |text| utf16(text, u16::to_le_bytes),
    ];
    // The first change comes after several batches, so the start of the file is copied late.
    let lead = "{\"Text\":\"晴れ🙂\",\"loss\":NaN}\n".repeat(9000);
    for form in forms {
        let folder = Folder::with(&[("a.jsonl", &form(&[&lead, LEAKED].concat()))]);
        let results = values(&folder.run(&["a.jsonl"]).success());
        assert_eq!(
            (results.len(), &results[8999]["content"], &results[9000]["content"]),
            (9001, &"晴れ🙂".into(), &"4".into())
        );
        folder.run(&IN_PLACE).success();
        assert!(folder.read("a.jsonl") == form(&[&lead, MOVED].concat()));
    }
}

#[test]
fn a_lone_surrogate_in_utf16_is_kept() {
    let file = |record: &str| -> Vec<u8> {
        let text = format!("\u{feff}{{\"text\":\"?\"}}\n{record}");
        text.encode_utf16()
            .map(|unit| if unit == u16::from(b'?') { 0xd83d } else { unit })
            .flat_map(u16::to_le_bytes)
            .collect()
    };
    let folder = Folder::with(&[("a.jsonl", &file(LEAKED))]);
    folder.run(&IN_PLACE).code(2).stderr(contains("a.jsonl:1: "));
    assert_eq!(folder.read("a.jsonl"), file(MOVED));
}

#[test]
fn archives_are_read_by_their_bytes_and_written_by_their_name() {
    let untouched = gzip(MOVED.as_bytes());
    let folder = Folder::with(&[
        ("a.jsonl.gz", &gzip(LEAKED.as_bytes()).repeat(2)),
        ("b.jsonl", &zstd::encode_all(LEAKED.as_bytes(), 0).unwrap()),
        ("c.jsonl.gz", &untouched),
    ]);
    folder.run(&["--clean", "b.jsonl", "-o", "out.gz"]).success();
    assert_eq!(gunzip(&folder.read("out.gz")), MOVED);
    folder.run(&IN_PLACE).success();
    assert_eq!(gunzip(&folder.read("a.jsonl.gz")), MOVED.repeat(2));
    assert_eq!(zstd::decode_all(&folder.read("b.jsonl")[..]).unwrap(), MOVED.as_bytes());
    assert_eq!(folder.read("c.jsonl.gz"), untouched);
}

#[test]
fn a_truncated_archive_is_left_whole() {
    let records: String = (0..20_000).map(|n| LEAKED.replace('4', &n.to_string())).collect();
    for archive in [gzip(records.as_bytes()), zstd::encode_all(records.as_bytes(), 0).unwrap()] {
        let cut = &archive[..archive.len() - 9];
        let folder = Folder::with(&[("a.jsonl", cut)]);
        for args in [&IN_PLACE[..], &["--clean", "a.jsonl", "-o", "a.jsonl"], &["a.jsonl", "-o", "a.jsonl"]] {
            folder.run(args).code(2).stderr(contains("truncated"));
            assert!(folder.read("a.jsonl") == cut && folder.names() == ["a.jsonl"]);
        }
    }
}

#[test]
fn a_long_array_is_read_an_element_at_a_time() {
    let array = |record: &str| format!("[{}]", vec![record.trim_end(); 20_000].join(", "));
    let folder = Folder::with(&[("a.json", array(LEAKED).as_bytes())]);
    let run = folder.run(&["a.json", "--max-record", "1K"]).success();
    assert_eq!(
        (joined(&run, "content").len(), &values(&run)[19_999]["path"]),
        (20_000, &".[19999].text".into())
    );
    folder.run(&["--clean", "a.json", "-o", "a.json", "--max-record", "1K"]).success();
    assert!(folder.read("a.json") == array(MOVED).as_bytes());
}

#[test]
fn a_backup_never_replaces_an_older_one() {
    let folder = Folder::with(&[
        ("a.jsonl", LEAKED.as_bytes()),
        ("a.jsonl.bak", b"older"),
        ("b.jsonl", MOVED.as_bytes()),
    ]);
    folder.run(&["--clean", "--in-place", "--backup", "."]).success();
    assert_eq!(folder.names(), ["a.jsonl", "a.jsonl.bak", "a.jsonl.bak.1", "b.jsonl"]);
    assert_eq!((folder.read("a.jsonl.bak"), folder.read("a.jsonl.bak.1")), (b"older".into(), LEAKED.into()));
}

#[test]
fn plain_text_in_place_needs_a_mode_that_loses_nothing_by_surprise() {
    let folder = Folder::with(&[("a.txt", b"Add.</think>4\n")]);
    folder.run(&["--clean", "--in-place", "a.txt"]).code(2).stderr(contains("--clean=drop"));
    folder.run(&["--clean", "a.txt", "-o", "a.txt"]).code(2);
    folder.run(&["--clean=inline", "--in-place", "a.txt"]).success();
    assert_eq!(folder.read("a.txt"), b"<think>\nAdd.\n</think>\n\n4\n");
}

#[test]
fn an_output_file_survives_an_input_that_cannot_be_read() {
    let folder = Folder::with(&[("out.jsonl", b"precious")]);
    folder.run(&["typo.jsonl", "-o", "out.jsonl"]).code(2);
    assert_eq!((folder.read("out.jsonl"), folder.names().len()), (b"precious".into(), 1));
}

#[cfg(unix)]
mod unix {
    use std::os::unix::fs::{PermissionsExt, symlink};
    use std::process::{Child, Command, Stdio};

    use super::*;
    use common::BINARY;

    #[test]
    fn links_are_followed_and_permissions_kept() {
        let folder = Folder::with(&[("real.jsonl", LEAKED.as_bytes())]);
        std::fs::set_permissions(folder.path("real.jsonl"), PermissionsExt::from_mode(0o640)).unwrap();
        symlink("real.jsonl", folder.path("link.jsonl")).unwrap();
        folder.run(&IN_PLACE).success();
        assert!(folder.path("link.jsonl").is_symlink());
        assert_eq!(folder.read("real.jsonl"), MOVED.as_bytes());
        assert_eq!(folder.path("real.jsonl").metadata().unwrap().permissions().mode() & 0o777, 0o640);
    }

    #[test]
    fn a_failed_write_leaves_the_original_whole() {
        let original = LEAKED.repeat(10_000);
        let folder = Folder::with(&[("a.jsonl", original.as_bytes()), ("b.jsonl", LEAKED.as_bytes())]);
        let mut limited = assert_cmd::Command::new("sh");
        limited
            .args(["-c", "ulimit -f 64 && exec \"$0\" \"$@\"", BINARY])
            .args(IN_PLACE)
            .current_dir(&folder.0);
        limited
            .assert()
            .code(2)
            .stderr(contains("a.jsonl: left as it was").and(contains("1 of 2 files changed")));
        assert!(folder.read("a.jsonl") == original.as_bytes() && folder.read("b.jsonl") == MOVED.as_bytes());
        assert_eq!(folder.names(), ["a.jsonl", "b.jsonl"]);
    }

    /// Starts a cleaning that stalls halfway, once the pipe for its reasoning is full.
    fn stalled() -> (Folder, String, Child) {
        let record = format!("{{\"text\":\"<think>{}</think>4\"}}\n", "Add. ".repeat(20));
        let original = record.repeat(30_000);
        let folder = Folder::with(&[("a.jsonl", original.as_bytes())]);
        let mut command = Command::new(BINARY);
        command.args(IN_PLACE).args(["--reasoning-file", "/dev/stdout"]).current_dir(&folder.0);
        let child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        while folder.names().len() < 2 {
            std::thread::yield_now();
        }
        (folder, original, child)
    }

    #[test]
    fn a_kill_leaves_the_original_whole() {
        for signal in ["-KILL", "-TERM"] {
            let (folder, original, mut child) = stalled();
            Command::new("sh").args(["-c", &format!("kill {signal} {}", child.id())]).status().unwrap();
            assert!(!child.wait().unwrap().success());
            assert!(folder.read("a.jsonl") == original.as_bytes());
            assert_eq!(folder.names().len() == 1, signal == "-TERM");
            folder.run(&IN_PLACE).success().stderr(contains("1 of 1 file changed"));
        }
    }

    #[test]
    fn a_file_that_changes_meanwhile_is_left_alone() {
        let (folder, original, child) = stalled();
        std::fs::OpenOptions::new()
            .append(true)
            .open(folder.path("a.jsonl"))
            .unwrap()
            .write_all(LEAKED.as_bytes())
            .unwrap();
        let output = child.wait_with_output().unwrap();
        assert_eq!(output.status.code(), Some(2));
        assert!(String::from_utf8_lossy(&output.stderr).contains("it changed while"));
        assert!(
            folder.read("a.jsonl") == [&original, LEAKED].concat().as_bytes()
                && folder.names() == ["a.jsonl"]
        );
    }
}
