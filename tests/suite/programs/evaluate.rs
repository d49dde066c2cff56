//! Runs a program on the CPU, with Rust's own arithmetic.

use std::collections::HashMap;

use super::tree::Value::{Bool, Float, Int, Uint};
use super::tree::{Block, Expr, Stmt, Value};

type Names<'a> = HashMap<&'a str, Value>;

enum Exit {
    Break,
    Continue,
    Return(Value),
}

pub fn run<'a>(program: &'a Block, arguments: impl Iterator<Item = (&'a str, Value)>) -> i32 {
    match block(program, &mut arguments.collect()) {
        Err(Exit::Return(Int(result))) => result,
        _ => panic!("a program returns an int"),
    }
}

fn block<'a>(statements: &'a Block, names: &mut Names<'a>) -> Result<(), Exit> {
    for stmt in &statements.0 {
        match stmt {
            Stmt::Set(_, name, value) => drop(names.insert(name, expr(value, names))),
            Stmt::If(condition, yes, no) => {
                block(if expr(condition, names) == Bool(true) { yes } else { no }, names)?
            }
            Stmt::For(name, bounds, body) => {
                let [Int(start), Int(end)] = bounds.each_ref().map(|bound| expr(bound, names)) else {
                    panic!("loops count ints")
                };
                for counter in start..end {
                    names.insert(name, Int(counter));
                    match block(body, names) {
                        Err(Exit::Break) => break,
                        Err(exit @ Exit::Return(_)) => return Err(exit),
                        _ => {}
                    }
                }
            }
            Stmt::Break => return Err(Exit::Break),
            Stmt::Continue => return Err(Exit::Continue),
            Stmt::Return(value) => return Err(Exit::Return(expr(value, names))),
        }
    }
    Ok(())
}

fn expr(node: &Expr, names: &Names) -> Value {
    match node {
        Expr::Literal(value) => *value,
        Expr::Name(name) => names[name.as_str()],
        Expr::Call(name, args) => call(name, &args.iter().map(|arg| expr(arg, names)).collect::<Vec<_>>()),
        Expr::Binary(operator, sides) => binary(operator, expr(&sides[0], names), expr(&sides[1], names)),
        Expr::Conditional(parts) => {
            expr(&parts[if expr(&parts[0], names) == Bool(true) { 1 } else { 2 }], names)
        }
    }
}

fn call(name: &str, args: &[Value]) -> Value {
    let whole = |value: Value| match value {
        Bool(value) => i64::from(value),
        Int(value) => value.into(),
        Uint(value) => value.into(),
        Float(_) => panic!("a float is converted on its own"),
    };
    match (name, args) {
        ("min", &[a, b]) => {
            if a < b {
                a
            } else {
                b
            }
        }
        ("max", &[a, b]) => {
            if a > b {
                a
            } else {
                b
            }
        }
        ("clamp", &[Float(x), Float(lo), Float(hi)]) => Float(x.clamp(lo, hi)),
        ("int", &[Float(x)]) => Int(x as i32),
        ("uint", &[Float(x)]) => Uint(x as u32),
        ("bool", &[Float(x)]) => Bool(x != 0.0),
        (_, &[Float(x)]) => Float(match name {
            "-" => -x,
            "abs" => x.abs(),
            "floor" => x.floor(),
            "ceil" => x.ceil(),
            "round" => x.round(),
            "trunc" => x.trunc(),
            "sign" if x != 0.0 => x.signum(),
            _ => x,
        }),
        ("int", &[a]) => Int(whole(a) as i32),
        ("uint", &[a]) => Uint(whole(a) as u32),
        ("float", &[a]) => Float(whole(a) as f32),
        ("bool", &[a]) => Bool(whole(a) != 0),
        ("!", &[a]) => Bool(whole(a) == 0),
        (_, &[a]) => {
            let result = match name {
                "-" => -whole(a),
                "~" => !whole(a),
                _ => whole(a).abs(),
            };
            if matches!(a, Int(_)) { Int(result as i32) } else { Uint(result as u32) }
        }
        _ => panic!("no function {name}"),
    }
}

fn binary(operator: &str, a: Value, b: Value) -> Value {
    let on_integers = |a: i128, b: i128| match operator {
        "+" => a + b,
        "-" => a - b,
        "*" => a * b,
        "/" => a.checked_div(b).unwrap_or(0),
        "%" => a.checked_rem(b).unwrap_or(0),
        "&" => a & b,
        "|" => a | b,
        "^" => a ^ b,
        "<<" => a << (b & 31),
        _ => a >> (b & 31),
    };
    match (operator, a, b) {
        ("<", ..) => Bool(a < b),
        ("<=", ..) => Bool(a <= b),
        (">", ..) => Bool(a > b),
        (">=", ..) => Bool(a >= b),
        ("==", ..) => Bool(a == b),
        ("!=" | "^^", ..) => Bool(a != b),
        ("&&", Bool(a), Bool(b)) => Bool(a && b),
        ("||", Bool(a), Bool(b)) => Bool(a || b),
        ("+", Float(a), Float(b)) => Float(a + b),
        ("-", Float(a), Float(b)) => Float(a - b),
        ("*", Float(a), Float(b)) => Float(a * b),
        (_, Int(a), Int(b)) => Int(on_integers(a.into(), b.into()) as i32),
        (_, Uint(a), Uint(b)) => Uint(on_integers(a.into(), b.into()) as u32),
        _ => panic!("no operator {operator}"),
    }
}
