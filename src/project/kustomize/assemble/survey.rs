//! A look at all that a kustomization includes, before anything is built. It finds cycles and explosions.

use std::{ffi::OsString, path::PathBuf};

use rustc_hash::FxHashMap;

use crate::{
    diagnostic::{Finding, Quoted, Rule},
    project::{
        Files,
        kustomize::{
            Outcome,
            builder::{Bases, Blocked, Layer},
            fault,
            spec::Kustomization,
        },
    },
};

const MAX_DEPTH: usize = 100;
const MAX_INCLUSIONS: usize = 20_000;

#[derive(Default)]
pub struct Survey {
    pub has_charts: bool,
    /// The first with an `openapi` file, which then counts for all.
    pub openapi: Option<Kustomization>,
    passed: Vec<Blocked>,
}

#[derive(Clone, Copy, Default)]
struct Size {
    depth: usize,
    /// A folder counts each time that it is included.
    inclusions: usize,
}

struct Surveyor<'a> {
    files: &'a Files,
    bases: &'a Bases,
    /// The folders that lead to the present one, and that one.
    way: Vec<PathBuf>,
    sizes: FxHashMap<OsString, Size>,
    survey: Survey,
}

/// With a fault come the gaps that were passed on the way to it, since nothing will be built to find them.
pub fn survey(layer: &Layer, files: &Files, bases: &Bases) -> Result<Survey, Vec<Blocked>> {
    let mut surveyor =
        Surveyor { files, bases, way: Vec::new(), sizes: FxHashMap::default(), survey: Survey::default() };
    match surveyor.visit(layer) {
        Ok(_) => Ok(surveyor.survey),
        Err(fault) => Err([vec![fault.into()], surveyor.survey.passed].concat()),
    }
}

impl Surveyor<'_> {
    fn visit(&mut self, layer: &Layer) -> Outcome<Size> {
        let (kustomization, mut size) = (&layer.kustomization, Size::default());
        self.survey.has_charts |= !kustomization.charts.is_empty();
        if self.survey.openapi.is_none() && !kustomization.openapi.is_empty() {
            self.survey.openapi = Some(kustomization.clone());
        }
        self.survey.passed.extend(layer.inclusions().filter_map(|it| it.located.as_ref().err().cloned()));
        self.way.push(kustomization.folder().into());
        for (entry, folder) in layer.folders() {
            let Some(inner) = self.bases.layer(folder, self.files) else { continue };
            if let Some(held) = self.way.iter().find(|step| step.starts_with(folder)) {
                let held = if held == folder { "leads back here" } else { "holds a folder that leads here" };
                let finding =
                    fault(entry.place, format!("{} {held}, which Kustomize refuses as a cycle", Quoted(entry)));
                return Err(finding.with_help("move what both need into a folder of its own, beside them").into());
            }
            let inner = match self.sizes.get(folder.as_os_str()) {
                Some(known) => *known,
                None if self.way.len() > MAX_DEPTH => Size::default(),
                None => self.visit(&inner)?,
            };
            self.sizes.insert(folder.into(), inner);
            size = Size { depth: size.depth.max(inner.depth + 1), inclusions: size.inclusions + inner.inclusions + 1 };
            let limit = |message| Err(Finding::new(Rule::LimitExceeded, entry.place, message).into());
            if self.way.len() - 1 + size.depth > MAX_DEPTH {
                return limit("kustomizations include each other more than 100 levels deep here");
            } else if size.inclusions > MAX_INCLUSIONS {
                return limit("with this entry, one build includes folders more than 20,000 times");
            }
        }
        self.way.pop();
        Ok(size)
    }
}
