//! Damaged and oversized files end in an error that has a place, never in a panic.

use std::fs;

use drygpu_spec::expr::Expr;
use drygpu_spec::rules::Rules;
use drygpu_spec::text::{Source, SpecFiles, parse_size};
use drygpu_spec::{Diagnostic, cases};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use rstest::rstest;

/// Loads a spec whose only case file, or whose one extra rule file, is `text`.
fn load(part: &str, text: &str) -> Result<usize, Diagnostic> {
    let folder = tempfile::Builder::new().prefix("mes données ").tempdir().unwrap();
    fs::create_dir_all(folder.path().join(part).join("adapter")).unwrap();
    fs::write(folder.path().join(part).join("adapter/zz é.yml"), text).unwrap();
    if part == "cases" {
        return cases::load(&SpecFiles::read(folder.path())?, "adapter").map(|cases| cases.len());
    }
    for (at, source) in SpecFiles::builtin().rules("adapter").enumerate() {
        fs::write(folder.path().join(format!("rules/adapter/{at}.yaml")), source.text()).unwrap();
    }
    Rules::load(&SpecFiles::read(folder.path())?, "adapter").map(|rules| rules.calls.len())
}

fn case(rest: &str) -> String {
    format!("version: 1\ncases:\n  - id: usm/t\n    {rest}\n")
}

/// So many entries of 10,000 combinations.
fn many_cases(count: usize, key: &str) -> String {
    let ranges = "{a: &n [0,1,2,3,4,5,6,7,8,9], b: *n, c: *n, d: *n}";
    let entry = |n| format!("  - {{id: usm/t{n}, for: {ranges}, {key}, steps: [devices()]}}\n");
    format!("version: 1\ncases:\n{}", (0..count).map(entry).collect::<String>())
}

fn alias_bomb() -> String {
    let level = |n: usize| format!("a{n}: &a{n} [{}]\n", vec![format!("*a{}", n - 1); 9].join(","));
    format!("version: 1\na0: &a0 [x]\n{}", (1..12).map(level).collect::<String>())
}

/// Checks that each use the next twice, with an argument that doubles too.
fn check_bomb(argument: &str) -> String {
    let check = |n: usize| {
        format!(
            "  - {{check: c{n}, params: {{x: size}}, rules: [{}]}}\n",
            format!("use: 'c{}({argument})', ", n + 1).repeat(30)
        )
    };
    format!(
        "version: 1\nchecks:\n{}  - {{check: c7, params: {{x: size}}, rules: []}}\n",
        (0..7).map(check).collect::<String>()
    )
}

#[rstest]
#[case::aliases("cases", alias_bomb(), "past the limits")]
#[case::yaml_nesting("cases", format!("version: 1\ncases: {}{}", "[".repeat(70), "]".repeat(70)), "past the limits")]
#[case::file_size("cases", "#".repeat(5 << 20), "limit of 4 MiB")]
#[case::brackets("cases", case(&format!("steps: ['assert {}true{}']", "(".repeat(99), ")".repeat(99))), "nests deeper")]
#[case::tokens("cases", case(&format!("steps: ['assert {}1 > 0']", "1 + ".repeat(9999))), "tokens")]
#[case::combinations(
    "cases",
    case("steps: [devices()]\n    for: {a: &n [0,1,2,3,4,5,6,7,8,9], b: *n, c: *n, d: *n, e: *n, f: *n}"),
    "10000"
)]
#[case::cases("cases", many_cases(11, "where: a + b + c + d == 0"), "limit of 100000")]
#[case::long_cases("cases", many_cases(1, &format!("about: {}", "x".repeat(4000))), "limit of 32 MiB")]
#[case::setups(
    "cases",
    case(&format!("with: [{}]\n    steps: [devices()]\nsetups: {{a: [{}]}}", "a,".repeat(2000), "devices(),".repeat(2000))),
    "limit of 32 MiB"
)]
#[case::uses("rules", check_bomb("x"), "at most 1000")]
#[case::terms("rules", check_bomb("x + x + x + x + x + x + x + x"), "1000 terms")]
#[case::cycle("rules", "version: 1\nchecks: [{check: a, rules: [use: a]}]".into(), "use itself")]
fn a_limit_is_named(#[case] part: &str, #[case] text: String, #[case] cause: &str) {
    let error = load(part, &text).unwrap_err();
    assert!(error.message().contains(cause), "{}", error.message());
}

