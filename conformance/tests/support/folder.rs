//! A copy of the spec in a folder of its own, and a command that runs there.

use std::fs;
use std::path::Path;
use std::process::Command;

use tempfile::TempDir;

/// A folder whose `spec/` has the built-in rules, and `cases` as its only cases.
pub(crate) fn with_cases(cases: &str) -> TempDir {
    let folder = TempDir::new().unwrap();
    copy("rules", folder.path());
    fs::create_dir_all(folder.path().join("spec/cases/adapter")).unwrap();
    fs::write(folder.path().join("spec/cases/adapter/test.yaml"), cases).unwrap();
    folder
}

/// Copies a part of the built-in spec into `folder/spec`.
pub(crate) fn copy(part: &str, folder: &Path) {
    let target = folder.join("spec").join(part).join("adapter");
    fs::create_dir_all(&target).unwrap();
    for file in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("../spec").join(part).join("adapter")).unwrap()
    {
        let file = file.unwrap();
        fs::copy(file.path(), target.join(file.file_name())).unwrap();
    }
}

/// The exit status, standard output and standard error of `command` with `args`, run in `folder`.
pub(crate) fn run(mut command: Command, folder: &TempDir, args: &str) -> (i32, String, String) {
    let output = command.current_dir(folder).args(args.split_whitespace()).output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    (output.status.code().unwrap(), text(output.stdout), text(output.stderr))
}
