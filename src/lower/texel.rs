//! Between a texel's channels and the stored form of the elements in it.
//!
//! A slot is one component's bits, as an unsigned number. In RGBA8, a wide slot spans several
//! channels, lowest byte first, which is how the host holds it.

use super::lanes::Lanes;
use crate::element::Component;
use crate::ir::{Graph, Range, Val};
use crate::layout::{Format, Packing};
use crate::scalar::{Op, Scalar};

pub(super) fn stored_range(component: Component) -> Range {
    let full = Range::full(component.stored());
    component.narrow_range().map_or(full, |(lo, hi)| Range::new(lo.into(), hi.into()))
}

pub(super) fn fetch(g: &mut Graph, format: Format, sampler: usize, at: [Val; 2], layer: Option<Val>) -> Val {
    let (ty, range) = match format {
        Format::Rgba32ui => (Scalar::Uint, Range::full(Scalar::Uint)),
        Format::Rgba32f => (Scalar::Float, Range::full(Scalar::Float)),
        Format::Rgba16ui => (Scalar::Uint, Range::new(0, 0xffff)),
        Format::Rgba8 => (Scalar::Int, Range::new(0, 0xff)),
    };
    g.fetch(sampler, at, layer, ty, range)
}

pub(super) fn slots(g: &mut Graph, packing: Packing, channels: [Val; 4]) -> Vec<Val> {
    match packing.format {
        Format::Rgba32ui => channels.to_vec(),
        Format::Rgba32f => channels.map(|channel| g.apply(Op::FloatBits, &[channel])).to_vec(),
        Format::Rgba16ui => channels.map(|channel| g.convert(channel, Scalar::Int)).to_vec(),
        Format::Rgba8 => {
            let bytes = channels;
            let halves = [0, 2].map(|low| {
                let high = g.with_int(Op::Mul, bytes[low + 1], 0x100);
                g.apply(Op::Add, &[high, bytes[low]])
            });
            match packing.slots() {
                4 => bytes.to_vec(),
                2 => halves.to_vec(),
                _ => vec![g.apply(Op::Halves, &halves)],
            }
        }
    }
}

/// The number of values that a narrow signed component has.
fn signed_modulus(component: Component) -> Option<i64> {
    matches!(component, Component::I8 | Component::I16).then(|| 1 << (8 * component.bytes()))
}

pub(super) fn stored_form(g: &mut Graph, component: Component, slot: Val) -> Val {
    let Some(modulus) = signed_modulus(component) else {
        return g.convert(slot, component.stored());
    };
    let (is_positive, negative) =
        (g.with_int(Op::Less, slot, modulus / 2), g.with_int(Op::Sub, slot, modulus));
    let value = g.select(is_positive, slot, negative);
    g.assume(value, stored_range(component))
}

fn slot(g: &mut Graph, component: Component, stored: Val) -> Val {
    match signed_modulus(component) {
        Some(modulus) => g.with_int(Op::And, stored, modulus - 1),
        None => g.convert(stored, if component.bytes() == 4 { Scalar::Uint } else { Scalar::Int }),
    }
}

/// The channels of the texel whose elements start at `first_lane`, or of one `part` of an element
/// that spans several.
pub(super) fn encode(
    g: &mut Graph,
    packing: Packing,
    components: &[Lanes],
    first_lane: usize,
    part: Val,
) -> [Val; 4] {
    let in_order =
        (0..packing.lanes()).flat_map(|lane| components.iter().map(move |lanes| lanes[first_lane + lane]));
    let mut slots: Vec<Val> = in_order.map(|stored| slot(g, packing.element.component, stored)).collect();
    if packing.span() > 1 {
        slots = vec![choose_bits(g, part, &slots)];
    }
    while slots.len() < 4 {
        let bits = 16 / slots.len() as i64;
        let mut halve = |whole: Val| {
            [g.with_int(Op::And, whole, (1 << bits) - 1), g.with_int(Op::Shr, whole, bits)]
                .map(|half| g.convert(half, Scalar::Int))
        };
        slots = slots.into_iter().flat_map(&mut halve).collect();
    }
    [0, 1, 2, 3].map(|channel| match packing.format {
        Format::Rgba8 => slots[channel],
        Format::Rgba16ui | Format::Rgba32ui => g.convert(slots[channel], Scalar::Uint),
        Format::Rgba32f => g.apply(Op::FromBits, &[slots[channel]]),
    })
}

/// Chooses among floats before taking their bits, which is costly on the one tier that needs this.
fn choose_bits(g: &mut Graph, index: Val, options: &[Val]) -> Val {
    let floats: Option<Vec<Val>> =
        options.iter().map(|&bits| Some(g.applies(bits, Op::FloatBits)?[0])).collect();
    let chosen = g.choose(index, floats.as_deref().unwrap_or(options));
    if floats.is_some() { g.apply(Op::FloatBits, &[chosen]) } else { chosen }
}
