//! Runs `fixtures/cases/*.jsonl` against the binary. `docs/development.md` gives the format.

mod common;

use serde_json::{Value, json};

use common::{joined, pipe, project, stderr, stdout, values};

fn check(case: &Value) -> Result<(), String> {
    let own = case["args"].as_array().into_iter().flatten().filter_map(Value::as_str);
    let (lead, input): (&[&str], String) = match (&case["text"], &case["deltas"], &case["input"]) {
        (Value::String(text), ..) => (&["--from", "text"], format!("{text}\n")),
        (_, Value::Array(deltas), _) => {
            (&["--stream"], deltas.iter().map(|delta| format!("{delta}\n")).collect())
        }
        (.., input) => (&[], input.as_str().ok_or("no input")?.to_owned()),
    };
    let args: Vec<_> = lead.iter().copied().chain(own).collect();
    let run = pipe(&args, input);
    let same = |what: &str, want: &Value, got: Value| match *want == got {
        true => Ok(()),
        false => Err(format!("{what}: want {want}, got {got}; standard error: {}", stderr(&run))),
    };

    same("status", case.get("status").unwrap_or(&json!(0)), json!(run.get_output().status.code()))?;
    if let Some(words) = case["stderr"].as_str() {
        same(words, &json!(true), json!(stderr(&run).contains(words)))?;
    }
    if let Some(output) = case.get("output") {
        same("output", output, json!(stdout(&run)))?;
    }
    if let Some(wanted) = case.get("values") {
        same("values", wanted, json!(values(&run)))?;
    }
    let (wanted, got) = match (case.get("want"), case["results"].as_array()) {
        (Some(want), _) if args.contains(&"--stream") => (
            vec![want.clone()],
            vec![json!({"reasoning": joined(&run, "reasoning"), "content": joined(&run, "content")})],
        ),
        (Some(want), _) => (vec![want.clone()], values(&run)),
        (None, Some(results)) => (results.clone(), values(&run)),
        (None, None) => return Ok(()),
    };
    same("results", &json!(wanted.len()), json!(got.len()))?;
    let trimmed = |value: &Value| {
        value.as_str().filter(|_| case["trim"] == true).map_or(value.clone(), |text| json!(text.trim()))
    };
    for (want, got) in wanted.iter().zip(&got) {
        for (key, value) in want.as_object().into_iter().flatten() {
            same(key, &trimmed(value), trimmed(&got[key]))?;
        }
    }
    Ok(())
}

#[test]
fn every_case_holds() {
    let (mut count, mut failures) = (0, Vec::new());
    for entry in std::fs::read_dir(project("fixtures/cases")).unwrap() {
        let path = entry.unwrap().path();
        for line in std::fs::read_to_string(&path).unwrap().lines() {
            let case: Value = serde_json::from_str(line).unwrap();
            failures.extend(
                check(&case)
                    .err()
                    .map(|why| format!("{:?} {}: {why}", path.file_stem().unwrap(), case["name"])),
            );
            count += 1;
        }
    }
    assert!(
        count > 0 && failures.is_empty(),
        "{} of {count} cases fail:\n{}",
        failures.len(),
        failures.join("\n")
    );
}
