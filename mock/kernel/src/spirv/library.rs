//! The functions that a module imports from the driver, and the other things that a work item asks of the host.

use std::sync::Arc;

use spirv::OpenclStd100Op as Std;

use super::Result;
use super::lower::{Expression, Lowering, Value};
use super::types::{Scalar, WIDE, WORD};
use super::words::take;
use crate::ir::{Fault, Op, Operand, Routine, Stream, Thread};
use crate::ops::Format;
use crate::ops::convert::Conversion;
use crate::ops::integer::Binary::Multiply;
use crate::ops::print::{self, Values};

/// A module may define it too, for drivers that do not. That version only leaves a note, which nothing reads by default.
const ASSERT: &str = "__devicelib_assert_fail";
/// The body that LLVM's translator gives it has a wrong flag. Drivers read SPIR-V with that translator, which passes it over.
const CHECKED_PRODUCT: &str = "spirv.llvm_umul_with_overflow_";

/// LLVM's intrinsics that are left as imports, by how their names start.
const INTRINSICS: [(&str, Std); 4] = [
    ("llvm.usub.sat.", Std::u_sub_sat),
    ("llvm.ssub.sat.", Std::s_sub_sat),
    ("llvm.uadd.sat.", Std::u_add_sat),
    ("llvm.sadd.sat.", Std::s_add_sat),
];

/// Whether a driver runs its own version of a function that a module defines.
pub(super) fn is_replaced(name: &str) -> bool {
    name == ASSERT || name.starts_with(CHECKED_PRODUCT)
}

/// Whether a module may import this with no other to define it. Most of these are not implemented.
pub(super) fn is_the_drivers(name: &str) -> bool {
    name == ASSERT
        || name.contains("__spirv_")
        || ["llvm.", "__builtin_IB_", "__builtin_spirv_"].iter().any(|start| name.starts_with(start))
}

impl Values for std::slice::Iter<'_, u64> {
    fn next(&mut self, _: &mut dyn Thread, _: usize) -> std::result::Result<u64, Fault> {
        Ok(Iterator::next(self).copied().unwrap_or(0))
    }
}

/// Takes the condition, the file, the line, the function, and the work item's global and local place.
fn fail(thread: &mut dyn Thread, sources: &[u64], _: &mut [u64]) -> std::result::Result<(), Fault> {
    let &[condition, file, line, function, x, y, z, a, b, c] = sources else { return Err(Fault::Assertion) };
    let [condition, file, function] = [condition, file, function]
        .map(|it| print::text(thread, it).map(|it| String::from_utf8_lossy(&it).into_owned()));
    let place = format!("global id: [{x},{y},{z}], local id: [{a},{b},{c}]");
    thread.print(
        Stream::Error,
        format!("{}:{}: {}: {place} Assertion `{}` failed\n", file?, line as u32, function?, condition?).as_bytes(),
    );
    Err(Fault::Assertion)
}

impl Lowering<'_> {
    pub(super) fn call_the_driver(&mut self, name: &str, it: Expression<'_>) -> Result<Value> {
        if let Some(&(_, same)) = INTRINSICS.iter().find(|(start, _)| name.starts_with(start)) {
            return self.opencl(same as u32, it);
        } else if name.starts_with(CHECKED_PRODUCT) {
            return self.checked_product(it.operands);
        } else if name != ASSERT {
            return Err(format!("a call to `{name}`, which is not linked"));
        }
        let sources = self.joined(it.operands)?;
        self.out.emit(Op::Service(Arc::new(fail)), &[], &sources);
        Ok(Value::new())
    }

    fn checked_product(&mut self, operands: &[u32]) -> Result<Value> {
        let of = self.element_of(take::<1>(operands)?[0])?;
        let overflows = Routine::scalar(move |a: u64, b: u64| Multiply.exactly(of.int(false), a, b) >> of.bits() != 0);
        let mut all = self.map(operands, |out, [a, b]| out.unsigned(Multiply, of, a, b))?;
        all.extend(self.map::<2>(operands, |out, both| out.compute(overflows.clone(), Scalar::Bool, &both))?);
        Ok(all)
    }

    pub(super) fn printf(&mut self, operands: &[u32]) -> Result<Operand> {
        let mut sources = vec![self.scalar(take::<1>(operands)?[0])?];
        for &id in &operands[1..] {
            let value = self.scalar(id).map_err(|_| "a `printf` of a vector")?;
            sources.push(match self.element_of(id)? {
                Scalar::Float(format) => {
                    self.out.compute(Conversion::plain(format, Format::F64).routine(), WIDE, &[value])
                }
                integer => self.out.resize(integer, WIDE, false, value),
            });
        }
        let print = |thread: &mut dyn Thread, sources: &[u64], _: &mut [u64]| {
            print::print(thread, sources[0], &mut sources[1..].iter()).map(drop)
        };
        Ok(self.out.value(Op::Service(Arc::new(print)), WORD, &sources))
    }

    pub(super) fn unreachable(&mut self) {
        let reach = |thread: &mut dyn Thread, _: &[u64], _: &mut [u64]| {
            thread.report("reaches code that the compiler took to be unreachable".into());
            Err(Fault::IllegalInstruction)
        };
        self.out.emit(Op::Service(Arc::new(reach)), &[], &[]);
        self.out.emit(Op::Exit, &[], &[]);
    }
}
