//! Device memory that other processes open.

use drygpu_abi::level_zero::*;
use drygpu_mock::driver::Out;
use drygpu_mock::machine::{Failure, Ticket};
use drygpu_mock::validation::{Face, Outcome};

use super::UNKNOWN;
use crate::Session;
use crate::records::Properties;
use crate::spec::calls;

fn get_properties(ze: &mut Session<'_>, driver: u64, out: Properties<ze_driver_ipc_properties_t>) -> Outcome {
    ze.admit(calls::zeDriverGetIpcProperties(driver, out.given()))?;
    out.fill(ze_driver_ipc_properties_t { flags: ZE_IPC_PROPERTY_FLAG_MEMORY, ..Default::default() });
    Ok(())
}

fn export(ze: &mut Session<'_>, context: u64, address: u64, out: Out<Ticket>) -> Outcome {
    ze.admit(calls::zeMemGetIpcHandle(context, address, out.given()))?;
    let allocation = ze.machine.memory.find(address).ok_or(UNKNOWN)?;
    out.set(ze.machine.share(allocation)?);
    Ok(())
}

fn open(ze: &mut Session<'_>, context: u64, device: u64, ticket: Ticket, flags: u32, out: Out<u64>) -> Outcome {
    let file = ticket.open();
    ze.admit(calls::zeMemOpenIpcHandle(context, device, out.given(), flags, file.is_some()))?;
    let gpu = ze.devices.need(device)?.gpu;
    out.set(ze.machine.open_shared(file.ok_or(Failure::Unsound("the memory is gone"))?, gpu, context, device)?);
    Ok(())
}

fn close(ze: &mut Session<'_>, context: u64, address: u64) -> Outcome {
    ze.admit(calls::zeMemCloseIpcHandle(context, address))?;
    ze.machine.close_shared(address).into_iter().for_each(|allocation| ze.machine.free(allocation));
    Ok(())
}

entries! {
    zeDriverGetIpcProperties => get_properties,
    zeMemGetIpcHandle => export,
    zeMemOpenIpcHandle => open,
    zeMemCloseIpcHandle => close,
    // A handle lasts as long as its memory.
    zeMemPutIpcHandle => |ze: &mut Session<'_>, context: u64, _: Ticket| ze.admit(calls::zeMemPutIpcHandle(context)).map(drop),
}
