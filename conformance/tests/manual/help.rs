//! `--help` and shell completions.

use std::process::Command;

use crate::DRYGPU;

fn printed(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

/// Whether drygpu takes the options of `line`, which is not run.
pub(crate) fn is_usage(line: &str) -> Result<(), String> {
    let words = line.split_whitespace().skip(1).take_while(|word| !["--", ">", "|"].contains(word));
    let output = Command::new(DRYGPU).args(words).arg("--help").output().unwrap();
    if output.status.success() { Ok(()) } else { Err(format!("{line}\n{}", String::from_utf8_lossy(&output.stderr))) }
}

/// Checks the help of `command` and of all that are under it, and gives their number.
fn check_help(command: &str) -> usize {
    let help = printed(Command::new(DRYGPU).args(command.split(' ').skip(1)).arg("--help"));
    let examples = help.split_once("\nExamples:\n").map_or("", |(_, examples)| examples);
    assert!(examples.contains(command), "`{command} --help` has no example:\n{help}");
    let lines = examples.lines().filter_map(|line| line.trim().split("  ").next());
    for line in lines.filter(|line| line.starts_with("drygpu ") && !line.starts_with("drygpu help")) {
        assert_eq!(is_usage(line), Ok(()));
    }
    let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1).take_while(|line| !line.is_empty());
    let names = listed.filter_map(|line| line.split_whitespace().next()).filter(|name| *name != "help");
    1 + names.map(|name| check_help(&format!("{command} {name}"))).sum::<usize>()
}

#[test]
fn every_command_has_examples() {
    assert!(check_help("drygpu") >= 5);
}

#[test]
fn completions_have_the_options_and_no_hidden_command() {
    for shell in ["bash", "elvish", "fish", "powershell", "zsh"] {
        let script = printed(Command::new(DRYGPU).args(["completions", shell]));
        assert!(script.contains("skip-kernels") && !script.contains("driver-of"), "{script}");
    }
}

#[test]
fn bash_completes_a_value() {
    let script = r#"source <("$0" completions bash)
        COMP_WORDS=(drygpu check --adapter le) COMP_CWORD=3
        _drygpu drygpu le --adapter; echo "${COMPREPLY[@]}""#;
    assert_eq!(printed(Command::new("bash").args(["-c", script, DRYGPU])), "level-zero\n");
}
