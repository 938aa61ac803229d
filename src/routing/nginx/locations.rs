//! The locations that the controller writes for a host, and the order in which nginx tries them.

use std::{hash::Hash, sync::Arc};

use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    actions::Context,
    annotations::{Annotations, is_followed},
};
use crate::{
    index::{Annotation, Destination, HostRule, Maybe},
    routing::{
        expression::{Case, Expression, literal_start},
        ingress::Member,
        rule::{Action, Origin, PathMatch, Rule, Step},
        site::{Claim, Site, ranked},
        template::{Piece, Template},
    },
};

const BY_LENGTH: &str = "is exact, or has the longer prefix";
const AS_REGEX: &str = "is tried first, as regexes go by the length of their text";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    Exact,
    /// The path with a slash at its end, as the start of others.
    Below,
    /// Both of these, as a Prefix path gives.
    Both,
    /// The path as it is written, since it is the root or meant as a regex.
    Start,
}

pub struct Location<'m, 'a> {
    pub member: &'m Member<'a>,
    pub origin: Origin<'a>,
    pub written: &'a str,
    pub form: Form,
    /// Unset for the controller's own 404.
    pub backend: Maybe<&'a Destination>,
    /// Its `pathType` promises a plain path, and a regex would match more.
    pub is_plain: bool,
}

impl<'a> Location<'_, 'a> {
    pub fn annotations(&self) -> Annotations<'a> {
        Annotations(self.member.ingress)
    }

    /// As nginx gets it.
    pub fn text(&self) -> String {
        let is_bare = self.form == Form::Below && !self.written.ends_with('/');
        format!("{}{}", self.written, if is_bare { "/" } else { "" })
    }

    /// An Ingress without rules lends the default server its backend, and none of its rewrites.
    pub fn is_catch_all(&self) -> bool {
        self.member.ingress.rules.hosts.is_empty()
    }

    pub fn regex_cause(&self) -> Option<&'a Annotation> {
        self.annotations().regex_cause(&self.text()).filter(|_| !self.is_catch_all())
    }
}

