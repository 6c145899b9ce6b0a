//! The tables of functions through which the loader calls a driver.
#![allow(unsafe_code)]

pub(crate) mod cells;

use std::ffi::{CStr, c_void};
use std::panic;
use std::sync::LazyLock;

use drygpu_abi::level_zero::version;
use drygpu_mock::driver::{Driver, Out};

use crate::spec::{Facts, errors};
use crate::{Entry, LevelZero, Simulator, modelled};

/// The minor version of Level Zero 1 that `tables.txt` describes.
pub(crate) const LATEST: u16 = 17;

/// A loader for an earlier minor version than this is not known to work. Intel's runtime 2025.3 has one for 1.13 inside.
const OLDEST_LOADER: u64 = 13;

struct Slot {
    table: usize,
    symbol: &'static str,
    since: u64,
    address: usize,
}

struct Tables {
    getters: Vec<String>,
    slots: Vec<Slot>,
}

static REFUSALS: &[extern "C" fn() -> u32] =
    drygpu_mock::refusals!(|index| not_modelled(TABLES.slots[index].symbol); 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15);

static TABLES: LazyLock<Tables> = LazyLock::new(|| {
    let (mut getters, mut slots) = (Vec::new(), Vec::new());
    for line in include_str!("tables.txt").lines().filter(|line| !line.starts_with('#')) {
        let Some((symbol, since)) = line.split_once(' ') else {
            getters.push(format!("zeGet{}ProcAddrTable", line.trim_matches(['[', ']'])));
            continue;
        };
        let address = match modelled().binary_search_by_key(&symbol, |entry| entry.name) {
            Ok(at) => modelled()[at].address as usize,
            Err(_) => REFUSALS[slots.len()] as usize,
        };
        let since = since.parse().expect("tables.txt gives each entry a version");
        slots.push(Slot { table: getters.len() - 1, symbol, since, address });
    }
    Tables { getters, slots }
});

fn slots_of(table: usize) -> impl Iterator<Item = &'static Slot> {
    TABLES.slots.iter().filter(move |slot| slot.table == table)
}

/// The address of the driver's `ze_dditable_driver_t`.
fn core() -> usize {
    #[repr(C)]
    struct Core {
        version: u32,
        is_valid: u8,
        /// It ends in nulls, which a newer loader takes for tables that the driver lacks.
        tables: [usize; 64],
    }
    static ENTRIES: LazyLock<Vec<Vec<usize>>> = LazyLock::new(|| {
        (0..TABLES.getters.len()).map(|table| slots_of(table).map(|slot| slot.address).collect()).collect()
    });
    static CORE: LazyLock<Core> = LazyLock::new(|| Core {
        version: version(1, LATEST),
        is_valid: 1,
        tables: std::array::from_fn(|table| ENTRIES.get(table).map_or(0, |entries| entries.as_ptr() as usize)),
    });
    &raw const *CORE as usize
}

fn not_modelled(symbol: &'static str) -> u32 {
    Simulator::with_current(false, |ze| {
        ze.machine.journal.refuse_unmodelled(symbol, "ZE_RESULT_ERROR_UNSUPPORTED_FEATURE");
    });
    errors::UNSUPPORTED_FEATURE as u32
}

/// The minor version of the simulator that this thread's calls go to.
fn minor_version() -> u64 {
    Simulator::with_current(false, |ze| ze.minor_version()).unwrap_or(LATEST.into())
}

/// The caller's table ends with the last entry of the version that it asks for.
///
/// # Safety
///
/// `out` must be null or such a table.
unsafe fn get(table: usize, asked: u32, out: Out<usize>) -> u32 {
    if !out.given() {
        return errors::INVALID_NULL_POINTER as u32;
    } else if asked >> 16 != 1 {
        return errors::UNSUPPORTED_VERSION as u32;
    }
    let write = || {
        let (asked, own) = (u64::from(asked & 0xffff), minor_version());
        if asked < OLDEST_LOADER {
            let text = || {
                format!(
                    "the Level Zero loader is for version 1.{asked} of the API, and may find no device; the simulated driver needs loader 1.28 or later"
                )
            };
            Simulator::with_current(false, |ze| ze.machine.journal.notice("old loader", text));
        }
        for (at, slot) in slots_of(table).enumerate().filter(|(_, slot)| slot.since <= asked) {
            // SAFETY: the version that is asked for has this entry.
            unsafe { out.at(at) }.set(if slot.since <= own { slot.address } else { 0 });
        }
        0
    };
    panic::catch_unwind(write).unwrap_or(LevelZero::BROKEN)
}

/// The `zeGet<Table>ProcAddrTable` functions, which are all that a driver library exports.
pub fn table_getters() -> &'static [Entry] {
    extern "C" fn getter<const TABLE: usize>(version: u32, out: Out<usize>) -> u32 {
        // SAFETY: the caller passed the two together.
        unsafe { get(TABLE, version, out) }
    }
    macro_rules! getters {
        ($($table:literal)*) => { [$(getter::<$table> as *const c_void),*] };
    }
    static ALL: LazyLock<Vec<Entry>> = LazyLock::new(|| {
        let addresses = getters!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31);
        let entry = |(at, name): (usize, &'static String)| Entry { name, address: addresses[at], param_sizes: &[4, 8] };
        TABLES.getters.iter().enumerate().map(entry).collect()
    });
    &ALL
}

/// The address of a getter or of any function of the core API, for use without a loader.
///
/// It is null for an unknown name, and for a function that is newer than the driver that this thread's calls go to.
///
/// ```
/// assert!(!drygpu_mock_level_zero::lookup(c"zeInit").is_null());
/// assert!(drygpu_mock_level_zero::lookup(c"cuInit").is_null());
/// ```
pub fn lookup(name: &CStr) -> *const c_void {
    let name = name.to_str().unwrap_or_default();
    match TABLES.slots.iter().find(|slot| slot.symbol == name) {
        Some(slot) if slot.since <= minor_version() => slot.address as _,
        _ => table_getters().iter().find(|entry| entry.name == name).map_or(std::ptr::null(), |entry| entry.address),
    }
}
