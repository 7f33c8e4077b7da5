#![no_main]

#[allow(dead_code)]
#[path = "../../tests/streams/invariants.rs"]
mod invariants;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| invariants::wire(bytes));
