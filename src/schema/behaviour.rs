//! The rules that changed between Kubernetes versions.
//!
//! A server has its default feature gates. What came or went as a field or an API is in the generated tables instead.

use crate::version::Version;

/// Something that servers do from some version on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Behaviour {
    pub since: Version,
    /// The feature gate that brings it. `since` is when that is on by default.
    pub gate: Option<&'static str>,
    /// From this version on, a cluster cannot turn the gate off.
    locked: Version,
}

impl Behaviour {
    pub fn holds_in(self, version: Version) -> bool {
        version >= self.since
    }

    /// The gate, if this version has it on and a cluster may turn it off.
    pub fn optional_gate(self, version: Version) -> Option<&'static str> {
        self.gate.filter(|_| self.holds_in(version) && version < self.locked)
    }
}

const fn since(minor: u8) -> Behaviour {
    Behaviour { since: Version(minor), gate: None, locked: Version(minor) }
}

/// A gate that is on by default from one minor version, and locked from another.
const fn gate(name: &'static str, on: u8, locked: u8) -> Behaviour {
    Behaviour { since: Version(on), gate: Some(name), locked: Version(locked) }
}

/// Not in any bundled version.
const LATER: u8 = u8::MAX;

// Networking.

/// Addresses with leading zeros or in IPv4-mapped form, and ranges with host bits, are refused.
pub const STRICT_ADDRESSES: Behaviour = gate("StrictIPCIDRValidation", 36, LATER);
/// `trafficDistribution: PreferClose` is deprecated.
pub const PREFER_CLOSE_DEPRECATED: Behaviour = since(35);
/// The `externalIPs` of a Service are deprecated.
pub const EXTERNAL_IPS_DEPRECATED: Behaviour = since(36);
/// The name of a Service may start with a digit.
pub const SERVICE_NAME_STARTS_WITH_DIGIT: Behaviour = gate("RelaxedServiceNameValidation", 36, 37);
/// `trafficDistribution` takes `PreferSameZone` and `PreferSameNode`.
pub const PREFER_SAME_TRAFFIC: Behaviour = gate("PreferSameTrafficDistribution", 34, 35);
/// The name of a StatefulSet must be one DNS label, with no dots.
pub const STATEFUL_SET_NAME_IS_LABEL: Behaviour = since(27);
/// An Ingress may have both the class annotation and `ingressClassName`, if they agree.
pub const CLASS_ANNOTATION_MAY_AGREE: Behaviour = since(28);
/// The old and the new topology annotation of a Service must agree.
pub const TOPOLOGY_ANNOTATIONS_AGREE: Behaviour = since(27);
/// A ClusterIP Service with `externalIPs` may set `externalTrafficPolicy`.
pub const EXTERNAL_IPS_TAKE_TRAFFIC_POLICY: Behaviour = since(29);
/// `trafficDistribution` is checked rather than dropped.
pub const TRAFFIC_DISTRIBUTION: Behaviour = gate("ServiceTrafficDistribution", 31, 33);
/// The IPv6 addresses of an EndpointSlice must be canonical.
pub const STRICT_IPV6_ENDPOINTS: Behaviour = since(33);

// Pods.

