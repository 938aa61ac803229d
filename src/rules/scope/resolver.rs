//! Follows a name or a selector. The answer is found, missing, or unknown for a reason.

use std::{fmt, ptr, sync::OnceLock};

use rustc_hash::FxHashSet;

use super::{
    directory::{Directory, Evidence},
    likeness::is_typo,
    pods::is_misspelt_for,
    site::{Site, describe},
    world::World,
};
use crate::{
    diagnostic::Gap,
    index::{
        Fact, Identity, Maybe, Name, Selector, Term, Workload,
        references::{Link, REFERENCES, SECRET, Target},
    },
    syntax::name::Form,
};

#[derive(Clone, Copy)]
pub enum Lookup<'a, Found, Near> {
    Found(Found),
    /// It is not in the scope. Much is made outside any repository, so only `near` shows that it should be.
    Missing {
        near: Option<Near>,
    },
    Unknown(Why<'a>),
}

#[derive(Clone, Copy)]
pub enum Why<'a> {
    Gap(&'a Gap),
    Supplier(&'a Identity),
    Placeholder,
    /// An object in another folder, or one whose name or namespace is not given, may be the one.
    Candidate,
    /// The name or the label has an error of its own.
    Invalid,
}

impl fmt::Display for Why<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Why::Gap(gap) => gap.fmt(f),
            Why::Supplier(id) => write!(f, "{} may make objects that no manifest shows", describe(id)),
            Why::Placeholder => f.write_str("it rests on a value that is not known"),
            Why::Candidate => f.write_str("an object that is not known to be deployed with it may be the one"),
            Why::Invalid => f.write_str("it is not valid"),
        }
    }
}

/// The objects of each target of the table, sorted when first asked for.
pub struct Directories<'a>(Vec<(&'static Target, OnceLock<Known<'a>>)>);

struct Known<'a> {
    directory: Directory<'a, Fact>,
    /// The names that some reference gives, and in which folder.
    used: OnceLock<FxHashSet<(Site<'a>, &'a str)>>,
}

impl Default for Directories<'_> {
    fn default() -> Self {
        Directories(REFERENCES.iter().map(|row| (row.target, OnceLock::new())).collect())
    }
}

/// Where a reference with an optional namespace points.
pub fn target_site<'a>(from: Site<'a>, namespace: &'a Maybe<Name>) -> Site<'a> {
    if *namespace == Maybe::Unset { from } else { Site { space: namespace.as_deref(), ..from } }
}

