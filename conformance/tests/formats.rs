//! What users stored with each version of the formats still opens, and means the same.

use std::fs;
use std::process::{Command, Output};

use drygpu::{Report, Topology};
use serde_json::Value;
use stored::keeps;

#[path = "exec/stored.rs"]
mod stored;

const V1: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../fixtures/formats/v1");

fn drygpu(args: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_drygpu"));
    command.current_dir(V1).args(args.split(' '));
    command
}

fn stored(name: &str) -> String {
    fs::read_to_string(format!("{V1}/{name}")).unwrap()
}

fn errors(output: &Output) -> &str {
    str::from_utf8(&output.stderr).unwrap()
}

#[test]
fn a_report_loses_nothing() {
    let read = Report::read(format!("{V1}/report.json")).unwrap().to_json();
    let [new, old] = [&read, &stored("report.json")].map(|text| serde_json::from_str(text).unwrap());
    assert!(keeps(&new, &old), "{read}");
}

#[test]
fn rules_cases_a_machine_and_deviations_give_the_stored_results() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("report.json");
    let mut command = drygpu("check --spec spec --machine machine.yaml --deviations deviations.yaml --report");
    let output = command.arg(&path).output().unwrap();
    assert_eq!(output.status.code(), Some(1), "{output:?}");
    let [new, old] = [path, format!("{V1}/report.json").into()].map(|path| Report::read(path).unwrap());
    // A changed hash would make every stored recording stale.
    let results =
        |report: &Report| Vec::from_iter(report.cases.iter().map(|it| (it.id.clone(), it.status, it.hash.clone())));
    assert_eq!(results(&new), results(&old));
    let old: Value = serde_json::from_str(&stored("report.json")).unwrap();
    assert!(keeps(&serde_json::to_value(&new.devices).unwrap(), &old["devices"]), "{:?}", new.devices);

    let note = errors(&output);
    assert!(note.starts_with("note: rules/adapter/ does not have ") && note.lines().count() == 1, "{note}");
}

#[test]
fn a_machine_keeps_every_value() {
    let machine = Topology::open(format!("{V1}/machine.yaml")).unwrap();
    insta::assert_snapshot!(machine.to_yaml());
}

#[test]
fn a_spec_without_an_api_leaves_it_the_builtin_rules() {
    for (machine, api) in [("h100", "cuda"), ("2xintel", "level-zero")] {
        let output = drygpu(&format!("exec --spec spec --machine {machine} -- true")).output().unwrap();
        let note = format!("drygpu: note: rules/{api}/ does not have any call, so the built-in rules apply\n");
        assert_eq!((output.status.code(), errors(&output)), (Some(0), &*note));
    }
}
