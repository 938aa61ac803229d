//! A repository of many Kustomize overlays, and the loop of `kustomize build` and a peer that would check it.

use std::{fs, io, path::Path};

use crate::{Bench, measure::Job};

/// The overlays of one application, which share its base.
const STAGES: usize = 10;

const BASE: &str = "\
resources:
- deployment.yaml
- service.yaml
- ingress.yaml
- account.yaml
configMapGenerator:
- name: APP
  literals: [LEVEL=info, PORT=8080]
labels:
- pairs: {app: APP}
  includeSelectors: true
";

const DEPLOYMENT: &str = "\
apiVersion: apps/v1
kind: Deployment
metadata:
  name: APP
spec:
  template:
    spec:
      serviceAccountName: APP
      containers:
      - name: APP
        image: registry.example.com/APP
        ports:
        - name: http
          containerPort: 8080
        envFrom:
        - configMapRef:
            name: APP
        readinessProbe:
          httpGet: {path: /ready, port: http}
        resources:
          requests: {cpu: 100m, memory: 128Mi}
";

const SERVICE: &str = "\
apiVersion: v1
kind: Service
metadata:
  name: APP
spec:
  ports:
  - name: http
    port: 80
    targetPort: http
";

const INGRESS: &str = "\
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: APP
spec:
  rules:
  - host: APP.example.com
    http:
      paths:
      - path: /
        pathType: Prefix
        backend:
          service:
            name: APP
            port: {name: http}
";

const ACCOUNT: &str = "apiVersion: v1\nkind: ServiceAccount\nmetadata:\n  name: APP\n";

const OVERLAY: &str = "\
resources:
- ../../base
namespace: STAGE
namePrefix: STAGE-
images:
- name: registry.example.com/APP
  newTag: 1.4.2
replicas:
- name: APP
  count: 3
configMapGenerator:
- name: APP
  behavior: merge
  literals: [STAGE=on]
patches:
- path: limits.yaml
- target: {kind: Ingress}
  patch: |-
    - {op: replace, path: /spec/rules/0/host, value: APP.STAGE.example.com}
";

const LIMITS: &str = "\
apiVersion: apps/v1
kind: Deployment
metadata:
  name: APP
spec:
  template:
    spec:
      containers:
      - name: APP
        resources:
          limits: {memory: 256Mi}
";

pub const BASE_FILES: [(&str, &str); 5] = [
    ("kustomization.yaml", BASE),
    ("deployment.yaml", DEPLOYMENT),
    ("service.yaml", SERVICE),
    ("ingress.yaml", INGRESS),
    ("account.yaml", ACCOUNT),
];

fn write(to: &Path, overlays: usize) -> io::Result<()> {
    for number in 0..overlays {
        let (app, stage) = (format!("app-{}", number / STAGES), format!("stage-{}", number % STAGES));
        let overlay = format!("overlays/{stage}");
        let own = [(&*overlay, "kustomization.yaml", OVERLAY), (&overlay, "limits.yaml", LIMITS)];
        for (folder, name, text) in BASE_FILES.map(|(name, text)| ("base", name, text)).into_iter().chain(own) {
            fs::create_dir_all(to.join(&app).join(folder))?;
            fs::write(to.join(&app).join(folder).join(name), text.replace("APP", &app).replace("STAGE", &stage))?;
        }
    }
    Ok(())
}

impl Bench {
    pub(crate) fn overlays(&self) -> io::Result<()> {
        let [some, many] =
            [200, 2000].map(|count| self.repository(&format!("overlays-{count}"), |to| write(to, count)));
        let (some, many) = (some?, many?);
        let ours = self.kubevet(&["check", "."], &some);
        // One pipe runs on each core, with the peer's command as its arguments.
        let cores = std::thread::available_parallelism()?;
        let script = format!(
            "printf '%s\\n' */overlays/* | xargs -P {cores} -I DIR sh -c 'kustomize build DIR | \"$@\" -' sh \"$@\" || exit 2"
        );
        let shell = ["sh", "-c", &script, "sh"].map(str::to_owned);
        let theirs = Job::new(&[&shell, &self.peer[..]].concat(), &[], &some);
        self.against_peer("200 overlays, after kustomize build", &ours, &theirs)?;
        self.ratio("2,000 overlays / 200", [&self.kubevet(&["check", "."], &many), &ours], self.rounds)
    }
}
