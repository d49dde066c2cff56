//! The operations. Each file plans one algorithm's passes, and makes no GL call.

mod correlate;
mod fill;
mod fold;
mod map;
mod product;
mod reduce;
mod resize;
mod slice;
mod stencil;
