//! Has a C compiler check every declaration against the vendor's header.

use std::collections::{BTreeSet, HashSet};
use std::path::Path;
use std::process::Command;

use drygpu_abi::{Declaration, Parameter, TypeKind, cuda, cuda_runtime, level_zero, unified_runtime};

const LEVEL_ZERO: &str = "DRYGPU_LEVEL_ZERO_INCLUDE";

/// Spells a Rust type in C.
fn c_type(rust: &str) -> String {
    let rust = rust.trim();
    if let Some(pointer) = rust.strip_prefix('*') {
        let (mutability, target) = pointer.trim().split_once(char::is_whitespace).expect("a pointer has a target");
        return format!("{} {}*", c_type(target), if mutability == "const" { "const " } else { "" });
    }
    if let Some((element, count)) = rust.strip_prefix('[').and_then(|array| array.split_once(';')) {
        return format!("{}[{count}", c_type(element));
    }
    match (rust, rust.strip_prefix("c_")) {
        ("usize", _) => "size_t".into(),
        ("u8" | "u32" | "u64", _) => format!("uint{}_t", &rust[1..]),
        ("f32", _) => "float".into(),
        (_, Some(name)) => name.replacen('u', "unsigned ", 1).replace("longlong", "long long"),
        _ => rust.into(),
    }
}

fn pointer_to_function(params: &[Parameter], returns: &str) -> String {
    let params: Vec<_> = params.iter().map(|param| c_type(param.ty)).collect();
    format!("{} (*)({})", c_type(returns), if params.is_empty() { "void".into() } else { params.join(", ") })
}

fn assertion(declaration: &Declaration) -> String {
    let same = |value: &str, ty: &str| format!("__builtin_types_compatible_p(__typeof__({value}), {ty})");
    let (name, condition) = match *declaration {
        Declaration::Type { name, size, align, .. } => {
            (name, format!("sizeof({name}) == {size} && _Alignof({name}) == {align}"))
        }
        Declaration::Field { of, name, ty, offset } => {
            let name = name.trim_start_matches("r#");
            let typed = same(&format!("(({of} *)0)->{name}"), &c_type(ty));
            (name, format!("offsetof({of}, {name}) == {offset} && {typed}"))
        }
        Declaration::Constant { name, value } => (name, format!("(long long){name} == {value}")),
        Declaration::Function { name, params, returns } => {
            (name, same(&format!("&{name}"), &pointer_to_function(params, returns)))
        }
        Declaration::Callback { name, params, returns } => (name, same(name, &pointer_to_function(params, returns))),
    };
    format!("_Static_assert({condition}, \"{name} differs\");\n")
}

/// The name that a header must have for the declaration to be about it.
fn subject(declaration: &Declaration) -> &'static str {
    match *declaration {
        Declaration::Field { of: name, .. }
        | Declaration::Type { name, .. }
        | Declaration::Constant { name, .. }
        | Declaration::Function { name, .. }
        | Declaration::Callback { name, .. } => name,
    }
}

fn check_cuda<'a>(declarations: impl IntoIterator<Item = &'a Declaration>) -> Result<(), String> {
    // The header declares older versions of a symbol only under this macro.
    check("DRYGPU_CUDA_INCLUDE", "#define __CUDA_API_VERSION_INTERNAL\n#include <cuda.h>", declarations)
}

fn check_level_zero<'a>(declarations: impl IntoIterator<Item = &'a Declaration>) -> Result<(), String> {
    check(LEVEL_ZERO, "#include <ze_api.h>", declarations)
}

/// Gives the compiler's complaints, if it has any.
fn check<'a>(
    variable: &str,
    preamble: &str,
    declarations: impl IntoIterator<Item = &'a Declaration>,
) -> Result<(), String> {
    let include = std::env::var_os(variable).unwrap_or_else(|| panic!("{variable} must name the header's folder"));
    let mut source = format!("#include <stddef.h>\n{preamble}\n");
    source.extend(declarations.into_iter().map(assertion));
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("check.c");
    std::fs::write(&file, source).unwrap();
    let mut cc = Command::new("cc");
    let output = cc.args(["-std=gnu11", "-fsyntax-only", "-I"]).arg(include).arg(file).output().expect("cc must run");
    if output.status.success() { Ok(()) } else { Err(String::from_utf8_lossy(&output.stderr).into_owned()) }
}

