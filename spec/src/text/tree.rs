//! The files of a spec: the built-in ones, or a folder that holds `rules/` and `cases/`.

use std::fs;
use std::path::Path;

use super::{Diagnostic, Source, suggest};

static BUILTIN: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/files.rs"));

/// Deeper than any real layout, so reaching it means a loop of links.
const MAX_DEPTH: usize = 16;

/// The text of the vocabulary that this build has for `api`.
pub fn builtin_vocabulary(api: &str) -> Option<Source> {
    let path = format!("vocabulary/{api}.yaml");
    BUILTIN.iter().find(|(name, _)| *name == path).map(|&(name, text)| Source::new(format!("spec/{name}"), text))
}

/// The rule and case files of a spec, unparsed and sorted by path.
#[derive(Clone, Debug)]
pub struct SpecFiles {
    /// Each file with its path under the spec's folder, such as `rules/adapter/queue.yaml`.
    files: Vec<(String, Source)>,
}

impl SpecFiles {
    /// The APIs that this build knows.
    pub fn apis() -> impl Iterator<Item = &'static str> {
        BUILTIN.iter().filter_map(|(name, _)| name.strip_prefix("vocabulary/")?.strip_suffix(".yaml"))
    }

    /// The spec that this build was made with.
    pub fn builtin() -> Self {
        let files = BUILTIN.iter().map(|&(name, text)| (name.to_owned(), Source::new(format!("spec/{name}"), text)));
        Self { files: files.collect() }
    }

    /// Reads `folder`. Hidden files, and files that are not `.yaml` or `.yml`, are not part of it.
    pub fn read(folder: &Path) -> Result<Self, Diagnostic> {
        let mut files = Vec::new();
        for part in ["rules", "cases"] {
            if !folder.join(part).is_dir() {
                return Err(Diagnostic::new(format!("{} is not a spec: it has no `{part}` folder", folder.display())));
            }
            collect(folder, part, &mut files)?;
        }
        files.sort_by(|a, b| a.0.cmp(&b.0));
        for (path, source) in &files {
            let api = path.split('/').nth(1).unwrap_or_default();
            if !Self::apis().any(|known| known == api) {
                let hint = suggest(api, Self::apis());
                return Err(source.error_at(1, 1, format!("this file is not in the folder of an API{hint}")));
            }
        }
        Ok(Self { files })
    }

    /// The one file that has this name in messages, if there is one.
    pub fn only(&self, name: &str) -> Self {
        Self { files: self.files.iter().filter(|(_, source)| source.name() == name).cloned().collect() }
    }

    /// The files under `rules/<api>/`.
    pub fn rules(&self, api: &str) -> impl Iterator<Item = &Source> {
        self.under(format!("rules/{api}/"))
    }

    /// The files under `cases/<api>/`.
    pub fn cases(&self, api: &str) -> impl Iterator<Item = &Source> {
        self.under(format!("cases/{api}/"))
    }

    fn under(&self, prefix: String) -> impl Iterator<Item = &Source> {
        self.files.iter().filter(move |(path, _)| path.starts_with(&prefix)).map(|(_, source)| source)
    }
}

fn collect(root: &Path, relative: &str, files: &mut Vec<(String, Source)>) -> Result<(), Diagnostic> {
    let folder = root.join(relative);
    let failed = |cause: String| Diagnostic::new(format!("cannot read {}: {cause}", folder.display()));
    if relative.matches('/').count() > MAX_DEPTH {
        return Err(failed(format!("folders nest deeper than the limit of {MAX_DEPTH}")));
    }
    for entry in fs::read_dir(&folder).map_err(|error| failed(error.to_string()))? {
        let entry = entry.map_err(|error| failed(error.to_string()))?;
        let (path, name) = (entry.path(), entry.file_name().to_string_lossy().into_owned());
        let is_yaml = path.extension().is_some_and(|e| e.eq_ignore_ascii_case("yaml") || e.eq_ignore_ascii_case("yml"));
        if name.starts_with('.') {
            continue;
        } else if path.is_dir() {
            collect(root, &format!("{relative}/{name}"), files)?;
        } else if is_yaml {
            files.push((format!("{relative}/{name}"), Source::read(&path)?));
        }
    }
    Ok(())
}
