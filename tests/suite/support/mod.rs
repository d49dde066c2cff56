//! What the tests share.

pub mod driver;
pub mod grid;
pub mod host;
pub mod records;

use std::fmt::Debug;
use std::process::Command;
use std::sync::LazyLock;

use fastrand::Rng;
use glarray::{Context, ContextBuilder, DeviceInfo, Element, GpuArray, Result, Tier};

static BEST: LazyLock<DeviceInfo> = LazyLock::new(|| {
    records::start();
    Context::new().expect("the tests need an OpenGL ES driver").info().clone()
});

/// The device's tiers, up to `GLARRAY_TIER` if that is set.
pub fn tiers() -> impl Iterator<Item = Tier> {
    [Tier::Es2, Tier::Es3, Tier::Es31].into_iter().filter(|&tier| tier <= BEST.tier)
}

/// `GLARRAY_TEST_HOST` puts each context inside a hostile app's: `es` or `core`.
pub fn every_tier(test: impl Fn(&Context) -> Result<()>) {
    let api = match std::env::var("GLARRAY_TEST_HOST").as_deref() {
        Ok("es") => host::Api::Es,
        Ok("core") => host::Api::Core,
        _ => return every_tier_with(|builder| builder, test),
    };
    tiers().for_each(|tier| host::Host::new(api).unwrap().check_guest(Context::builder().tier(tier), &test));
}

pub fn every_tier_with(
    configure: impl Fn(ContextBuilder) -> ContextBuilder,
    test: impl Fn(&Context) -> Result<()>,
) {
    for tier in tiers() {
        println!("tier {tier}");
        let mut builder = Context::builder().tier(tier);
        if has_least_limits() {
            driver::inject(|faults| faults.least_limits = Some(tier));
            builder = driver::install(builder);
        }
        test(&configure(builder).build().unwrap()).unwrap();
        assert_eq!(driver::take_complaints(), [""; 0]);
    }
}

/// Whether every context is to have only what its tier's specification promises.
pub fn has_least_limits() -> bool {
    std::env::var_os("GLARRAY_TEST_LEAST_LIMITS").is_some()
}

/// Whether to leave out the largest inputs, which an interpreting driver takes minutes over.
pub fn is_slow_driver() -> bool {
    ["softpipe", "SwiftShader"].iter().any(|name| BEST.renderer.contains(name))
}

/// Runs one test in a process of its own, where `GLARRAY_TEST_CHILD` is set.
pub fn child(test: &str) -> Command {
    let mut child = Command::new(std::env::current_exe().unwrap());
    child.args([test, "--nocapture"]).env("GLARRAY_TEST_CHILD", "1");
    child
}

/// Primes, and lengths around each power of two at which a row fills or the layout changes.
pub fn lengths() -> Vec<usize> {
    let powers = (2..=if is_slow_driver() { 12 } else { 18 })
        .flat_map(|bits| [(1 << bits) - 1, 1 << bits, (1 << bits) + 1]);
    [0, 1, 2, 13, 47, 48, 49, 97, 1009, 7919].into_iter().chain(powers).collect()
}

/// Values from -1 to 1.
pub fn floats(seed: u64, len: usize) -> Vec<f32> {
    let mut rng = Rng::with_seed(seed);
    (0..len).map(|_| rng.f32() * 2.0 - 1.0).collect()
}

/// Elements with random bits.
pub fn noise<T: bytemuck::Pod>(seed: u64, len: usize) -> Vec<T> {
    let mut values = vec![T::zeroed(); len];
    Rng::with_seed(seed).fill(bytemuck::cast_slice_mut(&mut values));
    values
}

/// Uploads into a texture whose padding holds NaN, and leaves more such textures in the pool.
pub fn upload_dirty(ctx: &Context, data: &[f32], shape: &[usize]) -> Result<GpuArray<f32>> {
    let spoiled: Vec<GpuArray<f32>> = (0..3).map(|_| ctx.full(shape, f32::NAN)).collect::<Result<_>>()?;
    spoiled.iter().try_for_each(GpuArray::eval)?;
    drop(spoiled);
    ctx.upload_shaped(data, shape)
}

/// `source` on values that are passed as array data, so that no compiler can fold them.
pub fn apply<T: Element>(ctx: &Context, source: &str, values: &[T]) -> Result<Vec<T>> {
    ctx.map(&ctx.upload(values)?, source)?.to_vec()
}

/// Compares long lists, and shows only the first difference.
#[track_caller]
pub fn assert_each<T: Debug, U: Debug>(
    what: impl Debug,
    found: &[T],
    expected: &[U],
    agree: impl Fn(&T, &U) -> bool,
) {
    assert_eq!(found.len(), expected.len(), "{what:?}: the length");
    if let Some(k) = (0..found.len()).find(|&k| !agree(&found[k], &expected[k])) {
        panic!("{what:?}: element {k} is {:?}, not {:?}", found[k], expected[k]);
    }
}

#[track_caller]
pub fn assert_same<T: Debug + PartialEq>(what: impl Debug, found: &[T], expected: &[T]) {
    assert_each(what, found, expected, T::eq);
}

/// Equal, with any NaN equal to any other.
#[track_caller]
pub fn assert_floats(what: impl Debug, found: &[f32], expected: &[f32]) {
    assert_each(what, found, expected, |a, b| a == b || (a.is_nan() && b.is_nan()));
}

/// Within the contract's bound for a float sum of `terms`.
#[track_caller]
pub fn assert_sum(what: impl Debug, found: f32, terms: impl Iterator<Item = f64>) {
    let (sum, magnitude) =
        terms.fold((0.0, 0.0), |(sum, magnitude), term| (sum + term, magnitude + term.abs()));
    assert!((f64::from(found) - sum).abs() <= 2e-6 * magnitude, "{what:?}: the sum is {found}, not {sum}");
}

/// The call failed, with each of `words` in its message.
#[track_caller]
pub fn assert_fails<T: Debug>(result: Result<T>, words: &[&str]) {
    let message = result.expect_err("the call must fail").to_string();
    for word in words {
        assert!(message.contains(word), "`{word}` is not in: {message}");
    }
}

/// The passes that `work` runs.
pub fn passes<T>(ctx: &Context, work: impl FnOnce() -> Result<T>) -> Result<u64> {
    let before = ctx.stats().passes;
    work()?;
    Ok(ctx.stats().passes - before)
}

/// The coordinates of a flat index.
pub fn coordinates(mut index: usize, shape: &[usize]) -> Vec<usize> {
    let mut place = vec![0; shape.len()];
    for (at, &length) in place.iter_mut().zip(shape).rev() {
        (index, *at) = (index / length, index % length);
    }
    place
}

pub fn flat_index(place: &[usize], shape: &[usize]) -> usize {
    place.iter().zip(shape).fold(0, |index, (at, length)| index * length + at)
}

/// The flat indices of each line along `axis`, in the order of the other axes.
pub fn lines(shape: &[usize], axis: usize) -> Vec<Vec<usize>> {
    let (outer, inner): (usize, usize) = (shape[..axis].iter().product(), shape[axis + 1..].iter().product());
    (0..outer * inner)
        .map(|k| (0..shape[axis]).map(|r| (k / inner * shape[axis] + r) * inner + k % inner).collect())
        .collect()
}
