//! Makes random programs. Floats are kept to small multiples of a quarter, so that their
//! arithmetic is exact in any order and results can be compared bit for bit.

use fastrand::Rng;

use super::tree::{Block, Expr, Stmt, Value};

const TYPES: [&str; 4] = ["int", "uint", "float", "bool"];

/// Of any size, and often next to a power of two.
pub fn integer(rng: &mut Rng) -> i32 {
    match rng.u8(..4) {
        0 => rng.i32(-9..10),
        1 => (1i32 << rng.u32(..32)).wrapping_sub(rng.i32(0..2)),
        _ => rng.i32(..) >> rng.u32(..32),
    }
}

pub fn float(rng: &mut Rng) -> f32 {
    rng.i32(-200..200) as f32 / 4.0
}

pub fn program(rng: &mut Rng) -> Block {
    let arguments = [
        ("int", "i"),
        ("int", "k"),
        ("int", "n"),
        ("int", "byte"),
        ("int", "short"),
        ("uint", "w"),
        ("float", "x"),
    ];
    let readable = arguments.map(|(ty, name)| (ty, name.to_owned())).to_vec();
    let mut generator = Generator { rng, readable, variables: Vec::new(), loops: 0 };
    let mut block: Vec<Stmt> =
        ["int", "int", "uint", "float", "bool"].map(|ty| generator.declaration(ty)).into();
    block.extend(generator.block(3, 4).0);
    // Every variable reaches the result.
    let result = generator.variables.iter().fold(int(0), |hash, (ty, name)| {
        let value = if *ty == "float" {
            binary("*", Expr::Name(name.clone()), quarters(16))
        } else {
            Expr::Name(name.clone())
        };
        binary("+", binary("*", hash, int(31)), Expr::Call("int", vec![value]))
    });
    block.push(Stmt::Return(result));
    Block(block)
}

fn int(value: i32) -> Expr {
    Expr::Literal(Value::Int(value))
}

fn quarters(count: i32) -> Expr {
    Expr::Literal(Value::Float(count as f32 / 4.0))
}

fn binary(operator: &'static str, left: Expr, right: Expr) -> Expr {
    Expr::Binary(operator, Box::new([left, right]))
}

/// Brings a float back to a small multiple of a quarter.
fn tamed(value: Expr) -> Expr {
    let small = Expr::Call("clamp", vec![value, quarters(-400), quarters(400)]);
    binary("*", Expr::Call("floor", vec![binary("*", small, quarters(16))]), quarters(1))
}

