//! What the `drygpu` binary does with reports: shards, differences, matrices, JUnit, and losing none.

mod diff;
#[path = "../support/folder.rs"]
mod folder;
mod formats;
mod nothing_lost;
mod shards;

use std::fs;
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

/// Three passes, a skip and a failure on one GPU.
const CASES: &str = "version: 1
cases:
  - {id: context/empty, steps: ['context_create([]) -> invalid_size', 'context_create(devices())']}
  - {id: usm/b, steps: ['usm_host_alloc(context_create(devices()), 4)']}
  - {id: usm/a, steps: [assert true]}
  - {id: peer/many, needs: devices > 99, steps: [assert false]}
  - {id: context/wrong, steps: ['context_create([])']}
";

const CHECK: &str = "check --spec spec --machine h100";

fn command() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_drygpu"));
    command.env_remove("CUDA_VISIBLE_DEVICES");
    command
}

/// A folder with a spec of [`CASES`], and their report in `all.json`.
struct Desk(TempDir);

impl Desk {
    fn new() -> Self {
        let desk = Self(folder::with_cases(CASES));
        assert_eq!(desk.run(&format!("{CHECK} --report all.json")).0, 1);
        desk
    }

    fn run(&self, args: &str) -> (i32, String, String) {
        folder::run(command(), &self.0, args)
    }

    #[track_caller]
    fn refuses(&self, args: &str, cause: &str) {
        let (status, out, err) = self.run(args);
        assert!(status == 2 && out.is_empty() && err.contains(cause), "{args}: {status}\n{out}{err}");
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.0.path().join(name)).unwrap()
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::write(self.0.path().join(name), bytes).unwrap();
    }

    fn edit(&self, from: &str, to: &str, change: impl FnOnce(&mut Value)) {
        let mut report = serde_json::from_str(&self.read(from)).unwrap();
        change(&mut report);
        self.write(to, report.to_string());
    }
}
