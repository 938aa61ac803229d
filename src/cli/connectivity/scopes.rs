//! Chooses among the scopes that the paths of a command line touch.

use rustc_hash::FxHashMap;

use super::warn;
use crate::{
    cli::{inputs::Inputs, terminal::Terminal},
    config::{Failure, Settings},
    diagnostic::{Quoted, alternatives, nearest},
    engine::{self, Request, Survey},
    index::Identity,
    reach::{Network, Scope},
};

pub(super) type Scopes<'s, 'a> = &'s [(Scope<'s, 'a>, bool)];

/// Reads the scopes around the paths, and tells `act` whether plain files beyond the paths count.
///
/// They do not if they define something twice, for then the repository is not one deployment.
pub(super) fn survey<T>(
    settings: &Settings,
    inputs: &Inputs,
    terminal: Terminal,
    mut act: impl FnMut(&Survey<'_, '_>, bool) -> Result<T, Failure>,
) -> Result<T, Failure> {
    let reads_around = inputs.stdin.is_none();
    let wide = read(settings, inputs, reads_around, |survey| {
        let guess = survey.scopes.iter().find(|(_, is_guess)| *is_guess && reads_around).map(|(scope, _)| scope);
        let is_beyond = |id: &&Identity| !is_under(id, survey, settings, inputs);
        match guess.and_then(|scope| scope.repeated().filter(|_| scope.index.objects.iter().any(is_beyond))) {
            Some(id) => Ok(Err(id.label())),
            None => act(survey, reads_around).map(Ok),
        }
    })?;
    wide.or_else(|repeated| {
        warn(
            &[format!("plain files count only under the given paths, as the repository defines {repeated} twice")],
            terminal,
        );
        read(settings, inputs, false, |survey| act(survey, false))
    })
}

pub(super) fn read<T>(
    settings: &Settings,
    inputs: &Inputs,
    reads_around: bool,
    act: impl FnOnce(&Survey<'_, '_>) -> Result<T, Failure>,
) -> Result<T, Failure> {
    let request = Request { stdin: inputs.stdin.as_ref(), ..Request::new(settings, &inputs.paths) };
    engine::survey(&request, reads_around, |survey| match survey.summary.unreadable.first() {
        Some(remark) => Err(Failure::new(format!("{}: {}", remark.path.display(), remark.reason))),
        None => act(survey),
    })?
}

fn is_under(id: &Identity, survey: &Survey<'_, '_>, settings: &Settings, inputs: &Inputs) -> bool {
    let file = settings.absolute(&survey.sources.path(id.place.file));
    inputs.paths.iter().any(|path| file.starts_with(settings.absolute(path)))
}

/// Marks the peers to list. Among plain files, those are the ones under the paths, if there are any.
pub(super) fn reported(
    network: &Network<'_, '_>,
    survey: &Survey<'_, '_>,
    settings: &Settings,
    inputs: &Inputs,
) -> Vec<bool> {
    let is_guess = survey.scopes.iter().any(|(scope, is_guess)| *is_guess && scope.name == network.scope.name);
    let mut files = FxHashMap::default();
    let mut is_named =
        |id: &Identity| *files.entry(id.place.file).or_insert_with(|| is_under(id, survey, settings, inputs));
    let marks: Vec<bool> =
        network.peers.iter().map(|peer| is_guess && is_named(&network.workload(peer.pods[0]).id)).collect();
    if marks.contains(&true) { marks } else { vec![true; marks.len()] }
}

/// The scope of that name or, with none, each that may have a workload.
pub(super) fn candidates<'a, 'i>(scopes: Scopes<'a, 'i>, name: Option<&str>) -> Result<Vec<Scope<'a, 'i>>, Failure> {
    if scopes.is_empty() {
        return Err(Failure::new("no manifests were found"));
    }
    let Some(name) = name else {
        let inhabited = inhabited(scopes);
        return Ok(if inhabited.is_empty() { vec![scopes[0].0] } else { inhabited });
    };
    named(scopes, name).map(|scope| vec![scope]).ok_or_else(|| {
        let names = || scopes.iter().map(|(scope, _)| scope.name);
        let help =
            nearest(name, names()).map_or_else(|| choices(names()), |near| format!("did you mean {}?", Quoted(near)));
        Failure::new(format!("there is no scope {}", Quoted(name))).with_help(help)
    })
}

pub(super) fn choose<'a, 'i>(scopes: Scopes<'a, 'i>, name: Option<&str>) -> Result<Scope<'a, 'i>, Failure> {
    match &candidates(scopes, name)?[..] {
        [scope] => Ok(*scope),
        all => Err(several(all)),
    }
}

/// One scope, before and after a change. It may be missing from either.
pub(super) fn pair<'a, 'o, 'n>(
    old: Scopes<'a, 'o>,
    new: Scopes<'a, 'n>,
    name: Option<&str>,
) -> Result<(Option<Scope<'a, 'o>>, Option<Scope<'a, 'n>>), Failure> {
    if let Some(gone) = name.filter(|name| named(new, name).is_none()).and_then(|name| named(old, name)) {
        return Ok((Some(gone), None));
    }
    let after = choose(new, name)?;
    // The only scope may have become an overlay, or moved.
    let only = || Some(inhabited(old)).filter(|all| name.is_none() && all.len() == 1).map(|all| all[0]);
    Ok((named(old, after.name).or_else(only), Some(after)))
}

fn named<'a, 'i>(scopes: Scopes<'a, 'i>, name: &str) -> Option<Scope<'a, 'i>> {
    let plain = name.strip_prefix("./").unwrap_or(name).trim_end_matches('/');
    scopes.iter().map(|it| it.0).find(|scope| scope.name == name || scope.name == plain)
}

fn inhabited<'a, 'i>(scopes: Scopes<'a, 'i>) -> Vec<Scope<'a, 'i>> {
    scopes.iter().map(|it| it.0).filter(|scope| !scope.index.workloads.is_empty() || !scope.gaps.is_empty()).collect()
}

pub(super) fn several(scopes: &[Scope<'_, '_>]) -> Failure {
    Failure::new("there are several scopes, which are deployed apart")
        .with_help(choices(scopes.iter().map(|it| it.name)))
}

fn choices<'a>(names: impl Iterator<Item = &'a str>) -> String {
    const MOST: usize = 30;
    let names: Vec<&str> = names.collect();
    let more = if names.len() > MOST { format!(", or one of {} more", names.len() - MOST) } else { String::new() };
    format!("pass --scope with {}{more}", alternatives(&names[..names.len().min(MOST)]))
}

/// A warning if policies were read that do not count for `scope`, as when they lie beside an overlay and not in it.
pub(super) fn policies_apart(scopes: Scopes<'_, '_>, scope: Scope<'_, '_>) -> Option<String> {
    let has_policy = |it: &Scope<'_, '_>| {
        it.index.policies.len() + it.index.admin_policies.len() + it.index.plugin_policies.len() > 0
    };
    let is_apart = |it: &&Scope<'_, '_>| it.name != scope.name && it.index.workloads.is_empty() && has_policy(it);
    let other = scopes.iter().map(|it| &it.0).find(is_apart)?;
    let (other, own) = (Quoted(other.name), Quoted(scope.name));
    Some(format!("the policies in scope {other} do not count for {own}: if both are deployed together, set `scopes`"))
}