impl<'a> World<'a> {
    fn known(&self, target: &'static Target) -> Option<&Known<'a>> {
        let (_, slot) = self.directories.0.iter().find(|(other, _)| ptr::eq(*other, target))?;
        Some(slot.get_or_init(|| {
            let objects = self.index.objects.iter().zip(&self.index.first_facts);
            let wanted = objects.filter(|(id, _)| target.includes(&id.group, &id.kind));
            let directory = Directory::new(wanted.map(|(&id, &fact)| (self.site(id), id, fact)));
            Known { directory, used: OnceLock::new() }
        }))
    }

    /// The objects that a name surely refers to.
    pub fn find(&self, target: &'static Target, site: Site<'a>, name: &'a str) -> Vec<&'a Fact> {
        self.known(target).map(|known| known.directory.find(site, name)).unwrap_or_default()
    }

    pub fn resolve_name(
        &self,
        referrer: &'a Identity,
        target: &'static Target,
        site: Site<'a>,
        name: &'a str,
    ) -> Lookup<'a, Vec<&'a Fact>, Evidence<'a>> {
        if let Some(writer) = self.supplies.writer_of_secret(name).filter(|_| ptr::eq(target, &SECRET)) {
            return Lookup::Unknown(Why::Supplier(writer));
        }
        let Some(known) = self.known(target) else { return Lookup::Missing { near: None } };
        let found = known.directory.find(site, name);
        if !found.is_empty() {
            return Lookup::Found(found);
        } else if target.form.check(name).is_err() {
            return Lookup::Unknown(Why::Invalid);
        } else if known.directory.may_hold(site, name) {
            return Lookup::Unknown(Why::Candidate);
        }
        let near = || {
            // Whatever folder refers to a shared object makes it one that is in use.
            let key = |site: Site<'a>| Site::in_folder(if target.is_shared { site.without_folder() } else { site });
            let is_used =
                |site, name| known.used.get_or_init(|| self.names_given(target, key)).contains(&(key(site), name));
            let evidence = known.directory.explain_missing(referrer, site, name, self.scope, is_used);
            let is_own_affair = !target.is_shared && site == self.site(referrer);
            evidence.filter(|it| is_own_affair || !matches!(it, Evidence::Neighbour(_)))
        };
        let is_plain = |it: &Evidence<'_>| matches!(it, Evidence::Meant(id) if is_typo(name, id.name().unwrap_or("")));
        self.unless_supplied(site, [name], near, is_plain)
    }

    fn names_given(
        &self,
        target: &'static Target,
        key: impl Fn(Site<'a>) -> Site<'a>,
    ) -> FxHashSet<(Site<'a>, &'a str)> {
        let mut names = FxHashSet::default();
        for owner in &self.index.references {
            for reference in owner.all.iter().filter(|it| ptr::eq(it.row.target, target)) {
                if let Link::Name(link) = &reference.link {
                    names.insert((key(self.site(&owner.id)), link.name.value.as_str()));
                }
            }
        }
        names
    }

    /// Whether a selector matches pods. `near` gives the workload that it may have been meant for.
    pub fn resolve_selector(
        &self,
        owner: Option<&Identity>,
        site: Site<'a>,
        selector: &Selector,
        near: impl FnOnce() -> Option<&'a Workload>,
    ) -> Lookup<'a, (), &'a Workload> {
        let is_valid = |term: &Term| {
            let mut values = term.values().iter();
            Form::Qualified.check(&term.key).is_ok() && values.all(|it| Form::LabelValue.check(it).is_ok())
        };
        if selector.is_open {
            return Lookup::Unknown(Why::Placeholder);
        } else if selector.terms.is_empty() || self.pods().may_match(site, selector) {
            return Lookup::Found(());
        } else if !selector.terms.iter().all(is_valid) {
            return Lookup::Unknown(Why::Invalid);
        } else if selector.terms.iter().any(|term| term.key.contains("gateway-name")) {
            // A Gateway's controller makes pods, and labels them with its name.
            return Lookup::Found(());
        }
        let is_plain = |meant: &&Workload| {
            owner.is_some_and(|id| id.name().is_some() && id.name == meant.id.name) || is_misspelt_for(selector, meant)
        };
        self.unless_supplied(site, selector.terms.iter().filter_map(Term::wanted), near, is_plain)
    }

    /// Why objects that no manifest shows may exist at a site, if they may.
    pub fn why_supplied<'n>(&self, site: Site<'a>, names: impl IntoIterator<Item = &'n str>) -> Option<Why<'a>> {
        match self.unless_supplied::<(), ()>(site, names, || None, |_| false) {
            Lookup::Unknown(why) => Some(why),
            _ => None,
        }
    }

    /// Why policies or grants that no manifest shows may exist at a site, if they may. Operators hardly make those.
    pub fn why_policies_are_supplied(&self, site: Site<'a>) -> Option<Why<'a>> {
        let release = || self.supplies.at(site, []).filter(|it| !it.is_far_fetched).map(|it| Why::Supplier(it.by));
        self.scope.hiding_gap().map(Why::Gap).or_else(release)
    }

    /// `is_plain` tells a near miss that leaves no doubt about what was meant.
    fn unless_supplied<'n, Found, Near>(
        &self,
        site: Site<'a>,
        names: impl IntoIterator<Item = &'n str>,
        near: impl FnOnce() -> Option<Near>,
        is_plain: impl FnOnce(&Near) -> bool,
    ) -> Lookup<'a, Found, Near> {
        if let Some(gap) = self.scope.hiding_gap() {
            return Lookup::Unknown(Why::Gap(gap));
        }
        let Some(supply) = self.supplies.at(site, names) else { return Lookup::Missing { near: near() } };
        match supply.is_far_fetched.then(near).flatten().filter(is_plain) {
            None => Lookup::Unknown(Why::Supplier(supply.by)),
            near => Lookup::Missing { near },
        }
    }
}
