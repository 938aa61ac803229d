//! Repeats what an action or a branch did in an earlier run, if nothing that it read has changed since.
//!
//! A site is one node, reached by one chain of calls and rounds. It is met at most once in a run, so the maps that it
//! made can be handed out again: all changes to them were undone, and are made anew.

use std::{mem, rc::Rc};

use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use super::{Excuse, Machine, Scope, statements::Flow};
use crate::template::{
    fault::Outcome,
    reads::{Read, Reads, mix},
    text::Text,
    trace::Traits,
    tree::Node,
    value::{Map, Value},
};

const MOST_SITES: usize = 50_000;
const MOST_RECORDS_OF_A_SITE: usize = 4;
const MOST_BYTES: usize = 64 << 20;
/// What an action includes gets sites of its own once the action has had to run this often.
const RUNS_BEFORE_LOOKING_INSIDE: u32 = 3;

#[derive(Default)]
pub struct Reuse {
    /// A digest of the way to what is running. `None` where there are no sites.
    pub(super) path: Option<u64>,
    pub(super) variables: VariableUse,
    /// The length of the journal in the state that all runs start from. `None` if nothing is reused.
    start: Option<usize>,
    /// A digest of what objects answer from.
    world: u64,
    /// Those since that state which later nodes may see.
    changes: Vec<(usize, Change)>,
    sites: FxHashMap<u64, Site>,
    /// What `dict` was last given at a path, and the map that it made.
    dicts: FxHashMap<u64, (Vec<Value>, Value)>,
    bytes: usize,
}

/// A bit for each variable of the running template.
#[derive(Clone, Copy, Default)]
pub(super) struct VariableUse {
    /// Before any write.
    read: u128,
    written: u128,
}

impl VariableUse {
    pub const MOST: usize = 128;

    pub fn read(&mut self, slot: usize) {
        self.read |= 1 << (slot % Self::MOST) & !self.written;
    }

    pub fn write(&mut self, slot: usize) {
        self.written |= 1 << (slot % Self::MOST);
    }

    fn add(&mut self, later: VariableUse) {
        self.read |= later.read & !self.written;
        self.written |= later.written;
    }
}

fn slots(mut bits: u128) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let slot = (bits != 0).then(|| bits.trailing_zeros() as usize)?;
        bits &= bits - 1;
        Some(slot)
    })
}

#[derive(Clone)]
pub(super) struct Change {
    pub map: Map,
    pub key: SmolStr,
    pub value: Option<Value>,
    /// The reads that it gives another answer.
    pub upsets: [Read; 3],
}

impl Change {
    fn is(&self, other: &Change) -> bool {
        let is_same_value = match (&self.value, &other.value) {
            (Some(own), Some(other)) => own.is(other),
            (own, other) => own.is_none() && other.is_none(),
        };
        self.map.id() == other.map.id() && self.key == other.key && self.upsets == other.upsets && is_same_value
    }
}

#[derive(Default)]
struct Site {
    /// The one that was used last comes first.
    records: Vec<Rc<Record>>,
    runs: u32,
    runs_since_reuse: u32,
}

/// The state of the machine that a node depends on, beside values.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Setting {
    control: Option<Traits>,
    fills_unset: bool,
    has_refused: bool,
    world: u64,
}

struct Record {
    setting: Setting,
    dot: Value,
    reads: Reads,
    changes_seen: Vec<Change>,
    variables: VariableUse,
    variables_read: Vec<Value>,
    variables_written: Vec<Value>,
    changes_made: Vec<Change>,
    excuses: Vec<Excuse>,
    choices: Traits,
    steps: usize,
    output: Text,
}

fn seen<'c>(changes: &'c [(usize, Change)], reads: &'c Reads) -> impl Iterator<Item = &'c Change> {
    changes.iter().map(|(_, change)| change).filter(|change| change.upsets.iter().any(|read| reads.may_hold(*read)))
}

