//! Values that are made once, whichever thread asks first.

use std::{
    hash::Hash,
    sync::{Arc, Mutex, OnceLock, PoisonError},
};

use rustc_hash::FxHashMap;

/// A second thread that wants the same value waits for the first.
pub struct Memo<K, V>(Mutex<FxHashMap<K, Arc<OnceLock<V>>>>);

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Memo(Mutex::default())
    }
}

impl<K: Hash + Eq, V: Clone> Memo<K, V> {
    pub fn get(&self, key: K, make: impl FnOnce() -> V) -> V {
        let cell = self.0.lock().unwrap_or_else(PoisonError::into_inner).entry(key).or_default().clone();
        cell.get_or_init(make).clone()
    }

    /// Moves all values into another.
    pub fn take(&self) -> Self {
        Memo(std::mem::take(&mut *self.0.lock().unwrap_or_else(PoisonError::into_inner)).into())
    }

    pub fn retain(&self, keep: impl Fn(&K, &V) -> bool) {
        let mut all = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        all.retain(|key, cell| cell.get().is_some_and(|value| keep(key, value)));
    }
}
