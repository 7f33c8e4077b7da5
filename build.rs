//! Parses the built-in rules beforehand, since that took half of a short run.

use std::error::Error;
use std::path::Path;
use std::{env, fs};

use toml::Value;

fn main() -> Result<(), Box<dyn Error>> {
    for name in ["builtin", "phrases", "words"] {
        let source = format!("src/rules/{name}.toml");
        println!("cargo::rerun-if-changed={source}");
        let rules = fs::read_to_string(&source)?.parse().map_err(|error| format!("{source}: {error}"))?;
        let target = Path::new(&env::var("OUT_DIR")?).join(format!("{name}.rs"));
        fs::write(target, expression(&Value::Table(rules)))?;
    }
    Ok(())
}

/// The value as a `Parsed`, which `src/rules/parsed.rs` defines.
fn expression(value: &Value) -> String {
    match value {
        Value::String(text) => format!("Parsed::Text({text:?})"),
        Value::Integer(number) => format!("Parsed::Number({number})"),
        Value::Boolean(flag) => format!("Parsed::Flag({flag})"),
        Value::Array(items) => {
            let items: Vec<_> = items.iter().map(expression).collect();
            format!("Parsed::List(&[{}])", items.join(", "))
        }
        Value::Table(table) => {
            let entries: Vec<_> =
                table.iter().map(|(key, value)| format!("({key:?}, {})", expression(value))).collect();
            format!("Parsed::Table(&[{}])", entries.join(", "))
        }
        Value::Float(_) | Value::Datetime(_) => {
            "compile_error!(\"the rules hold no fractions or dates\")".into()
        }
    }
}
