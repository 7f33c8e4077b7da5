//! Runs a file of cases against the binary. `docs/development.md` gives the format.

use std::path::Path;

use assert_cmd::assert::Assert;
use serde_json::{Value, json};

use super::{Folder, joined, stderr, stdout, unthink, values};

/// Fails with every case of `file` that does not hold. A case with no `files` runs in the file's own folder.
pub fn assert_all_hold(file: &Path) {
    let text = std::fs::read_to_string(file).unwrap();
    let cases: Vec<Value> = text.lines().map(|line| serde_json::from_str(line).expect(line)).collect();
    let failure = |case: &Value| Some(format!("{}: {}", case["name"], check(case, file.parent()?).err()?));
    let failures: Vec<_> = cases.iter().filter_map(failure).collect();
    assert!(
        !cases.is_empty() && failures.is_empty(),
        "{}: {} of {} cases fail:\n{}",
        file.display(),
        failures.len(),
        cases.len(),
        failures.join("\n")
    );
}

fn strings(list: &Value) -> impl Iterator<Item = &str> {
    list.as_array().into_iter().flatten().filter_map(Value::as_str)
}

fn files(table: &Value) -> Vec<(&str, &[u8])> {
    let entries = table.as_object().into_iter().flatten();
    entries.map(|(name, text)| (name.as_str(), text.as_str().unwrap().as_bytes())).collect()
}

fn same(what: &str, want: &Value, got: Value) -> Result<(), String> {
    if *want == got { Ok(()) } else { Err(format!("{what}: want {want}, got {got}")) }
}

/// A key that is misspelt, or a list that is not one of strings, would otherwise check nothing.
fn check_form(case: &Value) -> Result<(), String> {
    for (key, value) in case.as_object().ok_or("not an object")? {
        let is_sound = match key.as_str() {
            "name" | "text" | "input" | "output" | "stderr" => value.is_string(),
            "args" | "has" | "lacks" => {
                value.as_array().is_some_and(|list| list.iter().all(Value::is_string))
            }
            "deltas" | "values" | "results" => value.is_array(),
            "want" | "files" | "after" => value.is_object(),
            "status" => value.is_u64() || value.is_array(),
            "trim" => value.is_boolean(),
            _ => false,
        };
        if !is_sound {
            return Err(format!("a case cannot have {key:?} with {value}"));
        }
    }
    Ok(())
}

pub fn check(case: &Value, directory: &Path) -> Result<(), String> {
    check_form(case)?;
    let (lead, input): (&[&str], String) = match (&case["text"], &case["deltas"]) {
        (Value::String(text), _) => (&["--from", "text"], format!("{text}\n")),
        (_, Value::Array(deltas)) => {
            (&["--stream"], deltas.iter().map(|delta| format!("{delta}\n")).collect())
        }
        _ => (&[], case["input"].as_str().unwrap_or_default().to_owned()),
    };
    let args: Vec<_> = lead.iter().copied().chain(strings(&case["args"])).collect();
    let folder = case.get("files").map(|table| Folder::with(&files(table)));
    let directory = folder.as_ref().map_or(directory, |folder| folder.0.path());
    let run = unthink(&args).current_dir(directory).write_stdin(input).assert();

    for (name, want) in files(&case["after"]) {
        let found = std::fs::read_to_string(directory.join(name)).ok();
        same(name, &json!(String::from_utf8_lossy(want)), json!(found))?;
    }
    check_output(case, &run)
        .and_then(|()| check_results(case, &run, args.contains(&"--stream")))
        .map_err(|why| format!("{why}; standard error: {}", stderr(&run)))
}

fn check_output(case: &Value, run: &Assert) -> Result<(), String> {
    let status = json!(run.get_output().status.code());
    if !case["status"].as_array().is_some_and(|any_of| any_of.contains(&status)) {
        same("status", case.get("status").unwrap_or(&json!(0)), status)?;
    }
    if let Some(words) = case["stderr"].as_str() {
        same(words, &json!(true), json!(stderr(run).contains(words)))?;
    }
    let output = stdout(run);
    for (key, wanted) in [("has", true), ("lacks", false)] {
        if let Some(text) = strings(&case[key]).find(|text| output.contains(text) != wanted) {
            return Err(format!("{key} {text:?} does not hold of {output:?}"));
        }
    }
    if let Some(wanted) = case.get("values") {
        same("values", wanted, json!(values(run)))?;
    }
    case.get("output").map_or(Ok(()), |wanted| same("output", wanted, json!(output)))
}

fn check_results(case: &Value, run: &Assert, is_stream: bool) -> Result<(), String> {
    let (wanted, got) = match (case.get("want"), case["results"].as_array()) {
        (Some(want), _) if is_stream => (
            vec![want.clone()],
            vec![json!({"reasoning": joined(run, "reasoning"), "content": joined(run, "content")})],
        ),
        (Some(want), _) => (vec![want.clone()], values(run)),
        (None, Some(results)) => (results.clone(), values(run)),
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
