//! The rules of an HTTPRoute: what each matches, and what it does.

use super::{List, Maybe, Name, Placed, PortRef, port_number, value::position};
use crate::{schema::Field, source::Place};

#[derive(Clone, Debug)]
pub struct HttpRule {
    pub position: u32,
    /// Alternatives. A rule without any has one that takes every request.
    pub matches: List<HttpMatch>,
    pub filters: List<Placed<Filter>>,
    pub backends: List<Destination>,
}

#[derive(Clone, Debug)]
pub struct HttpMatch {
    pub place: Place,
    /// `None` if the rule lists no match.
    pub position: Option<u32>,
    /// Such as `PathPrefix`, with the path. `None` if either is opaque.
    pub path: Option<(Name, Name)>,
    pub method: Maybe<Name>,
    pub headers: List<ValueMatch>,
    pub parameters: List<ValueMatch>,
}

/// A header or a parameter of the query.
#[derive(Clone, Debug)]
pub struct ValueMatch {
    pub name: Name,
    pub value: Name,
    pub is_regex: bool,
}

#[derive(Clone, Debug)]
pub enum Filter {
    Redirect {
        status: u16,
        scheme: Option<Name>,
        host: Option<Name>,
        port: Option<u16>,
        path: Option<PathEdit>,
    },
    Rewrite {
        host: Option<Name>,
        path: Option<PathEdit>,
    },
    /// One of the standard's that changes neither backend nor path, by its type.
    Aside(Name),
    /// An implementation's own, as `Kind name`.
    Extension(String),
}

#[derive(Clone, Debug)]
pub enum PathEdit {
    Whole(Name),
    Prefix(Name),
}

/// Where an Ingress or a route sends requests.
#[derive(Clone, Debug)]
pub struct Destination {
    pub place: Place,
    pub name: Name,
    /// Unset for the namespace of the Ingress or route.
    pub namespace: Maybe<Name>,
    pub port: Option<PortRef>,
    pub weight: u32,
    /// Set if it is no Service.
    pub other_kind: Option<Name>,
    /// It has a filter of its own that may change the path or answer the request.
    pub is_filtered: bool,
}

/// The text of a field, also where it holds a `${VARIABLE}`: equal spellings are equal in the cluster too.
pub fn spelling(field: Field<'_>) -> Maybe<Name> {
    let written = field.written().and_then(|node| node.as_str()).filter(|text| text.contains("${"));
    written.map_or_else(|| Maybe::of(field), |text| Maybe::Set(text.into()))
}

/// `None` if the field is opaque.
fn optional(value: Maybe<Name>) -> Option<Option<Name>> {
    (value != Maybe::Unknown).then(|| value.get().cloned())
}

impl HttpRule {
    pub(super) fn read_all(rules: Field<'_>) -> List<HttpRule> {
        if rules.is_absent() {
            return List::new(vec![HttpRule::read(rules)], false);
        }
        List::read(rules, |rule| (!rule.is_opaque()).then(|| HttpRule::read(rule)))
    }

    fn read(rule: Field<'_>) -> HttpRule {
        let mut matches = List::read(rule.get("matches"), |it| Some(HttpMatch::read(it, Some(position(it)))));
        if matches.is_surely_empty() {
            matches =
                List::new(vec![HttpMatch { place: rule.place(), ..HttpMatch::read(rule.get("matches"), None) }], false);
        }
        HttpRule {
            position: position(rule),
            matches,
            filters: List::read(rule.get("filters"), |it| Some(Placed { value: Filter::read(it)?, place: it.place() })),
            backends: List::read(rule.get("backendRefs"), Destination::of_route),
        }
    }
}

impl HttpMatch {
    fn read(entry: Field<'_>, position: Option<u32>) -> HttpMatch {
        let path = entry.get("path");
        let kind_and_value = path.get("type").str_or("PathPrefix").zip(path.get("value").str_or("/"));
        let values = |list| {
            List::read(list, |it| {
                let is_regex = it.get("type").str_or("Exact")? != "Exact";
                Some(ValueMatch { name: Name::of(it.get("name"))?, value: Name::of(it.get("value"))?, is_regex })
            })
        };
        HttpMatch {
            place: if path.get("value").is_absent() { entry.place() } else { path.get("value").place() },
            position,
            path: kind_and_value.map(|(kind, value)| (kind.into(), value.into())),
            method: Maybe::of(entry.get("method")),
            headers: values(entry.get("headers")),
            parameters: values(entry.get("queryParams")),
        }
    }
}

impl Filter {
    fn read(filter: Field<'_>) -> Option<Filter> {
        Some(match filter.get("type").text()? {
            "RequestRedirect" => {
                let redirect = filter.get("requestRedirect");
                let port = redirect.get("port");
                Filter::Redirect {
                    status: redirect.get("statusCode").int_or(302)?.try_into().ok()?,
                    scheme: optional(Maybe::of(redirect.get("scheme")))?,
                    host: optional(spelling(redirect.get("hostname")))?,
                    port: if port.is_absent() { None } else { Some(port_number(port)?) },
                    path: PathEdit::read(redirect.get("path"))?,
                }
            }
            "URLRewrite" => {
                let rewrite = filter.get("urlRewrite");
                let host = optional(spelling(rewrite.get("hostname")))?;
                Filter::Rewrite { host, path: PathEdit::read(rewrite.get("path"))? }
            }
            "ExtensionRef" => {
                let [kind, name] =
                    ["kind", "name"].map(|key| filter.get("extensionRef").get(key).text().unwrap_or("?"));
                Filter::Extension(format!("{kind} {name}"))
            }
            kind => Filter::Aside(kind.into()),
        })
    }
}

impl PathEdit {
    /// `None` if it is opaque.
    fn read(path: Field<'_>) -> Option<Option<PathEdit>> {
        Some(match path.get("type").str_or("")? {
            "" => None,
            "ReplaceFullPath" => Some(PathEdit::Whole(path.get("replaceFullPath").str()?.into())),
            _ => Some(PathEdit::Prefix(path.get("replacePrefixMatch").str()?.into())),
        })
    }
}

impl Destination {
    fn of_route(backend: Field<'_>) -> Option<Destination> {
        let kind = backend.get("kind").str_or("Service")?;
        let is_service = kind == "Service" && matches!(backend.get("group").str_or("")?, "" | "core");
        let filters = List::read(backend.get("filters"), Filter::read);
        Some(Destination {
            place: backend.get("name").place(),
            name: Name::of(backend.get("name"))?,
            namespace: Maybe::of(backend.get("namespace")),
            port: port_number(backend.get("port")).map(PortRef::Number),
            weight: backend.get("weight").int_or(1)?.try_into().ok()?,
            other_kind: (!is_service).then(|| kind.into()),
            is_filtered: filters.is_open || filters.iter().any(|it| !matches!(it, Filter::Aside(_))),
        })
    }

    pub(super) fn of_ingress(backend: Field<'_>) -> Option<Destination> {
        let (service, resource) = (backend.get("service"), backend.get("resource"));
        let (number, name) = (service.get("port").get("number"), service.get("port").get("name"));
        let owner = if resource.is_present() { resource } else { service };
        Some(Destination {
            place: owner.get("name").place(),
            name: Name::of(owner.get("name"))?,
            namespace: Maybe::Unset,
            port: PortRef::of(if number.is_set() { number } else { name }),
            weight: 1,
            other_kind: resource.is_present().then(|| resource.get("kind").text().unwrap_or("resource").into()),
            is_filtered: false,
        })
    }
}
