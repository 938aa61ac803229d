//! The peers of plugins' rules, with the Services and the sets of addresses that they name.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::Lowering;
use crate::{
    index::{
        Labels, Maybe, PluginPolicy, PortRef, Selector, Service,
        plugin::{AddressSet, Entity, Match, Plugin, PluginPeer, Ranges, ServiceRef, Traits},
    },
    reach::{
        Addresses, Bounds, Ports,
        namespaces::is_among,
        policies::{OverPods, Party, Rule},
        sets::{Namespaces, PodSet, Pods, all_hold},
    },
    source::Place,
};

/// That of the Service `kube-dns`, which every cluster has and hardly any repository.
static DNS_PODS: LazyLock<Selector> = LazyLock::new(|| Selector::of_label("k8s-app", "kube-dns"));

/// What a Service leads to, and on which ports. `None` for those of a Service that is not at hand.
type Backend<'a> = (Party<'a>, Option<Result<&'a Service, Ports>>);

/// Addresses that match the nodes and the API server too, if theirs lie in it.
pub(super) fn range<'a>(addresses: Addresses, is_sure: bool, over_pods: OverPods) -> Party<'a> {
    let nodes = addresses.hold_private().filter(|&holds| is_sure || !holds);
    let hosts = [(is_sure && addresses.hold_all_ipv4()).then_some(true), nodes, nodes];
    Party::Addresses { addresses, is_sure, hosts, over_pods }
}

/// Addresses that match no pod and no node. An API server may run outside the cluster.
pub(super) fn outside<'a>(addresses: Addresses, is_sure: bool) -> Party<'a> {
    Party::Addresses { addresses, is_sure, hosts: [None, Some(false), Some(false)], over_pods: OverPods::Settled }
}