pub struct Server<'m, 'a> {
    name: &'a str,
    holders: Vec<(&'m Member<'a>, Option<&'a HostRule>)>,
    pub locations: Vec<Location<'m, 'a>>,
}

impl<'m, 'a> Server<'m, 'a> {
    pub fn new(
        name: &'a str,
        holders: Vec<(&'m Member<'a>, Option<&'a HostRule>)>,
        catch_alls: Vec<&'m Member<'a>>,
    ) -> Server<'m, 'a> {
        let paths = || {
            let hosts = holders.iter().filter_map(|&(member, host)| Some((member, host?)));
            let entries = hosts.flat_map(|(member, host)| host.paths.iter().map(move |entry| (member, host, entry)));
            let entries = entries.filter(|(.., entry)| entry.backend.as_ref().is_none_or(|it| it.other_kind.is_none()));
            entries.filter_map(|(member, host, entry)| Some((member, host, entry, entry.path.value.as_deref()?)))
        };
        let is_exact = |entry: &crate::index::PathRule| entry.path_type.or("") == Some("Exact");
        let exact: FxHashSet<&str> = paths().filter(|it| is_exact(it.2)).map(|it| it.3).collect();
        let known = |backend: Option<&'a Destination>| backend.map_or(Maybe::Unknown, Maybe::Set);
        let mut locations = Vec::new();
        for (member, host, entry, written) in paths() {
            let annotations = Annotations(member.ingress);
            let forms: &[Form] = match written {
                _ if is_exact(entry) => &[Form::Exact],
                _ if written == "/" || annotations.regex_cause(written).is_some() => &[Form::Start],
                _ if exact.contains(written) || written.ends_with('/') => &[Form::Below],
                // A target that equals the path still rewrites what lies below it.
                _ if annotations.get("rewrite-target").is_some() => &[Form::Below, Form::Exact],
                _ => &[Form::Both],
            };
            let is_plain = is_exact(entry) || entry.path_type.or("") == Some("Prefix") && written != "/";
            let (origin, backend) = (member.origin(host, entry), known(entry.backend.as_ref()));
            locations.extend(forms.iter().map(|&form| Location { member, origin, written, form, backend, is_plain }));
        }
        // The oldest Ingress of a host gives its root a default backend and annotations, unless a path claims the root.
        let has_root = locations.iter().any(|it| it.written == "/" && it.form == Form::Start);
        let mut lenders = catch_alls;
        lenders.extend(holders.iter().map(|&(member, _)| member).filter(|_| !has_root && !name.is_empty()));
        let mut loans = FxHashSet::default();
        lenders.retain(|member| loans.insert(loan(member)));
        for member in lenders {
            let id = &member.ingress.id;
            let unset = (Origin::implied(id, id.place), Maybe::Unset);
            let (origin, backend) = member.fallback().map_or(unset, |(origin, backend)| (origin, known(backend)));
            locations.push(Location { member, origin, written: "/", form: Form::Start, backend, is_plain: false });
        }
        Server { name, holders, locations }
    }

    pub fn site(&self, context: &Context<'_, 'a>) -> Site<'a> {
        let cause = self.locations.iter().find_map(|it| Some((it, it.regex_cause()?)));
        let mut site = Site { order: if cause.is_some() { AS_REGEX } else { BY_LENGTH }, ..Site::default() };
        let shown = if self.name.is_empty() { "every other host" } else { self.name };
        let place = self.holders.first().and_then(|(_, host)| Some((*host)?.host.place));
        site.listener = Some(Step { text: format!("the server for {shown}"), place });
        site.doubt = self.doubt(context, cause.map(|(location, _)| location));
        ranked(self.locations.iter().filter_map(|it| context.app_root(it, self.name)).collect(), &mut site.rules);
        if let Some((location, annotation)) = cause {
            let (key, owner) =
                (annotation.key.rsplit('/').next().unwrap_or_default(), location.member.ingress.id.label());
            let text =
                format!("{key} on {owner} makes every path of this host a regex that ignores case and has an open end");
            site.notes.push(Step::at(annotation.place, text));
            ranked(self.locations.iter().map(|it| self.as_regex(it, context)).collect(), &mut site.rules);
        } else {
            let claims = self.locations.iter().map(|it| self.as_prefix(it, context));
            ranked(claims.chain(self.added_slashes(context)).collect(), &mut site.rules);
        }
        site.rules.push(Rule::rest(Action::Status(404)));
        site
    }

    fn as_regex(&self, location: &Location<'_, 'a>, context: &Context<'_, 'a>) -> Claim<'a, (usize, &'a str, bool)> {
        let text = location.text();
        let start = PathMatch::Start(literal_start(&text).into(), Case::Ignored);
        let regex =
            (literal_start(&text) != text).then(|| Expression::new(&format!("^{text}"), Case::Ignored).map(Arc::new));
        let rules = match regex {
            None => context.rules(location, self.name, start),
            Some(Some(regex)) => context.rules(location, self.name, PathMatch::Regex(regex)),
            Some(None) => {
                let why =
                    Step::at(location.origin.place, "the regex is not valid, or uses what no automaton can match");
                context.rules(location, self.name, start).into_iter().map(|rule| rule.doubted(why.clone())).collect()
            }
        };
        // The root that no path claims is written first, so it also hides an Exact one.
        location.member.claim((location.written.len(), location.written, location.origin.positions.is_none()), rules)
    }

