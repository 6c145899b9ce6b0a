//! Runs a buggy program and its corrected twin under `exec --strict`.

use crate::harness::{Outcome, run};

/// A program that has its bug or not, as it is told.
pub(crate) struct Pair {
    pub(crate) name: &'static str,
    pub(crate) program: fn(bug: bool),
    pub(crate) options: &'static str,
    /// What the bug makes the program or `exec` print. The snapshot has the rest.
    pub(crate) symptom: &'static str,
}

macro_rules! pairs {
    ($($program:ident: $options:literal => $symptom:literal,)*) => {
        &[$(Pair { name: stringify!($program), program: $program, options: $options, symptom: $symptom }),*]
    };
}

impl Pair {
    pub(crate) fn check(&self) {
        let options = format!("--strict {}", self.options);
        let [buggy, fixed] = ["buggy", "fixed"].map(|version| run(&options, &format!("{} {version}", self.name)));
        let shows = |outcome: &Outcome| outcome.out.contains(self.symptom) || outcome.err.contains(self.symptom);
        assert!(shows(&buggy), "no `{}` in:\n{buggy}", self.symptom);
        assert_eq!(buggy.status.code(), Some(buggy.err.contains("error[").into()), "{buggy}");
        assert!(fixed.status.success() && !shows(&fixed) && !fixed.err.contains("error["), "{fixed}");
        insta::with_settings!({prepend_module_to_snapshot => false, omit_expression => true}, {
            insta::assert_snapshot!(self.name, format!("== buggy\n{buggy}\n== fixed\n{fixed}"));
        });
    }
}
