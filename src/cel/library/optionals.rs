//! Values that may be absent. `or`, `orValue` and `optMap` are lazy, so the evaluator has those.

use super::{A, Answer, Function, LIST, OPTIONALS_SINCE as SINCE, Signatures, function, method, on};
use crate::cel::eval::Runtime;
use crate::cel::types::Type as T;
use crate::cel::value::{Data, Data::*, Halt};

const OPTIONAL: T<'static> = T::Optional(&A);
const UNWRAP: Signatures = &[&[T::List(&OPTIONAL), LIST]];

pub const FUNCTIONS: &[Function] = &[
    function("optional.of", &[&[A, OPTIONAL]], on!(rt, [value] => rt.optional(Some(value)))).since(SINCE),
    function("optional.none", &[&[OPTIONAL]], on!(_, [] => Optional(None))).since(SINCE),
    function(
        "optional.ofNonZeroValue",
        &[&[A, OPTIONAL]],
        on!(rt, [value] => rt.optional(Some(value.complete()?).filter(|value| !is_zero(*value)))),
    )
    .since(SINCE),
    method("hasValue", &[&[OPTIONAL, T::Bool]], on!(_, [Optional(inner)] => Bool(inner.is_some()))).since(SINCE),
    method(
        "value",
        &[&[OPTIONAL, A]],
        on!(_, [Optional(inner)] => inner.ok_or(Halt::Failed("it takes the value of an empty optional"))?.data),
    )
    .since(SINCE),
    method("first", &[&[LIST, OPTIONAL]], on!(rt, [List(items, _)] => rt.optional(items.first().copied()))).since(33),
    method("last", &[&[LIST, OPTIONAL]], on!(rt, [List(items, _)] => rt.optional(items.last().copied()))).since(33),
    function("optional.unwrap", UNWRAP, unwrap).since(33),
    method("unwrapOpt", UNWRAP, unwrap).since(33),
];

fn is_zero(value: Data<'_>) -> bool {
    let is_empty = matches!(value, String("") | Bytes([]) | List([], _) | Map([], _));
    is_empty || matches!(value, Null | Bool(false) | Int(0) | Uint(0) | Double(0.0) | Duration(0))
}

fn unwrap<'a>(rt: &mut Runtime<'a>, args: &[Data<'a>]) -> Answer<'a> {
    let [List(items, _)] = *args else { return Err(Halt::MISMATCH) };
    let inner = items.iter().map(|item| if let Optional(inner) = item.data { Ok(inner) } else { Err(Halt::MISMATCH) });
    rt.list(inner.collect::<Result<Vec<_>, _>>()?.into_iter().flatten().copied())
}
