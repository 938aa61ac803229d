//! Canary Ingresses, which take a part of the requests to a main Ingress's backend.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{Holder, annotations::Annotations, locations::Location};
use crate::{
    index::{Destination, Identity, Name, PathRule, PortRef},
    routing::{
        backends::{Backends, namespace_of},
        expression::{Case, Expression},
        hosts::ByHost,
        ingress::Member,
        outcome::Share,
        rule::{Action, Condition, Origin, Part, Rule, Step, Wanted},
    },
};

/// A Service and its port, as they are written.
type Upstream<'a> = (&'a str, &'a Name, &'a Option<PortRef>);

struct Canary<'a> {
    member: Member<'a>,
    origin: Origin<'a>,
    destination: &'a Destination,
}

/// The controller ties a canary to the main backend, so it also acts on other paths that lead there.
pub struct Canaries<'a>(FxHashMap<Upstream<'a>, Vec<Canary<'a>>>);

fn upstream<'a>(owner: &'a Identity, destination: &'a Destination) -> Upstream<'a> {
    (namespace_of(owner), &destination.name, &destination.port)
}

impl<'a> Canaries<'a> {
    pub fn new(members: &[Member<'a>], servers: &ByHost<'a, Holder<'a>>) -> Canaries<'a> {
        let key = |entry: &'a PathRule| (entry.path.value.as_ref(), entry.path_type.or("") == Some("Exact"));
        let (mut all, mut mains) = (FxHashMap::<_, Vec<Canary<'a>>>::default(), FxHashMap::default());
        for member in members.iter().filter(|member| Annotations(member.ingress).switch("canary").is_some()) {
            for (name, host) in member.hosts().filter_map(|(name, host)| Some((name, host?))) {
                let mains: &FxHashMap<_, _> = mains.entry(name).or_insert_with(|| {
                    let hosts =
                        servers.named(name).iter().filter_map(|&(at, host)| Some((&members[at].ingress.id, host?)));
                    let paths = hosts.flat_map(|(id, host)| host.paths.iter().map(move |entry| (id, entry)));
                    paths.filter_map(|(id, entry)| Some((key(entry), upstream(id, entry.backend.as_ref()?)))).collect()
                });
                for entry in host.paths.iter() {
                    let Some((destination, &main)) = entry.backend.as_ref().zip(mains.get(&key(entry))) else {
                        continue;
                    };
                    let (own, earlier) = (upstream(&member.ingress.id, destination), all.entry(main).or_default());
                    if own != main && earlier.iter().all(|it| upstream(it.origin.id, it.destination) != own) {
                        earlier.push(Canary {
                            member: member.clone(),
                            origin: member.origin(host, entry),
                            destination,
                        });
                    }
                }
            }
        }
        Canaries(all)
    }

    /// The rule of a location, behind those that send its requests to a canary.
    pub fn split(&self, main: Rule<'a>, location: &Location<'_, 'a>, backends: &Backends<'a>) -> Vec<Rule<'a>> {
        let canaries = location.backend.get().and_then(|it| self.0.get(&upstream(&location.member.ingress.id, it)));
        let (Some([canary, others @ ..]), Action::Forward { shares, path, if_empty }) =
            (canaries.map(|it| &it[..]), &main.action)
        else {
            return vec![main];
        };
        let annotations = Annotations(canary.member.ingress);
        let pattern = annotations.text("canary-by-header-pattern").map(|it| Expression::new(it, Case::Sensitive));
        if !others.is_empty()
            || canary.member.doubt.is_some()
            || annotations.is_partial()
            || matches!(pattern, Some(None))
        {
            let why = format!("whether the canary {} takes it cannot be told", canary.origin.id.label());
            return vec![Rule { action: Action::Unknown(why), ..main }];
        }
        let share = backends.share(canary.destination, canary.origin.id, 503);
        if share.flaw.is_some() || shares[0].flaw.is_some() {
            return vec![main];
        }
        let to = |shares: Vec<Share<'a>>, why: &str| {
            let mut rule =
                Rule { action: Action::Forward { shares, path: path.clone(), if_empty: *if_empty }, ..main.clone() };
            rule.steps.extend(annotations.get(why).map(|it| Step::at(it.place, why)));
            rule
        };
        let mut rules = Vec::new();
        let mut add = |why: &str, part: Part<'a>, wanted: Wanted<'a>, is_canary: bool| {
            let mut rule = to(if is_canary { vec![share.clone()] } else { shares.clone() }, why);
            rule.conditions.push(Condition { part, wanted });
            rules.push(if is_canary { Rule { origin: Some(canary.origin), ..rule } } else { rule });
        };
        let mut words = Vec::new();
        if let Some(header) = annotations.text("canary-by-header").map(|it| Part::Header(it.to_ascii_lowercase())) {
            let regex = pattern.flatten().map(|it| Wanted::Regex(Arc::new(it)));
            match annotations.text("canary-by-header-value").map(Wanted::Text).or(regex) {
                Some(wanted) => add("canary-by-header", header, wanted, true),
                None => words.push(("canary-by-header", header)),
            }
        }
        words.extend(annotations.text("canary-by-cookie").map(|name| ("canary-by-cookie", Part::Cookie(name))));
        for (why, part) in words {
            add(why, part.clone(), Wanted::Text("always"), true);
            add(why, part, Wanted::Text("never"), false);
        }
        let total = annotations.number("canary-weight-total").unwrap_or_default().max(100);
        let weight = annotations.number("canary-weight").unwrap_or_default().min(total);
        let both = [Share { weight: total - weight, ..shares[0].clone() }, Share { weight, ..share.clone() }];
        rules.push(to(
            both.into_iter().filter(|it| it.weight > 0).collect(),
            if weight > 0 { "canary-weight" } else { "" },
        ));
        rules
    }
}
