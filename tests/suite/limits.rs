//! Source and pending work at and past their limits. The sizes are such that work which grew with
//! their square would not finish.
//!
//! Stack frames are largest without optimisation: `cargo test --profile dev limits`.

use glarray::{Context, GpuArray, Kernel, Result, Rgba8, f16};

use crate::support::{assert_fails, every_tier};

/// Runs `test` on a stack of the size that Rust gives a new thread, with an array of one 1.
fn on_small_stack(test: impl FnOnce(&Context, &GpuArray<f32>) -> Result<()> + Send) {
    let run = || {
        let ctx = Context::new().unwrap();
        test(&ctx, &ctx.upload(&[1.0]).unwrap()).unwrap();
    };
    std::thread::scope(|scope| {
        std::thread::Builder::new().stack_size(2 << 20).spawn_scoped(scope, run).unwrap();
    });
}

fn each(count: usize, piece: impl Fn(usize) -> String) -> String {
    (0..count).map(piece).collect()
}

fn wrapped(open: &str, inner: &str, close: &str, levels: usize) -> String {
    format!("{}{inner}{}", open.repeat(levels), close.repeat(levels))
}

/// Gives `inner` from the bottom of a chain of calls.
fn through_calls(inner: &str, levels: usize) -> String {
    let chain = each(levels - 1, |k| format!("float f{}() {{ return f{k}(); }}", k + 1));
    format!("float f0() {{ return {inner}; }} {chain} f{}()", levels - 1)
}

/// Gives `inner` after 2^`levels` calls that compute nothing.
fn after_idle_calls(inner: &str, levels: usize) -> String {
    let tree = each(levels, |k| format!("void f{}() {{ f{k}(); f{k}(); }}", k + 1));
    format!("void f0() {{}} {tree} f{levels}(); {inner}")
}

#[test]
fn the_deepest_nesting_fits_a_small_stack() {
    on_small_stack(|ctx, one| {
        let expressions = [
            ("(", ")"),
            ("abs(", " * x > x ? x : x)"),
            ("i > 0 ? 0.0 : ", ""),
            ("s = ", ""),
            ("", ".x"),
            ("+ ", ""),
        ];
        for (open, close) in expressions {
            let source = |levels| format!("float s; return {};", wrapped(open, "x", close, levels));
            assert_eq!(ctx.map(one, &source(98))?.item()?, 1.0, "{open}{close}");
            assert_fails(ctx.map(one, &source(101)), &["nested", "100"]);
        }
        for (open, close) in [("{", "}"), ("if (x > 0.0) {", "}"), ("if (i > 0) {} else {", "}")] {
            let source = wrapped(open, "return x;", close, 98) + "return 0.0;";
            assert_eq!(ctx.map(one, &source)?.item()?, 1.0, "{open}");
        }
        let zero = ctx.upload(&[0])?;
        for open in ["x.at(", "x("] {
            assert_eq!(ctx.map(&zero, &wrapped(open, "0", " * 0 > 0 ? 1 : 0)", 98))?.item()?, 0);
        }
        assert_eq!(ctx.map(one, &through_calls("x", 199))?.item()?, 1.0);
        assert_fails(ctx.map(one, &through_calls("x", 201)), &["nested", "200"]);
        Ok(())
    });
}

#[test]
fn suffixes_count_as_nesting_around_brackets() {
    on_small_stack(|ctx, one| {
        for suffix in [".x", "++", "[0]", ".at(0)"] {
            let source = wrapped("(", "x", &format!("){}", suffix.repeat(45)), 50);
            assert_fails(ctx.map(one, &source), &["nested"]);
        }
        assert_eq!(ctx.map(one, &["(x.x).x"; 200].join(" * "))?.item()?, 1.0);
        Ok(())
    });
}

