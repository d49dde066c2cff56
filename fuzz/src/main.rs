//! Any source gives a result or a clean error, and what is accepted runs on every tier.
//!
//! ```sh
//! mkdir -p fuzz/corpus/source
//! MESA_SHADER_CACHE_DISABLE=true cargo +nightly fuzz run -s none source fuzz/corpus/source fuzz/seeds \
//!     -- -dict=fuzz/words.dict -max_len=512 -len_control=0 -timeout=120 -rss_limit_mb=6000
//! ```
//!
//! The time and memory are for the driver, which can be slow to compile emulated integers.
//! With `FUZZ_CHECK_ONLY` set source is only checked, which is far faster. `FUZZ_SHOW` prints each source.
//!
//! An input is a byte that picks the call, a byte that picks its types and border, and then source
//! text or, if the first byte is not ASCII, the choices from which well-typed source is written.
#![no_main]

mod writer;

use std::cell::Cell;

use glarray::{Arg, Border, Call, Context, Element, Error, GpuArray, Kernel, Result, Rgba8, Tier, f16};
use writer::Writer;

/// Parts a kernel's functions, body and edge.
const SEPARATOR: char = '@';

const BORDERS: [Border; 5] =
    [Border::Clamp, Border::Wrap, Border::Reflect, Border::Mirror, Border::Constant(3.0)];

thread_local! {
    static CONTEXTS: [Context; 3] = [Tier::Es2, Tier::Es3, Tier::Es31]
        .map(|tier| Context::builder().tier(tier).build().expect("the device has every tier"));
    static TRIED_AND_ACCEPTED: Cell<(u64, u64)> = const { Cell::new((0, 0)) };
}

#[derive(Clone, Copy, Debug)]
enum Form {
    Expression,
    /// An expression whose arrays are pending, and whose result is read by a stencil.
    Fused,
    Kernel,
    NamedOutputs,
    Map,
    Combiner,
}

#[derive(Debug)]
struct Case {
    form: Form,
    border: Border,
    source: String,
    is_check_only: bool,
}

impl Case {
    /// Gives the result's elements, printed. `sample` makes the data of a map or a reduction.
    fn run<T: Element + std::fmt::Debug>(&self, ctx: &Context, sample: fn(u8) -> T) -> Result<String> {
        let source = &self.source;
        let result: GpuArray<T> = match self.form {
            Form::Fused if !self.is_check_only => {
                ctx.stencil(&self.bind(ctx, ctx.expr(source))?.run()?, "x(0, 1)", self.border)?
            }
            Form::Expression | Form::Fused => self.bind(ctx, ctx.expr(source))?.run()?,
            Form::Kernel => self.bind(ctx, self.kernel().build(ctx)?.call())?.run()?,
            Form::NamedOutputs => {
                let kernel = self.kernel().output::<T>("first").output::<i32>("second").build(ctx)?;
                if self.is_check_only {
                    return Ok(String::new());
                }
                self.bind(ctx, kernel.call())?.run_all()?.take("first")?
            }
            Form::Map => ctx.map(&array(ctx, &[7], sample)?, source)?,
            Form::Combiner => {
                let data = array(ctx, &[if self.is_check_only { 0 } else { 7 }], sample)?;
                return ctx.reduce(&data, sample(0), source).map(|value| format!("{value:?}"));
            }
        };
        Ok(if self.is_check_only { String::new() } else { format!("{:?}", result.to_vec()?) })
    }

    fn kernel(&self) -> glarray::KernelBuilder {
        let builder = (Kernel::builder().input::<f32>("x").input::<i32>("n").input::<u32>("u"))
            .input::<u8>("byte")
            .input::<bool>("flag")
            .input::<[f32; 2]>("z")
            .input::<Rgba8>("pixel")
            .uniform::<f32>("scale")
            .uniform::<i32>("count")
            .uniform::<[u32; 3]>("seed");
        match self.source.splitn(3, SEPARATOR).collect::<Vec<_>>()[..] {
            [functions, body, edge] => builder.functions(functions).body(body).edge(1, edge),
            [functions, body] => builder.functions(functions).body(body),
            _ => builder.body(&self.source),
        }
    }

