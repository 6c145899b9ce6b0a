//! Interrupts, full disks, closed pipes and paths that cannot be written.

use std::fs::{self, File};
use std::os::unix::fs::symlink;
use std::process::{Command, Stdio};
use std::time::Duration;
use std::{io, thread};

use drygpu::{Report, Suite};

use crate::{CHECK, Desk, command, folder};

/// Each command that prints, with the status that it has if it can.
const PRINTERS: [(&str, i32); 13] = [
    ("check usm/ --spec spec", 0),
    ("diff all.json all.json", 0),
    ("diff all.json shard.json", 1),
    ("matrix all.json --out m.md", 0),
    ("merge shard.json --out m.json", 0),
    ("spec explain", 0),
    ("spec schema cases", 0),
    ("spec lint --spec spec", 1),
    ("spec coverage --spec spec", 1),
    ("fuzz --programs 1 --machine h100", 0),
    ("completions bash", 0),
    ("exec -- ./drygpu devices", 0),
    ("--help", 0),
];

fn desk() -> Desk {
    let desk = Desk::new();
    symlink(command().get_program(), desk.0.path().join("drygpu")).unwrap();
    desk.run("check usm/ --spec spec --shard 1/1 --report shard.json");
    desk
}

fn run_into(desk: &Desk, stdout: impl Into<Stdio>, args: &str) -> (i32, String) {
    let mut command = command();
    command.stdout(stdout);
    let (status, _, err) = folder::run(command, &desk.0, args);
    (status, err)
}

fn full() -> File {
    File::options().write(true).open("/dev/full").unwrap()
}

#[test]
fn a_closed_pipe_is_quiet_and_a_full_output_is_an_error() {
    let desk = desk();
    for (args, status) in PRINTERS {
        assert_eq!(run_into(&desk, io::pipe().unwrap().1, args), (status, String::new()), "{args}");
        let (status, err) = run_into(&desk, full(), args);
        assert!(status == 2 && err.contains("standard output: No space left"), "{args}: {err}");
    }
    assert_eq!(run_into(&desk, full(), &format!("{CHECK} --report kept.json")).0, 2);
    assert_eq!(desk.read("kept.json"), desk.read("all.json"));
    assert_eq!(run_into(&desk, full(), "exec -- ./drygpu devices --capture kept.yaml").0, 2);
    assert!(desk.read("kept.yaml").contains("H200"));
    assert_eq!(run_into(&desk, io::pipe().unwrap().1, "exec --trace /dev/stdout -- true"), (0, String::new()));
}

#[test]
fn a_file_that_cannot_be_written_is_an_error() {
    let desk = desk();
    symlink("/dev/full", desk.0.path().join("full.md")).unwrap();
    let (report, junit) =
        (format!("{CHECK} --junit kept.xml --report @"), format!("{CHECK} --report kept.json --junit @"));
    let (capture, trace) = ("exec -- ./drygpu devices --capture @", "exec --trace @ -- echo started");
    for args in [&*report, &*junit, "matrix all.json --out @", "merge shard.json --out @", capture, trace] {
        // With nothing printed, no case has run.
        for path in ["absent/r.md", "all.json/r.md", "spec", "absent/", &format!("{}.md", "r".repeat(300))] {
            desk.refuses(&args.replace('@', path), path);
        }
        let (status, _, err) = desk.run(&args.replace('@', "full.md"));
        assert!(status == 2 && err.contains(" full.md: No space left"), "{args}: {err}");
    }
    assert!(desk.read("kept.xml").contains("usm/a") && desk.read("kept.json").contains("usm/a"));
}

