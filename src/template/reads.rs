//! Notes which parts of maps are read. Every read passes through `Map`, so no function can forget to tell of one.

use std::{cell::RefCell, hash::BuildHasher};

use rustc_hash::FxBuildHasher;

const WORDS: usize = 16;

thread_local!(static CURRENT: RefCell<Reads> = const { RefCell::new(Reads::NONE) });

/// What can be asked of a map.
#[derive(Clone, Copy)]
pub enum Question<'k> {
    Key(&'k str),
    All,
    IsEmpty,
}

/// A digest of one question to one map.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Read(u32);

impl Read {
    pub fn new(map: u64, question: Question<'_>) -> Read {
        let question = match question {
            Question::Key(key) => FxBuildHasher.hash_one(key.as_bytes()),
            Question::All => 1,
            Question::IsEmpty => 2,
        };
        Read(mix(map, question) as u32)
    }

    pub fn note(self) {
        CURRENT.with_borrow_mut(|reads| self.bits().into_iter().for_each(|(word, bit)| reads.0[word] |= bit));
    }

    fn bits(self) -> [(usize, u64); 2] {
        let bit = |half: u32| ((half as usize / 64) % WORDS, 1 << (half % 64));
        [bit(self.0), bit(self.0 >> 16)]
    }
}

/// A Bloom filter: it may hold a read that was never made, which costs only time.
#[derive(Clone)]
pub struct Reads([u64; WORDS]);

impl Reads {
    const NONE: Reads = Reads([0; WORDS]);

    /// Those since the last call.
    pub fn take() -> Reads {
        CURRENT.replace(Reads::NONE)
    }

    /// Counts them as made again.
    pub fn note(&self) {
        CURRENT.with_borrow_mut(|reads| reads.0.iter_mut().zip(self.0).for_each(|(word, more)| *word |= more));
    }

    pub fn may_hold(&self, read: Read) -> bool {
        read.bits().iter().all(|&(word, bit)| self.0[word] & bit != 0)
    }
}

/// A digest of two numbers.
pub fn mix(a: u64, b: u64) -> u64 {
    let fold = |product: u128| (product >> 64) as u64 ^ product as u64;
    let first = fold(u128::from(a ^ 0x243f_6a88_85a3_08d3) * 0x9e37_79b9_7f4a_7c15);
    fold(u128::from(first ^ b) * 0xd6e8_feb8_6659_fd93)
}
