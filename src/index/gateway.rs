//! Gateway API: gateways, routes and grants.

use super::{
    Backend, HttpRule, Identity, List, Maybe, Name, Placed, PortRef, Selector, port_number, spelling, value::position,
};
use crate::{model::meta::Meta, schema::Field, source::Place};

pub const GATEWAY_GROUP: &str = "gateway.networking.k8s.io";

#[derive(Clone, Debug)]
pub struct Gateway {
    pub id: Identity,
    pub class: Maybe<Name>,
    pub listeners: List<Listener>,
    pub listeners_place: Place,
    /// The namespaces whose ListenerSets it takes, if any.
    pub allowed_sets: Placed<Option<Allowed>>,
}

/// Further listeners for a Gateway.
#[derive(Clone, Debug)]
pub struct ListenerSet {
    pub id: Identity,
    pub parent: Option<Parent>,
    pub listeners: List<Listener>,
}

#[derive(Clone, Debug)]
pub struct Listener {
    pub name: Placed<Name>,
    pub port: Option<u16>,
    pub protocol: Maybe<Name>,
    pub hostname: Placed<Maybe<Name>>,
    /// The hostname, also where it holds a variable.
    pub spelt_hostname: Maybe<Name>,
    pub namespaces: Placed<Allowed>,
    /// If empty, the protocol decides.
    pub kinds: Placed<List<Name>>,
}

/// The namespaces whose routes a listener takes.
#[derive(Clone, Debug)]
pub enum Allowed {
    Same,
    Selected(Selector),
    /// All, or unknown.
    Any,
}

impl Gateway {
    pub(super) fn read(root: Field<'_>, id: Identity) -> Gateway {
        let listeners = root.get("spec").get("listeners");
        let sets = root.get("spec").get("allowedListeners");
        let from = sets.get("namespaces").get("from");
        let allowed = (from.str_or("None") != Some("None")).then(|| Allowed::read(sets.get("namespaces")));
        Gateway {
            allowed_sets: Placed { value: allowed, place: from.place() },
            id,
            class: Maybe::of(root.get("spec").get("gatewayClassName")),
            listeners: List::read(listeners, Listener::read),
            listeners_place: listeners.place(),
        }
    }

    /// The name that its controller is likely to give the Deployment and the Service behind it.
    pub fn proxy_name(&self) -> Option<String> {
        let (name, class) = self.id.name().zip(self.class.get())?;
        Some(match class.as_str() {
            "cilium" => format!("cilium-gateway-{name}"),
            "kgateway" | "agentgateway" | "istio-waypoint" => name.to_owned(),
            _ => format!("{name}-{class}"),
        })
    }
}

impl ListenerSet {
    pub(super) fn read(root: Field<'_>, id: Identity) -> ListenerSet {
        let spec = root.get("spec");
        let parent = Parent::read(spec.get("parentRef"));
        ListenerSet { id, parent, listeners: List::read(spec.get("listeners"), Listener::read) }
    }
}

impl Allowed {
    fn read(namespaces: Field<'_>) -> Allowed {
        match namespaces.get("from").str_or("Same") {
            Some("Same") => Allowed::Same,
            Some("Selector") => Allowed::Selected(Selector::of(namespaces.get("selector"))),
            _ => Allowed::Any,
        }
    }
}

impl Listener {
    fn read(listener: Field<'_>) -> Option<Listener> {
        let allowed = listener.get("allowedRoutes");
        let (from, kinds) = (allowed.get("namespaces").get("from"), allowed.get("kinds"));
        Some(Listener {
            name: Placed::name(listener.get("name"))?,
            port: port_number(listener.get("port")),
            protocol: Maybe::of(listener.get("protocol")),
            hostname: optional(listener, "hostname"),
            spelt_hostname: spelling(listener.get("hostname")),
            namespaces: Placed { value: Allowed::read(allowed.get("namespaces")), place: from.place() },
            kinds: Placed { value: List::read(kinds, |kind| Name::of(kind.get("kind"))), place: kinds.place() },
        })
    }
}

