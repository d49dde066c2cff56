//! The operations. Each file plans one algorithm's passes, and makes no GL call.

mod fill;
mod fold;
mod map;
mod product;
mod reduce;
