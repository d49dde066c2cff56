//! Computing inside an app's own GL context, on its textures.

use std::ffi::c_void;

use crate::array::GpuArray;
use crate::builder::ContextBuilder;
use crate::context::Context;
use crate::element::{Element, Rgba8};
#[cfg(doc)]
use crate::error::Error;
use crate::error::Result;
use crate::runtime::Device;
use crate::shape::Shape;

/// An element that is a whole texel of an app's texture: [`Rgba8`], or `[f32; 4]` where the device
/// [has float targets](crate::DeviceInfo::has_float_targets).
pub trait Texel: Element {}

impl Texel for Rgba8 {}
impl Texel for [f32; 4] {}

impl Context {
    /// A context inside the app's own, which is current: OpenGL ES 2.0 or later, or desktop OpenGL
    /// 3.3 or later. `loader` gives the address of a GL function, or null.
    ///
    /// Every call leaves the app's GL state as it found it, and no such state changes a result.
    /// [`ContextBuilder::build_from_loader`] takes settings too.
    ///
    /// ```no_run
    /// # fn get_proc_address(_: &str) -> *const std::ffi::c_void { unimplemented!() }
    /// # let (frame_texture, shown_texture, height, width) = (1, 2, 480, 640);
    /// use glarray::{Context, GpuArray, Rgba8};
    ///
    /// // SAFETY: the app's context is current, and outlives `ctx` and its arrays.
    /// let ctx = unsafe { Context::from_loader(|name| get_proc_address(name)) }?;
    /// // SAFETY: both textures are `width` by `height`.
    /// let frame: GpuArray<Rgba8> = unsafe { ctx.import_texture(frame_texture, &[height, width]) }?;
    /// println!("the mean colour is {:?}", ctx.reduce_mean(&frame)?);
    /// unsafe { ctx.map(&frame, "vec4(1.0 - x.rgb, x.a)")?.copy_to_texture(shown_texture) }?;
    /// # Ok::<(), glarray::Error>(())
    /// ```
    ///
    /// # Safety
    ///
    /// - `loader` must give the functions of the current context, and they must stay loaded while
    ///   anything made from this context lives.
    /// - The app must not destroy its context while it holds a
    ///   [`ReadBack::view`](crate::ReadBack::view), nor change or delete GL objects that it did not
    ///   make.
    /// - With macOS's own OpenGL and with WGL, whose functions may crash if no context is current,
    ///   some context must be current at each call and drop.
    ///
    /// # Errors
    ///
    /// [`Error::NoDevice`] if no context is current, and [`Error::Unsupported`] if it is too old.
    /// Later calls give [`Error::NotCurrent`] while the app's context is not current.
    pub unsafe fn from_loader(loader: impl FnMut(&str) -> *const c_void) -> Result<Self> {
        // SAFETY: the caller has promised the same.
        unsafe { Self::builder().build_from_loader(loader) }
    }

    /// Copies level 0 of the app's `GL_TEXTURE_2D` to a new array of shape `[height, width]`. The
    /// copy is made on the GPU and now, so what the app draws later does not change it.
    ///
    /// - Row 0 is the texture's row at `t = 0`: the first that was uploaded, and the **bottom** of
    ///   a rendered frame.
    /// - Values are the stored ones. sRGB is not decoded, alpha is neither applied nor removed,
    ///   and the texture's swizzle is ignored.
    /// - A missing colour channel reads as 0, and a missing alpha as 1.
    ///
    /// See [`from_loader`](Self::from_loader) for an example.
    ///
    /// # Safety
    ///
    /// Before ES 3.1, GL cannot tell a texture's size, so `shape` must be right. No other thread may
    /// change or delete the texture during the call.
    ///
    /// # Errors
    ///
    /// [`Error::Argument`] unless `name` is a 2-D texture with a normalised or float format,
    /// [`Error::Shape`] for a wrong shape, and [`Error::Unsupported`] for a context that is not the
    /// app's.
    pub unsafe fn import_texture<T: Texel>(&self, name: u32, shape: &[usize]) -> Result<GpuArray<T>> {
        self.device.import_texture(name, Shape::new(shape)?, T::TYPE).map(GpuArray::new)
    }
}

impl<T: Texel> GpuArray<T> {
    /// Copies an array of shape `[height, width]` to level 0 of the app's `GL_TEXTURE_2D`, on the
    /// GPU. It is the inverse of [`Context::import_texture`], with the same row order and no
    /// conversion of colour. Mipmaps are not updated.
    ///
    /// See [`Context::from_loader`] for an example.
    ///
    /// # Safety
    ///
    /// As `import_texture`: the texture must already have the array's size.
    ///
    /// # Errors
    ///
    /// As `import_texture`, and [`Error::Argument`] if the device cannot draw to the texture's
    /// format.
    pub unsafe fn copy_to_texture(&self, name: u32) -> Result<()> {
        let array = self.untyped();
        array.device().export_texture(&array, name)
    }
}

impl ContextBuilder {
    /// As [`Context::from_loader`], with this builder's tier and limits. The settings that choose a
    /// device do not apply.
    ///
    /// # Safety
    ///
    /// As `from_loader`.
    ///
    /// # Errors
    ///
    /// As `from_loader`, [`Error::Unsupported`] if the context lacks the tier, and
    /// [`Error::Argument`] for a malformed setting.
    pub unsafe fn build_from_loader(self, mut loader: impl FnMut(&str) -> *const c_void) -> Result<Context> {
        let settings = self.settings()?;
        // SAFETY: the caller vouches for the loader and the context.
        let gl = unsafe { crate::gl::Gl::in_host(&mut loader) }?;
        let device = Device::new(gl, settings)?;
        device.log_choice();
        Ok(Context { device })
    }
}
