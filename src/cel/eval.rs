//! Evaluation. Every result carries the place in the manifest that decided it.

use bumpalo::Bump;
use bumpalo::collections::Vec as ArenaVec;

use super::Program;
use super::ast::{Access, Expr, FieldName, Kind};
use super::library::Function;
use super::value::{Data, Halt, ListKind, MapKind, Origin, Unseen, Value, find};

/// The API server's limits, for one expression and for one object. Our count of the cost stays below the server's
/// on ordinary expressions, so what runs out here runs out there.
const EXPRESSION_BUDGET: u64 = 1_000_000;
const OBJECT_BUDGET: u64 = 10_000_000;
/// A step costs this much work; a byte or a comparison costs one.
pub(super) const STEP: u64 = 10;
pub(super) const MOST_WORK: u64 = OBJECT_BUDGET * STEP;
/// Keeps variables that use variables within the stack.
pub(super) const MAX_DEPTH: usize = 400;
/// The search for an expression's causes evaluates each part once more for each part around it.
const SEARCH_BUDGET: u64 = 4 * EXPRESSION_BUDGET;

#[derive(Clone, Copy, Debug)]
pub struct Stop<'a> {
    pub halt: Halt<'a>,
    pub origin: Origin,
}

pub type Outcome<'a> = Result<Value<'a>, Stop<'a>>;

impl<'a> Halt<'a> {
    pub(super) fn at(self, origin: Origin) -> Stop<'a> {
        Stop { halt: self, origin }
    }
}

/// What a library function may use: memory, and the budget that pays for it.
pub struct Runtime<'a> {
    pub arena: &'a Bump,
    pub work: u64,
    limit: u64,
}

impl<'a> Runtime<'a> {
    pub fn new(arena: &'a Bump) -> Self {
        Self { arena, work: 0, limit: 0 }
    }

    pub fn charge(&mut self, work: usize) -> Result<(), Halt<'a>> {
        self.work = self.work.saturating_add(work as u64);
        if self.work > self.limit { Err(Halt::Budget) } else { Ok(()) }
    }

    pub fn string(&mut self, text: &str) -> Result<Data<'a>, Halt<'a>> {
        self.charge(text.len())?;
        Ok(Data::String(self.arena.alloc_str(text)))
    }

    pub fn list<T: Into<Value<'a>>>(&mut self, items: impl IntoIterator<Item = T>) -> Result<Data<'a>, Halt<'a>> {
        let mut list = ArenaVec::new_in(self.arena);
        for item in items {
            self.charge(4)?;
            list.push(item.into());
        }
        Ok(Data::List(list.into_bump_slice(), ListKind::Ordered))
    }

    pub fn optional(&self, value: Option<impl Into<Value<'a>>>) -> Data<'a> {
        Data::Optional(value.map(|value| &*self.arena.alloc(value.into())))
    }
}

/// Evaluates expressions against one object, within one budget.
pub struct Evaluator<'a> {
    pub(super) runtime: Runtime<'a>,
    pub(super) locals: ArenaVec<'a, Value<'a>>,
    inputs: &'a [Value<'a>],
    pub(super) variables: &'a [Program],
    evaluated: &'a mut [Option<Outcome<'a>>],
    pub(super) depth: usize,
    /// The work of all searches for causes, which is counted apart from that of the verdicts.
    pub(super) searched: u64,
}

impl<'a> Evaluator<'a> {
    /// `variables` are evaluated when first read, and at most once.
    pub fn new(arena: &'a Bump, variables: &'a [Program]) -> Self {
        Self {
            runtime: Runtime::new(arena),
            locals: ArenaVec::new_in(arena),
            inputs: &[],
            variables,
            evaluated: arena.alloc_slice_fill_copy(variables.len(), None),
            depth: 0,
            searched: 0,
        }
    }

