//! Compiles the portable contract's rules, and embeds the built-in machine files.

use std::error::Error;
use std::path::PathBuf;
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    let out = PathBuf::from(env::var("OUT_DIR")?);
    drygpu_spec::rules::write_bindings("adapter", &out)?;

    println!("cargo::rerun-if-changed=machines");
    let mut names = Vec::new();
    for entry in fs::read_dir("machines")? {
        names.extend(entry?.file_name().to_string_lossy().strip_suffix(".yaml").map(str::to_owned));
    }
    names.sort();
    let row =
        |name| format!("({name:?}, include_str!(concat!(env!(\"CARGO_MANIFEST_DIR\"), \"/machines/{name}.yaml\"))),");
    Ok(fs::write(out.join("machines.rs"), format!("[{}]", names.iter().map(row).collect::<String>()))?)
}
