//! Initialisation, and what the driver says of itself.

use std::ffi::{c_char, c_void};

use drygpu_abi::level_zero::*;
use drygpu_mock::driver::{In, Out, OutArray, Room, Text};
use drygpu_mock::validation::{Face, Outcome};

use crate::records::{Properties, enumerate, name_field};
use crate::spec::{Facts, calls};
use crate::state::Leftovers;
use crate::{LevelZero, NO_POOLING, Session};

/// Some releases of Intel's driver, with their build numbers. Intel's runtime picks its workarounds by those.
const BUILDS: [((u32, u32), u32); 4] = [((26, 31), 39395), ((26, 18), 38308), ((26, 14), 37833), ((0, 0), 34303)];

impl LevelZero {
    fn start(&mut self) {
        if std::mem::replace(&mut self.initialized, true) || !self.reads_environment {
            return;
        }
        // Unified Runtime leaves its objects to the end of the process, and its memory too if it pools that.
        let maps = std::fs::read_to_string("/proc/self/maps").unwrap_or_default();
        if maps.contains("/libur_adapter_level_zero") {
            let is_set = |(name, wanted)| std::env::var_os(name).is_some_and(|value| value == wanted);
            let unpooled = is_set(NO_POOLING) || is_set(("UR_L0_DISABLE_USM_ALLOCATOR", "1"));
            // It copies a buffer or a stream whole, however little of it a kernel wrote.
            self.machine.reports_partial_copies = false;
            self.leftovers = if unpooled { Leftovers::Memory } else { Leftovers::Nothing };
        }
    }
}

fn init(ze: &mut Session<'_>, flags: u32) -> Outcome {
    ze.admit(calls::zeInit(flags))?;
    ze.start();
    Ok(())
}

fn init_drivers(
    ze: &mut Session<'_>,
    count: Room,
    out: OutArray<u64>,
    desc: In<ze_init_driver_type_desc_t>,
) -> Outcome {
    let flags = desc.get().unwrap_or_default().flags;
    match ze.admit(calls::zeInitDrivers(count.given() && desc.given(), flags))? {
        Some(calls::ZeInitDrivers::NoDriver) => enumerate(count, out, &[]),
        None => {
            ze.start();
            enumerate(count, out, &ze.drivers.handles());
        }
    }
    Ok(())
}

fn get(ze: &mut Session<'_>, count: Room, out: OutArray<u64>) -> Outcome {
    ze.admit(calls::zeDriverGet(count.given()))?;
    enumerate(count, out, &ze.drivers.handles());
    Ok(())
}

fn get_api_version(ze: &mut Session<'_>, driver: u64, out: Out<u32>) -> Outcome {
    ze.admit(calls::zeDriverGetApiVersion(driver, out.given()))?;
    out.set(version(1, ze.minor_version() as u16));
    Ok(())
}

fn get_properties(ze: &mut Session<'_>, driver: u64, out: Properties<ze_driver_properties_t>) -> Outcome {
    ze.admit(calls::zeDriverGetProperties(driver, out.given()))?;
    let uuid = ze_driver_uuid_t { id: *b"drygpu-driver\0\0\0" };
    let release = ze.machine.layout().driver_release.unwrap_or(BUILDS[0].0);
    let build = BUILDS.iter().find(|it| it.0 <= release).map_or(0, |it| it.1);
    let packed = 1 << 24 | (ze.minor_version() as u32) << 16 | build;
    out.fill(ze_driver_properties_t { uuid, driverVersion: packed, ..Default::default() });
    let flags = ZE_DRIVER_DDI_HANDLE_EXT_FLAG_DDI_HANDLE_EXT_SUPPORTED;
    let handles = ze_driver_ddi_handles_ext_properties_t { flags, ..Default::default() };
    out.fill_chained(handles);
    let policies =
        ZE_DRIVER_MEMORY_FREE_POLICY_EXT_FLAG_BLOCKING_FREE | ZE_DRIVER_MEMORY_FREE_POLICY_EXT_FLAG_DEFER_FREE;
    let free = ze_driver_memory_free_ext_properties_t { freePolicies: policies, ..Default::default() };
    out.fill_chained(free);
    Ok(())
}

fn get_extensions(
    ze: &mut Session<'_>,
    driver: u64,
    count: Room,
    out: OutArray<ze_driver_extension_properties_t>,
) -> Outcome {
    use extensions::*;
    ze.admit(calls::zeDriverGetExtensionProperties(driver, count.given()))?;
    let always = [COUNTER_BASED_EVENTS, DDI_HANDLES, DEVICE_IP_VERSION, IMAGE_COPY, MEMORY_FREE_POLICIES, SIMULATED];
    let of_kernels =
        [APPEND_LISTS, FLOAT_ATOMICS, GLOBAL_OFFSET, LINK_ONCE, MODULE_PROGRAM, RELAXED_LIMITS, SUB_GROUPS];
    let names = always
        .into_iter()
        .chain(of_kernels)
        .chain([FABRIC, IMAGE_ALLOCATION, IMAGE_MEMORY])
        .chain(ze.maps_system_memory().then_some(SYSTEM_MEMORY_MAPPING));
    let listed = |name| ze_driver_extension_properties_t { name: name_field(name), version: version(1, 0) };
    enumerate(count, out, &names.map(listed).collect::<Vec<_>>());
    Ok(())
}

/// The functions of the driver's extensions are in its tables, so these are the only ones to find.
fn get_function(ze: &mut Session<'_>, driver: u64, name: Text, out: Out<*const c_void>) -> Outcome {
    let text = name.get().filter(|name| name.ends_with("Ext") || name.ends_with("Exp")).unwrap_or_default();
    let found = crate::modelled().iter().find(|entry| entry.name == text);
    out.set(std::ptr::null());
    ze.admit(calls::zeDriverGetExtensionFunctionAddress(driver, name.given() && out.given(), found.is_some()))?;
    out.set(found.map_or(std::ptr::null(), |entry| entry.address));
    Ok(())
}

fn get_last_error(ze: &mut Session<'_>, driver: u64, out: Out<*const c_char>) -> Outcome {
    ze.admit(calls::zeDriverGetLastErrorDescription(driver, out.given()))?;
    out.set(ze.last_errors.get(&ze.thread).map_or(c"".as_ptr(), |text| text.as_ptr()));
    Ok(())
}

entries! {
    zeInit => init,
    zeInitDrivers => init_drivers,
    zeDriverGet => get,
    zeDriverGetApiVersion => get_api_version,
    zeDriverGetProperties => get_properties,
    zeDriverGetExtensionProperties => get_extensions,
    zeDriverGetExtensionFunctionAddress => get_function,
    zeDriverGetLastErrorDescription => get_last_error,
}
