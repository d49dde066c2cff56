//! Splits a stencil's target into an interior, whose shader needs no border tests, and a rim.
//!
//! Without those tests the lanes of a texel read neighbouring columns, and share their fetches.

use crate::layout::{Layout, Rect};
use crate::shape::{MAX_RANK, Shape};

/// Below this many texels, the extra draws cost more than the tests.
const MIN_SPLIT_TEXELS: usize = 512;

/// Rectangles that cover the target, each with its bits for [`Pass::interior`](crate::pass::Pass).
/// `margins` counts axes from the last.
pub(super) fn regions(shape: &Shape, layout: &Layout, margins: &[usize; MAX_RANK]) -> Vec<(Rect, u8)> {
    let whole = layout.extent().whole();
    let rank = shape.rank();
    if margins[..rank].iter().all(|&margin| margin == 0) || whole.width * whole.height < MIN_SPLIT_TEXELS {
        return vec![(whole, 0)];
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
    let (mut left, mut right, mut axes) = (0, whole.width, 1);
    if let Some(axis) = (1..rank).rfind(|&axis| shape[axis] * stride(axis) == layout.pitch) {
        let ((first, end), lanes, span) = (inside(axis), layout.packing.lanes(), layout.packing.span());
        (left, axes) = (first.div_ceil(lanes) * span, axes | 1 << axis);
        right = if end == layout.pitch { whole.width } else { end / lanes * span };
    }
    if left >= right || bottom >= top {
        return vec![(whole, 0)];
    }
    let rect =
        |x: usize, y: usize, right: usize, top: usize| Rect { x, y, width: right - x, height: top - y };
    let rim = [
        rect(0, 0, whole.width, bottom),
        rect(0, top, whole.width, whole.height),
        rect(0, bottom, left, top),
        rect(right, bottom, whole.width, top),
    ];
    let rim = rim.into_iter().filter(|rect| rect.width > 0 && rect.height > 0).map(|rect| (rect, 0));
    [(rect(left, bottom, right, top), axes)].into_iter().chain(rim).collect()
}
