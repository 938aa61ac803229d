//! Runs one template from another, for `include`, `template` and `tpl`.

use std::{mem, rc::Rc, sync::Arc};

use smol_str::SmolStr;

use super::{Machine, NO_VALUE};
use crate::{
    diagnostic::{Quoted, nearest},
    source::Source,
    template::{
        fault::{Cause, Fault, Outcome},
        parse::parse,
        text::{Sort, Text},
        trace::{Trace, Traits},
        tree::Script,
        value::Value,
    },
};

impl Machine {
    pub(in crate::template) fn include(&mut self, name: &Value, data: &Value) -> Outcome<Value> {
        let inline = self.inline.iter().rev().find_map(|script| {
            Some((script.clone(), 1 + script.bodies[1..].iter().rposition(|body| body.name == name.str())?))
        });
        match inline.or_else(|| self.definitions.get(name.str()).cloned()) {
            Some((script, at)) => {
                self.capture(&script, at, None, data).map(|it| it.with(name.trace.traits.as_choice()))
            }
            None if self.mode.lacks_definitions || name.is_unknown() => Ok(Value::unknown(false)),
            // A `fail` that was passed over may have stood in the way of this very call.
            None if name.str().is_empty() && self.excuses.has_fail() => Ok(Value::unknown(false)),
            None if name.trace != Trace::NONE => Err(Fault::operand(name.trace, "no template has this name")),
            None => {
                let meant = nearest(name.str(), self.definitions.keys().map(SmolStr::as_str));
                let fault = Fault::new(Cause::Text, format!("no template is named {}", Quoted(name.str())));
                Err(fault.with_help(meant.map(|meant| format!("did you mean {}?", Quoted(meant)))))
            }
        }
    }

    pub(in crate::template) fn tpl(&mut self, source: &Value, data: &Value) -> Outcome<Value> {
        if !source.str().contains("{{") && !source.str().contains(NO_VALUE) {
            return Ok(source.clone());
        }
        self.budget.spend(source.str().len())?;
        let in_source = |mut fault: Box<Fault>| {
            if fault.cause == Cause::Text && fault.place.is_none() {
                fault.message = format!("in the text that `tpl` is given, {}", fault.message);
                (fault.cause, fault.trace) = (Cause::Operand, source.trace);
            }
            fault
        };
        let script = match self.parsed.get(source.str()) {
            Some(script) => script.clone(),
            None => Rc::new(parse(Arc::new(Source::new(source.str().into())), None).map_err(in_source)?),
        };
        self.parsed.entry(source.str().into()).or_insert_with(|| script.clone());
        self.inline.push(script.clone());
        let value = self.capture(&script, 0, Some(source), data);
        self.inline.pop();
        value.map_err(in_source)
    }

    fn capture(&mut self, script: &Script, at: usize, source: Option<&Value>, data: &Value) -> Outcome<Value> {
        let outer = mem::take(&mut self.choices);
        let mut out = Text { text: String::with_capacity(128), marks: Vec::with_capacity(8) };
        let ran = self.body(script, at, source, data, &mut out);
        let mut trace = Trace::of(self.choices | out.traits_in(out.whole()));
        self.choices |= outer;
        ran?;
        if source.is_some() {
            out.remove_all(NO_VALUE);
        }
        let holes = || out.marks.iter().filter(|mark| matches!(mark.sort, Sort::Hole { .. }));
        if out.text.trim().is_empty() && holes().next().is_some() {
            trace.traits |= holes().fold(Traits::UNSET, |all, hole| all | hole.trace.traits);
        }
        // The place for a single word is where it is used.
        if out.text.contains('\n') || out.text.contains(": ") {
            return Ok(Value::from(out).traced(trace));
        }
        let trace = out
            .marks
            .iter()
            .fold(trace, |all, mark| self.origins.join(all, Trace { origin: mark.trace.origin, traits: Traits::NONE }));
        Ok(Value::from(out.text).traced(trace))
    }
}
