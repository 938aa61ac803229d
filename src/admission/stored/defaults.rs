//! The defaults of each type, wherever a value of that type stands.

use base64::Engine;

use super::{ASSIGNED, EMPTY_MAP, Fields, pods};
use crate::cel::{Data, Value};

#[derive(Clone, Copy)]
pub enum Constant {
    Text(&'static str),
    Number(i64),
    Flag(bool),
    Empty,
}
use Constant::*;

impl Constant {
    pub fn data(self) -> Data<'static> {
        match self {
            Text(text) => Data::String(text),
            Number(number) => Data::Int(number),
            Flag(flag) => Data::Bool(flag),
            Empty => EMPTY_MAP,
        }
    }
}

const RBAC_GROUP: &str = "rbac.authorization.k8s.io";

pub fn constants(type_name: &str) -> &'static [(&'static str, Constant)] {
    match type_name {
        "core.Container" | "core.EphemeralContainer" => {
            &[("terminationMessagePath", Text("/dev/termination-log")), ("terminationMessagePolicy", Text("File"))]
        }
        "core.ContainerPort" | "core.ServicePort" | "core.EndpointPort" | "networking.NetworkPolicyPort" => {
            &[("protocol", Text("TCP"))]
        }
        "discovery.EndpointPort" => &[("name", Text("")), ("protocol", Text("TCP"))],
        "core.PodSpec" => &[
            ("dnsPolicy", Text("ClusterFirst")),
            ("restartPolicy", Text("Always")),
            ("schedulerName", Text("default-scheduler")),
            ("securityContext", Empty),
            ("terminationGracePeriodSeconds", Number(30)),
        ],
        "core.Probe" => &[
            ("timeoutSeconds", Number(1)),
            ("periodSeconds", Number(10)),
            ("successThreshold", Number(1)),
            ("failureThreshold", Number(3)),
        ],
        "core.HTTPGetAction" => &[("path", Text("/")), ("scheme", Text("HTTP"))],
        "core.GRPCAction" => &[("service", Text(""))],
        "core.ObjectFieldSelector" => &[("apiVersion", Text("v1"))],
        "core.FileKeySelector" => &[("optional", Flag(false))],
        "core.SecretVolumeSource"
        | "core.ConfigMapVolumeSource"
        | "core.DownwardAPIVolumeSource"
        | "core.ProjectedVolumeSource" => &[("defaultMode", Number(0o644))],
        "core.ServiceAccountTokenProjection" => &[("expirationSeconds", Number(3600))],
        "core.HostPathVolumeSource" => &[("type", Text(""))],
        "core.ISCSIVolumeSource" | "core.ISCSIPersistentVolumeSource" => &[("iscsiInterface", Text("default"))],
        "core.RBDVolumeSource" | "core.RBDPersistentVolumeSource" => {
            &[("pool", Text("rbd")), ("user", Text("admin")), ("keyring", Text("/etc/ceph/keyring"))]
        }
        "core.AzureDiskVolumeSource" => &[
            ("cachingMode", Text("ReadWrite")),
            ("kind", Text("Shared")),
            ("fsType", Text("ext4")),
            ("readOnly", Flag(false)),
        ],
        "core.ScaleIOVolumeSource" | "core.ScaleIOPersistentVolumeSource" => {
            &[("storageMode", Text("ThinProvisioned")), ("fsType", Text("xfs"))]
        }
        "core.PersistentVolumeClaimSpec" => &[("volumeMode", Text("Filesystem"))],
        "core.PersistentVolumeSpec" => {
            &[("volumeMode", Text("Filesystem")), ("persistentVolumeReclaimPolicy", Text("Retain"))]
        }
        "core.PodStatus" | "core.PersistentVolumeClaimStatus" | "core.PersistentVolumeStatus" => {
            &[("phase", Text("Pending"))]
        }
        "core.NamespaceStatus" => &[("phase", Text("Active"))],
        "core.ServiceSpec" => &[("type", Text("ClusterIP")), ("sessionAffinity", Text("None"))],
        "core.Secret" => &[("type", Text("Opaque"))],
        "core.ReplicationControllerSpec" | "apps.ReplicaSetSpec" => &[("replicas", Number(1))],
        "apps.DeploymentSpec" => {
            &[("replicas", Number(1)), ("revisionHistoryLimit", Number(10)), ("progressDeadlineSeconds", Number(600))]
        }
        "apps.DaemonSetSpec" => &[("revisionHistoryLimit", Number(10))],
        "apps.StatefulSetSpec" => &[
            ("replicas", Number(1)),
            ("revisionHistoryLimit", Number(10)),
            ("podManagementPolicy", Text("OrderedReady")),
        ],
        "apps.DeploymentStrategy" | "apps.DaemonSetUpdateStrategy" => &[("type", Text("RollingUpdate"))],
        "batch.CronJobSpec" => &[
            ("concurrencyPolicy", Text("Allow")),
            ("suspend", Flag(false)),
            ("successfulJobsHistoryLimit", Number(3)),
            ("failedJobsHistoryLimit", Number(1)),
        ],
        "batch.PodFailurePolicyOnPodConditionsPattern" => &[("status", Text("True"))],
        "autoscaling.HorizontalPodAutoscalerSpec" => {
            &[("minReplicas", Number(1)), ("targetCPUUtilizationPercentage", Number(80))]
        }
        "networking.IngressClassParametersReference" => &[("scope", Text("Cluster"))],
        "rbac.RoleRef" => &[("apiGroup", Text(RBAC_GROUP))],
        "resource.ExactDeviceRequest" | "resource.DeviceSubRequest" => &[("allocationMode", Text("ExactCount"))],
        "resource.DeviceToleration" => &[("operator", Text("Equal"))],
        "scheduling.PriorityClass" => &[("preemptionPolicy", Text("PreemptLowerPriority"))],
        "storage.StorageClass" => &[("reclaimPolicy", Text("Delete")), ("volumeBindingMode", Text("Immediate"))],
        "storage.CSIDriverSpec" => &[
            ("attachRequired", Flag(true)),
            ("podInfoOnMount", Flag(false)),
            ("storageCapacity", Flag(false)),
            ("requiresRepublish", Flag(false)),
            ("seLinuxMount", Flag(false)),
            ("fsGroupPolicy", Text("ReadWriteOnceWithFSType")),
        ],
        "admissionregistration.ValidatingWebhook" | "admissionregistration.MutatingWebhook" => &[
            ("failurePolicy", Text("Fail")),
            ("matchPolicy", Text("Equivalent")),
            ("namespaceSelector", Empty),
            ("objectSelector", Empty),
            ("timeoutSeconds", Number(10)),
            ("reinvocationPolicy", Text("Never")),
        ],
        "admissionregistration.RuleWithOperations" => &[("scope", Text("*"))],
        "admissionregistration.ServiceReference"
        | "apiextensions.ServiceReference"
        | "apiregistration.ServiceReference" => &[("port", Number(443))],
        _ => &[],
    }
}

