//! Random objects. Their names, keys and values come from a few words, so that they often meet.

use fastrand::Rng;
use serde_json::{Map, Value, json};

pub const NAMES: &[&str] = &["web", "db", "cache"];
pub const NAMESPACES: &[&str] = &["shop", "default", "ops"];
pub const IMAGES: &[&str] =
    &["web", "web:1", "r.test:5000/db:2", "r.test/db@sha256:ab", "cache:3@sha256:cd", "web-x:1"];
pub const KINDS: &[(&str, &str)] = &[
    ("apps/v1", "Deployment"),
    ("apps/v1", "Deployment"),
    ("apps/v1", "StatefulSet"),
    ("batch/v1", "CronJob"),
    ("v1", "Pod"),
    ("v1", "Service"),
    ("v1", "ConfigMap"),
    ("v1", "Secret"),
    ("v1", "ServiceAccount"),
    ("v1", "Namespace"),
    ("networking.k8s.io/v1", "Ingress"),
    ("networking.k8s.io/v1", "NetworkPolicy"),
    ("autoscaling/v2", "HorizontalPodAutoscaler"),
    ("rbac.authorization.k8s.io/v1", "Role"),
    ("rbac.authorization.k8s.io/v1", "ClusterRole"),
    ("rbac.authorization.k8s.io/v1", "RoleBinding"),
    ("rbac.authorization.k8s.io/v1", "ClusterRoleBinding"),
    ("admissionregistration.k8s.io/v1", "ValidatingWebhookConfiguration"),
    ("example.test/v1", "Widget"),
];

/// A string that starts with this is written without it, and without any quotes but its own.
const RAW: &str = "RAW";
/// The same for a `>` scalar, in which `/` starts a line and `_` is a space.
const FOLDED: &str = "RAWFOLDED";
const SPELLINGS: &[&str] = &[
    "a",
    "b",
    "1",
    "\"1\"",
    "yes",
    "\"x\"",
    "true",
    "1.50",
    "010",
    "2001-02-03",
    "",
    "null",
    "$(V)",
    "a-$(V)-$$",
    "a/b/c",
    "5000000",
    "FOLDED/a/b/_c/d//e",
    "FOLDED+/a//",
    "FOLDED-/a/_b",
];

pub fn to_yaml(value: &Value) -> String {
    let text = yaml_serde::to_string(value).unwrap_or_default();
    let lines = text.lines().map(|line| match line.split_once(FOLDED) {
        Some((start, body)) => {
            let indent = " ".repeat(start.len() + 2);
            format!("{start}>{}\n", body.replace('/', &format!("\n{indent}")).replace('_', " "))
        }
        None => format!("{}\n", line.replace(RAW, "")),
    });
    lines.collect()
}

pub struct Dice(pub Rng);

impl Dice {
    pub fn one_in(&mut self, count: u32) -> bool {
        self.0.u32(..count) == 0
    }

    pub fn pick<T: Clone>(&mut self, all: &[T]) -> T {
        all[self.0.usize(..all.len())].clone()
    }

    pub fn some(&mut self, most: usize, mut make: impl FnMut(&mut Dice) -> Value) -> Value {
        (0..self.0.usize(1..=most)).map(|_| make(self)).collect()
    }

    /// `sure` with about half of the entries of `optional`.
    pub fn with_some(&mut self, mut sure: Value, optional: Value) -> Value {
        for (key, value) in optional.as_object().into_iter().flatten().filter(|_| self.one_in(2)) {
            sure[key] = value.clone();
        }
        sure
    }

    pub fn scalar(&mut self) -> Value {
        format!("{RAW}{}", self.pick(SPELLINGS)).into()
    }

    pub fn pairs(&mut self, mut value: impl FnMut(&mut Dice) -> Value) -> Value {
        let keys = ["app", "tier", "a.test/b"];
        (0..self.0.usize(1..3)).map(|_| (self.pick(&keys).to_owned(), value(self))).collect::<Map<_, _>>().into()
    }

    pub fn labels(&mut self) -> Value {
        self.pairs(|dice| dice.pick(&["web", "db", "1", "true"]).into())
    }

