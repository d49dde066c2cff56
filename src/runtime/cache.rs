//! The bound on what a device remembers.

use std::hash::Hash;

use rustc_hash::FxHashMap;

/// Adds an entry. A cache that already has `most` starts again.
pub(super) fn remember<K: Eq + Hash, V>(cache: &mut FxHashMap<K, V>, most: usize, key: K, value: V) {
    if cache.len() >= most {
        cache.clear();
    }
    cache.insert(key, value);
}
