//! What Kustomize knows of types: which lists a patch merges and by what, and which kinds have no namespace.
//!
//! Its own knowledge is that of Kubernetes 1.21. An `openapi` file takes the place of the first part.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::project::kustomize::{fields::Type, tree::Value};

/// A type with a merged list somewhere inside it. A list and its items share one.
pub struct Known {
    /// The keys that tell the items of a merged list apart. None for a list of plain values.
    keys: Option<&'static [&'static str]>,
    fields: &'static [(&'static str, Known)],
}

const fn has(fields: &'static [(&'static str, Known)]) -> Known {
    Known { keys: None, fields }
}

const fn by(keys: &'static [&'static str]) -> Known {
    Known { keys: Some(keys), fields: &[] }
}

const NAMED: Known = by(&["name"]);
const METADATA: (&str, Known) = ("metadata", has(&[("finalizers", by(&[])), ("ownerReferences", by(&["uid"]))]));
const CONDITIONS: (&str, Known) = ("conditions", by(&["type"]));
const STATUS: (&str, Known) = ("status", has(&[CONDITIONS]));
const ENV: (&str, Known) = ("env", NAMED);
const DEVICES: (&str, Known) = ("volumeDevices", by(&["devicePath"]));
const MOUNTS: (&str, Known) = ("volumeMounts", by(&["mountPath"]));
const CONTAINERS: Known =
    Known { fields: &[ENV, DEVICES, MOUNTS, ("ports", by(&["containerPort", "protocol"]))], ..NAMED };
const POD_SPEC: Known = has(&[
    ("containers", CONTAINERS),
    ("initContainers", CONTAINERS),
    ("ephemeralContainers", Known { fields: &[ENV, DEVICES, MOUNTS], ..NAMED }),
    ("hostAliases", by(&["ip"])),
    ("imagePullSecrets", NAMED),
    ("topologySpreadConstraints", by(&["topologyKey", "whenUnsatisfiable"])),
    ("volumes", Known { fields: &[("ephemeral", has(&[("volumeClaimTemplate", PLAIN)]))], ..NAMED }),
]);
const TEMPLATE: (&str, Known) = ("template", has(&[METADATA, ("spec", POD_SPEC)]));
const PLAIN: Known = has(&[METADATA]);
const WITH_STATUS: Known = has(&[METADATA, STATUS]);
const WORKLOAD: Known = has(&[METADATA, STATUS, ("spec", has(&[TEMPLATE]))]);
const POD: Known = has(&[METADATA, ("spec", POD_SPEC), ("status", has(&[CONDITIONS, ("podIPs", by(&["ip"]))]))]);
const NODE: Known = has(&[
    METADATA,
    ("spec", has(&[("podCIDRs", by(&[]))])),
    ("status", has(&[CONDITIONS, ("addresses", by(&["type"]))])),
]);

#[derive(Clone, Copy, PartialEq)]
enum Reach {
    Namespace,
    Cluster,
}

