//! GLSL ES 3.00 fragment shaders and 3.10 compute shaders, which differ only around the body.

use super::{Dialect, Printer, Shader, Slot, UNIFORMS};
use super::{channel, common_operation, float_literal, sampler_name, unorm_texel};
use crate::ir::{Graph, Kind, Val};
use crate::layout::Format;
use crate::lower::Lowered;
use crate::pass::{LAYER_SHIFT_WORD, Merge, Pass, REGION_WORDS};
use crate::scalar::{Op, Scalar, Type};

/// A zero that the driver's compiler cannot see.
const ZERO: &str = "u[0].x";

struct Es3;

/// Prints a compute shader if the pass has a work group size, or else a fragment shader.
pub(super) fn print(lowered: &Lowered, pass: &Pass) -> Shader {
    let (group, mut reserved) = (pass.group, vec![Slot::Hidden(0)]);
    if group.is_some() {
        reserved.extend([Slot::Bits(LAYER_SHIFT_WORD), Slot::Hidden(0), Slot::Hidden(0)]);
        reserved.extend((0..REGION_WORDS).map(Slot::Bits));
    }
    let printer = Printer::run(lowered, &Es3, &reserved);

    let mut source =
        format!("#version {} es\nprecision highp float;\nprecision highp int;\n", group.map_or(300, |_| 310));
    source += &format!("uniform uvec4 {UNIFORMS}[{}];\n", printer.slots.len() / 4);
    for (unit, sampler) in printer.samplers().into_iter().enumerate() {
        let (prefix, suffix) = (prefix(sampler.format), if sampler.is_layered { "Array" } else { "" });
        source += &format!("uniform highp {prefix}sampler2D{suffix} {};\n", sampler_name(unit));
    }
    for (index, &format) in lowered.targets.iter().enumerate() {
        let (prefix, layout) = (prefix(format), format!("{format:?}").to_lowercase());
        let suffix = if pass.is_layered { "Array" } else { "" };
        source += &match (group, pass.merge) {
            (_, Some(_)) => {
                "layout(std430, binding = 0) restrict buffer Output { uvec4 proof; uint words[]; };\n"
                    .to_owned()
            }
            (Some(_), _) => format!(
                "layout({layout}, binding = {index}) writeonly uniform highp {prefix}image2D{suffix} o{index};\n"
            ),
            (None, _) => format!("layout(location = {index}) out {prefix}vec4 o{index};\n"),
        };
    }
    if printer.body.contains("divide(") {
        source += include_str!("../../shaders/divide.glsl");
    }
    let [columns, rows] = pass.block;
    source += &match group {
        Some([x, y]) => format!(
            "layout(local_size_x = {x}, local_size_y = {y}) in;\nvoid main() {{\n    \
             ivec2 p = ivec2(gl_GlobalInvocationID.xy + u[1].xy);\n    \
             ivec2 corner = p * ivec2({columns}, {rows}), room = ivec2(u[1].zw) - corner;\n    \
             if (min(room.x, room.y) <= 0) return;\n"
        ),
        None => "void main() {\n    ivec2 p = ivec2(gl_FragCoord.xy);\n".to_owned(),
    };
    source += &printer.body;
    source += &match pass.merge {
        Some(merge) => scattered_writes(&printer, merge),
        None => texel_writes(&printer, pass),
    };
    source += "}\n";
    Shader { source, units: printer.samplers(), slots: printer.slots }
}

fn texel_writes(printer: &Printer, pass: &Pass) -> String {
    let (Lowered { targets, texels, .. }, columns) = (printer.lowered, pass.block[0]);
    let write = |(index, channels): (usize, &[Val; 4])| {
        let (cell, target) = (index / targets.len(), index % targets.len());
        let channels = channels.map(|val| printer.name(val)).join(", ");
        let texel = match targets[target] {
            Format::Rgba8 => unorm_texel(&channels),
            format => format!("{}vec4({channels})", prefix(format)),
        };
        let (x, y) = (cell % columns, cell / columns);
        let place = match pass.is_layered {
            true => {
                format!("ivec3(corner.x + {x}, (corner.y & (1 << u[0].y) - 1) + {y}, corner.y >> u[0].y)")
            }
            false => format!("corner + ivec2({x}, {y})"),
        };
        match (pass.group, cell) {
            (None, _) => format!("    o{target} = {texel};\n"),
            (_, 0) => format!("    imageStore(o{target}, {place}, {texel});\n"),
            _ => format!(
                "    if (min(room.x - {x}, room.y - {y}) > 0) imageStore(o{target}, {place}, {texel});\n"
            ),
        }
    };
    texels.iter().enumerate().map(write).collect()
}

fn scattered_writes(printer: &Printer, merge: Merge) -> String {
    let write = |lane: &[Val; 4]| {
        let [place, value, ..] = lane.map(|val| printer.name(val));
        let statement = match merge {
            Merge::Store => format!("words[{place}] = {value}"),
            Merge::Add => format!("atomicAdd(words[{place}], {value})"),
            Merge::Max => format!("atomicMax(words[{place}], {value})"),
        };
        format!("    if ({place} < uint(words.length())) {statement};\n")
    };
    let proof = "    if (gl_GlobalInvocationID.xy == uvec2(0u)) proof = uvec4(1u);\n".to_owned();
    printer.lowered.texels.iter().map(write).chain([proof]).collect()
}