/// An HTTPRoute, GRPCRoute, TLSRoute, TCPRoute or UDPRoute.
#[derive(Clone, Debug)]
pub struct Route {
    pub id: Identity,
    /// The Gateways among its parents.
    pub parents: List<Parent>,
    pub hostnames: List<Placed<Name>>,
    /// The Services among its backends.
    pub backends: Box<[Backend]>,
    /// The ListenerSets among its parents.
    pub set_parents: Box<[Parent]>,
    /// A placeholder hides one of its parents.
    pub has_unknown_parent: bool,
    /// The hostnames, also those that hold a variable.
    pub spelt_hostnames: List<Name>,
    /// Only an HTTPRoute has them.
    pub rules: Option<List<HttpRule>>,
    pub created: Option<Name>,
}

#[derive(Clone, Debug)]
pub struct Parent {
    pub name: Placed<Name>,
    /// Unset for the route's namespace.
    pub namespace: Maybe<Name>,
    pub section: Placed<Maybe<Name>>,
    pub port: Option<Placed<u16>>,
    pub position: u32,
}

impl Parent {
    fn read(parent: Field<'_>) -> Option<Parent> {
        Some(Parent {
            name: Placed::name(parent.get("name"))?,
            namespace: Maybe::of(parent.get("namespace")),
            section: optional(parent, "sectionName"),
            port: port_number(parent.get("port")).map(|value| Placed { value, place: parent.get("port").place() }),
            position: position(parent),
        })
    }
}

impl Route {
    pub(super) fn read(root: Field<'_>, id: Identity) -> Route {
        let spec = root.get("spec");
        let parent = |parent: Field<'_>| Parent::read(parent).filter(|_| refers_to(parent, GATEWAY_GROUP, "Gateway"));
        let parents = spec.get("parentRefs");
        let sets = parents.items().filter(|it| matches!(it.get("kind").str(), Some("ListenerSet" | "XListenerSet")));
        let mut backends = Vec::new();
        for rule in spec.get("rules").items() {
            for backend in rule.get("backendRefs").items().filter(|&backend| refers_to(backend, "", "Service")) {
                let Some(name) = Placed::name(backend.get("name")) else { continue };
                let port = backend.get("port");
                let port =
                    port_number(port).map(|number| Placed { value: PortRef::Number(number), place: port.place() });
                backends.push(Backend { name, namespace: optional(backend, "namespace"), port });
            }
        }
        Route {
            rules: (id.kind.as_str() == "HTTPRoute").then(|| HttpRule::read_all(spec.get("rules"))),
            id,
            parents: List::read(parents, parent),
            set_parents: sets.filter_map(Parent::read).collect(),
            has_unknown_parent: parents.is_partial() || parents.items().any(|it| it.get("name").is_opaque()),
            spelt_hostnames: List::read(spec.get("hostnames"), |it| spelling(it).get().cloned()),
            created: Name::of(Meta::of(root).0.get("creationTimestamp")),
            hostnames: List::read(spec.get("hostnames"), Placed::name),
            backends: backends.into(),
        }
    }
}

/// A ReferenceGrant.
#[derive(Clone, Debug)]
pub struct Grant {
    pub id: Identity,
    /// Each with its namespace.
    pub from: List<(GroupKind, Name)>,
    /// Each with its name, if only one object is granted.
    pub to: List<(GroupKind, Maybe<Name>)>,
}

/// The core group is empty.
pub type GroupKind = (Name, Name);

impl Grant {
    pub(super) fn read(root: Field<'_>, id: Identity) -> Grant {
        let spec = root.get("spec");
        let kind = |entry: Field<'_>| {
            // Some controllers also take this name for the core group.
            let group = entry.get("group").str_or("").map(|group| if group == "core" { "" } else { group })?;
            Some((group.into(), Name::of(entry.get("kind"))?))
        };
        Grant {
            id,
            from: List::read(spec.get("from"), |from| kind(from).zip(Name::of(from.get("namespace")))),
            to: List::read(spec.get("to"), |to| Some((kind(to)?, Maybe::of(to.get("name"))))),
        }
    }
}

/// Whether a reference is to the kind that it has by default.
pub(super) fn refers_to(reference: Field<'_>, group: &str, kind: &str) -> bool {
    let written = reference.get("group");
    (written.is_absent() || written.str() == Some(group)) && reference.get("kind").str_or(kind) == Some(kind)
}

fn optional(owner: Field<'_>, name: &'static str) -> Placed<Maybe<Name>> {
    Placed { value: Maybe::of(owner.get(name)), place: owner.get(name).place() }
}
