//! Every call into a driver, and so all of the crate's `unsafe`.
//!
//! GL is reached only through a [`Current`], which proves that the context is current on this
//! thread. That is what each `SAFETY` comment here relies on first.

mod caps;
#[cfg(feature = "egl")]
pub(crate) mod egl;
mod execute;
mod program;
mod texture;
mod transfer;

use std::cell::{Cell, OnceCell, RefCell};
use std::ffi::c_void;
use std::rc::Rc;

use glow::HasContext;

pub(crate) use caps::Caps;
pub(crate) use execute::Work;
pub(crate) use program::{Program, Stages};
pub(crate) use texture::{Layer, Texture};

use crate::error::{Error, Result};

/// Gives the address of a GL function, or null.
pub(crate) type Loader<'a> = &'a mut dyn FnMut(&str) -> *const c_void;

/// Whatever owns the GL context.
pub(crate) trait Platform {
    /// Makes the context current on this thread.
    fn enter(&self) -> Result<()>;
    /// Gives the thread back whatever `enter` took from someone else.
    fn leave(&self);

    /// Whether `enter` would work now and disturb nobody, though no caller asked for it.
    fn is_at_hand(&self) -> bool;
}

/// Stands for the work between two checks. Passes are not checked one by one, so an error that
/// turns up later must be held against everything that they wrote.
#[derive(Clone, Default)]
pub(crate) struct Receipt(Rc<OnceCell<Error>>);

impl Receipt {
    pub fn check(&self) -> Result<()> {
        self.0.get().cloned().map_or(Ok(()), Err)
    }
}

/// A GL context.
pub(crate) struct Gl {
    functions: Box<glow::Context>,
    reset_status: Option<unsafe extern "system" fn() -> u32>,
    pub caps: Caps,
    /// The vertices that every draw uses.
    quad: OnceCell<glow::Buffer>,
    /// Live [`Current`] guards.
    depth: Cell<usize>,
    is_lost: Cell<bool>,
    /// For the work since the last check.
    unchecked: RefCell<Receipt>,
    platform: Box<dyn Platform>,
}

/// Proof that a context is current.
pub(crate) struct Current<'a> {
    context: &'a Gl,
    gl: &'a glow::Context,
}

impl Gl {
    /// # Safety
    ///
    /// `loader` must give the functions of the context that `platform` makes current.
    pub unsafe fn new(platform: Box<dyn Platform>, loader: Loader) -> Result<Self> {
        platform.enter()?;
        // SAFETY: the context is current, and the caller vouches for the loader.
        let loaded = unsafe { caps::load(loader) };
        platform.leave();
        let (functions, caps, reset_status) = loaded?;
        let (quad, depth, is_lost, unchecked) = Default::default();
        let context = Self { functions, reset_status, caps, quad, depth, is_lost, unchecked, platform };
        // SAFETY: the guard makes the context current.
        unsafe { context.current()?.gl.disable(glow::DITHER) };
        Ok(context)
    }

    /// Whether a drop may call GL now.
    pub fn is_at_hand(&self) -> bool {
        self.depth.get() > 0 || self.platform.is_at_hand()
    }

    pub fn current(&self) -> Result<Current<'_>> {
        if self.is_lost.get() {
            return Err(Error::ContextLost);
        }
        if self.depth.get() == 0 {
            self.platform.enter()?;
        }
        self.depth.set(self.depth.get() + 1);
        Ok(Current { context: self, gl: &self.functions })
    }
}

impl Drop for Gl {
    fn drop(&mut self) {
        if let (Some(&quad), Ok(current)) = (self.quad.get(), self.current()) {
            // SAFETY: the buffer is this context's, and nothing uses it again.
            unsafe { current.gl.delete_buffer(quad) };
        }
    }
}

impl Drop for Current<'_> {
    fn drop(&mut self) {
        let depth = self.context.depth.get() - 1;
        self.context.depth.set(depth);
        if depth == 0 {
            self.context.platform.leave();
        }
    }
}

impl Current<'_> {
    /// Reports any error since the last check, and a lost context. This waits for some drivers,
    /// so it follows allocations, compiles and read-backs, not each pass.
    pub fn check(&self, doing: &str) -> Result<()> {
        let outcome = self.take_error(doing);
        let unchecked = &mut *self.context.unchecked.borrow_mut();
        if Rc::strong_count(&unchecked.0) > 1 {
            let receipt = std::mem::take(unchecked);
            if let Err(error) = &outcome {
                receipt.0.get_or_init(|| error.clone());
            }
        }
        outcome
    }

    /// For all work since the last check.
    pub fn receipt(&self) -> Receipt {
        self.context.unchecked.borrow().clone()
    }

    fn take_error(&self, doing: &str) -> Result<()> {
        // Errors queue up, one of each kind; a lost context may report itself for ever.
        // SAFETY: the call has no arguments.
        let next = || Some(unsafe { self.gl.get_error() }).filter(|&code| code != glow::NO_ERROR);
        let codes: Vec<u32> = std::iter::from_fn(next).take(8).collect();
        // SAFETY: the pointer was loaded only if the context has the function.
        let was_reset = self.context.reset_status.is_some_and(|status| unsafe { status() } != glow::NO_ERROR);
        if was_reset || codes.contains(&glow::CONTEXT_LOST) {
            self.context.is_lost.set(true);
            return Err(Error::ContextLost);
        }
        match codes.first() {
            None => Ok(()),
            _ if codes.contains(&glow::OUT_OF_MEMORY) => {
                Err(Error::OutOfMemory(format!("the driver ran out while {doing}")))
            }
            Some(code) => Err(Error::Driver(format!("error {code:#06x} while {doing}"))),
        }
    }

    /// Waits for all submitted work.
    pub fn finish(&self) -> Result<()> {
        // SAFETY: the call has no arguments.
        unsafe { self.gl.finish() };
        self.check("running passes")
    }

    /// Hands queued work to the GPU.
    pub fn flush(&self) {
        // SAFETY: the call has no arguments.
        unsafe { self.gl.flush() };
    }

    /// The error for an object that the driver would not name.
    fn refused(&self, doing: &str) -> Error {
        self.check(doing).err().unwrap_or_else(|| Error::Driver(format!("it gave no object while {doing}")))
    }
}
