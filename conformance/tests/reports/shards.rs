//! `check --shard` and `merge`.

use crate::{CASES, CHECK, Desk};

fn shards(desk: &Desk, count: usize) -> String {
    let run = |index| {
        let (status, out, _) = desk.run(&format!("{CHECK} --shard {index}/{count} --report {index}.json"));
        assert_eq!(status, i32::from(out.contains("FAILED")), "{out}");
        format!("{index}.json ")
    };
    (1..=count).rev().map(run).collect()
}

#[test]
fn shards_merge_into_the_bytes_of_one_run_even_if_some_are_empty() {
    let desk = Desk::new();
    for count in [1, 2, 3, 7] {
        assert_eq!(desk.run(&format!("merge {} --out merged.json", shards(&desk, count))).0, 0);
        assert_eq!(desk.read("merged.json"), desk.read("all.json"));
    }
}

#[test]
fn a_bad_shard_is_refused() {
    let desk = Desk::new();
    for shard in ["0/2", "3/2", "1/0", "1", "a/b", "-1/2", "1/2/3", "", "1/99999999999999999999"] {
        desk.refuses(&format!("{CHECK} --shard={shard}"), "expected I/N");
    }
}

#[test]
fn merge_refuses_what_is_not_one_whole_run() {
    let desk = Desk::new();
    shards(&desk, 2);
    desk.write("out.json", "kept");
    desk.refuses("merge 2.json --out out.json", "missing shard 1/2");
    desk.refuses("merge 1.json 2.json 1.json --out out.json", "shard 1/2 is repeated");
    desk.refuses("merge 1.json all.json --out out.json", "all.json is not a shard");
    desk.refuses("merge 1.json 2.json --out ./1.json", "would replace it");
    let with_other = "merge 1.json other.json --out out.json";
    desk.edit("2.json", "other.json", |report| drop(report["cases"].as_array_mut().unwrap().pop()));
    desk.refuses(with_other, "with 1 of 2 cases");
    desk.edit("2.json", "other.json", |report| report["cases"][0]["id"] = "usm/a".into());
    desk.refuses(with_other, "the same case");
    let foreign = |args: &str, cause| {
        desk.run(&format!("check --spec spec --report other.json {args}"));
        desk.refuses(with_other, cause);
    };
    foreign("--machine h200 --shard 2/2", "the machines differ");
    foreign("--machine h100 --shard 2/3", "numbers of shards differ");
    foreign("--machine h100 --shard 2/2 usm/", "the filters, the cases or the rules differ");
    desk.write("spec/cases/adapter/test.yaml", CASES.replace("assert true", "assert 1 == 1"));
    foreign("--machine h100 --shard 2/2", "the cases or the rules differ");
    desk.write("spec/cases/adapter/test.yaml", CASES);
    let rules = "spec/rules/adapter/usm-alloc.yaml";
    let original = desk.read(rules);
    for (from, to) in [
        ("then: invalid_usm_size", "then: invalid_value"),
        ("finding: double-free", "finding: race"),
        ("- use: allocation(size, align)", "- {use: 'allocation(size, align)', when: size != 0}"),
    ] {
        desk.write(rules, original.replace(from, to));
        foreign("--machine h100 --shard 2/2", "the cases or the rules differ");
    }
    assert_eq!(desk.read("out.json"), "kept");
}

#[test]
fn diff_and_matrix_say_what_is_partial() {
    let desk = Desk::new();
    let all = shards(&desk, 3);
    let (status, out, _) = desk.run("diff all.json 1.json");
    assert!(status == 1 && out.contains("partial: shard 1/3") && !out.contains("Removed"), "{out}");
    for (reports, columns, partial) in
        [(&*all, 1, false), ("1.json 3.json", 1, true), ("1.json 1.json", 2, true), ("all.json 2.json", 2, true)]
    {
        assert_eq!(desk.run(&format!("matrix {reports} --out m.md")).0, 0);
        let text = desk.read("m.md");
        let head = text.lines().find(|line| line.starts_with("| Case")).unwrap();
        assert_eq!((head.matches("simulated").count(), head.contains("partial")), (columns, partial), "{text}");
    }
}
