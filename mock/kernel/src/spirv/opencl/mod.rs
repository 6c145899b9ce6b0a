//! The extended instructions of `OpenCL.std`.

mod float;
mod integer;
mod vectors;

use smallvec::smallvec;
use spirv::OpenclStd100Op as Std;

use super::Result;
use super::lower::{Expression, Lowering, Value};

impl Lowering<'_> {
    pub(super) fn opencl(&mut self, number: u32, it: Expression<'_>) -> Result<Value> {
        match Std::from_u32(number).ok_or_else(|| format!("the instruction {number} of `OpenCL.std`"))? {
            Std::printf => Ok(smallvec![self.printf(it.operands)?]),
            Std::prefetch => Ok(Value::new()),
            name => {
                let families = [Self::of_vectors, Self::of_integers, Self::of_floats];
                let value = families.into_iter().find_map(|family| family(self, name, it).transpose());
                value.unwrap_or_else(|| Err(format!("the function `{name:?}`")))
            }
        }
    }
}
