//! To and from the `image` crate's pictures.

use std::ops::Deref;

use bytemuck::Pod;
use image::{ImageBuffer, Luma, LumaA, Pixel, Rgb, Rgba};

use crate::array::GpuArray;
use crate::context::Context;
use crate::element::{Element, Rgba8};
use crate::error::{Error, Result};

/// A pixel of the `image` crate, and the array that holds a picture of them. Row 0 is the top.
///
/// | Pixel | Element | Shape |
/// |---|---|---|
/// | `Luma<T>` | `T` | `[height, width]` |
/// | `LumaA<T>` | `T` | `[height, width, 2]` |
/// | `Rgb<T>` | `T` | `[height, width, 3]` |
/// | `Rgba<u8>` | [`Rgba8`] | `[height, width]` |
/// | `Rgba<u16>` | `u16` | `[height, width, 4]` |
/// | `Rgba<f32>` | `[f32; 4]` | `[height, width]` |
///
/// `T` is `u8`, `u16` or `f32`. Values are copied as they are, with no conversion of colour.
pub trait ImagePixel: Pixel<Subpixel: Pod> {
    /// The array's element.
    type Element: Element + Pod;
}

macro_rules! image_pixels {
    ($($pixel:ty => $element:ty),*) => {$(
        impl ImagePixel for $pixel {
            type Element = $element;
        }
    )*};
}
image_pixels! {
    Luma<u8> => u8, Luma<u16> => u16, Luma<f32> => f32,
    LumaA<u8> => u8, LumaA<u16> => u16, LumaA<f32> => f32,
    Rgb<u8> => u8, Rgb<u16> => u16, Rgb<f32> => f32,
    Rgba<u8> => Rgba8, Rgba<u16> => u16, Rgba<f32> => [f32; 4]
}

/// The axis after the height and width, if a pixel is several elements.
fn channel_axis<P: ImagePixel>() -> Option<usize> {
    Some(usize::from(P::CHANNEL_COUNT) * size_of::<P::Subpixel>() / size_of::<P::Element>())
        .filter(|&length| length > 1)
}

impl Context {
    /// Copies a picture to an array, whose element and shape are listed at [`ImagePixel`]. Needs the
    /// `image` feature.
    ///
    /// ```
    /// use glarray::image::{Rgba, RgbaImage};
    ///
    /// let ctx = glarray::Context::new()?;
    /// let photo = RgbaImage::from_pixel(4, 3, Rgba([10, 20, 30, 255]));
    /// let negative: RgbaImage = ctx.map(&ctx.upload_image(&photo)?, "vec4(1.0 - x.rgb, x.a)")?.to_image()?;
    /// assert_eq!(negative, RgbaImage::from_pixel(4, 3, Rgba([245, 235, 225, 255])));
    /// # Ok::<(), glarray::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::Limit`] past 2^30 elements.
    pub fn upload_image<P: ImagePixel>(
        &self,
        picture: &ImageBuffer<P, impl Deref<Target = [P::Subpixel]>>,
    ) -> Result<GpuArray<P::Element>> {
        let sides = [picture.height() as usize, picture.width() as usize];
        let shape: Vec<usize> = sides.into_iter().chain(channel_axis::<P>()).collect();
        // A picture's container may be longer than the picture.
        let channels = &picture.as_raw()[..sides[0] * sides[1] * usize::from(P::CHANNEL_COUNT)];
        self.upload_shaped(bytemuck::cast_slice(channels), &shape)
    }
}

impl<T: Element + Pod> GpuArray<T> {
    /// Copies the array to a picture, such as `RgbaImage` or `GrayImage`. Needs the `image` feature.
    /// See [`Context::upload_image`].
    ///
    /// # Errors
    ///
    /// [`Error::Shape`] unless the shape is the one that [`ImagePixel`] lists.
    pub fn to_image<P: ImagePixel<Element = T>>(&self) -> Result<ImageBuffer<P, Vec<P::Subpixel>>> {
        let channels = channel_axis::<P>();
        let (height, width) = match self.shape() {
            [height, width, rest @ ..] if rest == channels.as_slice() => (*height, *width),
            shape => {
                let wanted = channels.map_or(String::new(), |length| format!(", {length}"));
                let problem =
                    format!("this kind of picture needs shape [height, width{wanted}], not {shape:?}");
                return Err(Error::shape("to_image", problem));
            }
        };
        let channels = bytemuck::cast_vec(self.to_vec()?);
        Ok(ImageBuffer::from_raw(width as u32, height as u32, channels).expect("the shape has been checked"))
    }
}
