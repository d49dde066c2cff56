//! Finding out that the driver failed, and which work that spoils.

use std::cell::OnceCell;
use std::rc::Rc;

use glow::HasContext;

use super::{Current, Gl};
use crate::error::{Error, Result};

/// Stands for the work between two checks. Passes are not checked one by one, so an error that
/// turns up later must be held against everything that they wrote.
#[derive(Clone, Default)]
pub(crate) struct Receipt(Rc<OnceCell<Error>>);

impl Receipt {
    pub fn failed(error: Error) -> Self {
        Self(Rc::new(error.into()))
    }

    pub fn check(&self) -> Result<()> {
        self.0.get().cloned().map_or(Ok(()), Err)
    }
}

impl Gl {
    /// Of whichever context is current.
    pub(super) fn was_reset(&self) -> bool {
        // SAFETY: the pointer was loaded only if the context has the function.
        self.extras.reset_status.is_some_and(|status| unsafe { status() } != glow::NO_ERROR)
    }

    /// The context must be current.
    pub(super) fn check_reset(&self) -> Result<()> {
        self.is_lost.set(self.is_lost.get() || self.was_reset());
        if self.is_lost.get() { Err(Error::ContextLost) } else { Ok(()) }
    }
}

impl Current<'_> {
    /// Reports any error since the last check, and a lost context. This waits for some drivers,
    /// so it follows allocations, compiles and read-backs, not each pass.
    pub fn check(&self, doing: &str) -> Result<()> {
        let codes = self.take_error_codes();
        let outcome = self.context.check_reset().and_then(|()| match codes.first() {
            None => Ok(()),
            _ if codes.contains(&glow::OUT_OF_MEMORY) => {
                Err(Error::OutOfMemory(format!("the driver ran out while {doing}")))
            }
            Some(code) => Err(Error::Driver(format!("error {code:#06x} while {doing}"))),
        });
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

    pub(super) fn take_error_codes(&self) -> Vec<u32> {
        // Errors queue up, one of each kind; a lost context may report itself for ever.
        // SAFETY: the call has no arguments.
        let next = || Some(unsafe { self.gl.get_error() }).filter(|&code| code != glow::NO_ERROR);
        let codes: Vec<u32> = std::iter::from_fn(next).take(8).collect();
        self.context.is_lost.set(self.context.is_lost.get() || codes.contains(&glow::CONTEXT_LOST));
        codes
    }

    /// The error for an object that the driver would not name.
    pub(super) fn refused(&self, doing: &str) -> Error {
        self.check(doing).err().unwrap_or_else(|| Error::Driver(format!("it gave no object while {doing}")))
    }
}