/// The values in a label selector's `matchExpressions` must be label values.
pub const SELECTOR_VALUES_CHECKED: Behaviour = since(26);
/// `dnsConfig.searches` may have 32 domains, not just 6.
pub const LONG_SEARCH_LISTS: Behaviour = gate("ExpandedDNSConfig", 26, 28);
/// With `hostNetwork`, the ports of a template are no longer made host ports.
pub const HOST_PORTS_DEFAULTED_ONLY_IN_PODS: Behaviour = since(28);
/// An init container with `restartPolicy: Always` is a sidecar, and may have probes and hooks.
pub const SIDECARS: Behaviour = gate("SidecarContainers", 29, 33);
/// A pod cannot set the sysctls of a namespace that it shares with the host.
pub const HOST_SYSCTLS_REFUSED: Behaviour = since(29);
/// A hook may be a `sleep`.
pub const SLEEP_HOOKS: Behaviour = gate("PodLifecycleSleepAction", 30, 34);
/// A variable can read `status.hostIPs`.
pub const HOST_IPS_FIELD: Behaviour = gate("PodHostIPs", 30, 32);
/// `appArmorProfile` must agree with the older annotation.
pub const APP_ARMOR_FIELDS: Behaviour = gate("AppArmorFields", 30, 31);
/// The name of a variable may be any printable ASCII but `=`.
pub const RELAXED_VARIABLE_NAMES: Behaviour = gate("RelaxedEnvironmentVariableValidation", 32, 34);
/// A search domain may have underscores, or be `.`.
pub const RELAXED_SEARCH_DOMAINS: Behaviour = gate("RelaxedDNSSearchValidation", 33, 34);
/// A hook may sleep for 0 seconds.
pub const SLEEP_OF_ZERO: Behaviour = gate("PodLifecycleSleepActionAllowZero", 33, 34);
/// `hostUsers` takes effect.
pub const USER_NAMESPACES: Behaviour = gate("UserNamespacesSupport", 33, 36);
/// `procMount` takes effect.
pub const PROC_MOUNT: Behaviour = gate("ProcMountType", 33, 36);
/// The values in a required node affinity must be label values.
pub const NODE_SELECTOR_VALUES_CHECKED: Behaviour = since(33);
/// A pod with `hostUsers: false` cannot have block devices.
pub const NO_DEVICES_IN_USER_NAMESPACES: Behaviour = since(34);
/// A pod as a whole may have `resources`.
pub const POD_RESOURCES: Behaviour = gate("PodLevelResources", 34, LATER);
/// The `matchLabelKeys` of a spread constraint are merged into its selector before it is checked.
pub const SPREAD_KEYS_MERGED: Behaviour = gate("MatchLabelKeysInPodTopologySpreadSelectorMerge", 34, LATER);
/// A container's `restartPolicy` is dropped rather than refused, unless it makes a sidecar.
pub const CONTAINER_RESTART_POLICY_DROPPED: Behaviour = since(34);
/// Any container may have a `restartPolicy`, and rules for it.
pub const CONTAINER_RESTART_RULES: Behaviour = gate("ContainerRestartRules", 35, LATER);
/// A variable may come from a file, with `fileKeyRef`.
pub const ENV_FILES: Behaviour = gate("EnvFiles", 35, LATER);
/// An `image` volume is kept rather than dropped.
pub const IMAGE_VOLUMES: Behaviour = gate("ImageVolume", 35, 36);
/// A restart rule may have the action `RestartAllContainers`.
pub const RESTART_ALL_CONTAINERS: Behaviour = gate("RestartAllContainersOnContainerExits", 36, LATER);
/// `clusterTrustBundle` and `podCertificate` are kept rather than dropped.
pub const CERTIFICATE_PROJECTIONS: Behaviour = gate("ClusterTrustBundleProjection", 37, LATER);
/// `seLinuxChangePolicy` takes `MountOption`.
pub const SELINUX_MOUNT_OPTION: Behaviour = gate("SELinuxMount", 37, LATER);
/// An init container that is no sidecar cannot be restarted by a resize.
pub const INIT_RESIZE_RESTART_REFUSED: Behaviour = since(36);
/// An `image` volume needs its `reference` in a template too.
pub const IMAGE_REFERENCE_IN_TEMPLATES: Behaviour = since(37);
/// Nodes no longer mount a `gitRepo` volume.
pub const GIT_REPO_DISABLED: Behaviour = since(33);
/// A toleration may have the operators `Lt` and `Gt`.
pub const TOLERATION_COMPARISONS: Behaviour = gate("TaintTolerationComparisonOperators", LATER, LATER);
/// A pod with `hostUsers: false` may be on the host's network.
pub const HOST_NETWORK_IN_USER_NAMESPACES: Behaviour = gate("UserNamespacesHostNetworkSupport", LATER, LATER);

// Other kinds.

