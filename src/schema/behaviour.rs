//! The rules that changed between Kubernetes versions.
//!
//! A server has its default feature gates. What came or went as a field or an API is in the generated tables instead.

use crate::version::Version;

/// Something that servers do from some version on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Behaviour {
    pub since: Version,
}

impl Behaviour {
    pub fn holds_in(self, version: Version) -> bool {
        version >= self.since
    }
}

const fn since(minor: u8) -> Behaviour {
    Behaviour { since: Version(minor) }
}

// Networking.

/// Addresses with leading zeros or in IPv4-mapped form, and ranges with host bits, are refused.
pub const STRICT_ADDRESSES: Behaviour = since(36);
/// In a CRD's schema, `format: int32` limits the value.
pub const CUSTOM_INT32_IS_CHECKED: Behaviour = since(36);
/// The name of a Service may start with a digit.
pub const SERVICE_NAME_STARTS_WITH_DIGIT: Behaviour = since(36);
/// `trafficDistribution` takes `PreferSameZone` and `PreferSameNode`.
pub const PREFER_SAME_TRAFFIC: Behaviour = since(34);
/// The name of a StatefulSet must be one DNS label, with no dots.
pub const STATEFUL_SET_NAME_IS_LABEL: Behaviour = since(27);
/// An Ingress may have both the class annotation and `ingressClassName`, if they agree.
pub const CLASS_ANNOTATION_MAY_AGREE: Behaviour = since(28);
/// The old and the new topology annotation of a Service must agree.
pub const TOPOLOGY_ANNOTATIONS_AGREE: Behaviour = since(27);
/// A ClusterIP Service with `externalIPs` may set `externalTrafficPolicy`.
pub const EXTERNAL_IPS_TAKE_TRAFFIC_POLICY: Behaviour = since(29);
/// `trafficDistribution` is checked rather than dropped.
pub const TRAFFIC_DISTRIBUTION: Behaviour = since(31);
/// The IPv6 addresses of an EndpointSlice must be canonical.
pub const STRICT_IPV6_ENDPOINTS: Behaviour = since(33);

// Pods.

/// The values in a label selector's `matchExpressions` must be label values.
pub const SELECTOR_VALUES_CHECKED: Behaviour = since(26);
/// `dnsConfig.searches` may have 32 domains, not just 6.
pub const LONG_SEARCH_LISTS: Behaviour = since(26);
/// With `hostNetwork`, the ports of a template are no longer made host ports.
pub const HOST_PORTS_DEFAULTED_ONLY_IN_PODS: Behaviour = since(28);
/// An init container with `restartPolicy: Always` is a sidecar, and may have probes and hooks.
pub const SIDECARS: Behaviour = since(29);
/// A pod cannot set the sysctls of a namespace that it shares with the host.
pub const HOST_SYSCTLS_REFUSED: Behaviour = since(29);
/// A hook may be a `sleep`.
pub const SLEEP_HOOKS: Behaviour = since(30);
/// A variable can read `status.hostIPs`.
pub const HOST_IPS_FIELD: Behaviour = since(30);
/// `appArmorProfile` must agree with the older annotation.
pub const APP_ARMOR_FIELDS: Behaviour = since(30);
/// The name of a variable may be any printable ASCII but `=`.
pub const RELAXED_VARIABLE_NAMES: Behaviour = since(32);
/// A search domain may have underscores, or be `.`.
pub const RELAXED_SEARCH_DOMAINS: Behaviour = since(33);
/// A hook may sleep for 0 seconds.
pub const SLEEP_OF_ZERO: Behaviour = since(33);
/// `hostUsers` and `procMount` take effect.
pub const USER_NAMESPACES: Behaviour = since(33);
/// The values in a required node affinity must be label values.
pub const NODE_SELECTOR_VALUES_CHECKED: Behaviour = since(33);
/// A pod with `hostUsers: false` cannot have block devices.
pub const NO_DEVICES_IN_USER_NAMESPACES: Behaviour = since(34);
/// A pod as a whole may have `resources`.
pub const POD_RESOURCES: Behaviour = since(34);
/// The `matchLabelKeys` of a spread constraint are merged into its selector before it is checked.
pub const SPREAD_KEYS_MERGED: Behaviour = since(34);
/// A container's `restartPolicy` is dropped rather than refused, unless it makes a sidecar.
pub const CONTAINER_RESTART_POLICY_DROPPED: Behaviour = since(34);
/// Any container may have a `restartPolicy`, and rules for it.
pub const CONTAINER_RESTART_RULES: Behaviour = since(35);
/// A variable may come from a file, with `fileKeyRef`.
pub const ENV_FILES: Behaviour = since(35);
/// An `image` volume is kept rather than dropped.
pub const IMAGE_VOLUMES: Behaviour = since(35);
/// A restart rule may have the action `RestartAllContainers`.
pub const RESTART_ALL_CONTAINERS: Behaviour = since(36);
/// `clusterTrustBundle` and `podCertificate` are kept rather than dropped.
pub const CERTIFICATE_PROJECTIONS: Behaviour = since(37);
/// `seLinuxChangePolicy` takes `MountOption`.
pub const SELINUX_MOUNT_OPTION: Behaviour = since(37);

// Other kinds.

