//! Prints a lowered pass as GLSL for one tier. Knows no GL.

mod es2;
mod es3;
mod library;
mod sealing;

use std::fmt::Write;

use rustc_hash::FxHashMap;

use crate::ir::{Graph, Kind, LoopId, Val, reachable};
use crate::lower::{Lowered, Sampler};
use crate::pass::Pass;
use crate::scalar::Op;
use crate::tier::Tier;

/// The name of the one uniform array, of four-component vectors.
pub(crate) const UNIFORMS: &str = "u";

pub(crate) fn sampler_name(unit: usize) -> String {
    format!("t{unit}")
}

/// Where one component of the uniform array gets its value. The number is a word of the pass.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Slot {
    /// These bits, which the driver's compiler must not know.
    Hidden(u32),
    Bits(usize),
    /// An integer word, as a float.
    Whole(usize),
    /// Sixteen bits of a word, from the given bit up, as a float.
    Half(usize, u32),
}

impl Slot {
    pub fn bits(self, words: &[u32]) -> u32 {
        match self {
            Self::Hidden(bits) => bits,
            Self::Bits(word) => words[word],
            Self::Whole(word) => (words[word] as i32 as f32).to_bits(),
            Self::Half(word, shift) => f32::from((words[word] >> shift) as u16).to_bits(),
        }
    }
}

/// A shader's text and what must be bound to run it.
pub(crate) struct Shader {
    pub source: String,
    /// The components of the uniform array; a multiple of four.
    pub slots: Vec<Slot>,
    /// What each texture unit reads.
    pub units: Vec<Sampler>,
}

pub(crate) fn print(lowered: &Lowered, pass: &Pass, tier: Tier) -> Shader {
    if tier == Tier::Es2 { es2::print(lowered) } else { es3::print(lowered, pass) }
}

/// What differs between versions of GLSL.
trait Dialect {
    /// The type of the variable that holds `val`.
    fn type_of(&self, graph: &Graph, val: Val) -> &'static str;
    fn constant(&self, graph: &Graph, val: Val, bits: u32) -> String;
    /// The expression for a node that is not part of a loop's machinery.
    fn expression(&self, printer: &mut Printer, val: Val) -> String;
    /// `val`, in the representation that `like` has.
    fn recast(&self, printer: &Printer, val: Val, like: Val) -> String;
    /// The head of a loop that counts `trip` from zero to `limit`. If the loop `has_exit`, the
    /// second text is what that exit must test as well.
    fn loop_head(&self, trip: &str, limit: &str, has_exit: bool) -> (String, String);
}

/// Prints the statements of `main`. Variables, uniforms and units are numbered as they appear, so
/// passes that differ only in what they do not use print the same text and share a program.
///
/// Even a swizzle or a uniform gets a variable. ANGLE makes a branch of a selection that holds
/// anything else, and each branch in a loop doubles SwiftShader's compile time.
struct Printer<'a> {
    graph: &'a Graph,
    lowered: &'a Lowered,
    /// The live nodes of each loop, and of none.
    scopes: FxHashMap<Option<LoopId>, Vec<Val>>,
    names: Vec<String>,
    variables: usize,
    /// The statements that copy each uniform to a variable.
    uniforms: String,
    body: String,
    slots: Vec<Slot>,
    /// The sampler on each texture unit.
    units: Vec<usize>,
}

impl<'a> Printer<'a> {
    /// `reserved` fills the start of the uniform array.
    fn run(lowered: &'a Lowered, dialect: &dyn Dialect, reserved: &[Slot]) -> Self {
        let graph = &lowered.graph;
        let mut scopes: FxHashMap<_, Vec<Val>> = FxHashMap::default();
        let mut names = vec![String::new(); graph.len()];
        for &val in &lowered.live {
            match graph.node(val).kind {
                Kind::Const(bits) => names[val.index()] = dialect.constant(graph, val, bits),
                // Named where first used, so that the order of the pass's words does not show.
                Kind::Uniform(_) => {}
                _ => scopes.entry(graph.node(val).scope).or_default().push(val),
            }
        }
        let (body, slots, units) = (String::new(), reserved.to_vec(), Vec::new());
        let mut printer =
            Self { graph, lowered, scopes, names, variables: 0, uniforms: String::new(), body, slots, units };
        for val in printer.scopes.get(&None).cloned().unwrap_or_default() {
            printer.node(dialect, val, 1);
        }
        printer.name_uniforms(dialect, lowered.texels.concat());
        printer.body.insert_str(0, &printer.uniforms);
        printer.slots.resize(printer.slots.len().next_multiple_of(4), Slot::Hidden(0));
        printer
    }