#[test]
fn a_yml_file_with_spaces_and_accents_in_its_path_is_read() {
    assert_eq!(load("cases", &case("steps: [devices()]")), Ok(1));
}

#[test]
fn a_file_that_an_editor_has_renamed_is_not_passed_over() {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("cases")).unwrap();
    fs::write(folder.path().join("cases/mine.yaml.txt"), "").unwrap();
    assert!(SpecFiles::read(folder.path()).unwrap_err().message().contains("mine.yaml.txt would not be read"));
}

/// Text made of the languages' own pieces, which gets further than random characters do.
fn phrase() -> impl Strategy<Value = String> {
    let pieces = "( ) [ ] , . = == -> | & + - * / % << ~ < not in if else for and x size null true assert 0 1 0x 9MiB \
        18446744073709551615 ' \" é \u{a0} devices device bytes len any usm_free invalid_size repeat slice { } #";
    let piece = (select(pieces.split(' ').collect::<Vec<_>>()), select(vec!["", " "]));
    prop::collection::vec(piece, 0..12)
        .prop_map(|pieces| pieces.into_iter().flat_map(|(piece, gap)| [piece, gap]).collect())
}

fn quoted(text: &str) -> String {
    format!("'{}'", text.replace('\'', "''"))
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 600, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_mistake_lies_inside_its_expression(text in phrase()) {
        if let Err(mistake) = Expr::parse(&text) {
            prop_assert!(text.is_char_boundary(mistake.at));
        }
    }

    #[test]
    fn a_bad_step_or_parameter_has_a_place(text in phrase(), key in select(vec!["steps: [@]", "needs: @\n    steps: [devices()]", "for: {x: [@]}\n    steps: [devices()]"])) {
        if let Err(error) = load("cases", &case(&key.replace('@', &quoted(&text)))) {
            prop_assert!(error.position().is_some_and(|at| at.line >= 3) && error.to_string().contains("zz é.yml"), "{error}");
        }
    }

    #[test]
    fn a_size_is_refused_or_exact(text in "[0-9._x ]{0,24}(|B|KiB|GB|TiB|G|é)") {
        if let (Ok(size), Ok(plain)) = (parse_size(&text), text.trim().parse::<u64>()) {
            prop_assert_eq!(size, plain);
        }
    }

    #[test]
    fn damaged_yaml_is_shown_without_a_panic(at in 0..80usize, cut in 0..4usize, junk in "[-:&*!|>'\"#%\\[\\]{}?, \t\né\u{0}\u{feff}]{0,4}") {
        let mut text = "version: 1\nabout: &a \"x\"\nlist:\n  - {a: *a, b: [1, 2]}\n  - >-\n    folded\n    text\n---\n".to_owned();
        text.replace_range(at..at + cut, &junk);
        if let Err(error) = Source::new("file.yaml", text).parse::<serde::de::IgnoredAny>() {
            prop_assert!(error.to_string().contains("file.yaml:"), "{error}");
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 12, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_bad_condition_or_message_has_a_place(when in phrase(), says in phrase(), good in any::<bool>()) {
        let (when, says) = (quoted(if good { "x > 0" } else { &when }), quoted(&says));
        let rule = format!("{{id: t, when: {when}, says: {says}, then: success, basis: assumed, source: s}}");
        if let Err(error) = load("rules", &format!("version: 1\nchecks: [{{check: t, params: {{x: size}}, rules: [{rule}]}}]")) {
            prop_assert_eq!(error.position().map(|at| at.line), Some(2), "{}", error);
        }
    }
}
