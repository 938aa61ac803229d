//! All of an Ingress that decides where a request goes.

use super::{Destination, List, Maybe, Name, Placed, spelling, value::position};
use crate::{model::meta::Meta, schema::Field, source::Place};

#[derive(Clone, Debug)]
pub struct IngressRules {
    pub hosts: List<HostRule>,
    pub default_backend: Maybe<Destination>,
    /// `None` if it has no `tls`.
    pub tls: Option<Placed<Box<[Name]>>>,
    /// Those with a prefix, which may be a controller's.
    pub annotations: List<Annotation>,
    pub created: Option<Name>,
}

#[derive(Clone, Debug)]
pub struct HostRule {
    pub position: u32,
    pub host: Placed<Maybe<Name>>,
    pub paths: List<PathRule>,
}

#[derive(Clone, Debug)]
pub struct PathRule {
    pub position: u32,
    /// `None` if it is opaque.
    pub path: Placed<Option<Name>>,
    pub path_type: Maybe<Name>,
    /// `None` if it is opaque.
    pub backend: Option<Destination>,
}

#[derive(Clone, Debug)]
pub struct Annotation {
    pub key: Name,
    pub value: Maybe<Name>,
    pub place: Place,
}

/// No controller routes by these, and some of them are long.
const BOOKKEEPING: [&str; 5] =
    ["kubectl.kubernetes.io/", "meta.helm.sh/", "argocd.argoproj.io/", "cert-manager.io/", "external-dns."];

impl IngressRules {
    pub(super) fn read(root: Field<'_>) -> IngressRules {
        let (spec, meta) = (root.get("spec"), Meta::of(root).0);
        let path_rule = |entry: Field<'_>| {
            Some(PathRule {
                position: position(entry),
                path: Placed { value: entry.get("path").str_or("/").map(Name::from), place: entry.get("path").place() },
                path_type: Maybe::of(entry.get("pathType")),
                backend: Destination::of_ingress(entry.get("backend")),
            })
        };
        let host_rule = |rule: Field<'_>| {
            Some(HostRule {
                position: position(rule),
                host: Placed { value: spelling(rule.get("host")), place: rule.get("host").place() },
                paths: List::read(rule.get("http").get("paths"), path_rule),
            })
        };
        let (fallback, tls, annotations) = (spec.get("defaultBackend"), spec.get("tls"), meta.get("annotations"));
        let tls_hosts = tls.items().flat_map(|it| it.get("hosts").items()).filter_map(|it| spelling(it).get().cloned());
        let is_kept = |key: &str| key.contains('/') && !BOOKKEEPING.iter().any(|it| key.starts_with(it));
        let kept = annotations.entries().filter(|(key, _)| is_kept(key));
        let kept = kept.map(|(key, it)| Annotation { key: key.into(), value: Maybe::of(it), place: it.key_place() });
        IngressRules {
            hosts: List::read(spec.get("rules"), host_rule),
            default_backend: match Destination::of_ingress(fallback) {
                Some(destination) => Maybe::Set(destination),
                None if fallback.is_absent() => Maybe::Unset,
                None => Maybe::Unknown,
            },
            tls: tls.items().next().map(|_| Placed { value: tls_hosts.collect(), place: tls.key_place() }),
            annotations: List::new(kept.collect(), annotations.is_partial()),
            created: Name::of(meta.get("creationTimestamp")),
        }
    }
}