    fn name(&self, val: Val) -> &str {
        &self.names[val.index()]
    }

    /// The text that reads a new component of the uniform array.
    fn slot(&mut self, slot: Slot) -> String {
        self.slots.push(slot);
        let index = self.slots.len() - 1;
        format!("{UNIFORMS}[{}].{}", index / 4, channel(index % 4))
    }

    fn sampler(&mut self, sampler: usize) -> String {
        if !self.units.contains(&sampler) {
            self.units.push(sampler);
        }
        sampler_name(self.units.iter().take_while(|&&unit| unit != sampler).count())
    }

    fn samplers(&self) -> Vec<Sampler> {
        self.units.iter().map(|&sampler| self.lowered.samplers[sampler]).collect()
    }

    fn name_uniforms(&mut self, dialect: &dyn Dialect, vals: impl IntoIterator<Item = Val>) {
        for val in vals {
            if matches!(self.graph.node(val).kind, Kind::Uniform(_)) && self.name(val).is_empty() {
                let (value, name) = (dialect.expression(self, val), self.fresh_name());
                self.uniforms += &format!("    {} {name} = {value};\n", dialect.type_of(self.graph, val));
                self.names[val.index()] = name;
            }
        }
    }

    fn line(&mut self, depth: usize, text: std::fmt::Arguments) {
        writeln!(self.body, "{:indent$}{text}", "", indent = 4 * depth).expect("a string takes any text");
    }

    fn fresh_name(&mut self) -> String {
        self.variables += 1;
        format!("v{}", self.variables)
    }

    /// Declares a variable that can hold `like`, and gives its name.
    fn variable(&mut self, dialect: &dyn Dialect, like: Val, value: &str, depth: usize) -> String {
        let name = self.fresh_name();
        self.line(depth, format_args!("{} {name} = {value};", dialect.type_of(self.graph, like)));
        name
    }

    /// Prints the test of whether a loop goes on, which comes before any other work. Gives the
    /// nodes that it needed.
    fn exit(&mut self, dialect: &dyn Dialect, id: LoopId, also: &str, depth: usize) -> Vec<Val> {
        let proceed = self.graph.loops[id].proceed;
        let test = self.needed_within(proceed, Some(id));
        for &val in &test {
            self.node(dialect, val, depth);
        }
        self.name_uniforms(dialect, [proceed]);
        let proceed = self.name(proceed).to_owned();
        self.line(depth, format_args!("if (!{proceed}{also}) break;"));
        test
    }

    /// The nodes of `scope` that one trip needs for `root`, in order.
    fn needed_within(&self, root: Val, scope: Option<LoopId>) -> Vec<Val> {
        reachable(vec![root], &|val| {
            let node = self.graph.node(val);
            (node.scope == scope && !matches!(node.kind, Kind::Carried(..))).then(|| self.graph.operands(val))
        })
    }

    fn node(&mut self, dialect: &dyn Dialect, val: Val, depth: usize) {
        self.names[val.index()] = match self.graph.node(val).kind {
            Kind::Trip(_) | Kind::Carried(..) => return,
            Kind::Loop(id) => return self.for_loop(dialect, id, depth),
            Kind::After(..) => self.name(self.graph.operands(val)[1]).to_owned(),
            _ => {
                self.name_uniforms(dialect, self.graph.operands(val));
                let expression = dialect.expression(self, val);
                let is_name = expression.chars().all(|c| c.is_ascii_alphanumeric());
                if is_name { expression } else { self.variable(dialect, val, &expression, depth) }
            }
        };
    }

