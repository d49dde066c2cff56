//! Burn on Vulkan, with fusion and autotune.

use std::cell::RefCell;
use std::hint::black_box;

use burn::prelude::*;
use burn::tensor::TensorData;

use crate::streaming::{Contender, Work};

pub struct Burn {
    device: Device,
    flat: Tensor<1>,
    matrix: Tensor<2>,
    column: Tensor<2>,
    square: Tensor<2>,
    /// Burn skips work whose result is dropped before the wait.
    kept: RefCell<Vec<Box<dyn std::any::Any>>>,
}

impl Burn {
    pub fn new(data: &[f32], shape: [usize; 2], side: usize) -> Self {
        let device = Device::vulkan(Default::default());
        let matrix = |shape: [usize; 2]| {
            Tensor::<2>::from_data(TensorData::new(data[..shape[0] * shape[1]].to_vec(), shape), &device)
        };
        let flat = Tensor::from_data(TensorData::new(data.to_vec(), [data.len()]), &device);
        let (matrix, column, square) = (matrix(shape), matrix([shape[1], 1]), matrix([side, side]));
        Self { device, flat, matrix, column, square, kept: RefCell::default() }
    }

    fn keep(&self, result: impl std::any::Any) {
        self.kept.borrow_mut().push(Box::new(result));
    }
}

impl Contender for Burn {
    fn name(&self) -> &'static str {
        "Burn"
    }

    fn run(&self, work: Work, data: &[f32]) -> bool {
        let x = || self.flat.clone();
        match work {
            Work::Upload => {
                self.keep(Tensor::<1>::from_data(TensorData::new(data.to_vec(), [data.len()]), &self.device))
            }
            Work::Read => _ = black_box(x().into_data().as_bytes()[0]),
            Work::Double => self.keep(x() * 2.0),
            Work::Chain => self.keep(x().abs().sqrt() * x().sin() + (-x() * x()).exp() * 0.5 + x() * 2.0),
            Work::Sum => _ = black_box(x().sum().into_scalar::<f32>()),
            Work::DoubleThenSum => _ = black_box(self.doubled_sum()),
            Work::Matvec => self.keep(self.matrix.clone().matmul(self.column.clone())),
            Work::Matmul => self.keep(self.square.clone().matmul(self.square.clone())),
            Work::Filter | Work::Cumsum | Work::Sort => return false,
        }
        true
    }

    fn doubled_sum(&self) -> f32 {
        (self.flat.clone() * 2.0).sum().into_scalar()
    }

    fn wait(&self) {
        self.device.sync().expect("Burn finishes");
        self.kept.take();
    }
}
