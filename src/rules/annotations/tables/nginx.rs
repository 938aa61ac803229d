//! ingress-nginx.

use super::{
    Controller, INGRESS, Keys,
    Value::{AnyCaseOf, Bool, Integer, List, OneOf, Range, Size, Text, Url},
    controller, keys,
};

pub static INGRESS_NGINX: Controller = Controller {
    partial_prefixes: &["ingress.kubernetes.io", "nginx.kubernetes.io", "nginx.ingress.io", "kubernetes.io", ""],
    class: "nginx",
    confusions: &[
        ("client-max-body-size", "proxy-body-size"),
        ("max-body-size", "proxy-body-size"),
        ("proxy-max-body-size", "proxy-body-size"),
    ],
    ..controller("ingress-nginx", &["nginx.ingress.kubernetes.io"], KEYS)
};

const KEYS: &[Keys] = &[
    keys(
        INGRESS,
        Bool,
        "auth-always-set-cookie auth-keepalive-share-vars auth-tls-pass-certificate-to-upstream canary
         cors-allow-credentials disable-proxy-intercept-errors enable-access-log enable-cors enable-global-auth
         enable-modsecurity enable-opentelemetry enable-opentracing enable-owasp-core-rules enable-rewrite-log
         force-ssl-redirect from-to-www-redirect http2-push-preload opentelemetry-trust-incoming-span
         preserve-trailing-slash relative-redirects service-upstream session-cookie-change-on-failure
         session-cookie-conditional-samesite-none session-cookie-secure ssl-passthrough ssl-prefer-server-ciphers
         ssl-redirect upstream-hash-by-subset use-port-in-redirects use-regex",
    ),
    keys(
        INGRESS,
        Integer,
        "auth-keepalive auth-keepalive-requests auth-keepalive-timeout auth-tls-verify-depth canary-weight
         canary-weight-total cors-max-age limit-burst-multiplier limit-connections limit-rate limit-rate-after limit-rpm
         limit-rps permanent-redirect-code proxy-buffers-number proxy-connect-timeout proxy-next-upstream-timeout
         proxy-next-upstream-tries proxy-read-timeout proxy-send-timeout proxy-ssl-verify-depth temporal-redirect-code
         upstream-hash-by-subset-size",
    ),
    keys(
        INGRESS,
        Size,
        "client-body-buffer-size proxy-body-size proxy-buffer-size proxy-busy-buffers-size proxy-max-temp-file-size",
    ),
    keys(
        INGRESS,
        List(&Range),
        "allowlist-source-range denylist-source-range limit-allowlist limit-whitelist whitelist-source-range",
    ),
    keys(INGRESS, List(&Integer), "custom-http-errors"),
    keys(INGRESS, Url, "auth-url"),
    keys(
        INGRESS,
        OneOf(&["on", "off"]),
        "mirror-request-body proxy-buffering proxy-request-buffering proxy-ssl-server-name proxy-ssl-verify",
    ),
    keys(INGRESS, AnyCaseOf(&["HTTP", "HTTPS", "AUTO_HTTP", "GRPC", "GRPCS", "FCGI", "AJP"]), "backend-protocol"),
    keys(INGRESS, AnyCaseOf(&["None", "Lax", "Strict"]), "session-cookie-samesite"),
    keys(INGRESS, OneOf(&["cookie"]), "affinity"),
    keys(INGRESS, OneOf(&["balanced", "persistent"]), "affinity-mode"),
    keys(INGRESS, OneOf(&["sticky", "legacy"]), "affinity-canary-behavior"),
    keys(INGRESS, OneOf(&["basic", "digest"]), "auth-type"),
    keys(INGRESS, OneOf(&["auth-file", "auth-map"]), "auth-secret-type"),
    keys(INGRESS, OneOf(&["on", "off", "optional", "optional_no_ca"]), "auth-tls-verify-client"),
    keys(INGRESS, OneOf(&["1.0", "1.1"]), "proxy-http-version"),
    keys(INGRESS, OneOf(&["any", "all"]), "satisfy"),
    keys(
        INGRESS,
        OneOf(&["round_robin", "ewma", "chash", "chashsubset", "sticky_balanced", "sticky_persistent"]),
        "load-balance",
    ),
    keys(
        INGRESS,
        Text,
        "app-root auth-cache-duration auth-cache-key auth-method auth-proxy-set-headers auth-realm auth-request-redirect
         auth-response-headers auth-secret auth-signin auth-signin-redirect-param auth-snippet auth-tls-error-page
         auth-tls-match-cn auth-tls-secret canary-by-cookie canary-by-header canary-by-header-pattern
         canary-by-header-value configuration-snippet connection-proxy-header cors-allow-headers cors-allow-methods
         cors-allow-origin cors-expose-headers custom-headers default-backend fastcgi-index fastcgi-params-configmap
         mirror-host mirror-target modsecurity-snippet modsecurity-transaction-id opentelemetry-operation-name
         permanent-redirect proxy-cookie-domain proxy-cookie-path proxy-next-upstream proxy-redirect-from
         proxy-redirect-to proxy-ssl-ciphers proxy-ssl-name proxy-ssl-protocols proxy-ssl-secret rewrite-target
         server-alias server-snippet session-cookie-domain session-cookie-expires session-cookie-hash
         session-cookie-max-age session-cookie-name session-cookie-path ssl-ciphers stream-snippet temporal-redirect
         upstream-hash-by upstream-vhost x-forwarded-prefix",
    ),
];
