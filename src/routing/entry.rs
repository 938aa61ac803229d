//! The entry points of a scope: its Gateways and its classes of Ingress.

use std::collections::BTreeMap;

use super::{
    backends::Backends,
    gateway::{self, Listeners},
    ingress::{Member, Standard},
    nginx::{self, Nginx},
    request::Door,
    rule::{Action, Step},
    site::Site,
};
use crate::{
    diagnostic::{Quoted, alternatives, nearest},
    index::{Facts, Filter, Gateway, Identity, Ingress, IngressClass, ListenerSet, Maybe, Route},
    source::Place,
};

/// The name of the entry point for Ingresses without a class, where the scope has no default class.
const NO_CLASS: &str = "default";
const NGINX_CONTROLLER: &str = "ingress-nginx";

#[derive(Default)]
pub struct Objects<'a> {
    pub ingresses: Vec<&'a Ingress>,
    pub classes: Vec<&'a IngressClass>,
    pub gateways: Vec<&'a Gateway>,
    pub listener_sets: Vec<&'a ListenerSet>,
    pub routes: Vec<&'a Route>,
}

impl<'a> Objects<'a> {
    pub fn of(facts: &Facts<'a>) -> Objects<'a> {
        Objects {
            ingresses: facts.ingresses.clone(),
            classes: facts.ingress_classes.clone(),
            gateways: facts.gateways.clone(),
            listener_sets: facts.listener_sets.clone(),
            routes: facts.routes.clone(),
        }
    }
}

pub(super) enum Dialect<'a> {
    Gateway(Listeners<'a>),
    Standard(Standard<'a>),
    Nginx(Box<Nginx<'a>>),
}

pub struct Entry<'a> {
    /// `namespace/name` for a Gateway, or the name of a class.
    pub name: String,
    pub(super) dialect: Dialect<'a>,
    pub(super) class: Option<&'a IngressClass>,
    backends: &'a Backends<'a>,
}

/// An annotation or a filter that changes a request in a way that is not followed.
#[derive(Clone, Copy)]
pub struct Leftover<'a> {
    pub name: &'a str,
    value: Option<&'a str>,
    pub owner: &'a Identity,
    pub place: Place,
}

impl<'a> Leftover<'a> {
    /// The same at another commit, unless it has changed.
    pub fn key(&self) -> [Option<&'a str>; 4] {
        [Some(self.name), self.value, self.owner.namespace(), self.owner.name()]
    }
}

pub struct Entries<'a>(pub Vec<Entry<'a>>);

impl<'a> Entries<'a> {
    pub fn new(objects: &Objects<'a>, backends: &'a Backends<'a>) -> Entries<'a> {
        let gateways = gateway::gateways(objects, backends).into_iter();
        let gateways = gateways.map(|(name, it)| Entry { name, dialect: Dialect::Gateway(it), class: None, backends });
        let classes = classes(objects).into_iter().map(|(name, (class, members))| {
            let dialect = match is_nginx(name, class, &members) {
                true => Dialect::Nginx(Nginx::new(members).into()),
                false => Dialect::Standard(Standard::new(members)),
            };
            Entry { name: name.into(), dialect, class, backends }
        });
        Entries(classes.chain(gateways).collect())
    }

    /// A Gateway may be named without its namespace, if only one has that name.
    pub fn named(&self, name: &str) -> Option<&Entry<'a>> {
        let mut alike = self.0.iter().filter(|entry| entry.name.split_once('/').is_some_and(|(_, own)| own == name));
        self.0.iter().find(|entry| entry.name == name).or_else(|| alike.next().filter(|_| alike.next().is_none()))
    }

    /// What to write in place of a name that none of them has.
    pub fn choices<'e>(all: impl Iterator<Item = &'e Entry<'a>>, written: &str) -> String
    where
        'a: 'e,
    {
        let mut names: Vec<&str> = all.map(|entry| entry.name.as_str()).collect();
        names.sort_unstable();
        names.dedup();
        match nearest(written, names.iter().copied()) {
            Some(near) => format!("did you mean {}?", Quoted(near)),
            None if names.is_empty() => "the manifests hold no Ingress, Gateway or HTTPRoute".into(),
            None => format!("write {}", alternatives(&names[..names.len().min(20)])),
        }
    }
}

fn classes<'a>(objects: &Objects<'a>) -> BTreeMap<&'a str, (Option<&'a IngressClass>, Vec<Member<'a>>)> {
    let declared = objects.classes.iter().filter_map(|&class| Some((class.id.name()?, (Some(class), Vec::new()))));
    let mut all: BTreeMap<_, _> = declared.collect();
    let default = objects.classes.iter().find(|it| it.default_mark.is_some()).and_then(|it| it.id.name());
    let class_of = |ingress: &'a Ingress| ingress.class.or(default.unwrap_or(NO_CLASS));
    for &ingress in &objects.ingresses {
        all.entry(class_of(ingress).unwrap_or(NO_CLASS)).or_default();
    }
    for &ingress in &objects.ingresses {
        let (own, place) = (class_of(ingress), ingress.id.place);
        let is_open = own.is_none() || ingress.class == Maybe::Unset && default.is_none();
        if let Some((_, members)) = own.and_then(|name| all.get_mut(name)) {
            members.push(Member { ingress, doubt: None });
        }
        // A class that the scope does not hold may be the cluster's default.
        let others = all.iter_mut().take_while(|_| is_open).filter(|(name, _)| Some(**name) != own);
        for (_, (_, members)) in others.filter(|(_, (class, _))| own.is_none() || class.is_none()) {
            let doubt = Step::at(place, format!("the class of {} is not known", ingress.id.label()));
            members.push(Member { ingress, doubt: Some(doubt) });
        }
    }
    all
}

