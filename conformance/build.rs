//! Links the simulated drivers as shared libraries, stamps this build, and embeds the recordings.
//!
//! `cargo install` installs only binaries, so each driver is a `[[bin]]`.

use std::error::Error;
use std::fmt::Write;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

/// Reads the symbol that a line of a list stands for, if any.
type Symbol = fn(&str) -> Option<String>;

/// The soname of the CUDA runtime library, which is also the version of its symbols.
const RUNTIME: &str = "libcudart.so.13";

/// What the CUDA driver exports for the runtime library, and what both drivers export for the pytest plugin.
const FOR_RUNTIME: [&str; 5] = [
    "drygpu_runtime_enter",
    "drygpu_runtime_leave",
    "drygpu_runtime_recall",
    "drygpu_runtime_refuse",
    "drygpu_runtime_admit",
];
const FOR_PYTEST: [&str; 4] = ["drygpu_begin_test", "drygpu_start_trace", "drygpu_take_trace", "drygpu_end_test"];

/// Each driver's binary, its soname, and the list of its symbols.
const LIBRARIES: [(&str, &str, &str, Symbol); 3] = [
    ("drygpu-libcudart", RUNTIME, "src/bin/libcudart-symbols.txt", |line| {
        line.trim_start_matches('_').starts_with("cuda").then(|| line.into())
    }),
    ("drygpu-libcuda", "libcuda.so.1", "src/bin/libcuda-symbols.txt", |line| {
        line.split_whitespace().next().filter(|word| word.starts_with("cu")).map(String::from)
    }),
    ("drygpu-level-zero", "libze_drygpu.so.1", "src/bin/level-zero-tables.txt", |line| {
        line.strip_prefix('[')?.split_once(']').map(|(table, _)| format!("zeGet{table}ProcAddrTable"))
    }),
];

/// All that the libraries are made of. Whole folders count, so a new crate or file in them does too.
/// A published crate has only what is inside it, and the version stands for the rest.
const SOURCES: [&str; 8] =
    ["src/bin", "build.rs", "Cargo.toml", "Cargo.lock", "../mock", "../spec", "../Cargo.toml", "../Cargo.lock"];

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=build.rs");
    if cfg!(not(feature = "full")) {
        return Ok(());
    }
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let mut hasher = DefaultHasher::new();
    env::var("CARGO_PKG_VERSION")?.hash(&mut hasher);
    for source in SOURCES.map(Path::new).into_iter().filter(|source| source.exists()) {
        println!("cargo::rerun-if-changed={}", source.display());
        hash_tree(source, &mut hasher)?;
    }
    let build = format!("drygpu_build_{:016x}", hasher.finish());
    println!("cargo::rustc-env=DRYGPU_BUILD={build}");
    println!("cargo::rustc-env=DRYGPU_TARGET={}", env::var("TARGET")?);

    embed("deviations", ".yaml", &out)?;
    embed("recordings", ".json", &out)?;

    let mut shims = String::new();
    for (binary, soname, symbols, symbol) in LIBRARIES {
        let mut names: Vec<_> = fs::read_to_string(symbols)?.lines().filter_map(symbol).collect();
        let wraps_compilers = soname == "libcuda.so.1";
        names.extend(FOR_RUNTIME.map(String::from).into_iter().filter(|_| wraps_compilers));
        names.sort();
        write!(shims, "({binary:?}, include_bytes!({:?})),", build_shim(soname, &names, &build, &out)?)?;
        names.extend(FOR_PYTEST.map(String::from).into_iter().filter(|_| soname != RUNTIME));
        names.extend(compiler_symbols().filter(|_| wraps_compilers));
        names.sort();
        fs::write(out.join(format!("{binary}.rs")), format!("export!({});", names.join(", ")))?;

        names.extend(wraps_compilers.then(|| "dlsym".into()));
        let mut script =
            format!("{} {{\nglobal:\n{build};\ndrygpu_simulated;\n", if soname == RUNTIME { soname } else { "" });
        names.iter().try_for_each(|name| writeln!(script, "{name};"))?;
        let path = out.join(format!("{binary}.map"));
        fs::write(&path, script + "local: *;\n};\n")?;
        let (soname, script) = (format!("-soname={soname}"), format!("--version-script={}", path.display()));
        println!("cargo::rustc-link-arg-bin={binary}=-shared");
        // A library that is never unloaded keeps its state and its exit and fork handlers.
        for option in [&soname, &script, "--entry=drygpu_entry", "-Bsymbolic-functions", "-znodelete"] {
            println!("cargo::rustc-link-arg-bin={binary}=-Xlinker\ncargo::rustc-link-arg-bin={binary}={option}");
        }
    }
    Ok(fs::write(out.join("shims.rs"), format!("[{shims}]"))?)
}

/// Compiles the small library that stands for one of the drivers' in a `#[drygpu::test]`, and gives its path.
/// Cargo builds no binary of a dependency, so the real one is not there.
fn build_shim(soname: &str, names: &[String], build: &str, out: &Path) -> Result<PathBuf, Box<dyn Error>> {
    let (exports, shim) = (out.join(format!("{soname}.rs")), out.join(soname));
    fs::write(&exports, format!("export!({});", names.join(", ")))?;
    let mut rustc = Command::new(env::var("RUSTC")?);
    rustc.args(["src/bin/shared_library/shim.rs", "--edition=2024", "--crate-type=cdylib", "--cap-lints=allow"]);
    rustc.args(["-Cpanic=abort", "-Cstrip=symbols", "--target", &env::var("TARGET")?, "-o"]).arg(&shim);
    rustc.arg(format!("-Clink-arg=-Wl,-soname={soname},-Bsymbolic-functions,-znodelete"));
    rustc.args(env::var("RUSTC_LINKER").map(|linker| format!("-Clinker={linker}")));
    let status = rustc.env("DRYGPU_EXPORTS", exports).env("DRYGPU_BUILD", build).status()?;
    if status.success() { Ok(shim) } else { Err(format!("rustc failed on the shim for {soname}").into()) }
}

/// The functions of NVRTC and nvJitLink that take options. nvJitLink's header has a name for each release.
fn compiler_symbols() -> impl Iterator<Item = String> {
    let releases = (120..140).map(|release| format!("__nvJitLinkCreate_{}_{}", release / 10, release % 10));
    releases.chain(["nvJitLinkCreate", "nvrtcCompileProgram"].map(String::from))
}

/// Writes `<folder>.rs`: an array of the name and text of each such file in `folder`.
fn embed(folder: &str, extension: &str, out: &Path) -> io::Result<()> {
    println!("cargo::rerun-if-changed={folder}");
    let names = fs::read_dir(folder)?.map(|entry| Ok(entry?.file_name().to_string_lossy().into_owned()));
    let mut names = names.collect::<io::Result<Vec<_>>>()?;
    names.retain(|name| name.ends_with(extension) && !name.starts_with('.'));
    names.sort();
    let row = |name| format!("({name:?}, include_str!(concat!(env!(\"CARGO_MANIFEST_DIR\"), \"/{folder}/{name}\"))),");
    fs::write(out.join(format!("{folder}.rs")), format!("[{}]", names.iter().map(row).collect::<String>()))
}

fn hash_tree(path: &Path, hasher: &mut DefaultHasher) -> io::Result<()> {
    if !path.is_dir() {
        // An editor's lock file is a link to nowhere.
        (path, fs::read(path).ok()).hash(hasher);
        return Ok(());
    }
    let mut entries = fs::read_dir(path)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    entries.sort();
    entries.iter().try_for_each(|entry| hash_tree(entry, hasher))
}
