//! A generated cluster in which every namespace denies by default, and each workload has a Service and a policy.
//!
//! The workloads of a namespace form a ring in which each calls the next two. The first also calls the first of the
//! next namespace, every fifth may call a range outside, and all may ask the cluster's DNS.

use std::{fs, io, path::Path};

const WORKLOADS_PER_FILE: usize = 5;
const NAMESPACE_LABEL: &str = "kubernetes.io/metadata.name";

/// Writes `workloads` Deployments, spread evenly over `namespaces`.
pub fn write(folder: &Path, workloads: usize, namespaces: usize) -> io::Result<()> {
    for team in 0..namespaces {
        let folder = folder.join(format!("team-{team}"));
        fs::create_dir_all(&folder)?;
        fs::write(folder.join("namespace.yaml"), namespace(team))?;
        let size = size(team, workloads, namespaces);
        for start in (0..size).step_by(WORKLOADS_PER_FILE) {
            let apps = (start..size).take(WORKLOADS_PER_FILE);
            let text: String = apps.map(|app| workload(team, app) + &policy(team, app, size, namespaces)).collect();
            fs::write(folder.join(format!("apps-{start}.yaml")), text)?;
        }
    }
    Ok(())
}

/// A `.kubevet.yaml` whose expectations hold, given at least four namespaces of two workloads each.
pub fn expectations(count: usize, workloads: usize, namespaces: usize) -> String {
    let entry = |number: usize| {
        let team = number % namespaces;
        let size = size(team, workloads, namespaces);
        let (app, next, far) = (number % size, (number + 1) % size, (team + 2) % namespaces);
        match number % 5 {
            0 => format!("from: team-{team}/app-{app}, to: team-{team}/app-{next}, port: 8080, expect: allow"),
            1 => format!("from: 'team-{team}/*', to: 'team-{far}/*', expect: deny"),
            2 => format!("from: 0.0.0.0/0, to: 'team-{team}/*', expect: deny"),
            3 => format!("from: '*/*', to: team-{team}/app-{app}, port: 22, expect: deny"),
            _ => format!("from: team-{team}/app-0, to: 198.51.100.0/25, port: 443, expect: allow"),
        }
    };
    (0..count).fold("expectations:\n".to_owned(), |text, number| text + "- {" + &entry(number) + "}\n")
}

/// One namespace with as many policies as workloads. Each policy selects every pod, and opens a port of its own.
pub fn write_dense(folder: &Path, workloads: usize) -> io::Result<()> {
    let policy = |number: usize| {
        let (port, except) = (1000 + 2 * number, format!("10.{}.{}.0/24", number / 256, number % 256));
        format!(
            "\
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {{name: port-{port}, namespace: team-0}}
spec:
  podSelector: {{}}
  ingress: [{{from: [{{podSelector: {{}}}}], ports: [{{port: {port}}}]}}]
  egress: [{{to: [{{podSelector: {{}}}}, {{ipBlock: {{cidr: 10.0.0.0/8, except: [{except}]}}}}]}}]
"
        )
    };
    fs::write(folder.join("dense.yaml"), (0..workloads).map(|app| workload(0, app) + &policy(app)).collect::<String>())
}

fn size(team: usize, workloads: usize, namespaces: usize) -> usize {
    workloads / namespaces + usize::from(team < workloads % namespaces)
}

fn namespace(team: usize) -> String {
    format!(
        "\
apiVersion: v1
kind: Namespace
metadata:
  name: team-{team}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: default-deny
  namespace: team-{team}
spec:
  podSelector: {{}}
  policyTypes: [Ingress, Egress]
  egress:
    - to:
        - namespaceSelector:
            matchLabels:
              {NAMESPACE_LABEL}: kube-system
      ports:
        - port: 53
          protocol: UDP
        - port: 53
          protocol: TCP
"
    )
}

pub fn workload(team: usize, app: usize) -> String {
    format!(
        "\
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: app-{app}
  namespace: team-{team}
spec:
  replicas: 2
  selector:
    matchLabels:
      app: app-{app}
  template:
    metadata:
      labels:
        app: app-{app}
    spec:
      containers:
        - name: server
          image: registry.example/team-{team}/app-{app}:1.4.2
          ports:
            - name: http
              containerPort: 8080
---
apiVersion: v1
kind: Service
metadata:
  name: app-{app}
  namespace: team-{team}
spec:
  selector:
    app: app-{app}
  ports:
    - port: 80
      targetPort: http
"
    )
}

fn policy(team: usize, app: usize, size: usize, namespaces: usize) -> String {
    let peers = |steps: [usize; 2], other_team: usize| {
        let pod =
            |app: usize| format!("        - podSelector:\n            matchLabels:\n              app: app-{app}\n");
        let mut peers = steps.map(|step| pod((app + step) % size)).concat();
        if app == 0 {
            peers += &pod(0);
            peers += &format!(
                "          namespaceSelector:\n            matchLabels:\n              {NAMESPACE_LABEL}: team-{}\n",
                other_team % namespaces
            );
        }
        peers
    };
    let (callers, callees) = (peers([size - 1, 2 * size - 2], team + namespaces - 1), peers([1, 2], team + 1));
    let outside = "    - to:
        - ipBlock:
            cidr: 198.51.100.0/24
            except: [198.51.100.192/26]
      ports:
        - port: 443
";
    let outside = if app.is_multiple_of(5) { outside } else { "" };
    format!(
        "\
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: app-{app}
  namespace: team-{team}
spec:
  podSelector:
    matchLabels:
      app: app-{app}
  policyTypes: [Ingress, Egress]
  ingress:
    - from:
{callers}      ports:
        - port: http
  egress:
    - to:
{callees}      ports:
        - port: 8080
{outside}"
    )
}
