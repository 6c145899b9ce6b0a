//! `drygpu fuzz`: it passes what is right, and catches and shrinks what is wrong.

#[path = "support/scripted.rs"]
mod scripted;

use std::fs;
use std::process::Command;

use drygpu::{Code, Difference, FindingKind, Fuzz, RanOn, Suite, Topology};
use scripted::{MockScript, Scripted};

const MACHINE: &str = "2xpcie-no-peer";

/// Gives what `work` makes of an adapter with a defect.
fn with_defect<T>(defect: fn(&mut Scripted), work: impl FnOnce(&mut Scripted) -> T) -> T {
    let mut script = MockScript::new();
    script.expect_before().returning(|_| Ok(()));
    let mut adapter = Scripted::new(MACHINE, script);
    // A real adapter would not notice these in itself.
    adapter.mock = adapter.mock.allowing(FindingKind::Race);
    defect(&mut adapter);
    let value = work(&mut adapter);
    drop(adapter.mock.finish());
    value
}

/// Finds the defect, and checks that the seed repeats it and that the printed case tells it from a sound adapter.
fn catch(defect: fn(&mut Scripted), most_steps: usize) -> Difference {
    let first = |seed| with_defect(defect, |it| Fuzz::new(1).with_seed(seed).run(it)).unwrap().differences.pop();
    let difference = (0..200).find_map(first).expect("200 programs show the defect");
    assert_eq!(first(difference.seed).unwrap().case, difference.case);
    assert!(difference.case.matches("      - ").count() <= most_steps, "{difference}");

    let folder = tempfile::tempdir().unwrap();
    std::os::unix::fs::symlink(concat!(env!("CARGO_MANIFEST_DIR"), "/../spec/rules"), folder.path().join("rules"))
        .unwrap();
    fs::create_dir_all(folder.path().join("cases/adapter")).unwrap();
    fs::write(folder.path().join("cases/adapter/found.yaml"), difference.to_string()).unwrap();
    let suite = Suite::open(folder.path()).unwrap();
    assert_eq!(with_defect(defect, |it| suite.run(it, RanOn::Simulated)).unwrap().summary.failed, 1);
    assert_eq!(suite.run_on_mock(&[Topology::open(MACHINE).unwrap()]).unwrap().summary.passed, 1);
    let everywhere = suite.run_on_mock(&[]).unwrap();
    assert_eq!(everywhere.summary.failed, 0, "its needs are too weak:\n{difference}\n{everywhere}");
    difference
}

#[test]
fn a_wrong_code_is_caught() {
    let found = catch(|it| it.recode = |code| if code == Code::InvalidSize { Code::InvalidValue } else { code }, 5);
    assert!(found.failure.expected.contains("invalid_size") && found.failure.got.starts_with("invalid_value"));
}

#[test]
fn a_lost_byte_is_caught() {
    assert!(catch(|it| it.loses_a_byte = true, 14).case.contains("usm_copy("));
}

#[test]
fn a_skipped_wait_is_caught() {
    assert!(catch(|it| it.skips_waits = true, 16).case.contains("queue_wait("));
}

fn fuzz(arguments: &str) -> (Option<i32>, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_drygpu"));
    // A computer that has GPUs gives the same answers as one that has none.
    let output = command.env("CUDA_VISIBLE_DEVICES", "").arg("fuzz").args(arguments.split(' ')).output().unwrap();
    (output.status.code(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

fn passes(arguments: &str) {
    let (status, text) = fuzz(&format!("{arguments} --programs 150"));
    assert_eq!(status, Some(0), "{text}");
    assert!(text.contains("simulated") && text.contains("\n150 programs") && !text.contains(" 0 failed"), "{text}");
}

#[test]
fn the_mock_agrees_with_itself() {
    passes("--seed 1");
}

#[test]
fn the_cuda_adapter_agrees_with_the_mock() {
    passes("--adapter cuda --machine h100 --seed 2");
    passes("--adapter cuda --machine 4xislands --seed 3");
}

#[test]
fn the_level_zero_adapter_agrees_with_the_mock() {
    passes("--adapter level-zero --machine 2xintel");
    // The first program of this seed maps a buffer that nothing has written.
    passes("--adapter level-zero --machine 2xintel-old-driver --seed 6405211867798673480");
}

#[test]
fn a_machine_may_have_unlike_devices() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("unlike.yaml");
    let poor = "{memory: 8 GiB, images: false, shared_memory: false, host_registration: false}";
    fs::write(&file, format!("version: 1\ndevices: [{{memory: 8 GiB}}, {poor}]")).unwrap();
    for adapter in ["cuda", "level-zero"] {
        let (status, text) = fuzz(&format!("--adapter {adapter} --machine {} --programs 30", file.display()));
        assert!(status == Some(0) && text.contains("\n30 programs"), "{text}");
    }
}

#[test]
fn a_seed_decides_the_programs() {
    let summary = |seed| fuzz(&format!("--programs 5 --seed {seed}")).1.lines().last().unwrap().to_owned();
    assert_eq!(summary(1), summary(1));
    assert_ne!(summary(1), summary(2));
}

#[test]
fn bad_input_exits_2_and_no_device_exits_3() {
    for arguments in ["--programs 0", "--seed x", "--machine nowhere", "--adapter ur"] {
        assert_eq!(fuzz(arguments).0, Some(2), "{arguments}");
    }
    assert!(fuzz("--adapter cuda --machine 2xintel").1.contains("another vendor's machine"));
    assert_eq!(fuzz("--adapter cuda").0, Some(3));
}
