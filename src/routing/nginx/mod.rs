//! ingress-nginx with its default configuration: a server for each host, and in it a location for each path.

mod actions;
mod annotations;
mod canary;
mod locations;

use annotations::Annotations;
pub use annotations::{PREFIX, is_followed};
use canary::Canaries;
use locations::{Location, Server};
use rustc_hash::FxHashMap;

use super::{
    backends::Backends,
    hosts::{ByHost, Labels, UNKNOWN_HOST},
    ingress::Member,
    request::Door,
    rule::{Action, Origin, PathMatch, Rule, Step},
    site::Site,
    template::{Piece, Template},
};
use crate::index::{Annotation, HostRule, Identity};

/// A rule for a host, with the position of its Ingress among the members.
type Holder<'a> = (usize, Option<&'a HostRule>);

pub struct Nginx<'a> {
    members: Vec<Member<'a>>,
    servers: ByHost<'a, Holder<'a>>,
    /// The host that each stands for.
    aliases: ByHost<'a, &'a str>,
    /// By the name with or without `www.` that redirects to a host.
    twins: FxHashMap<String, (&'a str, Origin<'a>)>,
    /// The members with a default backend and no rule.
    catch_alls: Vec<usize>,
    canaries: Canaries<'a>,
}

impl<'a> Nginx<'a> {
    pub fn new(members: Vec<Member<'a>>) -> Nginx<'a> {
        let (mut servers, mut aliases, mut twins, mut catch_alls) =
            (ByHost::default(), ByHost::default(), FxHashMap::default(), Vec::new());
        for (at, member) in members.iter().enumerate() {
            let annotations = Annotations(member.ingress);
            if annotations.switch("canary").is_some() {
                continue;
            }
            catch_alls.extend(member.fallback().filter(|_| member.hosts().next().is_none()).map(|_| at));
            for (host, rule) in member.hosts() {
                servers.add(host, (at, rule));
                let names = annotations.text("server-alias").into_iter().flat_map(|list| list.split(','));
                for name in names.map(str::trim).filter(|name| !name.is_empty()) {
                    aliases.add(if name.starts_with('~') { UNKNOWN_HOST } else { name }, host);
                }
                if let Some(annotation) = annotations.switch("from-to-www-redirect").filter(|_| !host.is_empty()) {
                    let twin = host.strip_prefix("www.").map_or_else(|| format!("www.{host}"), str::to_owned);
                    twins.insert(twin, (host, Origin::implied(&member.ingress.id, annotation.place)));
                }
            }
        }
        let canaries = Canaries::new(&members, &servers);
        Nginx { members, servers, aliases, twins, catch_alls, canaries }
    }

    pub fn members(&self) -> &[Member<'a>] {
        &self.members
    }

    pub fn hosts(&self) -> impl Iterator<Item = &str> {
        self.servers.names().chain(self.aliases.names()).chain(self.twins.keys().map(String::as_str))
    }

    pub fn site(&self, door: Door, host: &str, backends: &Backends<'a>) -> Site<'a> {
        let servers = self.servers.taking(host, Labels::One);
        let exact = servers.first().copied().filter(|name| *name == host);
        let alias = self.aliases.taking(host, Labels::Many).first().map(|name| (*name, self.aliases.named(name)[0]));
        let is_named = exact.is_some() || alias.is_some_and(|(name, _)| name == host);
        let mut site = match self.twins.get(host).filter(|_| !is_named) {
            Some(&(target, origin)) => twin(door, target, origin),
            None => {
                let name = exact.or(alias.map(|(_, target)| target)).or(servers.first().copied()).unwrap_or("");
                // A certificate is looked for under the host's own name, and then under its wildcard.
                let listed = self.servers.named(name).iter().map(|&(at, _)| &self.members[at]);
                let mut holders = servers.iter().filter(|it| !it.is_empty()).flat_map(|it| self.servers.named(it));
                let tls = holders.find_map(|&(at, _)| tls_of(&self.members[at], None));
                let tls = tls.or_else(|| listed.filter(|_| alias.is_some()).find_map(|it| tls_of(it, Some(host))));
                self.server(name).site(&actions::Context { nginx: self, door, host, backends, tls })
            }
        };
        let mut vague = self.servers.perhaps_taking(host, Labels::One);
        vague.extend(self.aliases.perhaps_taking(host, Labels::Many).into_iter().filter(|_| exact.is_none()));
        if let Some(name) = vague.first() {
            let place = self.servers.named(name).first().map(|&(at, _)| self.members[at].ingress.id.place);
            let text = format!("a variable or a regex decides whether another Ingress takes {host}");
            site.doubt = Some(Step { text, place });
        }
        site
    }

    fn server(&self, name: &'a str) -> Server<'_, 'a> {
        let holders = self.servers.named(name).iter().map(|&(at, rule)| (&self.members[at], rule));
        let catch_alls = self.catch_alls.iter().filter(|_| name.is_empty()).map(|&at| &self.members[at]);
        Server::new(name, holders.collect(), catch_alls.collect())
    }
}

fn tls_of<'a>(member: &Member<'a>, listed: Option<&str>) -> Option<Origin<'a>> {
    let tls = member.ingress.rules.tls.as_ref()?;
    let is_listed = listed.is_none_or(|host| tls.value.iter().any(|name| name.as_str() == host));
    is_listed.then(|| Origin::implied(&member.ingress.id, tls.place))
}

fn twin<'a>(door: Door, target: &'a str, origin: Origin<'a>) -> Site<'a> {
    let location = Template::of([Piece::Text(door.url(target)), Piece::Trimmed]);
    let rule = Rule::new(Some(origin), "", PathMatch::ANY, Action::Redirect { status: 308, location });
    let steps = vec![Step::at(origin.place, "from-to-www-redirect")];
    Site { rules: vec![Rule { steps, ..rule }], ..Site::default() }
}

/// An annotation that turns a plain path of another Ingress into a regex.
pub struct Contagion<'a> {
    pub owner: &'a Identity,
    pub annotation: &'a Annotation,
    pub host: &'a str,
    pub victim: Origin<'a>,
    pub path: &'a str,
}

pub fn contagions<'a>(nginx: &Nginx<'a>) -> Vec<Contagion<'a>> {
    let is_shared =
        |name: &&str| *name != UNKNOWN_HOST && nginx.servers.named(name).windows(2).any(|it| it[0].0 != it[1].0);
    let mut hosts: Vec<&str> = nginx.servers.names().filter(is_shared).collect();
    hosts.sort_unstable();
    let of_host = |host: &'a str| {
        let server = nginx.server(host);
        let is_sure = |it: &&Location<'_, 'a>| it.member.doubt.is_none() && !it.annotations().is_partial();
        let written = || server.locations.iter().filter(is_sure).filter(|it| it.origin.positions.is_some());
        let (cause, annotation) = written().find_map(|it| Some((it, it.regex_cause()?)))?;
        let owner = &cause.member.ingress.id;
        let is_victim = |it: &&Location<'_, 'a>| {
            let id = &it.member.ingress.id;
            it.is_plain && it.regex_cause().is_none() && (&id.name, &id.namespace) != (&owner.name, &owner.namespace)
        };
        let victim = written().find(is_victim)?;
        Some(Contagion { owner, annotation, host, victim: victim.origin, path: victim.written })
    };
    hosts.into_iter().filter_map(of_host).collect()
}
