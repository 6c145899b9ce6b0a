//! Compiles the CUDA rules.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=build.rs");
    Ok(drygpu_spec::rules::write_bindings("cuda", std::env::var("OUT_DIR")?.as_ref())?)
}
