//! Shows on a terminal how far a long launch has come.

use std::io::{IsTerminal, Write};
use std::time::{Duration, Instant};

const FIRST: Duration = Duration::from_secs(3);
const EVERY: Duration = Duration::from_millis(500);
/// Returns to the start of the line, and erases it.
const ERASE: &str = "\r\x1b[K";

/// The line goes when this is dropped.
#[derive(Default)]
pub(super) struct Meter {
    /// The time of the launch's own slices. Other work may run between them.
    spent: Duration,
    shown_at: Option<Duration>,
}

fn show(text: &str) {
    if std::io::stderr().is_terminal() {
        _ = write!(std::io::stderr(), "{ERASE}{text}");
    }
}

impl Meter {
    /// Counts a slice that began at `start`, and has left `blocks.0` of `blocks.1` ended.
    pub(super) fn count(&mut self, start: Instant, kernel: &str, blocks: (u64, u64)) {
        self.line(start.elapsed(), kernel, blocks).inspect(|line| show(line));
    }

    fn line(&mut self, slice: Duration, kernel: &str, (ended, all): (u64, u64)) -> Option<String> {
        self.spent += slice;
        (self.spent >= self.shown_at.map_or(FIRST, |at| at + EVERY)).then(|| {
            self.shown_at = Some(self.spent);
            // A line that wraps cannot be erased.
            format!("drygpu: kernel `{kernel:.24}`: {ended} of {all} blocks, {} s\r", self.spent.as_secs())
        })
    }
}

impl Drop for Meter {
    fn drop(&mut self) {
        self.shown_at.inspect(|_| show(""));
    }
}

#[test]
fn a_line_comes_after_three_seconds_and_then_twice_a_second() {
    let mut meter = Meter::default();
    let lines = [2900, 100, 400, 100].map(|it| meter.line(Duration::from_millis(it), "add", (it, 4000)));
    let line = || Some("drygpu: kernel `add`: 100 of 4000 blocks, 3 s\r".to_owned());
    assert_eq!(lines, [None, line(), None, line()]);
}