impl<'a> Lowering<'a, '_> {
    pub(super) fn add_peer(&mut self, peer: &'a PluginPeer, policy: &'a PluginPolicy, add: &mut impl FnMut(Party<'a>)) {
        match peer {
            PluginPeer::Anyone => add(Party::Anyone),
            PluginPeer::Pods(pods) => add(Party::Pods(self.off_host(Pods::of(pods, policy.id.namespace())))),
            PluginPeer::Outside { ranges, except } => {
                let holes = Addresses::of(except.iter().copied());
                for (addresses, is_sure) in self.ranges(ranges).into_iter().filter(|it| !it.0.is_empty()) {
                    add(outside(addresses.minus(&holes), is_sure && !except.is_open));
                }
            }
            PluginPeer::Entity(Entity::Cluster) => {
                add(Party::Pods(self.set(Pods::ALL)));
                add(Party::Hosts { hosts: [Some(true); 3], is_named: false });
            }
            // An API server that runs on a node is that node too.
            PluginPeer::Entity(Entity::ApiServer) => self.hosts([Some(true), Some(false), Some(false)], add),
            PluginPeer::Entity(Entity::OwnNode) => self.hosts([Some(false), Some(true), Some(false)], add),
            PluginPeer::Entity(Entity::OtherNodes) => self.hosts([None, Some(false), Some(true)], add),
            PluginPeer::SomeNodes => self.hosts([None, Some(false), None], add),
            PluginPeer::Service(service) => self.backends(service, policy).into_iter().for_each(|it| add(it.0)),
            PluginPeer::Names(pattern) => add(Party::Names { pattern, needs_lookup: policy.plugin == Plugin::Cilium }),
            PluginPeer::Matching(found) => self.matching(found, policy, add),
        }
    }

    /// A pod on the host's network counts as another node.
    fn hosts(&mut self, hosts: [Option<bool>; 3], add: &mut impl FnMut(Party<'a>)) {
        if hosts[2] != Some(false) {
            add(Party::Pods(self.set(PodSet { on_host: Some(true), is_sure: hosts[2].is_some(), ..Pods::ALL.into() })));
        }
        add(Party::Hosts { hosts, is_named: true });
    }

    /// Whatever has its address in a range, be it a pod.
    pub(super) fn by_address(&mut self, addresses: Addresses, is_sure: bool, add: &mut impl FnMut(Party<'a>)) {
        let may_hold_pods = addresses.hold_private() != Some(false) || self.knows_addresses;
        let pods =
            may_hold_pods.then(|| self.set(PodSet { within: Some(addresses.clone()), is_sure, ..Pods::ALL.into() }));
        add(range(addresses, is_sure, OverPods::Settled));
        pods.into_iter().for_each(|pods| add(Party::Pods(pods)));
    }

    /// What is surely in them, and what may be.
    fn ranges(&self, ranges: &Ranges) -> [(Addresses, bool); 2] {
        let is_group = |set: &AddressSet| set.id.group.as_str() == "cilium.io";
        let [sure, possible] = match ranges {
            Ranges::Written(net) => return [(Addresses::of([*net]), true), Default::default()],
            Ranges::Group(name)
                if self.facts.address_sets.iter().any(|it| is_group(it) && it.id.name() == Some(name)) =>
            {
                self.sets_where(|set| Some(is_group(set) && set.id.name()? == name.as_str()))
            }
            Ranges::Groups(selector) => {
                self.sets_where(|set| all_hold([Some(is_group(set)), selector.matches(&set.labels)]))
            }
            Ranges::Group(_) | Ranges::Unknown => [Addresses::default(), Addresses::all()],
        };
        [(possible.minus(&sure), false), (sure, true)]
    }

    /// The addresses that are surely in such a set, and those that may be.
    fn sets_where(&self, is_wanted: impl Fn(&AddressSet) -> Option<bool>) -> [Addresses; 2] {
        let (mut sure, mut possible, mut is_open) = (Vec::new(), Vec::new(), false);
        for (set, answer) in
            self.facts.address_sets.iter().map(|set| (set, is_wanted(set))).filter(|it| it.1 != Some(false))
        {
            is_open |= set.nets.is_open;
            possible.extend(set.nets.iter().copied());
            sure.extend(set.nets.iter().copied().filter(|_| answer.is_some()));
        }
        [Addresses::of(sure), if is_open { Addresses::all() } else { Addresses::of(possible) }]
    }

    /// The addresses of the sets that Calico's selectors match as they do pods.
    fn sets_among(&self, pods: Pods<'_>) -> [Addresses; 2] {
        let none = Labels::default();
        self.sets_where(|set| {
            let space = self.spaces.binary_search_by(|space| space.0.cmp(&set.id.namespace())).ok();
            let space = space.filter(|_| set.id.kind.as_str() == "NetworkSet").map_or(&none, |at| &*self.spaces[at].1);
            all_hold([Some(set.id.kind.ends_with("NetworkSet")), is_among(Traits([&set.labels, space, &none]), pods)])
        })
    }

    fn matching(&mut self, found: &'a Match, policy: &'a PluginPolicy, add: &mut impl FnMut(Party<'a>)) {
        if let Some(service) = &found.service {
            return self.backends(service, policy).into_iter().for_each(|it| add(it.0));
        }
        let (within, is_sure) = nets(found);
        let selected = found.selector.as_ref().map(|endpoints| Pods::of(endpoints, policy.id.namespace()));
        if selected.is_none() && found.not_selector.is_none() {
            return self.by_address(within.unwrap_or_else(Addresses::all), is_sure, add);
        }
        let [mut sure, mut possible] =
            selected.map_or_else(|| [Addresses::all(), Addresses::all()], |it| self.sets_among(it));
        let mut pods = selected.unwrap_or(Pods::ALL);
        pods.conditions[1] = found.not_selector.as_ref();
        if let Some(unwanted) = &found.not_selector {
            let [surely_not, possibly_not] = self.sets_among(Pods { conditions: [Some(unwanted), None], ..Pods::ALL });
            (sure, possible) = (sure.minus(&possibly_not), possible.minus(&surely_not));
        }
        add(Party::Pods(self.off_host(PodSet { within: within.clone(), is_sure, ..pods.into() })));
        for (addresses, is_certain) in [(possible.minus(&sure), false), (sure, is_sure)] {
            let addresses = within.as_ref().map_or(addresses.clone(), |within| addresses.intersection(within));
            match selected {
                _ if addresses.is_empty() => {}
                Some(_) => self.by_address(addresses, is_certain, add),
                None => {
                    let on_host = PodSet {
                        within: Some(addresses.clone()),
                        on_host: Some(true),
                        is_sure: is_certain,
                        ..Pods::ALL.into()
                    };
                    add(Party::Pods(self.set(on_host)));
                    add(range(addresses, is_certain, OverPods::Settled));
                }
            }
        }
    }

    /// The policy's pods that a rule's own end matches.
    pub(super) fn narrowed(&self, pods: Pods<'a>, own: &'a Match, policy: &'a PluginPolicy) -> PodSet<'a> {
        let mut also = own.selector.as_ref().map_or(Pods::ALL, |endpoints| Pods::of(endpoints, policy.id.namespace()));
        also.conditions[1] = own.not_selector.as_ref();
        let (within, is_sure) = nets(own);
        PodSet { also: vec![also], within, is_sure: is_sure && own.service.is_none(), ..pods.into() }
    }

    /// A rule for each Service that may be meant, on its target ports.
    pub(super) fn per_service(
        &mut self,
        rule: Rule<'a>,
        wanted: &'a ServiceRef,
        policy: &'a PluginPolicy,
        place: Place,
    ) -> Vec<Rule<'a>> {
        let of_backend = |(party, ports): Backend<'a>| {
            let (mut numbered, mut named) = (Bounds::default(), Vec::new());
            match ports {
                Some(Ok(service)) => {
                    for port in service.ports.iter() {
                        let range = |first, last| Ports::range(port.protocol.name(), first, last);
                        match &port.target {
                            Some(PortRef::Number(number)) => numbered.add(&range(*number, *number), true),
                            Some(PortRef::Name(name)) if rule.numbered_ports.possible.overlaps(&range(1, u16::MAX)) => {
                                named.push((Some(port.protocol), name.as_str()));
                            }
                            _ => numbered.add(&range(1, u16::MAX), false),
                        }
                    }
                    numbered.add(&if service.ports.is_open { Ports::all().clone() } else { Ports::default() }, false);
                }
                Some(Err(ports)) => numbered.add(&ports, true),
                None => numbered.add(Ports::all(), false),
            }
            let Bounds { sure, possible } = &rule.numbered_ports;
            let numbered_ports =
                Bounds { sure: numbered.sure.intersection(sure), possible: numbered.possible.intersection(possible) };
            Rule { parties: vec![(party, place)], numbered_ports, named_ports: named, ..rule.clone() }
        };
        self.backends(wanted, policy).into_iter().map(of_backend).collect()
    }

    fn backends(&mut self, wanted: &'a ServiceRef, policy: &'a PluginPolicy) -> Vec<Backend<'a>> {
        // To Cilium, no namespace is any, and to Calico the policy's own.
        let namespace = match (wanted.namespace.as_deref(), policy.plugin) {
            (Maybe::Unset, Plugin::Calico) => policy.id.namespace().map_or(Maybe::Unknown, Maybe::Set),
            (namespace, _) => namespace,
        };
        let fits = |wanted: Maybe<&str>, own: Option<&str>| match wanted {
            Maybe::Unset => Some(true),
            wanted => Some(*wanted.get()? == own?),
        };
        let by_name = self.services.get_or_init(|| {
            let mut by_name = FxHashMap::<_, Vec<_>>::default();
            self.facts.services.iter().for_each(|&service| by_name.entry(service.id.name()).or_default().push(service));
            by_name
        });
        let candidates: Vec<&Service> = match wanted.name.get() {
            Some(name) => {
                [Some(name.as_str()), None].iter().filter_map(|name| by_name.get(name)).flatten().copied().collect()
            }
            None => self.facts.services.clone(),
        };
        let (mut found, mut is_found) = (Vec::new(), false);
        for service in candidates {
            let id = &service.id;
            let answers = [
                fits(namespace, id.namespace()),
                fits(wanted.name.as_deref(), id.name()),
                wanted.labels.matches(&service.labels),
            ];
            let answer = all_hold(answers);
            is_found |= answer == Some(true);
            let party = match &service.selector {
                _ if answer == Some(false) => continue,
                Some(selector) => {
                    let pods = PodSet {
                        is_sure: answer.is_some(),
                        ..Pods::new(Namespaces::Own(id.namespace()), Some(selector)).into()
                    };
                    Party::Pods(if policy.plugin == Plugin::Cilium { self.off_host(pods) } else { self.set(pods) })
                }
                None if policy.plugin == Plugin::Cilium => outside(Addresses::all(), false),
                None => Party::Unknown,
            };
            found.push((party, Some(Ok(service))));
        }
        match (namespace.get().copied(), wanted.name.as_deref()) {
            _ if is_found => {}
            (Some("default"), Maybe::Set("kubernetes")) => {
                let party = Party::Hosts { hosts: [Some(true), Some(false), Some(false)], is_named: true };
                found.push((party, Some(Err(Ports::range("TCP", 1, u16::MAX)))));
            }
            (Some("kube-system"), Maybe::Set("kube-dns")) => {
                let pods = self.off_host(Pods::new(Namespaces::Own(Some("kube-system")), Some(&DNS_PODS)));
                found.push((
                    Party::Pods(pods),
                    Some(Err(Ports::range("UDP", 53, 53).union(&Ports::range("TCP", 53, 53)))),
                ));
            }
            // Something that is not at hand makes it.
            (namespace, _) => {
                let pods = Pods::new(namespace.map_or(Namespaces::All, |name| Namespaces::Own(Some(name))), None);
                found.push((Party::Pods(self.set(PodSet { is_sure: false, ..pods.into() })), None));
                found.push((outside(Addresses::all(), false), None));
            }
        }
        found
    }
}

/// The addresses that one end of a rule is limited to, and whether it is to no fewer.
fn nets(Match { nets, not_nets, .. }: &Match) -> (Option<Addresses>, bool) {
    let within = (!nets.is_empty() || !not_nets.is_empty()).then(|| {
        // A rule is for one family.
        let family =
            not_nets.first().filter(|_| nets.is_surely_empty()).and_then(|net| ipnet::IpNet::new(net.addr(), 0).ok());
        let wanted = if nets.is_open { Addresses::all() } else { Addresses::of(nets.iter().copied().chain(family)) };
        wanted.minus(&Addresses::of(not_nets.iter().copied()))
    });
    (within, !nets.is_open && !not_nets.is_open)
}
