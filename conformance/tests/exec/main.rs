//! `drygpu exec`, on small CUDA programs. With `--program NAME [buggy|fixed]` this binary is one of them.

#[macro_use]
mod driver;
#[macro_use]
mod harness;
#[macro_use]
mod twins;

mod findings;
mod kinds;
mod load;
mod options;
mod processes;
mod programs;
mod reported;
mod stored;

use std::process::ExitCode;

use libtest_mimic::{Arguments, Trial};

fn main() -> ExitCode {
    let mut pairs = reported::PAIRS.iter().chain(kinds::PAIRS);
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        [harness::PROGRAM, name] => {
            programs::ALL.iter().chain(load::PROGRAMS).find(|program| program.0 == name).expect(name).1()
        }
        [harness::PROGRAM, name, version @ ("buggy" | "fixed")] => {
            (pairs.find(|pair| pair.name == name).expect(name).program)(version == "buggy");
        }
        _ => {
            let pairs = pairs.map(|pair| trial(format!("twins::{}", pair.name), || pair.check()));
            let tests = processes::TESTS
                .iter()
                .chain(options::TESTS)
                .chain(findings::TESTS)
                .chain(load::TESTS)
                .map(|&(name, test)| trial(name.into(), test));
            return libtest_mimic::run(&Arguments::from_args(), pairs.chain(tests).collect()).exit_code();
        }
    }
    ExitCode::SUCCESS
}

fn trial(name: String, test: impl FnOnce() + Send + 'static) -> Trial {
    Trial::test(name, || {
        test();
        Ok(())
    })
}
