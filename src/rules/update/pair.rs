//! A cursor over the same field of an object before and after an update, both with their defaults.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::{
    cel::{Data, Origin, Value},
    schema::{behaviour, values::OPAQUE},
    syntax::quantity::Quantity,
};

#[derive(Clone, Copy)]
pub struct Side<'a> {
    /// `None` if it is absent, null or an empty list.
    pub value: Option<Value<'a>>,
    /// Where it is written, or else the key of the nearest field around it that is.
    pub origin: Origin,
}

#[derive(Clone)]
pub struct Pair<'a> {
    pub old: Side<'a>,
    pub new: Side<'a>,
    /// Such as `spec.template.spec.containers[0].image`.
    pub path: String,
    /// The last key of the path.
    pub name: &'a str,
    /// See [`behaviour::dropped_fields`].
    dropped: &'a [&'static str],
}

impl<'a> Side<'a> {
    fn below(self, value: Option<Value<'a>>) -> Side<'a> {
        let origin = value.map_or(Origin::NONE, |it| it.origin).or(self.origin.key());
        Side { value: value.filter(|it| !matches!(it.data, Data::Null | Data::List([], _))), origin }
    }

    /// `found` is what the map shows under a key. One that may hold more may have that key too.
    fn entry(self, found: Option<Value<'a>>) -> Side<'a> {
        self.below(found.or(self.is_open().then_some(OPAQUE)))
    }

    /// It may hold more than it shows. What a placeholder stands for is one item, with a place of its own.
    pub fn is_open(self) -> bool {
        let is_rest = |it: &Value<'_>| it.data.gap().is_some() && it.origin == Origin::NONE;
        self.is_unknown()
            || self.items().last().is_some_and(is_rest)
            || self.entries().last().is_some_and(|it| it.0.data.gap().is_some())
    }

    pub fn is_unknown(self) -> bool {
        self.value.is_some_and(|it| it.data.gap().is_some())
    }

    pub fn is_absent(self) -> bool {
        self.value.is_none()
    }

    /// The manifest sets it, and it is no placeholder.
    pub fn is_written(self) -> bool {
        self.value.is_some() && !self.is_unknown() && !self.origin.is_key()
    }

    pub fn text(self) -> Option<&'a str> {
        self.value?.as_str()
    }

    pub fn int(self) -> Option<i64> {
        if let Data::Int(number) = self.value?.data { Some(number) } else { None }
    }

    pub fn is_true(self) -> bool {
        matches!(self.value, Some(Value { data: Data::Bool(true), .. }))
    }

    pub fn quantity(self) -> Option<Quantity> {
        Quantity::parse(self.text()?)
    }

    pub fn items(self) -> &'a [Value<'a>] {
        self.value.map_or(&[], Value::items)
    }

    fn entries(self) -> &'a [(Value<'a>, Value<'a>)] {
        self.value.map_or(&[], Value::entries)
    }

    /// Nothing in it is known for sure.
    fn may_be_empty(self) -> bool {
        let mut inner = self.items().iter().chain(self.entries().iter().map(|(_, value)| value));
        self.is_open() && inner.all(|it| it.data.gap().is_some())
    }
}

