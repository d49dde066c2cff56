//! Source as people type it, and what they are told when it is wrong.

use glarray::{Error, Kernel};

use crate::support::*;

#[test]
fn source_is_accepted_as_people_type_it() {
    let spellings = [
        "x*2",
        "2.f*x",
        "x*2.",
        "x * .2e1",
        "x*20E-1F",
        "x*0x2",
        "x*2u",
        "x*2f",
        "+x - -x",
        "((x))*(2.0);",
        "return x*2.0",
        "\u{feff}\tx\u{a0}*\r\n2.0\r\n",
        "x /* twice, é */ * 2.0 // done",
        "// first\rx*2.0",
        "x \\\n * 2.0",
        "highp float y = x;; y *= 2; return y;",
        "precision mediump float; const float k = 2.0; k*x",
        "float f(float v) { return v + v; } f(x)",
        "float a = x, b; b = a++; { float a = 0.0; b += a; } return b + --a;",
        "vec3 v = vec3(x, 0, 1); v.zy = v.xx; v[0] = 0.0; return v.r + v[1] + v.p;",
        "x*float(010 - 6)",
        "x*(7/3)",
    ];
    every_tier(|ctx| {
        for source in spellings {
            assert_eq!(apply(ctx, source, &[1.5f32, -4.0])?, [3.0, -8.0], "{source}");
        }
        assert_eq!(apply(ctx, "x*3000000000 - 1 - 2*3 + 8/2/2", &[0.0f32, 1.0])?, [-5.0, 3e9]);
        assert_eq!(apply(ctx, "x + 4000000000 + 0xffffffff", &[2u32])?, [4_000_000_001]);
        Ok(())
    });
}

#[test]
fn no_name_clashes_with_generated_code() {
    let names = [
        "u",
        "p",
        "v1",
        "t0",
        "o0",
        "main",
        "gl_FragCoord",
        "texture2D",
        "ONE",
        "carry",
        "_divide",
        "_saturate",
        "__x",
        "i",
        "row",
        "col",
        "sin",
        "input",
        "in",
        "out",
        "uniform",
        "sample",
        "half",
        "PI",
        "at",
        "coord",
        "genType",
        "PARTIAL",
    ];
    every_tier(|ctx| {
        let array = ctx.upload(&[6.0f32])?;
        for name in names {
            let as_array = ctx.expr(&format!("{name} / 2.0")).arg(name, &array).run::<u8>()?;
            let as_local = ctx.map(&array, &format!("float {name} = x; return {name} / 2.0;"))?;
            let as_helper = ctx.map(
                &array,
                &format!("float {name}(float a, float b) {{ return a - b; }} {name}(x, 0.0) / 2.0"),
            )?;
            assert_eq!((as_array.item()?, as_local.item()?, as_helper.item()?), (3, 3.0, 3.0), "{name}");
        }
        for name in ["", "2x", "a b", "x; }", "é", "float", "return"] {
            assert!(
                matches!(
                    ctx.expr("1.0").arg(name, 1.0).shape(&[1]).run::<f32>(),
                    Err(Error::Argument { .. })
                ),
                "{name}"
            );
        }
        assert_fails(ctx.expr("k").arg("k", 1.0).arg("k", 2.0).run::<f32>(), &["`k`", "twice"]);
        Ok(())
    });
}

#[test]
fn an_error_shows_the_text_with_a_caret_and_a_hint() {
    every_tier(|ctx| {
        let array = ctx.upload(&[1.0f32])?;
        let shown = ctx.map(&array, "2.0 * sqr(x)").unwrap_err().to_string();
        let expected = "unknown function `sqr`\n --> source, line 1, column 7\n  | 2.0 * sqr(x)\n  |       ^^^\nhint: did you mean `sqrt`?";
        assert_eq!(shown, expected);

        let kernel = Kernel::builder()
            .input::<f32>("x")
            .functions("float f(float v) {\r\n\t/* é */ return v +* 2.0;\r\n}");
        let Err(Error::Source(error)) = kernel.body("f(x)").build(ctx) else {
            panic!("the helper is faulty")
        };
        assert_eq!((error.part, error.line, error.column), ("functions", 2, 20));
        assert_eq!(apply(ctx, "x + 1.0", &[1.0f32])?, [2.0]);
        Ok(())
    });
}

