//! What the server adds to a whole object of some kinds, but not to a template of one.

use super::{ASSIGNED, Fields, pods};
use crate::{
    cel::{Data, Value},
    index::NAMESPACE_NAME_LABEL,
};

pub fn has_generation(kind: &str) -> bool {
    matches!(
        kind,
        "Pod"
            | "PodTemplate"
            | "ReplicationController"
            | "Deployment"
            | "ReplicaSet"
            | "DaemonSet"
            | "StatefulSet"
            | "Job"
            | "CronJob"
            | "Ingress"
            | "IngressClass"
            | "NetworkPolicy"
            | "EndpointSlice"
            | "PodDisruptionBudget"
            | "PriorityClass"
            | "CustomResourceDefinition"
            | "ValidatingWebhookConfiguration"
            | "MutatingWebhookConfiguration"
    )
}

pub fn prepare(object: &mut Fields<'_>, kind: &str) {
    match kind {
        "Pod" => pods::prepare(object),
        "Job" => job(object),
        "Namespace" => namespace(object),
        "HorizontalPodAutoscaler" if object.text("apiVersion") != Some("autoscaling/v1") => {
            object.edit("spec", autoscaler);
            object.edit("status", |status| _ = status.remove("currentReplicas"));
        }
        "HorizontalPodAutoscaler" => object.edit("metadata", forget_status_annotations),
        "CustomResourceDefinition" => object.edit("status", |status| status.set("storedVersions", ASSIGNED)),
        "ServiceAccount" => {
            object.edit_items("secrets", |secret| secret.entries.retain(|(key, _)| key.as_str() == Some("name")));
        }
        "EndpointSlice" => object.edit_items("endpoints", |endpoint| _ = endpoint.remove("deprecatedTopology")),
        "VolumeAttributesClass" => {
            object.edit("metadata", |metadata| add_once(metadata, "finalizers", "kubernetes.io/vac-protection"));
        }
        "ReplicationController" => {
            let labels = template_labels(object);
            object.edit("spec", |spec| spec.inherit("selector", labels));
            object.edit("metadata", |metadata| metadata.inherit("labels", labels));
        }
        "DaemonSet" => object.edit("metadata", |metadata| {
            metadata
                .edit("annotations", |map| map.default("deprecated.daemonset.template.generation", Data::String("1")));
        }),
        "PersistentVolume" => {
            object.edit("metadata", |metadata| add_once(metadata, "finalizers", "kubernetes.io/pv-protection"));
            object.edit("status", |status| status.set("lastPhaseTransitionTime", ASSIGNED));
        }
        "PersistentVolumeClaim" => {
            object.edit("metadata", |metadata| add_once(metadata, "finalizers", "kubernetes.io/pvc-protection"));
            object.edit("spec", |spec| {
                spec.inherit("dataSourceRef", spec.get("dataSource"));
                spec.inherit("dataSource", spec.get("dataSourceRef"));
            });
        }
        _ => {}
    }
}

fn add_once<'a>(holder: &mut Fields<'a>, list: &'a str, item: &'a str) {
    if !holder.get(list).is_some_and(|list| list.items().iter().any(|found| found.as_str() == Some(item))) {
        holder.append(list, Data::String(item));
    }
}

fn template_labels<'a>(object: &Fields<'a>) -> Option<Value<'a>> {
    object.get("spec")?.get("template")?.get("metadata")?.get("labels")
}

fn namespace(namespace: &mut Fields<'_>) {
    namespace.edit("metadata", |metadata| {
        let name = metadata.get("name").map_or(ASSIGNED, |name| name.data);
        metadata.edit("labels", |labels| labels.set(NAMESPACE_NAME_LABEL, name));
    });
    namespace.edit("spec", |spec| add_once(spec, "finalizers", "kubernetes"));
}

fn job(job: &mut Fields<'_>) {
    let name = job.get("metadata").and_then(|metadata| metadata.get("name")).map_or(ASSIGNED, |name| name.data);
    job.edit("spec", |spec| {
        if spec.lacks("parallelism") {
            spec.default("completions", Data::Int(1));
        }
        spec.default("parallelism", Data::Int(1));
        spec.default("backoffLimit", Data::Int(if spec.lacks("backoffLimitPerIndex") { 6 } else { i32::MAX.into() }));
        spec.default("completionMode", Data::String("NonIndexed"));
        let replacement = if spec.lacks("podFailurePolicy") { "TerminatingOrFailed" } else { "Failed" };
        spec.default("podReplacementPolicy", Data::String(replacement));
        spec.default("suspend", Data::Bool(false));
        spec.default("manualSelector", Data::Bool(false));
        if let Some(Value { data: Data::Bool(false), .. }) = spec.get("manualSelector") {
            generate_selector(spec, name);
        }
    });
    let labels = template_labels(job);
    job.edit("metadata", |metadata| metadata.inherit("labels", labels));
}

fn generate_selector<'a>(spec: &mut Fields<'a>, name: Data<'a>) {
    const UID: &str = "batch.kubernetes.io/controller-uid";
    let generated =
        [("job-name", name), ("batch.kubernetes.io/job-name", name), ("controller-uid", ASSIGNED), (UID, ASSIGNED)];
    spec.edit("selector", |selector| selector.edit("matchLabels", |labels| labels.default(UID, ASSIGNED)));
    spec.edit("template", |template| {
        template.edit("metadata", |metadata| {
            metadata.edit("labels", |labels| generated.into_iter().for_each(|(key, value)| labels.default(key, value)));
        });
    });
}

/// An autoscaler in `v1` keeps part of its status in annotations.
fn forget_status_annotations(metadata: &mut Fields<'_>) {
    let Some(annotations) = metadata.remove("annotations") else { return };
    let mut kept = Fields::of(metadata.arena, annotations);
    kept.remove("autoscaling.alpha.kubernetes.io/conditions");
    kept.remove("autoscaling.alpha.kubernetes.io/current-metrics");
    if kept.is_open || !kept.entries.is_empty() {
        metadata.put("annotations", kept.into_value());
    }
}

fn autoscaler(spec: &mut Fields<'_>) {
    let target = spec.map(&[("type", Data::String("Utilization")), ("averageUtilization", Data::Int(80))]);
    let resource = spec.map(&[("name", Data::String("cpu")), ("target", target)]);
    spec.default("metrics", spec.list(&[spec.map(&[("type", Data::String("Resource")), ("resource", resource)])]));
    if spec.get("behavior").is_none() {
        return;
    }
    spec.edit("behavior", |behavior| {
        let policy = |unit, value| {
            behavior.map(&[("type", Data::String(unit)), ("value", Data::Int(value)), ("periodSeconds", Data::Int(15))])
        };
        let (pods, percent) = (policy("Pods", 4), policy("Percent", 100));
        for (direction, policies) in [("scaleUp", &[pods, percent][..]), ("scaleDown", &[percent])] {
            behavior.edit(direction, |rules| {
                rules.default("selectPolicy", Data::String("Max"));
                rules.default("policies", rules.list(policies));
            });
        }
        behavior.edit("scaleUp", |rules| rules.default("stabilizationWindowSeconds", Data::Int(0)));
    });
}
