//! Comparing, choosing, asking for types, and running other templates.

use std::cmp::Ordering;

use super::{Function, makes, passes, unfit};
use crate::template::{
    fault::{Fault, Outcome},
    machine::{Excuse, Machine},
    trace::{Origin, Traits},
    value::{Data, Value},
};

pub static ALL: &[Function] = &[
    // The machine runs these two itself, since they may leave arguments unevaluated.
    passes("and", "aa*", |_, args| Ok(args[0].clone())),
    passes("or", "aa*", |_, args| Ok(args[0].clone())),
    passes("not", "a", |_, args| Ok(truth(!args[0].is_true(), args))),
    passes("empty", "a", |_, args| Ok(truth(!args[0].is_true(), args))),
    passes("all", "a*", |_, args| Ok(truth(args.iter().all(Value::is_true), args))),
    passes("any", "a*", |_, args| Ok(truth(args.iter().any(Value::is_true), args))),
    passes("eq", "aaa*", |_, args| {
        let mut answers = args[1..].iter().map(|other| equals(&args[0], other));
        Ok(truth(answers.find(|answer| !matches!(answer, Ok(false))).unwrap_or(Ok(false))?, args))
    }),
    passes("ne", "aa", |_, args| Ok(truth(!equals(&args[0], &args[1])?, args))),
    makes("lt", "aa", |_, args| Ok(order(args)?.is_lt().into())),
    makes("le", "aa", |_, args| Ok(order(args)?.is_le().into())),
    makes("gt", "aa", |_, args| Ok(order(args)?.is_gt().into())),
    makes("ge", "aa", |_, args| Ok(order(args)?.is_ge().into())),
    makes("deepEqual", "aa", |it, args| Ok(args[0].deep_equals(&args[1], &mut it.budget, 0)?.into())),
    passes("default", "aa*", |_, args| {
        Ok(args.get(1).map_or_else(|| args[0].clone(), |given| or_else(given, &args[0])))
    }),
    passes("coalesce", "a*", |_, args| {
        let last = args.last().map_or(Value::from(Data::Nil), |last| Value::from(Data::Nil).traced(last.trace));
        Ok(args.iter().rfold(last, |later, first| or_else(first, &later)))
    }),
    passes("ternary", "aab", |_, args| {
        Ok(args[usize::from(!args[2].is_true())].clone().with(args[2].trace.traits.as_choice()))
    }),
    passes("typeOf", "a", |_, args| Ok(name_of(&args[0], args[0].go_names().0))),
    makes("typeIs", "sa", |_, args| Ok((args[0].str() == args[1].go_names().0).into())),
    makes("typeIsLike", "sa", |_, args| Ok((args[0].str() == args[1].go_names().0).into())),
    passes("kindOf", "a", |_, args| Ok(name_of(&args[0], args[0].go_names().1))),
    makes("kindIs", "sa", |_, args| Ok((args[0].str() == args[1].go_names().1).into())),
    passes("include", "sa", |it, args| it.include(&args[0], &args[1])),
    passes("tpl", "sa", |it, args| it.tpl(&args[0], &args[1])),
    passes("required", "sa", required),
    passes("fail", "s", |it, args| {
        it.refuse(&args[0], args[0].trace.traits.as_choice())?;
        it.excuses.push(Excuse::Fail(it.place));
        Ok("".into())
    }),
];

/// An answer about these values.
fn truth(answer: bool, about: &[Value]) -> Value {
    let traits = about.iter().fold(Traits::NONE, |all, value| all | value.trace.traits);
    let is_guess = about.iter().any(Value::is_unknown);
    if is_guess { Value::unknown(answer) } else { answer.into() }.with(traits.without(Traits::RESPELT))
}

/// It has no origin, since setting the value to that name would not give it that type.
fn name_of(value: &Value, name: &str) -> Value {
    if value.is_unknown() { value.clone() } else { Value::from(name).with(value.trace.traits.as_choice()) }
}

fn or_else(given: &Value, fallback: &Value) -> Value {
    if given.is_true() {
        return given.clone();
    }
    let mut value = fallback.clone().with(given.trace.traits.as_choice());
    if !value.is_true() && value.trace.origin == Origin::NONE {
        value.trace.origin = given.trace.origin;
        value.trace.traits |= given.trace.traits;
    }
    value
}

fn required(machine: &mut Machine, args: &[Value]) -> Outcome<Value> {
    let value = &args[1];
    if !value.is_nil() && value.as_str() != Some("") {
        return Ok(value.clone());
    }
    machine.refuse(&args[0], value.trace.traits)?;
    machine.excuses.push(Excuse::Required(value.trace.origin));
    Ok(Value::unknown(true).traced(value.trace).with(Traits::UNKNOWN))
}

fn equals(a: &Value, b: &Value) -> Outcome<bool> {
    match (&a.data, &b.data) {
        _ if a.is_unknown() || b.is_unknown() => Ok(false),
        _ if a.is_nil() || b.is_nil() => Ok(a.is_nil() && b.is_nil()),
        (Data::Bool(a), Data::Bool(b)) => Ok(a == b),
        _ => compare(a, b).map(Ordering::is_eq).ok_or_else(|| {
            let mut trace = if a.trace.origin == Origin::NONE { b.trace } else { a.trace };
            trace.traits = a.trace.traits | b.trace.traits;
            Fault::operand(trace, format!(" cannot compare {} with {}", a.noun(), b.noun()))
        }),
    }
}

fn compare(a: &Value, b: &Value) -> Option<Ordering> {
    match (&a.data, &b.data) {
        (Data::Float(a), Data::Float(b)) => a.partial_cmp(b),
        _ if a.as_int().is_some() => Some(a.as_int()?.cmp(&b.as_int()?)),
        _ => Some(a.as_str()?.cmp(b.as_str()?)),
    }
}

fn order(args: &[Value]) -> Outcome<Ordering> {
    compare(&args[0], &args[1])
        .ok_or_else(|| unfit(format!(" cannot compare {} with {}", args[0].noun(), args[1].noun())))
}
