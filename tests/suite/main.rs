//! The test suite. Every test goes through the public API, on every tier that the device has.

mod arrays;
mod builtins;
mod contexts;
mod elements;
mod faults;
mod filters;
mod fragment;
mod fusion;
mod integers;
mod kernels;
mod language;
mod maps;
mod products;
mod programs;
mod reductions;
mod solvers;
mod stencils;
mod support;
