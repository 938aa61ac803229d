//! Writes the output of a template's text, actions and branches.

use smol_str::SmolStr;

use super::{Machine, NO_VALUE, Scope, UNKNOWN, reuse::VariableUse};
use crate::{
    source::Span,
    template::{
        budget::Budget,
        fault::{Fault, Outcome},
        format,
        text::{Sort, Text},
        trace::{Trace, Traits},
        tree::{Action, Branch, Keyword, Node, Script},
        value::{Data, Value},
    },
};

#[derive(PartialEq, Eq)]
pub(super) enum Flow {
    Next,
    Break,
    Continue,
}

impl Machine {
    pub(super) fn body(
        &mut self,
        script: &Script,
        at: usize,
        source: Option<&Value>,
        data: &Value,
        out: &mut Text,
    ) -> Outcome<()> {
        let (body, base) = (&script.bodies[at], self.variables.len());
        let data = &if data.is_nil() { Value::from(Data::Absent).traced(data.trace) } else { data.clone() };
        self.budget.spend(body.slots)?;
        self.variables.push(data.clone());
        self.variables.resize(base + body.slots, Value::default());
        self.reuse.advance();
        let (path, callers) = (self.reuse.path, self.reuse.variables);
        // The output of `tpl` also depends on the string that it was given.
        self.reuse.path = path.filter(|_| source.is_none() && body.slots <= VariableUse::MOST);
        let flow = self.nodes(&body.nodes, &Scope { script, source, base, dot: data }, out);
        (self.reuse.path, self.reuse.variables) = (path, callers);
        self.variables.truncate(base);
        flow.map(|_| ())
    }

    fn nodes(&mut self, nodes: &[Node], scope: &Scope<'_>, out: &mut Text) -> Outcome<Flow> {
        self.budget.descend(self.depth)?;
        self.depth += 1;
        let mut flow = Ok(Flow::Next);
        for node in nodes {
            let written = out.text.len();
            flow = match (self.reuse.path, node) {
                (Some(path), Node::Action(_) | Node::Branch(_)) => self.reuse_or_run(path, node, scope, out),
                _ => self.node(node, scope, out),
            };
            flow = flow.and_then(|flow| {
                Budget::admit(out.text.len())?;
                self.budget.spend(4 + (out.text.len() - written) / 256).map(|()| flow)
            });
            if !matches!(flow, Ok(Flow::Next)) {
                break;
            }
        }
        self.depth -= 1;
        flow
    }

    pub(super) fn node(&mut self, node: &Node, scope: &Scope<'_>, out: &mut Text) -> Outcome<Flow> {
        match node {
            Node::Text(span) => match scope.source {
                Some(Value { data: Data::Traced(text), .. }) => out.append(text, span.range(), None),
                Some(source) => out.push(&source.str()[span.range()], Sort::Computed, None, source.trace),
                None => {
                    let (text, place) = (&scope.script.source.text[span.range()], scope.script.place(*span));
                    out.push(text, if place.is_some() { Sort::Literal } else { Sort::Computed }, place, Trace::NONE);
                }
            },
            Node::Action(action) => self.action(action, scope, out).map_err(|it| located(it, scope, action.span))?,
            Node::Branch(branch) => {
                return self.branch(branch, scope, out).map_err(|it| located(it, scope, branch.span));
            }
            Node::Break => return Ok(Flow::Break),
            Node::Continue => return Ok(Flow::Continue),
        }
        Ok(Flow::Next)
    }

    fn action(&mut self, action: &Action, scope: &Scope<'_>, out: &mut Text) -> Outcome<()> {
        let place = scope.script.place(action.span);
        let mut value = self.pipeline(&action.pipeline, scope)?;
        if let Some(name) = &action.callee {
            value = self.include(&name.as_str().into(), &value).map_err(|fault| fault.at(place))?;
        } else if !action.pipeline.targets.is_empty() {
            return Ok(());
        }
        if let Some(observer) = self.observer.clone().filter(|_| action.callee.is_none() && !value.is_true()) {
            observer.borrow_mut().printed_nothing(action, scope, self);
        }
        if let Some(source) = scope.source {
            value.trace = self.origins.join(value.trace, Trace { traits: Traits::NONE, ..source.trace });
        }
        let is_unset = value.trace.traits.has_any(Traits::UNSET);
        let is_blank = || value.is_nil() || matches!(value.as_str().map(str::trim), Some("" | NO_VALUE));
        let is_one_line = || !value.str().trim().contains('\n');
        let is_unknown = value.is_unknown() || is_unset && self.mode.fills_unset && is_one_line();
        if let Some(openings) = action.openings.as_ref().filter(|_| is_unknown || is_unset && is_blank()) {
            out.push("", Sort::Hole { openings: openings.clone(), shift: 0 }, place, value.trace);
        }
        match &value.data {
            _ if is_unknown && action.openings.is_some() => {}
            _ if is_unknown => out.push(UNKNOWN, Sort::Computed, place, value.trace),
            Data::Traced(text) => {
                self.budget.spend(text.marks.len())?;
                out.append(text, 0..text.text.len(), place);
            }
            Data::Str(text) => out.push(text, Sort::Computed, place, value.trace),
            Data::Nil | Data::Absent => out.push(NO_VALUE, Sort::Computed, place, value.trace),
            _ => {
                let trace = self.consume(&value, 0)?;
                out.push(&format::show(&value, &mut self.budget)?, Sort::Computed, place, trace);
            }
        }
        Ok(())
    }

