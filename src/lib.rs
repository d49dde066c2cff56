// The README's examples use every feature.
#![cfg_attr(any(not(doctest), all(feature = "image", feature = "ndarray")), doc = include_str!("../README.md"))]

// Each module imports only from those above it.
mod error;
mod scalar;
mod shape;
mod tier;

mod border;
mod element;
mod info;
mod layout;
mod profile;

mod lang;

mod ir;
mod pass;

mod lower;

mod glsl;

mod gl;

mod runtime;

mod argument;
mod array;
mod builder;
mod call;
mod context;
mod kernel;
mod read_back;

mod interop;
mod ops;

pub use argument::{Arg, Uniform};
pub use array::GpuArray;
pub use border::Border;
pub use builder::ContextBuilder;
pub use call::{Call, Outputs};
pub use context::Context;
pub use element::{Element, Linear, Number, Ordered, Rgba8};
pub use error::{Error, Result, SourceError};
pub use half::{self, f16};
#[cfg(feature = "image")]
pub use image;
pub use info::{DeviceInfo, Stats};
#[cfg(feature = "image")]
pub use interop::ImagePixel;
pub use interop::Texel;
pub use kernel::{Kernel, KernelBuilder};
#[cfg(feature = "ndarray")]
pub use ndarray;
pub use ops::{Arithmetic, Operand};
pub use profile::{PassProfile, Profile};
pub use read_back::ReadBack;
pub use tier::Tier;
