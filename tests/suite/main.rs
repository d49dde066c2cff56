//! The test suite. Every test goes through the public API, on every tier that the device has.

mod arrays;
mod axes;
mod builtins;
mod contexts;
mod elements;
mod faults;
mod filters;
mod fourier;
mod fragment;
mod fusion;
mod indexing;
mod integers;
mod kernels;
mod language;
mod maps;
mod matrices;
mod products;
mod programs;
mod random;
mod reductions;
mod solvers;
mod sorting;
mod stencils;
mod support;
