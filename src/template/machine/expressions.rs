//! Works out the value of a pipeline.

use smallvec::SmallVec;

use super::{Machine, Scope};
use crate::{
    source::Place,
    template::{
        fault::{Cause, Fault, Outcome},
        functions::Function,
        trace::Traits,
        tree::{Base, Command, Pipeline, Term},
        value::{Data, Value},
    },
};

type Arguments = SmallVec<[Value; 4]>;

impl Machine {
    pub(super) fn pipeline(&mut self, pipeline: &Pipeline, scope: &Scope<'_>) -> Outcome<Value> {
        let mut piped = None;
        for command in &pipeline.commands {
            let mut value = self.command(command, piped.take(), scope)?;
            if matches!(value.data, Data::Nil) {
                value.data = Data::Absent;
            }
            piped = Some(value);
        }
        if pipeline.has_stray_target {
            return Err(Fault::new(Cause::Text, "this assigns with `=` to a variable that no `:=` has declared"));
        }
        let value = piped.unwrap_or_default();
        for slot in &pipeline.targets {
            self.assign(*slot, value.clone().with(self.control.unwrap_or_default()), scope);
        }
        Ok(value)
    }

    fn command(&mut self, command: &Command, piped: Option<Value>, scope: &Scope<'_>) -> Outcome<Value> {
        let Command { span, head, args } = command;
        let place = scope.script.place(*span);
        match head.base {
            Base::Function(function) if head.fields.is_empty() => self.call(function, args, piped, place, scope),
            Base::Constant(Value { data: Data::Absent, .. }) => {
                Err(Fault::new(Cause::Text, "`nil` can only be a function's argument").at(place))
            }
            _ if args.is_empty() && piped.is_none() => self.term(head, &[], scope),
            _ if head.fields.is_empty() => {
                Err(Fault::new(Cause::Text, "this is no function, so it takes no arguments").at(place))
            }
            _ => {
                let args = self.arguments(args, piped, scope)?;
                self.term(head, &args, scope)
            }
        }
    }

    fn arguments(&mut self, terms: &[Term], piped: Option<Value>, scope: &Scope<'_>) -> Outcome<Arguments> {
        let mut args = Arguments::new();
        for term in terms {
            args.push(self.term(term, &[], scope)?);
        }
        args.extend(piped);
        Ok(args)
    }

    fn call(
        &mut self,
        function: &'static Function,
        terms: &[Term],
        piped: Option<Value>,
        place: Option<Place>,
        scope: &Scope<'_>,
    ) -> Outcome<Value> {
        self.budget.spend(1 + terms.len())?;
        function.check_count(terms.len() + usize::from(piped.is_some())).map_err(|fault| fault.at(place))?;
        if let Some(decisive) = function.decisive_truth() {
            let (mut last, mut traits) = (Value::default(), Traits::NONE);
            for term in terms {
                last = self.term(term, &[], scope)?;
                if last.is_true() == decisive {
                    return Ok(last.with(traits));
                }
                traits |= last.trace.traits.as_choice();
            }
            return Ok(piped.unwrap_or(last).with(traits));
        }
        let args = self.arguments(terms, piped, scope)?;
        self.place = place.or(self.place);
        function.apply(self, &args).or_else(|fault| self.excuse(fault.at(place)))
    }

    /// `args` are for a method at its end.
    fn term(&mut self, term: &Term, args: &[Value], scope: &Scope<'_>) -> Outcome<Value> {
        let place = || scope.script.place(term.span);
        let mut value = match &term.base {
            Base::Function(function) => self.call(function, &[], None, place(), scope)?,
            Base::Group(pipeline) => {
                self.depth += 1;
                let value = self.budget.descend(self.depth).and_then(|()| self.pipeline(pipeline, scope));
                self.depth -= 1;
                value?
            }
            plain => self.plain(plain, scope).unwrap_or_default(),
        };
        self.budget.spend(term.fields.len())?;
        for (count, name) in (1..).zip(&term.fields) {
            let args = if count == term.fields.len() { args } else { &[] };
            value = self.field(&value, name, args).or_else(|fault| self.excuse(fault.at(place())))?;
        }
        Ok(value)
    }
}