#[test]
fn each_kind_of_mistake_is_named() {
    let mistakes = [
        ("", "without a result"),
        ("x +", "found the end"),
        ("x y", "expected a type"),
        ("(x", "`)`"),
        ("x) + (1.0", "`;`"),
        ("x; } void main() {", "expected a value"),
        ("x /* open", "never closed"),
        ("x $ 2", "`$`"),
        ("#define A 1\nx", "preprocessor"),
        ("x * 1.2.3", "not a number"),
        ("x * 99999999999", "32 bits"),
        ("x ** 2", "pow"),
        ("x ^ 2", "pow"),
        ("x % 2.0", "mod"),
        ("y", "unknown name `y`"),
        ("_sqrt(x)", "unknown function"),
        ("x.sqrt()", "sqrt(x)"),
        ("x[0]", ".at"),
        ("x.y", "component"),
        ("x.at(0.5)", "integer"),
        ("x(1, 1)", "shape [1]"),
        ("x.at(0, 0)", "shape [1]"),
        ("0.0 < x < 1.0 ? x : 0.0", "bool"),
        ("x ? 1.0 : 0.0", "comparison"),
        ("min(x)", "(float, float)"),
        ("float(min(i, uint(i)))", "cannot take"),
        ("float(i + uint(i))", "uint"),
        ("vec2(x, x, x).x", "3 are given"),
        ("(vec2(x) + vec3(x)).x", "vec3"),
        ("vec2(x)[2]", "2 components"),
        ("x = 1.0; return x;", "read-only"),
        ("const float k = 1.0; k++; return k;", "const"),
        ("int n = x; return 1.0;", "int(...)"),
        ("float a; float a; return a;", "twice"),
        ("if (x > 0.0) return 1.0;", "without a result"),
        ("float f(float v) { if (v > 0.0) return v; } f(x)", "without returning"),
        ("float f(float v) { return f(v); } f(x)", "unknown function"),
        ("void f() {} x + f()", "no value"),
        ("break;", "outside"),
        ("mat2 m; x", "expected a type"),
        ("float a[2]; x", "arrays"),
        ("while (true) {} x", "while"),
        ("for (;;) {} x", "counter"),
        ("for (int k = 0; k != 4; k++) {} x", "compare"),
        ("for (int k = 1; k < 4; k *= 2) {} x", "fixed step"),
        ("for (int k = 0; k < 4; k++) k--; x", "counter"),
        ("for (int k = 0; k < 4; k--) {} x", "sure to end"),
        ("for (int k = 0; k < int(x); k++) {} x", "scalar arguments"),
        ("for (uint k = 3u; k >= 0u; k--) {} x", "sure to end"),
        ("int n = 4; for (int k = 0; k < n; k++) n++; x", "own bound"),
    ];
    every_tier(|ctx| {
        let array = ctx.upload(&[1.0f32])?;
        for (source, word) in mistakes {
            println!("{source}");
            let result = ctx.map(&array, source);
            assert!(matches!(result, Err(Error::Source(_))), "{source}: {result:?}");
            assert_fails(result, &[word, "^", "hint: "]);
        }
        Ok(())
    });
}

#[test]
fn long_source_works_and_absurd_source_is_refused() {
    every_tier(|ctx| {
        let array = ctx.upload(&[1.0f32])?;
        assert_eq!(ctx.map(&array, &vec!["x"; 1500].join(" + "))?.item()?, 1500.0);
        let arms: String =
            (0..150).rev().map(|k| format!("if (i == {k}) return x + float(i); else ")).collect();
        assert_eq!(ctx.map(&array, &(arms + "return -1.0;"))?.item()?, 1.0);
        assert_eq!(ctx.map(&array, &format!("{}x{}", "abs(".repeat(90), ")".repeat(90)))?.item()?, 1.0);

        assert_fails(ctx.map(&array, &" ".repeat(1 << 20)), &["limit"]);
        for unit in ["(", "-", "{", "if (true) ", "abs(", "x = ", "true ? x : ", "x[", "x + x * ("] {
            assert_fails(ctx.map(&array, &unit.repeat(10_000)), &["nested"]);
        }
        assert_fails(ctx.map(&array, &format!("x{}", ".x".repeat(10_000))), &["nested"]);
        let helpers = |count: usize, body: &dyn Fn(usize) -> String| {
            let chain: String =
                (1..=count).map(|k| format!("float f{k}(float v) {{ return {}; }}", body(k - 1))).collect();
            format!("float f0(float v) {{ return v*v; }} {chain} f{count}(x)")
        };
        assert_fails(ctx.map(&array, &helpers(1000, &|k| format!("f{k}(v)"))), &["nested"]);
        assert_fails(ctx.map(&array, &helpers(60, &|k| format!("f{k}(f{k}(v))"))), &["too large"]);
        assert_fails(ctx.map(&array, &helpers(60, &|k| format!("f{k}(v) + f{k}(v)"))), &["too large"]);
        let nest = "float s; for (int a = 0; a < 9999; a++) for (int b = 0; b < 9999; b++) s += x; return s;";
        assert_fails(ctx.map(&array, nest), &["limit"]);
        Ok(())
    });
}
