//! `#[drygpu::test]`, with the real CUDA adapter and raw calls as the bindings that load `libcuda.so.1`.

use std::process::Command;

use drygpu::cuda::{CudaAdapter, Driver, Options};
use drygpu::{Adapter, Code, ContextFlags, FindingKind};
use drygpu_abi::cuda::{CUcontext, Functions};
use rstest::rstest;

fn adapter() -> drygpu::Result<CudaAdapter> {
    CudaAdapter::new(Driver::load()?, Options::default())
}

/// The driver's functions, and a context that ends with this.
struct Raw(Functions, CUcontext);

macro_rules! call {
    ($raw:expr, $topic:ident.$name:ident($($arg:expr),*)) => {
        // SAFETY: the arguments have the declared types, and the simulator takes any values.
        unsafe { $raw.0.$topic.$name.unwrap()($($arg),*) }
    };
}

impl Raw {
    fn new() -> Result<Self, u32> {
        let mut raw = Self(Driver::load_functions().unwrap(), CUcontext::default());
        check(call!(raw, device.cuInit(0)))?;
        check(call!(raw, context.cuDevicePrimaryCtxRetain(&mut raw.1, 0)))?;
        check(call!(raw, context.cuCtxSetCurrent(raw.1))).map(|()| raw)
    }

    fn allocate(&self) -> Result<u64, u32> {
        let mut address = 0;
        check(call!(self, memory.cuMemAlloc_v2(&mut address, 64))).map(|()| address)
    }

    fn free(&self, address: u64) {
        call!(self, memory.cuMemFree_v2(address));
    }
}

impl Drop for Raw {
    fn drop(&mut self) {
        if !self.1.0.is_null() {
            call!(self, context.cuDevicePrimaryCtxRelease_v2(0));
        }
    }
}

fn check(result: u32) -> Result<(), u32> {
    if result == 0 { Ok(()) } else { Err(result) }
}

#[drygpu::test(machine = machine)]
#[rstest]
#[case("h100", 1)]
#[case("4xislands", 4)]
fn each_case_has_its_own_machine_on_every_thread(#[case] machine: &str, #[case] devices: usize) {
    let count = || Driver::load().unwrap().device_count();
    assert_eq!([count(), std::thread::spawn(count).join().unwrap()], [devices; 2]);
    assert!(drygpu::is_simulated());
}

#[rstest]
#[case(64)]
#[drygpu::test(fault = "fail:cuMemAlloc:1", schedule = "eager")]
fn a_fault_strikes(#[case] size: usize) -> drygpu::Result<()> {
    let mut gpu = adapter()?;
    let devices = gpu.devices()?;
    let context = gpu.context_create(&devices[..1], ContextFlags::empty())?;
    assert_eq!(gpu.usm_device_alloc(context, devices[0], size, 0).unwrap_err().code, Code::OutOfDeviceMemory);
    Ok(())
}

#[drygpu::test]
#[should_panic(expected = "allocate ")]
fn a_finding_fails_the_test_and_names_its_code() {
    Raw::new().unwrap().allocate().unwrap();
}

#[drygpu::test(allow = "race, leak")]
fn a_kind_can_be_allowed() {
    assert_ne!(Raw::new().unwrap().allocate().unwrap(), 0);
}

#[drygpu::test]
fn findings_and_the_trace_can_be_taken() {
    let raw = Raw::new().unwrap();
    assert!(drygpu::take_trace().starts_with("cuInit("));
    let address = raw.allocate().unwrap();
    (0..2).for_each(|_| raw.free(address));
    assert_eq!(Vec::from_iter(drygpu::take_findings().iter().map(|it| it.kind)), [FindingKind::DoubleFree]);
    insta::assert_snapshot!(drygpu::take_trace());
}

#[drygpu::test]
#[should_panic(expected = "error[not-modelled]: the simulator cannot carry out this call of cuGLInit")]
fn a_call_that_is_not_modelled_fails_the_test() {
    // SAFETY: the name ends with a zero, and the function has no parameter.
    unsafe {
        let function = libc::dlsym(libc::RTLD_DEFAULT, c"cuGLInit".as_ptr());
        std::mem::transmute::<*mut libc::c_void, extern "C" fn() -> u32>(function)();
    }
}

#[drygpu::test]
#[should_panic(expected = "its own words")]
fn a_panic_keeps_its_message() {
    panic!("its own words");
}

#[drygpu::test]
#[should_panic(expected = "gave no verdict")]
fn a_crash_fails_only_its_test() {
    std::process::abort();
}

#[drygpu::test(fault = "fail:cuMemAlloc:9")]
#[should_panic(expected = "the fault fail:cuMemAlloc:9 never fired")]
fn a_fault_must_fire() {}

#[drygpu::test(machine = "h2000")]
#[should_panic(expected = "h200")]
fn a_misspelt_machine_is_explained() {}

#[drygpu::test(sweep)]
fn a_sweep_passes_code_that_cleans_up() -> Result<(), u32> {
    let raw = Raw::new()?;
    raw.allocate().map(|address| raw.free(address))
}

#[drygpu::test(sweep)]
#[ignore = "it fails, and the next test runs it"]
fn leaks_on_an_error_path() -> Result<(), u32> {
    let raw = Raw::new()?;
    [raw.allocate()?, raw.allocate()?].into_iter().for_each(|address| raw.free(address));
    Ok(())
}

fn run_ignored(hardware: &str) -> (bool, String) {
    let mut command = Command::new(std::env::current_exe().unwrap());
    let output = command.args(["--ignored", "leaks_on"]).env("DRYGPU_HARDWARE", hardware).output().unwrap();
    (output.status.success(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

#[test]
fn a_sweep_names_the_path_that_leaks() {
    let (passed, text) = run_ignored("0");
    let wanted = ["with the fault fail:*:", "cuMemAlloc, fails", "error[leak]", "1 of "];
    assert!(!passed && wanted.iter().all(|it| text.contains(it)), "{text}");
}

#[test]
fn hardware_gets_no_faults() {
    let (passed, text) = run_ignored("1");
    assert!(passed && text.contains("did not run, since only the simulator injects faults"), "{text}");
}