    fn for_loop(&mut self, dialect: &dyn Dialect, id: LoopId, depth: usize) {
        let code = &self.graph.loops[id];
        let inside = self.scopes.get(&Some(id)).cloned().unwrap_or_default();
        let carried: Vec<_> =
            code.carried.iter().filter(|each| inside.binary_search(&each.current).is_ok()).collect();
        self.name_uniforms(
            dialect,
            carried.iter().flat_map(|each| [each.first, each.next]).chain([code.limit]),
        );
        for each in &carried {
            let first = dialect.recast(self, each.first, each.current);
            self.names[each.current.index()] = self.variable(dialect, each.current, &first, depth);
        }
        let trip = self.fresh_name();
        if let Some(val) = inside.iter().find(|&&val| self.graph.node(val).kind == Kind::Trip(id)) {
            self.names[val.index()].clone_from(&trip);
        }
        let has_exit = self.graph.value(code.proceed) != Some(1);
        let (head, also) = dialect.loop_head(&trip, self.name(code.limit), has_exit);
        self.line(depth, format_args!("{head} {{"));
        let printed = if has_exit { self.exit(dialect, id, &also, depth + 1) } else { Vec::new() };
        for &val in inside.iter().filter(|val| printed.binary_search(val).is_err()) {
            self.node(dialect, val, depth + 1);
        }
        // One variable's next value may be another's present one, so all are read before any is set.
        let nexts: Vec<String> = (carried.iter())
            .map(|each| {
                let next = dialect.recast(self, each.next, each.current);
                self.variable(dialect, each.current, &next, depth + 1)
            })
            .collect();
        for (each, next) in carried.iter().zip(nexts) {
            let name = self.name(each.current).to_owned();
            self.line(depth + 1, format_args!("{name} = {next};"));
        }
        self.line(depth, format_args!("}}"));
    }
}

fn channel(index: usize) -> char {
    ['x', 'y', 'z', 'w'][index]
}

/// A finite float with all of its digits. ANGLE reads the shortest form of `f32::MAX` as infinity.
fn float_literal(value: f32) -> String {
    let text = if value.abs() < 1e9 && value.fract() == 0.0 {
        format!("{}.0", f64::from(value))
    } else {
        format!("{:e}", f64::from(value))
    };
    if value.is_sign_negative() { format!("({text})") } else { text }
}

/// An operation that both versions of GLSL spell alike, on floats, on `bool`s, or on their own integers.
fn common_operation(op: Op, is_logical: bool, [a, b, c]: [&str; 3]) -> Option<String> {
    let infix = |symbol: &str| format!("{a} {symbol} {b}");
    Some(match op {
        Op::Not if is_logical => format!("!{a}"),
        Op::And if is_logical => infix("&&"),
        Op::Or if is_logical => infix("||"),
        Op::Xor if is_logical => infix("!="),
        Op::Neg => format!("-{a}"),
        Op::Abs => format!("abs({a})"),
        Op::Floor => format!("floor({a})"),
        Op::Sqrt => format!("sqrt({a})"),
        Op::InverseSqrt => format!("inversesqrt({a})"),
        Op::Exp2 => format!("exp2({a})"),
        Op::Log2 => format!("log2({a})"),
        Op::Assume => a.to_owned(),
        Op::Add => infix("+"),
        Op::Sub => infix("-"),
        Op::Mul => infix("*"),
        Op::Div => infix("/"),
        Op::Min => format!("min({a}, {b})"),
        Op::Max => format!("max({a}, {b})"),
        Op::Less => infix("<"),
        Op::LessEqual => infix("<="),
        Op::Equal => infix("=="),
        Op::Select => format!("{a} ? {b} : {c}"),
        Op::Join => format!("{a} * {b} + {c}"),
        _ => return None,
    })
}

/// A byte is written a quarter step high, which is right whether the driver rounds or truncates.
fn unorm_texel(bytes: &str) -> String {
    format!("(vec4({bytes}) + 0.25) * {}", float_literal(1.0 / 255.0))
}
