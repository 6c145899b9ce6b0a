//! The case language of the CUDA driver API, and of the runtime API, which a case can mix with it.

use std::sync::LazyLock;

use drygpu_abi::cuda::{CU_STREAM_LEGACY, CU_STREAM_PER_THREAD, declarations};

use super::{Abi, calls, constants};
use crate::Code;
use crate::cases::language::{BYTES, INT, Kind, NOTHING, POINTER, STR, Type, signature};
use crate::cases::{Language, Signature, Value, Words, adapter};

static ABI: LazyLock<Abi> = LazyLock::new(|| {
    let all: Vec<_> = declarations().chain(drygpu_abi::cuda_runtime::declarations()).collect();
    Abi::read(&all, &["CUdeviceptr"], |name| match name.strip_prefix("cudaError") {
        Some(words) => Some(
            words.chars().flat_map(|it| it.is_uppercase().then_some('_').into_iter().chain([it])).skip(1).collect(),
        ),
        None => name.strip_prefix("CUDA_ERROR_").map(String::from),
    })
});

const MEMORY: &str = "kind of memory";
const FACTS: &[(&str, Type)] =
    &[("page_size", INT), ("ctx", Type::of(Kind::Handle(Some("CUcontext")))), ("ptx", POINTER)];
const SHORTHANDS: [Signature; 8] = [
    signature("symbol", &[("size", INT)], POINTER),
    signature("as_pointer", &[("kernel", Type::of(Kind::Handle(Some("CUkernel"))))], POINTER),
    signature(
        "as_function",
        &[("kernel", Type::of(Kind::Handle(Some("CUkernel"))))],
        Type::of(Kind::Handle(Some("CUfunction"))),
    ),
    signature("run_kernel", &[("ptx", STR), ("blocks", INT), ("threads", INT), ("input", BYTES), ("size", INT)], BYTES),
    signature("difference", &[("id", STR)], STR),
    signature("allocate", &[("kind", Type::of(Kind::Word(MEMORY))), ("size", INT)], POINTER),
    signature("read", &[("pointer", POINTER), ("size", INT)], BYTES),
    signature("write", &[("pointer", POINTER), ("data", BYTES)], NOTHING),
];

pub(in crate::cases) static LANGUAGE: LazyLock<Language> = LazyLock::new(|| {
    let stream = |raw: usize| Value::Handle(Some("CUstream"), raw as u64);
    let kinds = ["device", "pooled", "managed", "pinned", "registered", "pageable"];
    let own = kinds.map(|kind| (kind, Value::Word(MEMORY, kind))).into_iter().chain([
        ("CU_STREAM_LEGACY", stream(CU_STREAM_LEGACY)),
        ("CU_STREAM_PER_THREAD", stream(CU_STREAM_PER_THREAD)),
        ("host_function", Value::Word("CUhostFn", "host_function")),
        ("calling_function", Value::Word("CUhostFn", "calling_function")),
        ("stream_callback", Value::Word("CUstreamCallback", "stream_callback")),
    ]);
    let constants = constants(&ABI, own);
    Language {
        api: "cuda",
        abi: Some(&ABI),
        prefixes: &["cuda/", "cuda-runtime/"],
        codes: || ABI.errors.iter().map(|(name, _)| *name).chain([Code::Undefined.name()]).collect(),
        steps: Words { constants, facts: FACTS, calls: calls(&ABI, SHORTHANDS) },
        needs: Words { constants, ..adapter::LANGUAGE.needs },
    }
});
