//! Semantic versions.

use std::cmp::Ordering;

use super::{Function, Signatures, function, method, on};
use crate::cel::types::Type as T;
use crate::cel::value::{Data, Halt};

pub(super) const SEMVER: T<'static> = T::Named("semver");
const SINCE: u8 = 34;
const PART: Signatures = &[&[SEMVER, T::Int]];

pub const FUNCTIONS: &[Function] = &[
    function("semver", &[&[T::String, SEMVER], &[T::String, T::Bool, SEMVER]], |rt, args| {
        let version = read(args)?.ok_or(Halt::Failed("it converts text that is not a semantic version"))?;
        Ok(Data::Semver(rt.arena.alloc(version)))
    })
    .since(SINCE),
    function("isSemver", &[&[T::String, T::Bool], &[T::String, T::Bool, T::Bool]], |_, args| {
        Ok(Data::Bool(read(args)?.is_some()))
    })
    .since(SINCE),
    method("major", PART, on!(_, [Data::Semver(version)] => Data::Int(version.numbers[0] as i64))).since(SINCE),
    method("minor", PART, on!(_, [Data::Semver(version)] => Data::Int(version.numbers[1] as i64))).since(SINCE),
    method("patch", PART, on!(_, [Data::Semver(version)] => Data::Int(version.numbers[2] as i64))).since(SINCE),
];

#[derive(Debug)]
pub struct Semver<'a> {
    numbers: [u64; 3],
    prerelease: Option<&'a str>,
}

fn read<'a>(args: &[Data<'a>]) -> Result<Option<Semver<'a>>, Halt<'a>> {
    match *args {
        [Data::String(text)] => Ok(Semver::parse(text, false)),
        [Data::String(text), Data::Bool(is_lenient)] => Ok(Semver::parse(text, is_lenient)),
        _ => Err(Halt::MISMATCH),
    }
}

fn number(text: &str) -> Option<u64> {
    text.parse().ok().filter(|_| !text.starts_with('+'))
}

impl<'a> Semver<'a> {
    /// Leniently, a version may start with `v`, have leading zeros, and leave out its last numbers.
    fn parse(text: &'a str, is_lenient: bool) -> Option<Self> {
        let split = |text: &'a str, mark| text.split_once(mark).map_or((text, None), |(a, b)| (a, Some(b)));
        let (text, build) = split(text.strip_prefix('v').filter(|_| is_lenient).unwrap_or(text), '+');
        let (core, prerelease) = split(text, '-');
        let is_padded = |word: &str| word.len() > 1 && word.starts_with('0') && number(word).is_some();
        let is_word = |word: &str| !word.is_empty() && word.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'-');
        let words = |part: Option<&'a str>| part.into_iter().flat_map(|part| part.split('.'));
        let count = core.split('.').count();
        let is_valid = (count == 3 || count < 3 && is_lenient && prerelease.or(build).is_none())
            && (is_lenient || !core.split('.').any(is_padded))
            && words(prerelease).chain(words(build)).all(is_word)
            && !words(prerelease).any(is_padded);
        let mut numbers = [0; 3];
        for (slot, written) in numbers.iter_mut().zip(core.split('.')) {
            *slot = number(written)?;
        }
        is_valid.then_some(Self { numbers, prerelease })
    }

    pub fn precedence(&self, other: &Self) -> Ordering {
        let rank = |word: &'a str| number(word).map_or((1, 0, word), |number| (0, number, ""));
        self.numbers.cmp(&other.numbers).then_with(|| match (self.prerelease, other.prerelease) {
            (Some(a), Some(b)) => a.split('.').map(rank).cmp(b.split('.').map(rank)),
            (a, b) => a.is_none().cmp(&b.is_none()),
        })
    }
}
