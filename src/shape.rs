//! Array shapes and NumPy's broadcasting rule.

use std::{fmt, ops::Deref};

use crate::error::{Error, Result};

/// The most axes that an array can have.
pub(crate) const MAX_RANK: usize = 6;

/// The most elements in an array or along an axis. Indices, and their sums, then fit an `int`.
pub(crate) const MAX_LEN: usize = 1 << 30;

/// The lengths of a row-major array's axes, known to be within the limits.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Shape {
    dims: [usize; MAX_RANK],
    rank: usize,
}

impl Shape {
    /// The shape of a single element.
    pub const SCALAR: Self = Self { dims: [0; MAX_RANK], rank: 0 };

    pub fn new(dims: &[usize]) -> Result<Self> {
        let rank = dims.len();
        if rank > MAX_RANK {
            return Err(Error::Limit(format!("a shape has {rank} axes; the limit is {MAX_RANK}")));
        }
        // Zero-length axes count as one, so that no product of some of the axes can overflow.
        let extent = dims.iter().fold(1usize, |len, &dim| len.saturating_mul(dim.max(1)));
        if extent > MAX_LEN {
            return Err(Error::Limit(format!(
                "shape {dims:?} is too large; the limit is {MAX_LEN} elements"
            )));
        }
        let mut shape = Self { dims: [0; MAX_RANK], rank };
        shape.dims[..rank].copy_from_slice(dims);
        Ok(shape)
    }

    pub fn rank(&self) -> usize {
        self.rank
    }

    /// The number of elements.
    pub fn count(&self) -> usize {
        self.iter().product()
    }

    /// Checks that `operation` was given as many elements as the shape holds.
    pub fn check_holds(&self, operation: &'static str, given: usize) -> Result<()> {
        match self.count() {
            count if count == given => Ok(()),
            count => {
                Err(Error::shape(operation, format!("shape {self:?} holds {count} elements, not {given}")))
            }
        }
    }

    pub fn check_axis(&self, operation: &'static str, axis: usize) -> Result<()> {
        if axis >= self.rank {
            return Err(Error::shape(
                operation,
                format!("shape {self:?} has no axis {axis}; axes are counted from 0"),
            ));
        }
        Ok(())
    }

    /// The same elements as three axes: those before `axis`, it, and those after.
    pub fn around(&self, axis: usize) -> [usize; 3] {
        [self[..axis].iter().product(), self[axis], self[axis + 1..].iter().product()]
    }

    pub fn without_axis(&self, axis: usize) -> Result<Self> {
        Self::new(&[&self[..axis], &self[axis + 1..]].concat())
    }

    /// This shape with another length along one axis.
    pub fn with_axis(&self, axis: usize, length: usize) -> Result<Self> {
        let mut dims = self.dims;
        dims[axis] = length;
        Self::new(&dims[..self.rank])
    }

    /// The shape that both stretch to, or `None` if they do not match.
    pub fn broadcast(&self, other: &Self) -> Option<Result<Self>> {
        let (long, short) = if self.rank >= other.rank { (self, other) } else { (other, self) };
        let mut dims = long.dims;
        for (dim, &theirs) in dims[long.rank - short.rank..].iter_mut().zip(short.iter()) {
            if *dim == 1 {
                *dim = theirs;
            } else if theirs != 1 && theirs != *dim {
                return None;
            }
        }
        Some(Self::new(&dims[..long.rank]))
    }
}

impl Deref for Shape {
    type Target = [usize];

    fn deref(&self) -> &[usize] {
        &self.dims[..self.rank]
    }
}

impl fmt::Debug for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.deref().fmt(f)
    }
}