    /// A copy for a search for causes, with the same inputs and the variables that are known so far.
    pub(super) fn fork(&self) -> Self {
        let (arena, limit) = (self.runtime.arena, MOST_WORK.min(self.searched + SEARCH_BUDGET * STEP));
        Self {
            runtime: Runtime { arena, work: self.searched + self.evaluated.len() as u64, limit },
            locals: ArenaVec::new_in(arena),
            evaluated: arena.alloc_slice_copy(self.evaluated),
            ..*self
        }
    }

    /// `inputs` are in the order of the scope that the program was parsed in.
    pub fn run(&mut self, program: &'a Program, inputs: &'a [Value<'a>]) -> Outcome<'a> {
        self.inputs = inputs;
        self.evaluate_alone(program)
    }

    /// Runs an expression that must give true or false, and returns that with the place that decided it.
    pub fn test(&mut self, program: &'a Program, inputs: &'a [Value<'a>]) -> Result<(bool, Origin), Stop<'a>> {
        self.run(program, inputs).and_then(truth)
    }

    /// Runs a `messageExpression`. As on the server, one that fails or gives no single line of text is passed over.
    pub fn message(&mut self, program: &'a Program, inputs: &'a [Value<'a>]) -> Option<&'a str> {
        const LONGEST: usize = 5 * 1024;
        let text = self.run(program, inputs).ok()?.as_str()?.trim();
        (!text.is_empty() && text.len() <= LONGEST && !text.contains('\n')).then_some(text)
    }

    /// Whether the budget for the whole object is used up.
    pub fn is_spent(&self) -> bool {
        self.runtime.work > MOST_WORK
    }

    fn evaluate_alone(&mut self, program: &'a Program) -> Outcome<'a> {
        if self.depth + program.root.depth > MAX_DEPTH {
            return Err(Halt::Unknown(Unseen::Nesting).at(Origin::NONE));
        }
        let (started, outer_limit) = (self.runtime.work, self.runtime.limit);
        let outer_locals = std::mem::replace(&mut self.locals, ArenaVec::new_in(self.runtime.arena));
        self.runtime.limit = MOST_WORK.min(started.saturating_add(EXPRESSION_BUDGET * STEP));
        self.depth += program.root.depth;
        let outcome = self.evaluate(&program.root);
        self.depth -= program.root.depth;
        self.runtime.limit = MOST_WORK.min(outer_limit.saturating_add(self.runtime.work - started));
        self.locals = outer_locals;
        outcome
    }

    pub(super) fn evaluate(&mut self, expr: &'a Expr) -> Outcome<'a> {
        let constant = match &expr.kind {
            Kind::Null => Data::Null,
            Kind::Bool(value) => Data::Bool(*value),
            Kind::Int(value) => Data::Int(*value),
            Kind::Uint(value) => Data::Uint(*value),
            Kind::Double(value) => Data::Double(*value),
            Kind::String(text) => Data::String(text),
            Kind::Bytes(bytes) => Data::Bytes(bytes),
            Kind::Pattern(pattern) => Data::Pattern(pattern),
            Kind::Type(name) => Data::Type(name),
            Kind::Input(slot) => return known(self.inputs[*slot]),
            Kind::Local(slot) => return known(self.locals[*slot]),
            Kind::Variable(slot) => return self.variable(*slot),
            Kind::Select(target, field, access) => return self.select(target, field, *access),
            Kind::Index(operands, access) => return self.index(operands, *access),
            Kind::Call(function, args) => return self.call(function, args),
            Kind::And(operands) => return self.logic(operands, false),
            Kind::Or(operands) => return self.logic(operands, true),
            Kind::Conditional(operands) => return self.conditional(operands),
            Kind::Fallback { operands, unwrap } => return self.fallback(operands, *unwrap),
            Kind::List(items) => return self.list(items),
            Kind::Map(entries) => return self.map(entries),
            Kind::Loop(each) => return self.repeat(each),
        };
        Ok(constant.into())
    }

    fn variable(&mut self, slot: usize) -> Outcome<'a> {
        if let Some(outcome) = self.evaluated[slot] {
            return outcome;
        }
        let outcome = self.evaluate_alone(&self.variables[slot]);
        self.evaluated[slot] = Some(outcome);
        outcome
    }

    fn select(&mut self, target: &'a Expr, field: &'a FieldName, access: Access) -> Outcome<'a> {
        let target = self.evaluate(target)?;
        self.member(target, access, Halt::NoSuchKey(&field.written), |holder| match holder {
            Data::Map(entries, MapKind::Object) => find(entries, Data::String(field.in_object())),
            Data::Map(entries, MapKind::Map) => find(entries, Data::String(&field.written)),
            Data::List(..) => Err(Halt::MISMATCH),
            _ => Ok(None),
        })
    }

    fn index(&mut self, [target, key]: &'a [Expr; 2], access: Access) -> Outcome<'a> {
        let (target, key) = (self.evaluate(target)?, self.evaluate(key)?);
        let missing = match key.data {
            Data::String(name) if key.origin == Origin::NONE => Halt::NoSuchKey(name),
            Data::String(_) => Halt::Failed("it reads a key that is not set"),
            _ => Halt::Failed("it reads an item that is not there"),
        };
        self.member(target, access, missing, |holder| match holder {
            Data::Map(entries, _) => find(entries, key.data),
            Data::List(items, _) => {
                let position = match key.data {
                    Data::Int(position) => usize::try_from(position).ok(),
                    Data::Uint(position) => usize::try_from(position).ok(),
                    Data::Double(position) if position.fract() == 0.0 => usize::try_from(position as i64).ok(),
                    _ => return Err(Halt::MISMATCH),
                };
                match position.and_then(|position| items.get(position)) {
                    Some(item) => Ok(Some(*item)),
                    None => holder.complete().map(|_| None),
                }
            }
            _ => Ok(None),
        })
    }

    /// What fields and indexes share: an optional target makes the result optional.
    fn member(
        &mut self,
        target: Value<'a>,
        access: Access,
        missing: Halt<'a>,
        look_up: impl FnOnce(Data<'a>) -> Result<Option<Value<'a>>, Halt<'a>>,
    ) -> Outcome<'a> {
        self.runtime.work += STEP;
        let (holder, optional) = match target.data {
            Data::Optional(inner) => (inner.map_or(Data::Null, |inner| inner.data), true),
            data => (data, access == Access::Optional),
        };
        let found = look_up(holder).map_err(|halt| halt.at(target.origin))?;
        // What the cluster assigns is certain to be there. A placeholder may turn out to be null.
        let is_there = access == Access::Test && found.is_some_and(|found| found.data.gap() == Some(Unseen::Assigned));
        let found = if is_there { found } else { found.map(known).transpose()? };
        let origin = found.map_or(target.origin.key(), |found| found.origin.or(target.origin));
        match found {
            _ if access == Access::Test => Ok(Data::Bool(found.is_some()).at(origin)),
            _ if optional => Ok(self.runtime.optional(found).at(origin)),
            Some(found) => Ok(found.data.at(origin)),
            None => Err(missing.at(origin)),
        }
    }

    fn call(&mut self, function: &Function, args: &'a [Expr]) -> Outcome<'a> {
        let (mut values, mut origin) = ([Data::Null; 4], Origin::NONE);
        let mut failure: Option<Stop<'a>> = None;
        for (slot, arg) in values.iter_mut().zip(args) {
            match self.evaluate(arg) {
                Ok(value) => (*slot, origin) = (value.data, origin.or(value.origin)),
                Err(stop) => failure = Some(failure.map_or(stop, |earlier| earlier.or(stop))),
            }
        }
        if let Some(stop) = failure {
            return Err(stop);
        }
        let values = &values[..args.len()];
        match self.runtime.charge(STEP as usize).and_then(|()| (function.run)(&mut self.runtime, values)) {
            Ok(data) => known(data.at(origin)),
            // A function may trip over an unknown item, which is no fault of the manifest.
            Err(halt) => Err(values.iter().find_map(|value| value.complete().err()).unwrap_or(halt).at(origin)),
        }
    }

    fn logic(&mut self, operands: &'a [Expr], decisive: bool) -> Outcome<'a> {
        let (mut origin, mut failure) = (Origin::NONE, None::<Stop<'a>>);
        for operand in operands {
            match self.evaluate(operand).and_then(truth) {
                Ok((value, at)) if value == decisive => return Ok(Data::Bool(value).at(at.or(origin))),
                // A field that is set says more than one that is missing.
                Ok((_, at)) if at.is_key() && !origin.is_key() => origin = origin.or(at),
                Ok((_, at)) => origin = at.or(origin),
                Err(stop) if stop.halt == Halt::Budget => return Err(stop),
                Err(stop) => failure = Some(failure.map_or(stop, |earlier| earlier.or(stop))),
            }
        }
        failure.map_or(Ok(Data::Bool(!decisive).at(origin)), Err)
    }

    fn conditional(&mut self, [condition, then, otherwise]: &'a [Expr; 3]) -> Outcome<'a> {
        let (holds, origin) = self.evaluate(condition).and_then(truth)?;
        let value = self.evaluate(if holds { then } else { otherwise })?;
        Ok(value.data.at(value.origin.or(origin)))
    }

    fn fallback(&mut self, [first, second]: &'a [Expr; 2], unwrap: bool) -> Outcome<'a> {
        let first = self.evaluate(first)?;
        match first.data {
            Data::Optional(Some(inner)) if unwrap => known(inner.data.at(inner.origin.or(first.origin))),
            Data::Optional(Some(_)) => Ok(first),
            Data::Optional(None) => self.evaluate(second).map(|value| value.data.at(value.origin.or(first.origin))),
            _ => Err(Halt::MISMATCH.at(first.origin)),
        }
    }

    /// An item of a list or map literal; with `?`, an optional that may leave it out.
    fn item(&mut self, expr: &'a Expr, access: Access) -> Result<Option<Value<'a>>, Stop<'a>> {
        self.runtime.work += 1;
        let value = self.evaluate(expr)?;
        match value.data {
            _ if access == Access::Plain => Ok(Some(value)),
            Data::Optional(inner) => Ok(inner.copied()),
            _ => Err(Halt::MISMATCH.at(value.origin)),
        }
    }

    fn list(&mut self, items: &'a [(Expr, Access)]) -> Outcome<'a> {
        let mut list = ArenaVec::with_capacity_in(items.len(), self.runtime.arena);
        for (item, access) in items {
            list.extend(self.item(item, *access)?);
        }
        let origin = list.iter().fold(Origin::NONE, |origin, item| origin.or(item.origin));
        Ok(Data::List(list.into_bump_slice(), ListKind::Ordered).at(origin))
    }

    fn map(&mut self, entries: &'a [(Expr, Expr, Access)]) -> Outcome<'a> {
        let mut map = ArenaVec::with_capacity_in(entries.len(), self.runtime.arena);
        for (key, value, access) in entries {
            let key = self.evaluate(key)?;
            map.extend(self.item(value, *access)?.map(|value| (key, value)));
        }
        // A look-up takes the first match, and of two equal keys the later must win.
        map.reverse();
        Ok(Data::Map(map.into_bump_slice(), MapKind::Map).into())
    }
}

impl Stop<'_> {
    /// Of two reasons to stop, the one to report: what is unknown might have made the error harmless.
    pub(super) fn or(self, later: Self) -> Self {
        match (self.halt, later.halt) {
            (Halt::Budget, _) => self,
            (Halt::Unknown(a), Halt::Unknown(b)) if a >= b => self,
            (_, Halt::Unknown(_) | Halt::Budget) => later,
            _ => self,
        }
    }
}

fn known(value: Value<'_>) -> Outcome<'_> {
    match value.data {
        Data::Unknown(gap) => Err(Halt::Unknown(gap).at(value.origin)),
        _ => Ok(value),
    }
}

pub(super) fn truth(value: Value<'_>) -> Result<(bool, Origin), Stop<'_>> {
    match value.data {
        Data::Bool(holds) => Ok((holds, value.origin)),
        _ => Err(Halt::Failed("it gives something other than true or false").at(value.origin)),
    }
}
