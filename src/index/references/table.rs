//! The references between kinds. To add one, add a row here and its cases to `testdata/warnings`.

use super::{
    row::{
        Complaint, Owner,
        Owner::Pods,
        PartField::{Key, Port},
        Row, Spelling, by_name, by_selector,
    },
    targets::*,
};
use crate::{diagnostic::Rule, index::gateway::GATEWAY_GROUP};

const fn kinds(group: &'static str, kinds: &'static [&'static str]) -> Owner {
    Owner::Kinds(group, kinds)
}

const INGRESSES: Owner = kinds("networking.k8s.io", &["Ingress"]);
const ROUTES: Owner = kinds(GATEWAY_GROUP, &["HTTPRoute", "GRPCRoute", "TLSRoute", "TCPRoute", "UDPRoute"]);
const GATEWAYS: Owner = kinds(GATEWAY_GROUP, &["Gateway"]);
const LISTENER_SETS: Owner = kinds(GATEWAY_GROUP, &["ListenerSet"]);
const EARLY_LISTENER_SETS: Owner = kinds("gateway.networking.x-k8s.io", &["XListenerSet"]);
const ENVOY_POLICIES: Owner = kinds(
    "gateway.envoyproxy.io",
    &["BackendTrafficPolicy", "ClientTrafficPolicy", "EnvoyExtensionPolicy", "SecurityPolicy"],
);
const TRAEFIK_ROUTES: Owner = kinds(TRAEFIK, &["IngressRoute"]);
const VIRTUAL_SERVICES: Owner = kinds("networking.istio.io", &["VirtualService"]);
const WEBHOOKS: Owner =
    kinds("admissionregistration.k8s.io", &["ValidatingWebhookConfiguration", "MutatingWebhookConfiguration"]);
const BUDGETS: Owner = kinds("policy", &["PodDisruptionBudget"]);
const HORIZONTAL_SCALERS: Owner = kinds("autoscaling", &["HorizontalPodAutoscaler"]);
const VERTICAL_SCALERS: Owner = kinds("autoscaling.k8s.io", &["VerticalPodAutoscaler"]);
const EVENT_SCALERS: Owner = kinds("keda.sh", &["ScaledObject"]);
const TRIGGERED: Owner = kinds("keda.sh", &["ScaledObject", "ScaledJob"]);
const ROLLOUTS: Owner = kinds(ARGO, &["Rollout"]);
const STATEFUL_SETS: Owner = kinds("apps", &["StatefulSet"]);
const CLAIMS: Owner = kinds("", &["PersistentVolumeClaim"]);
const BINDINGS: Owner = kinds(RBAC, &["RoleBinding", "ClusterRoleBinding"]);
const CERTIFICATES: Owner = kinds(CERT_MANAGER, &["Certificate"]);
const SECRET_READERS: Owner = kinds(EXTERNAL_SECRETS, &["ExternalSecret"]);
const DATABASES: Owner = kinds(POSTGRES, &["Cluster"]);
const TERRAFORM: Owner = kinds("infra.contrib.fluxcd.io", &["Terraform"]);
const MONITORING: &str = "monitoring.coreos.com";

const NO_INGRESS_BACKEND: Complaint = Complaint {
    rule: Rule::MissingBackend,
    outcome: "these requests fail",
    across: "an Ingress reaches only the Services of its own namespace",
};
const NO_ROUTE_BACKEND: Complaint = Complaint {
    across: "give the backend that `namespace`, and allow it there with a ReferenceGrant",
    ..NO_INGRESS_BACKEND
};
const NO_PARENT: Complaint = Complaint {
    rule: Rule::MissingParent,
    outcome: "the route gets no traffic from it",
    across: "give the parent that `namespace`",
};
const NO_GATEWAY: Complaint = Complaint { outcome: "these listeners get no traffic", ..NO_PARENT };
const NOTHING_TO_SCALE: Complaint = Complaint {
    rule: Rule::MissingScaleTarget,
    outcome: "nothing is scaled",
    across: "an autoscaler reaches only the workloads of its own namespace",
};
const NOTHING_TO_GUARD: Complaint = Complaint {
    rule: Rule::SelectorMatchesNothing,
    outcome: "the budget guards nothing",
    across: "put both in one namespace",
};
const NOTHING_TO_SCRAPE: Complaint = Complaint {
    rule: Rule::NothingToScrape,
    outcome: "nothing is scraped",
    across: "put both in one namespace, or name that one in `namespaceSelector.matchNames`",
};

const NO_START: &str = "the pod cannot start";
const NO_PODS: &str = "no pod is created";
const NO_VOLUME: &str = "the claim stays pending";
const NO_CERTIFICATE: &str = "no certificate is issued";
const NO_TLS: &str = "these hosts do not get this certificate";
const NO_SECRET: &str = "the Secret is never made";
const NO_GRANT: &str = "the binding grants nothing";
const NO_ROLLOUT: &str = "the Rollout does not progress";
const NO_ANSWER: &str = "these requests fail";
const NO_EFFECT: &str = "the policy has no effect";
const NO_SCALING: &str = "the trigger cannot sign in";
const NO_LOGIN: &str = "the database has no password";
const NO_SOURCE: &str = "Flux waits for it";
const NO_BACKUP: &str = "nothing is backed up";

const ANNOTATIONS: &str = "metadata.annotations";
const OTHER_ISSUERS: &[&str] = &["cert-manager.io/issuer-kind", "cert-manager.io/issuer-group"];

#[rustfmt::skip]
pub static REFERENCES: &[Row] = &[
    // Pods
    by_name(Pods, "containers|initContainers[].env[].valueFrom.configMapKeyRef", "name", &CONFIG_MAP)
        .with(Key("key")).or_else(NO_START),
    by_name(Pods, "containers|initContainers[].env[].valueFrom.secretKeyRef", "name", &SECRET)
        .with(Key("key")).or_else(NO_START),
    by_name(Pods, "containers|initContainers[].envFrom[].configMapRef", "name", &CONFIG_MAP).or_else(NO_START),
    by_name(Pods, "containers|initContainers[].envFrom[].secretRef", "name", &SECRET).or_else(NO_START),
    by_name(Pods, "volumes[].configMap", "name", &CONFIG_MAP).with(Key("items[].key")).or_else(NO_START),
    by_name(Pods, "volumes[].secret", "secretName", &SECRET).with(Key("items[].key")).or_else(NO_START),
    by_name(Pods, "volumes[].projected.sources[].configMap", "name", &CONFIG_MAP)
        .with(Key("items[].key")).or_else(NO_START),
    by_name(Pods, "volumes[].projected.sources[].secret", "name", &SECRET).with(Key("items[].key")).or_else(NO_START),
    by_name(Pods, "volumes[].persistentVolumeClaim", "claimName", &CLAIM).or_else(NO_START),
    by_name(Pods, "volumes[].csi.volumeAttributes", "secretProviderClass", &SECRET_PROVIDER).or_else(NO_START),
    by_name(Pods, "volumes[].ephemeral.volumeClaimTemplate.spec", "storageClassName", &STORAGE_CLASS)
        .or_else(NO_VOLUME),
    by_name(Pods, "imagePullSecrets[]", "name", &SECRET).or_else("images are pulled without it"),
    by_name(Pods, "", "serviceAccountName", &ACCOUNT).or_else(NO_PODS),
    by_name(Pods, "", "serviceAccount", &ACCOUNT).unless(&["serviceAccountName"]).or_else(NO_PODS),
    by_name(Pods, "", "priorityClassName", &PRIORITY_CLASS).or_else(NO_PODS),
    by_name(Pods, "", "runtimeClassName", &RUNTIME_CLASS).or_else(NO_PODS),
    // Workloads and storage
    by_name(STATEFUL_SETS, "spec", "serviceName", &SERVICE).or_else("the pods get no DNS names"),
    by_name(STATEFUL_SETS, "spec.volumeClaimTemplates[].spec", "storageClassName", &STORAGE_CLASS).or_else(NO_VOLUME),
    by_name(CLAIMS, "spec", "storageClassName", &STORAGE_CLASS).unless(&["volumeName"]).or_else(NO_VOLUME),
    by_name(CLAIMS, "spec", "volumeName", &VOLUME).or_else(NO_VOLUME),
    by_name(kinds("snapshot.storage.k8s.io", &["VolumeSnapshot"]), "spec.source", "persistentVolumeClaimName", &CLAIM)
        .or_else(NO_BACKUP),
    by_name(kinds("volsync.backube", &["ReplicationSource"]), "spec", "sourcePVC", &CLAIM).or_else(NO_BACKUP),
    by_name(kinds(POSTGRES, &["Backup", "ScheduledBackup", "Pooler", "Database"]),
        "spec.cluster", "name", &DATABASE_CLUSTER).or_else("the operator does nothing for it"),
    by_name(kinds("", &["Service"]), "spec.selector", "cnpg.io/cluster", &DATABASE_CLUSTER)
        .or_else("the Service has no endpoints"),
    by_name(DATABASES, "spec.superuserSecret", "name", &SECRET).or_else(NO_LOGIN),
    by_name(DATABASES, "spec.bootstrap.initdb|recovery.secret", "name", &SECRET).or_else(NO_LOGIN),
    by_name(DATABASES, "spec.externalClusters[].password", "name", &SECRET).with(Key("key")).or_else(NO_LOGIN),
    by_name(DATABASES, "spec.backup.barmanObjectStore.s3Credentials.accessKeyId|secretAccessKey", "name", &SECRET)
        .with(Key("key")).or_else(NO_BACKUP),
    by_selector(BUDGETS, "spec.selector", &POD).if_missing(NOTHING_TO_GUARD),
    // Scaling and rollouts
    by_name(HORIZONTAL_SCALERS, "spec.scaleTargetRef", "name", &SCALABLE).with_kind("").if_missing(NOTHING_TO_SCALE),
    by_name(VERTICAL_SCALERS, "spec.targetRef", "name", &SCALABLE).with_kind("").if_missing(NOTHING_TO_SCALE),
    by_name(EVENT_SCALERS, "spec.scaleTargetRef", "name", &SCALABLE)
        .with_kind("Deployment").if_missing(NOTHING_TO_SCALE),
    by_name(TRIGGERED, "spec.triggers[].authenticationRef", "name", &TRIGGER_AUTHENTICATION)
        .by_default().or_else(NO_SCALING),
    by_name(TRIGGERED, "spec.triggers[].authenticationRef", "name", &CLUSTER_TRIGGER_AUTHENTICATION)
        .if_kind_says().or_else(NO_SCALING),
    by_name(ROLLOUTS, "spec.workloadRef", "name", &DEPLOYMENT).if_kind_says().or_else("the Rollout has no pods"),
    by_name(ROLLOUTS, "spec.strategy.canary", "canaryService", &SERVICE).or_else(NO_ROLLOUT),
    by_name(ROLLOUTS, "spec.strategy.canary", "stableService", &SERVICE).or_else(NO_ROLLOUT),
    by_name(ROLLOUTS, "spec.strategy.blueGreen", "activeService", &SERVICE).or_else(NO_ROLLOUT),
    by_name(ROLLOUTS, "spec.strategy.blueGreen", "previewService", &SERVICE).or_else(NO_ROLLOUT),
    by_name(ROLLOUTS, "spec.strategy.canary.trafficRouting.nginx", "stableIngress", &INGRESS).or_else(NO_ROLLOUT),
    by_name(ROLLOUTS, "spec.strategy.canary.analysis.templates[]", "templateName", &ANALYSIS)
        .unless(&["clusterScope"]).or_else(NO_ROLLOUT),
    by_name(ROLLOUTS, "spec.strategy.canary.steps[].analysis.templates[]", "templateName", &ANALYSIS)
        .unless(&["clusterScope"]).or_else(NO_ROLLOUT),
    // Flux. What decides on a deployment is looked up while that is followed.
    by_name(TERRAFORM, "spec.sourceRef", "name", &GIT_SOURCE).if_kind_says().with_namespace().or_else(NO_SOURCE),
    by_name(TERRAFORM, "spec.sourceRef", "name", &OCI_SOURCE).if_kind_says().with_namespace().or_else(NO_SOURCE),
    by_name(kinds(FLUX_IMAGES, &["ImageUpdateAutomation"]), "spec.sourceRef", "name", &GIT_SOURCE)
        .with_namespace().or_else(NO_SOURCE),
    by_name(kinds(FLUX_IMAGES, &["ImagePolicy"]), "spec.imageRepositoryRef", "name", &IMAGE_REPOSITORY)
        .with_namespace().or_else(NO_SOURCE),
    by_name(kinds(FLUX_NOTIFICATIONS, &["Alert"]), "spec.providerRef", "name", &PROVIDER).or_else("no alert is sent"),
    by_name(kinds("kustomize.toolkit.fluxcd.io", &["Kustomization"]), "spec.healthChecks[]", "name", &HELM_RELEASE)
        .if_kind_says().with_namespace().or_else("the Kustomization never becomes ready"),
    // Access
    by_name(BINDINGS, "roleRef", "name", &ROLE).if_kind_says().or_else(NO_GRANT),
    by_name(BINDINGS, "roleRef", "name", &CLUSTER_ROLE).if_kind_says().or_else(NO_GRANT),
    by_name(BINDINGS, "subjects[]", "name", &SUBJECT)
        .if_kind_says().with_namespace().or_else("nobody gets the role by this subject"),
    by_name(kinds("", &["ServiceAccount"]), "imagePullSecrets[]", "name", &SECRET)
        .or_else("images are pulled without it"),
    by_name(WEBHOOKS, "webhooks[].clientConfig.service", "name", &SERVICE)
        .with_namespace().with(Port("port")).or_else("the webhook is never reached"),
    // Certificates and secrets
    by_name(CERTIFICATES, "spec.issuerRef", "name", &ISSUER).by_default().or_else(NO_CERTIFICATE),
    by_name(CERTIFICATES, "spec.issuerRef", "name", &CLUSTER_ISSUER).if_kind_says().or_else(NO_CERTIFICATE),
    by_name(INGRESSES, ANNOTATIONS, "cert-manager.io/issuer", &ISSUER).unless(OTHER_ISSUERS).or_else(NO_CERTIFICATE),
    by_name(INGRESSES, ANNOTATIONS, "cert-manager.io/cluster-issuer", &CLUSTER_ISSUER).or_else(NO_CERTIFICATE),
    by_name(GATEWAYS, ANNOTATIONS, "cert-manager.io/issuer", &ISSUER).unless(OTHER_ISSUERS).or_else(NO_CERTIFICATE),
    by_name(GATEWAYS, ANNOTATIONS, "cert-manager.io/cluster-issuer", &CLUSTER_ISSUER).or_else(NO_CERTIFICATE),
    by_name(SECRET_READERS, "spec.secretStoreRef", "name", &STORE).by_default().or_else(NO_SECRET),
    by_name(SECRET_READERS, "spec.secretStoreRef", "name", &CLUSTER_STORE).if_kind_says().or_else(NO_SECRET),
    by_name(kinds(EXTERNAL_SECRETS, &["ClusterExternalSecret"]),
        "spec.externalSecretSpec.secretStoreRef", "name", &CLUSTER_STORE).if_kind_says().or_else(NO_SECRET),
    // Ingress
    by_name(INGRESSES, "spec.defaultBackend.service", "name", &SERVICE)
        .with(Port("port.number|name")).if_missing(NO_INGRESS_BACKEND),
    by_name(INGRESSES, "spec.rules[].http.paths[].backend.service", "name", &SERVICE)
        .with(Port("port.number|name")).if_missing(NO_INGRESS_BACKEND),
    by_name(INGRESSES, "spec", "ingressClassName", &INGRESS_CLASS).or_else("no controller serves the Ingress"),
    by_name(INGRESSES, "spec.tls[]", "secretName", &SECRET).or_else(NO_TLS),
    by_name(INGRESSES, ANNOTATIONS, "nginx.ingress.kubernetes.io/auth-secret", &SECRET).or_else(NO_ANSWER),
    by_name(INGRESSES, ANNOTATIONS, "traefik.ingress.kubernetes.io/router.middlewares", &MIDDLEWARE)
        .spelt(Spelling::Traefik).or_else(NO_ANSWER),
    by_name(TRAEFIK_ROUTES, "spec.routes[].middlewares[]", "name", &MIDDLEWARE).with_namespace().or_else(NO_ANSWER),
    by_name(TRAEFIK_ROUTES, "spec.routes[].services[]", "name", &SERVICE)
        .by_default().with_namespace().with(Port("port")).or_else(NO_ANSWER),
    by_name(TRAEFIK_ROUTES, "spec.tls", "secretName", &SECRET).or_else(NO_TLS),
    by_name(kinds(TRAEFIK, &["Middleware"]), "spec.chain.middlewares[]", "name", &MIDDLEWARE)
        .with_namespace().or_else(NO_ANSWER),
    by_name(VIRTUAL_SERVICES, "spec.http|tcp|tls[].route[].destination", "host", &SERVICE)
        .spelt(Spelling::Host).with(Port("port.number")).or_else(NO_ANSWER),
    // Gateway API
    by_name(ROUTES, "spec.rules[].backendRefs[]", "name", &SERVICE)
        .by_default().with_namespace().with(Port("port")).if_missing(NO_ROUTE_BACKEND).if_not_granted(NO_ANSWER),
    by_name(ROUTES, "spec.rules[].filters[].extensionRef", "name", &MIDDLEWARE).if_kind_says().or_else(NO_ANSWER),
    by_name(ROUTES, "spec.parentRefs[]", "name", &GATEWAY).by_default().with_namespace().if_missing(NO_PARENT),
    by_name(ROUTES, "spec.parentRefs[]", "name", &LISTENER_SET).if_kind_says().with_namespace().if_missing(NO_PARENT),
    by_name(ROUTES, "spec.parentRefs[]", "name", &EARLY_LISTENER_SET)
        .if_kind_says().with_namespace().if_missing(NO_PARENT),
    by_name(GATEWAYS, "spec", "gatewayClassName", &GATEWAY_CLASS).or_else("no controller runs the Gateway"),
    by_name(LISTENER_SETS, "spec.parentRef", "name", &GATEWAY).by_default().with_namespace().if_missing(NO_GATEWAY),
    by_name(EARLY_LISTENER_SETS, "spec.parentRef", "name", &GATEWAY)
        .by_default().with_namespace().if_missing(NO_GATEWAY),
    listener_certificates(GATEWAYS),
    listener_certificates(LISTENER_SETS),
    listener_certificates(EARLY_LISTENER_SETS),
    by_name(ENVOY_POLICIES, "spec.targetRefs[]", "name", &GATEWAY).if_kind_says().or_else(NO_EFFECT),
    by_name(ENVOY_POLICIES, "spec.targetRefs[]", "name", &HTTP_ROUTE).if_kind_says().or_else(NO_EFFECT),
    // Monitoring
    by_selector(kinds(MONITORING, &["ServiceMonitor"]), "spec.selector", &SERVICE)
        .with(Port("endpoints[].port")).if_missing(NOTHING_TO_SCRAPE),
    by_selector(kinds(MONITORING, &["PodMonitor"]), "spec.selector", &POD)
        .with(Port("podMetricsEndpoints[].port")).if_missing(NOTHING_TO_SCRAPE),
];

const fn listener_certificates(owner: Owner) -> Row {
    const OUTCOME: &str = "the listener has no certificate";
    let row = by_name(owner, "spec.listeners[].tls.certificateRefs[]", "name", &SECRET);
    row.by_default().with_namespace().or_else(OUTCOME).if_not_granted(OUTCOME)
}
