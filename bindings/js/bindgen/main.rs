//! Writes the JavaScript glue for a WebAssembly file. The generator must be of the same version as the
//! `wasm-bindgen` crate, and sharing a lock file sees to that.

use std::error::Error;

use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<(), Box<dyn Error>> {
    let [_, input, folder] = &std::env::args().collect::<Vec<_>>()[..] else {
        return Err("usage: bindgen FILE.wasm FOLDER".into());
    };
    Bindgen::new()
        .input_path(input)
        .out_name("glue")
        .web(true)?
        .typescript(true)
        .omit_default_module_path(true)
        .remove_name_section(true)
        .remove_producers_section(true)
        .generate(folder)?;
    Ok(())
}
