//! Runs `fixtures/cases/*.jsonl` against the binary.

mod common;

use common::{cases, project};

#[test]
fn every_case_holds() {
    let files = std::fs::read_dir(project("fixtures/cases")).unwrap().map(|entry| entry.unwrap().path());
    std::thread::scope(|scope| {
        for file in files {
            scope.spawn(move || cases::assert_all_hold(&file));
        }
    });
}
