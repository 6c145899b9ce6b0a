//! What a case runs against: something that answers calls by name.

pub(crate) mod driver;
pub(crate) mod hardware;
mod host_memory;
pub(crate) mod interpreter;
pub(crate) mod portable;
pub(crate) mod ptx;
mod spirv;

use drygpu_mock::{Fault, Finding};
use drygpu_spec::cases::{Arguments, Case, Value};

use crate::report::{Answerer, Citation};

/// An adapter or a driver, for the length of one case.
pub(crate) trait Target {
    /// The value of a name such as `page_size`.
    fn fact(&mut self, name: &str) -> Result<Value, String>;

    /// Makes a call. An error means that it could not be made, which is the case's mistake.
    fn call(&mut self, arguments: Arguments) -> Result<Answer, String>;

    /// The findings since the last time of asking. Only a mock has any.
    fn take_findings(&mut self) -> Vec<Finding>;

    /// Whether a step that expects a finding can be checked. Where it cannot, the step does nothing.
    fn has_findings(&self) -> bool;

    /// Releases all that the calls have made and left alive.
    fn clean_up(&mut self) -> Result<(), String>;
}

/// What came of a call.
pub(crate) struct Answer {
    /// `success`, or the name of an error.
    pub(crate) code: &'static str,
    /// What a successful call gave.
    pub(crate) value: Value,
    /// The cause of an error, for a person.
    pub(crate) message: String,
    /// Who answered. Nobody does where the runner serves the call itself.
    pub(crate) by: Option<Answerer>,
    /// On a mock, the rule that decided.
    pub(crate) rule: Option<Citation>,
}

/// The faults that `case` asks a simulated target to inject.
pub(crate) fn faults(case: &Case) -> Result<Vec<Fault>, String> {
    case.simulate.faults.iter().map(|fault| fault.parse()).collect()
}
