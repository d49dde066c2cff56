//! Sorting by comparisons alone, which needs no scattered writes: a bitonic network, or for a small
//! array, where the number of passes is the cost, each element against every other.

use crate::element::Stored;
use crate::error::Result;
use crate::lang::Source;
use crate::runtime::{Argument, Array, Job};

/// As in the shaders.
const QUAD: usize = 4;
/// The most pairs of elements for which two long passes beat the network's many.
const MAX_PAIRS: usize = 1 << 20;
/// The network sorts rows up to this long in two passes too.
const SHORT_ROW: usize = 2 * QUAD;

type Substitutions = [(&'static str, &'static str)];

/// Sorts the rows of an array with two axes: scalars by value, or pairs by both parts.
pub(super) fn sort_rows(rows: Array) -> Result<Array> {
    let (element, length) = (rows.element(), rows.shape[1]);
    let is_after =
        if element.width == 2 { "a.x > b.x || (a.x == b.x && a.y > b.y)" } else { "_order(a) > _order(b)" };
    let substitutions = [("IS_AFTER", is_after), ("ELEMENT", element.value().name())];
    let fits_a_page = 2 * rows.len() <= rows.device().info.max_texture_size.pow(2);
    match length > SHORT_ROW && rows.len().saturating_mul(length) <= MAX_PAIRS && fits_a_page {
        true => by_ranks(&rows.evaluated()?, &substitutions),
        false => by_network(rows, &substitutions),
    }
}

fn by_ranks(rows: &Array, substitutions: &Substitutions) -> Result<Array> {
    let (device, shape) = (rows.device(), rows.shape);
    let mut args = vec![
        ("x", rows.into()),
        ("length", Argument::Count(shape[1])),
        ("quads", Argument::Count(shape[1].div_ceil(QUAD))),
    ];
    let source = Source::internal(include_str!("../../shaders/rank.glsl"), substitutions);
    let ranks = Job::internal(device, source, args.clone(), shape, u16::TYPE)?.defer(device)?.evaluated()?;
    args.push(("ranks", (&ranks).into()));
    let source = include_str!("../../shaders/ranked.glsl").into();
    Job::moving(device, source, args, shape, rows.element())?.defer(device)?.evaluated()
}

fn by_network(mut rows: Array, substitutions: &Substitutions) -> Result<Array> {
    let (element, shape) = (rows.element(), rows.shape);
    // Each stage merges runs into ones twice as long, in spans of quads from `run` down to two.
    let runs = (1..=shape[1].div_ceil(QUAD).next_power_of_two().ilog2()).map(|stage| 1usize << stage);
    let merges = runs.flat_map(|run| (1..=run.ilog2()).rev().map(move |step| (run, 1usize << step)));
    for (run, span) in [(1, 1)].into_iter().chain(merges) {
        let flag = |value: bool| Argument::Fixed(value.into());
        let args = vec![
            ("x", (&rows).into()),
            ("length", Argument::Count(shape[1])),
            ("span", Argument::Size(span)),
            ("starts", flag(run == 1)),
            ("mirrors", flag(span == run)),
            ("finishes", flag(span <= 2)),
        ];
        let source = Source::internal(include_str!("../../shaders/sort.glsl"), substitutions);
        rows =
            Job::internal(rows.device(), source, args, shape, element)?.defer(rows.device())?.evaluated()?;
    }
    Ok(rows)
}