struct Generator<'a> {
    rng: &'a mut Rng,
    readable: Vec<(&'static str, String)>,
    variables: Vec<(&'static str, String)>,
    loops: usize,
}

impl Generator<'_> {
    fn pick<T: Clone>(&mut self, options: &[T]) -> T {
        options[self.rng.usize(..options.len())].clone()
    }

    fn declaration(&mut self, ty: &'static str) -> Stmt {
        let (value, name) = (self.expr(ty, 3), format!("v{}", self.readable.len()));
        self.readable.push((ty, name.clone()));
        self.variables.push((ty, name.clone()));
        Stmt::Set(Some(ty), name, value)
    }

    fn block(&mut self, depth: usize, most: usize) -> Block {
        let outer = (self.readable.len(), self.variables.len());
        let block = (0..self.rng.usize(1..=most)).map(|_| self.statement(depth)).collect();
        self.readable.truncate(outer.0);
        self.variables.truncate(outer.1);
        Block(block)
    }

    fn statement(&mut self, depth: usize) -> Stmt {
        match self.rng.u8(..if depth == 0 { 6 } else { 10 }) {
            0 => {
                let ty = self.pick(&TYPES);
                self.declaration(ty)
            }
            1 => {
                let exit = match self.rng.u8(..if self.loops > 0 { 5 } else { 1 }) {
                    0 => Stmt::Return(self.expr("int", 2)),
                    1 | 2 => Stmt::Break,
                    _ => Stmt::Continue,
                };
                let rarely = binary("==", binary("&", self.expr("int", 2), int(7)), int(3));
                Stmt::If(rarely, Block(vec![exit]), Block(Vec::new()))
            }
            6 | 7 => Stmt::If(self.expr("bool", 2), self.block(depth - 1, 2), self.block(depth - 1, 2)),
            8 | 9 => self.for_loop(depth),
            _ => {
                let (ty, name) = self.pick(&self.variables.clone());
                Stmt::Set(None, name, self.expr(ty, 3))
            }
        }
    }

    fn for_loop(&mut self, depth: usize) -> Stmt {
        let end = match self.rng.u8(..4) {
            0 => Expr::Name("bound".into()),
            1 => binary("&", Expr::Name("byte".into()), int(3)),
            2 if self.loops == 0 => int(70),
            _ => int(self.rng.i32(0..4)),
        };
        let (start, name) = (int(self.rng.i32(-1..2)), format!("c{}", self.loops));
        self.readable.push(("int", name.clone()));
        self.loops += 1;
        let body = self.block(depth - 1, 3);
        self.loops -= 1;
        self.readable.pop();
        Stmt::For(name, [start, end], body)
    }

    fn leaf(&mut self, ty: &'static str) -> Expr {
        let names: Vec<String> =
            self.readable.iter().filter(|known| known.0 == ty).map(|known| known.1.clone()).collect();
        if !names.is_empty() && self.rng.u8(..4) > 0 {
            return Expr::Name(self.pick(&names));
        }
        Expr::Literal(match ty {
            "int" => Value::Int(integer(self.rng)),
            "uint" => Value::Uint(integer(self.rng) as u32),
            "float" => Value::Float(float(self.rng)),
            _ => Value::Bool(self.rng.bool()),
        })
    }

    fn expr(&mut self, ty: &'static str, depth: usize) -> Expr {
        if depth == 0 || self.rng.u8(..8) == 0 {
            return self.leaf(ty);
        }
        let (depth, other) = (depth - 1, self.pick(&TYPES));
        let value = match (ty, self.rng.u8(..10)) {
            (_, 0) => Expr::Conditional(Box::new([
                self.expr("bool", depth),
                self.expr(ty, depth),
                self.expr(ty, depth),
            ])),
            (_, 1) => Expr::Call(ty, vec![self.expr(other, depth)]),
            ("bool", 2) => Expr::Call("!", vec![self.expr(ty, depth)]),
            ("bool", _) if other == "bool" => self.binary(&["&&", "||", "^^", "=="], other, depth),
            ("bool", _) => self.binary(&["<", "<=", ">", ">=", "==", "!="], other, depth),
            (_, 2) => {
                Expr::Call(self.pick(&["min", "max"]), vec![self.expr(ty, depth), self.expr(ty, depth)])
            }
            ("float", 3 | 4) => Expr::Call(
                self.pick(&["-", "abs", "round", "trunc", "ceil", "sign"]),
                vec![self.expr(ty, depth)],
            ),
            ("float", _) => self.binary(&["+", "-", "*"], ty, depth),
            (_, 3) => Expr::Call(self.pick(&["-", "~", "abs"]), vec![self.expr(ty, depth)]),
            // Masks give values of every known width, on both sides of what a float holds.
            (_, 4) => {
                binary("&", self.expr(ty, depth), Expr::Call(ty, vec![int((1 << self.rng.u32(1..27)) - 1)]))
            }
            _ => self.binary(&["+", "-", "*", "+", "-", "*", "/", "%", "&", "|", "^", "<<", ">>"], ty, depth),
        };
        if ty == "float" { tamed(value) } else { value }
    }

    fn binary(&mut self, operators: &[&'static str], ty: &'static str, depth: usize) -> Expr {
        binary(self.pick(operators), self.expr(ty, depth), self.expr(ty, depth))
    }
}
