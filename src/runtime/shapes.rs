//! The shape of a user's call, and whether its reads suit its arrays.

use super::Job;
use crate::error::{Error, Result};
use crate::lang::Reads;
use crate::shape::Shape;

impl Job {
    pub(super) fn result_shape(&self, operation: &'static str, given: Option<Shape>) -> Result<Shape> {
        let is_positional = |reads: &Reads| reads.in_place || reads.as_neighbour;
        // With nothing else to go by, an array that is passed but never read gives its shape.
        let uses_unread = given.is_none() && !self.arrays().any(|(.., reads)| is_positional(reads));
        let shaping = || {
            self.arrays()
                .filter(|(.., reads)| if uses_unread { !reads.by_index } else { is_positional(reads) })
        };
        let mismatch = |problem: String| {
            let shapes: Vec<String> =
                shaping().map(|(array, name, _)| format!("`{name}` is {:?}", array.shape)).collect();
            Error::shape(operation, format!("{problem}: {}", shapes.join(", ")))
        };
        let mut shape = given;
        for (array, ..) in shaping() {
            let joined =
                shape.map_or(Some(Ok(array.shape)), |shape| shape.broadcast(&array.shape)).transpose()?;
            if let Some(given) = given.filter(|&given| joined != Some(given)) {
                return Err(mismatch(format!(
                    "the arguments do not broadcast to the result's shape {given:?}"
                )));
            }
            shape = Some(joined.ok_or_else(|| mismatch("the shapes do not broadcast together".into()))?);
        }
        shape.ok_or_else(|| {
            Error::shape(operation, "no array is read in place, so set the result's shape with `.shape(..)`")
        })
    }

    pub(super) fn check_reads(&self, operation: &'static str) -> Result<()> {
        let code = &self.study.code;
        for (array, name, reads) in self.arrays() {
            let (shape, rank) = (array.shape, array.shape.rank());
            if let Some(&(given, span)) = reads.ranks.iter().find(|required| required.0 != rank) {
                let message = format!("`{name}` has shape {shape:?}, but this read gives {given} index(es)");
                let hint = format!(
                    "give one for each of its {rank} axes, or read by flat index with `{name}.at(j)`"
                );
                return Err(code.source.error(span.fault(message, hint)));
            }
            if reads.by_index && array.len() == 0 && self.shape.count() > 0 {
                return Err(Error::shape(
                    operation,
                    format!("`{name}` is read by index, but its shape {shape:?} is empty"),
                ));
            }
            if reads.by_index || reads.as_neighbour {
                self.border.map(|border| border.fill(array.element())).transpose()?;
            }
        }
        if let Some((axis, span)) = code.usage.highest_axis.filter(|highest| highest.0 >= self.shape.rank()) {
            let message = format!("the result has shape {:?}, so it has no axis {axis}", self.shape);
            return Err(code.source.error(span.fault(message, "axes are counted from 0")));
        }
        Ok(())
    }
}
