//! A generated cluster under all three dialects of policy, with cluster-wide rules that bear on every pair.
//!
//! Each namespace has 50 workloads and one dialect, and lets its pods call any of their neighbours. Each workload has a
//! policy of its own, which admits ten callers, the first workload of every namespace on a second port, and may call
//! a range or a DNS name.

use std::{fs, io, path::Path};

use super::cluster::workload;

const TEAM_SIZE: usize = 50;
const CALLERS: usize = 10;

const GLOBAL: &str = "\
apiVersion: projectcalico.org/v3
kind: Tier
metadata: {name: security}
spec: {order: 100, defaultAction: Pass}
---
apiVersion: projectcalico.org/v3
kind: GlobalNetworkPolicy
metadata: {name: security.guard}
spec:
  tier: security
  types: [Ingress, Egress]
  ingress:
    - {action: Deny, source: {selector: has(quarantine)}}
    - {action: Deny, protocol: TCP, destination: {ports: [22, '6000:6063']}}
  egress:
    - {action: Deny, destination: {nets: [169.254.169.254/32]}}
---
apiVersion: policy.networking.k8s.io/v1alpha1
kind: AdminNetworkPolicy
metadata: {name: no-telnet}
spec:
  priority: 10
  subject: {namespaces: {}}
  ingress: [{action: Deny, from: [{namespaces: {}}], ports: [{portNumber: {protocol: TCP, port: 23}}]}]
---
apiVersion: cilium.io/v2
kind: CiliumClusterwideNetworkPolicy
metadata: {name: shared}
spec:
  endpointSelector: {}
  egress:
    - toEndpoints: [{}]
      toPorts: [{ports: [{port: '53', protocol: UDP}], rules: {dns: [{matchPattern: '*'}]}}]
  egressDeny:
    - {toEntities: [world], toPorts: [{ports: [{port: '25', protocol: TCP}]}]}
---
apiVersion: cilium.io/v2
kind: CiliumClusterwideNetworkPolicy
metadata: {name: scrapers}
spec:
  endpointSelector: {matchLabels: {app: app-0}}
  egress: [{toEntities: [cluster], toPorts: [{ports: [{port: '9090', protocol: TCP}]}]}]
";

pub fn write(folder: &Path, workloads: usize) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    fs::write(folder.join("global.yaml"), GLOBAL)?;
    for team in 0..workloads / TEAM_SIZE {
        let own = format!(
            "apiVersion: networking.k8s.io/v1\nkind: NetworkPolicy\nmetadata: {{name: neighbours, namespace: team-{team}}}\n\
             spec: {{podSelector: {{}}, policyTypes: [Ingress, Egress], egress: [{{to: [{{podSelector: {{}}}}]}}]}}\n"
        );
        let apps = (0..TEAM_SIZE).map(|app| workload(team, app) + &policy(team, app));
        fs::write(folder.join(format!("team-{team}.yaml")), own + &apps.collect::<String>())?;
    }
    Ok(())
}

fn policy(team: usize, app: usize) -> String {
    let callers = |each: fn(usize) -> String| {
        (1..=CALLERS).map(|step| each((app + step) % TEAM_SIZE)).collect::<Vec<_>>().join(", ")
    };
    let (api_version, kind, spec) = match team % 3 {
        0 => (
            "networking.k8s.io/v1",
            "NetworkPolicy",
            format!(
                "podSelector: {{matchLabels: {{app: app-{app}}}}}
  policyTypes: [Ingress, Egress]
  ingress:
    - {{from: [{}], ports: [{{port: http}}]}}
    - {{from: [{{namespaceSelector: {{}}, podSelector: {{matchLabels: {{app: app-0}}}}}}], ports: [{{port: 9090}}]}}
  egress: [{{to: [{{ipBlock: {{cidr: 198.51.100.0/24}}}}], ports: [{{port: 443}}]}}]",
                callers(|it| format!("{{podSelector: {{matchLabels: {{app: app-{it}}}}}}}"))
            ),
        ),
        1 => (
            "cilium.io/v2",
            "CiliumNetworkPolicy",
            format!(
                "endpointSelector: {{matchLabels: {{app: app-{app}}}}}
  ingress:
    - {{fromEndpoints: [{}], toPorts: [{{ports: [{{port: '8080', protocol: TCP}}]}}]}}
    - fromEndpoints: [{{matchLabels: {{app: app-0}}, matchExpressions: [{{key: io.kubernetes.pod.namespace, operator: Exists}}]}}]
      toPorts: [{{ports: [{{port: '9090', protocol: TCP}}]}}]
  egress: [{{toFQDNs: [{{matchName: api-{app}.example.com}}], toPorts: [{{ports: [{{port: '443', protocol: TCP}}]}}]}}]",
                callers(|it| format!("{{matchLabels: {{app: app-{it}}}}}"))
            ),
        ),
        _ => (
            "crd.projectcalico.org/v1",
            "NetworkPolicy",
            format!(
                "order: 500
  selector: app == 'app-{app}'
  types: [Ingress, Egress]
  ingress:
    - {{action: Deny, source: {{selector: \"env == 'dev' || has(canary)\"}}}}
    - {{action: Allow, protocol: TCP, source: {{selector: \"app in {{{}}}\"}}, destination: {{ports: [http]}}}}
    - {{action: Allow, protocol: TCP, source: {{namespaceSelector: all(), selector: app == 'app-0'}}, destination: {{ports: [9090]}}}}
  egress: [{{action: Allow, protocol: TCP, destination: {{nets: [198.51.100.0/24], ports: [443]}}}}]",
                callers(|it| format!("'app-{it}'"))
            ),
        ),
    };
    format!(
        "---\napiVersion: {api_version}\nkind: {kind}\nmetadata: {{name: app-{app}, namespace: team-{team}}}\nspec:\n  {spec}\n"
    )
}
