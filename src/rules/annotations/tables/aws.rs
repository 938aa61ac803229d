//! The AWS load balancer controller, and the older controller that shares its keys for Services.

use super::{
    Controller, INGRESS, Keys, Reader, SERVICE,
    Value::{self, AnyCaseOf, Bool, Integer, Json, Like, List, OneOf, Pair, Range, Text},
    controller, keys,
};

const NAME: &str = "the AWS load balancer controller";
const EITHER: Reader = Reader::Kinds(&["Ingress", "Service"]);
const SCHEME: Value = OneOf(&["internal", "internet-facing"]);
const TARGET_TYPE: Value = OneOf(&["instance", "ip"]);

pub static INGRESSES: Controller = controller(NAME, &["alb.ingress.kubernetes.io"], INGRESS_KEYS);
pub static SERVICES: Controller =
    Controller { stem: "aws-load-balancer-", ..controller(NAME, &["service.beta.kubernetes.io"], SERVICE_KEYS) };

const INGRESS_KEYS: &[Keys] = &[
    keys(INGRESS, SCHEME, "scheme frontend-nlb-scheme"),
    keys(INGRESS, OneOf(&["ipv4", "dualstack", "dualstack-without-public-ipv4"]), "ip-address-type"),
    keys(
        INGRESS,
        Bool,
        "create-acm-cert enable-frontend-nlb manage-backend-security-group-rules shield-advanced-protection
         use-regex-path-match",
    ),
    keys(
        INGRESS,
        Integer,
        "frontend-nlb-healthcheck-healthy-threshold-count frontend-nlb-healthcheck-interval-seconds
         frontend-nlb-healthcheck-timeout-seconds frontend-nlb-healthcheck-unhealthy-threshold-count group.order
         ssl-redirect target-control-port.*",
    ),
    keys(INGRESS, Json, "actions.* conditions.* jwt-validation listen-ports mutual-authentication transforms.*"),
    keys(INGRESS, List(&Range), "inbound-cidrs"),
    keys(
        INGRESS,
        List(&Pair),
        "frontend-nlb-listener-port-mapping frontend-nlb-tags load-balancer-attributes minimum-load-balancer-capacity",
    ),
    keys(
        INGRESS,
        Text,
        "acm-pca-arn certificate-arn customer-owned-ipv4-pool dry-run-plan frontend-nlb-attributes
         frontend-nlb-eip-allocations frontend-nlb-healthcheck-path frontend-nlb-healthcheck-port
         frontend-nlb-healthcheck-protocol frontend-nlb-healthcheck-success-codes frontend-nlb-security-groups
         frontend-nlb-subnets group.name ipam-ipv4-pool-id listener-attributes.* load-balancer-name
         security-group-prefix-lists security-groups ssl-policy subnets waf-acl-id wafv2-acl-arn wafv2-acl-name
         web-acl-id",
    ),
    keys(EITHER, TARGET_TYPE, "target-type"),
    keys(EITHER, OneOf(&["HTTP", "HTTPS"]), "backend-protocol healthcheck-protocol"),
    keys(EITHER, OneOf(&["HTTP1", "HTTP2", "GRPC"]), "backend-protocol-version"),
    keys(EITHER, OneOf(&["none", "oidc", "cognito"]), "auth-type"),
    keys(EITHER, OneOf(&["authenticate", "allow", "deny"]), "auth-on-unauthenticated-request"),
    keys(EITHER, Bool, "multi-cluster-target-group"),
    keys(
        EITHER,
        Integer,
        "auth-session-timeout healthcheck-interval-seconds healthcheck-timeout-seconds healthy-threshold-count
         unhealthy-threshold-count",
    ),
    keys(EITHER, Json, "auth-idp-cognito auth-idp-oidc"),
    keys(EITHER, List(&Pair), "tags target-group-attributes target-node-labels"),
    keys(EITHER, Text, "auth-scope auth-session-cookie healthcheck-path healthcheck-port success-codes"),
];

const SERVICE_KEYS: &[Keys] = &[
    keys(SERVICE, SCHEME, "scheme"),
    keys(SERVICE, TARGET_TYPE, "nlb-target-type"),
    keys(SERVICE, Like(&["external", "nlb-ip"]), "type"),
    keys(SERVICE, OneOf(&["ipv4", "dualstack"]), "ip-address-type"),
    keys(SERVICE, OneOf(&["*"]), "proxy-protocol"),
    keys(SERVICE, AnyCaseOf(&["TCP", "HTTP", "HTTPS", "SSL"]), "healthcheck-protocol"),
    keys(
        SERVICE,
        Bool,
        "access-log-enabled connection-draining-enabled cross-zone-load-balancing-enabled disable-nlb-sg
         enable-tcp-udp-listener manage-backend-security-group-rules multi-cluster-target-group",
    ),
    keys(
        SERVICE,
        Integer,
        "access-log-emit-interval connection-draining-timeout connection-idle-timeout healthcheck-healthy-threshold
         healthcheck-interval healthcheck-timeout healthcheck-unhealthy-threshold",
    ),
    keys(SERVICE, List(&Pair), "attributes minimum-load-balancer-capacity target-group-attributes"),
    keys(
        SERVICE,
        Text,
        "access-log-s3-bucket-name access-log-s3-bucket-prefix additional-resource-tags alpn-policy backend-protocol
         eip-allocations enable-icmp-for-path-mtu-discovery enable-prefix-for-ipv6-source-nat extra-security-groups
         healthcheck-path healthcheck-port healthcheck-success-codes inbound-sg-rules-on-private-link-traffic internal
         ipv6-addresses listener-attributes.* name private-ipv4-addresses proxy-protocol-per-target-group
         quic-enabled-ports security-group-prefix-lists security-groups source-nat-ipv6-prefixes ssl-cert
         ssl-negotiation-policy ssl-ports subnets target-node-labels",
    ),
    keys(Reader::Anywhere, Text, "quic-enabled-containers"),
];
