//! Operators, and `size`.

use std::cmp::Ordering;

use jiff::SignedDuration;

use super::{A, Answer, B, Function, LIST, Signatures, function, method, on, time};
use crate::cel::eval::Runtime;
use crate::cel::types::{DURATION, TIMESTAMP, Type as T};
use crate::cel::value::{self, Data, Data::*, Halt, ListKind, Unseen, Value};

const ORDERED: Signatures = &[
    &[T::Int, T::Int, T::Bool],
    &[T::Int, T::Uint, T::Bool],
    &[T::Int, T::Double, T::Bool],
    &[T::Uint, T::Int, T::Bool],
    &[T::Uint, T::Uint, T::Bool],
    &[T::Uint, T::Double, T::Bool],
    &[T::Double, T::Int, T::Bool],
    &[T::Double, T::Uint, T::Bool],
    &[T::Double, T::Double, T::Bool],
    &[T::Bool; 3],
    &[T::String, T::String, T::Bool],
    &[T::Bytes, T::Bytes, T::Bool],
    &[DURATION, DURATION, T::Bool],
    &[TIMESTAMP, TIMESTAMP, T::Bool],
];
const NUMBERS: Signatures = &[&[T::Int; 3], &[T::Uint; 3], &[T::Double; 3]];
const SUMS: Signatures = &[
    &[T::Int; 3],
    &[T::Uint; 3],
    &[T::Double; 3],
    &[T::String; 3],
    &[T::Bytes; 3],
    &[LIST; 3],
    &[DURATION; 3],
    &[TIMESTAMP, DURATION, TIMESTAMP],
    &[DURATION, TIMESTAMP, TIMESTAMP],
];
const DIFFERENCES: Signatures = &[
    &[T::Int; 2],
    &[T::Double; 2],
    &[T::Int; 3],
    &[T::Uint; 3],
    &[T::Double; 3],
    &[DURATION; 3],
    &[TIMESTAMP, DURATION, TIMESTAMP],
    &[TIMESTAMP, TIMESTAMP, DURATION],
];
const SIZED: Signatures = &[&[T::String, T::Int], &[T::Bytes, T::Int], &[LIST, T::Int], &[T::Map(&A, &B), T::Int]];
const BY_ZERO: Halt<'static> = Halt::Failed("it divides by zero");

pub const FUNCTIONS: &[Function] = &[
    function("==", &[&[A, A, T::Bool]], on!(rt, [a, b] => Bool(a.equals(b, &mut rt.work)?))),
    function("!=", &[&[A, A, T::Bool]], on!(rt, [a, b] => Bool(!a.equals(b, &mut rt.work)?))),
    function("!", &[&[T::Bool; 2]], on!(_, [Bool(a)] => Bool(!a))),
    function("<", ORDERED, |_, args| order(args, Ordering::is_lt)),
    function("<=", ORDERED, |_, args| order(args, Ordering::is_le)),
    function(">", ORDERED, |_, args| order(args, Ordering::is_gt)),
    function(">=", ORDERED, |_, args| order(args, Ordering::is_ge)),
    function(
        "in",
        &[&[A, LIST, T::Bool], &[A, T::Map(&A, &B), T::Bool]],
        on!(rt,
            [item, List(items, _)] => Bool(value::contains(items, item, &mut rt.work)?),
            [key, Map(entries, _)] => Bool(value::find(entries, key)?.is_some()),
        ),
    ),
    function("+", SUMS, add),
    function("-", DIFFERENCES, subtract),
    function(
        "*",
        NUMBERS,
        on!(_,
            [Int(a), Int(b)] => Int(a.checked_mul(b).ok_or(Halt::OVERFLOW)?),
            [Uint(a), Uint(b)] => Uint(a.checked_mul(b).ok_or(Halt::OVERFLOW)?),
            [Double(a), Double(b)] => Double(a * b),
        ),
    ),
    function(
        "/",
        NUMBERS,
        on!(_,
            [Int(a), Int(b)] => Int(a.checked_div(b).ok_or(if b == 0 { BY_ZERO } else { Halt::OVERFLOW })?),
            [Uint(a), Uint(b)] => Uint(a.checked_div(b).ok_or(BY_ZERO)?),
            [Double(a), Double(b)] => Double(a / b),
        ),
    ),
    function(
        "%",
        &[&[T::Int; 3], &[T::Uint; 3]],
        on!(_,
            [Int(a), Int(b)] => Int(a.checked_rem(b).ok_or(if b == 0 { BY_ZERO } else { Halt::OVERFLOW })?),
            [Uint(a), Uint(b)] => Uint(a.checked_rem(b).ok_or(BY_ZERO)?),
        ),
    ),
    function("size", SIZED, size),
    method("size", SIZED, size),
];

