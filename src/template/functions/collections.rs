//! Functions on lists and maps.

use smol_str::SmolStr;

use super::{Function, makes, numbers::to_int, passes, unfit};
use crate::template::{
    fault::{Fault, Outcome},
    format::show,
    machine::Machine,
    trace::{Trace, Traits},
    value::{Data, Map, Value},
};

pub static ALL: &[Function] = &[
    makes("len", "a", |_, args| Ok(Data::Int(length(&args[0])? as i64).into())),
    passes("index", "aa*", |it, args| {
        args[1..].iter().try_fold(args[0].clone(), |holder, key| index(it, &holder, key))
    }),
    passes("list", "a*", |_, args| Ok(args.iter().map(stored).collect::<Vec<_>>().into())),
    passes("tuple", "a*", |_, args| Ok(args.iter().map(stored).collect::<Vec<_>>().into())),
    passes("append", "la", |_, args| Ok(like(&args[0], [items(&args[0]), vec![stored(&args[1])]].concat()))),
    passes("push", "la", |_, args| Ok(like(&args[0], [items(&args[0]), vec![stored(&args[1])]].concat()))),
    passes("prepend", "la", |_, args| Ok(like(&args[0], [vec![stored(&args[1])], items(&args[0])].concat()))),
    passes("concat", "l*", |_, args| Ok(joined(args.iter().flat_map(items).collect::<Vec<_>>().into(), args))),
    passes("first", "l", |_, args| Ok(or_nil(items(&args[0]).into_iter().next(), &args[0]))),
    passes("last", "l", |_, args| Ok(or_nil(items(&args[0]).pop(), &args[0]))),
    passes("rest", "l", |_, args| Ok(like(&args[0], items(&args[0]).into_iter().skip(1).collect()))),
    passes("initial", "l", |_, args| {
        Ok(like(&args[0], items(&args[0]).split_last().map(|(_, rest)| rest.to_vec()).unwrap_or_default()))
    }),
    passes("reverse", "l", |_, args| Ok(like(&args[0], items(&args[0]).into_iter().rev().collect()))),
    passes("compact", "l", |_, args| {
        Ok(like(&args[0], items(&args[0]).into_iter().filter(|it| it.is_true() || it.is_unknown()).collect()))
    }),
    passes("uniq", "l", |it, args| without(it, &args[0], None)),
    passes("without", "la*", |it, args| without(it, &args[0], Some(&args[1..]))),
    makes("has", "aa", |it, args| match &args[1].data {
        Data::Nil | Data::Absent => Ok(false.into()),
        Data::List(_) | Data::Object(_) => Ok(holds(it, &items(&args[1]), &args[0])?.into()),
        _ => Err(unfit(format!(" needs a list, and gets {}", args[1].noun()))),
    }),
    passes("slice", "la*", |_, args| {
        let (all, bound) = (items(&args[0]), |at: usize| args.get(at).map(|it| to_int(it) as usize));
        let part = all.get(bound(1).unwrap_or(0)..bound(2).unwrap_or(all.len())).or(all.is_empty().then_some(&[]));
        Ok(like(
            &args[0],
            part.ok_or_else(|| Fault::operand(args[0].trace, " goes past the end of its list"))?.to_vec(),
        ))
    }),
    passes("chunk", "il", |_, args| {
        let size = usize::try_from(to_int(&args[0])).ok().filter(|size| *size > 0);
        let size = size.ok_or_else(|| Fault::operand(args[0].trace, " needs a size of at least 1"))?;
        Ok(like(&args[1], items(&args[1]).chunks(size).map(|chunk| chunk.to_vec().into()).collect()))
    }),
    passes("dict", "a*", |it, args| it.steady_dict(args, dict)),
    passes("get", "ms", |it, args| {
        let (has_key, mut value) = (has_key(args), index(it, &args[0], &args[1]).unwrap_or_default());
        if !has_key && !value.is_unknown() {
            value.data = "".into();
        }
        Ok(value)
    }),
    passes("hasKey", "ms", |it, args| {
        let trace = it.entry(&args[0], &args[1].str().into()).trace;
        Ok(Value::from(has_key(args)).traced(trace).with(args[1].trace.traits.as_choice()))
    }),
    passes("set", "msa", |it, args| {
        let map = args[0].as_map().ok_or_else(|| Fault::operand(args[0].trace, " is given a map that is not set"))?;
        it.put(map, args[1].str().into(), Some(stored(&args[2])));
        Ok(args[0].clone())
    }),
    passes("unset", "ms", |it, args| {
        args[0].as_map().into_iter().for_each(|map| it.put(map, args[1].str().into(), None));
        Ok(args[0].clone())
    }),
    passes("keys", "m*", |it, args| {
        let mut keys = Vec::new();
        for map in args {
            let key =
                |(key, item): (SmolStr, Value)| Value::from(Data::Str(key)).with(item.trace.traits & Traits::STAND_IN);
            keys.extend(entries(it, map)?.into_iter().map(key));
        }
        Ok(joined(keys.into(), args))
    }),
    passes("values", "m", |it, args| Ok(like(&args[0], entries(it, &args[0])?.into_iter().map(|it| it.1).collect()))),
    passes("pick", "ms*", |it, args| some_entries(it, args, true)),
    passes("omit", "ms*", |it, args| some_entries(it, args, false)),
    passes("pluck", "sm*", |_, args| {
        Ok(joined(args[1..].iter().filter_map(|map| map.as_map()?.get(args[0].str())).collect::<Vec<_>>().into(), args))
    }),
    passes("dig", "aaaa*", dig),
    passes("merge", "mm*", |it, args| merge_all(it, args, Precedence::First)),
    passes("mergeOverwrite", "mm*", |it, args| merge_all(it, args, Precedence::Last)),
    passes("deepCopy", "a", |it, args| match args[0].is_nil() {
        true => Err(Fault::operand(args[0].trace, " is given a value that is not set")),
        false => args[0].deep_copy(&mut it.budget, 0),
    }),
];