    fn branch(&mut self, branch: &Branch, scope: &Scope<'_>, out: &mut Text) -> Outcome<Flow> {
        let observer = self.observer.clone();
        observer.iter().for_each(|observer| observer.borrow_mut().before(branch));
        // The observer must hear of all that a helper decides for this condition.
        let path = self.reuse.path.take();
        let value = self.pipeline(&branch.condition, scope);
        self.reuse.path = path;
        let mut value = value?;
        let rounds = if branch.keyword == Keyword::Range { Some(self.rounds(&mut value)?) } else { None };
        let arm = usize::from(rounds.as_ref().map_or_else(|| !value.is_true(), Vec::is_empty));
        observer.iter().for_each(|observer| observer.borrow_mut().decided(branch, arm, scope, self));

        let traits = value.trace.traits.as_choice();
        if (self.mode.is_lenient || traits.has_any(Traits::ASSUMED)) && !branch.arms[1 - arm].is_empty() {
            let hole = Sort::Hole { openings: branch.openings_of(1 - arm, scope.script), shift: 0 };
            out.push("", hole, None, Trace::of(traits | value.trace.traits & Traits::UNKNOWN));
        }
        self.choices |= traits;
        let outer = self.control;
        self.control = Some(outer.unwrap_or_default() | traits);
        let flow = match (arm, branch.keyword) {
            (0, Keyword::Range) => self.repeat(branch, rounds.unwrap_or_default(), scope, out),
            (0, Keyword::With) => self.nodes(&branch.arms[0], &Scope { dot: &value, ..*scope }, out),
            _ => self.nodes(&branch.arms[arm], scope, out),
        };
        self.control = outer;
        flow
    }

    /// The key and the value of each round of a `range`.
    fn rounds(&mut self, value: &mut Value) -> Outcome<Vec<(Value, Value)>> {
        if let Data::Object(object) = &value.data {
            *value = object.plain();
        }
        self.origins.entry_mut(value.trace.origin).into_iter().for_each(|entry| entry.is_consumed = true);
        let numbered = |(index, item)| (Data::Int(index).into(), item);
        let inherited = value.trace.traits.without(Traits::UNSET);
        let rounds: Vec<_> = match &value.data {
            Data::List(items) => (0..).zip(items.0.iter().cloned()).map(numbered).collect(),
            Data::Map(map) => {
                let key_of = |key: SmolStr, item: &Value| {
                    let is_made_up = item.trace.traits.has_any(Traits::STAND_IN);
                    Value::from(Data::Str(key)).traced(if is_made_up { item.trace } else { Trace::of(inherited) })
                };
                map.entries().into_iter().map(|(key, item)| (key_of(key, &item), item)).collect()
            }
            Data::Int(count) | Data::Int64(count) => {
                self.budget.spend(usize::try_from(*count).unwrap_or(0).saturating_mul(8))?;
                (0..*count).map(|index| numbered((index, Data::Int(index).into()))).collect()
            }
            Data::Nil | Data::Absent | Data::Unknown(_) => Vec::new(),
            _ => {
                let fault = Fault::operand(value.trace, format!("`range` cannot go through {}", value.noun()));
                self.excuse(fault).map(|_| Vec::new())?
            }
        };
        self.budget.spend(rounds.len())?;
        Ok(rounds)
    }

    fn repeat(
        &mut self,
        branch: &Branch,
        rounds: Vec<(Value, Value)>,
        scope: &Scope<'_>,
        out: &mut Text,
    ) -> Outcome<Flow> {
        for (key, item) in rounds {
            for (slot, value) in branch.condition.targets.iter().rev().zip([&item, &key]) {
                self.assign(*slot, value.clone(), scope);
            }
            self.reuse.advance();
            if self.nodes(&branch.arms[0], &Scope { dot: &item, ..*scope }, out)? == Flow::Break {
                break;
            }
        }
        Ok(Flow::Next)
    }
}

/// A fault that has no place yet, such as one in printing, gets that of its action or branch.
fn located(fault: Box<Fault>, scope: &Scope<'_>, span: Span) -> Box<Fault> {
    if fault.place.is_none() { fault.at(scope.script.place(span)) } else { fault }
}
