//! Annotations of the AWS load balancer controller that name a port or an action which is not there.

use std::collections::BTreeMap;

use crate::{
    diagnostic::{Quoted, Rule, Safety, nearest},
    model::meta::Meta,
    schema::{Context, Field},
    syntax::stand_in::is_stand_in,
};

const PORT_LISTS: [&str; 2] = [
    "service.beta.kubernetes.io/aws-load-balancer-ssl-ports",
    "service.beta.kubernetes.io/aws-load-balancer-quic-enabled-ports",
];
const ACTIONS: &str = "alb.ingress.kubernetes.io/actions.";

pub fn service(service: Field<'_>, cx: &mut Context<'_>) {
    let ports = service.get("spec").get("ports");
    let has = |wanted: &str| {
        ports.any(|port| Some(port.get("port").int()?.to_string() == wanted || port.get("name").str_or("")? == wanted))
    };
    for list in PORT_LISTS.map(|key| Meta::of(service).annotation(key)) {
        let Some(text) = list.text().filter(|text| !is_stand_in(text)) else { continue };
        // A load balancer has at most 50 listeners.
        let mut wanted = text.split(',').map(str::trim).filter(|port| !matches!(*port, "" | "*")).take(50);
        let Some(lacking) = wanted.find(|port| has(port) == Some(false)) else { continue };
        let message = format!("the Service has no port {}, so no listener gets this setting", Quoted(lacking));
        let report = cx.report(Rule::AnnotationValue, list, message).label(ports, "its ports");
        let only = ports.items().next().filter(|_| ports.len() == Some(1) && !text.contains(','));
        match only.and_then(|port| port.get("port").int()) {
            Some(port) => report.help(format!("did you mean {port}?")).fix_value(Safety::Unsafe, &port.to_string()),
            None => report.help("give the `port` or the `name` of one of them, not its `targetPort`"),
        };
    }
}

pub fn ingress(ingress: Field<'_>, cx: &mut Context<'_>) {
    listeners(Meta::of(ingress), cx);
    let (spec, annotations) = (ingress.get("spec"), Meta::of(ingress).0.get("annotations"));
    let paths = spec.get("rules").items().flat_map(|rule| rule.get("http").get("paths").items());
    let backends = paths.map(|path| path.get("backend")).chain([spec.get("defaultBackend")]);
    for backend in
        backends.map(|it| it.get("service")).filter(|it| it.get("port").get("name").str() == Some("use-annotation"))
    {
        let Some(name) = backend.get("name").text() else { continue };
        let key = format!("{ACTIONS}{name}");
        // Alibaba Cloud's controller has the same device under other prefixes.
        let actions = || annotations.entries().take(256).filter_map(|(key, _)| Some(key.split_once("/actions.")?.1));
        if annotations.entry(&key).is_absent() && actions().next().is_some() && actions().all(|it| it != name) {
            let message = format!("there is no annotation {}, so the controller refuses the Ingress", Quoted(&key));
            let report = cx.report(Rule::MissingBackend, backend.get("name"), message);
            match nearest(name, actions()) {
                Some(meant) => report.help(format!("did you mean {}?", Quoted(meant))).fix_value(Safety::Unsafe, meant),
                None => report.help("add it, or name one of the actions that the Ingress has"),
            };
        }
    }
}

fn listeners(meta: Meta<'_>, cx: &mut Context<'_>) -> Option<()> {
    let ports = meta.annotation("alb.ingress.kubernetes.io/listen-ports");
    let json: serde_json::Value = serde_json::from_str(ports.text()?).ok()?;
    let listeners = serde_json::from_value::<Vec<BTreeMap<String, u16>>>(json).ok();
    let is_protocol = |name: &String| matches!(&**name, "HTTP" | "HTTPS" | "QUIC");
    let Some(listeners) = listeners.filter(|all| all.iter().flat_map(BTreeMap::keys).all(is_protocol)) else {
        cx.report(Rule::AnnotationValue, ports, "this is not a list of protocols with their port numbers")
            .help(r#"write it like `[{"HTTP": 80}, {"HTTPS": 443}]`"#);
        return None;
    };
    // The Ingresses of a group share their listeners.
    let redirect = meta.annotation("alb.ingress.kubernetes.io/ssl-redirect");
    let port: u16 = redirect.text()?.parse().ok()?;
    if meta.annotation("alb.ingress.kubernetes.io/group.name").is_absent()
        && listeners.iter().all(|listener| listener.get("HTTPS") != Some(&port))
    {
        let message = format!("there is no HTTPS listener on port {port}, so the controller refuses the Ingress");
        cx.report(Rule::AnnotationValue, redirect, message)
            .label(ports, "its listeners")
            .help(format!("add `{{\"HTTPS\": {port}}}` to them"));
    }
    Some(())
}
