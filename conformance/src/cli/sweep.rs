//! `drygpu exec --sweep`, which runs `drygpu exec` again for each fault.

use std::process::{Command, ExitCode};
use std::time::Duration;
use std::{env, fs, io};

use drygpu_mock::Fault;
use drygpu_spec::Diagnostic;
use serde_json::Value;

use super::{Exit, Output};
use crate::os::progress;
use crate::sweeps::{self, Attempt};

/// The options of a sweep that its runs do not get. `--strict` would hide the signal that ended a program.
const OWN_OPTIONS: [&str; 2] = ["--sweep", "--strict"];

/// `words` is the length of the program's own command line, which comes last.
fn attempt(words: usize, fault: Option<&Fault>, limit: Option<Duration>) -> io::Result<Attempt> {
    let (all, folder): (Vec<_>, _) = (env::args_os().skip(2).collect(), tempfile::tempdir()?);
    let ((options, program), file) = (all.split_at(all.len() - words), folder.path().join("findings.json"));
    let mut command = Command::new(env::current_exe()?);
    command.args(["exec", "--name-faults", "--findings"]).arg(&file).args(fault.map(|it| format!("--fault={it}")));
    command.args(options.iter().filter(|&option| !OWN_OPTIONS.iter().any(|own| option == own))).args(program);
    let (status, output) = sweeps::run_within(command, limit)?;
    let record: Value = fs::read(&file).ok().and_then(|it| serde_json::from_slice(&it).ok()).unwrap_or_default();
    let is_found = record["findings"].as_array().is_some_and(|all| all.iter().any(|it| it["suppressed"].is_null()));
    let problem = match status {
        None => Some(sweeps::HANGS.into()),
        Some(status) if record["exit_status"].is_null() => Some(format!("it does not end by itself ({status})")),
        Some(_) if is_found || record["unlisted_findings"] != 0 => Some("it has findings".into()),
        // Any status is a fair answer to a fault.
        Some(status) => (fault.is_none() && !status.success()).then(|| format!("it fails ({status})")),
    };
    Ok(Attempt { problem, chances: record["calls_that_can_fail"].as_u64().unwrap_or(0), output })
}

pub(super) fn run(words: usize) -> Result<ExitCode, Exit> {
    let cannot_run = |error| Diagnostic::new(format!("cannot start a run of the sweep: {error}"));
    let shown = progress::show(0, "error paths");
    let swept = sweeps::sweep(|fault, limit| attempt(words, fault, limit).map_err(cannot_run))?;
    drop(shown);
    Output::default().print(format_args!("{swept}\n"))?;
    Ok(if swept.is_clean() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
