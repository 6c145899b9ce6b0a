//! Living with findings: stacks, suppressions, and the files for other tools.

use std::fs;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;

use serde_json::Value;
use tempfile::{NamedTempFile, TempDir};

use crate::harness::{Named, Outcome, command, finish, run};
use crate::stored::keeps;

pub(crate) const TESTS: Named = named![
    a_finding_has_the_stack_of_its_call,
    suppressed_findings_hide_no_others,
    a_bad_suppression_is_refused_at_its_place,
    stored_suppressions_give_the_stored_findings,
    a_crash_is_still_one_while_the_host_is_watched,
];

/// With the JSON and the XML that it wrote.
fn run_with(suppressions: &str, options: &str, program: &str) -> (Outcome, Value, String) {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("known.yaml"), format!("version: 1\nsuppressions: [{suppressions}]")).unwrap();
    let options = format!("--strict --suppress known.yaml --findings found.json --junit found.xml {options}");
    let outcome = finish(command(&options, program).current_dir(&folder));
    let read = |name| fs::read_to_string(folder.path().join(name)).unwrap_or_default();
    (outcome, serde_json::from_str(&read("found.json")).unwrap_or_default(), read("found.xml"))
}

fn a_finding_has_the_stack_of_its_call() {
    let text = String::from_utf8(command("", "double_free buggy").output().unwrap().stderr).unwrap();
    let stack = text.split_once(", on the main thread:\n").expect(&text).1;
    assert!(stack.lines().take(3).any(|line| line.contains("kinds::double_free")), "{text}");
    for (options, stacks) in [("", 1), ("--stacks", 3)] {
        let (outcome, json, _) = run_with("", options, "double_free buggy");
        assert_eq!((&json["version"], &json["ran_on"]), (&1.into(), &"simulated".into()));
        assert_eq!(json["findings"][0]["kind"], "double-free", "{outcome}");
        assert_eq!(json["findings"][0]["stacks"].as_array().unwrap().len(), stacks, "{json}");
    }
}

fn suppressed_findings_hide_no_others() {
    let known = "{kind: leak, function: '*::leak_in_a_loop', reason: 'a <cache> & more'},
        {kind: race, kernel: 'racy<*', reason: benign},
        {kind: leak, library: libother.so, reason: stale}";
    let (outcome, json, xml) = run_with(known, "", "many_bugs");
    assert_eq!(outcome.status.code(), Some(1));
    assert_eq!(outcome.err.matches("error[").count(), 1, "{outcome}");
    for line in ["allocation 151 is never freed", "1 finding, 151 suppressed;", "at known.yaml:4 matched nothing"] {
        assert!(outcome.err.contains(line), "{outcome}");
    }
    assert_eq!(json["unused_suppressions"][0], "known.yaml:4");
    assert_eq!((xml.matches("<failure").count(), xml.contains("a &lt;cache&gt; &amp; more")), (1, true), "{xml}");

    let (outcome, ..) = run_with(&format!("{known}, {{kind: leak, library: 'exec-*', reason: ours}}"), "", "many_bugs");
    assert!(outcome.status.success(), "{outcome}");
}

/// The sample has no `program` or `stacks`, which depend on the build.
fn stored_suppressions_give_the_stored_findings() {
    let (folder, found) =
        (concat!(env!("CARGO_MANIFEST_DIR"), "/../fixtures/formats/v1"), NamedTempFile::new().unwrap());
    let options = format!("--suppress suppressions.yaml --findings {}", found.path().display());
    finish(command(&options, "double_free buggy").current_dir(folder));
    let read = |path: &Path| serde_json::from_slice::<Value>(&fs::read(path).unwrap()).unwrap();
    let (new, old) = (read(found.path()), read(&Path::new(folder).join("findings.json")));
    assert!(keeps(&new, &old), "{new:#}");
}

fn a_bad_suppression_is_refused_at_its_place() {
    for (entry, cause) in [
        ("{kind: leaks, kernel: k, reason: r}", "`leak`"),
        ("{kind: leak, kernel: k, reason: ' '}", "needs a reason"),
        ("{kind: leak, reason: r}", "--allow"),
        ("{kind: leak, kernal: k, reason: r}", "kernal"),
    ] {
        let (outcome, json, _) = run_with(entry, "", "describe");
        assert!(outcome.status.code() == Some(2) && outcome.out.is_empty() && json.is_null(), "{outcome}");
        assert!(outcome.err.contains(cause) && outcome.err.contains("known.yaml:2"), "{outcome}");
    }
}

fn a_crash_is_still_one_while_the_host_is_watched() {
    assert_eq!(run("--watch-host", "crash_beside_a_download").status.signal(), Some(libc::SIGSEGV));
}