impl Reuse {
    pub(super) fn is_on(&self) -> bool {
        self.start.is_some()
    }

    /// Sets the next round or call apart from the last one.
    pub(super) fn advance(&mut self) {
        self.path = self.path.map(|path| mix(path, 1));
    }

    pub(super) fn note_change(&mut self, position: usize, change: Change) {
        self.changes.push((position, change));
    }

    pub(super) fn undo_to(&mut self, position: usize) {
        if self.start.is_some_and(|start| position < start) {
            *self = Reuse::default();
        }
        self.changes.truncate(self.changes.partition_point(|(at, _)| *at < position));
    }
}

impl Machine {
    /// From now on a run repeats the parts of earlier ones that still hold, and the observer does not hear of those
    /// again. Each run must be undone before the next, and maps may change only through [`Machine::put`].
    pub fn start_reusing(&mut self) {
        self.reuse = Reuse { start: Some(self.changes()), ..Reuse::default() };
    }

    pub fn stop_reusing(&mut self) -> Reuse {
        mem::take(&mut self.reuse)
    }

    /// All that has run since it stopped must be undone before the next run.
    pub fn resume_reusing(&mut self, reuse: Reuse) {
        self.reuse = reuse;
    }

    /// Runs share nothing unless they have the same digest of what their objects answer from.
    pub fn set_world(&mut self, digest: u64) {
        self.reuse.world = digest;
    }

    /// The map that the same arguments gave here before, so that a template which is given it can be reused.
    pub(in crate::template) fn steady_dict(
        &mut self,
        args: &[Value],
        make: fn(&mut Machine, &[Value]) -> Outcome<Value>,
    ) -> Outcome<Value> {
        self.reuse.advance();
        let has_plain_keys = || args.iter().step_by(2).all(|key| key.as_str().is_some());
        let path = self.reuse.path.filter(|_| self.reuse.dicts.len() < MOST_SITES && has_plain_keys());
        let Some(path) = path else { return make(self, args) };
        if let Some((earlier, map)) = self.reuse.dicts.get(&path)
            && earlier.len() == args.len()
            && earlier.iter().zip(args).all(|(a, b)| a.is(b))
        {
            return Ok(map.clone());
        }
        make(self, args).inspect(|map| _ = self.reuse.dicts.insert(path, (args.to_vec(), map.clone())))
    }

    pub(super) fn reuse_or_run(&mut self, path: u64, node: &Node, scope: &Scope<'_>, out: &mut Text) -> Outcome<Flow> {
        let key = mix(path, std::ptr::from_ref(node) as u64);
        let setting = Setting {
            control: self.control,
            fills_unset: self.mode.fills_unset,
            has_refused: self.excuses.has_fail(),
            world: self.reuse.world,
        };
        let Reuse { sites, changes, bytes, .. } = &mut self.reuse;
        if sites.len() >= MOST_SITES && !sites.contains_key(&key) {
            self.reuse.path = None;
            let flow = self.node(node, scope, out);
            self.reuse.path = Some(path);
            return flow;
        }
        let (site, variables) = (sites.entry(key).or_default(), &self.variables[scope.base..]);
        let holds = |record: &Rc<Record>| {
            let (mut now, mut then) = (seen(changes, &record.reads), record.changes_seen.iter());
            record.setting == setting
                && record.dot.is(scope.dot)
                && slots(record.variables.read).zip(&record.variables_read).all(|(slot, old)| old.is(&variables[slot]))
                && now.all(|change| then.next().is_some_and(|old| old.is(change)))
                && then.next().is_none()
        };
        if let Some(at) = site.records.iter().position(holds) {
            site.records[..=at].rotate_right(1);
            site.runs_since_reuse = 0;
            let record = site.records[0].clone();
            return self.repeat_record(&record, scope, out).map(|()| Flow::Next);
        }
        site.runs = site.runs.saturating_add(1);
        site.runs_since_reuse = site.runs_since_reuse.saturating_add(1);
        // A site whose records are of no use, as around a whole template, gets ever fewer.
        let is_recorded = site.runs_since_reuse.is_power_of_two() && *bytes < MOST_BYTES;
        let looks_inside = matches!(node, Node::Branch(_)) || site.runs > RUNS_BEFORE_LOOKING_INSIDE;
        self.reuse.path = looks_inside.then_some(key);
        let flow = if is_recorded { self.record(key, setting, node, scope, out) } else { self.node(node, scope, out) };
        self.reuse.path = Some(path);
        flow
    }

