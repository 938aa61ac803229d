//! Builds a kustomization: its resources, generators, components and transformers in turn, then what is done once.

mod metadata;
mod plugins;
mod steps;
mod survey;

use std::sync::Arc;

use super::{
    Outcome,
    builder::{Aim, Assembly, Bases, Builder, Context, Gap, Layer, Notes, Reach, RenderedChart},
    fault,
    generate::add_hashes,
    objects::{Object, check_identity},
    source_map::{Printed, Standing},
    transform::{doubt_unfilled_vars, fill_vars, follow_renames, sort, unhashed_references},
    types::Types,
};
use crate::{diagnostic::Finding, project::Files, source::FileId};

/// A faulty kustomization still gives the objects that could be built.
pub struct Built {
    /// At most one for each [`Standing`].
    pub texts: Vec<Printed>,
    pub findings: Vec<Finding>,
    pub gaps: Vec<Gap>,
    /// A gap or a fault may hide further objects.
    pub is_open: bool,
    pub aims: Vec<Aim>,
    pub charts: Vec<RenderedChart>,
    /// The files that were read as YAML, or that have an error for not being that. Sorted.
    pub read: Vec<FileId>,
    /// Those of them that say something which is lost in reading, such as a key that is set twice.
    pub lossy: Vec<FileId>,
}

pub fn build(layer: &Layer, files: &Files, bases: &Bases) -> Built {
    assemble(Assembly::default(), layer, files, bases).into()
}

/// Builds on the objects that `assembly` has, and leaves them for a caller to change before they are printed.
pub fn assemble(mut assembly: Assembly, layer: &Layer, files: &Files, bases: &Bases) -> Assembly {
    let mut context = Context { keeps_makers: !layer.kustomization.build_metadata.is_empty(), ..Context::default() };
    match survey::survey(layer, files, bases) {
        Err(all) => all.into_iter().for_each(|blocked| assembly.give_up(blocked, Reach::Supplies)),
        Ok(survey) => {
            context.chart_namespace = survey.has_charts.then(Default::default);
            if let Some(owner) = &survey.openapi {
                let mut builder =
                    Builder { files, bases, kustomization: owner, context: &context, assembly: &mut assembly };
                builder.attempt(Reach::Changes, |builder| {
                    let root = builder.read_settings(&owner.openapi)?;
                    builder.assembly.types = Arc::new(root.as_ref().map(Types::from_openapi).unwrap_or_default());
                    Ok(())
                });
                context.openapi = Some(owner.openapi.place);
            }
            steps::accumulate(layer, &context, &mut assembly, files, bases);
        }
    }
    finish(&mut Builder {
        files,
        bases,
        kustomization: &layer.kustomization,
        context: &context,
        assembly: &mut assembly,
    });
    assembly
}

impl From<Assembly> for Built {
    fn from(assembly: Assembly) -> Built {
        let Assembly { objects, strays, is_open, mut notes, .. } = assembly;
        let (incomplete, whole) = objects.into_iter().partition(|object: &Object| object.is_incomplete);
        let groups = [(Standing::Whole, whole), (Standing::Incomplete, incomplete), (Standing::Patch, strays)];
        let groups = groups.into_iter().filter(|(_, objects)| !objects.is_empty());
        let texts = groups.map(|(standing, objects)| Printed::new(standing, objects, &mut notes.findings)).collect();
        let Notes { findings, gaps, aims, charts, read, lossy } = notes.without_repeats();
        Built { texts, findings, gaps, is_open, aims, charts, read, lossy }
    }
}

fn check_names(object: &mut Object) -> Outcome<()> {
    if object.history.ids.iter().any(|id| id.name.is_empty()) {
        return Err(fault(object.name_place(), "a patch or a replacement leaves this object without a name").into());
    }
    if object.history.ids.iter().any(|id| id.name.contains(',')) {
        return Err(fault(
            object.name_place(),
            "Kustomize crashes on an object that it changes if its name has a comma",
        )
        .into());
    }
    check_identity(&object.root)
}

/// What only the outermost kustomization does.
fn finish(builder: &mut Builder<'_>) {
    builder.attempt(Reach::Nothing, |builder| add_hashes(builder.assembly));
    follow_renames(builder.assembly);
    builder.attempt(Reach::Nothing, |builder| fill_vars(builder.assembly));
    if !builder.assembly.is_certain() {
        builder.attempt(Reach::Nothing, |builder| doubt_unfilled_vars(builder.assembly));
    }
    let (assembly, kustomization) = (&mut *builder.assembly, builder.kustomization);
    assembly.objects.retain(|object| !object.is_local_config());
    if assembly.is_certain() {
        assembly.notes.findings.extend(unhashed_references(&assembly.objects));
    }
    sort(&mut assembly.objects, &kustomization.order);
    assembly.objects.iter_mut().for_each(|object| metadata::write(object, kustomization));
    builder.attempt(Reach::Nothing, |builder| builder.assembly.edit_each(check_names));
    builder.attempt(Reach::Nothing, |builder| Ok(builder.assembly.refuse_repeats()?));
}
