//! Runs templates.

use std::{cell::RefCell, mem, rc::Rc, sync::Arc};

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use smol_str::SmolStr;

use super::{
    budget::Budget,
    fault::{Cause, Fault, Outcome},
    format,
    functions::Function,
    parse::parse,
    text::{Sort, Text},
    trace::{Origins, Step, Trace, Traits},
    tree::{Action, Base, Branch, Command, Definition, Keyword, Node, Pipeline, Script, Term},
    value::{Data, Map, Value},
};
use crate::{
    diagnostic::{Quoted, nearest},
    source::{Place, Source},
};

/// What Go prints for a value that is not set. Helm takes it out of the finished text.
const NO_VALUE: &str = "<no value>";
/// Printed for a value that is not known.
pub(super) const UNKNOWN: &str = "unknown";

#[derive(Clone, Copy, Default)]
pub struct Mode {
    /// What only a deployment can tell is unknown. Otherwise it is as on a machine with no cluster.
    pub is_checking: bool,
    /// The user may yet supply what the values leave empty.
    pub is_lenient: bool,
    /// Such a value is printed as a word.
    pub fills_unset: bool,
    /// A part that cannot be read may define the templates that are missing.
    pub lacks_definitions: bool,
    /// The keys at the top of the data, which no value below it is expected to have.
    pub top_keys: &'static [&'static str],
}

/// Hears of each condition that is decided.
pub trait Observer {
    fn before(&mut self, branch: &Branch);
    /// `arm` is the one that is taken.
    fn decided(&mut self, branch: &Branch, arm: usize, scope: &Scope<'_>, machine: &mut Machine);
}

pub struct Machine {
    pub mode: Mode,
    pub budget: Budget,
    pub origins: Origins,
    pub observer: Option<Rc<RefCell<dyn Observer>>>,
    /// The calls of `fail` that were passed over, since a deployment may not come to them.
    pub refusals: Vec<Option<Place>>,
    /// The calls of functions that we lack.
    pub lacking: Vec<(Option<Place>, &'static str)>,
    definitions: FxHashMap<SmolStr, Definition>,
    /// The strings that `tpl` has been given, and those that it is running.
    parsed: FxHashMap<String, Rc<Script>>,
    inline: Vec<Rc<Script>>,
    /// Each change to a map, with what it replaced.
    journal: Vec<(Map, SmolStr, Option<Value>)>,
    variables: Vec<Value>,
    depth: usize,
    /// The traits of the conditions around the current action. `None` if there are none.
    control: Option<Traits>,
    /// Those of all conditions that the current template has decided.
    choices: Traits,
    /// Of the innermost call that is written in a file.
    pub(super) place: Option<Place>,
}

/// What an action can see.
#[derive(Clone, Copy)]
pub struct Scope<'s> {
    pub script: &'s Script,
    /// For `tpl`, the string that the script was parsed from.
    source: Option<&'s Value>,
    /// Where its variables start.
    base: usize,
    dot: &'s Value,
}

#[derive(PartialEq, Eq)]
enum Flow {
    Next,
    Break,
    Continue,
}

type Arguments = SmallVec<[Value; 4]>;

/// A map that holds itself would otherwise never be freed.
impl Drop for Machine {
    fn drop(&mut self) {
        self.undo_to(0);
    }
}

impl Machine {
    pub fn new(mode: Mode, budget: Budget) -> Machine {
        Machine {
            mode,
            budget,
            origins: Origins::default(),
            observer: None,
            refusals: Vec::new(),
            lacking: Vec::new(),
            definitions: FxHashMap::default(),
            parsed: FxHashMap::default(),
            inline: Vec::new(),
            journal: Vec::new(),
            variables: Vec::new(),
            depth: 0,
            control: None,
            choices: Traits::NONE,
            place: None,
        }
    }

    /// Its definitions replace earlier ones of their names.
    pub fn add(&mut self, name: &str, script: &Rc<Script>) {
        for (at, body) in script.bodies.iter().enumerate() {
            let name = if at == 0 { name.into() } else { body.name.clone() };
            if !body.is_blank || !self.definitions.contains_key(&name) {
                self.definitions.insert(name, (script.clone(), at));
            }
        }
    }