    fn record(&mut self, key: u64, setting: Setting, node: &Node, scope: &Scope<'_>, out: &mut Text) -> Outcome<Flow> {
        let before = self.variables[scope.base..].to_vec();
        let (first_map, first_change, first_excuse) =
            (Map::next_id(), self.reuse.changes.len(), self.excuses.all().len());
        let (length, marks, spent) = (out.text.len(), out.marks.len(), self.budget.spent());
        let (outer_reads, outer_use) = (Reads::take(), mem::take(&mut self.reuse.variables));
        let outer_choices = mem::take(&mut self.choices);

        let flow = self.node(node, scope, out);

        let (reads, variables) = (Reads::take(), mem::replace(&mut self.reuse.variables, outer_use));
        let choices = self.choices;
        [&outer_reads, &reads].into_iter().for_each(Reads::note);
        self.reuse.variables.add(variables);
        self.choices |= outer_choices;
        if !matches!(flow, Ok(Flow::Next)) {
            return flow;
        }
        let variables_written: Vec<_> =
            slots(variables.written).map(|slot| self.variables[scope.base + slot].clone()).collect();
        let changes = &mut self.reuse.changes;
        // Nothing can see the changes to maps that the node has made and not handed on.
        if variables_written.iter().all(|value| value.as_map().is_none() && value.as_list().is_none())
            && changes[first_change..].iter().all(|(_, change)| change.map.id() >= first_map)
        {
            changes.truncate(first_change);
        }
        let record = Record {
            setting,
            dot: scope.dot.clone(),
            changes_seen: seen(&changes[..first_change], &reads).cloned().collect(),
            reads,
            variables,
            variables_read: slots(variables.read).map(|slot| before[slot].clone()).collect(),
            variables_written,
            changes_made: changes[first_change..].iter().map(|(_, change)| change.clone()).collect(),
            excuses: self.excuses.all()[first_excuse..].to_vec(),
            choices,
            steps: self.budget.spent() - spent,
            output: out.tail(length, marks),
        };
        self.reuse.bytes += record.bytes();
        let records = &mut self.reuse.sites.entry(key).or_default().records;
        self.reuse.bytes -=
            records.drain(records.len().min(MOST_RECORDS_OF_A_SITE - 1)..).map(|it| it.bytes()).sum::<usize>();
        records.insert(0, Rc::new(record));
        flow
    }

    fn repeat_record(&mut self, record: &Record, scope: &Scope<'_>, out: &mut Text) -> Outcome<()> {
        record.reads.note();
        self.reuse.variables.add(record.variables);
        for (slot, value) in slots(record.variables.written).zip(&record.variables_written) {
            self.variables[scope.base + slot] = value.clone();
        }
        for Change { map, key, value, .. } in &record.changes_made {
            self.put(map, key.clone(), value.clone());
        }
        record.excuses.iter().for_each(|excuse| self.excuses.push(*excuse));
        self.choices |= record.choices;
        out.extend(&record.output);
        // The limits hold as if it had run.
        self.budget.spend(record.steps)
    }
}

impl Record {
    fn bytes(&self) -> usize {
        let values = self.variables_written.iter().map(|value| value.str().len()).sum::<usize>();
        let changes = size_of_val(&*self.changes_seen) + size_of_val(&*self.changes_made);
        size_of::<Record>() + self.output.text.len() + size_of_val(&*self.output.marks) + changes + values
    }
}
