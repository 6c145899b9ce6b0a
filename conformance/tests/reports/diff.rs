//! `drygpu diff`, and the files that it reads.

use serde_json::{Value, json};

use crate::Desk;

#[test]
fn regressions_come_first() {
    let desk = Desk::new();
    desk.edit("all.json", "new.json", |report| {
        report["ran_on"] = "hardware".into();
        let cases = &mut report["cases"];
        cases[0]["refusals"][0]["code"] = "invalid_value".into();
        cases[1]["hash"] = "0".into();
        cases[2]["status"] = "failed".into();
        cases[2]["failure"] = json!({"expected": "success", "got": "out_of_resources"});
        cases[3]["id"] = "peer/renamed".into();
        cases[4] = json!({"id": "context/wrong", "status": "passed"});
    });
    let (status, text, _) = desk.run("diff all.json new.json");
    let markdown = desk.run("diff all.json new.json --markdown");
    assert_eq!((status, markdown.0), (1, 1));
    assert_eq!(markdown, desk.run("diff all.json new.json --format markdown"));
    insta::assert_snapshot!(format!("{text}\n{}", markdown.1));
}

#[test]
fn each_change_alone_is_a_difference() {
    let desk = Desk::new();
    for (pointer, value, shown) in [
        ("/adapter", json!("cuda"), "adapter: mock -> cuda"),
        ("/driver", json!("99.1"), "-> 99.1"),
        ("/devices/0/name", json!("B200"), "-> 1 x B200"),
        ("/devices/0/memory", json!(5), "-> 1 x 5 bytes"),
        ("/devices/0/access", json!([1]), "can access [1]"),
        ("/cases/0/status", json!("skipped"), "passed -> skipped"),
        ("/cases/0/status", json!("expected_failure"), "1 regression"),
        ("/cases/0/answers", json!("mmd"), "mmm -> mmd"),
        ("/cases/0/refusals/0/by", json!("driver"), "-> invalid_size from the driver"),
        ("/cases/0/rules", json!(["other"]), "-> other"),
        ("/cases/3/missing", json!("images"), "-> needs images"),
        ("/cases/4/failure/got", json!("a crash"), "got a crash"),
    ] {
        desk.edit("all.json", "new.json", |report| *report.pointer_mut(pointer).unwrap() = value);
        let (status, out, _) = desk.run("diff all.json new.json");
        assert!(status == 1 && out.contains(shown), "{pointer}: {out}");
    }
}

#[test]
fn how_a_report_was_saved_is_no_difference() {
    let desk = Desk::new();
    let same = || {
        let (status, out, err) = desk.run("diff all.json new.json");
        assert!(status == 0 && out.ends_with("no differences\n"), "{out}{err}");
    };
    let windows = format!("\u{feff}{}", desk.read("all.json").replace('\n', "\r\n"));
    let utf16 = |order: fn(u16) -> [u8; 2]| windows.encode_utf16().flat_map(order).collect();
    for bytes in [windows.clone().into_bytes(), utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)] {
        desk.write("new.json", bytes);
        same();
    }
    desk.write("new.json", desk.read("all.json") + &"\n".repeat(5 << 20));
    same();
    desk.edit("all.json", "new.json", |report| {
        let bare = |case: &Value| json!({"id": case["id"], "status": case["status"]});
        let cases: Vec<_> = report["cases"].as_array().unwrap().iter().rev().map(bare).collect();
        let devices = [&report["devices"][0]["name"]];
        *report = json!({"version": 1, "adapter": "mock", "ran_on": "simulated", "devices": devices, "cases": cases});
    });
    same();
    assert_eq!(desk.run("matrix new.json --out m.html --spec spec").0, 0);
}

#[test]
fn a_bad_report_is_refused_with_its_place() {
    let desk = Desk::new();
    let good = desk.read("all.json");
    for (text, place, cause) in [
        (String::new(), "bad.json:1:", "EOF"),
        (good.replace("\"version\": 1", "\"version\": 2"), "bad.json:2:", "has version 2"),
        (good.replace("\"simulated\"", "\"paper\""), "bad.json:4:", "unknown variant `paper`"),
        (good.replace("usm/a", "usm/b"), "bad.json:15:", "two results"),
        (good[..good.find("usm/a").unwrap()].into(), "bad.json:15:", "EOF"),
    ] {
        desk.write("bad.json", text);
        desk.refuses("diff all.json bad.json", place);
        desk.refuses("matrix bad.json --out m.md", cause);
    }
    desk.refuses("diff absent.json all.json", "cannot read absent.json");
}
