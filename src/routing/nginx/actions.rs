//! What a location does with a request, in the order of nginx's phases.

use std::sync::Arc;

use super::{Nginx, annotations::template, locations::Location};
use crate::{
    index::{Annotation, Maybe},
    routing::{
        backends::Backends,
        expression::{Case, Expression},
        request::Door,
        rule::{Action, Origin, PathMatch, Rule, Step},
        site::Claim,
        template::{Piece, Template},
    },
};

/// A location below this is not sent to HTTPS, so that a certificate can be issued.
const ACME: &str = "/.well-known/acme-challenge";

pub struct Context<'c, 'a> {
    pub nginx: &'c Nginx<'a>,
    pub door: Door,
    /// Of the request.
    pub host: &'c str,
    pub backends: &'c Backends<'a>,
    /// What gives the host a certificate.
    pub tls: Option<Origin<'a>>,
}

fn step(annotation: &Annotation) -> Step {
    Step::at(annotation.place, annotation.key.rsplit('/').next().unwrap_or_default())
}

impl<'a> Context<'_, 'a> {
    /// It holds for the whole server, before any location is chosen.
    pub fn app_root(&self, location: &Location<'_, 'a>, host: &'a str) -> Option<Claim<'a, (usize, &'a str)>> {
        let annotation = location.annotations().get("app-root").filter(|_| !location.is_catch_all())?;
        let path = annotation.value.get().filter(|path| path.starts_with('/'))?;
        let location_of = |template| Action::Redirect { status: 302, location: template };
        let target = template(&format!("$scheme://$host{path}"), self.door, self.host);
        let origin = Some(Origin::implied(location.origin.id, annotation.place));
        let rule = Rule::new(origin, host, PathMatch::Exact("/"), target.map_or_else(Action::Unknown, location_of));
        let rank = (location.written.len(), location.written);
        Some(location.member.claim(rank, vec![Rule { steps: vec![step(annotation)], ..rule }]))
    }

    pub fn rules(&self, location: &Location<'_, 'a>, host: &'a str, path: PathMatch<'a>) -> Vec<Rule<'a>> {
        let mut rule = Rule::new(Some(location.origin), host, path, Action::Status(404));
        match self.act(location, &mut rule) {
            Ok(()) => self.nginx.canaries.split(rule, location, self.backends),
            Err(why) => vec![Rule { action: Action::Unknown(why), ..rule }],
        }
    }

    fn act(&self, location: &Location<'_, 'a>, rule: &mut Rule<'a>) -> Result<(), String> {
        let (annotations, text) = (location.annotations(), location.text());
        if annotations.get("configuration-snippet").is_some() {
            return Err("a snippet may change this request".into());
        }
        let filled = |annotation: &Annotation| {
            let mut filled = template(annotation.value.or("").unwrap_or_default().trim(), self.door, self.host)?;
            if filled.groups().next().is_some() {
                let regex =
                    Expression::new(&text, Case::Ignored).ok_or("the groups of this regex cannot be followed")?;
                filled.expression = Some(Arc::new(regex));
            }
            Ok::<_, String>(filled)
        };
        if let Some((annotation, status)) = annotations.redirect().filter(|_| !location.is_catch_all()) {
            rule.steps.push(step(annotation));
            let mut target = filled(annotation)?;
            if matches!(target.pieces.first(), Some(Piece::Text(text)) if text.starts_with('/')) {
                let start = Piece::Text(self.door.url(self.host));
                target.pieces = Template::of([start].into_iter().chain(target.pieces)).pieces;
            }
            rule.action = Action::Redirect { status, location: target };
            return Ok(());
        }
        let mut path = Template::unchanged();
        if let Some(annotation) = annotations.rewrite(&text).filter(|_| !location.is_catch_all()) {
            rule.steps.push(step(annotation));
            path = filled(annotation)?;
            let target = annotation.value.or("").unwrap_or_default();
            if ["http://", "https://", "$scheme"].iter().any(|start| target.starts_with(start)) {
                rule.action = Action::Redirect { status: 302, location: path };
                return Ok(());
            }
        }
        if let Some((origin, why)) = self.sent_to_https(location) {
            let keeps_slash = annotations.flag("preserve-trailing-slash") == Some(true);
            let path = if keeps_slash { Piece::Rest(0) } else { Piece::Trimmed };
            let location = Template::of([Piece::Text(Door::HTTPS.url(self.host)), path]);
            (rule.origin, rule.steps) = (Some(origin), vec![Step::at(origin.place, why)]);
            rule.action = Action::Redirect { status: 308, location };
            return Ok(());
        }
        if matches!(location.backend, Maybe::Unset) {
            rule.origin = None;
            return Ok(());
        }
        rule.action = match location.member.forward(location.backend.get().copied(), self.backends) {
            Action::Forward { shares, .. }
                if shares[0].flaw.is_some() && annotations.get("default-backend").is_some() =>
            {
                return Err("the annotation default-backend stands in for a Service that is missing".into());
            }
            Action::Forward { shares, .. } => Action::Forward { shares, path, if_empty: Some(500) },
            other => other,
        };
        Ok(())
    }

    fn sent_to_https(&self, location: &Location<'_, 'a>) -> Option<(Origin<'a>, &'static str)> {
        if !self.door.is_plain || location.written.starts_with(ACME) || location.is_catch_all() {
            return None;
        }
        let annotations = location.annotations();
        let forced = annotations.switch("force-ssl-redirect");
        let forced = forced.map(|it| (Origin::implied(location.origin.id, it.place), "force-ssl-redirect"));
        let tls = self.tls.filter(|_| annotations.flag("ssl-redirect") != Some(false));
        forced.or(tls.map(|origin| (origin, "a host with `tls` sends HTTP to HTTPS")))
    }
}
