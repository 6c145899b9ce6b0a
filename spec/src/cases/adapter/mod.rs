//! The case language of the portable contract.

mod calls;
mod values;

use super::language::{BOOL, BYTES, INT, Type, signature};
use super::{Language, Value, Words};
use crate::{Code, ContextFlags, MapFlags, MemoryFlags, QueueFlags, RegisterFlags};
use values::{CONNECTION, connection, format, memory_kind};

pub(super) static LANGUAGE: Language = Language {
    api: "adapter",
    abi: None,
    prefixes: &["context/", "peer/", "buffer/", "image/", "register/", "usm/", "queue/", "event/", "module/"],
    codes: || Code::ALL.iter().map(|code| code.name()).collect(),
    steps: Words { constants: CONSTANTS, facts: FACTS, calls: calls::CALLS },
    needs: Words {
        constants: CONSTANTS,
        facts: &[
            ("devices", INT),
            ("default_context", BOOL),
            ("host_events", BOOL),
            ("peer_limit", INT),
            ("peer_copy", BOOL),
            ("copies_across", BOOL),
            ("shared_memory", BOOL),
            ("images", BOOL),
            ("host_registration", BOOL),
            ("read_only_registration", BOOL),
            ("ptx", BOOL),
            ("spirv", BOOL),
            ("findings", BOOL),
            ("page_size", INT),
            ("host_memory", INT),
        ],
        calls: &[
            signature("sub_devices", &[("i", INT)], INT),
            signature("access", &[("i", INT), ("j", INT)], BOOL),
            signature("atomics", &[("i", INT), ("j", INT)], BOOL),
            signature("link", &[("i", INT), ("j", INT)], CONNECTION),
            signature("speed", &[("i", INT), ("j", INT)], INT),
            signature("memory", &[("i", INT)], INT),
        ],
    },
};

const FACTS: &[(&str, Type)] = &[
    ("page_size", INT),
    ("spirv_sample", BYTES),
    ("spirv_importer", BYTES),
    ("spirv_odd", BYTES),
    ("spirv_images", BYTES),
];

const fn flag(bits: u32) -> Value {
    Value::Int(bits as i128)
}

static CONSTANTS: &[(&str, Value)] = &[
    ("reserved", flag(ContextFlags::RESERVED.bits())),
    ("priority_low", flag(QueueFlags::PRIORITY_LOW.bits())),
    ("priority_high", flag(QueueFlags::PRIORITY_HIGH.bits())),
    ("batched", flag(QueueFlags::BATCHED.bits())),
    ("immediate", flag(QueueFlags::IMMEDIATE.bits())),
    ("read_write", flag(MemoryFlags::READ_WRITE.bits())),
    ("write_only", flag(MemoryFlags::WRITE_ONLY.bits())),
    ("read_only", flag(MemoryFlags::READ_ONLY.bits())),
    ("copy_data", flag(MemoryFlags::COPY_DATA.bits())),
    ("map_read", flag(MapFlags::READ.bits())),
    ("map_write", flag(MapFlags::WRITE.bits())),
    ("map_invalidate", flag(MapFlags::WRITE_INVALIDATE.bits())),
    ("register_read_only", flag(RegisterFlags::READ_ONLY.bits())),
    ("none", connection("none")),
    ("migratable", connection("migratable")),
    ("unified", connection("unified")),
    ("unknown", memory_kind("unknown")),
    ("host", memory_kind("host")),
    ("device", memory_kind("device")),
    ("shared", memory_kind("shared")),
    ("rgba8", format("rgba8")),
    ("rgba16", format("rgba16")),
    ("rgba32f", format("rgba32f")),
];
