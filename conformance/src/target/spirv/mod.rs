//! Small SPIR-V modules for the cases of every API that loads them. Each is assembled from the text beside it.

use drygpu_spec::cases::Value;

const MODULES: [(&str, &[u8]); 4] = [
    ("spirv_images", include_bytes!("images.spv")),
    ("spirv_sample", include_bytes!("sample.spv")),
    ("spirv_importer", include_bytes!("importer.spv")),
    ("spirv_odd", include_bytes!("odd.spv")),
];

/// Each module's bytes, under the name that cases use.
pub(super) fn facts() -> impl Iterator<Item = (&'static str, Value)> {
    MODULES.into_iter().map(|(name, bytes)| (name, bytes.to_vec().into()))
}
