//! Working inside an app's own context: borrowing its state for one call, and giving it back.

mod parts;
mod state;
mod witness;

use std::cell::{Cell, RefCell};

use glow::HasContext;

pub(super) use self::parts::Part;
use self::state::{State, Value};
use self::witness::Witness;
use super::{Current, Gl};
use crate::error::{Error, Result};

type Deletion = Box<dyn FnOnce(&Current)>;

/// The most departed users whose objects wait. The contexts of the oldest are probably gone.
const MAX_DEPARTED: usize = 64;

thread_local! {
    /// What is left to delete for users that were dropped while their app's context was not current.
    static DEPARTED: RefCell<Vec<(Witness, Vec<Deletion>)>> = const { RefCell::new(Vec::new()) };
}

/// What the rest of this layer asks of a [`Host`]. As a trait object, it keeps all of this module out of
/// a program that borrows no context.
pub(super) trait Lender {
    /// Changes nothing in whichever context is current.
    fn is_current(&self, context: &Gl) -> bool;
    fn check_current(&self, context: &Gl) -> Result<()>;
    fn start_loan(&self, gl: &Current);
    /// Follows the first `start_loan`.
    fn mark(&self, gl: &Current) -> Result<()>;
    /// Saves this part of the state if the call has not yet, and puts it as a new context has it.
    /// Tells whether it did.
    fn lend(&self, gl: &Current, part: Part) -> bool;
    fn lend_program(&self, gl: &Current) -> Result<()>;
    fn end_loan(&self, gl: &Current);
    fn leave_for_later(&self, deletion: Deletion);
    /// Deletes the witness, or leaves it to find the context again.
    fn depart(&self, context: &Gl);
}

/// The crate's stay in an app's context.
#[derive(Default)]
pub(super) struct Host {
    witness: RefCell<Option<Witness>>,
    seems_lost: Cell<bool>,
    loan: RefCell<Loan>,
    deletions: RefCell<Vec<Deletion>>,
}

/// What the present call has taken.
#[derive(Default)]
struct Loan {
    parts: Vec<Part>,
    /// Given back last to first, since setting some states disturbs those borrowed before them.
    saved: Vec<(State, Value)>,
    /// The app's own errors, which it had not yet asked for.
    errors: Vec<u32>,
}

impl Lender for Host {
    fn is_current(&self, context: &Gl) -> bool {
        self.witness.borrow().as_ref().is_none_or(|witness| witness.is_here(context))
    }

    /// A context that has been reset knows no object. The reset may be another context's, so it
    /// counts only until the witness is found again.
    fn check_current(&self, context: &Gl) -> Result<()> {
        let is_current = self.is_current(context);
        self.seems_lost.set(!is_current && (self.seems_lost.get() || context.was_reset()));
        match (is_current, self.seems_lost.get()) {
            (true, _) => Ok(()),
            (false, true) => Err(Error::ContextLost),
            (false, false) => Err(Error::NotCurrent),
        }
    }

    fn leave_for_later(&self, deletion: Deletion) {
        self.deletions.borrow_mut().push(deletion);
    }

    fn depart(&self, context: &Gl) {
        let is_current = context.current().is_ok();
        let Some(witness) = self.witness.take() else { return };
        if is_current {
            return witness.delete(context);
        }
        let _ = DEPARTED.try_with(|departed| {
            let departed = &mut *departed.borrow_mut();
            departed.drain(..departed.len().saturating_sub(MAX_DEPARTED));
            departed.push((witness, self.deletions.take()));
        });
    }

    fn start_loan(&self, gl: &Current) {
        self.loan.borrow_mut().errors = gl.take_error_codes();
        let is_here = |(witness, _): &mut (Witness, _)| witness.is_here(gl.context);
        let found =
            DEPARTED.try_with(|departed| departed.borrow_mut().extract_if(.., is_here).collect::<Vec<_>>());
        for (witness, deletions) in found.into_iter().flatten() {
            deletions.into_iter().for_each(|delete| delete(gl));
            witness.delete(gl.context);
        }
    }

    fn mark(&self, gl: &Current) -> Result<()> {
        self.witness.replace(Some(Witness::new(gl)?));
        Ok(())
    }

    fn end_loan(&self, gl: &Current) {
        // The arrays that an error concerns will report it. The app must not find it.
        let _ = gl.check("running passes");
        let loan = &mut *self.loan.borrow_mut();
        loan.parts.clear();
        loan.saved.drain(..).rev().for_each(|(state, value)| state.set(gl, value));
        loan.errors.drain(..).for_each(|code| self.raise(gl, code));
    }

    /// Using another program would be the end of one that the app has deleted but still uses.
    fn lend_program(&self, gl: &Current) -> Result<()> {
        if !self.loan.borrow().parts.contains(&Part::Program) {
            // SAFETY: each query gives one integer, and the program exists.
            let is_deleted = unsafe {
                let program = gl.gl.get_parameter_program(glow::CURRENT_PROGRAM);
                program
                    .is_some_and(|program| gl.gl.get_program_parameter_i32(program, glow::DELETE_STATUS) != 0)
            };
            if is_deleted {
                return Err(Error::Unsupported(
                    "the app's current GL program has been deleted, and a pass would destroy it; \
                     delete it later, or call glUseProgram(0) first"
                        .into(),
                ));
            }
            gl.borrow(Part::Program);
        }
        Ok(())
    }

    fn lend(&self, gl: &Current, part: Part) -> bool {
        if self.loan.borrow().parts.contains(&part) {
            return false;
        }
        let mut saved = Vec::new();
        for (state, needed) in gl.states_of(part) {
            let found = state.get(gl);
            if needed != Some(found) {
                saved.push((state, found));
                needed.inspect(|&needed| state.set(gl, needed));
            }
        }
        let loan = &mut *self.loan.borrow_mut();
        loan.parts.push(part);
        loan.saved.extend(saved);
        true
    }
}

impl Host {
    /// GL cannot be handed an error, only provoked into one. These calls change nothing else.
    fn raise(&self, gl: &Current, code: u32) {
        // SAFETY: each call fails, and none touches host memory.
        unsafe {
            match code {
                glow::INVALID_ENUM => gl.gl.enable(glow::NONE),
                glow::INVALID_VALUE => gl.gl.viewport(0, 0, -1, -1),
                glow::INVALID_OPERATION => {
                    self.witness.borrow().iter().for_each(|witness| witness.misuse(gl))
                }
                _ => log::warn!("the app's GL context held the error {code:#06x}, which is now cleared"),
            }
        }
    }
}

impl Current<'_> {
    /// In an app's context, takes this part of the state for the call. Tells whether it did so now.
    pub(super) fn borrow(&self, part: Part) -> bool {
        self.context.host().is_some_and(|host| host.lend(self, part))
    }

    pub(super) fn borrow_program(&self) -> Result<()> {
        self.context.host().map_or(Ok(()), |host| host.lend_program(self))
    }
}