    fn bind(&self, ctx: &Context, call: Call) -> Result<Call> {
        let mut n = array(ctx, &[3, 5], |k| (i32::from(k) - 4).wrapping_pow(k.into()))?;
        if let Form::Fused = self.form {
            n = ctx.map(&n, "x + i")?;
        }
        Ok(call
            .arg("x", floats(ctx)?)
            .arg("n", n)
            .arg("u", array(ctx, &[5], |k| u32::from(k).wrapping_mul(0x9e37_79b9))?)
            .arg("byte", array(ctx, &[3, 1], |k| k * 127)?)
            .arg("flag", array(ctx, &[], |_| true)?)
            .arg("z", array(ctx, &[3, 5], |k| [k.into(), -0.5f32])?)
            .arg("pixel", array(ctx, &[2, 2, 3], |k| Rgba8([k, 0, 255, 20 * k]))?)
            .arg("scale", 1.5f32)
            .arg("count", 3)
            .arg("seed", [0, 7, u32::MAX])
            .shape(&[3, 5])
            .border(self.border))
    }
}

fn floats(ctx: &Context) -> Result<impl Arg> {
    array(ctx, &[3, 5], |k| (f32::from(k) - 6.0).powi(3) / 4.0)
}

fn array<T: Element>(ctx: &Context, shape: &[usize], sample: impl Fn(u8) -> T) -> Result<GpuArray<T>> {
    let len = shape.iter().product::<usize>() as u8;
    ctx.upload_shaped(&(0..len).map(sample).collect::<Vec<_>>(), shape)
}

type Runner = fn(&Case, &Context) -> Result<String>;

/// Each type of result, with its name in a kernel.
const RESULTS: [(&str, Runner); 10] = [
    ("float", |case, ctx| case.run(ctx, |k| f32::from(k) - 2.5)),
    ("int", |case, ctx| case.run(ctx, |k| i32::from(k) * -300_000_007)),
    ("uint", |case, ctx| case.run(ctx, |k| u32::from(k) * 700_000_001)),
    ("bool", |case, ctx| case.run(ctx, |k| k % 3 == 1)),
    ("int", |case, ctx| case.run(ctx, |k| k * 42)),
    ("int", |case, ctx| case.run(ctx, |k| i16::from(k) * -5000)),
    ("float", |case, ctx| case.run(ctx, |k| f16::from(k))),
    ("vec2", |case, ctx| case.run(ctx, |k| [f32::from(k); 2])),
    ("vec4", |case, ctx| case.run(ctx, |k| [f32::from(k); 4])),
    ("vec4", |case, ctx| case.run(ctx, |k| Rgba8([k; 4]))),
];

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    use Form::*;
    let [call, types, rest @ ..] = data else { return };
    let form = [Expression, Fused, Kernel, NamedOutputs, Map, Combiner][usize::from(call & 0x7f) % 6];
    let (result, run) = RESULTS[usize::from(*types) % RESULTS.len()];
    let (source, is_exact) = match call.is_ascii() {
        true => (String::from_utf8_lossy(rest).into_owned(), false),
        false => Writer::write(rest, form, result),
    };
    if std::env::var_os("FUZZ_SHOW").is_some() {
        eprintln!("{form:?} giving {result}:\n{source}");
    }
    let border = BORDERS[usize::from(*types) / RESULTS.len() % BORDERS.len()];
    let case = Case { form, border, source, is_check_only: std::env::var_os("FUZZ_CHECK_ONLY").is_some() };

    let mut answers = Vec::new();
    CONTEXTS.with(|contexts| {
        for ctx in &contexts[..if case.is_check_only { 1 } else { 3 }] {
            match run(&case, ctx) {
                Ok(answer) => answers.push(answer),
                Err(Error::Limit(_) | Error::Unsupported(_)) => {}
                Err(Error::Source(_) | Error::Shape { .. } | Error::Argument { .. })
                    if answers.is_empty() =>
                {
                    break;
                }
                Err(error) => panic!("{:?}: {error}\n{case:?}", ctx.info().tier),
            }
        }
    });
    assert!(!is_exact || answers.iter().all(|answer| *answer == answers[0]), "{answers:#?}\n{case:?}");

    let (tried, accepted) = TRIED_AND_ACCEPTED.get();
    let (tried, accepted) = (tried + 1, accepted + u64::from(!answers.is_empty()));
    TRIED_AND_ACCEPTED.set((tried, accepted));
    if tried % 500 == 0 {
        eprintln!("accepted {accepted} of {tried}");
    }
});