/// A Job's `podFailurePolicy` is kept rather than dropped.
pub const POD_FAILURE_POLICY: Behaviour = since(26);
/// The pods of a Job also get its labels under `batch.kubernetes.io/`.
pub const PREFIXED_JOB_LABELS: Behaviour = since(27);
/// The Secrets of a CSI PersistentVolume may have dots in their names.
pub const DOTS_IN_CSI_SECRETS: Behaviour = since(27);
/// The access mode `ReadWriteOncePod` exists.
pub const READ_WRITE_ONCE_POD: Behaviour = since(27);
/// A Job's `backoffLimitPerIndex` is kept rather than dropped.
pub const BACKOFF_PER_INDEX: Behaviour = since(29);
/// A new CronJob cannot have `TZ=` in its schedule.
pub const ZONE_IN_SCHEDULE_REFUSED: Behaviour = since(29);
/// A quota may have the scope `VolumeAttributesClass`.
pub const QUOTA_BY_VOLUME_CLASS: Behaviour = since(33);
/// The target of an autoscaler must name its API group.
pub const SCALE_TARGET_NEEDS_GROUP: Behaviour = since(34);
/// In a CronJob as in a Job, a failure policy's condition has the `status` `True` by default.
pub const CRON_JOB_CONDITION_DEFAULT: Behaviour = since(34);
/// An autoscaler may have `minReplicas: 0`.
pub const SCALE_TO_ZERO: Behaviour = since(37);

/// Fields that older servers take without a look, mostly because a feature gate drops them. A fault there is a warning.
pub struct Unchecked {
    pub kind: Option<&'static str>,
    /// A run of the names in a field's path, with a dot at each end.
    pub steps: &'static str,
    /// The ends of paths that are checked all the same.
    pub except: &'static [&'static str],
    pub until: Behaviour,
}

const fn unchecked(steps: &'static str, until: Behaviour) -> Unchecked {
    Unchecked { kind: None, steps, except: &[], until }
}

const fn unchecked_in(kind: &'static str, steps: &'static str, until: Behaviour) -> Unchecked {
    Unchecked { kind: Some(kind), ..unchecked(steps, until) }
}

const EVERY_VERSION: Behaviour = since(u8::MAX);

pub const UNCHECKED: &[Unchecked] = &[
    unchecked(".nodeAffinityPolicy.", since(26)),
    unchecked(".nodeTaintsPolicy.", since(26)),
    unchecked_in("Job", ".podFailurePolicy.", POD_FAILURE_POLICY),
    unchecked(".minDomains.", since(27)),
    unchecked(".nodeExpandSecretRef.", since(27)),
    unchecked(".ordinals.", since(27)),
    unchecked(".persistentVolumeClaimRetentionPolicy.", since(27)),
    unchecked(".schedulingGates.", since(27)),
    unchecked(".topologySpreadConstraints.labelSelector.", since(27)),
    unchecked(".topologySpreadConstraints.matchLabelKeys.", since(27)),
    unchecked(".unhealthyPodEvictionPolicy.", since(27)),
    unchecked(".matchConditions.", since(28)),
    unchecked(".dataSource.apiGroup.", since(29)),
    unchecked(".dataSourceRef.apiGroup.", since(29)),
    unchecked(".backoffLimitPerIndex.", BACKOFF_PER_INDEX),
    unchecked(".maxFailedIndexes.", BACKOFF_PER_INDEX),
    unchecked(".podReplacementPolicy.", since(29)),
    unchecked(".containers.restartPolicy.", SIDECARS),
    unchecked(".initContainers.restartPolicy.", SIDECARS),
    unchecked(".sleep.seconds.", SLEEP_HOOKS),
    unchecked(".requiredDuringSchedulingIgnoredDuringExecution.matchLabelKeys.", since(31)),
    unchecked(".podAffinityTerm.matchLabelKeys.", since(31)),
    unchecked(".mismatchLabelKeys.", since(31)),
    unchecked(".recursiveReadOnly.", since(31)),
    unchecked(".successPolicy.", since(31)),
    unchecked(".managedBy.", since(32)),
    unchecked(".procMount.", USER_NAMESPACES),
    unchecked(".resizePolicy.", since(33)),
    unchecked(".seLinuxChangePolicy.", since(33)),
    unchecked(".supplementalGroupsPolicy.", since(33)),
    Unchecked {
        except: &[".spec.restartPolicy.", ".spec.activeDeadlineSeconds."],
        ..unchecked_in("StatefulSet", ".template.spec.", since(34))
    },
    unchecked_in("StatefulSet", ".serviceName.", since(33)),
    unchecked_in("StatefulSet", ".volumeClaimTemplates.", since(34)),
    unchecked(".resourceClaims.", since(34)),
    unchecked(".resources.claims.", since(34)),
    unchecked(".volumeAttributesClassName.", since(34)),
    Unchecked { except: &[".fileKeyRef."], ..unchecked(".fileKeyRef.", ENV_FILES) },
    unchecked(".hostnameOverride.", since(35)),
    unchecked(".nodeAllocatableUpdatePeriodSeconds.", since(35)),
    unchecked(".restartPolicyRules.", CONTAINER_RESTART_RULES),
    unchecked(".tolerance.", since(35)),
    unchecked(".volumes.image.", IMAGE_VOLUMES),
    unchecked(".clusterTrustBundle.", CERTIFICATE_PROJECTIONS),
    unchecked(".podCertificate.", CERTIFICATE_PROJECTIONS),
    unchecked_in("StatefulSet", ".rollingUpdate.maxUnavailable.", since(37)),
    // The controller overwrites these two.
    unchecked_in("StatefulSet", ".spec.hostname.", EVERY_VERSION),
    unchecked_in("StatefulSet", ".spec.subdomain.", EVERY_VERSION),
    unchecked_in("HorizontalPodAutoscaler", ".metric.selector.", EVERY_VERSION),
];
