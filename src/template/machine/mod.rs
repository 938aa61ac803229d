//! Runs templates. This file holds the state of a run.

mod excuses;
mod expressions;
mod includes;
mod lookup;
mod reuse;
mod statements;

use std::{cell::RefCell, rc::Rc};

pub use excuses::{Excuse, Excuses};
use reuse::{Change, Reuse};
use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use super::{
    budget::Budget,
    fault::{Cause, Fault, Outcome},
    text::Text,
    trace::{Origins, Trace, Traits},
    tree::{Action, Branch, Definition, Script},
    value::{Data, Map, Value},
};
use crate::source::Place;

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
    /// The action has printed a value that is false or empty.
    fn printed_nothing(&mut self, action: &Action, scope: &Scope<'_>, machine: &mut Machine);
}

pub struct Machine {
    pub mode: Mode,
    pub budget: Budget,
    pub origins: Origins,
    pub observer: Option<Rc<RefCell<dyn Observer>>>,
    pub excuses: Excuses,
    /// The calls of functions that we lack.
    pub lacking: Vec<(Option<Place>, &'static str)>,
    definitions: FxHashMap<SmolStr, Definition>,
    /// The strings that `tpl` has been given, and those that it is running.
    parsed: FxHashMap<String, Rc<Script>>,
    inline: Vec<Rc<Script>>,
    /// Each change to a map, with what it replaced.
    journal: Vec<(Map, SmolStr, Option<Value>)>,
    reuse: Reuse,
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
            excuses: Excuses::default(),
            lacking: Vec::new(),
            definitions: FxHashMap::default(),
            parsed: FxHashMap::default(),
            inline: Vec::new(),
            journal: Vec::new(),
            reuse: Reuse::default(),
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
        self.reuse.path = self.reuse.is_on().then_some(0);
        let capacity = script.source.text.len();
        let mut out = Text { text: String::with_capacity(capacity), marks: Vec::with_capacity(capacity / 24) };
        self.body(script, 0, None, data, &mut out)?;
        out.remove_all(NO_VALUE);
        Ok(out)
    }

    /// Sets or removes a key, in a way that can be undone.
    pub fn put(&mut self, map: &Map, key: SmolStr, value: Option<Value>) {
        if self.reuse.is_on() {
            let upsets = map.upset_by(&key, value.is_some());
            let change = Change { map: map.clone(), key: key.clone(), value: value.clone(), upsets };
            self.reuse.note_change(self.journal.len(), change);
        }
        let old = map.put(key.clone(), value);
        self.journal.push((map.clone(), key, old));
    }

    pub fn changes(&self) -> usize {
        self.journal.len()
    }

    pub fn undo_to(&mut self, changes: usize) {
        self.reuse.undo_to(changes);
        self.journal.drain(changes..).rev().for_each(|(map, key, old)| _ = map.put(key, old));
    }

    fn variable(&mut self, slot: usize, scope: &Scope<'_>) -> Value {
        self.reuse.variables.read(slot);
        self.variables[scope.base + slot].clone()
    }

    fn assign(&mut self, slot: usize, value: Value, scope: &Scope<'_>) {
        self.reuse.variables.write(slot);
        self.variables[scope.base + slot] = value;
    }

    /// Goes on past a fault that a real deployment need not have.
    fn excuse(&mut self, fault: Box<Fault>) -> Outcome<Value> {
        let is_doubtful = fault.trace.traits.has_any(Traits::DOUBTFUL) || self.excuses.has_fail();
        if self.mode.is_checking && fault.cause == Cause::Operand && is_doubtful {
            if fault.trace.traits.has_any(Traits::STAND_IN) {
                self.excuses.push(Excuse::Misfit);
            }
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
}
