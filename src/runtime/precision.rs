//! What may run on a device whose shaders compute in half floats, such as Mali-400.
//!
//! Such a device holds every whole number up to 2048 exactly. A pass is provably right there if it
//! computes with nothing else, and its textures are small enough to address.

use crate::error::{Error, Result};
use crate::info::DeviceInfo;
use crate::ir::{Kind, Range};
use crate::layout::Extent;
use crate::lower::Lowered;
use crate::scalar::{Op, Scalar};

const EXACT: Range = Range::new(-2048, 2048);

/// The longest texture side whose texel centres survive rounding, and the same for a power of two.
const MAX_SIDES: [usize; 2] = [256, 1024];

fn refusal(info: &DeviceInfo, need: &str) -> Error {
    Error::Unsupported(format!(
        "{} failed the self-test for 24-bit float precision, and this call {need}; such a device runs only \
         transfers and 8-bit integer work whose values stay within 2048",
        info.renderer
    ))
}

pub(super) fn check_graph(lowered: &Lowered, info: &DeviceInfo) -> Result<()> {
    let graph = &lowered.graph;
    // The floats that only scale a column or row into a sampling coordinate are judged by size.
    let mut values = vec![false; graph.len()];
    let mut todo = lowered.texels.concat();
    while let Some(val) = todo.pop() {
        if !std::mem::replace(&mut values[val.index()], true)
            && !matches!(graph.node(val).kind, Kind::Fetch { .. })
        {
            todo.extend(graph.operands(val));
        }
    }
    for &val in &lowered.live {
        let node = graph.node(val);
        if node.ty == Scalar::Float && values[val.index()] {
            return Err(refusal(info, "computes with floats"));
        }
        if node.ty.is_integer() && !node.range.within(EXACT) {
            return Err(refusal(info, "may compute integers beyond 2048"));
        }
        let is_inexact = match node.kind {
            Kind::Apply(Op::Div | Op::Rem | Op::FloatBits | Op::Whole, _) => node.ty.is_integer(),
            Kind::Apply(Op::Shl | Op::Shr, [_, count, _]) => graph.range(count).hi > 11,
            _ => false,
        };
        if is_inexact {
            return Err(refusal(info, "divides or shifts by more than it can do exactly"));
        }
    }
    Ok(())
}

pub(super) fn check_textures(mut extents: impl Iterator<Item = Extent>, info: &DeviceInfo) -> Result<()> {
    let is_addressable = |side: usize| side <= MAX_SIDES[usize::from(side.is_power_of_two())];
    match extents.find(|extent| !is_addressable(extent.width) || !is_addressable(extent.height)) {
        Some(Extent { width, height, .. }) => {
            Err(refusal(info, &format!("addresses {width} x {height} texels, more than it can tell apart")))
        }
        None => Ok(()),
    }
}
