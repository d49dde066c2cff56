//! `Kernel::builder`: arguments, helpers, control flow, indexed reads and several outputs.

use glarray::{Border, Error, GpuArray, Kernel, Rgba8, Tier};

use crate::support::*;

#[test]
fn helpers_constants_and_uniforms_work_together() {
    every_tier(|ctx| {
        let kernel = Kernel::builder()
            .input::<f32>("x")
            .uniform::<[f32; 3]>("weights")
            .uniform::<bool>("negates")
            .uniform::<Rgba8>("tint")
            .functions("const float BIAS = 0.5; float twice(float v) { return v + v; } int twice(int v) { return 20*v; }")
            .functions("void order(inout float a, inout float b, out bool swapped) { swapped = a > b; if (!swapped) return; float t = a; a = b; b = t; }")
            .functions("float weighted(vec3 v) { return dot(v, weights); }")
            .body(
                "float lo = x, hi = 1.0; bool swapped;
                 order(lo, hi, swapped);
                 float y = weighted(vec3(lo, twice(hi), twice(int(swapped)))) + BIAS*tint.g;
                 return negates ? -y : y;",
            )
            .build(ctx)?;
        let call = kernel
            .call()
            .arg("x", ctx.upload(&[-2.0f32, 3.0])?)
            .arg("weights", [1.0f32, 10.0, 100.0])
            .arg("tint", Rgba8([0, 255, 0, 0]));
        assert_eq!(call.clone().arg("negates", false).run::<f32>()?.to_vec()?, [18.5, 2061.5]);
        assert_eq!(call.arg("negates", true).run::<i16>()?.to_vec()?, [-18, -2062]);
        Ok(())
    });
}

#[test]
fn a_missing_unknown_or_mistyped_argument_is_named() {
    every_tier(|ctx| {
        let declared = || Kernel::builder().input::<f32>("values").uniform::<f32>("gain");
        let (kernel, array) = (declared().body("values*gain").build(ctx)?, ctx.upload(&[1.0f32])?);
        let call = || kernel.call().arg("values", &array);
        assert_fails(call().run::<f32>(), &["`gain`", "missing"]);
        assert_fails(call().arg("gain", 1.0).arg("gian", 1.0).run::<f32>(), &["`gian`", "values, gain"]);
        assert_fails(call().arg("gain", 1).run::<f32>(), &["`gain`", "f32", "i32"]);
        assert_fails(call().arg("gain", &array).run::<f32>(), &["`gain`", "array"]);
        assert_fails(call().arg("gain", 1.0).arg("gain", 1.0).run::<f32>(), &["`gain`", "twice"]);
        assert_fails(
            kernel.call().arg("values", ctx.upload(&[1u8])?).arg("gain", 1.0).run::<f32>(),
            &["`values`", "u8"],
        );
        assert_fails(call().arg("gain", 1.0).run::<i32>(), &["i32", "int(...)"]);
        assert_fails(call().arg("gain", 1.0).run_all(), &["named outputs"]);
        assert_fails(declared().build(ctx), &["`body`", "missing"]);
        assert_fails(declared().uniform::<i32>("gain").body("1.0").build(ctx), &["`gain`", "twice"]);
        assert_fails(declared().body("valeus").build(ctx), &["did you mean `values`"]);
        assert_fails(
            declared().output::<f32>("y").body("float z = gain;").build(ctx),
            &["`y`", "never assigned"],
        );
        assert_fails(declared().output::<f32>("y").body("y = 1.0; return y;").build(ctx), &["named outputs"]);
        assert_eq!(call().arg("gain", 2.0).run::<f32>()?.item()?, 2.0);
        Ok(())
    });
}

#[test]
fn loops_take_their_bounds_from_scalars() {
    const BODY: &str = "int total = 0;
        for (int a = first; a <= last; a += stride) {
            if (a == x) continue;
            for (int b = a; first < b; --b) { if (b % 7 == x) break; total += b; }
            if (total > 5000 + x) return -a;
        }
        return total;";
    let oracle = |x: i32, first: i32, last: i32, stride: usize| {
        let mut total = 0;
        for a in (first..=last).step_by(stride).filter(|&a| a != x) {
            total += (first + 1..=a).rev().take_while(|b| b % 7 != x).sum::<i32>();
            if total > 5000 + x {
                return -a;
            }
        }
        total
    };
    every_tier(|ctx| {
        let uniforms = ["first", "last", "stride"]
            .into_iter()
            .fold(Kernel::builder(), |builder, name| builder.uniform::<i32>(name));
        let kernel = uniforms.input::<i32>("x").body(BODY).build(ctx)?;
        let xs: Vec<i32> = (-3..20).collect();
        let call = |first: i32, last: i32, stride: i32| {
            kernel.call().arg("first", first).arg("last", last).arg("stride", stride)
        };
        for (first, last, stride) in
            [(0, 0, 1), (5, 2, 1), (-6, 9, 1), (0, 16, 1), (1, 100, 3), (20_000_000, 20_000_005, 2)]
        {
            let found: GpuArray<i32> = call(first, last, stride).arg("x", ctx.upload(&xs)?).run()?;
            let expected: Vec<i32> = xs.iter().map(|&x| oracle(x, first, last, stride as usize)).collect();
            assert_same((first, last, stride), &found.to_vec()?, &expected);
        }
        assert_fails(call(0, 5, 0).arg("x", ctx.upload(&xs)?).run::<i32>(), &["sure to end", "line 2"]);
        assert_fails(call(0, i32::MAX, 1).arg("x", ctx.upload(&xs)?).run::<i32>(), &["sure to end"]);
        Ok(())
    });
}