    pub fn name(&mut self) -> &'static str {
        self.pick(NAMES)
    }

    pub fn object(&mut self, (api_version, kind): (&str, &str), name: &str) -> Value {
        let marks = json!({"labels": self.labels(), "annotations": self.pairs(Dice::scalar), "finalizers": self.some(2, |it| it.name().into())});
        let mut metadata = self.with_some(json!({"name": name}), marks);
        if self.one_in(4) {
            metadata["namespace"] = self.pick(NAMESPACES).into();
        }
        let mut object = self.body(kind);
        (object["apiVersion"], object["kind"], object["metadata"]) = (api_version.into(), kind.into(), metadata);
        object
    }

    fn body(&mut self, kind: &str) -> Value {
        let name = self.name();
        let reference = |dice: &mut Dice, kind| {
            let optional = json!({"namespace": dice.pick(NAMESPACES)});
            let name = if dice.one_in(5) { "default" } else { dice.name() };
            dice.with_some(json!({"kind": kind, "name": name}), optional)
        };
        match kind {
            "Deployment" | "StatefulSet" => json!({"spec": self.workload()}),
            "CronJob" => json!({"spec": {"jobTemplate": {"spec": self.workload()}}}),
            "Pod" => json!({"spec": self.pod()}),
            "Service" => json!({"spec": {"selector": self.labels(), "ports": self.some(3, |it| it.port("port"))}}),
            "ConfigMap" | "Secret" if self.one_in(3) => {
                json!({"data": {"app": self.pick(&["b: 1\na:\n  - x: 'y'\n", "{\"b\": 1, \"a\": [{\"x\": \"<\"}]}"])}})
            }
            "ConfigMap" | "Secret" => json!({"data": self.pairs(Dice::scalar)}),
            "ServiceAccount" => json!({"imagePullSecrets": [{"name": name}], "secrets": [{"name": self.name()}]}),
            "Ingress" => {
                json!({"spec": {"tls": [{"secretName": name}], "defaultBackend": {"service": {"name": self.name()}}}})
            }
            "NetworkPolicy" => {
                json!({"spec": {"podSelector": {}, "ingress": [{"from": [{"podSelector": {"matchLabels": self.labels()}}]}]}})
            }
            "HorizontalPodAutoscaler" => json!({"spec": {"scaleTargetRef": {"kind": "Deployment", "name": name}}}),
            "Role" | "ClusterRole" => json!({"rules": [{"resourceNames": [name, self.name()]}]}),
            "RoleBinding" | "ClusterRoleBinding" => json!({
                "roleRef": {"apiGroup": "rbac.authorization.k8s.io", "kind": self.pick(&["Role", "ClusterRole"]), "name": name},
                "subjects": self.some(3, |it| reference(it, "ServiceAccount")),
            }),
            "ValidatingWebhookConfiguration" => {
                json!({"webhooks": [{"name": name, "clientConfig": {"service": reference(self, "Service")}}]})
            }
            "Widget" => {
                json!({"spec": {"size": self.scalar(), "from": {"name": name}, "pod": self.pod(), "marks": self.pairs(Dice::scalar)}})
            }
            _ => json!({}),
        }
    }

    fn workload(&mut self) -> Value {
        let optional = json!({
            "replicas": self.0.u8(..3),
            "selector": {"matchLabels": self.labels()},
            "serviceName": self.name(),
            "volumeClaimTemplates": [{"metadata": {"name": self.name()}}],
        });
        let metadata = json!({"metadata": {"labels": self.labels()}});
        let pod = json!({"spec": self.pod()});
        let template = self.with_some(pod, metadata);
        self.with_some(json!({"template": template}), optional)
    }

    fn pod(&mut self) -> Value {
        let volume = |dice: &mut Dice| {
            let (configured, secret) = (json!({"name": dice.name()}), json!({"secretName": dice.name()}));
            let sure = json!({"name": dice.name()});
            dice.with_some(sure, json!({"configMap": configured, "secret": secret}))
        };
        let volumes = if self.one_in(8) { Value::Null } else { self.some(2, volume) };
        let optional =
            json!({"volumes": volumes, "serviceAccountName": self.name(), "initContainers": [self.container()]});
        let sure = json!({"containers": self.some(2, Dice::container)});
        self.with_some(sure, optional)
    }

    fn container(&mut self) -> Value {
        let variable = |dice: &mut Dice| json!({"name": dice.pick(&["A", "B", "C", "D"]), "value": dice.scalar()});
        let optional = json!({
            "env": self.some(3, variable),
            "envFrom": [{"configMapRef": {"name": self.name()}}, {"secretRef": {"name": self.name()}}],
            "ports": self.some(2, |it| it.port("containerPort")),
            "args": ["--a", "$(V)", "$(W)"],
        });
        let sure = json!({"name": self.name(), "image": self.pick(IMAGES)});
        self.with_some(sure, optional)
    }

    fn port(&mut self, key: &str) -> Value {
        let optional = json!({"protocol": self.pick(&["TCP", "UDP"]), "name": self.name()});
        let sure = json!({key: self.pick(&[53, 80, 443])});
        self.with_some(sure, optional)
    }

    /// Makes a patch of an object: leaves out some of it, and adds nulls and directives.
    pub fn thin_out(&mut self, value: &mut Value) {
        match value {
            Value::Object(map) => {
                let is_key = |key: &str| matches!(key, "name" | "port" | "containerPort" | "spec" | "template");
                map.retain(|key, _| is_key(key) && !self.one_in(60) || self.one_in(2));
                for (key, child) in map.iter_mut() {
                    if !is_key(key) && self.one_in(12) { *child = Value::Null } else { self.thin_out(child) }
                }
                if self.one_in(16) {
                    map.insert("$patch".into(), self.pick(&["delete", "replace", "merge"]).into());
                }
            }
            Value::Array(items) => {
                items.iter_mut().for_each(|item| self.thin_out(item));
                if self.one_in(12) && items.iter().all(Value::is_object) {
                    items.push(json!({"$patch": self.pick(&["delete", "replace", "merge"])}));
                }
            }
            _ => {}
        }
    }
}
