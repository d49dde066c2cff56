//! Runs kernels: owns the device, its textures and programs, and the work that is still pending.

mod array;
mod bind;
mod cache;
mod compute;
mod device;
#[cfg(feature = "egl")]
pub(crate) mod discover;
mod exchange;
mod execute;
mod fragment;
mod fusion;
mod host_memory;
mod interior;
mod kernels;
mod pace;
mod plan;
mod pool;
mod precision;
mod programs;
mod reading;
mod recorder;
mod self_test;
mod shapes;
mod staging;
mod submit;
mod transfer;
mod windows;
mod words;

pub(crate) use array::Array;
pub(crate) use bind::{Argument, Job, NamedArguments};
pub(crate) use compute::{BufferShader, ComputeShader};
pub(crate) use device::{Device, Settings};
pub(crate) use fragment::Fragment;
pub(crate) use reading::Reading;
pub(crate) use transfer::HostBytes;
pub(crate) use words::Words;