#[test]
fn other_loop_forms_work() {
    every_tier(|ctx| {
        assert_eq!(
            apply(ctx, "float s; for (float t = 0.0; t < 1.0; t += 0.25) s += t*x; s", &[2.0f32])?,
            [3.0]
        );
        assert_eq!(
            apply(ctx, "float s; for (float t = 100.0; t > 0.0; t = t - 0.5) s += t; s*x", &[1.0f32])?,
            [10_050.0]
        );
        assert_eq!(
            apply(ctx, "uint s; for (uint k = 3u; k > 0u; k--) s = s*10u + k; s + x", &[1000u32])?,
            [1321]
        );
        // A bound may come from data whose type or clamping limits it.
        assert_eq!(
            apply(ctx, "int s; for (int k = 0; k < x; k++) s += 2; s", &[0u8, 5, 100, 255, 1])?,
            [0, 10, 200, 255, 2]
        );
        // Elements that share a texel make different numbers of trips, and the first to end must not wrap round.
        assert_eq!(
            apply(ctx, "int n; for (uint k = uint(x); k > 0u; k--) n++; n", &[0u8, 1, 2, 5])?,
            [0, 1, 2, 5]
        );
        assert_eq!(
            apply(ctx, "int n; for (int k = 0; k < 40000; k += x + 1) n++; n", &[0u16, 65_535])?,
            [40_000, 1]
        );
        let swaps =
            "int a = x, b = 1; for (int k = 0; k < 101; k++) { int t = a; a = b; b = t; } return 10*a + b;";
        assert_eq!(apply(ctx, swaps, &[7])?, [17]);
        for (sigma, trips) in [(0.4f32, 2.0), (1.0, 3.0), (7.1, 22.0)] {
            let count = ctx
                .expr("float n; for (int k = 0; k < int(ceil(3.0*sigma)); k++) n++; n")
                .arg("sigma", sigma);
            assert_eq!(count.shape(&[]).run::<f32>()?.item()?, trips);
        }
        Ok(())
    });
}

#[test]
fn a_long_loop_is_right_or_refused() {
    every_tier(|ctx| {
        let count = |n: i32| {
            ctx.expr("int s = x; for (int k = 0; k < n; k++) s += k & 1; s")
                .arg("x", ctx.upload(&[1, 2])?)
                .arg("n", n)
                .run::<i32>()
        };
        assert_eq!(count(60_000)?.to_vec()?, [30_001, 30_002]);
        match count(200_000) {
            Ok(counted) => assert_eq!(counted.to_vec()?, [100_001, 100_002]),
            refused => assert_fails(refused, &["llvmpipe", "65535"]),
        }
        let ones =
            ctx.map(&ctx.zeros::<f32>(&[200])?, "float s = x; for (int k = 0; k < 5000; k++) s += 1.0; s")?;
        assert_eq!(ctx.reduce_sum(&ones)?, 1e6);
        Ok(())
    });
}

#[test]
fn reads_by_index_follow_the_border() {
    let (rows, columns) = (19, 21);
    let table: Vec<i16> = noise(1, rows * columns);
    let indices: Vec<i32> = (-50..450).chain([i32::MIN, i32::MAX]).collect();
    every_tier(|ctx| {
        let (t, j) = (ctx.upload_shaped(&table, &[rows, columns])?, ctx.upload(&indices)?);
        let read = |source: &str, border| {
            ctx.expr(source).arg("t", &t).arg("j", &j).border(border).run::<i16>()?.to_vec()
        };
        let clamp = |at: i32, size: usize| at.clamp(0, size as i32 - 1) as usize;
        assert_each("flat", &read("t.at(j)", Border::Clamp)?, &indices, |&found, &j| {
            found == table[clamp(j, table.len())]
        });
        assert_each("2-D", &read("t.at(j/20, j%25)", Border::Clamp)?, &indices, |&found, &j| {
            found == table[clamp(j / 20, rows) * columns + clamp(j % 25, columns)]
        });
        assert_each("wrap", &read("t.at(j)", Border::Wrap)?, &indices, |&found, &j| {
            found == table[j.rem_euclid(399) as usize]
        });
        assert_each("uint", &read("t.at(uint(j))", Border::Wrap)?, &indices, |&found, &j| {
            found == table[j as u32 as usize % 399]
        });
        assert_each("fill", &read("t.at(uint(j))", Border::Constant(-7.0))?, &indices, |found, &j| {
            found == table.get(j as usize).unwrap_or(&-7)
        });
        Ok(())
    });
}

