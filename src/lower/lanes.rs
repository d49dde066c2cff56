//! One value for each element that an invocation computes.

use std::ops::Deref;

use crate::ir::{Graph, Val};
use crate::layout::MAX_LANES;
use crate::pass::MAX_BLOCK_TEXELS;

const CAPACITY: usize = MAX_LANES * MAX_BLOCK_TEXELS;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Lanes {
    /// Entries past `count` repeat the first, so that equal lanes compare equal.
    vals: [Val; CAPACITY],
    count: usize,
}

impl Lanes {
    #[inline(never)]
    pub fn splat(count: usize, val: Val) -> Self {
        Self { vals: [val; CAPACITY], count }
    }

    pub fn from_fn(count: usize, mut lane: impl FnMut(usize) -> Val) -> Self {
        Self::filled(count, &mut lane)
    }

    /// One copy of this loop, rather than one for each use, keeps users' programs small.
    #[inline(never)]
    fn filled(count: usize, lane: &mut dyn FnMut(usize) -> Val) -> Self {
        let mut lanes = Self::splat(count, lane(0));
        for index in 1..count {
            lanes.vals[index] = lane(index);
        }
        lanes
    }

    /// Regroups a list of values for each lane into the lanes of each value.
    pub fn transpose(per_lane: &[Vec<Val>]) -> Vec<Self> {
        (0..per_lane[0].len()).map(|k| Self::from_fn(per_lane.len(), |lane| per_lane[lane][k])).collect()
    }

    pub fn map(self, mut f: impl FnMut(Val) -> Val) -> Self {
        Self::from_fn(self.count, |lane| f(self[lane]))
    }

    pub fn zip(self, other: Self, mut f: impl FnMut(Val, Val) -> Val) -> Self {
        Self::from_fn(self.count, |lane| f(self[lane], other[lane]))
    }

    pub fn and(self, g: &mut Graph, other: Self) -> Self {
        self.zip(other, |a, b| g.and(a, b))
    }

    pub fn or(self, g: &mut Graph, other: Self) -> Self {
        self.zip(other, |a, b| g.or(a, b))
    }

    pub fn and_not(self, g: &mut Graph, other: Self) -> Self {
        let inverse = other.map(|val| g.not(val));
        self.and(g, inverse)
    }

    pub fn select(self, g: &mut Graph, yes: Self, no: Self) -> Self {
        Self::from_fn(self.count, |lane| g.select(self[lane], yes[lane], no[lane]))
    }

    pub fn is_uniform(&self) -> bool {
        self.iter().all(|&val| val == self[0])
    }

    pub fn is_never(&self, g: &Graph) -> bool {
        self.iter().all(|&val| g.value(val) == Some(0))
    }
}

impl Deref for Lanes {
    type Target = [Val];

    fn deref(&self) -> &[Val] {
        &self.vals[..self.count]
    }
}
