//! The loader and the evaluator, from text to values and messages.

use rstest::rstest;

use super::file::{NoMachine, load_sources};
use super::*;
use crate::text::{Diagnostic, Source, SpecFiles};

fn read(cases: &str) -> Result<Vec<Case>, Diagnostic> {
    let text = format!("version: 1\nsetups: {{one: [c = context_create(devices())]}}\ncases:\n{cases}");
    load_sources([Source::new("t.yaml", text)].iter(), "adapter")
}

fn with_step(step: &str) -> Result<Vec<Case>, Diagnostic> {
    read(&format!("- id: usm/t\n  with: one\n  steps:\n  - {step}\n"))
}

fn holds(condition: &str) -> Result<bool, String> {
    let case = with_step(&format!("assert {condition}")).unwrap().remove(0);
    let Action::Assert(expr) = &case.steps[1].action else { unreachable!() };
    Ok(Evaluator::new(&case.language.steps, &[], NoMachine).test(expr)?.is_none())
}

#[test]
fn the_built_in_cases_load() {
    assert!(load(&SpecFiles::builtin(), "adapter").unwrap().len() >= 150);
    assert!(load(&SpecFiles::builtin(), "cuda").unwrap_or_else(|error| panic!("{error}")).len() >= 250);
    assert!(load(&SpecFiles::builtin(), "level-zero").unwrap_or_else(|error| panic!("{error}")).len() >= 120);
}

#[rstest]
#[case("cuMemAlloc_v2(1)", "did you mean `cuMemAlloc`")]
#[case("cuMemAlloc()", "is missing `size`")]
#[case("cuMemAlloc(null)", "expected integer, found null")]
#[case("cuMemAlloc(1, address=2)", "expected null, found integer")]
#[case("cuStreamQuery(cuEventCreate(0))", "expected CUstream, found CUevent")]
#[case("cuLaunchHostFunc(null, stream_callback, null)", "expected CUhostFn")]
#[case("cuMemcpy2D(CUDA_MEMCPY3D())", "`copy` of")]
#[case("cuMemcpy2D(CUDA_MEMCPY2D(Hieght=1))", "did you mean `Height`")]
#[case("cuInit(CU_STREAM_NONBLOCKING)", "did you mean `CU_STREAM_NON_BLOCKING`")]
#[case("cuInit(0) -> invalid_size", "unknown code")]
fn a_bad_driver_step_is_refused(#[case] step: &str, #[case] cause: &str) {
    let text = format!("version: 1\ncases:\n- id: cuda/t\n  steps:\n  - {step}\n");
    let error = load_sources([Source::new("t.yaml", text)].iter(), "cuda").unwrap_err();
    assert!(error.message().contains(cause), "{error}");
}

#[rstest]
#[case("context_creat([])", 5, "did you mean `context_create`")]
#[case("context_retain(d)", 20, "unknown name `d`")]
#[case("context_retain()", 5, "is missing `context`")]
#[case("context_retain(c, 1)", 23, "too many arguments")]
#[case("context_retain(contxt=c)", 27, "did you mean `context`")]
#[case("context_retain(c, context=c)", 31, "given twice")]
#[case("queue_finish(c)", 18, "expected queue, found context")]
#[case("context_retain(c) -> invalid_siz", 26, "did you mean `invalid_size`")]
#[case("expect_finding('rase')", 21, "did you mean `race`")]
#[case("assert 1", 12, "expected truth value, found integer")]
#[case("assert c == 1", 12, "cannot compare context with integer")]
#[case("assert host != none", 12, "cannot compare memory kind with connection")]
#[case("assert context_info(c).nativ == 1", 28, "did you mean `native`")]
#[case("x = context_retain(c)", 9, "gives no value")]
#[case("x = devices() -> success", 19, "stands alone")]
#[case("a, b = 1", 12, "expected a list")]
#[case("c == c", 5, "not used")]
fn a_bad_step_is_refused_at_its_place(#[case] step: &str, #[case] column: usize, #[case] cause: &str) {
    let error = with_step(step).unwrap_err();
    assert!(error.message().contains(cause), "{error}");
    assert_eq!(error.position().unwrap().to_string(), format!("t.yaml:7:{column}"), "{error}");
}

