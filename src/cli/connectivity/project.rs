//! The scopes that the paths of a command line touch, and the choice of one.

use std::path::PathBuf;

use crate::{
    cli::settings::Inputs,
    config::{Failure, Settings},
    diagnostic::{Quoted, alternatives, nearest},
    index::{Fact, Index},
    reach::{Network, Scope},
    source::Sources,
};

//TEMP
pub struct Part { name: String, is_guess: bool, gaps: Vec<String>, facts: Vec<Fact> }
impl Part {
    pub fn name(&self) -> &str { &self.name }
    pub fn index(&self) -> Index<'_> { Index::new(&self.facts) }
    pub fn scope<'a, 'i>(&'a self, index: &'a Index<'i>) -> Scope<'a, 'i> { Scope { name: &self.name, index, gaps: &self.gaps } }
}
pub(super) struct Project { sources: Sources, parts: Vec<Part> }
impl Project {
    pub fn load(settings: &Settings, inputs: &Inputs) -> Result<Project, Failure> {
        let (sources, mut facts) = (Sources::default(), Vec::new());
        for entry in walkdir::WalkDir::new(settings.absolute(&inputs.paths[0])).sort_by_file_name().into_iter().flatten() {
            if !entry.path().extension().is_some_and(|e| e == "yaml" || e == "yml" || e == "json") { continue }
            let file = sources.add(settings.shown(entry.path()));
            let source = sources.get(file);
            for document in crate::yaml::documents(&source.text).flatten() {
                let root = document.root();
                let (version, kind) = (root.get_str("apiVersion").unwrap_or(""), root.get_str("kind").unwrap_or(""));
                let items: Vec<_> = root.get("items").map_or(vec![root], |it| it.children().collect());
                for item in items {
                    crate::index::extract(&crate::schema::Object::new(file, item, item.get_str("apiVersion").unwrap_or(version), item.get_str("kind").unwrap_or(kind.trim_end_matches("List"))), &mut facts);
                }
            }
        }
        Ok(Project { sources, parts: vec![Part { name: ".".into(), is_guess: true, gaps: vec![], facts }] })
    }
    pub fn sources(&self) -> &Sources { &self.sources }
//END

    /// The scope of that name or, with none, each that has a workload.
    pub fn candidates(&self, name: Option<&str>) -> Result<Vec<&Part>, Failure> {
        let Some(name) = name else {
            let inhabited = self.inhabited();
            return Ok(if inhabited.is_empty() { self.parts.iter().take(1).collect() } else { inhabited });
        };
        self.named(name).map(|part| vec![part]).ok_or_else(|| {
            let names = || self.parts.iter().map(Part::name);
            let help = nearest(name, names()).map_or_else(|| choices(names()), |near| format!("did you mean {}?", Quoted(near)));
            Failure::new(format!("there is no scope {}", Quoted(name))).with_help(help)
        })
    }

    pub fn choose(&self, name: Option<&str>) -> Result<&Part, Failure> {
        match &self.candidates(name)?[..] {
            [part] => Ok(part),
            [] => Err(Failure::new("no manifests were found")),
            parts => Err(several(parts.iter().map(|part| part.name()))),
        }
    }

    /// One scope, before and after a change. It may be missing from either.
    pub fn pair<'p>(old: Option<&'p Project>, new: &'p Project, name: Option<&str>) -> Result<[Option<&'p Part>; 2], Failure> {
        let before = old.map_or_else(Vec::new, Project::inhabited);
        let name = match (name, &before[..], &new.inhabited()[..]) {
            (Some(name), ..) => name,
            // The only scope may have become an overlay, or moved.
            (None, [] | [_], after @ ([] | [_])) => return Ok([before.first().copied(), after.first().copied()]),
            (None, _, [only]) => only.name(),
            (None, parts, []) | (None, _, parts) => return Err(several(parts.iter().map(|part| part.name()))),
        };
        match [old.and_then(|old| old.named(name)), new.named(name)] {
            [None, None] => new.choose(Some(name)).map(|part| [None, Some(part)]),
            pair => Ok(pair),
        }
    }

    fn named(&self, name: &str) -> Option<&Part> {
        let plain = name.strip_prefix("./").unwrap_or(name).trim_end_matches('/');
        self.parts.iter().find(|part| part.name() == name || part.name() == plain)
    }

    fn inhabited(&self) -> Vec<&Part> {
        self.parts.iter().filter(|part| !part.index().workloads.is_empty()).collect()
    }

    /// Marks the peers to report on. In plain files, those are the ones under the paths, if there are any.
    pub fn peers_in(&self, network: &Network<'_, '_>, part: &Part, settings: &Settings, paths: &[PathBuf]) -> Vec<bool> {
        let paths: Vec<PathBuf> = paths.iter().map(|path| settings.absolute(path)).collect();
        let is_named = |&pod: &usize| {
            let file = settings.absolute(&self.sources().path(network.workload(pod).id.place.file));
            paths.iter().any(|path| file.starts_with(path))
        };
        let marks: Vec<bool> = network.peers.iter().map(|peer| !part.is_guess || peer.pods.iter().any(is_named)).collect();
        if marks.contains(&true) { marks } else { vec![true; marks.len()] }
    }
}

pub(super) fn several<'a>(names: impl Iterator<Item = &'a str>) -> Failure {
    Failure::new("there are several scopes, which are deployed apart").with_help(choices(names))
}

fn choices<'a>(names: impl Iterator<Item = &'a str>) -> String {
    const MOST: usize = 30;
    let names: Vec<&str> = names.collect();
    let more = if names.len() > MOST { format!(", or one of {} more", names.len() - MOST) } else { String::new() };
    format!("pass --scope with {}{more}", alternatives(&names[..names.len().min(MOST)]))
}
