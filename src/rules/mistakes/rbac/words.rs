//! The words of RBAC that the table of kinds does not give.

pub const VERBS: [&str; 18] = [
    "get",
    "list",
    "watch",
    "create",
    "update",
    "patch",
    "delete",
    "deletecollection",
    "approve",
    "attest",
    "bind",
    "escalate",
    "impersonate",
    "proxy",
    "request-serviceaccounts-token-audience",
    "sign",
    "use",
    "*",
];

/// From kubectl and HTTP, each with the verb that such a request has.
pub const BORROWED_VERBS: [(&str, &str); 13] = [
    ("add", "create"),
    ("apply", "patch"),
    ("attach", "create"),
    ("describe", "get"),
    ("edit", "patch"),
    ("exec", "create"),
    ("logs", "get"),
    ("post", "create"),
    ("put", "update"),
    ("read", "get"),
    ("remove", "delete"),
    ("replace", "update"),
    ("view", "get"),
];

/// Resources that are no kind, or that old releases served, each with its group.
pub const UNSTORED: [(&str, &str); 7] = [
    ("groups", ""),
    ("users", ""),
    ("uids", "authentication.k8s.io"),
    ("userextras", "authentication.k8s.io"),
    ("signers", "certificates.k8s.io"),
    ("podsecuritypolicies", "policy"),
    ("podsecuritypolicies", "extensions"),
];

/// Those of the kubelet's API too.
pub const SUBRESOURCES: [&str; 22] = [
    "approval",
    "attach",
    "binding",
    "checkpoint",
    "configz",
    "ephemeralcontainers",
    "eviction",
    "exec",
    "finalize",
    "finalizers",
    "healthz",
    "log",
    "metrics",
    "pods",
    "portforward",
    "proxy",
    "resize",
    "scale",
    "spec",
    "stats",
    "status",
    "token",
];

/// kubectl takes these, and RBAC does not.
pub const SHORT_NAMES: [(&str, &str); 15] = [
    ("cm", "configmaps"),
    ("crd", "customresourcedefinitions"),
    ("crds", "customresourcedefinitions"),
    ("deploy", "deployments"),
    ("ds", "daemonsets"),
    ("hpa", "horizontalpodautoscalers"),
    ("netpol", "networkpolicies"),
    ("ns", "namespaces"),
    ("pdb", "poddisruptionbudgets"),
    ("pv", "persistentvolumes"),
    ("pvc", "persistentvolumeclaims"),
    ("pvcs", "persistentvolumeclaims"),
    ("sa", "serviceaccounts"),
    ("sts", "statefulsets"),
    ("svc", "services"),
];

/// The known word that is at most one edit away, or two if it is long.
pub fn meant_word<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let allowed = if word.len() < 12 { 1 } else { 2 };
    let close = known.into_iter().filter(|it| it.len() > 2 && it.len().abs_diff(word.len()) <= allowed);
    let (distance, meant) = close.map(|it| (strsim::osa_distance(word, it), it)).min()?;
    (distance <= allowed).then_some(meant)
}
