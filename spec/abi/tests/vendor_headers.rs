//! Has a C compiler check every declaration against the vendor's header.

use std::process::Command;

use drygpu_abi::{Declaration, Parameter, TypeKind, cuda};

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
        ("u64", _) => "uint64_t".into(),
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
        Declaration::Callback { name, params } => (name, same(name, &pointer_to_function(params, "c_void"))),
    };
    format!("_Static_assert({condition}, \"{name} differs\");\n")
}

/// Gives the compiler's complaints, if it has any.
fn check_cuda<'a>(declarations: impl IntoIterator<Item = &'a Declaration>) -> Result<(), String> {
    let include = std::env::var_os("DRYGPU_CUDA_INCLUDE").expect("DRYGPU_CUDA_INCLUDE must name the folder of cuda.h");
    // The header declares older versions of a symbol only under this macro.
    let mut source = String::from("#define __CUDA_API_VERSION_INTERNAL\n#include <stddef.h>\n#include <cuda.h>\n");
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
#[ignore = "needs cuda.h: set DRYGPU_CUDA_INCLUDE"]
fn each_kind_of_wrong_declaration_is_caught() {
    const SIZE: &[Parameter] = &[Parameter { name: "size", ty: "usize", direction: None }];
    for wrong in [
        Declaration::Type { name: "CUdeviceptr", kind: TypeKind::Integer { signed: false }, size: 4, align: 4 },
        Declaration::Field { of: "CUDA_MEMCPY3D", name: "srcY", ty: "usize", offset: 0 },
        Declaration::Field { of: "CUDA_MEMCPY3D", name: "srcY", ty: "c_uint", offset: 8 },
        Declaration::Constant { name: "CUDA_ERROR_NOT_READY", value: 601 },
        Declaration::Function { name: "cuInit", params: SIZE, returns: "CUresult" },
        Declaration::Callback { name: "CUhostFn", params: SIZE },
    ] {
        assert!(check_cuda([&wrong]).unwrap_err().contains("differs"), "{wrong:?}");
    }
}
