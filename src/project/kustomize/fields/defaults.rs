//! The fields that Kustomize 5 knows without being told. Its omissions are kept, since they decide what is deployed.

use std::sync::{Arc, LazyLock};

use super::{Config, FieldSpec, Topic, Type};

const RBAC: &str = "rbac.authorization.k8s.io/";
const ADMISSION: &str = "admissionregistration.k8s.io/";

/// `group/version/Kind`, where what is left out may be anything.
fn owner(written: &str) -> Type {
    let (api_version, kind) = written.rsplit_once('/').unwrap_or(("", written));
    Type::new(api_version, kind)
}

/// Each of `paths` in each of `owners`. Spaces separate both, and no owner means all.
fn each(owners: &str, paths: &str) -> Vec<FieldSpec> {
    owners.split(' ').flat_map(|it| paths.split(' ').map(move |path| FieldSpec::new(owner(it), path))).collect()
}

fn created(owners: &str, paths: &str) -> Vec<FieldSpec> {
    each(owners, paths).into_iter().map(FieldSpec::creating).collect()
}

/// The same for paths that start at the spec of the owner's pods.
fn in_pods(owners: &str, paths: &str) -> Vec<FieldSpec> {
    let in_owner = |written| {
        let start = match &*owner(written).kind {
            "Pod" => "spec",
            "PodTemplate" => "template/spec",
            "CronJob" => "spec/jobTemplate/spec/template/spec",
            _ => "spec/template/spec",
        };
        paths.split(' ').map(move |path| FieldSpec::new(owner(written), &format!("{start}/{path}")))
    };
    owners.split(' ').flat_map(in_owner).collect()
}

fn in_containers(owners: &str, paths: &str) -> Vec<FieldSpec> {
    let both = paths.split(' ').map(|path| format!("containers/{path} initContainers/{path}"));
    both.flat_map(|paths| in_pods(owners, &paths)).collect()
}

/// The labels or annotations of every object, and of the templates in it.
fn metadata(field: &str, stateful_set: &str) -> Vec<FieldSpec> {
    let workloads = format!("v1/ReplicationController Deployment ReplicaSet DaemonSet {stateful_set} batch//Job");
    [
        created("", &format!("metadata/{field}")),
        created(&workloads, &format!("spec/template/metadata/{field}")),
        created("batch//CronJob", &format!("spec/jobTemplate/metadata/{field}")),
        created("batch//CronJob", &format!("spec/jobTemplate/spec/template/metadata/{field}")),
    ]
    .concat()
}

fn selectors() -> Vec<FieldSpec> {
    let spread =
        |path: &str| in_pods("apps//Deployment apps//StatefulSet", &format!("{path}/labelSelector/matchLabels"));
    let mut specs = [
        created("v1/Service v1/ReplicationController", "spec/selector"),
        created("Deployment ReplicaSet DaemonSet apps//StatefulSet", "spec/selector/matchLabels"),
        each("batch//Job policy//PodDisruptionBudget", "spec/selector/matchLabels"),
        each("batch//CronJob", "spec/jobTemplate/spec/selector/matchLabels"),
        spread("topologySpreadConstraints"),
    ]
    .concat();
    for peer in ["spec", "spec/ingress/from", "spec/egress/to"] {
        specs.extend(each("networking.k8s.io//NetworkPolicy", &format!("{peer}/podSelector/matchLabels")));
    }
    for affinity in ["affinity/podAffinity", "affinity/podAntiAffinity"] {
        specs.extend(spread(&format!("{affinity}/preferredDuringSchedulingIgnoredDuringExecution/podAffinityTerm")));
        specs.extend(spread(&format!("{affinity}/requiredDuringSchedulingIgnoredDuringExecution")));
    }
    specs
}

fn vars() -> Vec<FieldSpec> {
    [
        each("", "metadata/labels metadata/annotations"),
        in_containers(
            "Pod Deployment ReplicaSet DaemonSet StatefulSet Job CronJob",
            "args command env/value volumeMounts/mountPath",
        ),
        in_pods("Pod Deployment ReplicaSet DaemonSet Job", "volumes/nfs/server"),
        each("CronJob", "spec/jobTemplate/spec/template/volumes/nfs/server"),
        each("StatefulSet", "spec/volumeClaimTemplates/spec/nfs/server"),
        each("PersistentVolume", "spec/nfs/server"),
        each("Deployment", "spec/template/metadata/annotations"),
        each("Ingress", "spec/rules/host spec/tls/hosts spec/tls/secretName"),
        each("Service", "spec/ports/port spec/ports/targetPort"),
    ]
    .concat()
}

