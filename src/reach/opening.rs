//! The smallest policies that open one connection, and the proof that they do nothing else.

use std::{collections::BTreeMap, ops::ControlFlow};

use super::{
    AddressRange, Case, Change, Extras, Network, Pattern, Ports, Problem, changes,
    decide::{End, Half},
    manifest::{Manifest, Other},
    sets::{Namespaces, Pods},
};
use crate::{
    diagnostic::Quoted,
    index::{self, Fact, plugin::Plugin},
    model::networking::Direction,
    schema::Object,
    source::FileId,
    yaml,
};

/// More pairs than this are no longer one connection.
const MOST_PAIRS: usize = 200;

pub enum Opening<'a> {
    /// Every pair connects already.
    Needless,
    /// YAML documents.
    Policies(String),
    /// No such policy is enough: a rule comes first, or the answer cannot be told. The reasons of the case say which.
    Overruled(Box<Case<'a>>),
    /// The policies would also change these.
    TooWide(Vec<Change>),
}

impl<'a> Network<'a, '_> {
    pub fn opening(&self, from: &Pattern, to: &Pattern, ports: &Ports) -> Result<Opening<'a>, Problem> {
        let mut closed = Vec::new();
        let walked = self.each_case(&self.question(from, to, Some(ports))?, false, |case| {
            closed.extend((case.connects != Some(true)).then_some(case));
            if closed.len() > MOST_PAIRS { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        if walked.is_break() {
            let message = format!("more than {MOST_PAIRS} pairs of peers would have to be opened");
            return Err(Problem::new(message, "name one workload at each end"));
        }
        let Some(first) = closed.first() else { return Ok(Opening::Needless) };
        let text = self.manifests(&closed)?;
        let policies = facts(&text);
        let guests = self.workloads[self.scope.index.workloads.len()..].to_vec();
        let after = Network::with(self.scope, Extras { guests, policies: &policies });
        if after.connects(from, to, Some(ports))? != Some(true) {
            let is_shut = |case: &&Case<'_>| {
                let ends = case.ends.map(|end| match end {
                    End::Name(name) => End::Name(after.names.number(&self.names.text(name))),
                    end => end,
                });
                after.allowed(ends[0], ends[1], &case.asked).sure != case.asked
            };
            return Ok(Opening::Overruled(closed.iter().find(is_shut).unwrap_or(first).clone().into()));
        }
        // Only the connections of the pods that the new policies select can change.
        let guards = |pod| Direction::BOTH.map(|it| (self.guards(pod, it).len(), after.guards(pod, it).len()));
        let is_selected = |&pod: &usize| guards(pod).iter().any(|(before, after)| before != after);
        let focus: Vec<bool> = self.peers.iter().map(|peer| peer.pods.iter().any(is_selected)).collect();
        let mut others = changes((self, &focus), (&after, &focus));
        for change in others.iter_mut().filter(|change| are_all_asked(&closed, change)) {
            let is_meant =
                |case: &&Case<'_>| self.is_end(case.ends[0], &change.from) && self.is_end(case.ends[1], &change.to);
            for case in closed.iter().filter(is_meant) {
                change.opened.remove(&case.asked);
                change.unknown.remove(&case.asked);
            }
        }
        others.retain(|it| [&it.opened, &it.closed, &it.unknown].iter().any(|ports| !ports.is_empty()));
        Ok(if others.is_empty() { Opening::Policies(text) } else { Opening::TooWide(others) })
    }

    /// Whether a change's peer is this end, or a part of it. A guest stands for every pod with its labels.
    fn is_end(&self, end: End, name: &str) -> bool {
        match end {
            End::Pod(pod) if self.is_guest(pod) => {
                let (guest, terms) = (self.workload(pod), self.selector(pod));
                let pods = self.select(Pods::new(Namespaces::Own(guest.id.namespace()), Some(&terms)));
                pods.iter().any(|&(pod, _)| self.peers[self.peer_of(pod)].id == name)
            }
            End::Pod(pod) => self.peers[self.peer_of(pod)].id == name,
            End::Outside(range) | End::Unnamed(range) => {
                AddressRange::parse(name).is_some_and(|other| other.addresses().overlaps(&range.addresses()))
            }
            End::Name(number) => *self.names.text(number) == *name,
            End::Host(host) => host.name() == name,
        }
    }

    /// One policy for each workload and direction that stands in the way.
    fn manifests(&self, cases: &[Case<'_>]) -> Result<String, Problem> {
        let mut manifests = BTreeMap::<_, Manifest>::new();
        for (case, direction) in cases.iter().flat_map(|case| Direction::BOTH.map(|direction| (case, direction))) {
            let Some(half) = Half::of(case.ends[0], case.ends[1], direction) else { continue };
            let lacking = case.asked.minus(&self.verdict(half, &case.asked).sure);
            if lacking.is_empty() {
                continue;
            }
            let (other, peer) = (self.other(half)?, &self.peers[self.peer_of(half.pod)]);
            let manifest = manifests.entry((direction == Direction::Ingress, &peer.id));
            let manifest = manifest.or_insert_with(|| Manifest {
                name: self.free_name(half, &other, &lacking),
                namespace: peer.namespace.to_owned(),
                direction,
                pods: self.selector(half.pod),
                rules: Vec::new(),
            });
            manifest.add(other, lacking);
        }
        Ok(manifests.values().map(Manifest::to_string).collect())
    }

    fn other(&self, half: Half) -> Result<Other, Problem> {
        let is_cilium = self.model.plugin == Some(Plugin::Cilium);
        let by_address = |name: &str| {
            Problem::new(
                format!("a NetworkPolicy cannot name {}", Quoted(name)),
                "give its address or its range instead",
            )
        };
        Ok(match half.other {
            End::Pod(pod) if self.model.plugin.is_some() && self.workload(pod).host_network == Some(true) => {
                let message = format!(
                    "{} is on the host's network, where no selector matches it",
                    self.peers[self.peer_of(pod)].id
                );
                return Err(Problem::new(
                    message,
                    if is_cilium { "ask for `nodes` instead" } else { "give the nodes' range instead" },
                ));
            }
            End::Pod(pod) => {
                let peer = &self.peers[self.peer_of(pod)];
                Other::Pods {
                    name: peer.name.to_owned(),
                    namespace: peer.namespace.to_owned(),
                    pods: self.selector(pod),
                }
            }
            End::Outside(range) | End::Unnamed(range) => Other::Addresses(range.addresses()),
            End::Name(name) if is_cilium && self.watches(half.pod, Some(&self.names.text(name))) != Some(true) => {
                let message = format!(
                    "no DNS rule lets Cilium see {} looked up, so it cannot allow it by name",
                    Quoted(&self.names.text(name))
                );
                return Err(Problem::new(
                    message,
                    "add `rules: {dns: [{matchPattern: \"*\"}]}` to the rule for port 53 first",
                ));
            }
            End::Name(name) if is_cilium => Other::Name(self.names.text(name).to_string()),
            End::Name(name) => return Err(by_address(&self.names.text(name))),
            End::Host(host) if is_cilium => Other::Host(host),
            End::Host(host) => return Err(by_address(host.name())),
        })
    }

    /// A name that no policy of the namespace has, so that applying it replaces nothing.
    fn free_name(&self, half: Half, other: &Other, ports: &Ports) -> String {
        let own = &self.peers[self.peer_of(half.pod)];
        let stem = Manifest::name(own.name, half.direction, other, ports);
        let is_taken = |name: &String| {
            let mut policies = self.scope.index.objects.iter().filter(|id| id.kind.ends_with("NetworkPolicy"));
            policies.any(|id| id.name() == Some(name) && id.namespace() == Some(own.namespace))
        };
        let mut names = (1..).map(|number| if number == 1 { stem.clone() } else { format!("{stem}-{number}") });
        names.find(|name| !is_taken(name)).unwrap_or(stem)
    }
}

/// The policies as they will be read from the very text that is printed.
fn facts(text: &str) -> Vec<Fact> {
    let mut facts = Vec::new();
    for document in yaml::documents(text).filter_map(|document| document.ok()) {
        let root = document.root();
        if let Some((api_version, kind)) = root.get_str("apiVersion").zip(root.get_str("kind")) {
            index::extract(&Object::new(FileId::default(), root, api_version, kind), &mut facts);
        }
    }
    facts
}

/// Whether a change is about no address but those of the cases.
fn are_all_asked(cases: &[Case<'_>], change: &Change) -> bool {
    let ranges = cases.iter().flat_map(|case| case.ends).filter_map(|end| match end {
        End::Outside(range) => Some((range.first, range.last)),
        _ => None,
    });
    let asked = ranges.collect();
    let mut changed = [&change.from, &change.to].into_iter().filter_map(|name| AddressRange::parse(name));
    changed.all(|range| range.addresses().minus(&asked).is_empty())
}
