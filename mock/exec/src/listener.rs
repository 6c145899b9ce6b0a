//! Receives the messages of the program's processes, on a thread.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Write};
use std::net::Shutdown;
use std::os::fd::OwnedFd;
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver};
use std::thread::{self, JoinHandle};
use std::time::Duration;
use std::{fs, panic};

use super::Reporter;
use super::protocol::{Message, News, SOCKET, TRACE, UNSENT};

/// A process that is stopped in mid-message holds the others up for this long. It then prints the message itself.
const PATIENCE: Duration = Duration::from_secs(5);

pub(super) struct Listener {
    socket: UnixListener,
    switch: UnixStream,
    folder: PathBuf,
    trace: Trace,
}

/// What processes have added to the trace, and the start of a line that one is still writing.
struct Trace(BufReader<File>, Vec<u8>);

impl Trace {
    fn pass_to(&mut self, reporter: &mut Reporter) {
        let Self(file, line) = self;
        while file.read_until(b'\n', line).is_ok() && line.ends_with(b"\n") {
            if let Some((Ok(id), text)) =
                String::from_utf8_lossy(line).split_once(' ').map(|(id, text)| (id.parse(), text))
            {
                reporter.hear_trace(id, text);
            }
            line.clear();
        }
    }
}

pub(super) struct Listening {
    thread: JoinHandle<Reporter>,
    folder: PathBuf,
    /// The listening socket again, as the type that has `shutdown`.
    switch: UnixStream,
}

impl Listener {
    pub(super) fn bind(folder: &Path) -> io::Result<Self> {
        let socket = UnixListener::bind(folder.join(SOCKET))?;
        let trace = Trace(BufReader::new(File::create_new(folder.join(TRACE))?), Vec::new());
        Ok(Self { trace, switch: OwnedFd::from(socket.try_clone()?).into(), socket, folder: folder.into() })
    }

    pub(super) fn serve(self, mut reporter: Reporter) -> Listening {
        let Self { socket, switch, folder, mut trace } = self;
        let thread = thread::spawn(move || {
            for mut stream in socket.incoming().map_while(Result::ok) {
                if let Some(message) = receive(&stream) {
                    trace.pass_to(&mut reporter);
                    reporter.hear(message);
                    // The sender may have been killed meanwhile.
                    let _ = stream.write_all(b"\n");
                }
            }
            trace.pass_to(&mut reporter);
            reporter
        });
        Listening { thread, folder, switch }
    }

    /// Passes messages on for as long as the process lives. One is in the channel before its sender goes on.
    pub(super) fn forward(self) -> Receiver<News> {
        let (sender, receiver) = mpsc::channel();
        thread::spawn(move || {
            for mut stream in self.socket.incoming().map_while(Result::ok) {
                if receive(&stream).is_some_and(|message| sender.send(message.news).is_ok()) {
                    // The sender may have been killed meanwhile.
                    let _ = stream.write_all(b"\n");
                }
            }
        });
        receiver
    }
}

fn receive(stream: &UnixStream) -> Option<Message> {
    let mut line = String::new();
    stream.set_read_timeout(Some(PATIENCE)).and_then(|()| BufReader::new(stream).read_line(&mut line)).ok()?;
    serde_json::from_str(&line).ok()
}

impl Listening {
    /// Deals with the messages that have been sent, and refuses later ones.
    pub(super) fn stop(self) -> Reporter {
        // `accept` then fails as soon as its queue is empty.
        let _ = self.switch.shutdown(Shutdown::Both);
        let mut reporter = self.thread.join().unwrap_or_else(|cause| panic::resume_unwind(cause));
        let entries = fs::read_dir(&self.folder).into_iter().flatten().flatten();
        reporter.count_unsent(entries.filter(|entry| entry.file_name().to_string_lossy().starts_with(UNSENT)).count());
        reporter
    }
}
