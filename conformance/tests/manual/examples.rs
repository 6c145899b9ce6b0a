//! Each fenced block of the manual runs, or quotes something that is tested.

use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Command;
use std::{fs, thread};

use drygpu::FindingKind;
use tempfile::TempDir;

use crate::{DRYGPU, Page, files, read};

/// `drygpu`, with long runs cut short, and with the simulated driver in place of an NVIDIA GPU.
const PRELUDE: &str = r#"
drygpu() {
    case "$*" in
    check | "check --"*) set -- "$@" context/default/null-device-first ;;
    "check "*) set -- "$@" --shard 1/50 ;;
    fuzz*) set -- $(echo "$*" | sed 's/--programs [0-9]*//') --programs 2 ;;
    "spec lint"* | "spec coverage"*) "$0" "$@" --spec my-spec || [ $? = 1 ]; return ;;
    esac
    case "$*" in
    *--machine*) "$0" "$@" ;;
    *"--adapter cuda"* | devices*) "$0" exec --strict -- "$0" "$@" ;;
    *) "$0" "$@" ;;
    esac
}
"#;

/// What CI runs.
const SCRIPTS: [&str; 3] = [".ci/run", ".ci/test-install", "conformance/clients/intel/run"];

/// Where the blocks that do not run come from.
const QUOTED: [&str; 9] = [
    "conformance/clients/dev-dependency/tests",
    "conformance/clients/pytest",
    "conformance/clients/sycl/expected",
    "conformance/clients/bugs",
    "conformance/tests",
    "mock/tests",
    "mock/src",
    "conformance/clients/cudarc/.cargo",
    "conformance/clients/intel/expected",
];

const CASE: &str = "version: 1\ncases: [{id: context/default/null-device-first, steps: [context_create(devices())]}]";

/// A folder with the files that pages speak of.
struct Desk(TempDir);

impl Desk {
    fn new() -> Self {
        let desk = Self(TempDir::new().unwrap());
        desk.write("my-spec/cases/adapter/mine.yaml", CASE);
        desk.write("server", &format!("#!/bin/sh\nexec '{DRYGPU}' devices --adapter cuda"));
        fs::set_permissions(desk.0.path().join("server"), fs::Permissions::from_mode(0o755)).unwrap();
        desk
    }

    fn write(&self, name: &str, text: &str) {
        let path = self.0.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).and_then(|()| fs::write(path, text)).unwrap();
    }

    /// Runs a line of shell, in which `$0` is the binary itself.
    fn run(&self, line: &str) -> Result<String, String> {
        let mut shell = Command::new("sh");
        shell.args(["-c", &format!("{PRELUDE}{line}"), DRYGPU]).env_remove("CUDA_VISIBLE_DEVICES");
        let output = shell.current_dir(&self.0).output().unwrap();
        let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        if output.status.success() { Ok(text) } else { Err(format!("{line}\n{text}{}", output.status)) }
    }

    fn shell(&self, line: &str) -> Result<(), String> {
        let (command, comment) = line.split_once(" # ").unwrap_or((line, ""));
        match (command.starts_with("drygpu "), comment.starts_with("needs ")) {
            (true, false) => self.run(command).map(drop),
            (true, true) => crate::help::is_usage(command),
            (false, marked) if marked || is_run_by_ci(command) => Ok(()),
            (false, _) => Err(format!("no CI script runs `{command}`; add it to one, or end it with `# needs ...`")),
        }
    }
}

