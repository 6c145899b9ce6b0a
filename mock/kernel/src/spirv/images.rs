//! Images and samplers. An image is its handle, and a sampled image is that plus the bits of a sampler.

use std::sync::Arc;

use smallvec::smallvec;
use spirv::Op;

use super::lower::{Expression, Lowering, Value};
use super::types::{Scalar, WIDE};
use super::words::take;
use super::{Id, Result};
use crate::ir::{self, Operand, Service, Thread};
use crate::ops::image::{self, Sampler};
use crate::ops::integer::Binary;

impl Lowering<'_> {
    /// An image and its coordinates. A fourth of those means nothing.
    fn place(&mut self, image: Id, coordinates: Id) -> Result<Value> {
        Ok([self.scalar(image)?].into_iter().chain(self.words(coordinates)?.into_iter().take(3)).collect())
    }

    fn words(&mut self, id: Id) -> Result<Value> {
        if self.element_of(id)?.bits() == 32 {
            self.value(id)
        } else {
            Err("an image with values of other than 32 bits".into())
        }
    }

    fn ask(&mut self, ty: Id, sources: &[Operand], service: impl Service + 'static) -> Result<Value> {
        let results = self.registers(ty)?;
        self.out.emit(ir::Op::Service(Arc::new(service)), &results, sources);
        Ok(results.into_iter().map(Operand::from).collect())
    }

    pub(super) fn image(&mut self, Expression { op, ty, operands, .. }: Expression<'_>) -> Result<Option<Value>> {
        Ok(Some(match op {
            Op::SampledImage => {
                self.map(operands, |out, [image, sampler]| out.unsigned(Binary::Or, WIDE, image, sampler))?
            }
            Op::Image => self.map(operands, |out, [both]| {
                out.unsigned(Binary::And, WIDE, both, Operand::Constant(!Sampler::BITS))
            })?,
            Op::ImageRead | Op::ImageSampleExplicitLod if self.unit().element(ty)?.bits() == 32 => {
                let [image, coordinates] = take(operands)?;
                let (has_floats, sources) =
                    (matches!(self.element_of(coordinates)?, Scalar::Float(_)), self.place(image, coordinates)?);
                self.ask(ty, &sources, move |thread: &mut dyn Thread, sources: &[u64], results: &mut [u64]| {
                    let words = image::read(thread, sources[0], &sources[1..], has_floats)?;
                    results.iter_mut().zip(words).for_each(|(result, word)| *result = word.into());
                    Ok(())
                })?
            }
            Op::ImageQuerySize | Op::ImageQuerySizeLod => {
                let sources: Value = smallvec![self.scalar(take::<1>(operands)?[0])?];
                self.ask(ty, &sources, |thread: &mut dyn Thread, sources: &[u64], results: &mut [u64]| {
                    results
                        .iter_mut()
                        .zip(image::extent(thread, sources[0])?)
                        .for_each(|(result, side)| *result = side);
                    Ok(())
                })?
            }
            _ => return Ok(None),
        }))
    }

    pub(super) fn write_image(&mut self, [image, coordinates, pixel]: [Id; 3]) -> Result<()> {
        let (place, pixel) = (self.place(image, coordinates)?, self.words(pixel)?);
        let count = place.len();
        let write = move |thread: &mut dyn Thread, sources: &[u64], _: &mut [u64]| {
            image::write(thread, sources[0], &sources[1..count], &sources[count..])
        };
        self.out.emit(ir::Op::Service(Arc::new(write)), &[], &[&place[..], &pixel].concat());
        Ok(())
    }
}
