//! `kubevet fetch`, against servers on loopback.

use std::{
    fs,
    io::{BufRead, BufReader, Read, Write},
    net::TcpListener,
    path::{Path, PathBuf},
    process::{Command, Stdio},
    thread,
};

use super::{assert_has, fleet, with_chart};
use crate::{
    projects::{DEPLOYMENT, SERVICE},
    support::{Repo, Run},
};

/// Serves the files of a folder, and the git repositories in it. It ends with the tests.
struct Server {
    files: Repo,
    url: String,
}

fn git_backend(root: &Path, method: &str, target: &str, body: &[u8]) -> Vec<u8> {
    let (path, query) = target.split_once('?').unwrap_or((target, ""));
    let mut git = Command::new("git");
    git.arg("http-backend")
        .env("GIT_PROJECT_ROOT", root)
        .env("GIT_HTTP_EXPORT_ALL", "1")
        .env("GIT_PROTOCOL", "version=2");
    git.envs([
        ("REQUEST_METHOD", method),
        ("PATH_INFO", path),
        ("QUERY_STRING", query),
        ("CONTENT_TYPE", "application/x-git-upload-pack-request"),
    ]);
    let mut child = git.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let _ = child.stdin.take().unwrap().write_all(body);
    let output = child.wait_with_output().unwrap().stdout;
    [if output.starts_with(b"Status") { &b"HTTP/1.0 404 No\r\n"[..] } else { b"HTTP/1.0 200 OK\r\n" }, &output].concat()
}

impl Server {
    fn new(files: Repo) -> Server {
        let (listener, root) = (TcpListener::bind("127.0.0.1:0").unwrap(), files.path().to_owned());
        let url = format!("http://{}", listener.local_addr().unwrap());
        thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                let mut reader = BufReader::new(&stream);
                let head: Vec<String> =
                    reader.by_ref().lines().map_while(Result::ok).take_while(|it| !it.is_empty()).collect();
                let length = head.iter().find_map(|it| it.strip_prefix("Content-Length: ")?.parse().ok());
                let mut body = vec![0; length.unwrap_or(0)];
                reader.read_exact(&mut body).unwrap();
                let [method, target, _] = head[0].split(' ').collect::<Vec<_>>()[..] else { panic!("{head:?}") };
                let answer = match fs::read(root.join(target[1..].split('?').next().unwrap())) {
                    Ok(bytes) => {
                        [format!("HTTP/1.0 200 OK\r\nContent-Length: {}\r\n\r\n", bytes.len()).into_bytes(), bytes]
                            .concat()
                    }
                    Err(_) => git_backend(&root, method, target, &body),
                };
                let _ = stream.write_all(&answer);
            }
        });
        Server { files, url }
    }

    fn commit(&self, repository: &str) {
        for args in [
            &["-c", "init.defaultBranch=main", "init", "-q"][..],
            &["add", "."],
            &["-c", "user.name=a", "-c", "user.email=a@example.com", "commit", "-qm", "a"],
        ] {
            assert!(
                Command::new("git")
                    .current_dir(self.files.path().join(repository))
                    .args(args)
                    .status()
                    .unwrap()
                    .success()
            );
        }
    }

    fn write(&self, name: &str, text: &str) {
        fs::write(self.files.path().join(name), text).unwrap();
    }
}

fn cache(repo: &Repo) -> PathBuf {
    repo.path().join(".git/cache")
}

fn run(repo: &Repo, args: &[&str]) -> Run {
    let mut command = repo.command(args);
    command
        .env("KUBEVET_CACHE", cache(repo))
        .env("HOME", repo.path().join(".git"))
        .env("NO_PROXY", "*")
        .env("no_proxy", "*");
    let output = command.output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Run { code: output.status.code().unwrap(), stdout: text(output.stdout), stderr: text(output.stderr) }
}

#[track_caller]
fn fetch(repo: &Repo, args: &[&str]) -> String {
    let run = run(repo, &[&["fetch"], args].concat());
    assert_eq!(run.code, 0, "{}", run.stderr);
    run.stdout + &run.stderr
}

/// A base in git, which itself includes a file by its URL.
fn remote_base() -> (Server, Repo) {
    let server =
        Server::new(Repo::new().with("service.yaml", SERVICE).with("team/app/base/deployment.yaml", DEPLOYMENT));
    server.write(
        "team/app/base/kustomization.yaml",
        &format!("resources: [deployment.yaml, '{}/service.yaml']", server.url),
    );
    server.write("team/app/.gitattributes", "*.yaml export-ignore\n");
    server.commit("team/app");
    let kustomization =
        format!("resources:\n- {}/team/app//base?ref=main\nreplicas:\n- {{name: web, count: 2}}\n", server.url);
    (server, Repo::new().with("kustomization.yaml", kustomization))
}

