//! GLSL ES 1.00 within its Appendix A, which has floats and little else.
//!
//! An integer whose range fits a float's 24 bits is held as that float. Any other is wide: a
//! `vec2` of its low and high 16 bits, worked on by the functions in `shaders/es2/`.

use super::sealing::sealed_values;
use super::{Dialect, Printer, Shader, Slot, UNIFORMS};
use super::{channel, common_operation, float_literal, library, sampler_name, unorm_texel};
use crate::ir::{Graph, Kind, Range, Val};
use crate::lower::Lowered;
use crate::scalar::{Op, Scalar};

struct Es2 {
    /// Whether each value is hidden from the driver's algebra; see [`sealed_values`].
    is_sealed: Vec<bool>,
}

pub(super) fn print(lowered: &Lowered) -> Shader {
    // The library calls these `ONE`, `INFINITY` and `NAN`.
    let reserved = [1.0, f32::INFINITY, f32::NAN].map(|value| Slot::Hidden(value.to_bits()));
    let printer = Printer::run(lowered, &Es2 { is_sealed: sealed_values(lowered) }, &reserved);
    let channels = lowered.texels[0].map(|val| printer.name(val)).join(", ");
    // `gl_FragCoord` is mediump, and so is arithmetic on it, until it is copied whole.
    let main = format!(
        "void main() {{\n    vec4 centre = gl_FragCoord;\n    vec2 p = floor(centre.xy);\n{}    gl_FragColor = {};\n}}\n",
        printer.body,
        unorm_texel(&channels),
    );
    let mut source =
        [include_str!("../../shaders/es2/precision.glsl"), include_str!("../../shaders/es2/header.glsl")]
            .concat();
    source += &format!("uniform vec4 {UNIFORMS}[{}];\n", printer.slots.len() / 4);
    for unit in 0..printer.units.len() {
        source += &format!("uniform sampler2D {};\n", sampler_name(unit));
    }
    source += &library::needed_by(&main);
    source += &main;
    Shader { source, units: printer.samplers(), slots: printer.slots }
}

pub(super) fn is_wide(graph: &Graph, val: Val) -> bool {
    graph.ty(val).is_integer() && !graph.range(val).within(Range::OF_FLOAT)
}

fn wide_literal(bits: u32) -> String {
    format!("vec2({}.0, {}.0)", bits & 0xffff, bits >> 16)
}

/// The suffix of the library function for integers of this type.
fn signedness(ty: Scalar) -> &'static str {
    if ty == Scalar::Int { "signed" } else { "unsigned" }
}

/// An integer in the wide form.
fn wide(printer: &Printer, val: Val) -> String {
    let (graph, name) = (printer.graph, printer.name(val));
    match graph.bits(val) {
        Some(bits) => wide_literal(bits),
        None if is_wide(graph, val) => name.to_owned(),
        None if graph.range(val).within(Range::new(0, 0xffff)) => format!("vec2({name}, 0.0)"),
        None => format!("widen({name})"),
    }
}

