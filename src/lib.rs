#![doc = include_str!("../README.md")]
#![cfg_attr(not(feature = "egl"), allow(dead_code, reason = "only EGL makes a context"))]

// Each module imports only from those above it.
mod error;
mod scalar;
mod shape;
mod tier;

mod border;
mod element;
mod info;
mod layout;

mod lang;

mod ir;
mod pass;

mod lower;

mod glsl;

mod gl;

mod runtime;

mod argument;
mod array;
#[cfg(feature = "egl")]
mod builder;
mod call;
mod context;
mod kernel;

mod ops;

pub use argument::{Arg, Uniform};
pub use array::GpuArray;
pub use border::Border;
#[cfg(feature = "egl")]
pub use builder::ContextBuilder;
pub use call::{Call, Outputs};
pub use context::Context;
pub use element::{Element, Linear, Number, Ordered, Rgba8};
pub use error::{Error, Result, SourceError};
pub use half::{self, f16};
pub use info::{DeviceInfo, Stats};
pub use kernel::{Kernel, KernelBuilder};
pub use tier::Tier;