fn try_yaml(text: &str) -> Result<(), String> {
    let has = |key: &str| text.lines().any(|line| line.starts_with(key));
    let api = ["cuda", "level-zero"].into_iter().find(|api| text.contains(&format!("id: {api}/")));
    let cases = format!("cases/{}/example.yaml", api.unwrap_or("adapter"));
    let (file, options) = match () {
        () if has("devices:") => ("machine.yaml", "--machine example/machine.yaml"),
        () if has("deviations:") => ("deviations.yaml", "--deviations example/deviations.yaml"),
        () if has("suppressions:") => {
            let desk = Desk::new();
            desk.write("known.yaml", text);
            return desk.run(r#""$0" exec --suppress known.yaml -- true"#).map(drop);
        }
        () if has("calls:") => ("rules/adapter/example.yaml", ""),
        () if has("cases:") || has("- id:") => (&*cases, ""),
        () if text.lines().all(|line| line.starts_with('#')) => return Ok(()),
        () => return Err(format!("this is none of drygpu's formats:\n{text}")),
    };
    let desk = Desk::new();
    let start = if has("- id:") { "version: 1\ncases:\n" } else { "" };
    desk.write(&format!("example/{file}"), &format!("{start}{text}"));
    if file != cases {
        desk.write("example/cases/adapter/any.yaml", CASE);
    }
    let out = desk.run(&format!(r#""$0" check --spec example {options}"#))?;
    if out.contains(" 0 failed, 0 skipped") { Ok(()) } else { Err(out) }
}

/// Whether one line of a script has the command's words in their order. Values and `URL` may differ.
fn is_run_by_ci(command: &str) -> bool {
    let has_it = |line: &str| {
        let mut words = line.split_whitespace().map(|word| word.split('=').next());
        command.split_whitespace().all(|wanted| wanted == "URL" || words.any(|word| word == wanted.split('=').next()))
    };
    SCRIPTS
        .iter()
        .any(|script| read(script).replace("\\\n", " ").lines().filter(|line| !line.starts_with('#')).any(has_it))
}

/// Whether one of `sources` has the lines of `text` in a row, however they are indented.
fn is_quoted(text: &str, sources: &[String]) -> bool {
    let lines: Vec<_> = text.lines().map(str::trim).collect();
    let has_them = |source: &String| {
        let source: Vec<_> = source
            .lines()
            .map(|line| line.trim_start_matches("//>").trim().trim_start_matches("pub(super) "))
            .collect();
        source.windows(lines.len()).any(|window| window == lines)
    };
    sources.iter().any(has_them)
}

fn try_block(page: &Page, desk: &Desk, language: &str, text: &str, sources: &[String]) -> Result<(), String> {
    let require = |holds: bool, cause: &str| if holds { Ok(()) } else { Err(format!("{cause}:\n{text}")) };
    let side = |sign| text.lines().filter_map(|line| line.strip_prefix(sign)).collect::<Vec<_>>().join("\n");
    match language {
        "sh" => text.lines().try_for_each(|line| desk.shell(line)),
        "yaml" => try_yaml(text),
        "rust" | "rust,no_run" => {
            require(read("examples/src/lib.rs").contains(&format!("docs/{}", page.name())), "this is in no doctest")
        }
        "toml" if read("Cargo.toml").contains(text) => Ok(()),
        "text" if page.name() == "architecture.md" => Ok(()),
        "diff" => require(['-', '+'].into_iter().all(|sign| is_quoted(&side(sign), sources)), "no snapshots differ so"),
        _ => require(is_quoted(text, sources), "no snapshot or source has this"),
    }
}

#[test]
fn every_block_runs_or_is_a_quotation() {
    let is_source = |path: &Path| path.extension().is_some_and(|it| it != "new");
    let sources: Vec<_> = QUOTED.into_iter().flat_map(files).filter(|path| is_source(path)).map(read).collect();
    let try_page = |page: &Page| {
        let desk = Desk::new();
        let tried =
            page.blocks.iter().try_for_each(|(language, text)| try_block(page, &desk, language, text, &sources));
        tried.err().map(|cause| format!("{}: {cause}\n", page.name()))
    };
    let pages = Page::all();
    let errors: String = thread::scope(|scope| {
        let threads: Vec<_> = pages.iter().map(|page| scope.spawn(|| try_page(page))).collect();
        threads.into_iter().filter_map(|thread| thread.join().unwrap()).collect()
    });
    assert!(errors.is_empty(), "{errors}");
}

#[test]
fn every_kind_of_finding_has_a_sample() {
    let page = read("docs/findings.md");
    FindingKind::ALL.iter().for_each(|kind| assert!(page.contains(&format!("```text\nerror[{kind}]")), "{kind}"));
}