#[test]
fn what_was_fetched_is_built_offline() {
    let (server, repo) = remote_base();
    assert_has(&run(&repo, &[]).stdout, &["is remote: run `kubevet fetch`"]);
    assert_has(&fetch(&repo, &["--dry-run"]), &["/team/app main\n", "1 to fetch"]);
    assert!(!cache(&repo).exists());
    assert_has(&fetch(&repo, &[]), &["/team/app main\nfile http", "2 fetched"]);
    drop(server);
    assert_has(&run(&repo, &["build"]).stdout, &["kind: Service", "replicas: 2"]);
    assert_has(&run(&repo, &[]).stdout, &["Checked 2 objects in 1 file: no findings"]);
    assert_has(&fetch(&repo, &[]), &["0 fetched, 2 in the cache"]);
}

#[test]
fn an_error_in_what_was_fetched_is_on_the_entry_that_includes_it() {
    let (server, repo) = remote_base();
    server.write("service.yaml", &SERVICE.replace("TCP", "tcp").replace("app: web", "app: wbe"));
    fetch(&repo, &[]);
    let said = run(&repo, &["--format", "short"]).stdout;
    assert!(
        said.starts_with("kustomization.yaml:2:3: error[unsupported-value]") && said.lines().count() == 1,
        "{said}"
    );
}

#[test]
fn the_lock_holds_until_it_is_updated() {
    let (server, repo) = remote_base();
    fetch(&repo, &[]);
    let lock = repo.read("kubevet.lock");
    assert_has(&lock, &["\"version\": 1", "\"resolved\": "]);
    server.write("team/app/base/deployment.yaml", &DEPLOYMENT.replace("web:1", "web:2"));
    server.commit("team/app");
    server.write("service.yaml", &SERVICE.replace("80", "81"));
    fs::remove_dir_all(cache(&repo)).unwrap();
    let refused = run(&repo, &["fetch"]);
    assert_eq!((refused.code, repo.read("kubevet.lock")), (2, lock));
    assert_has(&refused.stderr, &["service.yaml: its content is not what the lock file has", "1 fetched"]);
    fetch(&repo, &["--update"]);
    assert_has(&run(&repo, &["build"]).stdout, &["web:2", "port: 81"]);
    fetch(&repo.with("kustomization.yaml", "resources: []"), &[]);
}

#[test]
fn a_damaged_cache_is_mended_and_a_damaged_lock_is_refused() {
    let (_server, repo) = remote_base();
    fetch(&repo, &[]);
    let file =
        walkdir::WalkDir::new(cache(&repo)).into_iter().flatten().find(|it| it.file_name() == "content").unwrap();
    fs::write(file.path(), "cut off").unwrap();
    assert_has(&fetch(&repo, &[]), &["1 fetched"]);
    assert_eq!(fs::read_to_string(file.path()).unwrap(), SERVICE);
    let lock = repo.read("kubevet.lock");
    for (lock, cause) in [
        (lock.replace("\"sha256\": \"", "\"sha256\": \"../"), "64 hex"),
        (lock.replace(": 1,", ": 2,"), "newer kubevet"),
    ] {
        fs::write(repo.path().join("kubevet.lock"), &lock).unwrap();
        for run in [run(&repo, &[]), run(&repo, &["fetch"])] {
            assert_eq!((run.code, repo.read("kubevet.lock")), (2, lock.clone()));
            assert_has(&(run.stdout + &run.stderr), &[cause]);
        }
    }
}

#[test]
fn credentials_reach_neither_the_lock_nor_the_output() {
    let server = Server::new(Repo::new().with("a.yaml", SERVICE));
    let url = server.url.replace("//", "//someone:hunter2@");
    let entries = format!(
        "resources:\n- {url}/a.yaml?token=swordfish\n- {url}/b.yaml?token=swordfish\n- {url}/no/repo//a?ref=v1\n"
    );
    let repo = Repo::new().with("kustomization.yaml", entries);
    let (fetched, checked) = (run(&repo, &["fetch"]), run(&repo, &["--verbose"]));
    assert_has(&fetched.stderr, &["1 fetched", "2 failed"]);
    let all = [fetched.stdout, fetched.stderr, checked.stdout, repo.read("kubevet.lock")].concat();
    assert!(["someone", "hunter2", "swordfish"].iter().all(|secret| !all.contains(secret)), "{all}");
}

