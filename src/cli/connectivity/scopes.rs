//! Chooses among the scopes that the paths of a command line touch.

use crate::{
    cli::settings::Inputs,
    config::{Failure, Settings},
    diagnostic::{Quoted, alternatives, nearest},
    engine::{self, Request, Survey},
    reach::Scope,
};

pub(super) type Scopes<'s, 'a> = &'s [(Scope<'a, 'a>, bool)];

pub(super) fn survey<T>(
    settings: &Settings,
    inputs: &Inputs,
    act: impl FnOnce(&Survey<'_>) -> Result<T, Failure>,
) -> Result<T, Failure> {
    let request = Request { stdin: inputs.stdin.as_ref(), ..Request::new(settings, &inputs.paths) };
    engine::survey(&request, |survey| match survey.summary.unreadable.first() {
        Some(remark) => Err(Failure::new(format!("{}: {}", remark.path.display(), remark.reason))),
        None => act(survey),
    })?
}

/// The scope of that name or, with none, each that may have a workload.
pub(super) fn candidates<'a>(scopes: Scopes<'_, 'a>, name: Option<&str>) -> Result<Vec<Scope<'a, 'a>>, Failure> {
    if scopes.is_empty() {
        return Err(Failure::new("no manifests were found"));
    }
    let Some(name) = name else {
        let inhabited = inhabited(scopes);
        return Ok(if inhabited.is_empty() { vec![scopes[0].0] } else { inhabited });
    };
    named(scopes, name).map(|scope| vec![scope]).ok_or_else(|| {
        let names = || scopes.iter().map(|(scope, _)| scope.name);
        let help = nearest(name, names()).map_or_else(|| choices(names()), |near| format!("did you mean {}?", Quoted(near)));
        Failure::new(format!("there is no scope {}", Quoted(name))).with_help(help)
    })
}

pub(super) fn choose<'a>(scopes: Scopes<'_, 'a>, name: Option<&str>) -> Result<Scope<'a, 'a>, Failure> {
    match &candidates(scopes, name)?[..] {
        [scope] => Ok(*scope),
        all => Err(several(all)),
    }
}

/// One scope, before and after a change. It may be missing from either.
pub(super) fn pair<'o, 'n>(
    old: Scopes<'_, 'o>,
    new: Scopes<'_, 'n>,
    name: Option<&str>,
) -> Result<(Option<Scope<'o, 'o>>, Option<Scope<'n, 'n>>), Failure> {
    let (before, after) = (inhabited(old), inhabited(new));
    let name = match name {
        Some(name) => name,
        None if after.len() > 1 => return Err(several(&after)),
        None if before.len() > 1 => return Err(several(&before)),
        // The only scope may have become an overlay, or moved.
        None => return Ok((before.first().copied(), after.first().copied())),
    };
    match (named(old, name), named(new, name)) {
        (None, None) => choose(new, Some(name)).map(|scope| (None, Some(scope))),
        pair => Ok(pair),
    }
}

fn named<'a>(scopes: Scopes<'_, 'a>, name: &str) -> Option<Scope<'a, 'a>> {
    let plain = name.strip_prefix("./").unwrap_or(name).trim_end_matches('/');
    scopes.iter().map(|it| it.0).find(|scope| scope.name == name || scope.name == plain)
}

fn inhabited<'a>(scopes: Scopes<'_, 'a>) -> Vec<Scope<'a, 'a>> {
    scopes.iter().map(|it| it.0).filter(|scope| !scope.index.workloads.is_empty() || !scope.gaps.is_empty()).collect()
}

pub(super) fn several(scopes: &[Scope<'_, '_>]) -> Failure {
    Failure::new("there are several scopes, which are deployed apart").with_help(choices(scopes.iter().map(|it| it.name)))
}

fn choices<'a>(names: impl Iterator<Item = &'a str>) -> String {
    const MOST: usize = 30;
    let names: Vec<&str> = names.collect();
    let more = if names.len() > MOST { format!(", or one of {} more", names.len() - MOST) } else { String::new() };
    format!("pass --scope with {}{more}", alternatives(&names[..names.len().min(MOST)]))
}

/// A warning if policies were read that do not count for `scope`, as when they lie beside an overlay and not in it.
pub(super) fn policies_apart(scopes: Scopes<'_, '_>, scope: Scope<'_, '_>) -> Option<String> {
    let has_policy = |it: &Scope<'_, '_>| it.index.policies.len() + it.index.admin_policies.len() + it.index.plugin_policies.len() > 0;
    let is_apart = |it: &&Scope<'_, '_>| it.name != scope.name && it.index.workloads.is_empty() && has_policy(it);
    let other = scopes.iter().map(|it| &it.0).find(is_apart)?;
    let (other, own) = (Quoted(other.name), Quoted(scope.name));
    Some(format!("the policies in scope {other} do not count for {own}: if both are deployed together, set `scopes`"))
}
