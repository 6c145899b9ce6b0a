//! The rule loader and the condition language.

use std::fs;
use std::path::Path;

use drygpu_spec::rules::{Args, Rules, Vocabulary};
use drygpu_spec::text::SpecFiles;
use drygpu_spec::{Code, Diagnostic};
use rstest::rstest;

/// Loads the built-in rules with `rule` placed first in `usm_host_alloc(context, size, align)`.
fn with_rule(rule: &str) -> Result<Rules, Diagnostic> {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir_all(folder.path().join("cases")).unwrap();
    fs::create_dir_all(folder.path().join("rules/adapter")).unwrap();
    for source in SpecFiles::builtin().rules("adapter") {
        let mut text = source.text().to_owned();
        if let Some(call) = text.find("call: usm_host_alloc\n") {
            let at = call + text[call..].find("rules:\n").unwrap() + "rules:\n".len();
            text.insert_str(at, &format!("      - {}\n", rule.replace('\n', "\n        ")));
        }
        let name = Path::new(source.name()).file_name().unwrap();
        fs::write(folder.path().join("rules/adapter").join(name), text).unwrap();
    }
    Rules::load(&SpecFiles::read(folder.path())?, "adapter")
}

fn with_condition(when: &str) -> Result<Rules, Diagnostic> {
    with_rule(&format!("id: test\nwhen: {when}\nthen: invalid_value\nbasis: assumed\nsource: test"))
}

/// The cause, and the rest of the line from the reported column on.
fn cause_and_place(error: &Diagnostic) -> (String, String) {
    let shown = error.to_string();
    let at = error.position().unwrap();
    let line = shown.lines().find_map(|line| line.trim_start().strip_prefix(&format!("{} | ", at.line))).unwrap();
    (error.message().to_owned(), line.chars().skip(at.column - 1).collect::<String>().trim_end().to_owned())
}

#[test]
fn every_builtin_api_loads() {
    for api in SpecFiles::apis() {
        assert!(!Rules::load(&SpecFiles::builtin(), api).unwrap().calls.is_empty());
    }
}

#[test]
fn the_vocabulary_names_every_code() {
    let errors = Vocabulary::builtin("adapter").unwrap().errors;
    let mut codes: Vec<&str> =
        Code::ALL.iter().filter(|&&code| code != Code::Undefined).map(|code| code.name()).collect();
    codes.sort_unstable();
    assert_eq!(errors.keys().collect::<Vec<_>>(), codes);
}

#[rstest]
#[case("size + align > 0xffff_ffff_ffff_ffff", u64::MAX, 1, true)]
#[case("size + align > 0xffff_ffff_ffff_ffff", u64::MAX, 0, false)]
#[case("size * size * size > size", u64::MAX, 0, true)]
#[case("size - align < 0", 1, 2, true)]
#[case("size % align == size and size / align == 0", 5, 0, true)]
#[case("size & 3 != 0", 4, 0, false)]
#[case("1 + 2 * 3 == size", 7, 0, true)]
#[case("size == 1 or size == 2 and align == 9", 1, 0, true)]
#[case("not size == 1 and align == 0", 2, 0, true)]
#[case("size not in [1, 2 KiB]", 2048, 0, false)]
#[case("power_of_two(size)", 0, 0, false)]
#[case("power_of_two(size)", 1 << 63, 0, true)]
#[case("max(size, align) - min(size, align) == 4", 3, 7, true)]
#[case("size == (1 if align == 0 else 2)", 2, 5, true)]
#[case("size & ~7 == 8", 15, 0, true)]
#[case("size == host.page_size", 42, 0, true)]
fn conditions_evaluate(#[case] when: &str, #[case] size: u64, #[case] align: u64, #[case] expected: bool) {
    let rules = with_condition(when).unwrap();
    let args = Args { scalars: &[1, size, align], lists: &[] };
    assert_eq!(rules.call("usm_host_alloc").unwrap().rules[0].condition.value(args, &|_, _| 42), expected.into());
}

#[rstest]
#[case("siez == 0", "unknown name `siez`; did you mean `size`?", "siez == 0")]
#[case("size", "expected bool, found size", "size")]
#[case("context == 3", "this operator does not take context and size", "3")]
#[case("size == null", "this operator does not take size and null", "null")]
#[case("\"live_queue(context)\"", "expected queue, found context", "context)\"")]
#[case("lost()", "expected `lost(device)`", "lost()")]
#[case("0 < size < 4", "comparisons do not chain; join them with `and`", "< 4")]
#[case("size = 0", "write `==` to compare", "= 0")]
#[case("size == 0 && align == 0", "write `and`, `or` and `not` as words", "&& align == 0")]
#[case("size == 010", "`010` could be octal or decimal; drop the leading zero", "010")]
#[case("size >", "expected a value, found the end", "")]
#[case(">-\n  size == 0\n  or allign == 0", "unknown name `allign`; did you mean `align`?", "allign == 0")]
fn a_bad_condition_is_placed(#[case] when: &str, #[case] cause: &str, #[case] place: &str) {
    assert_eq!(cause_and_place(&with_condition(when).unwrap_err()), (cause.into(), place.into()));
}

#[rstest]
#[case(
    "id: t\nwhen: 'true'\nthen: invalid_valeu",
    "unknown result `invalid_valeu`; did you mean `invalid_value`?",
    "invalid_valeu"
)]
#[case("id: t\nwehn: 'true'", "unknown key `wehn`; did you mean `when`?", "wehn: 'true'")]
#[case("id: t\nwhen: 'true'\nthen: success\nbasis: assumed", "this rule has no `source`", "id: t")]
#[case("use: contxt(context)", "unknown check `contxt`; did you mean `context`?", "contxt(context)")]
#[case("use: context(size)", "expected context, found size", "size)")]
#[case("id: t\nwhen: 'true'\nthen: undefined\nsays: a {sise}", "unknown name `sise`; did you mean `size`?", "sise}")]
fn a_bad_rule_is_placed(#[case] rule: &str, #[case] cause: &str, #[case] place: &str) {
    assert_eq!(cause_and_place(&with_rule(rule).unwrap_err()), (cause.into(), place.into()));
}

#[test]
fn an_id_is_defined_once() {
    let error =
        with_rule("{id: usm/zero-size, when: size == 0, then: success, basis: assumed, source: x}").unwrap_err();
    assert!(error.message().starts_with("`usm/zero-size` is already defined at "), "{error}");
}

#[test]
fn a_call_that_the_folder_lacks_keeps_its_builtin_rules() {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir_all(folder.path().join("cases")).unwrap();
    fs::create_dir_all(folder.path().join("rules/adapter")).unwrap();
    let files = SpecFiles::builtin();
    for (index, source) in files.rules("adapter").filter(|it| !it.name().ends_with("/register.yaml")).enumerate() {
        fs::write(folder.path().join(format!("rules/adapter/{index}.yaml")), source.text()).unwrap();
    }
    let [older, builtin] =
        [SpecFiles::read(folder.path()).unwrap(), files].map(|it| Rules::load(&it, "adapter").unwrap());
    let ids = |rules: &Rules| Vec::from_iter(rules.calls.iter().flat_map(|call| &call.rules).map(|it| it.id.clone()));
    assert_eq!((ids(&older), builtin.note()), (ids(&builtin), None));
    assert_eq!(
        older.note().unwrap(),
        "note: rules/adapter/ does not have register_host_memory, unregister_host_memory, so the built-in rules apply"
    );
}
