//! Resource quantities, and the comparisons that they share with versions.

use std::cmp::Ordering;

use super::semver::SEMVER;
use super::{Answer, Function, Signatures, function, method, on};
use crate::cel::eval::Runtime;
use crate::cel::types::Type as T;
use crate::cel::value::{Data, Data::*, Halt};
use crate::syntax::quantity::Quantity as Amount;

const QUANTITY: T<'static> = T::Named("quantity");
const SINCE: u8 = 29;
const ORDERED: Signatures = &[&[QUANTITY, QUANTITY, T::Bool], &[SEMVER, SEMVER, T::Bool]];
const ARITHMETIC: Signatures = &[&[QUANTITY; 3], &[QUANTITY, T::Int, QUANTITY]];

pub const FUNCTIONS: &[Function] = &[
    function(
        "quantity",
        &[&[T::String, QUANTITY]],
        on!(rt, [String(text)] => {
            Quantity(rt.arena.alloc(Amount::parse(text).ok_or(Halt::Failed("it converts text that is not a quantity"))?))
        }),
    )
    .since(SINCE),
    function("isQuantity", &[&[T::String, T::Bool]], on!(_, [String(text)] => Bool(Amount::parse(text).is_some())))
        .since(SINCE),
    function("sign", &[&[QUANTITY, T::Int]], on!(_, [Quantity(amount)] => Int(amount.sign()))).since(SINCE),
    method("isGreaterThan", ORDERED, |_, args| Ok(Bool(order(args)?.is_gt()))).since(SINCE),
    method("isLessThan", ORDERED, |_, args| Ok(Bool(order(args)?.is_lt()))).since(SINCE),
    method("compareTo", &[&[QUANTITY, QUANTITY, T::Int], &[SEMVER, SEMVER, T::Int]], |_, args| {
        Ok(Int(order(args)? as i64))
    })
    .since(SINCE),
    method("isInteger", &[&[QUANTITY, T::Bool]], on!(_, [Quantity(amount)] => Bool(amount.as_i64().is_some())))
        .since(SINCE),
    method(
        "asInteger",
        &[&[QUANTITY, T::Int]],
        on!(_, [Quantity(amount)] => Int(amount.as_i64().ok_or(Halt::Failed("a quantity is not a whole number"))?)),
    )
    .since(SINCE),
    method("asApproximateFloat", &[&[QUANTITY, T::Double]], on!(_, [Quantity(amount)] => Double(amount.as_f64())))
        .since(SINCE),
    method("add", ARITHMETIC, |rt, args| combine(rt, args, |a, b| a + b)).since(SINCE),
    method("sub", ARITHMETIC, |rt, args| combine(rt, args, |a, b| a - b)).since(SINCE),
];

fn order<'a>(args: &[Data<'a>]) -> Result<Ordering, Halt<'a>> {
    match *args {
        [Quantity(a), Quantity(b)] => Ok(a.cmp(b)),
        [Semver(a), Semver(b)] => Ok(a.precedence(b)),
        _ => Err(Halt::MISMATCH),
    }
}

fn combine<'a>(rt: &mut Runtime<'a>, args: &[Data<'a>], operation: fn(Amount, Amount) -> Amount) -> Answer<'a> {
    match *args {
        [Quantity(a), Quantity(b)] => Ok(Quantity(rt.arena.alloc(operation(*a, *b)))),
        [Quantity(a), Int(b)] => Ok(Quantity(rt.arena.alloc(operation(*a, b.into())))),
        _ => Err(Halt::MISMATCH),
    }
}