fn stored(value: &Value) -> Value {
    if value.is_nil() { Value::from(Data::Nil).traced(value.trace) } else { value.clone() }
}

fn dict(machine: &mut Machine, args: &[Value]) -> Outcome<Value> {
    let entry = |pair: &[Value]| Ok((key_of(machine, &pair[0])?, pair.get(1).map_or_else(|| "".into(), stored)));
    Ok(args.chunks(2).map(entry).collect::<Outcome<Map>>()?.into())
}

fn items(list: &Value) -> Vec<Value> {
    match &list.data {
        Data::Object(object) => items(&object.plain()),
        _ => list.as_list().unwrap_or_default().to_vec(),
    }
}

fn entries(machine: &mut Machine, map: &Value) -> Outcome<Vec<(SmolStr, Value)>> {
    let all = map.as_map().map(Map::entries).unwrap_or_default();
    machine.origins.entry_mut(map.trace.origin).into_iter().for_each(|entry| entry.is_consumed = true);
    machine.budget.spend(all.len()).map(|()| all)
}

/// A list or a map that is made from others. If it is empty, it stands for the first that the user may fill.
fn joined(mut new: Value, sources: &[Value]) -> Value {
    let unset = sources.iter().find(|source| source.trace.traits.has_any(Traits::UNSET));
    new.trace = unset.filter(|_| !new.is_true()).map_or(Trace::NONE, |source| source.trace);
    sources.iter().fold(new, |new, source| new.with(source.trace.traits.as_choice()))
}

fn like(source: &Value, all: Vec<Value>) -> Value {
    joined(all.into(), std::slice::from_ref(source))
}

fn or_nil(item: Option<Value>, list: &Value) -> Value {
    item.unwrap_or_else(|| Value::from(Data::Nil).with(list.trace.traits))
}

fn length(value: &Value) -> Outcome<usize> {
    match &value.data {
        Data::Str(_) | Data::Traced(_) => Ok(value.str().len()),
        Data::List(items) => Ok(items.0.len()),
        Data::Map(map) => Ok(map.view().len()),
        Data::Object(object) => length(&object.plain()),
        _ => Err(unfit(format!(" cannot measure {}", value.noun()))),
    }
}

fn key_of(machine: &mut Machine, key: &Value) -> Outcome<SmolStr> {
    if let Data::Str(text) = &key.data { Ok(text.clone()) } else { Ok(show(key, &mut machine.budget)?.into()) }
}

fn has_key(args: &[Value]) -> bool {
    args[0].as_map().is_some_and(|map| map.has(args[1].str()))
}