#[rstest]
#[case("id: usn/t", "an id starts with")]
#[case("id: usm/a b", "an id is words")]
#[case("id: usm/t, with: on", "did you mean `one`")]
#[case("id: usm/t, bare: true", "only a driver's own case")]
#[case("id: usm/t, need: images", "did you mean `needs`")]
#[case("id: usm/t, needs: imags", "did you mean `images`")]
#[case("id: usm/t, needs: devices", "expected truth value")]
#[case("id: usm/t, for: {a: []}", "has no values")]
#[case("id: usm/t, for: {a: [1, 1]}", "listed twice")]
#[case("id: usm/t, for: {a: [010]}", "leading zero")]
#[case("id: usm/t, for: {a: [hots]}", "did you mean `host`")]
#[case("id: usm/t, for: {a: [1]}, where: a > 1", "selects no combination")]
#[case("id: usm/t, for: {a: [page_size]}, where: a > 1", "cannot be used here")]
#[case("id: usm/t, for: {a: &x [0, 1, 2, 3, 4, 5, 6], b: *x, c: *x, d: *x, e: *x}", "limit of 10000")]
#[case("id: usm/t, steps: [devices()]}\n- {id: usm/t", "already used at t.yaml:4:8")]
fn a_bad_case_is_refused(#[case] keys: &str, #[case] cause: &str) {
    let error = read(&format!("- {{{keys}, steps: [devices()]}}\n")).unwrap_err();
    assert!(error.message().contains(cause) && error.position().is_some(), "{error}");
}

#[test]
fn combinations_have_ids_in_order() {
    let keys = "for: {kind: [host, device], n: [1, 4 KiB], x: [null]}, where: kind == host or n > 1";
    let cases = read(&format!("- {{id: usm/t, {keys}, steps: [devices()]}}")).unwrap();
    let ids: Vec<_> = cases.iter().map(|case| case.id.as_str()).collect();
    assert_eq!(ids, ["usm/t/kind=host,n=1,x=null", "usm/t/kind=host,n=4KiB,x=null", "usm/t/kind=device,n=4KiB,x=null"]);
    assert_ne!(cases[0].hash, cases[1].hash);
}

#[test]
fn the_hash_follows_the_content_alone() {
    let hash = |keys: &str| read(&format!("- {{{keys}}}")).unwrap().remove(0).hash;
    let plain = hash("id: usm/a, steps: [x = 1]");
    assert_eq!(plain, hash("id: usm/b, about: Other., needs: images, steps: [x  =  1]"));
    for changed in ["steps: [x = 2]", "with: one, steps: [x = 1]"] {
        assert_ne!(plain, hash(&format!("id: usm/a, {changed}")));
    }
    // Recordings hold hashes, so the function must never change. This is FNV-1a of "\nx = 1 \n".
    assert_eq!(plain, "9641b382a9ad2839");
}

#[rstest]
#[case("words(1, 0x0a0b0c0d)", "hex('01000000 0d0c0b0a')")]
#[case("iota(0xffffffff, 2)", "words(0xffffffff, 0)")]
#[case("slice(noise(1, 99), 0, 13)", "noise(1, 13)")]
#[case("repeat(bytes(1, 2), 5)", "bytes(1, 2, 1) + bytes(2, 1)")]
#[case("patch(bytes(1, 2, 3), 1, bytes(9))", "bytes(1, 9, 3)")]
#[case("cut(hex('000102 030405 060708'), rect(1, 1, 0, 3, 0), [2, 2, 1])", "bytes(4, 5, 7, 8)")]
#[case("paste(hex('0000 0000'), rect(1, 0, 0, 2, 2), [1, 1, 2], bytes(7, 8))", "bytes(0, 7, 0, 8)")]
#[case("reverse(slice([1, 2, 3], 1, 2)) + [len(bytes(0))]", "[3, 2, 1]")]
#[case("[min(1, 2), max(1, 2), bytes(5, 6)[1], read_only | copy_data]", "[1, 2, 6, 12]")]
#[case("address(pointer(8) + 4) + (pointer(8) - pointer(2))", "18")]
#[case("[handle(0) == null, pointer(1) == null, 2 not in [1]]", "[true, false, true]")]
#[case("[all(x > 1 for x in [1, 2]), any(x > 1 for x in [1, 2])]", "[false, true]")]
#[case("repeat(size=2, data=bytes(1))", "bytes(1, 1)")]
fn expressions_have_their_values(#[case] left: &str, #[case] right: &str) {
    assert_eq!(holds(&format!("{left} == {right}")), Ok(true));
    assert_eq!(holds(&format!("{left} != {right}")), Ok(false));
}

#[rstest]
#[case("[1, true][0] == [1, true][1]", "cannot compare integer with truth value")]
#[case("[1, true][0]", "expected a truth value")]
#[case("bytes(256) == bytes(0)", "from 0 to 255")]
#[case("slice(bytes(1), 1, 1) == bytes()", "do not lie inside")]
#[case("len([[[[[[[[[1]]]]]]]]]) == 1", "8 levels")]
#[case(&format!("{}true{} for x in [1])", "all(".repeat(7), " for x in [[x, x, x, x, x, x, x, x]])".repeat(6)), "65536 items")]
#[case("noise(1, 1 TiB) == bytes()", "limit of 256 MiB")]
#[case("cut(bytes(1), rect(0, 0, 0, 0, 0), [1, 2, 1]) == bytes()", "do not lie inside")]
fn what_cannot_be_computed_is_an_error(#[case] condition: &str, #[case] cause: &str) {
    assert!(holds(condition).unwrap_err().contains(cause));
}
