//! Fits cases to Unified Runtime, which has no counterpart for some of what they ask.
//!
//! Such a case still runs as far as it can, so that a defect on the way is found. If it finds
//! none it is skipped, because it has not shown all that it is about.

use drygpu_real::unified_runtime::NO_COUNTERPART;
use drygpu_spec::cases::{Action, Case, SUCCESS, Step};
use drygpu_spec::expr::{Expr, Form};

use crate::bench::Trial;
use crate::{CaseReport, Status};

/// Words of a step, and what they need.
const ABSENT: [(&str, &str); 5] = [
    ("direct", "transfer counts"),
    ("staged", "transfer counts"),
    ("statistics", "transfer counts"),
    ("allocations", "allocation counts"),
    ("peer_speed", "link speeds"),
];

/// Calls that the adapter answers without the runtime. They serve a case, but checking them would judge nobody.
const STAND_INS: [(&str, &str); 3] = [
    ("connection", "connection query"),
    ("host_read", "checks of host access"),
    ("host_write", "checks of host access"),
];

/// Runs what `case` has left once the steps that cannot be judged are taken out.
pub(crate) fn run(case: &Case, run: impl FnOnce(&Case) -> Trial) -> Trial {
    let (mut steps, mut lacking) = (Vec::new(), None);
    for step in case.steps.iter() {
        let Some(absent) = needs(step) else {
            steps.push(step.clone());
            continue;
        };
        lacking = lacking.or(Some(absent));
        if matches!(step.action, Action::Let(..)) {
            break;
        }
        // The other steps keep their numbers.
        steps.push(Step { action: Action::Assert(Expr { form: Form::Bool(true), span: 0..0 }), ..step.clone() });
    }
    if case.expects_findings() {
        return run(case);
    }
    let Trial { mut report, spoiled } = run(&Case { steps: steps.into(), ..case.clone() });
    let refused = report.failure.as_ref().and_then(|failure| failure.got.split_once(NO_COUNTERPART));
    match (refused.map(|(_, absent)| absent.to_owned()), lacking) {
        (Some(absent), _) => skip(&mut report, &absent),
        (None, Some(absent)) if report.status == Status::Passed => skip(&mut report, absent),
        _ => {}
    }
    // A runtime that has gone wrong may have damaged its heap.
    Trial { spoiled: spoiled || report.status == Status::Failed, report }
}

fn skip(report: &mut CaseReport, absent: &str) {
    (report.status, report.failure) = (Status::Skipped, None);
    report.missing = Some(format!("Unified Runtime's {absent}"));
}

/// What `step` needs that the runtime does not have.
fn needs(step: &Step) -> Option<&'static str> {
    let mentions = |word: &str| step.text.split(|c: char| !c.is_alphanumeric() && c != '_').any(|it| it == word);
    let judges = |call: &str| match &step.action {
        Action::Call(Expr { form: Form::Call(name, ..), .. }, codes) => name == call && *codes != [SUCCESS],
        Action::Assert(_) => call == "connection" && mentions(call),
        _ => false,
    };
    let absent = ABSENT.iter().find(|(word, _)| mentions(word));
    absent.or_else(|| STAND_INS.iter().find(|(call, _)| judges(call))).map(|&(_, what)| what)
}
