//! Every call into a driver, and so all of the crate's `unsafe` but the public calls that pass on
//! a user's promise.
//!
//! GL is reached only through a [`Current`], which proves that the context is current on this
//! thread. That is what each `SAFETY` comment here relies on first.

mod buffer;
mod caps;
#[cfg(feature = "egl")]
pub(crate) mod egl;
mod errors;
mod execute;
mod extras;
mod foreign;
mod host;
mod program;
mod texture;
mod timer;
mod transfer;
mod version;

use std::cell::{Cell, OnceCell, RefCell};
use std::ffi::c_void;

use glow::HasContext;

pub(crate) use buffer::{Buffer, Usage};
pub(crate) use caps::Caps;
pub(crate) use errors::Receipt;
pub(crate) use execute::{Output, Work};
pub(crate) use program::{Program, Stages};
pub(crate) use texture::{Layer, Texture};
pub(crate) use timer::Timer;

use self::execute::Quad;
use self::extras::Extras;
use self::host::{Host, Lender};
use self::version::Version;
use crate::error::{Error, Result};

/// Gives the address of a GL function, or null.
pub(crate) type Loader<'a> = &'a mut dyn FnMut(&str) -> *const c_void;

/// Whose context it is.
enum Owner {
    #[cfg(feature = "egl")]
    Crate(egl::Headless),
    App(Box<dyn Lender>),
}

/// A GL context.
pub(crate) struct Gl {
    functions: Box<glow::Context>,
    extras: Extras,
    pub caps: Caps,
    quad: OnceCell<Quad>,
    /// Live [`Current`] guards.
    depth: Cell<usize>,
    is_lost: Cell<bool>,
    /// For the work since the last check.
    unchecked: RefCell<Receipt>,
    owner: Owner,
}

/// Proof that a context is current.
pub(crate) struct Current<'a> {
    context: &'a Gl,
    gl: &'a glow::Context,
}

impl Gl {
    /// # Safety
    ///
    /// `loader` must give the functions of `owner`'s context, which must be current.
    unsafe fn new(loader: Loader, owner: Owner) -> Result<Self> {
        // SAFETY: the caller has promised the same.
        let (functions, extras, caps) = unsafe { caps::load(loader) }?;
        let (quad, depth, is_lost, unchecked) = Default::default();
        Ok(Self { functions, extras, caps, quad, depth, is_lost, unchecked, owner })
    }

    /// # Safety
    ///
    /// `loader` must give the functions of the current context, and they must stay loaded.
    pub unsafe fn in_host(loader: Loader) -> Result<Self> {
        // SAFETY: the caller has promised the same.
        let context = unsafe { Self::new(loader, Owner::App(Box::<Host>::default())) }?;
        context.host().map(|host| host.mark(&context.current()?)).transpose()?;
        Ok(context)
    }

    fn host(&self) -> Option<&dyn Lender> {
        match &self.owner {
            #[cfg(feature = "egl")]
            Owner::Crate(_) => None,
            Owner::App(host) => Some(&**host),
        }
    }

    /// Whether a drop may call GL now: that would work, and displace nobody's context.
    pub fn is_at_hand(&self) -> bool {
        self.depth.get() > 0
            || match &self.owner {
                #[cfg(feature = "egl")]
                Owner::Crate(headless) => headless.is_at_hand(),
                Owner::App(host) => host.is_current(self),
            }
    }

    /// Leaves the crate's own context not current until its next use.
    pub fn release_thread(&self) {
        match &self.owner {
            #[cfg(feature = "egl")]
            Owner::Crate(headless) if self.depth.get() == 0 => headless.release(),
            _ => {}
        }
    }

    pub fn current(&self) -> Result<Current<'_>> {
        if self.is_lost.get() {
            return Err(Error::ContextLost);
        }
        let is_outermost = self.depth.get() == 0;
        match &self.owner {
            #[cfg(feature = "egl")]
            Owner::Crate(headless) if is_outermost => headless.enter()?,
            Owner::App(host) if is_outermost => host.check_current(self)?,
            _ => {}
        }
        self.depth.set(self.depth.get() + 1);
        let current = Current { context: self, gl: &self.functions };
        self.host().filter(|_| is_outermost).inspect(|host| host.start_loan(&current));
        Ok(current)
    }

    /// Deletes objects for the last time. If the app's context is not current, that waits until the
    /// crate next works in it. The crate's own context takes its objects with it anyway.
    pub fn dispose(&self, delete: impl FnOnce(&Current) + 'static) {
        match (self.current(), self.host()) {
            (Ok(current), _) => delete(&current),
            (Err(_), Some(host)) => host.leave_for_later(Box::new(delete)),
            _ => {}
        }
    }
}

impl Drop for Gl {
    fn drop(&mut self) {
        if let Some(quad) = self.quad.take() {
            self.dispose(move |current| current.delete_quad(quad));
        }
        self.host().inspect(|host| host.depart(self));
    }
}

impl Drop for Current<'_> {
    fn drop(&mut self) {
        let depth = self.context.depth.get() - 1;
        self.context.depth.set(depth);
        match &self.context.owner {
            #[cfg(feature = "egl")]
            Owner::Crate(headless) if depth == 0 => headless.leave(),
            Owner::App(host) if depth == 0 => host.end_loan(self),
            _ => {}
        }
    }
}

impl Current<'_> {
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
}
