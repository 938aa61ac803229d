//! Lists, and lists taken as sets.

use std::cmp::Ordering;

use super::{A, Answer, Function, LIST, LIST_EXTENSIONS_SINCE as EXTENDED, Signatures};
use super::{function, method, on, operators, strings};
use crate::cel::eval::Runtime;
use crate::cel::types::{DURATION, Type as T};
use crate::cel::value::{Data, Data::*, Halt, Value, contains, every};

const POSITION: Signatures =
    &[&[LIST, A, T::Int], &[T::String, T::String, T::Int], &[T::String, T::String, T::Int, T::Int]];
const SUMMABLE: Signatures = &[
    &[T::List(&T::Int), T::Int],
    &[T::List(&T::Uint), T::Uint],
    &[T::List(&T::Double), T::Double],
    &[T::List(&DURATION), DURATION],
];
const TWO_SETS: Signatures = &[&[LIST, LIST, T::Bool]];
const FLATTENED: Signatures = &[&[T::List(&LIST), LIST], &[T::List(&T::Dyn), T::Int, T::List(&T::Dyn)]];
const OUTSIDE: Halt<'static> = Halt::Failed("it reads past the end of a list");

pub const FUNCTIONS: &[Function] = &[
    method("indexOf", POSITION, |rt, args| position(rt, args, false)),
    method("lastIndexOf", POSITION, |rt, args| position(rt, args, true)),
    method(
        "isSorted",
        &[&[LIST, T::Bool]],
        on!(_, [List(items, _)] => Bool(every(items.windows(2), |two| Ok(two[0].data.compare(two[1].data)?.is_le()))?)),
    ),
    method("min", &[&[LIST, A]], on!(_, [List(items, _)] => extreme(items, Ordering::Less)?)),
    method("max", &[&[LIST, A]], on!(_, [List(items, _)] => extreme(items, Ordering::Greater)?)),
    method(
        "sum",
        SUMMABLE,
        on!(rt,
            [List([], _)] => Int(0),
            [List([first, rest @ ..], _)] => rest.iter().try_fold(first.data, |sum, item| operators::add(rt, &[sum, item.data]))?,
        ),
    ),
    function("sets.contains", TWO_SETS, on!(rt, [List(a, _), List(b, _)] => Bool(covers(rt, a, b)?))).since(30),
    function(
        "sets.equivalent",
        TWO_SETS,
        on!(rt, [List(a, _), List(b, _)] => Bool(covers(rt, a, b)? && covers(rt, b, a)?)),
    )
    .since(30),
    function(
        "sets.intersects",
        TWO_SETS,
        on!(rt, [List(a, _), List(b, _)] => Bool(!every(a, |item| contains(b, item.data, &mut rt.work).map(|has| !has))?)),
    )
    .since(30),
    method(
        "slice",
        &[&[LIST, T::Int, T::Int, LIST]],
        on!(_, [List(items, kind), Int(start), Int(end)] => {
            let range = usize::try_from(start).ok().zip(usize::try_from(end).ok());
            List(range.and_then(|(start, end)| items.get(start..end)).ok_or(OUTSIDE)?, kind)
        }),
    )
    .since(EXTENDED),
    method("reverse", &[&[LIST; 2]], on!(rt, [List(items, _)] => rt.list(items.iter().rev().copied())?))
        .since(EXTENDED),
    method(
        "distinct",
        &[&[LIST; 2]],
        on!(rt, [List(items, _)] => {
            let kept = distinct(rt, items.iter())?;
            rt.list(kept)?
        }),
    )
    .since(EXTENDED),
    method(
        "sort",
        &[&[LIST; 2]],
        on!(rt, [List(items, _)] => {
            let mut sorted = items.to_vec();
            sort_by(&mut sorted, |item| item.data)?;
            rt.list(sorted)?
        }),
    )
    .since(EXTENDED),
    method(
        "flatten",
        FLATTENED,
        on!(rt,
            [List(items, _)] => flatten(rt, items, 1)?,
            [List(items, _), Int(depth)] if depth >= 0 => flatten(rt, items, depth)?,
        ),
    )
    .since(EXTENDED),
    function("lists.range", &[&[T::Int, T::List(&T::Int)]], on!(rt, [Int(count)] => rt.list((0..count).map(Int))?))
        .since(EXTENDED),
];

fn position<'a>(rt: &mut Runtime<'a>, args: &[Data<'a>], is_last: bool) -> Answer<'a> {
    let [List(items, _), wanted] = *args else { return strings::position(args, is_last) };
    for step in 0..items.len() {
        let index = if is_last { items.len() - 1 - step } else { step };
        if items[index].data.equals(wanted, &mut rt.work)? {
            return Ok(Int(index as i64));
        }
    }
    Ok(Int(-1))
}

fn extreme<'a>(items: &[Value<'a>], beats: Ordering) -> Answer<'a> {
    let first = items.first().ok_or(Halt::Failed("it takes the least or greatest of an empty list"))?;
    items.iter().try_fold(first.data, |best, item| Ok(if item.data.compare(best)? == beats { item.data } else { best }))
}

fn covers<'a>(rt: &mut Runtime<'a>, whole: &[Value<'a>], part: &[Value<'a>]) -> Result<bool, Halt<'a>> {
    every(part, |item| item.data.complete().and_then(|item| contains(whole, item, &mut rt.work)))
}

pub(super) fn distinct<'a>(
    rt: &mut Runtime<'a>,
    items: impl Iterator<Item = &'a Value<'a>>,
) -> Result<Vec<Value<'a>>, Halt<'a>> {
    let mut kept = Vec::new();
    for item in items {
        if !contains(&kept, item.data, &mut rt.work)? {
            kept.push(*item);
        }
    }
    Ok(kept)
}

pub fn sort_by<'a, Item>(items: &mut [Item], key: impl Fn(&Item) -> Data<'a>) -> Result<(), Halt<'a>> {
    // Sorting needs a total order, so every key must first be shown to have one.
    for item in &*items {
        let (this, first) = (key(item), key(&items[0]));
        this.compare(first)?;
        if this.type_name() != first.type_name() {
            return Err(Halt::MISMATCH);
        }
    }
    items.sort_by(|a, b| key(a).compare(key(b)).unwrap_or(Ordering::Equal));
    Ok(())
}

fn flatten<'a>(rt: &mut Runtime<'a>, items: &'a [Value<'a>], depth: i64) -> Answer<'a> {
    let (mut flat, mut open) = (Vec::new(), vec![items.iter()]);
    while let Some(innermost) = open.last_mut() {
        rt.charge(1)?;
        match innermost.next() {
            Some(Value { data: List(inner, _), .. }) if open.len() as i64 <= depth => open.push(inner.iter()),
            Some(item) => flat.push(*item),
            None => drop(open.pop()),
        }
    }
    rt.list(flat)
}