fn order<'a>(args: &[Data<'a>], holds: fn(Ordering) -> bool) -> Answer<'a> {
    args[0].compare(args[1]).map(|ordering| Bool(holds(ordering)))
}

fn size<'a>(_: &mut Runtime<'a>, args: &[Data<'a>]) -> Answer<'a> {
    let length = match args[0].complete()? {
        String(text) => text.chars().count(),
        Bytes(bytes) => bytes.len(),
        List(items, _) => items.len(),
        Map(entries, _) => entries.len(),
        _ => return Err(Halt::MISMATCH),
    };
    Ok(Int(length as i64))
}

pub(super) fn add<'a>(rt: &mut Runtime<'a>, args: &[Data<'a>]) -> Answer<'a> {
    let sum = match *args {
        [Int(a), Int(b)] => a.checked_add(b).map(Int),
        [Uint(a), Uint(b)] => a.checked_add(b).map(Uint),
        [Double(a), Double(b)] => Some(Double(a + b)),
        [Duration(a), Duration(b)] => a.checked_add(b).map(Duration),
        [Timestamp(at), Duration(by)] | [Duration(by), Timestamp(at)] => {
            time::shift(at, SignedDuration::from_nanos(by))
        }
        [String(a), String(b)] => return rt.string(&[a, b].concat()),
        [Bytes(a), Bytes(b)] => {
            rt.charge(a.len() + b.len())?;
            Some(Bytes(rt.arena.alloc_slice_copy(&[a, b].concat())))
        }
        [List(a, kind), List(b, _)] => return concatenate(rt, a, b, kind),
        _ => return Err(Halt::MISMATCH),
    };
    sum.ok_or(Halt::OVERFLOW)
}

fn concatenate<'a>(rt: &mut Runtime<'a>, a: &'a [Value<'a>], b: &'a [Value<'a>], kind: ListKind) -> Answer<'a> {
    match kind {
        _ if b.is_empty() => Ok(List(a, kind)),
        _ if a.is_empty() => Ok(List(b, kind)),
        ListKind::Ordered => rt.list(a.iter().chain(b).copied()),
        ListKind::Set => {
            let union = super::lists::distinct(rt, a.iter().chain(b))?;
            Ok(List(rt.arena.alloc_slice_copy(&union), kind))
        }
        ListKind::Keyed => Err(Halt::Unknown(Unseen::ListMerge)),
    }
}

fn subtract<'a>(_: &mut Runtime<'a>, args: &[Data<'a>]) -> Answer<'a> {
    let difference = match *args {
        [Int(a)] => a.checked_neg().map(Int),
        [Double(a)] => Some(Double(-a)),
        [Int(a), Int(b)] => a.checked_sub(b).map(Int),
        [Uint(a), Uint(b)] => a.checked_sub(b).map(Uint),
        [Double(a), Double(b)] => Some(Double(a - b)),
        [Duration(a), Duration(b)] => a.checked_sub(b).map(Duration),
        [Timestamp(at), Duration(by)] => time::shift(at, -SignedDuration::from_nanos(by)),
        [Timestamp(a), Timestamp(b)] => a.duration_since(b).as_nanos().try_into().ok().map(Duration),
        _ => return Err(Halt::MISMATCH),
    };
    difference.ok_or(Halt::OVERFLOW)
}