/// In a CRD's schema, a `format` binds only the type that it is for, and those of numbers have a range.
pub const FORMATS_FOLLOW_TYPES: Behaviour = since(36);
/// In the estimated cost of a CRD's rule, a string with an `enum` is as long as its longest value.
pub const ENUM_COSTS_ITS_LONGEST: Behaviour = since(29);
/// There, `maxLength` bounds an int-or-string too.
pub const INT_OR_STRING_COSTS_ITS_LENGTH: Behaviour = since(34);
/// There, `metadata.name` has at most 253 characters.
pub const NAME_COSTS_ITS_LENGTH: Behaviour = since(37);
/// A StatefulSet may have the update strategy `Recreate`.
pub const STATEFUL_SET_RECREATE: Behaviour = gate("StatefulSetRecreateStrategy", LATER, LATER);
/// A Job's `podFailurePolicy` is kept rather than dropped.
pub const POD_FAILURE_POLICY: Behaviour = gate("JobPodFailurePolicy", 26, 31);
/// The pods of a Job also get its labels under `batch.kubernetes.io/`.
pub const PREFIXED_JOB_LABELS: Behaviour = since(27);
/// The Secrets of a CSI PersistentVolume may have dots in their names.
pub const DOTS_IN_CSI_SECRETS: Behaviour = since(27);
/// The access mode `ReadWriteOncePod` exists.
pub const READ_WRITE_ONCE_POD: Behaviour = gate("ReadWriteOncePod", 27, 29);
/// A Job's `backoffLimitPerIndex` is kept rather than dropped.
pub const BACKOFF_PER_INDEX: Behaviour = gate("JobBackoffLimitPerIndex", 29, 33);
/// A new CronJob cannot have `TZ=` in its schedule.
pub const ZONE_IN_SCHEDULE_REFUSED: Behaviour = since(29);
/// A quota may have the scope `VolumeAttributesClass`.
pub const QUOTA_BY_VOLUME_CLASS: Behaviour = since(33);
/// The target of an autoscaler must name its API group.
pub const SCALE_TARGET_NEEDS_GROUP: Behaviour = since(34);
/// In a CronJob as in a Job, a failure policy's condition has the `status` `True` by default.
pub const CRON_JOB_CONDITION_DEFAULT: Behaviour = since(34);
/// An autoscaler may have `minReplicas: 0`.
pub const SCALE_TO_ZERO: Behaviour = gate("HPAScaleToZero", 37, LATER);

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

const EVERY_VERSION: Behaviour = since(LATER);

pub const UNCHECKED: &[Unchecked] = &[
    unchecked(".nodeAffinityPolicy.", gate("NodeInclusionPolicyInPodTopologySpread", 26, 33)),
    unchecked(".nodeTaintsPolicy.", gate("NodeInclusionPolicyInPodTopologySpread", 26, 33)),
    unchecked_in("Job", ".podFailurePolicy.", POD_FAILURE_POLICY),
    unchecked(".minDomains.", gate("MinDomainsInPodTopologySpread", 27, 30)),
    unchecked(".nodeExpandSecretRef.", gate("CSINodeExpandSecret", 27, 29)),
    unchecked(".ordinals.", gate("StatefulSetStartOrdinal", 27, 31)),
    unchecked(".persistentVolumeClaimRetentionPolicy.", gate("StatefulSetAutoDeletePVC", 27, 32)),
    unchecked(".schedulingGates.", gate("PodSchedulingReadiness", 27, 30)),
    unchecked(".topologySpreadConstraints.labelSelector.", since(27)),
    unchecked(".topologySpreadConstraints.matchLabelKeys.", gate("MatchLabelKeysInPodTopologySpread", 27, LATER)),
    unchecked(".unhealthyPodEvictionPolicy.", gate("PDBUnhealthyPodEvictionPolicy", 27, 31)),
    unchecked(".matchConditions.", gate("AdmissionWebhookMatchConditions", 28, 30)),
    unchecked(".dataSource.apiGroup.", since(29)),
    unchecked(".dataSourceRef.apiGroup.", since(29)),
    unchecked(".backoffLimitPerIndex.", BACKOFF_PER_INDEX),
    unchecked(".maxFailedIndexes.", BACKOFF_PER_INDEX),
    unchecked(".podReplacementPolicy.", gate("JobPodReplacementPolicy", 29, 34)),
    unchecked(".containers.restartPolicy.", SIDECARS),
    unchecked(".initContainers.restartPolicy.", SIDECARS),
    unchecked(".sleep.seconds.", SLEEP_HOOKS),
    unchecked(
        ".requiredDuringSchedulingIgnoredDuringExecution.matchLabelKeys.",
        gate("MatchLabelKeysInPodAffinity", 31, 33),
    ),
    unchecked(".podAffinityTerm.matchLabelKeys.", gate("MatchLabelKeysInPodAffinity", 31, 33)),
    unchecked(".mismatchLabelKeys.", gate("MatchLabelKeysInPodAffinity", 31, 33)),
    unchecked(".recursiveReadOnly.", gate("RecursiveReadOnlyMounts", 31, 33)),
    unchecked(".successPolicy.", gate("JobSuccessPolicy", 31, 33)),
    unchecked(".managedBy.", gate("JobManagedBy", 32, 35)),
    unchecked(".procMount.", PROC_MOUNT),
    unchecked(".resizePolicy.", gate("InPlacePodVerticalScaling", 33, 35)),
    unchecked(".seLinuxChangePolicy.", gate("SELinuxChangePolicy", 33, 36)),
    unchecked(".supplementalGroupsPolicy.", gate("SupplementalGroupsPolicy", 33, 35)),
    Unchecked {
        except: &[".spec.restartPolicy.", ".spec.activeDeadlineSeconds."],
        ..unchecked_in("StatefulSet", ".template.spec.", since(34))
    },
    unchecked_in("StatefulSet", ".serviceName.", since(33)),
    unchecked_in("StatefulSet", ".volumeClaimTemplates.", since(34)),
    unchecked(".resourceClaims.", gate("DynamicResourceAllocation", 34, 35)),
    unchecked(".resources.claims.", gate("DynamicResourceAllocation", 34, 35)),
    unchecked(".volumeAttributesClassName.", gate("VolumeAttributesClass", 34, 36)),
    Unchecked { except: &[".fileKeyRef."], ..unchecked(".fileKeyRef.", ENV_FILES) },
    unchecked(".hostnameOverride.", gate("HostnameOverride", 35, 37)),
    unchecked(".nodeAllocatableUpdatePeriodSeconds.", gate("MutableCSINodeAllocatableCount", 35, 36)),
    unchecked(".restartPolicyRules.", CONTAINER_RESTART_RULES),
    unchecked(".tolerance.", gate("HPAConfigurableTolerance", 35, 37)),
    unchecked(".volumes.image.", IMAGE_VOLUMES),
    unchecked(".clusterTrustBundle.", CERTIFICATE_PROJECTIONS),
    unchecked(".podCertificate.", gate("PodCertificateRequest", 37, LATER)),
    unchecked_in("StatefulSet", ".rollingUpdate.maxUnavailable.", gate("MaxUnavailableStatefulSet", 37, LATER)),
    // The controller overwrites these two.
    unchecked_in("StatefulSet", ".spec.hostname.", EVERY_VERSION),
    unchecked_in("StatefulSet", ".spec.subdomain.", EVERY_VERSION),
    unchecked_in("HorizontalPodAutoscaler", ".metric.selector.", EVERY_VERSION),
];