#[test]
fn a_matrix_product_can_be_written_as_a_kernel() {
    every_tier(|ctx| {
        let kernel = Kernel::builder()
            .input::<f32>("a")
            .input::<f32>("b")
            .uniform::<i32>("n")
            .body("float s = 0.0; for (int k = 0; k < n; k++) s += a.at(row, k) * b.at(k, col); return s;")
            .build(ctx)?;
        for [m, n, p] in [[3, 2, 5], [20, 33, 18], [17, 16, 32]] {
            let (a, b) = (floats(1, m * n), floats(2, n * p));
            let call = kernel
                .call()
                .arg("a", ctx.upload_shaped(&a, &[m, n])?)
                .arg("b", ctx.upload_shaped(&b, &[n, p])?);
            for (i, sum) in
                call.arg("n", n as i32).shape(&[m, p]).run::<f32>()?.to_vec()?.into_iter().enumerate()
            {
                assert_sum(
                    [m, n, p],
                    sum,
                    (0..n).map(|k| f64::from(a[i / p * n + k]) * f64::from(b[k * p + i % p])),
                );
            }
        }
        Ok(())
    });
}

#[test]
fn several_outputs_share_passes_where_they_can() {
    every_tier(|ctx| {
        let data = floats(1, 37 * 41);
        let x = ctx.upload_shaped(&data, &[37, 41])?;
        let kernel = (Kernel::builder()
            .input::<f32>("x")
            .output::<f32>("twice")
            .output::<u8>("level")
            .output::<i32>("index"))
        .body("twice = 2.0*x; index = i; if (x < 0.0) return; level = x*300.0;")
        .build(ctx)?;
        let before = ctx.stats().passes;
        let results = kernel.call().arg("x", &x).run_all()?;
        assert_eq!(ctx.stats().passes - before, if ctx.info().tier == Tier::Es2 { 3 } else { 1 });
        assert_each("twice", &results.take::<f32>("twice")?.to_vec()?, &data, |found, x| *found == 2.0 * x);
        assert_each("level", &results.take::<u8>("level")?.to_vec()?, &data, |found, x| {
            *found == (x * 300.0).round_ties_even() as u8
        });
        assert!(results.take::<i32>("index")?.to_vec()?.into_iter().eq(0..37 * 41));
        assert_fails(results.take::<f32>("index"), &["`index`", "i32"]);
        assert_fails(results.take::<f32>("other"), &["`other`", "twice"]);
        assert_fails(kernel.call().arg("x", &x).run::<f32>(), &["run_all"]);
        assert!(kernel.call().arg("x", ctx.zeros::<f32>(&[0])?).run_all()?.take::<u8>("level")?.is_empty());

        // More outputs than any device writes at once, and of every width.
        let names: Vec<String> = (0..11).map(|k| format!("y{k}")).collect();
        let many = names
            .iter()
            .fold(Kernel::builder().input::<f32>("x"), |builder, name| builder.output::<f32>(name));
        let body: String = names.iter().enumerate().map(|(k, name)| format!("{name} = x + {k}.0;")).collect();
        let many = many
            .output::<[f32; 2]>("pair")
            .output::<Rgba8>("colour")
            .body(&(body + "pair = vec2(x, 1); colour.g = 1.0;"));
        let results = many.build(ctx)?.call().arg("x", &x).run_all()?;
        for (k, name) in names.iter().enumerate() {
            assert_each(name, &results.take::<f32>(name)?.to_vec()?, &data, |found, x| {
                *found == x + k as f32
            });
        }
        assert_each("pair", &results.take::<[f32; 2]>("pair")?.to_vec()?, &data, |found, &x| {
            *found == [x, 1.0]
        });
        assert_eq!(results.take::<Rgba8>("colour")?.to_vec()?[100], Rgba8([0, 255, 0, 0]));

        let single = Kernel::builder().output::<u8>("y").body("y = 7;").build(ctx)?;
        assert_eq!(single.call().shape(&[]).run::<u8>()?.item()?, 7);
        assert!(matches!(single.call().shape(&[]).run::<f32>(), Err(Error::Argument { .. })));
        Ok(())
    });
}