#[test]
fn an_address_is_never_an_option_or_a_local_path() {
    let (server, _) = remote_base();
    let local = server.files.path().join("team/app").display().to_string();
    let sources = [
        ("--upload-pack=touch ran", "main"),
        (&format!("{}/team/app", server.url), "--upload-pack=false"),
        (&local, "main"),
        ("ext::touch ran", "main"),
    ];
    for (url, revision) in sources {
        let application = super::argo::application("a", &format!("    path: base\n    targetRevision: '{revision}'\n"));
        let repo = Repo::new()
            .with("a.yaml", application.replace("https://git.example.com/shop/deploy.git", &format!("'{url}'")));
        let run = run(&repo, &["fetch"]);
        assert_eq!(run.code, 2, "{url}");
        assert!(run.stderr.contains("starts with `-`") || run.stderr.contains("not allowed"), "{}", run.stderr);
    }
}

#[test]
fn a_fetched_base_cannot_read_this_machines_files() {
    let server = Server::new(
        Repo::new()
            .with("team/app/kustomization.yaml", "configMapGenerator: [{name: a, files: [../../../../kubevet.lock]}]"),
    );
    server.commit("team/app");
    let repo = Repo::new().with("kustomization.yaml", format!("resources: ['{}/team/app']", server.url));
    fetch(&repo, &[]);
    assert_has(&run(&repo, &["build"]).stderr, &["leads out of the repository that was fetched"]);
}

#[test]
fn a_source_in_another_repository_joins_its_cluster() {
    let (server, _) = remote_base();
    let objects = format!(
        "apiVersion: source.toolkit.fluxcd.io/v1\nkind: GitRepository\nmetadata: {{name: web, namespace: shop}}\n\
         spec: {{interval: 1m, url: '{}/team/app', ref: {{branch: main}}}}\n---\n\
         apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {{name: web, namespace: shop}}\n\
         spec: {{interval: 1m, prune: true, sourceRef: {{kind: GitRepository, name: web}}, path: base, targetNamespace: shop}}\n",
        server.url
    );
    let repo = fleet().with("platform/web.yaml", objects);
    fetch(&repo, &[]);
    let answer = run(&repo, &["reach", "shop/web", "shop/database-main", "--port", "5432"]);
    assert_eq!((answer.code, &*answer.stderr), (1, ""));
}

#[test]
#[ignore = "needs helm"]
fn charts_are_pulled_with_their_crds() {
    let crd = "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata: {name: boxes.example.com}\nspec:\n  \
        group: example.com\n  scope: Namespaced\n  names: {kind: Box, plural: boxes}\n  versions:\n  - name: v1\n    served: true\n    \
        storage: true\n    schema: {openAPIV3Schema: {type: object, properties: {size: {type: integer}}}}\n";
    let server = Server::new(with_chart(Repo::new()).with("charts/mailer/crds/box.yaml", crd));
    for args in [&["package", "charts/mailer"][..], &["repo", "index", "."]] {
        assert!(Command::new("helm").current_dir(server.files.path()).args(args).output().unwrap().status.success());
    }
    let url = &server.url;
    let release = format!(
        "apiVersion: source.toolkit.fluxcd.io/v1\nkind: HelmRepository\nmetadata: {{name: house, namespace: shop}}\n\
         spec: {{interval: 1h, url: '{url}'}}\n---\napiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\n\
         metadata: {{name: mailer, namespace: shop}}\nspec:\n  interval: 1h\n  values: {{port: 70000}}\n  \
         chart: {{spec: {{chart: mailer, version: 1.x, sourceRef: {{kind: HelmRepository, name: house}}}}}}\n"
    );
    let repo = fleet()
        .with("platform/mailer.yaml", release)
        .with("workloads/database/box.yaml", "apiVersion: example.com/v1\nkind: Box\nmetadata: {name: a}\nsize: large\n")
        .with("outer/Chart.yaml", format!("apiVersion: v2\nname: outer\nversion: 1.0.0\ndependencies: [{{name: mailer, version: 1.0.0, repository: '{url}'}}]"))
        .with("outer/values.yaml", "mailer: {port: 70000}\n")
        .with("inflated/kustomization.yaml", format!("helmCharts: [{{name: mailer, version: 1.0.0, repo: '{url}', valuesInline: {{port: 26}}}}]"));
    assert_has(&fetch(&repo, &[]), &["mailer 1.x\n", "2 fetched"]);
    assert_has(&repo.read("kubevet.lock"), &["\"resolved\": \"1.0.0\""]);
    let said = |path| run(&repo, &["--format", "short", path]).stdout;
    assert_has(&said("platform"), &["platform/mailer.yaml:11:18: error[port-range]"]);
    assert_has(&said("workloads/database/box.yaml"), &["box.yaml:4:7: error[wrong-type]"]);
    assert_has(&said("outer"), &["outer/values.yaml:1:16: error[port-range]"]);
    assert_has(&run(&repo, &["build", "inflated"]).stdout, &["containerPort: 26"]);
}
