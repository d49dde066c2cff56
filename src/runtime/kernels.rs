//! What the front end has already done, so that a repeated call neither writes nor parses source.

use std::cell::RefCell;
use std::panic::Location;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Device;
use super::cache::remember;
use crate::error::Result;
use crate::lang::{self, Signature, Source};
use crate::lower::Study;

/// Past this many entries, a cache starts again.
const MAX_KERNELS: usize = 1024;

/// The place in the crate that writes a text, and the numbers that it depends on.
type TextKey = (*const Location<'static>, SmallVec<[usize; 16]>);

#[derive(Default)]
pub(super) struct Kernels {
    studies: RefCell<FxHashMap<(Source, Signature), Rc<Study>>>,
    texts: RefCell<FxHashMap<TextKey, String>>,
}

impl Device {
    /// Checks and studies a kernel, or finds that done.
    pub fn kernel(&self, source: Source, signature: Signature) -> Result<Rc<Study>> {
        let (key, studies) = ((source, signature), &self.kernels.studies);
        if let Some(study) = studies.borrow().get(&key) {
            return Ok(study.clone());
        }
        let study = Rc::new(Study::new(lang::compile(key.0.clone(), key.1.clone())?)?);
        remember(&mut studies.borrow_mut(), MAX_KERNELS, key, study.clone());
        Ok(study)
    }

    /// The text that `write` makes, which must depend on nothing but `numbers`.
    #[track_caller]
    pub fn text(&self, numbers: impl IntoIterator<Item = usize>, write: impl FnOnce() -> String) -> String {
        let key: TextKey = (Location::caller(), numbers.into_iter().collect());
        if let Some(text) = self.kernels.texts.borrow().get(&key) {
            return text.clone();
        }
        let text = write();
        remember(&mut self.kernels.texts.borrow_mut(), MAX_KERNELS, key, text.clone());
        text
    }
}
