//! Other people's data: an app's GL context, and the arrays and pictures of other crates.

mod host;
#[cfg(feature = "image")]
mod image;
#[cfg(feature = "ndarray")]
mod ndarray;

pub use self::host::Texel;
#[cfg(feature = "image")]
pub use self::image::ImagePixel;
