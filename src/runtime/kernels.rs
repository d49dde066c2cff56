//! What the front end has already done, so that a repeated call neither writes nor parses source.

use std::cell::RefCell;
use std::hash::Hash;
use std::panic::Location;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Device;
use crate::error::Result;
use crate::lang::{self, Signature, Source};
use crate::lower::Study;

/// Past this many entries, a cache starts again.
const MAX_KERNELS: usize = 1024;

/// The place in the crate that writes a text, and the numbers that it depends on.
type TextKey = (*const Location<'static>, SmallVec<[usize; 16]>);

#[derive(Default)]
pub(super) struct Kernels {
    studies: Cache<(Source, Signature), Rc<Study>>,
    texts: Cache<TextKey, String>,
}

struct Cache<K, V>(RefCell<FxHashMap<K, V>>);

impl<K, V> Default for Cache<K, V> {
    fn default() -> Self {
        Self(RefCell::default())
    }
}

impl<K: Eq + Hash, V: Clone> Cache<K, V> {
    fn get(&self, key: &K) -> Option<V> {
        self.0.borrow().get(key).cloned()
    }

    fn keep(&self, key: K, value: V) -> V {
        let mut entries = self.0.borrow_mut();
        if entries.len() >= MAX_KERNELS {
            entries.clear();
        }
        entries.insert(key, value.clone());
        value
    }
}

impl Device {
    /// Checks and studies a kernel, or finds that done.
    pub fn kernel(&self, source: Source, signature: Signature) -> Result<Rc<Study>> {
        let (key, studies) = ((source, signature), &self.kernels.studies);
        if let Some(study) = studies.get(&key) {
            return Ok(study);
        }
        let study = Study::new(lang::compile(key.0.clone(), key.1.clone())?)?;
        Ok(studies.keep(key, Rc::new(study)))
    }

    /// The text that `write` makes, which must depend on nothing but `numbers`.
    #[track_caller]
    pub fn text(&self, numbers: impl IntoIterator<Item = usize>, write: impl FnOnce() -> String) -> String {
        let (key, texts) =
            ((Location::caller() as *const _, numbers.into_iter().collect()), &self.kernels.texts);
        texts.get(&key).unwrap_or_else(|| texts.keep(key, write()))
    }
}
