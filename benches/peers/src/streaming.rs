//! Transfers, maps, sums and products, against wgpu, Burn, and ndarray with rayon.
//! `torch_and_cupy.py` times PyTorch and CuPy on rows of the same names.

use std::cell::RefCell;
use std::hint::black_box;

use glarray::{Border, Context};
use ndarray::parallel::prelude::*;
use ndarray::{Array1, ArrayView2, Axis, Zip};

use crate::wgpu_peer::Wgpu;
use crate::{Peer, row, timing};

const CHAIN: &str = "sqrt(abs(x))*sin(x) + exp(-x*x)*0.5 + x*2.0";

#[derive(Clone, Copy, Debug)]
pub enum Work {
    Upload,
    Read,
    Double,
    Chain,
    Sum,
    DoubleThenSum,
    Matvec,
    Matmul,
    Filter,
    Cumsum,
    Sort,
}

/// Another library, with the data already in its own memory.
pub trait Contender {
    fn name(&self) -> &'static str;
    /// Starts the work, or tells that this contender has no way to do it.
    fn run(&self, work: Work, data: &[f32]) -> bool;
    fn doubled_sum(&self) -> f32;
    fn wait(&self) {}
}

impl Contender for Wgpu {
    fn name(&self) -> &'static str {
        "wgpu"
    }

    fn run(&self, work: Work, data: &[f32]) -> bool {
        match work {
            Work::Upload => self.upload(data),
            Work::Double => self.map(&self.double),
            Work::Chain => self.map(&self.chain),
            Work::Sum => _ = black_box(self.sum(None)),
            Work::DoubleThenSum => _ = black_box(self.doubled_sum()),
            _ => return false,
        }
        true
    }

    fn doubled_sum(&self) -> f32 {
        self.sum(Some(&self.double))
    }

    fn wait(&self) {
        Wgpu::wait(self);
    }
}

struct Ndarray {
    input: Array1<f32>,
    out: RefCell<Array1<f32>>,
    shape: [usize; 2],
    side: usize,
}

fn parallel_sum(values: &Array1<f32>) -> f32 {
    values.axis_chunks_iter(Axis(0), 1 << 14).into_par_iter().map(|chunk| chunk.sum()).sum()
}

impl Ndarray {
    fn map(&self, f: impl Fn(f32) -> f32 + Sync) {
        Zip::from(&mut *self.out.borrow_mut()).and(&self.input).par_for_each(|y, &x| *y = f(x));
    }
}

impl Contender for Ndarray {
    fn name(&self) -> &'static str {
        "ndarray"
    }

    fn run(&self, work: Work, data: &[f32]) -> bool {
        let matrix = |shape: [usize; 2]| ArrayView2::from_shape(shape, &data[..shape[0] * shape[1]]).unwrap();
        let vector = ndarray::aview1(&data[..self.shape[1]]);
        match work {
            Work::Upload | Work::Read | Work::Filter | Work::Cumsum | Work::Sort => return false,
            Work::Double => self.map(|x| x * 2.0),
            Work::Chain => self.map(|x| x.abs().sqrt() * x.sin() + (-x * x).exp() * 0.5 + x * 2.0),
            Work::Sum => _ = black_box(parallel_sum(&self.input)),
            Work::DoubleThenSum => _ = black_box(self.doubled_sum()),
            Work::Matvec => {
                _ = black_box(Zip::from(matrix(self.shape).rows()).par_map_collect(|row| row.dot(&vector)))
            }
            Work::Matmul => _ = black_box(matrix([self.side; 2]).dot(&matrix([self.side; 2]))),
        }
        true
    }

    fn doubled_sum(&self) -> f32 {
        self.map(|x| x * 2.0);
        parallel_sum(&self.out.borrow())
    }
}

/// `side` is that of the matrices that are multiplied.
pub fn rows(ctx: &Context, log2: u32, side: usize) -> glarray::Result<()> {
    let (data, shape) = (timing::values(1 << log2), [1 << (log2 / 2), 1 << log2.div_ceil(2)]);
    let (wgpu, input) = (Wgpu::new(data.len()), Array1::from(data.clone()));
    wgpu.upload(&data);
    println!("\n2^{log2} values, and matmul of side {side}; wgpu on {}", wgpu.name);
    let contenders: Vec<Box<dyn Contender>> = vec![
        Box::new(wgpu),
        #[cfg(feature = "burn")]
        Box::new(crate::burn_peer::Burn::new(&data, shape, side)),
        Box::new(Ndarray { out: input.clone().into(), input, shape, side }),
    ];
    let (array, matrix, vector) =
        (ctx.upload(&data)?, ctx.upload_shaped(&data, &shape)?, ctx.upload(&data[..shape[1]])?);
    let (square, mut out) = (ctx.upload_shaped(&data[..side * side], &[side, side])?, data.clone());
    let doubled_sum = || ctx.reduce_sum(&ctx.map(&array, "x*2.0")?);
    let exact: f64 = data.iter().map(|&x| 2.0 * f64::from(x)).sum();
    for sum in contenders.iter().map(|contender| contender.doubled_sum()).chain([doubled_sum()?]) {
        assert!((f64::from(sum) / exact - 1.0).abs() < 1e-4, "a contender's sum is {sum}, not {exact}");
    }
    for work in [
        Work::Upload,
        Work::Read,
        Work::Double,
        Work::Chain,
        Work::Sum,
        Work::DoubleThenSum,
        Work::Matvec,
        Work::Matmul,
        Work::Filter,
        Work::Cumsum,
        Work::Sort,
    ] {
        let own = || match work {
            Work::Upload => array.write(&data),
            Work::Read => array.read_into(&mut out),
            Work::Double => ctx.map(&array, "x*2.0")?.eval(),
            Work::Chain => ctx.map(&array, CHAIN)?.eval(),
            Work::Sum => ctx.reduce_sum(&array).map(drop),
            Work::DoubleThenSum => doubled_sum().map(drop),
            Work::Matvec => ctx.matvec(&matrix, &vector)?.eval(),
            Work::Matmul => ctx.matmul(&square, &square)?.eval(),
            Work::Filter => ctx.correlate(&matrix, &[1.0 / 9.0; 9], &[3, 3], Border::Clamp)?.eval(),
            Work::Cumsum => ctx.cumsum(&array, 0)?.eval(),
            Work::Sort => ctx.sort(&array)?.eval(),
        };
        let name = format!("{work:?}, 2^{log2}");
        let able = contenders.iter().filter(|each| timing::is_selected(&name) && each.run(work, &data));
        let mut calls: Vec<_> = able
            .inspect(|each| each.wait())
            .map(|each| (each.name(), || _ = each.run(work, &data), || each.wait()))
            .collect();
        let mut peers: Vec<Peer> = calls
            .iter_mut()
            .map(|(name, run, wait)| (*name, run as &mut dyn FnMut(), &*wait as &dyn Fn()))
            .collect();
        row(ctx, &name, own, &mut peers);
    }
    Ok(())
}
