//! How each instruction is lowered, by its mnemonic.

mod arithmetic;
mod control;
mod memory;
mod passing;
mod textures;
mod warp;

use super::{Argument, Builder, Lowered};

/// Lowers one instruction, given its operands.
pub(crate) type Lower = fn(&mut Builder<'_>, &[Argument]) -> Lowered;

/// The instructions of the ISA that are not implemented.
const OTHERS: &str = "clusterlaunchcontrol getctarank mapa multimem suq sured tcgen05 tensormap tld4 txq istypep";

/// A mnemonic is what comes before the first dot: `cp.async.ca` is `cp`, with the modifiers `async` and `ca`.
pub(super) fn find(mnemonic: &str) -> Option<Lower> {
    [arithmetic::find, memory::find, control::find, warp::find, textures::find]
        .into_iter()
        .find_map(|find| find(mnemonic))
}

pub(super) fn exists(mnemonic: &str) -> bool {
    find(mnemonic).is_some() || OTHERS.split(' ').any(|other| other == mnemonic)
}
