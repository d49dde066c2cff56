//! One element type and shape, on the host and on each tier.

use std::cell::{LazyCell, OnceCell};
use std::hint::black_box;

use glarray::{Context, Element, GpuArray, Number, Result};
use ndarray::ArrayView2;
use rayon::prelude::*;

use crate::table::{Demand, Row, Table};
use crate::timing::values;

/// An element type that the whole API is timed for. Its CPU peers compute in `Wide`.
pub trait Sample:
    Number<Wide: ndarray::LinalgScalar + From<Self>> + PartialOrd + bytemuck::Pod + 'static
{
    const NAME: &str;
    /// Samples are from zero up to this.
    const TOP: f32;
    fn from_real(value: f32) -> Self;
    fn real(self) -> f32;
    fn plus(self, other: Self) -> Self;
}

macro_rules! samples {
    ($($ty:ident up to $top:literal, $plus:expr;)*) => {$(
        impl Sample for $ty {
            const NAME: &str = stringify!($ty);
            const TOP: f32 = $top;
            fn from_real(value: f32) -> Self {
                value as Self
            }
            fn real(self) -> f32 {
                self as f32
            }
            fn plus(self, other: Self) -> Self {
                $plus(self, other)
            }
        }
    )*};
}
samples! {
    f32 up to 1.0, std::ops::Add::add;
    u8 up to 256.0, u8::saturating_add;
    i32 up to 2e9, i32::wrapping_add;
}

/// Data on the host, and on each tier once a row needs it there.
pub struct Data<T: Element> {
    host: LazyCell<Vec<T>, Box<dyn FnOnce() -> Vec<T>>>,
    shape: Vec<usize>,
    uploaded: [OnceCell<GpuArray<T>>; 3],
}

impl<T: Element> Data<T> {
    /// `make` turns each of some scattered numbers from 0 to 1 into an element.
    pub fn new(shape: &[usize], make: impl Fn(f32) -> T + 'static) -> Self {
        let len = shape.iter().product();
        let host = LazyCell::new(Box::new(move || values(len).into_iter().map(make).collect()) as Box<_>);
        Self { host, shape: shape.to_vec(), uploaded: Default::default() }
    }

    pub fn host(&self) -> &[T] {
        &self.host
    }

    pub fn on(&self, ctx: &Context) -> &GpuArray<T> {
        self.uploaded[ctx.info().tier as usize]
            .get_or_init(|| ctx.upload_shaped(&self.host, &self.shape).expect("it fits"))
    }
}

pub struct Case<'a, T: Element> {
    table: &'a Table,
    pub name: &'static str,
    pub shape: &'a [usize],
    pub len: usize,
    /// Of the array.
    pub bytes: usize,
    pub data: Data<T>,
    map_times: [OnceCell<f64>; 3],
}

impl<'a, T: Sample> Case<'a, T> {
    pub fn new(table: &'a Table, shape: &'a [usize]) -> Self {
        Self::of(table, T::NAME, shape, |share| T::from_real(share * T::TOP))
    }

    /// More samples, in another shape.
    pub fn samples(&self, shape: &[usize]) -> Data<T> {
        Data::new(shape, |share| T::from_real((1.0 - share) * T::TOP))
    }
}

impl<'a, T: Element> Case<'a, T> {
    pub fn of(table: &'a Table, name: &'static str, shape: &'a [usize], make: fn(f32) -> T) -> Self {
        let (len, data) = (shape.iter().product::<usize>(), Data::new(shape, make));
        Self { table, name, shape, len, bytes: len * size_of::<T>(), data, map_times: Default::default() }
    }

    pub fn host(&self) -> &[T] {
        self.data.host()
    }

    /// The host's data as rows along the last axis.
    pub fn matrix(&self) -> ArrayView2<'_, T> {
        let columns = self.shape[self.shape.len() - 1];
        ArrayView2::from_shape([self.len / columns, columns], self.host()).expect("the count is the same")
    }

    /// Folds the host's data along an axis, in the order of memory.
    pub fn fold_axis<R: Copy + Send + Sync>(
        &self,
        axis: usize,
        start: R,
        step: impl Fn(R, T) -> R + Sync,
    ) -> Vec<R> {
        let (inner, length) = (self.shape[axis + 1..].iter().product(), self.shape[axis]);
        let mut results = vec![start; self.len / length];
        let blocks = results.par_chunks_mut(inner).zip(self.host().par_chunks(length * inner));
        blocks.with_min_len((1 << 14) / (length * inner)).for_each(|(results, block)| match results {
            [only] => *only = block.iter().fold(start, |result, &x| step(result, x)),
            _ => block.chunks(inner).for_each(|row| {
                results.iter_mut().zip(row).for_each(|(result, &x)| *result = step(*result, x))
            }),
        });
        results
    }

    /// A row that moves this many bytes.
    pub fn row<G, C>(
        &self,
        work: &str,
        bytes: usize,
        gpu: impl FnMut(&Context, &GpuArray<T>) -> Result<G>,
        cpu: impl FnMut() -> C,
    ) {
        self.demanding(work, Demand { bytes, operations: 0 }, None, gpu, cpu);
    }

    /// A row that is also compared, byte for byte, with a plain map.
    pub fn streaming<G, C>(
        &self,
        work: &str,
        bytes: usize,
        gpu: impl FnMut(&Context, &GpuArray<T>) -> Result<G>,
        cpu: impl FnMut() -> C,
    ) {
        let map_per_byte = |index: usize| {
            let bench = &self.table.benches[index];
            let time = || bench.time(|| bench.ctx.map(self.data.on(&bench.ctx), "x*2")?.eval());
            self.map_times[index].get_or_init(time) / (2 * self.bytes) as f64
        };
        self.demanding(work, Demand { bytes, operations: 0 }, Some(&map_per_byte), gpu, cpu);
    }

    pub fn demanding<G, C>(
        &self,
        work: &str,
        demand: Demand,
        map_per_byte: Option<&dyn Fn(usize) -> f64>,
        mut gpu: impl FnMut(&Context, &GpuArray<T>) -> Result<G>,
        mut cpu: impl FnMut() -> C,
    ) {
        let gpu = &mut |index: usize| {
            let ctx = &self.table.benches[index].ctx;
            gpu(ctx, self.data.on(ctx)).map(drop)
        };
        let (work, cpu) = (format!("{work}, {}", self.name), &mut || drop(black_box(cpu())));
        self.table.measure(Row { work, shape: self.shape, demand, map_per_byte, gpu, cpu });
    }
}
