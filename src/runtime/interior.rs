//! Divides a pass's target into regions. A stencil's has an interior, whose shader needs no border
//! tests, and a rim. Without those tests the lanes of a texel read neighbouring columns, and share
//! their fetches.

use smallvec::{SmallVec, smallvec};

use super::Job;
use crate::layout::{Layout, Rect};
use crate::shape::MAX_RANK;

/// Below this many texels, the extra draws cost more than the tests.
const MIN_SPLIT_TEXELS: usize = 512;

/// Texels of the interior that one invocation of a dispatch computes, sharing what they read.
const INTERIOR_TEXELS: usize = 4;
/// Costlier texels are computed one at a time, or their shaders would be slow to compile.
const MAX_BLOCKED_COST: u64 = 1200;

/// The rim is thin one way or the other, so the usual wide work group would be mostly idle.
const RIM_GROUP: [usize; 2] = [8, 8];

/// Part of a target, with the fields of its [`Pass`](crate::pass::Pass) that differ by part.
pub(super) struct Region {
    pub rect: Rect,
    pub interior: u8,
    pub block: [usize; 2],
    pub group: Option<[usize; 2]>,
}

/// Regions that cover the target. `margins` counts axes from the last.
pub(super) fn regions(
    job: &Job,
    layout: &Layout,
    margins: &[usize; MAX_RANK],
    group: Option<[usize; 2]>,
) -> SmallVec<[Region; 1]> {
    let (shape, rank, whole) = (&job.shape, job.shape.rank(), layout.whole());
    let block = if group.is_some() && (job.block[1] == 1 || shape.last() == Some(&layout.pitch)) {
        job.block
    } else {
        [1, 1]
    };
    let undivided = || smallvec![Region { rect: whole, interior: 0, block, group }];
    if margins[..rank].iter().all(|&margin| margin == 0) || whole.width * whole.height < MIN_SPLIT_TEXELS {
        return undivided();
    }
    let stride = |axis: usize| shape[axis + 1..].iter().product::<usize>();
    // The elements of an axis's block, from the first to the end, that are off its margins.
    let inside = |axis: usize| {
        let margin = margins[rank - 1 - axis].min(shape[axis]);
        (margin * stride(axis), (shape[axis] - margin) * stride(axis))
    };
    // The first axis bounds a range of rows. The axis that fills a row, if any, bounds columns.
    let (first, end) = inside(0);
    let (bottom, top) =
        (first.div_ceil(layout.pitch), if end == layout.len { whole.height } else { end / layout.pitch });
    let (lanes, span) = (layout.packing.lanes(), layout.packing.span());
    let (mut left, mut right, mut axes) = (0, whole.width, 1);
    if let Some(axis) = (1..rank).rfind(|&axis| shape[axis] * stride(axis) == layout.pitch) {
        let (first, end) = inside(axis);
        (left, axes) = (first.div_ceil(lanes) * span, axes | 1 << axis);
        right = if end == layout.pitch { whole.width } else { end / lanes * span };
    }
    let interior_block =
        match group.filter(|_| axes == 0b11 && job.footprint.cost <= MAX_BLOCKED_COST / lanes as u64) {
            Some(_) if margins[rank - 1] > 0 => [1, INTERIOR_TEXELS],
            // Along a row, the lanes of a texel already share their reads, if it has several.
            Some(_) if lanes == 1 => [INTERIOR_TEXELS, 1],
            _ => [1, 1],
        };
    let (left, bottom) =
        (left.next_multiple_of(interior_block[0]), bottom.next_multiple_of(interior_block[1]));
    if left >= right || bottom >= top {
        return undivided();
    }
    let rect =
        |x: usize, y: usize, right: usize, top: usize| Rect { x, y, width: right - x, height: top - y };
    let rim = [
        rect(0, 0, whole.width, bottom),
        rect(0, top, whole.width, whole.height),
        rect(0, bottom, left, top),
        rect(right, bottom, whole.width, top),
    ];
    let rim = rim.into_iter().filter(|rect| rect.width > 0 && rect.height > 0);
    let rim = rim.map(|rect| Region { rect, interior: 0, block: [1, 1], group: group.and(Some(RIM_GROUP)) });
    [Region { rect: rect(left, bottom, right, top), interior: axes, block: interior_block, group }]
        .into_iter()
        .chain(rim)
        .collect()
}
