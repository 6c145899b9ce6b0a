//! The schemas that editors get accept every shipped file, and refuse a misspelt key at any depth.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

fn files(path: PathBuf) -> Vec<PathBuf> {
    match fs::read_dir(&path) {
        Ok(entries) => entries.flat_map(|entry| files(entry.unwrap().path())).collect(),
        Err(_) => vec![path],
    }
}

#[test]
fn shipped_files_are_valid_and_misspelt_ones_are_not() {
    for (format, folder, typos) in [
        ("rules", "../spec/rules", [("calls:", "cals:"), ("basis:", "bases:"), ("finding: ", "finding: x")]),
        ("cases", "../spec/cases", [("setups:", "setup:"), ("needs:", "need:"), ("faults:", "fault:")]),
        (
            "machine",
            "../fixtures/machines",
            [("links:", "link:"), ("count:", "cuont:"), ("version: 1\n", "version: 2\n")],
        ),
        ("deviations", "../fixtures/deviations", [("reason:", "raeson:"), ("step:", "steps:"), ("driver:", "drive:")]),
    ] {
        let output = Command::new(env!("CARGO_BIN_EXE_drygpu")).args(["spec", "schema", format]).output().unwrap();
        let (mut schemas, mut compiler) = (boon::Schemas::new(), boon::Compiler::new());
        compiler.add_resource("urn:schema", serde_json::from_slice(&output.stdout).unwrap()).unwrap();
        let schema = compiler.compile("urn:schema", &mut schemas).unwrap();
        let validate = |text: &str| {
            let value: Value = serde_yaml::from_str(text).unwrap();
            schemas.validate(&value, schema).map_err(|error| format!("{error:#}"))
        };
        let mut texts = Vec::new();
        for file in files(Path::new(env!("CARGO_MANIFEST_DIR")).join(folder)) {
            texts.push(fs::read_to_string(&file).unwrap());
            assert_eq!(validate(texts.last().unwrap()), Ok(()), "{}", file.display());
        }
        for (right, wrong) in typos {
            let text = texts.iter().find(|text| text.contains(right)).expect(right);
            assert!(validate(&text.replace(right, wrong)).is_err(), "{format} accepts `{wrong}`");
        }
    }
}
