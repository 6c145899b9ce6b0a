//! What the loader relies on: the getters, and the tables behind each handle.

use std::ffi::CStr;
use std::mem::transmute;

use drygpu_abi::Declaration;
use drygpu_abi::level_zero::*;
use drygpu_mock_level_zero::{lookup, modelled, table_getters};

use crate::rig::*;

const UNTOUCHED: usize = 1;
/// The place of `Driver` among the tables, and of `zeDriverGetDefaultContext` in it.
const DRIVER_TABLE: usize = 5;
const DEFAULT_CONTEXT: usize = 8;

fn get(getter: &CStr, version: u32) -> (u32, [usize; 16]) {
    let mut table = [UNTOUCHED; 16];
    // SAFETY: it is a getter, and the tests name only those of short tables.
    let code = unsafe {
        transmute::<*const _, extern "C" fn(u32, *mut usize) -> u32>(lookup(getter))(version, table.as_mut_ptr())
    };
    (code, table)
}

#[test]
fn a_getter_writes_no_entry_newer_than_the_version_asked_for() {
    let _rig = Rig::new();
    let (init, init_drivers) = (lookup(c"zeInit") as usize, lookup(c"zeInitDrivers") as usize);
    for (asked, code, expected) in [
        (version(1, 9), 0, [init, UNTOUCHED, UNTOUCHED]),
        (version(1, 10), 0, [init, init_drivers, UNTOUCHED]),
        (version(1, 99), 0, [init, init_drivers, UNTOUCHED]),
        (version(2, 0), ZE_RESULT_ERROR_UNSUPPORTED_VERSION, [UNTOUCHED; 3]),
    ] {
        let (answer, table) = get(c"zeGetGlobalProcAddrTable", asked);
        assert_eq!((answer, &table[..3]), (code, &expected[..]), "{asked:#x}");
    }
}

#[test]
fn an_old_driver_has_no_default_context() {
    for (machine, present) in [("2xintel", true), ("2xintel-old-driver", false)] {
        let _rig = Rig::on(machine, &[]);
        let address = lookup(c"zeDriverGetDefaultContext") as usize;
        assert_eq!(
            (address != 0, get(c"zeGetDriverProcAddrTable", version(1, 17)).1[DEFAULT_CONTEXT]),
            (present, address)
        );
    }
}

#[test]
fn every_handle_leads_to_the_tables_even_after_its_destruction() {
    let rig = Rig::new();
    let (list, pool) = (rig.list(0), rig.pool(false));
    ok("zeCommandListDestroy", &[list]);
    for handle in [rig.driver, rig.devices[1], rig.context, list, pool, event(pool, 0)] {
        // SAFETY: it follows the pointers as the loader does.
        unsafe {
            let core = *(handle as *const *const usize);
            assert_eq!((*core.cast::<u32>(), *core.cast::<u8>().add(4)), (version(1, 17), 1));
            let table = *core.add(1 + DRIVER_TABLE) as *const usize;
            assert_eq!(*table.add(DEFAULT_CONTEXT), lookup(c"zeDriverGetDefaultContext") as usize);
        }
    }
}

#[test]
fn what_is_not_modelled_says_so_once() {
    let rig = Rig::new();
    // SAFETY: a refusal reads no argument.
    let refuse = unsafe { transmute::<*const _, extern "C" fn() -> u32>(lookup(c"zeImageViewCreateExt")) };
    assert_eq!([refuse(), refuse()], [ZE_RESULT_ERROR_UNSUPPORTED_FEATURE; 2]);
    let notices = drygpu_mock::validation::Face::machine_mut(&mut *rig.simulator().session()).journal.take_notices();
    assert_eq!(notices, ["zeImageViewCreateExt is not modelled, and answers ZE_RESULT_ERROR_UNSUPPORTED_FEATURE"]);
}

#[test]
fn each_entry_point_is_in_a_table_and_has_the_parameters_of_the_abi() {
    let size = |ty: &str| match ty {
        "u32" => 4,
        _ => (declarations().find_map(|declaration| match *declaration {
            Declaration::Type { name, size, .. } if name == ty => Some(size),
            _ => None,
        }))
        .unwrap_or(8),
    };
    for entry in modelled().iter().chain(table_getters()) {
        assert_eq!(lookup(&std::ffi::CString::new(entry.name).unwrap()), entry.address, "{}", entry.name);
    }
    for entry in modelled() {
        let declared = declarations().find_map(|declaration| match *declaration {
            Declaration::Function { name, params, .. } if name == entry.name => Some(params),
            _ => None,
        });
        let sizes: Vec<usize> = declared.expect(entry.name).iter().map(|param| size(param.ty)).collect();
        assert_eq!(entry.param_sizes, sizes, "{}", entry.name);
    }
}

#[test]
fn properties_keep_the_chain_and_pass_over_unknown_links() {
    let rig = Rig::new();
    let mut known = ze_device_ip_version_ext_t { stype: ZE_STRUCTURE_TYPE_DEVICE_IP_VERSION_EXT, ..Default::default() };
    let mut unknown = ze_device_ip_version_ext_t { stype: 0x7fff_0000, pNext: at_mut(&mut known) as _, ipVersion: 3 };
    let (stype, next) = (ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES, at_mut(&mut unknown));
    let mut properties = ze_device_properties_t { stype, pNext: next as _, ..Default::default() };
    ok("zeDeviceGetProperties", &[rig.devices[0], at_mut(&mut properties)]);
    assert_eq!((properties.stype, properties.pNext as u64, properties.vendorId), (stype, next, 0x8086));
    assert_eq!((unknown.ipVersion, known.ipVersion), (3, 0x0500_4000));
}

#[test]
fn properties_leave_their_padding_alone() {
    let (rig, mut words) = (Rig::new(), [0x5a5a_5a5a_u32; size_of::<ze_device_image_properties_t>() / 4]);
    (words[0], words[2], words[3]) = (ZE_STRUCTURE_TYPE_DEVICE_IMAGE_PROPERTIES, 0, 0);
    ok("zeDeviceGetImageProperties", &[rig.devices[0], at_mut(&mut words)]);
    let kept = Vec::from_iter((0..words.len()).filter(|&at| words[at] == 0x5a5a_5a5a));
    // After the type, and before the field of 8 bytes.
    assert_eq!(kept, [1, 7]);
}