fn index(machine: &mut Machine, holder: &Value, key: &Value) -> Outcome<Value> {
    let traits = holder.trace.traits | key.trace.traits;
    let fault = |message: String| Fault::operand(Trace { traits, ..holder.trace }, message);
    let value = match (&holder.data, key.as_str(), key.as_int()) {
        (Data::Unknown(_), ..) => holder.clone(),
        _ if key.is_unknown() => key.clone(),
        (Data::Object(object), ..) => return index(machine, &object.plain(), key),
        (Data::Map(_), Some(name), _) => match machine.entry(holder, &name.into()) {
            // The real key may well be there.
            found if found.is_nil() && key.trace.traits.has_any(Traits::DOUBTFUL) => Value::unknown(false),
            found => found,
        },
        (Data::List(items), _, Some(at)) => {
            let item = usize::try_from(at).ok().and_then(|at| items.0.get(at));
            item.ok_or_else(|| fault(" goes past the end of its list".into()))?.clone()
        }
        _ => return Err(fault(format!(" cannot look {} up in {}", key.noun(), holder.noun()))),
    };
    Ok(value.with(key.trace.traits.as_choice()))
}

fn holds(machine: &mut Machine, all: &[Value], wanted: &Value) -> Outcome<bool> {
    let mut answers = all.iter().map(|item| item.deep_equals(wanted, &mut machine.budget, 0));
    answers.find(|answer| !matches!(answer, Ok(false))).unwrap_or(Ok(false))
}

/// Leaves out the unwanted items, or else those that came before.
fn without(machine: &mut Machine, list: &Value, unwanted: Option<&[Value]>) -> Outcome<Value> {
    let mut kept = Vec::new();
    for item in items(list) {
        if !holds(machine, unwanted.unwrap_or(&kept), &item)? {
            kept.push(item);
        }
    }
    Ok(like(list, kept))
}

fn some_entries(machine: &mut Machine, args: &[Value], keeps_named: bool) -> Outcome<Value> {
    let is_kept = |(key, _): &(SmolStr, Value)| args[1..].iter().any(|name| name.str() == key) == keeps_named;
    let all = entries(machine, &args[0])?;
    machine.budget.spend(all.len().saturating_mul(args.len()) / 8)?;
    Ok(joined(all.into_iter().filter(is_kept).collect::<Map>().into(), &args[..1]))
}

fn dig(machine: &mut Machine, args: &[Value]) -> Outcome<Value> {
    let [keys @ .., fallback, top] = args else { return Ok(Value::default()) };
    let mut value = top.clone();
    for (at, key) in keys.iter().enumerate() {
        if value.is_unknown() {
            break;
        }
        let (Some(map), Some(name)) = (value.as_map(), key.as_str()) else {
            let message = format!(" cannot look {} up in {}", key.noun(), value.noun());
            return Err(Fault::operand(
                Trace { traits: value.trace.traits | key.trace.traits, ..value.trace },
                message,
            ));
        };
        if !map.has(name) {
            let absent = keys[at..].iter().fold(value, |holder, key| machine.entry(&holder, &key.str().into())).trace;
            let is_plain = !fallback.is_true() && fallback.trace == Trace::NONE;
            return Ok(if is_plain {
                fallback.clone().traced(absent)
            } else {
                fallback.clone().with(absent.traits.as_choice())
            });
        }
        value = machine.entry(&value, &name.into());
    }
    Ok(value)
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Precedence {
    /// But an empty value, such as `false`, gives way.
    First,
    Last,
}

fn merge_all(machine: &mut Machine, args: &[Value], precedence: Precedence) -> Outcome<Value> {
    let target = args[0].as_map().cloned().unwrap_or_default();
    for source in &args[1..] {
        merge(machine, &target, source, precedence, 0)?;
    }
    let mut merged = joined(target.into(), args);
    // A key that is missing from it could be set in any of the values that went into it.
    let origins = args.iter().map(|arg| arg.trace.origin);
    let mut given = origins.filter(|origin| machine.origins.entry(*origin).is_some());
    merged.trace.origin = given.next().unwrap_or(merged.trace.origin);
    Ok(merged)
}

fn merge(machine: &mut Machine, target: &Map, source: &Value, precedence: Precedence, depth: usize) -> Outcome<()> {
    machine.budget.descend(depth)?;
    for (key, new) in entries(machine, source)? {
        let old = target.get(&key).unwrap_or_default();
        if let Some(inner) = old.as_map().filter(|_| new.as_map().is_some()) {
            merge(machine, inner, &new, precedence, depth + 1)?;
            if old.is_true() {
                continue;
            }
        }
        let is_taken = match precedence {
            Precedence::Last => true,
            Precedence::First => !new.is_nil() && !old.is_true(),
        };
        if is_taken {
            machine.put(target, key, Some(new));
        }
    }
    Ok(())
}