impl Dialect for Es2 {
    fn type_of(&self, graph: &Graph, val: Val) -> &'static str {
        match graph.ty(val) {
            _ if matches!(graph.node(val).kind, Kind::Fetch { .. }) => "vec4",
            Scalar::Bool => "bool",
            _ if is_wide(graph, val) => "vec2",
            _ => "float",
        }
    }

    fn constant(&self, graph: &Graph, val: Val, bits: u32) -> String {
        match (graph.ty(val), f32::from_bits(bits)) {
            (Scalar::Bool, _) => (bits == 1).to_string(),
            (Scalar::Float, value) if value.is_nan() => "NAN".to_owned(),
            (Scalar::Float, f32::INFINITY) => "INFINITY".to_owned(),
            (Scalar::Float, f32::NEG_INFINITY) => "(-INFINITY)".to_owned(),
            (Scalar::Float, value) => float_literal(value),
            _ if is_wide(graph, val) => wide_literal(bits),
            _ => float_literal(graph.range(val).lo as f32),
        }
    }

    fn expression(&self, printer: &mut Printer, val: Val) -> String {
        let node = printer.graph.node(val);
        match node.kind {
            Kind::Uniform(word) => match node.ty {
                Scalar::Float => printer.slot(Slot::Bits(word)),
                Scalar::Bool => format!("({} > 0.5)", printer.slot(Slot::Whole(word))),
                _ if is_wide(printer.graph, val) => {
                    format!(
                        "vec2({}, {})",
                        printer.slot(Slot::Half(word, 0)),
                        printer.slot(Slot::Half(word, 16))
                    )
                }
                _ => printer.slot(Slot::Whole(word)),
            },
            Kind::Coord(axis) => format!("p.{}", channel(axis)),
            Kind::Fetch { sampler, at: [x, y], .. } => {
                let sampler = printer.sampler(sampler);
                format!(
                    "floor(texture2D({sampler}, vec2({}, {})) * 255.0 + 0.5)",
                    printer.name(x),
                    printer.name(y)
                )
            }
            Kind::Channel(texel, index) => format!("{}.{}", printer.name(texel), channel(index)),
            Kind::Apply(op, operands) => match operation(printer, val, op, operands) {
                expression if self.is_sealed[val.index()] => format!("seal({expression})"),
                expression => expression,
            },
            other => unreachable!("{other:?} has no expression"),
        }
    }

    fn recast(&self, printer: &Printer, val: Val, like: Val) -> String {
        if is_wide(printer.graph, like) { wide(printer, val) } else { printer.name(val).to_owned() }
    }

    fn loop_head(&self, trip: &str, limit: &str, _: bool) -> (String, String) {
        (format!("for (float {trip} = 0.0; {trip} < {limit}; {trip} += 1.0)"), String::new())
    }
}

fn operation(printer: &Printer, val: Val, op: Op, operands: [Val; 3]) -> String {
    let graph = printer.graph;
    let is_all_narrow = !is_wide(graph, val) && operands.iter().all(|&operand| !is_wide(graph, operand));
    if is_all_narrow && let Some(expression) = narrow_operation(printer, op, operands) {
        return expression;
    }
    let [a, b, _] = operands;
    // Taking a float's bits apart is the inner loop of every pass, so halves are read directly.
    match (op, graph.value(b)) {
        (Op::And, Some(0xffff)) => return format!("{}.x", wide(printer, a)),
        (Op::Shr, Some(16)) if graph.range(a).lo >= 0 => return format!("{}.y", wide(printer, a)),
        _ => {}
    }
    let expression = wide_operation(printer, op, operands);
    match graph.ty(val) {
        ty if ty.is_integer() && !is_wide(graph, val) => format!("to_float_{}({expression})", signedness(ty)),
        _ => expression,
    }
}

/// An operation whose integers, if any, are all held as floats.
fn narrow_operation(printer: &Printer, op: Op, operands: [Val; 3]) -> Option<String> {
    let graph = printer.graph;
    let (from, [a, b, c]) = (graph.ty(operands[0]), operands.map(|val| printer.name(val)));
    let second = graph.value(operands[1]);
    let scale = |sign: i32| match second {
        Some(count) => float_literal(2f32.powi(sign * count as i32)),
        None => format!("powers_of_two({b}).{}", if sign > 0 { 'x' } else { 'y' }),
    };
    let both_below =
        |limit: i64| operands.iter().all(|&val| graph.range(val).within(Range::new(0, limit - 1)));
    if let (Op::And, Some(modulus)) = (op, second.and_then(modulus_of_mask))
        && from.is_integer()
    {
        return Some(format!(
            "{a} - floor({a} * {}) * {}",
            float_literal(modulus.recip()),
            float_literal(modulus)
        ));
    }
    Some(match op {
        Op::RoundEven => format!("round_even({a})"),
        Op::IsNan => format!("is_nan({a})"),
        Op::Opaque => format!("seal({a})"),
        Op::Convert(_) | Op::Whole => a.to_owned(),
        Op::Halves => format!("{a} + {b} * 65536.0"),
        Op::FromBits => return None,
        _ if !from.is_integer() => return common_operation(op, from == Scalar::Bool, [a, b, c]),
        Op::Div => format!("divide_narrow({a}, {b}).x"),
        Op::Rem => format!("divide_narrow({a}, {b}).y"),
        Op::Shl => format!("{a} * {}", scale(1)),
        Op::Shr => format!("floor({a} * {})", scale(-1)),
        Op::Not => format!("-1.0 - {a}"),
        Op::And | Op::Or | Op::Xor => {
            let bits = [8, 16].into_iter().find(|bits| both_below(1 << bits))?;
            from_common_bits(op, a, b, &format!("and_{bits}({a}, {b})"))
        }
        _ => return common_operation(op, false, [a, b, c]),
    })
}