impl<'a> Pair<'a> {
    pub fn new(old: Value<'a>, new: Value<'a>, dropped: &'a [&'static str]) -> Pair<'a> {
        let side = |value: Value<'a>| Side { value: Some(value), origin: value.origin };
        Pair { old: side(old), new: side(new), path: String::new(), name: "", dropped }
    }

    pub fn get(&self, name: &'a str) -> Pair<'a> {
        let found = |side: Side<'a>| side.value.and_then(|map| map.get(name));
        self.entry(name, found(self.old), found(self.new))
    }

    fn entry(&self, name: &'a str, old: Option<Value<'a>>, new: Option<Value<'a>>) -> Pair<'a> {
        let path = [&*self.path, if self.path.is_empty() { "" } else { "." }, name].concat();
        Pair { old: self.old.entry(old), new: self.new.entry(new), path, name, ..*self }
    }

    /// Takes a path with dots.
    pub fn at(&self, path: &'a str) -> Pair<'a> {
        path.split('.').fold(self.clone(), |pair, name| pair.get(name))
    }

    /// The items at these positions of the old and the new list.
    pub fn item(&self, old: Option<usize>, new: Option<usize>) -> Pair<'a> {
        let side = |side: Side<'a>, at: Option<usize>| side.below(at.and_then(|at| side.items().get(at)).copied());
        let path = format!("{}[{}]", self.path, new.or(old).unwrap_or(0));
        Pair { old: side(self.old, old), new: side(self.new, new), path, ..*self }
    }

    /// Under each key of either map, those of the new one first.
    pub fn entries(&self) -> Vec<Pair<'a>> {
        let named = |side: Side<'a>| side.entries().iter().filter_map(|(key, value)| Some((key.as_str()?, *value)));
        let (old, new): (FxHashMap<_, _>, FxHashSet<_>) =
            (named(self.old).collect(), named(self.new).map(|it| it.0).collect());
        let kept = named(self.new).map(|(name, value)| self.entry(name, old.get(name).copied(), Some(value)));
        let gone = named(self.old).filter(|(name, _)| !new.contains(name));
        kept.chain(gone.map(|(name, value)| self.entry(name, Some(value), None))).collect()
    }

    /// The first field in or below this one that surely differs once the update is applied.
    pub fn change(&self) -> Option<Pair<'a>> {
        self.change_besides(&|_| false)
    }

    /// The same, leaving out the fields that may change.
    pub fn change_besides(&self, may_change: &dyn Fn(&Pair<'a>) -> bool) -> Option<Pair<'a>> {
        let (old, new) = (self.old, self.new);
        if may_change(self) || old.is_unknown() || new.is_unknown() {
            return None;
        }
        let is_changed = match (old.value.map(|it| it.data), new.value.map(|it| it.data)) {
            (None, None) => false,
            (Some(Data::Map(..)), Some(Data::Map(..))) => return self.change_in_map(may_change),
            (Some(Data::List(..)), Some(Data::List(..))) => return self.change_in_list(may_change),
            // A whole map that comes or goes is shown by its first entry, unless all its entries may change.
            (None, Some(Data::Map([_, ..], _))) | (Some(Data::Map([_, ..], _)), None) => {
                return self.change_in_map(may_change);
            }
            // An apply leaves alone what the server has filled in.
            (Some(_), _) if !old.is_written() && !new.is_written() => false,
            (Some(_), None) => !old.may_be_empty(),
            (None, Some(_)) => !new.may_be_empty(),
            (Some(before), Some(after)) => before.equals(after, &mut 0) == Ok(false) && !self.is_same_quantity(),
        };
        is_changed.then(|| self.clone()).filter(Pair::is_stored)
    }

    fn is_stored(&self) -> bool {
        let steps = behaviour::steps(&self.path);
        !self.dropped.iter().any(|run| steps.contains(run))
    }

    /// A default that has changed is only the echo of another change, if there is any.
    fn change_in_map(&self, may_change: &dyn Fn(&Pair<'a>) -> bool) -> Option<Pair<'a>> {
        let changes = self.entries().into_iter().filter_map(|pair| pair.change_besides(may_change));
        changes.min_by_key(|it| (!it.new.is_written(), !it.old.is_written()))
    }

    fn change_in_list(&self, may_change: &dyn Fn(&Pair<'a>) -> bool) -> Option<Pair<'a>> {
        if self.old.is_open() || self.new.is_open() || !self.is_stored() {
            return None;
        }
        let (before, after) = (self.old.items().len(), self.new.items().len());
        let changed = |at| Some((at, self.item(Some(at), Some(at)).change_besides(may_change)?));
        let first = (0..before.min(after)).find_map(changed);
        let at = Some(first.as_ref().map_or(before.min(after), |(at, _)| *at));
        match after.cmp(&before) {
            std::cmp::Ordering::Equal => first.map(|(_, change)| change),
            std::cmp::Ordering::Greater => Some(self.item(None, at)),
            std::cmp::Ordering::Less => Some(self.item(at, None)),
        }
    }

    /// `1Gi` is `1073741824`, but only where the server reads an amount.
    fn is_same_quantity(&self) -> bool {
        let is_amount = matches!(self.name, "sizeLimit" | "divisor")
            || ["limits.", "requests.", "overhead."].iter().any(|list| self.path.contains(list));
        is_amount && self.old.quantity().is_some_and(|old| Some(old) == self.new.quantity())
    }
}
