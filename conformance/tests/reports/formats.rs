//! JUnit, Markdown and HTML: what they hold, and that a user's text stays text.

use quick_junit::TestCaseStatus;

use crate::{CASES, CHECK, Desk};

const HOSTILE: &str = "</script><img src=x>|`[a](b)]]>&amp;\"\u{1b}[31m\u{0}\u{ffff}\n# end";

#[test]
fn junit_reads_back_with_each_status_and_hostile_text() {
    let desk = Desk::new();
    let name = "<a&\"]]>\u{1}\u{ffff}";
    desk.write(&format!("{name}.yaml"), include_str!("../../../fixtures/machines/h100.yaml"));
    assert_eq!(desk.run(&format!("check --spec spec --machine {name}.yaml --junit r.xml")).0, 1);
    let xml = desk.read("r.xml");
    assert!(!xml.contains(['\u{1}', '\u{ffff}']), "{xml}");
    let read = quick_junit::Report::deserialize_from_str(&xml).unwrap();
    let cases = &read.test_suites[0].test_cases;
    assert_eq!((cases.len(), read.failures, cases[4].name.as_str()), (5, 1, "context/wrong"));
    assert!(matches!(&cases[3].status, TestCaseStatus::Skipped { message: Some(m), .. } if m.contains("devices > 99")));
    let TestCaseStatus::NonSuccess { description: Some(text), .. } = &cases[4].status else { panic!("{xml}") };
    assert!(text.contains(r#"machine: <a&"]]>\u{1}\u{ffff}"#), "{xml}");
}

#[test]
fn hostile_text_stays_text() {
    let desk = Desk::new();
    desk.edit("all.json", "new.json", |report| {
        let fields = ["/adapter", "/driver", "/machines/0", "/devices/0/name", "/devices/0/machine", "/cases/0/id"];
        for pointer in fields.into_iter().chain(["/cases/3/missing", "/cases/4/failure/got"]) {
            *report.pointer_mut(pointer).unwrap() = HOSTILE.into();
        }
    });
    desk.run("matrix new.json --out m.md");
    desk.run("matrix new.json --out m.html");
    for text in [desk.read("m.md"), desk.read("m.html"), desk.run("diff all.json new.json --markdown").1] {
        assert!(text.contains("&lt;img src=x&gt;") && !text.contains("<img") && !text.contains("\n# end"), "{text}");
        assert!(!text.contains(['\u{1b}', '\u{0}']), "{text}");
    }
    let table = desk.read("m.md");
    assert!(table.lines().skip_while(|line| !line.starts_with("| Case")).all(|row| row.matches('|').count() == 3));
    assert!(!desk.run("diff all.json new.json").1.contains('\u{1b}'));
}

#[test]
fn the_page_traces_only_cases_that_are_unchanged() {
    let desk = Desk::new();
    let page = |args: &str| {
        assert_eq!(desk.run(&format!("matrix all.json --out m.html {args}")).0, 0);
        desk.read("m.html")
    };
    assert!(page("--spec spec").contains("The mock's trace on h100"));
    assert!(!page("").contains("The mock's trace"));
    desk.write("spec/cases/adapter/test.yaml", "version: 1\ncases: [{id: usm/a, steps: [devices()]}]");
    let page = page("--spec spec");
    assert!(page.contains("has changed since") && !page.contains("The mock's trace"));
    assert_eq!(page.matches("passed <em>(stale)</em>").count(), 1);
    desk.run("matrix all.json --spec spec --out m.md");
    let table = desk.read("m.md");
    assert!(table.contains("| `usm/a` | passed (stale) |") && table.contains("| `usm/b` | passed |"), "{table}");
    desk.refuses("matrix all.json --out absent/m.md", "there is no folder absent");
    desk.refuses("matrix all.json --out m.pdf", ".html or .md");
    desk.refuses(&format!("{CHECK} --report r --junit ./r"), "both name");
}

#[test]
fn a_summary_has_both_sides_of_a_failed_comparison() {
    let desk = Desk::new();
    desk.write("spec/cases/adapter/test.yaml", CASES.replace("assert true", "assert 1 == 2"));
    desk.run(&format!("{CHECK} --report new.json --junit r.xml"));
    for text in [desk.read("r.xml"), desk.run("diff all.json new.json --markdown").1] {
        assert!(text.contains("expected 1 == 2, got left 1; right 2"), "{text}");
    }
}
