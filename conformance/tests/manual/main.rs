//! The manual and `--help` say what the product does.

mod examples;
mod help;
mod links;

use std::fs;
use std::path::{Path, PathBuf};

const DRYGPU: &str = env!("CARGO_BIN_EXE_drygpu");
const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/..");

/// The files at or under `path` in the checkout.
fn files(path: impl AsRef<Path>) -> Vec<PathBuf> {
    let path = Path::new(ROOT).join(path);
    match fs::read_dir(&path) {
        Ok(entries) => entries.flat_map(|entry| files(entry.unwrap().path())).collect(),
        Err(_) => vec![path],
    }
}

fn read(path: impl AsRef<Path>) -> String {
    fs::read_to_string(Path::new(ROOT).join(path)).unwrap()
}

struct Page {
    path: PathBuf,
    /// All that is outside fences.
    prose: String,
    /// The language and the text of each fenced block.
    blocks: Vec<(String, String)>,
}

impl Page {
    fn read(path: PathBuf) -> Self {
        let text = read(&path);
        let parts = || text.split("\n```");
        let block = |part: &str| part.split_once('\n').map(|(language, text)| (language.into(), text.into())).unwrap();
        Self { path, prose: parts().step_by(2).collect(), blocks: parts().skip(1).step_by(2).map(block).collect() }
    }

    fn all() -> Vec<Self> {
        let paths = ["README.md", "docs"].into_iter().flat_map(files);
        paths.filter(|path| path.extension().is_some_and(|it| it == "md")).map(Self::read).collect()
    }

    fn name(&self) -> &str {
        self.path.file_name().unwrap().to_str().unwrap()
    }
}