/// The group, the versions and the kinds.
type Kinds = (&'static str, &'static [&'static str], &'static [&'static str], Reach, Known);

const KINDS: &[Kinds] = {
    use Reach::{Cluster, Namespace};
    const V1: &[&str] = &["v1"];
    const BETA: &[&str] = &["v1beta1"];
    const BOTH: &[&str] = &["v1", "v1beta1"];
    const WEBHOOKS: &[&str] = &["MutatingWebhookConfiguration", "ValidatingWebhookConfiguration"];
    const CRON_JOB: Known = has(&[METADATA, ("spec", has(&[("jobTemplate", WORKLOAD)]))]);
    const SERVICE: Known = has(&[METADATA, STATUS, ("spec", has(&[("ports", by(&["port", "protocol"]))]))]);
    &[
        (
            "",
            V1,
            &["ConfigMap", "Secret", "Binding", "Endpoints", "Event", "LimitRange", "ResourceQuota"],
            Namespace,
            PLAIN,
        ),
        ("", V1, &["Service"], Namespace, SERVICE),
        ("", V1, &["ServiceAccount"], Namespace, has(&[METADATA, ("secrets", NAMED)])),
        ("", V1, &["PersistentVolumeClaim"], Namespace, WITH_STATUS),
        ("", V1, &["Pod"], Namespace, POD),
        ("", V1, &["PodTemplate"], Namespace, has(&[METADATA, TEMPLATE])),
        ("", V1, &["ReplicationController"], Namespace, WORKLOAD),
        ("", V1, &["Namespace"], Cluster, WITH_STATUS),
        ("", V1, &["PersistentVolume"], Cluster, PLAIN),
        ("", V1, &["Node"], Cluster, NODE),
        ("", V1, &["ComponentStatus"], Cluster, has(&[METADATA, CONDITIONS])),
        ("apps", V1, &["Deployment", "StatefulSet", "DaemonSet", "ReplicaSet"], Namespace, WORKLOAD),
        ("apps", V1, &["ControllerRevision"], Namespace, PLAIN),
        ("batch", V1, &["Job"], Namespace, WORKLOAD),
        ("batch", BOTH, &["CronJob"], Namespace, CRON_JOB),
        ("autoscaling", &["v1", "v2beta1", "v2beta2"], &["HorizontalPodAutoscaler"], Namespace, PLAIN),
        ("admissionregistration.k8s.io", BOTH, WEBHOOKS, Cluster, has(&[METADATA, ("webhooks", NAMED)])),
        ("apiextensions.k8s.io", BOTH, &["CustomResourceDefinition"], Cluster, PLAIN),
        ("apiregistration.k8s.io", BOTH, &["APIService"], Cluster, WITH_STATUS),
        ("certificates.k8s.io", BOTH, &["CertificateSigningRequest"], Cluster, PLAIN),
        ("coordination.k8s.io", BOTH, &["Lease"], Namespace, PLAIN),
        ("discovery.k8s.io", BOTH, &["EndpointSlice"], Namespace, PLAIN),
        ("events.k8s.io", BOTH, &["Event"], Namespace, PLAIN),
        ("extensions", BETA, &["Ingress"], Namespace, PLAIN),
        ("flowcontrol.apiserver.k8s.io", BETA, &["FlowSchema", "PriorityLevelConfiguration"], Cluster, PLAIN),
        ("networking.k8s.io", V1, &["NetworkPolicy"], Namespace, PLAIN),
        ("networking.k8s.io", BOTH, &["Ingress"], Namespace, PLAIN),
        ("networking.k8s.io", BOTH, &["IngressClass"], Cluster, PLAIN),
        ("node.k8s.io", BOTH, &["RuntimeClass"], Cluster, PLAIN),
        ("policy", BOTH, &["PodDisruptionBudget"], Namespace, WITH_STATUS),
        ("policy", BETA, &["PodSecurityPolicy"], Cluster, PLAIN),
        ("rbac.authorization.k8s.io", BOTH, &["Role", "RoleBinding"], Namespace, PLAIN),
        ("rbac.authorization.k8s.io", BOTH, &["ClusterRole", "ClusterRoleBinding"], Cluster, PLAIN),
        ("scheduling.k8s.io", BOTH, &["PriorityClass"], Cluster, PLAIN),
        ("storage.k8s.io", BOTH, &["StorageClass", "CSIDriver", "VolumeAttachment"], Cluster, PLAIN),
        ("storage.k8s.io", BOTH, &["CSINode"], Cluster, has(&[METADATA, ("spec", has(&[("drivers", NAMED)]))])),
        ("storage.k8s.io", BETA, &["CSIStorageCapacity"], Namespace, PLAIN),
    ]
};

fn known(of: &Type) -> Option<(Reach, &'static Known)> {
    let mut rows = KINDS.iter().filter(|row| of.group == row.0 && row.1.contains(&&*of.version));
    rows.find(|row| row.2.contains(&&*of.kind)).map(|row| (row.3, &row.4))
}

#[derive(Debug, Default)]
pub struct Types {
    /// Those of an `openapi` file.
    definitions: Option<Value>,
    by_type: FxHashMap<Type, Value>,
    cluster_scoped: FxHashSet<Type>,
}

#[derive(Clone, Copy)]
pub enum Schema<'a> {
    /// Nothing is known here, but an object may be embedded further down.
    None,
    Known(&'static Known),
    Custom(&'a Value),
}

fn type_of(extension: &Value) -> Type {
    let [group, version, kind] = ["group", "version", "kind"].map(|key| extension.text_of(key).into());
    Type { group, version, kind }
}

impl Types {
    pub fn from_openapi(root: &Value) -> Types {
        const TYPE: &str = "x-kubernetes-group-version-kind";
        let children = |key| root.get(key).into_iter().flat_map(Value::children);
        let mut types = Types { definitions: root.get("definitions").or(Some(root)).cloned(), ..Types::default() };
        for (_, definition) in children("definitions") {
            let names = definition.get(TYPE).map_or(&[][..], Value::items);
            types.by_type.extend(names.iter().map(|name| (type_of(name), definition.clone())));
        }
        let served = children("paths").filter_map(|(path, it)| Some((path, type_of(it.get("get")?.get(TYPE)?))));
        let (inside, outside): (Vec<_>, Vec<_>) = served.partition(|(path, _)| path.contains("namespaces/{namespace}"));
        types.cluster_scoped.extend(outside.into_iter().map(|(_, of)| of));
        for (_, of) in inside {
            types.cluster_scoped.remove(&of);
        }
        types
    }

    pub fn is_cluster_scoped(&self, of: &Type) -> bool {
        known(of).map_or_else(|| self.cluster_scoped.contains(of), |(reach, _)| reach == Reach::Cluster)
    }

    /// `None` if the map is no object of a known type.
    pub fn schema_of(&self, map: &Value) -> Option<Schema<'_>> {
        let of = Type::new(map.get("apiVersion")?.text(), map.get("kind")?.text());
        match self.definitions {
            Some(_) => self.by_type.get(&of).map(Schema::Custom),
            None => known(&of).map(|(_, known)| Schema::Known(known)),
        }
    }

    pub fn field<'a>(&'a self, schema: Schema<'a>, key: &str) -> Schema<'a> {
        match schema {
            Schema::None => Schema::None,
            Schema::Known(known) => {
                known.fields.iter().find(|field| field.0 == key).map_or(Schema::None, |field| Schema::Known(&field.1))
            }
            Schema::Custom(custom) => {
                let named = custom.get("properties").and_then(|properties| properties.get(key));
                self.resolved(named.or(custom.get("additionalProperties").filter(|it| it.tag().is_none())))
            }
        }
    }

    /// For a list that is merged: the keys of its items, and their schema.
    pub fn merged_list<'a>(&'a self, schema: Schema<'a>) -> Option<(Vec<&'a str>, Schema<'a>)> {
        match schema {
            Schema::None => None,
            Schema::Known(known) => Some((known.keys?.to_vec(), schema)),
            Schema::Custom(list) => {
                list.text_of("x-kubernetes-patch-strategy").split(',').find(|strategy| *strategy == "merge")?;
                let keys = match list.get("x-kubernetes-list-map-keys") {
                    Some(keys) => keys.items().iter().map(Value::text).collect(),
                    None => list.get("x-kubernetes-patch-merge-key").map(Value::text).into_iter().collect(),
                };
                Some((keys, self.resolved(list.get("items").filter(|_| list.text_of("type") == "array"))))
            }
        }
    }

    fn resolved<'a>(&'a self, schema: Option<&'a Value>) -> Schema<'a> {
        const LONGEST_CHAIN: usize = 32;
        let next = |it: &&'a Value| self.definitions.as_ref()?.get(it.text_of("$ref").strip_prefix("#/definitions/")?);
        let mut chain = std::iter::successors(schema, next).take(LONGEST_CHAIN);
        chain.find(|it| it.get("$ref").is_none()).map_or(Schema::None, Schema::Custom)
    }
}
