//! Does beforehand what would slow every start: parsing the built-in rules, which took half of a short run,
//! and placing the binary.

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
    if links_at_fixed_address() {
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
    Ok(())
}

/// The tables and the proxy bring 50,000 pointers, and relocating them took a third of a short run.
fn links_at_fixed_address() -> bool {
    println!("cargo::rerun-if-env-changed=UNTHINK_PIE");
    let setting = |name: &str| env::var(name).unwrap_or_default();
    setting("CARGO_CFG_TARGET_OS") == "linux"
        && setting("CARGO_CFG_TARGET_ENV") == "gnu"
        && !setting("CARGO_CFG_TARGET_FEATURE").contains("crt-static")
        && setting("UNTHINK_PIE").is_empty()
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
