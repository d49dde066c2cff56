//! The CPU's view of a grid, with scipy.ndimage's borders.

use glarray::Border;

use super::{coordinates, flat_index};

pub const BORDERS: [Border; 5] =
    [Border::Clamp, Border::Wrap, Border::Reflect, Border::Mirror, Border::Constant(3.0)];

/// The coordinate that `at` stands for, found by folding it back one reflection at a time.
fn resolve(mut at: isize, length: isize, border: Border) -> Option<usize> {
    while !(0..length).contains(&at) {
        at = match (border, at < 0) {
            (Border::Clamp, _) => at.clamp(0, length - 1),
            (Border::Wrap, _) => at.rem_euclid(length),
            (Border::Reflect, true) => -at - 1,
            (Border::Reflect, false) => 2 * length - 1 - at,
            (Border::Mirror, _) if length == 1 => 0,
            (Border::Mirror, true) => -at,
            (Border::Mirror, false) => 2 * length - 2 - at,
            _ => return None,
        };
    }
    Some(at as usize)
}

/// The flat index that is `offsets` away from `index`, or `None` where a constant stands in.
pub fn neighbour(index: usize, offsets: &[isize], shape: &[usize], border: Border) -> Option<usize> {
    let place = coordinates(index, shape).into_iter().zip(offsets).zip(shape);
    let place: Option<Vec<usize>> =
        place.map(|((at, offset), &length)| resolve(at as isize + offset, length as isize, border)).collect();
    Some(flat_index(&place?, shape))
}

/// scipy.ndimage.correlate, in `f64`.
pub fn correlate(
    data: &[f64],
    shape: &[usize],
    weights: &[f64],
    filter: &[usize],
    border: Border,
) -> Vec<f64> {
    let outside = if let Border::Constant(value) = border { value } else { 0.0 };
    let offsets = |k: usize| {
        coordinates(k, filter)
            .iter()
            .zip(filter)
            .map(|(&at, length)| at as isize - (length / 2) as isize)
            .collect()
    };
    let taps: Vec<(Vec<isize>, f64)> =
        (0..weights.len()).filter(|&k| weights[k] != 0.0).map(|k| (offsets(k), weights[k])).collect();
    let at = |index: usize, offsets: &[isize]| {
        neighbour(index, offsets, shape, border).map_or(outside, |index| data[index])
    };
    (0..data.len())
        .map(|index| taps.iter().map(|(offsets, weight)| weight * at(index, offsets)).sum())
        .collect()
}
