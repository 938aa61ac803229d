//! Reads into values, and records which of them were read.

use smol_str::SmolStr;

use super::{Machine, Scope};
use crate::{
    diagnostic::Quoted,
    template::{
        fault::{Cause, Fault, Outcome},
        trace::{Step, Trace, Traits},
        tree::{Base, Term},
        value::{Data, Value},
    },
};

impl Machine {
    pub(super) fn field(&mut self, holder: &Value, name: &SmolStr, args: &[Value]) -> Outcome<Value> {
        let is_astray = || holder.trace.traits.has_any(Traits::VALUES) && self.mode.top_keys.contains(&name.as_str());
        match &holder.data {
            Data::Absent => Ok(self.missing(holder, name, Data::Absent)),
            Data::Unknown(_) => Ok(holder.clone()),
            Data::Map(_) if !args.is_empty() => {
                Err(Fault::new(Cause::Text, format!("{} is no function, so it takes no arguments", Quoted(name))))
            }
            Data::Map(map) => Ok(match map.get(name) {
                Some(value) => self.found(holder, value),
                None if name == "AsMap" => holder.clone(),
                None if is_astray() => Value::from(Data::Nil).with(Traits::ASTRAY),
                None => self.entry(holder, name),
            }),
            Data::Object(_) if args.iter().any(Value::is_unknown) => Ok(Value::unknown(false)),
            Data::Object(object) => {
                let traits = args.iter().fold(holder.trace.traits, |all, arg| all | arg.trace.traits.as_choice());
                let member = object.member(name, args).map(|value| value.map(|value| value.with(traits)));
                member.unwrap_or_else(|| Err(Fault::new(Cause::Text, format!("this has no {}", Quoted(name)))))
            }
            _ if is_astray() || holder.trace.traits.has_any(Traits::ASTRAY) => {
                let fault =
                    Fault::new(Cause::Context, "`.` is one of the values here, as it is inside `with` and `range`");
                Err(fault.with_help(Some("write `$` for the top, as in `$.Values` or `include \"name\" $`".into())))
            }
            _ => Err(Fault::operand(holder.trace, format!("{} is asked of {}", Quoted(name), holder.noun()))),
        }
    }

    /// The value of a key in a map.
    pub(in crate::template) fn entry(&mut self, holder: &Value, key: &SmolStr) -> Value {
        match holder.as_map().map(|map| (map.get(key), map.holds_strings())) {
            Some((Some(value), _)) => self.found(holder, value),
            Some((None, true)) => self.missing(holder, key, "".into()),
            _ => self.missing(holder, key, Data::Nil),
        }
    }

    fn found(&mut self, holder: &Value, value: Value) -> Value {
        self.origins.entry_mut(value.trace.origin).into_iter().for_each(|entry| entry.is_read = true);
        value.with(holder.trace.traits & Traits::ASSUMED)
    }

    fn missing(&mut self, holder: &Value, key: &SmolStr, data: Data) -> Value {
        let mut traits = holder.trace.traits.without(Traits::STAND_IN | Traits::RESPELT);
        if self.mode.is_lenient && traits.has_any(Traits::VALUES) {
            traits |= Traits::UNSET;
        }
        Value {
            data,
            trace: Trace { origin: self.origins.absent(holder.trace.origin, Step::Key(key.clone())), traits },
        }
    }

    /// `None` for a base that has to be run.
    #[inline]
    pub(super) fn plain(&mut self, base: &Base, scope: &Scope<'_>) -> Option<Value> {
        match base {
            Base::Dot => Some(scope.dot.clone()),
            Base::Variable(slot) => Some(self.variable(*slot, scope)),
            Base::Constant(value) => Some(value.clone()),
            Base::Function(_) | Base::Group(_) => None,
        }
    }

    /// The value of a term that calls nothing, where any value has any field.
    pub fn peek(&mut self, term: &Term, scope: &Scope<'_>) -> Option<Value> {
        let start = match &term.base {
            Base::Group(pipeline) => match &pipeline.commands[..] {
                [only] if only.args.is_empty() => self.peek(&only.head, scope)?,
                // An absent map is often replaced by an empty one, so that its keys can be asked for.
                [only] if only.function() == Some("default") => self.peek(only.args.last()?, scope)?,
                [first, last] if last.function() == Some("default") => self.peek(&first.head, scope)?,
                _ => return None,
            },
            other => self.plain(other, scope)?,
        };
        Some(term.fields.iter().fold(start, |holder, name| self.entry(&holder, name)))
    }

    /// The trace of a text that is made from all of a value.
    pub(in crate::template) fn consume(&mut self, value: &Value, depth: usize) -> Outcome<Trace> {
        self.budget.descend(depth)?;
        if let Some(entry) = self.origins.entry_mut(value.trace.origin).filter(|_| value.as_str().is_none()) {
            entry.is_consumed = true;
        }
        let mut trace = value.trace;
        let mut add = |machine: &mut Machine, inner: &Value| {
            let inner = machine.consume(inner, depth + 1)?;
            trace = machine.origins.join(trace, inner);
            Outcome::Ok(())
        };
        match &value.data {
            Data::List(items) => items.0.iter().try_for_each(|item| add(self, item))?,
            Data::Map(map) => map.view().values().try_for_each(|item| add(self, item))?,
            Data::Traced(text) => {
                text.marks.iter().try_for_each(|it| {
                    add(self, &Value::default().traced(Trace { traits: Traits::NONE, ..it.trace }))
                })?;
            }
            _ => {}
        }
        Ok(trace)
    }
}