#[test]
#[ignore = "needs cuda.h: set DRYGPU_CUDA_INCLUDE"]
fn cuda_declarations_match_the_header() {
    assert!(cuda::declarations().count() > 100);
    check_cuda(cuda::declarations()).unwrap_or_else(|complaints| panic!("{complaints}"));
}

#[test]
#[ignore = "needs cuda_runtime_api.h and crt/: set DRYGPU_CUDA_INCLUDE"]
fn cuda_runtime_declarations_match_the_header() {
    let is_struct = |it: &&Declaration| matches!(it, Declaration::Type { kind: TypeKind::Struct, .. });
    let names = cuda_runtime::declarations().filter(is_struct).map(subject).chain(["cudaResourceViewDesc"]);
    let names: String = names.map(|name| format!("typedef struct {name} {name};\n")).collect();
    // C tells a constant array from any other, and cases do not.
    let compared = cuda_runtime::declarations().filter(|it| subject(it) != "cudaMemcpy2DFromArray");
    check("DRYGPU_CUDA_INCLUDE", &format!("#include <cuda.h>\n#include <cuda_runtime_api.h>\n{names}"), compared)
        .unwrap_or_else(|complaints| panic!("{complaints}"));
}

#[test]
#[ignore = "needs cuda.h: set DRYGPU_CUDA_INCLUDE"]
fn cuda_header_catches_each_kind_of_wrong_declaration() {
    const SIZE: &[Parameter] = &[Parameter { name: "size", ty: "usize", direction: None }];
    for wrong in [
        Declaration::Type { name: "CUdeviceptr", kind: TypeKind::Integer { signed: false }, size: 4, align: 4 },
        Declaration::Field { of: "CUDA_MEMCPY3D", name: "srcY", ty: "usize", offset: 0 },
        Declaration::Field { of: "CUDA_MEMCPY3D", name: "srcY", ty: "c_uint", offset: 8 },
        Declaration::Constant { name: "CUDA_ERROR_NOT_READY", value: 601 },
        Declaration::Function { name: "cuInit", params: SIZE, returns: "CUresult" },
        Declaration::Callback { name: "CUhostFn", params: SIZE, returns: "c_void" },
    ] {
        assert!(check_cuda([&wrong]).unwrap_err().contains("differs"), "{wrong:?}");
    }
}

#[test]
#[ignore = "needs ze_api.h: set DRYGPU_LEVEL_ZERO_INCLUDE"]
fn level_zero_declarations_match_the_header() {
    let include = std::env::var_os(LEVEL_ZERO).unwrap_or_else(|| panic!("{LEVEL_ZERO} must name the header's folder"));
    let header = std::fs::read_to_string(Path::new(&include).join("ze_api.h")).unwrap();
    let words: HashSet<_> = header.split(|c: char| !c.is_alphanumeric() && c != '_').collect();
    // The declarations are of API 1.17. An older header checks those that it has.
    let current = words.contains("ZE_API_VERSION_1_17");
    let (checked, newer): (Vec<&Declaration>, Vec<_>) =
        level_zero::declarations().partition(|&declaration| current || words.contains(subject(declaration)));
    let names: BTreeSet<_> = newer.iter().map(|declaration| subject(declaration)).collect();
    println!("{} declarations are checked, and {} are newer than this header: {names:?}", checked.len(), newer.len());
    assert!(checked.len() > 3 * newer.len().max(100));
    check_level_zero(checked).unwrap_or_else(|complaints| panic!("{complaints}"));
    let wrong = Declaration::Constant { name: "ZE_RESULT_NOT_READY", value: 2 };
    assert!(check_level_zero([&wrong]).unwrap_err().contains("differs"));
}

#[test]
#[ignore = "needs ur_api.h: set DRYGPU_UR_INCLUDE, and DRYGPU_UR_RELEASE to its release"]
fn unified_runtime_declarations_match_the_header() {
    let has_registration = std::env::var("DRYGPU_UR_RELEASE").expect("DRYGPU_UR_RELEASE must be set") != "2026.1.2";
    let compare = |has| {
        check("DRYGPU_UR_INCLUDE", "#include <stdbool.h>\n#include <ur_api.h>", unified_runtime::declarations_of(has))
    };
    assert!(unified_runtime::declarations_of(has_registration).count() > 100);
    compare(has_registration).unwrap_or_else(|complaints| panic!("{complaints}"));
    assert_eq!(compare(true).is_ok(), has_registration);
}
