//! The pipeline's tests. Each also fails on any finding, when its mock is dropped.

use std::num::NonZeroUsize;

use drygpu::{Adapter, Code, Fault, MockAdapter, Schedule, sweep};
use drygpu_example::{expected, run};
use rstest::rstest;

const INPUT: [u32; 5] = [0, 10, 20, 30, u32::MAX];
const CHUNK: NonZeroUsize = NonZeroUsize::new(2).unwrap();

#[rstest]
#[case("h100", 0, 0)]
#[case("2xintel", 3, 0)]
#[case("2xintel-old-driver", 3, 0)]
#[case("2xpcie-no-peer", 0, 3)]
#[case("2xunified", 0, 0)]
#[case("4xislands", 6, 3)]
#[case("8xh100", 21, 0)]
fn every_machine_gives_the_right_words(
    #[case] machine: &str,
    #[case] direct: u64,
    #[case] staged: u64,
    #[values(Schedule::Late, Schedule::Eager, Schedule::Seeded(1))] schedule: Schedule,
) {
    let mut gpu = MockAdapter::on(machine).with_schedule(schedule);
    let devices = gpu.devices().unwrap().len();
    assert_eq!(run(&mut gpu, &INPUT, CHUNK), Ok(expected(&INPUT, devices)));
    let counts = gpu.statistics().unwrap();
    assert_eq!((counts.direct_transfers, counts.staged_transfers), (direct, staged));
}

#[test]
fn no_input_gives_no_output() {
    assert_eq!(run(&mut MockAdapter::on("h100"), &[], CHUNK), Ok(Vec::new()));
}

#[test]
fn every_error_path_is_clean_and_reports_its_error() {
    let report = sweep(|| MockAdapter::on("4xislands"), |gpu| run(gpu, &INPUT, CHUNK));
    report.assert_clean();
    assert!(report.paths.iter().all(|path| !path.recovered), "{report}");
}

#[rstest]
#[case(Fault::out_of_memory(4), Code::OutOfDeviceMemory)]
#[case(Fault::lose_device(1, "kernel_launch", 3), Code::DeviceLost)]
fn a_fault_reaches_the_caller(#[case] fault: Fault, #[case] code: Code) {
    let mut gpu = MockAdapter::on("2xintel").with_fault(fault);
    assert_eq!(run(&mut gpu, &INPUT, CHUNK).unwrap_err().code, code);
}

#[test]
fn one_chunk_without_a_link() {
    let mut gpu = MockAdapter::on("2xpcie-no-peer").with_trace();
    run(&mut gpu, &INPUT[..2], CHUNK).unwrap();
    insta::assert_snapshot!(gpu.trace());
}
