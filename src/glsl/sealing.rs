//! Which integers `Es2` must hide from the driver's algebra.

use super::es2::is_wide;
use crate::ir::{Kind, Val};
use crate::lower::Lowered;
use crate::scalar::{Op, Scalar};

/// Drivers reorder float sums. That is harmless while the magnitudes of all the terms add up to a
/// number that a float holds. Where they may not, a value whose terms cancel has to be sealed.
pub(super) fn sealed_values(lowered: &Lowered) -> Vec<bool> {
    /// Leaves room for the terms that library functions add.
    const SAFE_TOTAL: i64 = 1 << 23;
    let graph = &lowered.graph;
    let (mut is_sealed, mut totals) = (vec![false; graph.len()], vec![0i64; graph.len()]);
    for &val in &lowered.live {
        let magnitude = |val: Val| graph.range(val).magnitude();
        let is_narrow = |val: Val| graph.ty(val).is_integer() && !is_wide(graph, val);
        totals[val.index()] = magnitude(val);
        let Kind::Apply(op, operands) = graph.node(val).kind else { continue };
        let total = |totals: &[i64]| {
            let [a, b, c] = operands.map(|operand| totals[operand.index()]);
            match op {
                _ if !is_narrow(val) || !operands.into_iter().all(is_narrow) => None,
                Op::Assume | Op::Join
                    if operands.iter().all(|&each| totals[each.index()] == magnitude(each)) =>
                {
                    None
                }
                Op::Neg | Op::Assume | Op::Convert(_) => Some(a),
                Op::Add | Op::Sub => Some(a.saturating_add(b)),
                Op::Not | Op::And | Op::Or | Op::Xor => Some(a.saturating_add(b).saturating_mul(3)),
                Op::Mul => Some(a.saturating_mul(b)),
                Op::Shl => Some(a.saturating_mul(1 << magnitude(operands[1]).min(31))),
                Op::Join => Some(a.saturating_mul(b).saturating_add(c)),
                Op::Halves => Some(b.saturating_mul(1 << 16).saturating_add(a)),
                _ => None,
            }
        };
        let narrow_operands = || operands[..op.arity()].iter().copied().filter(|&operand| is_narrow(operand));
        let compared =
            narrow_operands().fold(0i64, |sum, operand| sum.saturating_add(totals[operand.index()]));
        // A float is free to be large, whatever it is later added to.
        let leaves_integers = op == Op::Convert(Scalar::Float);
        if total(&totals).unwrap_or(compared) > SAFE_TOTAL || leaves_integers {
            for operand in narrow_operands() {
                is_sealed[operand.index()] |= totals[operand.index()] > magnitude(operand);
                totals[operand.index()] = magnitude(operand);
            }
        }
        totals[val.index()] = total(&totals).unwrap_or(0).max(magnitude(val));
    }
    is_sealed
}