fn prefix(format: Format) -> &'static str {
    if matches!(format, Format::Rgba16ui | Format::Rgba32ui) { "u" } else { "" }
}

impl Dialect for Es3 {
    fn type_of(&self, graph: &Graph, val: Val) -> &'static str {
        Type::new(graph.ty(val), if matches!(graph.node(val).kind, Kind::Fetch { .. }) { 4 } else { 1 })
            .name()
    }

    fn constant(&self, graph: &Graph, val: Val, bits: u32) -> String {
        match graph.ty(val) {
            Scalar::Bool => (bits == 1).to_string(),
            Scalar::Uint => format!("{bits}u"),
            Scalar::Int if bits as i32 == i32::MIN => format!("int({bits}u)"),
            Scalar::Int if (bits as i32) < 0 => format!("({})", bits as i32),
            Scalar::Int => bits.to_string(),
            Scalar::Float if f32::from_bits(bits).is_finite() => float_literal(f32::from_bits(bits)),
            Scalar::Float => format!("uintBitsToFloat({bits}u ^ {ZERO})"),
        }
    }

    fn expression(&self, printer: &mut Printer, val: Val) -> String {
        let node = printer.graph.node(val);
        match node.kind {
            Kind::Uniform(word) => {
                let bits = printer.slot(Slot::Bits(word));
                match node.ty {
                    Scalar::Float => format!("uintBitsToFloat({bits})"),
                    Scalar::Uint => bits,
                    other => format!("{}({bits})", Type::new(other, 1)),
                }
            }
            Kind::Coord(axis) => format!("p.{}", channel(axis)),
            Kind::Fetch { sampler, at, layer } => {
                let name = printer.sampler(sampler);
                let place: Vec<&str> = at.into_iter().chain(layer).map(|val| printer.name(val)).collect();
                let texel = format!("texelFetch({name}, ivec{}({}), 0)", place.len(), place.join(", "));
                match printer.lowered.samplers[sampler].format {
                    Format::Rgba8 => format!("ivec4({texel} * 255.0 + 0.5)"),
                    _ => texel,
                }
            }
            Kind::Channel(texel, index) => format!("{}.{}", printer.name(texel), channel(index)),
            // SwiftShader rounds twice when it converts a `uint` that has its top bit set.
            Kind::Apply(Op::Convert(Scalar::Float), [a, ..])
                if printer.graph.range(a).hi > i32::MAX.into() =>
            {
                format!("float({0} >> 16) * 65536.0 + float({0} & 65535u)", printer.name(a))
            }
            Kind::Apply(op @ (Op::Div | Op::Rem), [a, b, _])
                if node.ty == Scalar::Int && printer.graph.bits(b).is_none() =>
            {
                format!(
                    "divide({}, {}).{}",
                    printer.name(a),
                    printer.name(b),
                    channel(usize::from(op == Op::Rem))
                )
            }
            Kind::Apply(op, operands) => {
                operation(op, printer.graph.ty(operands[0]), operands.map(|val| printer.name(val)))
            }
            other => unreachable!("{other:?} has no expression"),
        }
    }

    fn recast(&self, printer: &Printer, val: Val, _: Val) -> String {
        printer.name(val).to_owned()
    }

    /// With two exits, llvmpipe copies every carried variable once more on each trip.
    fn loop_head(&self, trip: &str, limit: &str, has_exit: bool) -> (String, String) {
        let condition = if has_exit { String::new() } else { format!("{trip} < {limit}") };
        (format!("for (int {trip} = 0; {condition}; {trip}++)"), format!(" || {trip} >= {limit}"))
    }
}

fn operation(op: Op, from: Scalar, [a, b, c]: [&str; 3]) -> String {
    common_operation(op, from == Scalar::Bool, [a, b, c]).unwrap_or_else(|| match op {
        Op::RoundEven => format!("roundEven({a})"),
        // Drivers optimise `isnan` away, but not a test of the bits.
        Op::IsNan => format!("(floatBitsToUint({a}) & 0x7fffffffu) > 0x7f800000u"),
        Op::Opaque => format!("uintBitsToFloat(floatBitsToUint({a}) ^ {ZERO})"),
        Op::FloatBits => format!("floatBitsToUint({a})"),
        Op::FromBits => format!("uintBitsToFloat({a})"),
        Op::Convert(to) => format!("{}({a})", Type::new(to, 1)),
        Op::Whole => format!("int({a})"),
        Op::Halves => format!("uint({a} | {b} << 16)"),
        Op::Not => format!("~{a}"),
        Op::Rem => format!("{a} % {b}"),
        Op::And => format!("{a} & {b}"),
        Op::Or => format!("{a} | {b}"),
        Op::Xor => format!("{a} ^ {b}"),
        Op::Shl => format!("{a} << {b}"),
        Op::Shr => format!("{a} >> {b}"),
        other => unreachable!("{other:?} is a common operation"),
    })
}