/// Without its IngressClass, the class's name and the annotations tell.
fn is_nginx(name: &str, class: Option<&IngressClass>, members: &[Member<'_>]) -> bool {
    let sure = || members.iter().filter(|member| member.doubt.is_none());
    let uses = |prefix| sure().flat_map(|it| it.ingress.rules.annotations.iter()).any(|it| it.key.starts_with(prefix));
    match class.and_then(|class| class.controller.as_deref()) {
        Some(controller) if controller.contains(NGINX_CONTROLLER) => true,
        Some(controller) => controller.starts_with("k8s.io/") && uses(nginx::PREFIX),
        None if ["traefik", "haproxy", "alb", "gce", "cilium", "kong", "istio", "contour"]
            .iter()
            .any(|it| name.contains(it)) =>
        {
            false
        }
        None => uses(nginx::PREFIX) || name.contains("nginx") && !uses("nginx.org/"),
    }
}

impl<'a> Entry<'a> {
    /// An entry point that does not exist, and so serves nothing.
    pub fn absent(name: &str, backends: &'a Backends<'a>) -> Entry<'a> {
        Entry { name: name.into(), dialect: Dialect::Gateway(Listeners::default()), class: None, backends }
    }

    /// Such as "Gateway infra/edge".
    pub fn title(&self) -> String {
        match self.dialect {
            Dialect::Gateway(_) => format!("Gateway {}", self.name),
            Dialect::Standard(_) => format!("class {}", self.name),
            Dialect::Nginx(_) => format!("class {} (ingress-nginx)", self.name),
        }
    }

    pub fn nginx(&self) -> Option<&Nginx<'a>> {
        if let Dialect::Nginx(nginx) = &self.dialect { Some(nginx) } else { None }
    }

    pub fn site(&self, door: Door, host: &str) -> Site<'a> {
        match &self.dialect {
            Dialect::Gateway(listeners) => listeners.site(door, host, self.backends),
            _ if !matches!(door, Door::HTTP | Door::HTTPS) => {
                Site::answering(Action::Refuse, "an Ingress is served on port 80 for HTTP and 443 for HTTPS".into())
            }
            Dialect::Standard(standard) => standard.site(host, self.backends),
            Dialect::Nginx(nginx) => nginx.site(door, host, self.backends),
        }
    }

    /// HTTPS first.
    pub(super) fn doors(&self) -> Vec<Door> {
        match &self.dialect {
            Dialect::Gateway(listeners) => listeners.doors().collect(),
            Dialect::Standard(_) | Dialect::Nginx(_) => vec![Door::HTTPS, Door::HTTP],
        }
    }

    /// The hostnames that its listeners and rules are written for, in no order.
    pub(super) fn hosts(&self) -> Vec<&str> {
        match &self.dialect {
            Dialect::Gateway(listeners) => listeners.hosts().collect(),
            Dialect::Standard(standard) => standard.hosts().collect(),
            Dialect::Nginx(nginx) => nginx.hosts().collect(),
        }
    }

    pub fn leftovers(&self) -> Vec<Leftover<'a>> {
        let annotations = |members: &[Member<'a>], is_left: fn(&str) -> bool| {
            let ingresses = members.iter().filter(|member| member.doubt.is_none()).map(|member| member.ingress);
            let of_ingress = |ingress: &'a Ingress| {
                let left = ingress.rules.annotations.iter().filter(move |it| is_left(&it.key));
                left.map(|it| Leftover { name: &it.key, value: it.value.or(""), owner: &ingress.id, place: it.place })
            };
            ingresses.flat_map(of_ingress).collect::<Vec<_>>()
        };
        let mut all = match &self.dialect {
            Dialect::Nginx(it) => {
                annotations(it.members(), |key| key.starts_with(nginx::PREFIX) && !nginx::is_followed(key))
            }
            Dialect::Standard(it) => annotations(it.members(), |key| {
                let prefix = key.split('/').next().unwrap_or_default();
                ["ingress.", "haproxy", "konghq", "nginx", "projectcontour"].iter().any(|part| prefix.contains(part))
            }),
            Dialect::Gateway(listeners) => listeners.routes().flat_map(filters).collect(),
        };
        all.sort_by_key(|it| (it.name, it.owner.namespace(), it.owner.name(), it.place.span));
        all.dedup_by_key(|it| (it.name, it.owner.place));
        all
    }
}

fn filters(route: &Route) -> impl Iterator<Item = Leftover<'_>> {
    let all = route.rules.iter().flat_map(|rules| rules.iter()).flat_map(|rule| rule.filters.iter());
    all.filter_map(|filter| {
        let name = match &filter.value {
            Filter::Aside(kind) => kind.as_str(),
            Filter::Rewrite { host: Some(_), .. } => "URLRewrite of the host",
            _ => return None,
        };
        Some(Leftover { name, value: None, owner: &route.id, place: filter.place })
    })
}
