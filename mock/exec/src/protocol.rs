//! What a process of the program tells `exec`.
//!
//! Each message is a line of JSON on a connection of its own, so the program holds no descriptor
//! that it could close or reuse. The sender waits until `exec` has dealt with it.

use std::fs::File;
use std::io::{self, Read, Write};
use std::os::unix::net::UnixStream;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::Found;

pub(super) const SOCKET: &str = "socket";

/// The start of the name of a folder that stands for a finding which could not be sent. Making a
/// folder needs no free descriptor.
pub(super) const UNSENT: &str = "unsent-";

/// The file to which processes add their traces, each line after the process's id and a space.
pub(super) const TRACE: &str = "trace";

#[derive(Serialize, Deserialize)]
pub(super) struct Message {
    pub(super) process: u32,
    pub(super) news: News,
}

#[derive(Serialize, Deserialize)]
pub(super) enum News {
    /// The process has built its simulator.
    Started,
    Finding(Found),
    /// So many more calls were not modelled.
    Unmodelled(u64),
    Notice(String),
    /// Why the process could not add to the trace.
    TraceLost(String),
    /// The process is ending in the ordinary way. The summary has a heading, and a line for each device that has contexts.
    Ended {
        summary: String,
        unfired: Vec<String>,
        chances: u64,
    },
}

pub(super) fn send(folder: &Path, news: News) -> io::Result<()> {
    let line = serde_json::to_string(&Message { process: std::process::id(), news })? + "\n";
    let mut stream = loop {
        match UnixStream::connect(folder.join(SOCKET)) {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            other => break other?,
        }
    };
    stream.write_all(line.as_bytes())?;
    stream.read_exact(&mut [0])
}

/// Every call has a trace, and a file costs far less than waiting for `exec`.
pub(super) fn trace(folder: &Path, lines: &str) -> io::Result<()> {
    let process = std::process::id();
    let text: String = lines.lines().map(|line| format!("{process} {line}\n")).collect();
    File::options().append(true).open(folder.join(TRACE))?.write_all(text.as_bytes())
}
