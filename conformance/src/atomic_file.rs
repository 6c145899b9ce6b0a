//! Writes a file whole or not at all.

use std::fs::{self, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use drygpu_spec::Diagnostic;
use tempfile::NamedTempFile;

/// Replaces the contents of `path`. A link is followed, and a pipe or a device is written as it is.
pub(crate) fn write(path: &Path, text: &str) -> Result<(), Diagnostic> {
    let replace = || {
        let old = fs::metadata(path).ok();
        if old.as_ref().is_some_and(|old| !old.is_file()) {
            // A reader that has seen enough is no error.
            let closed = |error: &io::Error| error.kind() == io::ErrorKind::BrokenPipe;
            return fs::write(path, text).or_else(|error| if closed(&error) { Ok(()) } else { Err(error) });
        }
        let target = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
        let mut file = beside(&target)?;
        if let Some(old) = old {
            file.as_file().set_permissions(old.permissions())?;
        }
        file.write_all(text.as_bytes())?;
        file.as_file().sync_all()?;
        file.persist(target).map(drop).map_err(|failed| failed.error)
    };
    replace().map_err(|error| cannot_write(path, &error))
}

/// Fails now, before a long run, if [`write`] has no chance.
pub(crate) fn probe(path: &Path) -> Result<(), Diagnostic> {
    let outcome = match fs::metadata(path) {
        Ok(old) if old.is_dir() => Err(io::ErrorKind::IsADirectory.into()),
        Ok(old) if !old.is_file() => Ok(()),
        Err(error) if error.kind() != io::ErrorKind::NotFound => Err(error),
        Err(error) if path.file_name().is_none() || path.as_os_str().as_encoded_bytes().ends_with(b"/") => Err(error),
        _ => beside(&fs::canonicalize(path).unwrap_or_else(|_| path.to_owned())).map(drop),
    };
    outcome.map_err(|error| cannot_write(path, &error))
}

/// Whether writing one path would replace the other. A device or a pipe can take both.
pub(crate) fn same(a: &Path, b: &Path) -> bool {
    let resolve = |path: &Path| {
        let path = std::path::absolute(path).ok()?;
        fs::canonicalize(&path).ok().or_else(|| Some(fs::canonicalize(path.parent()?).ok()?.join(path.file_name()?)))
    };
    resolve(a).is_some_and(|a| Some(&a) == resolve(b).as_ref() && (a.is_file() || !a.exists()))
}

fn beside(path: &Path) -> io::Result<NamedTempFile> {
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    // The umask narrows the mode, as for any new file. The temporary name would only confuse a message.
    let file =
        tempfile::Builder::new().prefix(".drygpu-").permissions(Permissions::from_mode(0o666)).tempfile_in(folder);
    file.map_err(|error| error.kind().into())
}

fn cannot_write(path: &Path, error: &io::Error) -> Diagnostic {
    Diagnostic::new(format!("cannot write {}: {error}", path.display()))
}
