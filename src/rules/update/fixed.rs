//! The fields that can never change, whatever else the object holds.

use crate::{schema::behaviour, version::Version};

pub fn fields(group: &str, kind: &str, version: Version) -> &'static [&'static str] {
    match (group.trim_end_matches(".k8s.io"), kind) {
        ("", "Secret") => &["type"],
        ("apps", "ControllerRevision") => &["data"],
        ("apps", "Deployment" | "DaemonSet" | "ReplicaSet") => &["spec.selector"],
        ("apps", "StatefulSet") => {
            &["spec.selector", "spec.serviceName", "spec.podManagementPolicy", "spec.volumeClaimTemplates"]
        }
        ("batch", "Job") => &[
            "spec.selector",
            "spec.completionMode",
            "spec.podFailurePolicy",
            "spec.successPolicy",
            "spec.backoffLimitPerIndex",
            "spec.managedBy",
        ],
        ("certificates", "ClusterTrustBundle") => &["spec.signerName"],
        ("certificates", "PodCertificateRequest") => &["spec"],
        ("coordination", "LeaseCandidate") => &["spec.leaseName"],
        ("discovery", "EndpointSlice") => &["addressType"],
        ("events", "Event") => &[
            "action",
            "eventTime",
            "note",
            "reason",
            "regarding",
            "related",
            "reportingController",
            "reportingInstance",
            "type",
        ],
        ("networking", "ClusterCIDR") => &["spec"],
        ("networking", "IngressClass") => &["spec.controller"],
        ("networking", "IPAddress") => &["spec.parentRef"],
        ("node", "RuntimeClass") => &["handler"],
        ("rbac.authorization", "RoleBinding" | "ClusterRoleBinding") => &["roleRef"],
        ("resource", "ResourceClaim" | "ResourceClaimTemplate") => &["spec"],
        ("resource", "ResourceClass") => &["driverName"],
        ("resource", "ResourceSlice") => &["spec.driver", "spec.nodeName", "spec.pool.name"],
        ("scheduling", "PriorityClass") => &["value", "preemptionPolicy"],
        ("storage", "CSIDriver") if behaviour::DRIVER_SETTINGS_MAY_CHANGE.holds_in(version) => {
            &["spec.attachRequired", "spec.volumeLifecycleModes"]
        }
        ("storage", "CSIDriver") => {
            &["spec.attachRequired", "spec.volumeLifecycleModes", "spec.fsGroupPolicy", "spec.podInfoOnMount"]
        }
        ("storage", "CSIStorageCapacity") => &["storageClassName", "nodeTopology"],
        ("storage", "StorageClass") => &["provisioner", "parameters", "reclaimPolicy", "volumeBindingMode"],
        ("storage", "VolumeAttachment") => &["spec"],
        ("storage", "VolumeAttributesClass") => &["driverName", "parameters"],
        ("storagemigration", "StorageVersionMigration") => &["spec.resource"],
        _ => &[],
    }
}