fn references() -> Vec<(Type, Vec<FieldSpec>)> {
    let data_users = "v1/Pod PodTemplate Deployment ReplicaSet DaemonSet StatefulSet Job CronJob";
    let runners = "Pod Deployment ReplicationController DaemonSet StatefulSet Job CronJob";
    let annotation = |name: &str| each("Ingress", &format!("metadata/annotations/{}", name.replace('/', "\\/")));
    let config_map = [
        in_pods(data_users, "volumes/configMap/name volumes/projected/sources/configMap/name"),
        in_containers(data_users, "env/valueFrom/configMapKeyRef/name envFrom/configMapRef/name"),
        each("Node", "spec/configSource/configMap"),
        each("Role ClusterRole", "rules/resourceNames"),
        annotation("nginx.ingress.kubernetes.io/fastcgi-params-configmap"),
    ];
    let secret = [
        in_pods(data_users, "volumes/secret/secretName volumes/projected/sources/secret/name imagePullSecrets/name"),
        in_containers(data_users, "env/valueFrom/secretKeyRef/name envFrom/secretRef/name"),
        in_pods("serving.knative.dev/v1/Service", "containers/env/valueFrom/secretKeyRef/name"),
        each("Ingress", "spec/tls/secretName"),
        annotation("ingress.kubernetes.io/auth-secret"),
        annotation("nginx.ingress.kubernetes.io/auth-secret"),
        annotation("nginx.ingress.kubernetes.io/auth-tls-secret"),
        each("ServiceAccount", "imagePullSecrets/name"),
        each("StorageClass", "parameters/secretName parameters/adminSecretName"),
        each("StorageClass", "parameters/userSecretName parameters/secretRef"),
        each("Role ClusterRole", "rules/resourceNames"),
        each("PersistentVolume", "spec/azureFile/secretName"),
    ];
    let webhooks = format!("{ADMISSION}/ValidatingWebhookConfiguration {ADMISSION}/MutatingWebhookConfiguration");
    let service = [
        each("apps//StatefulSet", "spec/serviceName"),
        each("Ingress", "spec/rules/http/paths/backend/serviceName spec/backend/serviceName"),
        each("Ingress", "spec/rules/http/paths/backend/service/name spec/defaultBackend/service/name"),
        each("apiregistration.k8s.io//APIService", "spec/service/name"),
        each(&webhooks, "webhooks/clientConfig/service"),
    ];
    let bindings = format!("{RBAC}/RoleBinding {RBAC}/ClusterRoleBinding");
    let storage_class = [
        each("PersistentVolume PersistentVolumeClaim", "spec/storageClassName"),
        each("StatefulSet", "spec/volumeClaimTemplates/spec/storageClassName"),
    ];
    let volume = [each("PersistentVolumeClaim", "spec/volumeName"), each("ClusterRole", "rules/resourceNames")];
    let mut all = vec![
        (owner("v1/ConfigMap"), config_map.concat()),
        (owner("v1/Secret"), secret.concat()),
        (owner("v1/Service"), service.concat()),
        (owner(&format!("{RBAC}/Role")), each(&format!("{RBAC}/RoleBinding"), "roleRef/name")),
        (owner(&format!("{RBAC}/ClusterRole")), each(&bindings, "roleRef/name")),
        (owner("v1/ServiceAccount"), [each(&bindings, "subjects"), in_pods(runners, "serviceAccountName")].concat()),
        (owner("v1/PersistentVolumeClaim"), in_pods(runners, "volumes/persistentVolumeClaim/claimName")),
        (owner("v1/PersistentVolume"), volume.concat()),
        (owner("storage.k8s.io/v1/StorageClass"), storage_class.concat()),
        (owner("scheduling.k8s.io/v1/PriorityClass"), in_pods(runners, "priorityClassName")),
        (
            owner(&format!("{ADMISSION}/ValidatingAdmissionPolicy")),
            each(&format!("{ADMISSION}/ValidatingAdmissionPolicyBinding"), "spec/policyName"),
        ),
    ];
    for scaled in ["Deployment", "ReplicationController", "ReplicaSet", "StatefulSet"] {
        all.push((owner(scaled), each("HorizontalPodAutoscaler", "spec/scaleTargetRef/name")));
    }
    all
}

pub fn standard_config() -> &'static Arc<Config> {
    static STANDARD: LazyLock<Arc<Config>> = LazyLock::new(|| Arc::new(config().sorted()));
    &STANDARD
}

fn config() -> Config {
    let mut config = Config::default();
    let claims = created("apps//StatefulSet", "spec/volumeClaimTemplates[]/metadata/labels");
    let templates = [metadata("labels", "apps//StatefulSet"), claims.clone()].concat();
    config.add(Topic::Prefix, each("", "metadata/name"));
    config.add(Topic::Suffix, each("", "metadata/name"));
    config.add(Topic::Namespace, created("Namespace", "metadata/name"));
    config.add(Topic::Namespace, created("apiregistration.k8s.io//APIService", "spec/service/namespace"));
    let conversion = "spec/conversion/webhook/clientConfig/service/namespace";
    config.add(Topic::Namespace, each("apiextensions.k8s.io//CustomResourceDefinition", conversion));
    config.add(Topic::CommonLabels, [selectors(), templates.clone()].concat());
    config.add(Topic::TemplateLabels, templates);
    config.add(Topic::ClaimTemplateLabels, claims);
    config.add(Topic::Annotations, metadata("annotations", "StatefulSet"));
    config.add(Topic::Vars, vars());
    config.add(Topic::Images, created("", "spec/containers[]/image spec/initContainers[]/image"));
    config
        .add(Topic::Images, created("", "spec/volumes[]/image/reference spec/template/spec/volumes[]/image/reference"));
    config.add(
        Topic::Images,
        created("", "spec/template/spec/containers[]/image spec/template/spec/initContainers[]/image"),
    );
    config.add(Topic::Replicas, created("Deployment ReplicationController ReplicaSet StatefulSet", "spec/replicas"));
    config.references = references();
    config
}