#[test]
fn deep_kernels_in_a_long_pending_chain_fit_a_small_stack() {
    on_small_stack(|ctx, one| {
        let pair = ctx.concat(&[one, one], 0)?.reshape(&[1, 2])?;
        let steps: [&dyn Fn(&GpuArray<f32>) -> _; 4] = [
            &|array| ctx.map(array, "x"),
            &|array| ctx.map(array, "x(0, 1)"),
            &|array| ctx.map(array, &through_calls("x", 30)),
            &|array| ctx.transpose(array),
        ];
        for (step, depth) in steps.into_iter().flat_map(|step| [(step, 30), (step, 198)]) {
            let first = ctx.map(&pair, &through_calls("x", depth))?;
            let chain = (0..61).try_fold(first, |array, _| step(&array))?;
            assert_eq!(ctx.map(&chain, &through_calls("x(0, 1)", 198))?.to_vec()?, [1.0; 2]);
        }
        Ok(())
    });
}

#[test]
fn loops_nest_twelve_deep_counting_those_in_calls() {
    on_small_stack(|ctx, one| {
        let nest = |levels, inner| "for (int k = 0; k < 1; k++) ".repeat(levels) + inner;
        let split = |outer, inner| {
            let (outer, inner) = (nest(outer, "return f();"), nest(inner, "return x;"));
            format!("float f() {{ {inner} return 0.0; }} {outer} return 0.0;")
        };
        assert_eq!(ctx.map(one, &split(6, 6))?.item()?, 1.0);
        for (outer, inner) in [(13, 0), (0, 13), (6, 7), (90, 90)] {
            assert_fails(ctx.map(one, &split(outer, inner)), &["loops are nested", "12"]);
        }
        Ok(())
    });
}

#[test]
fn the_trips_of_successive_loops_add_up() {
    on_small_stack(|ctx, _| {
        let build = |loops: &str| Kernel::builder().body(&format!("float s; {loops} s")).build(ctx);
        build("for (int a = 0; a < 4096; a++) for (int b = 0; b < 4096; b++) s++;")?;
        for ty in ["int", "float"] {
            let long_loop = format!("for ({ty} k = 0; k < 1000000; k++) s++;");
            assert_fails(build(&long_loop.repeat(3000)), &["trips", "16777216"]);
        }
        let endless = "for (float t = float(i * 0); t < float(i * 0 + 1); t += float(i * 0)) s++;";
        assert_fails(build(&endless.repeat(3000)), &["trips", "16777216"]);
        Ok(())
    });
}

#[test]
fn thousands_of_loops_work() {
    on_small_stack(|ctx, one| {
        for bound in ["2", "(i & 1)"] {
            let loops = format!("for (int k = 0; k < {bound}; k++) s = x;").repeat(4000);
            assert_eq!(ctx.map(one, &format!("float s; {loops} x"))?.item()?, 1.0);
        }
        // Each of these is small enough to unroll, but they are not all together.
        let loops = "for (int k = 0; k < 64; k++) f8();".repeat(1000);
        assert_eq!(ctx.map(one, &after_idle_calls(&(loops + "x"), 8))?.item()?, 1.0);
        Ok(())
    });
}

#[test]
fn thousands_of_names_work() {
    on_small_stack(|ctx, one| {
        let locals = each(15_000, |k| format!(",v{}=v{k}", k + 1));
        assert_eq!(ctx.map(one, &format!("float v0=x{locals}; v15000"))?.item()?, 1.0);
        let functions = each(9000, |k| format!("void f{k}(){{}}f{k}();"));
        assert_eq!(ctx.map(one, &(functions + "x"))?.item()?, 1.0);

        let source = each(30_000, |k| format!("a{k};")) + "x";
        let call = (0..30_000).fold(ctx.expr(&source), |call, k| call.arg(&format!("a{k}"), k));
        assert_eq!(call.arg("x", one).run::<f32>()?.item()?, 1.0);
        let outputs =
            (0..20_000).fold(Kernel::builder(), |builder, k| builder.output::<i32>(&format!("a{k}")));
        outputs.body(&each(20_000, |k| format!("a{k}=0;"))).build(ctx)?;
        Ok(())
    });
}