/// `mask + 1`, if the mask keeps just the low bits.
fn modulus_of_mask(mask: i64) -> Option<f32> {
    (mask >= 0 && mask & (mask + 1) == 0).then(|| (mask + 1) as f32)
}

/// A bit operation, given the bits that both operands have.
fn from_common_bits(op: Op, a: &str, b: &str, common: &str) -> String {
    match op {
        Op::And => common.to_owned(),
        Op::Or => format!("{a} + {b} - {common}"),
        _ => format!("{a} + {b} - 2.0 * {common}"),
    }
}

/// An operation on wide integers. An integer result is wide too.
fn wide_operation(printer: &Printer, op: Op, operands: [Val; 3]) -> String {
    let graph = printer.graph;
    let from = graph.ty(operands[0]);
    let [a, b, c] = operands.map(|val| {
        if graph.ty(val).is_integer() { wide(printer, val) } else { printer.name(val).to_owned() }
    });
    let sign = signedness(from);
    let count = printer.name(operands[1]);
    let mask = graph.bits(operands[1]).and_then(|mask| {
        Some([modulus_of_mask((mask & 0xffff).into())?, modulus_of_mask((mask >> 16).into())?])
    });
    if let (Op::And, Some([low, high])) = (op, mask) {
        let moduli =
            |f: fn(f32) -> f32| format!("vec2({}, {})", float_literal(f(low)), float_literal(f(high)));
        return format!("{a} - floor({a} * {}) * {}", moduli(f32::recip), moduli(|modulus| modulus));
    }
    match op {
        Op::FloatBits => format!("float_bits({a})"),
        Op::FromBits => format!("from_bits({a})"),
        Op::Convert(Scalar::Float) => format!("to_float_{sign}({a})"),
        Op::Convert(_) | Op::Whole if from == Scalar::Float => format!("widen(floor({a}))"),
        Op::Convert(_) | Op::Assume => a,
        Op::Halves => format!("vec2({}, {count})", printer.name(operands[0])),
        Op::Select => format!("pick({a}, {b}, {c})"),
        Op::Neg => format!("carry(-{a})"),
        Op::Abs => format!("pick({a}.y >= 32768.0, carry(-{a}), {a})"),
        Op::Not => format!("65535.0 - {a}"),
        Op::Add => format!("carry({a} + {b})"),
        Op::Sub => format!("carry({a} - {b})"),
        Op::Mul => format!("multiply({a}, {b})"),
        Op::Join => format!("carry(multiply({a}, {b}) + {c})"),
        Op::Div => format!("divide_wide({a}, {b}).xy"),
        Op::Rem => format!("divide_wide({a}, {b}).zw"),
        Op::Min => format!("pick(less_{sign}({a}, {b}), {a}, {b})"),
        Op::Max => format!("pick(less_{sign}({a}, {b}), {b}, {a})"),
        Op::And | Op::Or | Op::Xor => from_common_bits(op, &a, &b, &format!("and_32({a}, {b})")),
        Op::Shl => format!("shift_left({a}, {count})"),
        Op::Shr => format!("shift_right_{sign}({a}, {count})"),
        Op::Less => format!("less_{sign}({a}, {b})"),
        Op::LessEqual => format!("!less_{sign}({b}, {a})"),
        Op::Equal => format!("{a} == {b}"),
        other => unreachable!("{other:?} has no integer operand"),
    }
}
