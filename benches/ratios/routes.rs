//! A migration from ingress-nginx to Gateway API, with a thousand paths on each side.

use std::{fmt::Write as _, fs, io, path::Path};

use crate::Bench;

const PATHS: usize = 1000;

const GATEWAY: &str = "\
apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata: {name: edge, namespace: shop}
spec:
  gatewayClassName: envoy
  listeners:
    - {name: http, port: 80, protocol: HTTP}
    - {name: https, port: 443, protocol: HTTPS, tls: {certificateRefs: [{name: shop}]}}
";

/// Each path has an Ingress, an HTTPRoute and a Service. One in ten is rewritten by a regex.
fn write(folder: &Path, hosts: usize) -> io::Result<()> {
    fs::write(folder.join("gateway.yaml"), GATEWAY)?;
    for file in 0..PATHS / 10 {
        let mut text = String::new();
        for app in file * 10..file * 10 + 10 {
            let (name, host) = (format!("app-{app}"), format!("site-{}.example.com", app * hosts / PATHS));
            let (annotations, end, filters) = match app % 10 {
                0 => (
                    "nginx.ingress.kubernetes.io/rewrite-target: /$2",
                    "(/|$)(.*)",
                    "{type: URLRewrite, urlRewrite: {path: {type: ReplacePrefixMatch, replacePrefixMatch: /}}}",
                ),
                _ => ("", "", ""),
            };
            let _ = write!(
                text,
                "---
apiVersion: v1
kind: Service
metadata: {{name: {name}, namespace: shop}}
spec:
  ports: [{{port: 80}}]
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {{name: {name}, namespace: shop, annotations: {{{annotations}}}}}
spec:
  ingressClassName: nginx
  rules:
    - host: {host}
      http:
        paths:
          - path: /{name}{end}
            pathType: ImplementationSpecific
            backend: {{service: {{name: {name}, port: {{number: 80}}}}}}
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {{name: {name}, namespace: shop}}
spec:
  parentRefs: [{{name: edge}}]
  hostnames: [{host}]
  rules:
    - matches: [{{path: {{type: PathPrefix, value: /{name}}}}}]
      filters: [{filters}]
      backendRefs: [{{name: {name}, port: 80}}]
"
            );
        }
        fs::write(folder.join(format!("apps-{file}.yaml")), text)?;
    }
    Ok(())
}

impl Bench {
    pub(crate) fn routes(&self) -> io::Result<()> {
        for hosts in [200, 1] {
            let folder = self.repository(&format!("routes-{hosts}"), |to| write(to, hosts))?;
            let jobs =
                [&["routes", "--compare", "nginx", "shop/edge"][..], &["check"]].map(|it| self.kubevet(it, &folder));
            self.ratio(
                &format!("1,000 routes on {hosts} hosts: --compare / check"),
                [&jobs[0], &jobs[1]],
                self.rounds,
            )?;
        }
        Ok(())
    }
}