#[test]
fn a_name_has_up_to_a_hundred_overloads() {
    on_small_stack(|ctx, one| {
        let params = |count| each(count, |k| format!(", int p{k}"));
        let source =
            |count| each(count, |k| format!("float f(float v{}) {{ return v; }}", params(k))) + "f(x)";
        assert_eq!(ctx.map(one, &source(100))?.item()?, 1.0);
        assert_fails(ctx.map(one, &source(101)), &["overloads", "100"]);
        Ok(())
    });
}

#[test]
fn long_chains_do_not_nest() {
    on_small_stack(|ctx, one| {
        let arms = each(5000, |k| format!("if (i < -{k}) return 0.0; else "));
        assert_eq!(ctx.map(one, &(arms + "return x;"))?.item()?, 1.0);
        assert_eq!(ctx.map(one, &format!("0{}", "+1-1".repeat(50_000)))?.item()?, 0.0);
        assert_eq!(ctx.map(one, &format!("float({}i == 0)", "1<0||".repeat(40_000)))?.item()?, 1.0);
        assert_fails(ctx.map(one, &format!("x{}", "+x".repeat(100_000))), &["too large"]);
        assert_fails(ctx.map(one, &format!("abs(x{})", ",x".repeat(100_000))), &["cannot take"]);
        Ok(())
    });
}

#[test]
fn calls_that_compute_nothing_are_bounded_too() {
    on_small_stack(|ctx, one| {
        assert_fails(ctx.map(one, &after_idle_calls("x", 100)), &["too large"]);
        let idle = ctx.map(one, &after_idle_calls("x", 16))?;
        let reads = each(5000, |k| format!("x({k});"));
        assert_eq!(ctx.map(&idle, &(reads + "x"))?.item()?, 1.0);
        Ok(())
    });
}

#[test]
fn a_million_pending_maps_are_read_or_dropped() {
    on_small_stack(|ctx, one| {
        let chain = |length| (0..length).try_fold(one.clone(), |array, _| ctx.map(&array, "x + 1.0"));
        assert_eq!(chain(1_000_000)?.item()?, 1_000_001.0);
        drop(chain(100_000)?);
        Ok(())
    });
}

#[test]
fn a_branch_that_cannot_run_keeps_nothing_from_an_earlier_loop() {
    every_tier(|ctx| {
        // The outer loop is unrolled. In its second trip, `x(j)` is under both `c` and `!c`.
        let source = "float s; bool c = x > 0.0;
            for (int k = 0; k < 2; k++)
                for (int j = 0; j < 100; j++)
                    if (c) s += (k == 0 ? i == 1 : !c) ? x(j) : 1.0;
            return s;";
        assert_eq!(ctx.map(&ctx.upload(&[-1.0f32, 2.0, 2.0])?, source)?.to_vec()?, [0.0, 300.0, 200.0]);
        Ok(())
    });
}

#[test]
fn narrow_elements_are_returned_from_inside_a_loop() {
    every_tier(|ctx| {
        let starts = ctx.upload(&[3, 200, 90])?;
        let search = |found: &str, otherwise: &str| {
            format!("for (int k = 0; k < 100; k++) if (k >= x) return {found}; return {otherwise};")
        };
        assert_eq!(ctx.map_to::<u8>(&starts, &search("3 * k", "7"))?.to_vec()?, [9, 7, 255]);
        assert_eq!(ctx.map_to::<i8>(&starts, &search("-3 * k", "7"))?.to_vec()?, [-9, 7, -128]);
        assert_eq!(ctx.map_to::<u16>(&starts, &search("3 * k", "7"))?.to_vec()?, [9, 7, 270]);
        assert_eq!(ctx.map_to::<f16>(&starts, &search("k", "7"))?.to_vec()?, [3u8, 7, 90].map(f16::from));
        let pixels = ctx.map_to::<Rgba8>(&starts, &search("vec4(k) / 255.0", "vec4(1.0)"))?;
        assert_eq!(pixels.to_vec()?, [3, 255, 90].map(|byte| Rgba8([byte; 4])));
        Ok(())
    });
}