/// The defaults that depend on other fields.
pub fn computed(type_name: &str) -> Option<fn(&mut Fields<'_>)> {
    Some(match type_name {
        "core.Container" | "core.EphemeralContainer" => {
            |container| pods::pull_policy(container, "image", "imagePullPolicy")
        }
        "core.ImageVolumeSource" => |source| pods::pull_policy(source, "reference", "pullPolicy"),
        "core.PodSpec" => pods::account_alias,
        "core.Volume" => pods::volume,
        "core.ServicePort" => service_port,
        "core.ServiceSpec" => service,
        "core.Secret" => secret,
        "core.LimitRangeItem" => limit_range,
        "apps.DeploymentStrategy" => |strategy| rolling(strategy, Data::String("25%"), Data::String("25%")),
        "apps.DaemonSetUpdateStrategy" => |strategy| rolling(strategy, Data::Int(1), Data::Int(0)),
        "apps.StatefulSetSpec" => stateful_set,
        "networking.NetworkPolicySpec" => policy_types,
        "resource.ExactDeviceRequest" | "resource.DeviceSubRequest" => {
            |request| request.default_if("allocationMode", &["ExactCount"], "count", Data::Int(1))
        }
        "rbac.Subject" => {
            |subject| subject.default_if("kind", &["User", "Group"], "apiGroup", Data::String(RBAC_GROUP))
        }
        "storage.CSIDriverSpec" => {
            |spec| spec.default("volumeLifecycleModes", spec.list(&[Data::String("Persistent")]))
        }
        "apiextensions.CustomResourceDefinitionSpec" => definition,
        _ => return None,
    })
}

fn service_port(port: &mut Fields<'_>) {
    if let Some(Data::Int(0)) = port.get("targetPort").map(|target| target.data) {
        port.remove("targetPort");
        port.inherit("targetPort", port.get("port"));
    }
}

