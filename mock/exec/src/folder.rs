//! The private folder from which a program loads the driver library.

use std::ffi::{OsStr, OsString};
use std::fs::{self, File, Permissions};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, io};

use tempfile::TempDir;

use super::elf;

const PREFIX: &str = "drygpu-exec-";

/// A socket's path has at most 107 bytes, and this leaves room for the folder's name and the socket's.
const LONGEST_PARENT: usize = 80;

/// A file in the folder, which `exec` keeps locked.
const LOCK: &str = "lock";

/// Removes the folders of runs that were killed. Those of other users cannot be opened.
fn remove_abandoned(parent: &Path) {
    let entries = fs::read_dir(parent).into_iter().flatten().flatten();
    for entry in entries.filter(|it| it.file_name().as_bytes().starts_with(PREFIX.as_bytes())) {
        let is_folder = entry.file_type().is_ok_and(|it| it.is_dir());
        if is_folder && File::open(entry.path().join(LOCK)).is_ok_and(|lock| lock.try_lock().is_ok()) {
            _ = fs::remove_dir_all(entry.path());
        }
    }
}

/// It is removed when dropped, or by the next run if this one is killed.
pub(super) struct Folder(TempDir, #[expect(dead_code, reason = "it holds the lock")] File);

impl Folder {
    pub(super) fn new() -> io::Result<Self> {
        let candidates = [env::temp_dir(), PathBuf::from("/tmp"), PathBuf::from("/var/tmp")];
        let parents = candidates.iter().filter_map(|parent| parent.canonicalize().ok());
        let mut builder = tempfile::Builder::new();
        builder.prefix(PREFIX).permissions(Permissions::from_mode(0o700));
        let made = parents.filter(|parent| suits(parent)).find_map(|parent| builder.tempdir_in(parent).ok());
        let wanted = "set TMPDIR to a short path, with no space or colon, of a folder that only you can write";
        let folder = made.ok_or_else(|| io::Error::other(wanted))?;
        folder.path().parent().into_iter().for_each(remove_abandoned);
        // It gets its name only once it is locked.
        let lock = tempfile::NamedTempFile::new_in(&folder)?;
        lock.as_file().lock()?;
        let lock = lock.persist(folder.path().join(LOCK))?;
        Ok(Self(folder, lock))
    }

    pub(super) fn path(&self) -> &Path {
        self.0.path()
    }

    /// Gives `library` a path in this folder, which is how it finds its setup.
    pub(super) fn link(&self, library: &Path, name: &str) -> io::Result<PathBuf> {
        let link = self.path().join(name);
        symlink(library, &link).map(|()| link)
    }

    /// Makes `command` load `library` under each of `names`, without the symbols in `absent`, and then `client`.
    pub(super) fn add_library(
        &self,
        library: &Path,
        names: &[&str],
        absent: &[&str],
        client: Option<PathBuf>,
        command: &mut Command,
    ) -> io::Result<()> {
        let first = self.path().join(names[0]);
        if absent.is_empty() {
            symlink(library, &first)?;
        } else {
            fs::copy(library, &first)?;
            elf::hide(&first, absent)?;
        }
        names[1..].iter().try_for_each(|name| symlink(names[0], self.path().join(name)))?;

        command.env("LD_LIBRARY_PATH", join([self.path().into(), inherited("LD_LIBRARY_PATH")]));
        // A loaded library answers to its name even where a program has a search path of its own. An
        // `exec` inside another must drop the outer one's library, which would answer first.
        let preloads = inherited("LD_PRELOAD");
        let others = preloads.as_bytes().split(|byte| b" :".contains(byte)).map(OsStr::from_bytes);
        let others = others.filter(|other| !other.to_string_lossy().contains(PREFIX)).map(OsString::from);
        command.env("LD_PRELOAD", join(others.chain([first.into()]).chain(client.map(Into::into))));
        // AddressSanitizer refuses to start behind a preloaded library, even one that replaces none of its functions.
        command.env("ASAN_OPTIONS", join(["verify_asan_link_order=0".into(), inherited("ASAN_OPTIONS")]));
        Ok(())
    }
}

fn inherited(variable: &str) -> OsString {
    env::var_os(variable).unwrap_or_default()
}

/// An empty item would make the loader search the current folder.
fn join(items: impl IntoIterator<Item = OsString>) -> OsString {
    items.into_iter().filter(|item| !item.is_empty()).collect::<Vec<_>>().join(OsStr::new(":"))
}

/// Whether the loader's variables can name a folder in `parent`, and no stranger can put another in its place.
fn suits(parent: &Path) -> bool {
    let (sticky, shared) = (0o1000, 0o022);
    // SAFETY: it has no arguments, and cannot fail.
    #[allow(unsafe_code)]
    let owners = [0, unsafe { libc::geteuid() }];
    let safe = |about: fs::Metadata| {
        owners.contains(&about.uid()) && (about.mode() & shared == 0 || about.mode() & sticky != 0)
    };
    let bytes = parent.as_os_str().as_bytes();
    bytes.len() <= LONGEST_PARENT
        && !bytes.iter().any(|byte| b" :;,$".contains(byte))
        && parent.ancestors().all(|folder| folder.parent().is_none() || folder.metadata().is_ok_and(safe))
}
