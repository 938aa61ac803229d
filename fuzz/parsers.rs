//! One binary for every target, which `FUZZ_TARGET` chooses.
#![no_main]

use std::sync::LazyLock;

static TARGET: LazyLock<fn(&[u8])> = LazyLock::new(|| {
    let name = std::env::var("FUZZ_TARGET").unwrap_or_default();
    let targets = kubevet::fuzzing::TARGETS;
    let found = targets.iter().find(|(candidate, _)| *candidate == name);
    found.unwrap_or_else(|| panic!("set FUZZ_TARGET to one of {:?}", targets.iter().map(|(name, _)| name).collect::<Vec<_>>())).1
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| TARGET(bytes));