/// `.spec.ports.name.` for `spec.ports[0].name`.
pub fn steps(path: &str) -> String {
    let names: Vec<&str> = path.split('.').map(|step| step.split('[').next().unwrap_or(step)).collect();
    format!(".{}.", names.join("."))
}

/// Runs of `steps` for the fields that a server drops, since their feature gate is off.
pub fn dropped_fields(kind: &str, version: Version) -> Vec<&'static str> {
    const OF_PODS: [(&str, Behaviour); 4] = [
        (".hostUsers.", USER_NAMESPACES),
        (".spec.resources.", POD_RESOURCES),
        (".stopSignal.", gate("ContainerStopSignals", LATER, LATER)),
        (".workloadRef.", gate("GenericWorkload", LATER, LATER)),
    ];
    let listed = UNCHECKED.iter().filter(|it| it.kind.is_none_or(|own| own == kind)).map(|it| (it.steps, it.until));
    let all = listed.chain(OF_PODS.into_iter().filter(|_| matches!(kind, "Pod" | "Job")));
    all.filter(|(_, until)| until.gate.is_some() && !until.holds_in(version)).map(|(steps, _)| steps).collect()
}

// Updates.

/// An update is not refused for a fault in a part of a custom resource that it leaves as it is.
pub const RATCHETING: Behaviour = gate("CRDValidationRatcheting", 30, 33);
/// The `completions` of an indexed Job can change, together with its `parallelism`.
pub const ELASTIC_JOBS: Behaviour = gate("ElasticIndexedJob", 27, 31);
/// The resources of a suspended Job's containers can change.
pub const WAITING_JOBS_MAY_BE_RESIZED: Behaviour = gate("MutablePodResourcesForSuspendedJobs", 36, LATER);
/// The `revisionHistoryLimit` of a StatefulSet can change.
pub const HISTORY_LIMIT_MAY_CHANGE: Behaviour = since(33);
/// The `fsGroupPolicy` and `podInfoOnMount` of a CSIDriver can change.
pub const DRIVER_SETTINGS_MAY_CHANGE: Behaviour = since(30);
/// A ServiceCIDR with one range can gain one of the other family.
pub const SERVICE_RANGE_MAY_GAIN_A_FAMILY: Behaviour = since(33);
/// The number of volumes that a driver can attach to a node can change.
pub const NODE_VOLUME_LIMITS_MAY_CHANGE: Behaviour = gate("MutableCSINodeAllocatableCount", 35, LATER);
/// The `matchLabelKeys` of a Pod's affinity become terms of the selector beside them.
pub const AFFINITY_KEYS_MERGED: Behaviour = gate("MatchLabelKeysInPodAffinity", 31, 33);