    fn as_prefix(&self, location: &Location<'_, 'a>, context: &Context<'_, 'a>) -> Claim<'a, (bool, usize)> {
        let (rank, path) = match location.form {
            Form::Exact => ((true, 0), PathMatch::Exact(location.written)),
            Form::Both => ((false, location.written.len() + 1), PathMatch::Segments(location.written)),
            Form::Below | Form::Start => {
                ((false, location.text().len()), PathMatch::Start(location.text(), Case::Sensitive))
            }
        };
        location.member.claim(rank, context.rules(location, self.name, path))
    }

    /// nginx sends a path to its twin with a slash, if only that has a location.
    fn added_slashes(&self, context: &Context<'_, 'a>) -> impl Iterator<Item = Claim<'a, (bool, usize)>> {
        let exact = self.locations.iter().filter(|it| matches!(it.form, Form::Exact | Form::Both));
        let exact: FxHashSet<&str> = exact.map(|it| it.written).collect();
        self.locations.iter().filter_map(move |it| {
            let bare = it.written.strip_suffix('/').filter(|bare| !bare.is_empty() && !exact.contains(bare))?;
            let location = Template::of([Piece::Text(context.door.url(context.host) + it.written)]);
            let (origin, action) =
                (Origin::implied(it.origin.id, it.origin.place), Action::Redirect { status: 301, location });
            let steps = vec![Step::at(origin.place, "nginx adds the slash that this path ends in")];
            let rule = Rule { steps, ..Rule::new(Some(origin), self.name, PathMatch::Exact(bare), action) };
            Some(it.member.claim((true, 0), vec![rule]))
        })
    }

    fn doubt(&self, context: &Context<'_, 'a>, cause: Option<&Location<'_, 'a>>) -> Option<Step> {
        let of_holder = |&(member, host): &(&Member<'a>, Option<&'a HostRule>)| {
            let (annotations, id) = (Annotations(member.ingress), &member.ingress.id);
            let is_hidden = |it: &crate::index::PathRule| it.path.value.is_none() || it.path_type == Maybe::Unknown;
            if annotations.is_partial() || host.is_none_or(|it| it.paths.is_open || it.paths.iter().any(is_hidden)) {
                return Some(Step::at(
                    id.place,
                    format!("a placeholder hides a path or an annotation of {}", id.label()),
                ));
            }
            let passthrough = annotations.switch("ssl-passthrough").filter(|_| !context.door.is_plain);
            let passthrough =
                passthrough.map(|it| Step::at(it.place, "the controller may pass TLS on without reading it"));
            let snippet = annotations.get("server-snippet");
            snippet.map(|it| Step::at(it.place, "a snippet may change any request to this host")).or(passthrough)
        };
        // Only the oldest Ingress lends the root its annotations, and only a sure member has any effect.
        let is_unsure = |it: &&Location<'_, 'a>| {
            it.member.doubt.is_some() || it.origin.positions.is_none() && self.holders.len() > 1
        };
        let unsure = cause
            .filter(is_unsure)
            .map(|it| Step::at(it.origin.place, "this Ingress may turn the host's paths into regexes"));
        self.holders.iter().find_map(of_holder).or(unsure).or_else(|| self.repeated().filter(|_| cause.is_none()))
    }

    /// Two paths that differ by a slash give one location twice, which nginx refuses.
    fn repeated(&self) -> Option<Step> {
        let mut seen = FxHashMap::default();
        let mut below = self.locations.iter().filter(|it| matches!(it.form, Form::Below | Form::Both));
        let second = below.find(|it| {
            *seen.entry(it.written.strip_suffix('/').unwrap_or(it.written)).or_insert(it.written) != it.written
        })?;
        Some(Step::at(
            second.origin.place,
            "with and without its slash this path gives one location twice, which nginx refuses",
        ))
    }
}

/// What an Ingress would give to a root that no path claims. Of those that give the same, one is enough.
fn loan<'a>(member: &Member<'a>) -> impl Hash + Eq + use<'a> {
    let annotations = member.ingress.rules.annotations.iter().filter(|it| is_followed(&it.key));
    let backend = member.fallback().map(|(origin, to)| (origin.id.namespace(), to.map(|it| (&it.name, &it.port))));
    let created = member.ingress.rules.created.as_ref();
    (annotations.map(|it| (&it.key, &it.value)).collect::<Vec<_>>(), backend, created, member.doubt.is_some())
}
