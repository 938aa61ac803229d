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

/// Addresses with leading zeros or in IPv4-mapped form, and ranges with host bits, are refused.
pub const STRICT_ADDRESSES: Behaviour = since(36);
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