#[test]
fn a_write_that_fails_half_way_keeps_the_old_file() {
    let desk = desk();
    desk.write("old.html", "old");
    let (report, junit) = (format!("{CHECK} --report old.html"), format!("{CHECK} --junit old.html"));
    let trace = "exec --trace old.html -- sh twice";
    desk.write("twice", "unset CUDA_VISIBLE_DEVICES; for time in 1 2; do ./drygpu devices; done");
    let before = fs::read_dir(&desk.0).unwrap().count();
    for args in [&*report, &*junit, "matrix all.json --out old.html", trace] {
        let mut shell = Command::new("sh");
        shell.args(["-c", r#"trap '' XFSZ; ulimit -f 1; exec "$@""#, "sh"]).arg(command().get_program());
        let (status, _, err) = folder::run(shell, &desk.0, args);
        assert!(status == 2 && err.contains("File too large"), "{args}: {err}");
        assert_eq!((desk.read("old.html"), fs::read_dir(&desk.0).unwrap().count()), ("old".into(), before));
    }
    desk.refuses("exec --trace old.html -- ./absent", "cannot run");
    assert_eq!((desk.read("old.html"), fs::read_dir(&desk.0).unwrap().count()), ("old".into(), before));
}

#[test]
fn a_link_is_followed_and_a_log_is_added_to() {
    let desk = desk();
    symlink("new.json", desk.0.path().join("spec/link.json")).unwrap();
    desk.run(&format!("{CHECK} --report spec/link.json"));
    assert_eq!(desk.read("spec/new.json"), desk.read("all.json"));

    desk.write("log", "before\n");
    for args in ["exec --trace /dev/stdout -- echo after", "merge shard.json --out /dev/stdout"] {
        run_into(&desk, File::options().append(true).open(desk.0.path().join("log")).unwrap(), args);
    }
    assert!(desk.read("log").starts_with("before\n# drygpu trace, version: 1\nafter\n{"), "{}", desk.read("log"));
}

#[test]
fn an_interrupted_fuzzer_says_how_far_it_came() {
    let mut command = command();
    command.args(["fuzz", "--machine", "h100", "--programs", "100000000"]);
    let child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let catches_term = || {
        let status = fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap();
        assert!(!status.contains("zombie"));
        let mask = status.lines().find_map(|line| line.strip_prefix("SigCgt:")).unwrap();
        u64::from_str_radix(mask.trim(), 16).unwrap() & 1 << 14 != 0
    };
    while !catches_term() {
        thread::sleep(Duration::from_millis(1));
    }
    Command::new("sh").args(["-c", &format!("kill -TERM {}", child.id())]).status().unwrap();
    let output = child.wait_with_output().unwrap();
    let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert_eq!(output.status.code(), Some(143));
    assert!(text.contains(" 0 differences") && text.contains(" of 100000000 programs"), "{text}");
}

#[test]
fn an_interrupted_run_writes_its_first_cases() {
    let desk = Desk::new();
    for (signal, status) in [("-INT", 130), ("-TERM", 143), ("-HUP", 129)] {
        // The tests themselves may be under `nohup`.
        let mut command = Command::new("env");
        command
            .args([
                "--default-signal=HUP",
                env!("CARGO_BIN_EXE_drygpu"),
                "check",
                "--report",
                "r.json",
                "--junit",
                "r.xml",
            ])
            .current_dir(&desk.0);
        let child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        // The second thread starts with the first case.
        while fs::read_dir(format!("/proc/{}/task", child.id())).unwrap().count() < 2 {
            assert!(!fs::read_to_string(format!("/proc/{}/stat", child.id())).unwrap().contains(") Z"));
            thread::sleep(Duration::from_millis(1));
        }
        Command::new("sh").args(["-c", &format!("kill {signal} {}", child.id())]).status().unwrap();
        assert_eq!(child.wait_with_output().unwrap().status.code(), Some(status));
        let report = Report::read(desk.0.path().join("r.json")).unwrap();
        assert!(report.incomplete && desk.read("r.xml").contains("<error"));
        assert!(report.cases.iter().zip(Suite::builtin().ids()).all(|(case, id)| case.id == id));
        assert!(desk.run("diff all.json r.json").1.contains("partial: incomplete"));
    }
}
