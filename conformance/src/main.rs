//! The `drygpu` command.
#![forbid(unsafe_code)]

fn main() -> std::process::ExitCode {
    drygpu::cli::main(drygpu::cli::open_hardware)
}
