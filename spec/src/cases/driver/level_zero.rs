//! The case language of the Level Zero core API.

use std::sync::LazyLock;

use drygpu_abi::level_zero::declarations;

use super::{Abi, calls, constants};
use crate::Code;
use crate::cases::language::{BYTES, INT, Kind, NOTHING, POINTER, STR, Type, signature};
use crate::cases::{Language, Signature, Value, Words, adapter};

static ABI: LazyLock<Abi> = LazyLock::new(|| {
    Abi::read(&declarations().collect::<Vec<_>>(), &[], |name| match name {
        "ZE_RESULT_NOT_READY" => Some("NOT_READY".into()),
        _ => name.strip_prefix("ZE_RESULT_ERROR_").map(String::from),
    })
});

const fn handle(name: &'static str) -> Type {
    Type::of(Kind::Handle(Some(name)))
}

const MEMORY: &str = "kind of memory";
const DEVICE: Type = handle("ze_device_handle_t");
const LIST: Type = handle("ze_command_list_handle_t");
const FACTS: &[(&str, Type)] = &[
    ("page_size", INT),
    ("drv", handle("ze_driver_handle_t")),
    ("dev", DEVICE),
    ("ctx", handle("ze_context_handle_t")),
    ("list", LIST),
    ("spirv", POINTER),
    ("spirv_size", INT),
    ("spirv_sample", BYTES),
    ("spirv_importer", BYTES),
    ("spirv_odd", BYTES),
    ("spirv_images", BYTES),
];
const SHORTHANDS: [Signature; 10] = [
    signature("device", &[("index", INT)], DEVICE),
    signature("new_list", &[("device", DEVICE)], LIST),
    signature("new_event", &[], handle("ze_event_handle_t")),
    signature("new_kernel", &[("name", STR)], handle("ze_kernel_handle_t")),
    signature("finish", &[("list", LIST)], NOTHING),
    signature("allocate", &[("kind", Type::of(Kind::Word(MEMORY))), ("size", INT)], POINTER),
    signature("read", &[("pointer", POINTER), ("size", INT)], BYTES),
    signature("write", &[("pointer", POINTER), ("data", BYTES)], NOTHING),
    signature("map_pages", &[("pointer", POINTER), ("size", INT), ("flags", INT)], POINTER),
    signature("counter_based", &[], POINTER),
];

pub(in crate::cases) static LANGUAGE: LazyLock<Language> = LazyLock::new(|| {
    let kinds = ["local", "shared", "host", "mapped", "pageable"].map(|kind| (kind, Value::Word(MEMORY, kind)));
    let constants = constants(&ABI, kinds.into_iter().chain([("forever", Value::Int(u64::MAX.into()))]));
    Language {
        api: "level-zero",
        abi: Some(&ABI),
        prefixes: &["level-zero/"],
        codes: || ABI.errors.iter().map(|(name, _)| *name).chain([Code::Undefined.name()]).collect(),
        steps: Words { constants, facts: FACTS, calls: calls(&ABI, SHORTHANDS) },
        needs: Words { constants, ..adapter::LANGUAGE.needs },
    }
});
