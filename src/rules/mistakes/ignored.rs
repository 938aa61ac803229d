//! Fields that the server takes with a warning, because they do nothing or are on their way out.

use rustc_hash::FxHashMap;

use crate::{
    diagnostic::{Quoted, Rule, Safety},
    model::{
        meta::Meta,
        networking::INGRESS_CLASS_ANNOTATION,
        service::{ServiceSpec, ServiceType},
    },
    rules::{Check, on},
    schema::{Context, Field, behaviour},
    yaml::edit,
};

pub const CHECKS: &[Check] = &[
    on("core.Service", unused_service_fields),
    on("core.Service", topology_hints),
    on("core.Service", deprecated_service_fields),
    on("core.GitRepoVolumeSource", git_repo),
    on("networking.Ingress", class_annotation),
    on("discovery.EndpointSlice", named_endpoints),
    on("meta.ObjectMeta", repeated_owners),
];

fn unused_service_fields(service: Field<'_>, cx: &mut Context<'_>) {
    let spec = ServiceSpec(service.get("spec"));
    let Some(service_type) = spec.service_type() else { return };
    let mut ignored = |name: &'static str, cause: &'static str, reason: &str, help: &str| {
        let (field, cause) = (spec.0.get(name), spec.0.get(cause));
        if field.is_set() {
            let report = cx.report(Rule::IgnoredField, field, format!("`{name}` has no effect {reason}")).help(help);
            if cause.is_present() {
                report.label(cause, "because of this");
            }
        }
    };
    if service_type == ServiceType::ExternalName {
        return ignored("externalIPs", "type", "on a Service of type ExternalName", "remove it");
    }
    ignored("externalName", "type", "unless `type` is `ExternalName`", "set `type: ExternalName`, or remove it");
    if service_type == ServiceType::ClusterIp && spec.is_headless() == Some(true) {
        let has_affinity = spec.0.get("sessionAffinity").str() == Some("ClientIP");
        for name in ["loadBalancerIP", "externalIPs"].into_iter().chain(has_affinity.then_some("sessionAffinity")) {
            ignored(name, "clusterIP", "on a headless Service", "remove it, or give the Service a cluster IP");
        }
    }
}

fn topology_hints(service: Field<'_>, cx: &mut Context<'_>) {
    const SUCCESSOR: &str = "service.kubernetes.io/topology-mode";
    let hints = Meta::of(service).annotation("service.kubernetes.io/topology-aware-hints");
    if hints.is_present() && behaviour::TOPOLOGY_ANNOTATIONS_AGREE.holds_in(cx.version) {
        let is_free = Meta::of(service).annotation(SUCCESSOR).is_absent();
        let rename = hints.node().filter(|_| is_free).and_then(|node| edit::rename_key(node, SUCCESSOR));
        cx.report_key(Rule::DeprecatedField, hints, "the annotation `topology-aware-hints` is deprecated")
            .help(format!("use `{SUCCESSOR}`"))
            .fix(Safety::Unsafe, "Rename the annotation", rename.map(|edit| vec![edit]));
    }
}

fn deprecated_service_fields(service: Field<'_>, cx: &mut Context<'_>) {
    let spec = ServiceSpec(service.get("spec"));
    let (addresses, distribution) = (spec.0.get("externalIPs"), spec.0.get("trafficDistribution"));
    // Where they have no effect, that is the finding.
    let is_used = || spec.service_type() != Some(ServiceType::ExternalName) && spec.is_headless() != Some(true);
    if addresses.is_set() && is_used() && behaviour::EXTERNAL_IPS_DEPRECATED.holds_in(cx.version) {
        cx.report(Rule::DeprecatedField, addresses, "`externalIPs` is deprecated, and a cluster may ignore it")
            .help("use a Service of type LoadBalancer, or a Gateway");
    }
    if distribution.str() == Some("PreferClose") && behaviour::PREFER_CLOSE_DEPRECATED.holds_in(cx.version) {
        cx.report(Rule::DeprecatedField, distribution, "`PreferClose` is deprecated")
            .help("write `PreferSameZone`, which means the same");
    }
}

fn git_repo(source: Field<'_>, cx: &mut Context<'_>) {
    if behaviour::GIT_REPO_DISABLED.holds_in(cx.version) {
        let message = "`gitRepo` is deprecated: nodes refuse it by default from Kubernetes 1.33, and always from 1.36";
        cx.report(Rule::DeprecatedField, source, message).help("clone into an `emptyDir` from an init container");
    }
}

fn class_annotation(ingress: Field<'_>, cx: &mut Context<'_>) {
    let annotation = Meta::of(ingress).annotation(INGRESS_CLASS_ANNOTATION);
    // Google's controller reads only the annotation.
    let class = annotation.text().filter(|class| !class.starts_with("gce"));
    if let Some(class) = class.filter(|_| ingress.get("spec").get("ingressClassName").is_absent()) {
        let message = format!("the annotation `{INGRESS_CLASS_ANNOTATION}` is deprecated");
        cx.report_key(Rule::IngressClassAnnotation, annotation, message)
            .help(format!("set `spec.ingressClassName` to {} instead", Quoted(class)));
    }
}

fn named_endpoints(slice: Field<'_>, cx: &mut Context<'_>) {
    let address_type = slice.get("addressType");
    if address_type.str() == Some("FQDN") {
        cx.report(
            Rule::DeprecatedField,
            address_type,
            "the address type `FQDN` is deprecated, and kube-proxy ignores it",
        )
        .help("list IP addresses, or use a Service of type ExternalName");
    }
}

fn repeated_owners(meta: Field<'_>, cx: &mut Context<'_>) {
    let owners = meta.get("ownerReferences");
    let mut seen = FxHashMap::default();
    for owner in owners.items().filter(|owner| owner.is_known()) {
        let (Some(uid), Some(node)) = (owner.get("uid").text(), owner.node()) else { continue };
        let first = *seen.entry(uid).or_insert(node);
        if first.id() != node.id() && first.same_value(node) {
            cx.report(Rule::DuplicateOwner, owner, "this owner is listed twice, and the server drops the repeat")
                .label(meta.object().field_at(first), "first listed here")
                .help("remove one, or correct it if another owner is meant");
        }
    }
}
