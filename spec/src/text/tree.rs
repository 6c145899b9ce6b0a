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

    /// Reads the [`yaml_files`] of `folder`, which has `rules/`, `cases/` or both.
    pub fn read(folder: &Path) -> Result<Self, Diagnostic> {
        let parts: Vec<_> = ["cases", "rules"].into_iter().filter(|part| folder.join(part).exists()).collect();
        if parts.is_empty() {
            let cause = fs::read_dir(folder)
                .map_or_else(|error| error.to_string(), |_| "it has no `rules` or `cases` folder".into());
            return Err(Diagnostic::new(format!("{} is not a spec: {cause}", folder.display())));
        }
        let mut files = Vec::new();
        for part in parts {
            files.extend(
                yaml_files(&folder.join(part))?.into_iter().map(|(path, source)| (format!("{part}/{path}"), source)),
            );
        }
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

/// The YAML files in `folder` and the folders under it, each with its path from there. Hidden ones are left out.
pub fn yaml_files(folder: &Path) -> Result<Vec<(String, Source)>, Diagnostic> {
    let mut files = Vec::new();
    collect(folder, "", &mut files)?;
    files.sort_by(|a, b| a.0.cmp(&b.0));
    Ok(files)
}

fn collect(folder: &Path, prefix: &str, files: &mut Vec<(String, Source)>) -> Result<(), Diagnostic> {
    let failed = |cause: String| Diagnostic::new(format!("cannot read {}: {cause}", folder.display()));
    if prefix.matches('/').count() > MAX_DEPTH {
        return Err(failed(format!("folders nest deeper than the limit of {MAX_DEPTH}")));
    }
    let is_yaml = |name: &str| name.ends_with(".yaml") || name.ends_with(".yml");
    for entry in fs::read_dir(folder).map_err(|error| failed(error.to_string()))? {
        let entry = entry.map_err(|error| failed(error.to_string()))?;
        let (path, name) = (entry.path(), entry.file_name().to_string_lossy().into_owned());
        if name.starts_with('.') {
            continue;
        } else if path.is_dir() {
            collect(&path, &format!("{prefix}{name}/"), files)?;
        } else if is_yaml(&name.to_lowercase()) {
            files.push((format!("{prefix}{name}"), Source::read(&path)?));
        } else if name.to_lowercase().strip_suffix(".txt").is_some_and(is_yaml) {
            // Editors add it, and file managers hide it.
            return Err(Diagnostic::new(format!("{} would not be read; drop the `.txt`", path.display())));
        }
    }
    Ok(())
}
