//! HTTPRoutes that redirect a request to its own URL.

use super::{
    at,
    gateway::{fronts, hostnames_meet, objection},
    site::describe,
    world::World,
};
use crate::{
    diagnostic::{Quoted, Rule},
    index::{Filter, HttpMatch, Listener, Maybe, PathEdit, Route},
    schema::Context,
    source::Place,
};

/// A redirect that changes neither host nor path.
struct Redirect<'a> {
    place: Place,
    scheme: Option<&'a str>,
    port: Option<u16>,
}

pub fn check<'a>(world: &World<'a>, cx: &mut Context<'_>) {
    for &route in &world.index.routes {
        // One for each scheme and port is enough, and a route has at most 16 rules.
        let redirects: Vec<_> = in_place(route).take(16).collect();
        for (parent, fronts) in fronts(world, route).filter(|_| !redirects.is_empty()) {
            let ([front], false) = (&fronts[..], parent.section.value == Maybe::Unknown) else { continue };
            let is_attached = |listener: &&Listener| {
                let fits = |own: &str| route.spelt_hostnames.iter().any(|it| hostnames_meet(own, it));
                parent.section.value.get().is_none_or(|section| *section == listener.name.value)
                    && parent.port.as_ref().is_none_or(|port| Some(port.value) == listener.port)
                    && objection(world, route, front.id, listener).is_none()
                    && (route.spelt_hostnames.is_surely_empty() || listener.spelt_hostname.or("*").is_some_and(fits))
            };
            let looping = |listener: &'a Listener| Some((listener, redirects.iter().find(|it| it.leads_to(listener))?));
            let Some((listener, redirect)) = front.listeners.iter().filter(is_attached).find_map(looping) else {
                continue;
            };
            let name = Quoted(&listener.name.value);
            let message = format!(
                "on listener {name} of {} this route redirects to the same URL, so a browser gives up",
                describe(front.id)
            );
            let subject = at(&route.id, parent.name.place, format!("spec.parentRefs[{}].name", parent.position));
            cx.report(Rule::RedirectLoop, subject, message)
                .label(redirect.place, "this changes nothing there")
                .label(listener.name.place, "the listener")
                .help(match redirect.scheme {
                    Some("https") => "attach it to the HTTP listener alone, with `sectionName`",
                    _ => "give the redirect another scheme, hostname or path",
                });
        }
    }
}

fn in_place(route: &Route) -> impl Iterator<Item = Redirect<'_>> {
    let rules = route.rules.iter().flat_map(|rules| rules.iter());
    rules.flat_map(|rule| rule.filters.iter().map(move |filter| (rule, filter))).filter_map(|(rule, filter)| {
        let Filter::Redirect { scheme, host, port, path, .. } = &filter.value else { return None };
        // A header such as `X-Forwarded-Proto` may differ the second time.
        let matches_again = |it: &HttpMatch| {
            let keeps_path = match (path, &it.path) {
                (None, _) => true,
                (Some(PathEdit::Whole(new) | PathEdit::Prefix(new)), old) => {
                    old.as_ref().is_some_and(|it| it.1 == *new)
                }
            };
            keeps_path && it.headers.is_surely_empty() && it.parameters.is_surely_empty() && it.method == Maybe::Unset
        };
        let keeps_host = host.as_ref().is_none_or(|host| route.spelt_hostnames.contains(host));
        let redirect = Redirect { place: filter.place, scheme: scheme.as_deref(), port: *port };
        (keeps_host && rule.matches.iter().any(matches_again)).then_some(redirect)
    })
}

impl Redirect<'_> {
    fn leads_to(&self, listener: &Listener) -> bool {
        let Some(protocol @ ("HTTP" | "HTTPS")) = listener.protocol.or("") else { return false };
        // A controller may listen on 8443 behind a load balancer's 443. From any other port the redirect leads away.
        let usual_ports = if protocol == "HTTPS" { [443, 8443] } else { [80, 8000] };
        self.scheme.is_none_or(|scheme| scheme.eq_ignore_ascii_case(protocol))
            && listener.port.is_some_and(|own| {
                self.port.map_or(self.scheme.is_none() || usual_ports.contains(&own), |it| it == own)
            })
    }
}
