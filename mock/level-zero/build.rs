//! Compiles the Level Zero rules.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=build.rs");
    Ok(drygpu_spec::rules::write_bindings("level-zero", std::env::var("OUT_DIR")?.as_ref())?)
}