    pub fn run(&mut self, script: &Script, data: &Value) -> Outcome<Text> {
        (self.depth, self.control, self.place) = (0, None, None);
        self.variables.clear();
        self.inline.clear();
        let capacity = script.source.text.len();
        let mut out = Text { text: String::with_capacity(capacity), marks: Vec::with_capacity(capacity / 32) };
        self.body(script, 0, None, data, &mut out)?;
        out.remove_all(NO_VALUE);
        Ok(out)
    }

    /// Sets or removes a key, in a way that can be undone.
    pub fn put(&mut self, map: &Map, key: SmolStr, value: Option<Value>) {
        let old = map.put(key.clone(), value);
        self.journal.push((map.clone(), key, old));
    }

    pub fn changes(&self) -> usize {
        self.journal.len()
    }

    pub fn undo_to(&mut self, changes: usize) {
        self.journal.drain(changes..).rev().for_each(|(map, key, old)| _ = map.put(key, old));
    }

    fn body(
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
        let flow = self.nodes(&body.nodes, &Scope { script, source, base, dot: data }, out);
        self.variables.truncate(base);
        flow.map(|_| ())
    }

    fn nodes(&mut self, nodes: &[Node], scope: &Scope<'_>, out: &mut Text) -> Outcome<Flow> {
        self.budget.descend(self.depth)?;
        self.depth += 1;
        let mut flow = Ok(Flow::Next);
        for node in nodes {
            let written = out.text.len();
            flow = self.node(node, scope, out).and_then(|flow| {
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

    fn node(&mut self, node: &Node, scope: &Scope<'_>, out: &mut Text) -> Outcome<Flow> {
        match node {
            Node::Text(span) => match scope.source {
                Some(Value { data: Data::Traced(text), .. }) => out.append(text, span.range(), None),
                Some(source) => out.push(&source.str()[span.range()], Sort::Computed, None, source.trace),
                None => {
                    let (text, place) = (&scope.script.source.text[span.range()], scope.script.place(*span));
                    out.push(text, if place.is_some() { Sort::Literal } else { Sort::Computed }, place, Trace::NONE);
                }
            },
            Node::Action(action) => self.action(action, scope, out).map_err(|it| located(it, scope, action))?,
            Node::Branch(branch) => {
                let place = scope.script.place(branch.span);
                return self
                    .branch(branch, scope, out)
                    .map_err(|it| if it.place.is_none() { it.at(place) } else { it });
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
        let mut value = self.pipeline(&branch.condition, scope)?;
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
                self.variables[scope.base + slot] = value.clone();
            }
            if self.nodes(&branch.arms[0], &Scope { dot: &item, ..*scope }, out)? == Flow::Break {
                break;
            }
        }
        Ok(Flow::Next)
    }

    fn pipeline(&mut self, pipeline: &Pipeline, scope: &Scope<'_>) -> Outcome<Value> {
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
            self.variables[scope.base + slot] = value.clone().with(self.control.unwrap_or_default());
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
            Base::Dot => scope.dot.clone(),
            Base::Variable(slot) => self.variables[scope.base + slot].clone(),
            Base::Constant(value) => value.clone(),
            Base::Function(function) => self.call(function, &[], None, place(), scope)?,
            Base::Group(pipeline) => {
                self.depth += 1;
                let value = self.budget.descend(self.depth).and_then(|()| self.pipeline(pipeline, scope));
                self.depth -= 1;
                value?
            }
        };
        self.budget.spend(term.fields.len())?;
        for (count, name) in (1..).zip(&term.fields) {
            let args = if count == term.fields.len() { args } else { &[] };
            value = self.field(&value, name, args).or_else(|fault| self.excuse(fault.at(place())))?;
        }
        Ok(value)
    }

    fn field(&mut self, holder: &Value, name: &SmolStr, args: &[Value]) -> Outcome<Value> {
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
    pub(super) fn entry(&mut self, holder: &Value, key: &SmolStr) -> Value {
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

    /// The value of a term that calls nothing, where any value has any field.
    pub fn peek(&mut self, term: &Term, scope: &Scope<'_>) -> Option<Value> {
        let start = match &term.base {
            Base::Dot => scope.dot.clone(),
            Base::Variable(slot) => self.variables[scope.base + slot].clone(),
            Base::Constant(value) => value.clone(),
            Base::Group(pipeline) => match &pipeline.commands[..] {
                [only] if only.args.is_empty() => self.peek(&only.head, scope)?,
                // An absent map is often replaced by an empty one, so that its keys can be asked for.
                [only] if only.function() == Some("default") => self.peek(only.args.last()?, scope)?,
                [first, last] if last.function() == Some("default") => self.peek(&first.head, scope)?,
                _ => return None,
            },
            Base::Function(_) => return None,
        };
        Some(term.fields.iter().fold(start, |holder, name| self.entry(&holder, name)))
    }

    /// Goes on past a fault that a real deployment need not have.
    fn excuse(&mut self, fault: Box<Fault>) -> Outcome<Value> {
        let is_doubtful = fault.trace.traits.has_any(Traits::DOUBTFUL) || !self.refusals.is_empty();
        if self.mode.is_checking && fault.cause == Cause::Operand && is_doubtful {
            return Ok(Value::from(Data::Unknown(false)).traced(fault.trace).with(Traits::UNKNOWN));
        }
        Err(fault)
    }

    /// For `fail` and `required`, where `traits` are those of what it complains about.
    pub(super) fn refuse(&mut self, message: &Value, traits: Traits) -> Outcome<()> {
        let traits = traits | self.control.unwrap_or_default();
        let may_pass = self.mode.is_lenient && (self.control.is_some() || traits.has_any(Traits::VALUES));
        if self.mode.is_checking && (may_pass || traits.has_any(Traits::DOUBTFUL)) {
            return Ok(());
        }
        // A message that is put together may quote a value.
        let is_literal = message.trace.origin == Trace::NONE.origin && matches!(message.data, Data::Str(_));
        let words: Vec<&str> = message.str().split_whitespace().filter(|_| is_literal).collect();
        let said = if words.is_empty() { String::new() } else { format!(": {:.300}", words.join(" ")) };
        Err(Fault::new(Cause::Refusal, format!("the template refuses these values{said}")))
    }

    pub(super) fn include(&mut self, name: &Value, data: &Value) -> Outcome<Value> {
        let inline = self.inline.iter().rev().find_map(|script| {
            Some((script.clone(), 1 + script.bodies[1..].iter().rposition(|body| body.name == name.str())?))
        });
        match inline.or_else(|| self.definitions.get(name.str()).cloned()) {
            Some((script, at)) => {
                self.capture(&script, at, None, data).map(|it| it.with(name.trace.traits.as_choice()))
            }
            None if self.mode.lacks_definitions || name.is_unknown() => Ok(Value::unknown(false)),
            // A `fail` that was passed over may have stood in the way of this very call.
            None if name.str().is_empty() && !self.refusals.is_empty() => Ok(Value::unknown(false)),
            None if name.trace != Trace::NONE => Err(Fault::operand(name.trace, "no template has this name")),
            None => {
                let meant = nearest(name.str(), self.definitions.keys().map(SmolStr::as_str));
                let fault = Fault::new(Cause::Text, format!("no template is named {}", Quoted(name.str())));
                Err(fault.with_help(meant.map(|meant| format!("did you mean {}?", Quoted(meant)))))
            }
        }
    }

    pub(super) fn tpl(&mut self, source: &Value, data: &Value) -> Outcome<Value> {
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
        let (outer, mut out) = (mem::take(&mut self.choices), Text::default());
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

    /// The trace of a text that is made from all of a value.
    pub(super) fn consume(&mut self, value: &Value, depth: usize) -> Outcome<Trace> {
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

/// A fault that has no place yet, such as one in printing, gets that of its action.
fn located(fault: Box<Fault>, scope: &Scope<'_>, action: &Action) -> Box<Fault> {
    if fault.place.is_none() { fault.at(scope.script.place(action.span)) } else { fault }
}
