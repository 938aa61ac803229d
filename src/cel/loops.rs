//! Evaluation of the macros that bind variables: `all`, `exists`, `map` and their kin.

use bumpalo::collections::Vec as ArenaVec;

use super::ast::{Expr, Loop, LoopKind};
use super::eval::{Evaluator, Outcome, STEP, Stop, truth};
use super::library;
use super::value::{Data, Entry, Halt, ListKind, MapKind, Origin, Value, find};

/// One turn of a loop.
#[derive(Clone, Copy)]
pub(super) struct Turn<'a> {
    /// The index in a list, or the key in a map.
    pub key: Value<'a>,
    pub value: Value<'a>,
    /// What a loop with one variable binds: the item of a list, or the key of a map.
    pub single: Value<'a>,
}

pub(super) fn turns(range: Value<'_>) -> impl Iterator<Item = Turn<'_>> {
    let items = (0..).zip(range.items());
    let items = items.map(|(index, &value)| Turn { key: Data::Int(index).at(value.origin), value, single: value });
    items.chain(range.entries().iter().map(|&(key, value)| Turn { key, value, single: key }))
}

impl<'a> Evaluator<'a> {
    pub(super) fn repeat(&mut self, each: &'a Loop) -> Outcome<'a> {
        let range = self.evaluate(&each.range)?;
        match (each.kind, range.data) {
            (LoopKind::OptionalMap | LoopKind::OptionalFlatMap, Data::Optional(None)) => Ok(range),
            (LoopKind::OptionalMap | LoopKind::OptionalFlatMap, Data::Optional(Some(&value))) => {
                let mapped = self.turn(each, &each.body, Turn { key: value, value, single: value })?;
                let wrap = each.kind == LoopKind::OptionalMap;
                Ok(if wrap { self.runtime.optional(Some(mapped)).at(mapped.origin) } else { mapped })
            }
            (LoopKind::All | LoopKind::Exists, Data::List(..) | Data::Map(..)) => self.quantify(each, range),
            (LoopKind::ExistsOne | LoopKind::Filter, Data::List(..) | Data::Map(..)) => self.filter(each, range),
            (
                LoopKind::Map | LoopKind::SortBy | LoopKind::MapValues | LoopKind::MapEntries,
                Data::List(..) | Data::Map(..),
            ) => self.transform(each, range),
            _ => Err(Halt::MISMATCH.at(range.origin)),
        }
    }

    fn turn(&mut self, each: &Loop, body: &'a Expr, turn: Turn<'a>) -> Outcome<'a> {
        let origin = turn.single.origin;
        self.runtime.charge(2 * STEP as usize).map_err(|halt| halt.at(Origin::NONE))?;
        // An unknown item stands for any number of items, even none.
        if let Some(gap) = turn.single.data.gap() {
            return Err(Halt::Unknown(gap).at(origin));
        }
        let outer = self.bind(each, turn);
        let outcome = self.evaluate(body);
        self.locals.truncate(outer);
        outcome.map(|value| value.data.at(value.origin.or(origin)))
    }

    /// Sets the loop's variables, and returns how many there were before.
    pub(super) fn bind(&mut self, each: &Loop, turn: Turn<'a>) -> usize {
        let outer = self.locals.len();
        if each.pairs {
            self.locals.extend([turn.key, turn.value]);
        } else {
            self.locals.push(turn.single);
        }
        outer
    }

    fn quantify(&mut self, each: &'a Loop, range: Value<'a>) -> Outcome<'a> {
        let decisive = each.kind == LoopKind::Exists;
        let (mut origin, mut failure) = (range.origin, None::<Stop<'a>>);
        for turn in turns(range) {
            match self.turn(each, &each.body, turn).and_then(truth) {
                Ok((value, origin)) if value == decisive => return Ok(Data::Bool(value).at(origin.or(range.origin))),
                // A range that is not from the manifest, such as a list of allowed values, is not the one to blame.
                Ok((_, compared)) => origin = origin.or(compared),
                Err(stop) if stop.halt == Halt::Budget => return Err(stop),
                Err(stop) => failure = Some(failure.map_or(stop, |earlier| earlier.or(stop))),
            }
        }
        failure.map_or(Ok(Data::Bool(!decisive).at(origin)), Err)
    }

    fn filter(&mut self, each: &'a Loop, range: Value<'a>) -> Outcome<'a> {
        let mut kept = ArenaVec::new_in(self.runtime.arena);
        let (mut first, mut last) = (Origin::NONE, Origin::NONE);
        for turn in turns(range) {
            if let (true, origin) = self.turn(each, &each.body, turn).and_then(truth)? {
                kept.push(turn.single);
                (first, last) = (first.or(origin), origin);
            }
        }
        Ok(match each.kind {
            LoopKind::ExistsOne => Data::Bool(kept.len() == 1).at(last.or(range.origin)),
            _ => Data::List(kept.into_bump_slice(), ListKind::Ordered).at(first.or(range.origin)),
        })
    }

    fn transform(&mut self, each: &'a Loop, range: Value<'a>) -> Outcome<'a> {
        let mut pairs = ArenaVec::<Entry<'a>>::new_in(self.runtime.arena);
        for turn in turns(range) {
            if let Some(filter) = &each.filter
                && !self.turn(each, filter, turn).and_then(truth)?.0
            {
                continue;
            }
            let result = self.turn(each, &each.body, turn)?;
            match (each.kind, result.data) {
                (LoopKind::SortBy, _) => pairs.push((result, turn.single)),
                (LoopKind::MapEntries, Data::Map(entries, _)) => {
                    for entry in entries {
                        self.runtime.charge(pairs.len()).map_err(|halt| halt.at(Origin::NONE))?;
                        if find(&pairs, entry.0.data).map_err(|halt| halt.at(result.origin))?.is_some() {
                            return Err(Halt::Failed("it puts one key into a map twice").at(result.origin));
                        }
                        pairs.push(*entry);
                    }
                }
                (LoopKind::MapEntries, _) => return Err(Halt::MISMATCH.at(result.origin)),
                _ => pairs.push((turn.key, result)),
            }
        }
        let origin = pairs.first().filter(|_| each.filter.is_some()).map_or(range.origin, |pair| pair.1.origin);
        if matches!(each.kind, LoopKind::MapValues | LoopKind::MapEntries) {
            return Ok(Data::Map(pairs.into_bump_slice(), MapKind::Map).at(origin));
        }
        if each.kind == LoopKind::SortBy {
            library::sort_by(&mut pairs, |pair| pair.0.data).map_err(|halt| halt.at(origin))?;
        }
        let list = self.runtime.list(pairs.iter().map(|pair| pair.1));
        list.map(|list| list.at(origin)).map_err(|halt| halt.at(origin))
    }
}
