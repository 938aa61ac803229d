//! What a repository takes from elsewhere, and where `kubevet fetch` has put it. Nothing here uses the network.

mod address;
mod entry;
mod lock;
mod pin;
mod store;

pub use address::{normalized, without_credentials};
pub use entry::Remote;
pub use lock::{Digest, LOCK_NAME, Lock, Locked};
pub use pin::Pin;
pub use store::{Store, cache_folder};