fn service(spec: &mut Fields<'_>) {
    const EXPOSED: &[&str] = &["NodePort", "LoadBalancer"];
    const WITH_ADDRESS: &[&str] = &["ClusterIP", "NodePort", "LoadBalancer"];
    match spec.text("sessionAffinity") {
        Some("None") => drop(spec.remove("sessionAffinityConfig")),
        Some(_) => spec.edit("sessionAffinityConfig", |config| {
            config.edit("clientIP", |client| client.default("timeoutSeconds", Data::Int(10800)));
        }),
        None => {}
    }
    let is_external = if spec.get("externalIPs").is_some() { WITH_ADDRESS } else { EXPOSED };
    spec.default_if("type", is_external, "externalTrafficPolicy", Data::String("Cluster"));
    spec.default_if("type", WITH_ADDRESS, "internalTrafficPolicy", Data::String("Cluster"));
    spec.default_if("type", &["LoadBalancer"], "allocateLoadBalancerNodePorts", Data::Bool(true));
    spec.inherit("clusterIPs", spec.get("clusterIP").map(|address| spec.list(&[address.data]).at(address.origin)));
    let is_bare = spec.text("clusterIP") == Some("None") && spec.lacks("selector");
    let families = if is_bare { "RequireDualStack" } else { "SingleStack" };
    spec.default_if("type", WITH_ADDRESS, "ipFamilyPolicy", Data::String(families));
    for name in ["clusterIP", "clusterIPs", "ipFamilies"] {
        spec.default_if("type", WITH_ADDRESS, name, ASSIGNED);
    }
    if spec.text("externalTrafficPolicy") == Some("Local") {
        spec.default_if("type", &["LoadBalancer"], "healthCheckNodePort", ASSIGNED);
    }
    let opts_out = matches!(spec.get("allocateLoadBalancerNodePorts"), Some(Value { data: Data::Bool(false), .. }));
    if spec.text("type").is_some_and(|kind| EXPOSED.contains(&kind)) && !opts_out {
        spec.edit_items("ports", |port| port.default("nodePort", ASSIGNED));
    }
}

/// `stringData` is only a way to write `data`.
fn secret(secret: &mut Fields<'_>) {
    let Some(plain) = secret.remove("stringData") else { return };
    secret.edit("data", |data| {
        data.is_open |= plain.data.complete().is_err();
        for (key, value) in plain.entries() {
            let encode = |text| &*data.arena.alloc_str(&base64::engine::general_purpose::STANDARD.encode(text));
            let encoded = value.as_str().map_or(value.data, |text| Data::String(encode(text)));
            key.as_str().into_iter().for_each(|key| data.put(key, encoded.at(value.origin)));
        }
    });
}

/// Gives the map under `name` each entry of `from` that it lacks.
pub fn fill<'a>(holder: &mut Fields<'a>, name: &'a str, from: Option<Value<'a>>) {
    let Some(from) = from else { return };
    holder.edit(name, |map| {
        for (key, value) in from.entries() {
            key.as_str().into_iter().for_each(|key| map.inherit(key, Some(*value)));
        }
        map.is_open |= from.data.complete().is_err();
    });
}

fn limit_range(item: &mut Fields<'_>) {
    if item.text("type") == Some("Container") {
        for (name, from) in [("default", "max"), ("defaultRequest", "default"), ("defaultRequest", "min")] {
            fill(item, name, item.get(from));
        }
    }
}

fn rolling<'a>(strategy: &mut Fields<'a>, unavailable: Data<'a>, surge: Data<'a>) {
    if strategy.text("type") == Some("RollingUpdate") {
        strategy.edit("rollingUpdate", |update| {
            update.default("maxUnavailable", unavailable);
            update.default("maxSurge", surge);
        });
    }
}

fn stateful_set(spec: &mut Fields<'_>) {
    spec.edit("updateStrategy", |strategy| {
        if strategy.lacks("type") || strategy.get("rollingUpdate").is_some() {
            strategy.default("type", Data::String("RollingUpdate"));
            strategy.edit("rollingUpdate", |update| update.default("partition", Data::Int(0)));
        }
    });
    spec.edit("persistentVolumeClaimRetentionPolicy", |policy| {
        ["whenDeleted", "whenScaled"].into_iter().for_each(|name| policy.default(name, Data::String("Retain")));
    });
    spec.edit_items("volumeClaimTemplates", |claim| {
        claim.set("apiVersion", Data::String("v1"));
        claim.set("kind", Data::String("PersistentVolumeClaim"));
    });
}

fn policy_types(spec: &mut Fields<'_>) {
    let both = [Data::String("Ingress"), Data::String("Egress")];
    let types = match spec.get("egress").map(|rules| rules.data) {
        Some(unknown @ Data::Unknown(_)) => spec.list(&[both[0], unknown]),
        Some(_) => spec.list(&both),
        None => spec.list(&both[..1]),
    };
    spec.default("policyTypes", types);
}

fn definition(spec: &mut Fields<'_>) {
    spec.default("conversion", spec.map(&[("strategy", Data::String("None"))]));
    spec.edit("names", |names| {
        let Some(kind) = names.text("kind") else { return };
        names.default("singular", Data::String(names.arena.alloc_str(&kind.to_lowercase())));
        names.default("listKind", Data::String(names.arena.alloc_str(&format!("{kind}List"))));
    });
}
