//! The objects of a build so far, and what is known to be missing from them.

use std::{path::PathBuf, sync::Arc};

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Attempt, Blocked};
use crate::{
    diagnostic::{Finding, Quoted},
    project::helm::ChartMap,
    project::kustomize::{
        Outcome, fault,
        fields::{Config, standard_config},
        objects::Object,
        spec::Var,
        types::Types,
    },
    source::{FileId, Place},
};

/// What a step that was not taken might have done.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    Nothing,
    /// Add objects.
    Supplies,
    /// Change the objects that are there.
    Changes,
    Both,
}

/// Something that a build needs and that cannot be had offline.
#[derive(Clone, Debug)]
pub struct Gap {
    pub place: Place,
    pub reason: String,
    pub reach: Reach,
    /// A chart took too long to render.
    pub is_hung: bool,
}

/// An entry that is meant to match objects, and that Kustomize passes over in silence if it matches none.
#[derive(Clone, Debug)]
pub struct Aim {
    pub place: Place,
    /// The warning, if it surely matched nothing in this build.
    pub miss: Option<Arc<Finding>>,
}

#[derive(Clone)]
pub struct RenderedChart {
    /// The chart's output, which the places of the chart's objects refer to.
    pub file: FileId,
    pub folder: PathBuf,
    pub map: Arc<ChartMap>,
    pub entry: Place,
}

#[derive(Clone, Default)]
pub struct Notes {
    pub findings: Vec<Finding>,
    pub gaps: Vec<Gap>,
    pub aims: Vec<Aim>,
    pub charts: Vec<RenderedChart>,
    pub read: Vec<FileId>,
    pub lossy: Vec<FileId>,
}

impl Notes {
    pub fn add(&mut self, other: &Notes) {
        self.findings.extend_from_slice(&other.findings);
        self.gaps.extend_from_slice(&other.gaps);
        self.aims.extend_from_slice(&other.aims);
        self.charts.extend_from_slice(&other.charts);
        self.read.extend_from_slice(&other.read);
        self.lossy.extend_from_slice(&other.lossy);
    }

    /// One entry may fail for each of many objects, and one base may be included many times.
    pub fn without_repeats(mut self) -> Notes {
        let (mut findings, mut gaps) = (FxHashSet::default(), FxHashSet::default());
        self.findings.retain(|finding| findings.insert((finding.place, finding.rule)));
        self.gaps.retain(|gap| gaps.insert(gap.place));
        for files in [&mut self.read, &mut self.lossy] {
            files.sort_unstable();
            files.dedup();
        }
        self
    }
}

#[derive(Clone)]
pub struct Assembly {
    pub objects: Vec<Object>,
    /// Patches whose target may lie in a gap.
    pub strays: Vec<Object>,
    pub config: Arc<Config>,
    pub types: Arc<Types>,
    pub vars: Vec<Var>,
    /// A gap or a fault may hide further objects.
    pub is_open: bool,
    pub notes: Notes,
}

impl Default for Assembly {
    fn default() -> Assembly {
        Assembly {
            objects: Vec::new(),
            strays: Vec::new(),
            config: standard_config().clone(),
            types: Arc::default(),
            vars: Vec::new(),
            is_open: false,
            notes: Notes::default(),
        }
    }
}

impl Assembly {
    /// An empty one that knows the same types.
    pub fn sibling(&self) -> Assembly {
        Assembly { types: self.types.clone(), ..Assembly::default() }
    }

    /// Whether Kustomize would have just these objects here.
    pub fn is_certain(&self) -> bool {
        !self.is_open && !self.objects.iter().any(|object| object.is_incomplete)
    }

    pub fn give_up(&mut self, blocked: Blocked, reach: Reach) {
        match blocked {
            Blocked::Faults(findings) => self.notes.findings.extend(findings),
            Blocked::Gap(place, reason) => self.notes.gaps.push(Gap { place, reason, reach, is_hung: false }),
            Blocked::Hung(place, reason) => self.notes.gaps.push(Gap { place, reason, reach, is_hung: true }),
        }
        self.doubt(reach);
    }

    pub fn doubt(&mut self, reach: Reach) {
        self.is_open |= matches!(reach, Reach::Supplies | Reach::Both);
        if matches!(reach, Reach::Changes | Reach::Both) {
            self.objects.iter_mut().for_each(|object| object.is_incomplete = true);
        }
    }

    /// A fault in one object leaves the others to be edited.
    pub fn edit_each(&mut self, mut edit: impl FnMut(&mut Object) -> Outcome<()>) -> Attempt<()> {
        let mut faults = Vec::new();
        for object in &mut self.objects {
            if let Err(fault) = edit(object) {
                faults.push(Finding { object: Some(object.original.id.to_string()), ..*fault });
            }
            object.refresh(&self.types);
        }
        if faults.is_empty() { Ok(()) } else { Err(Blocked::Faults(faults)) }
    }

    pub fn note_aim(&mut self, place: Place, matches: usize, warning: impl FnOnce(&[Object]) -> Finding) {
        // With no objects at all, the files are yet to be filled, as by `flux bootstrap`.
        let miss =
            (matches == 0 && self.is_certain() && !self.objects.is_empty()).then(|| Arc::new(warning(&self.objects)));
        self.notes.aims.push(Aim { place, miss });
    }

    /// Keeps a patch to be checked on its own.
    pub fn keep_stray(&mut self, patch: Object) {
        if !patch.root.text_of("apiVersion").is_empty() {
            self.strays.push(patch);
        }
    }

    pub fn add_var(&mut self, var: &Var) {
        match self.vars.iter().find(|known| known.name.text == var.name.text) {
            Some(first) => {
                let finding = fault(var.name.place, format!("this build declares the var {} twice", Quoted(&var.name)));
                let is_same = first.name.place == var.name.place;
                self.notes.findings.push(if is_same {
                    finding
                } else {
                    finding.with_related(first.name.place, "first here")
                });
            }
            None => self.vars.push(var.clone()),
        }
    }

    /// Drops each object whose id an earlier one has. `blame` gives the place of the fault from the object's position.
    pub fn drop_repeats(&mut self, blame: impl Fn(usize, &Object) -> Place) -> Vec<Finding> {
        let mut firsts = FxHashMap::with_capacity_and_hasher(self.objects.len(), Default::default());
        let (mut findings, mut repeats) = (Vec::new(), FxHashSet::default());
        for (index, object) in self.objects.iter().enumerate() {
            let first: &Object = firsts.entry(object.id.key()).or_insert(object);
            if !std::ptr::eq(first, object) {
                let finding = fault(blame(index, object), format!("the build has {} twice", object.id));
                let finding = finding.with_help("include it once, or give one of them another name or namespace");
                findings.push(finding.with_related(first.name_place(), "it is here first"));
                repeats.insert(index);
            }
        }
        let mut indices = 0..;
        self.objects.retain(|_| repeats.is_empty() || !indices.next().is_some_and(|index| repeats.contains(&index)));
        findings
    }

    /// After a step that may give two objects one id.
    pub fn refuse_repeats(&mut self) -> Outcome<()> {
        self.drop_repeats(|_, object| object.name_place()).into_iter().next().map_or(Ok(()), |it| Err(it.into()))
    }
}
