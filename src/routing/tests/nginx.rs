//! Sends random requests to a real nginx on loopback, whose locations are laid out as the controller would.

use std::{
    fmt::Write as _,
    fs,
    io::{Read, Write},
    net::{TcpListener, TcpStream},
    process::{Child, Command},
    thread,
    time::Duration,
};

use proptest::{prelude::*, sample::select, strategy::ValueTree, test_runner::TestRunner};

use super::{
    sets::{self, Dialect, Effect, Written},
    with_entries,
};
use crate::{
    routing::{Outcome, Request, request::Door},
    testing::seeded,
};

const SERVERS: usize = 600;
const REQUESTS: usize = 40;

/// `None` if two locations are the same, which nginx refuses.
fn server(host: &str, rules: &[Written], port: u16) -> Option<String> {
    let annotation = |rule: &Written, key: &str| rule.annotations().into_iter().find(|it| it.0 == key).map(|it| it.1);
    let is_regex = |rule: &Written, path: &str| {
        annotation(rule, "use-regex").is_some()
            || annotation(rule, "rewrite-target").is_some_and(|target| target != path)
    };
    let mut paths: Vec<_> = rules.iter().map(|rule| (rule.ingress_path(), rule.is_exact, rule, rule.service)).collect();
    if !paths.iter().any(|(path, is_exact, ..)| path == "/" && !is_exact) {
        paths.insert(0, ("/".into(), false, &rules[0], "none"));
    }
    paths.sort_by(|a, b| (b.0.len(), &b.0).cmp(&(a.0.len(), &a.0)));
    let mut locations = Vec::new();
    for (path, is_exact, rule, service) in paths.iter().cloned() {
        if is_exact || path == "/" || is_regex(rule, &path) {
            locations.push((path, is_exact, rule, service));
            continue;
        }
        locations.push((format!("{}/", path.strip_suffix('/').unwrap_or(&path)), false, rule, service));
        if !paths.iter().any(|other| other.1 && other.0 == path) {
            locations.push((path, true, rule, service));
        }
    }
    let all_are_regexes = locations.iter().any(|(path, _, rule, _)| is_regex(rule, path));
    let (mut text, mut seen) = (format!("server {{ listen 127.0.0.1:{port}; server_name {host};\n"), Vec::new());
    for (path, is_exact, rule, service) in locations {
        let head = if all_are_regexes {
            format!("~* \"^{path}\"")
        } else {
            format!("{} \"{path}\"", if is_exact { "=" } else { "" })
        };
        if !all_are_regexes && seen.contains(&head) {
            return None;
        }
        let redirect = annotation(rule, "permanent-redirect").map(|url| format!("return 301 {url};"));
        let rewrite = annotation(rule, "rewrite-target")
            .filter(|it| *it != path)
            .map(|it| format!("rewrite \"(?i){path}\" {it} break;"));
        let (redirect, rewrite) = (redirect.unwrap_or_default(), rewrite.unwrap_or_default());
        writeln!(
            text,
            "location {head} {{ {redirect} {rewrite} proxy_set_header X-Service {service}; proxy_pass http://echo; }}"
        )
        .unwrap();
        seen.push(head);
    }
    Some(text + "}\n")
}

struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

/// The service and the forwarded path, or the status and the location.
fn ask(port: u16, request: &Request) -> String {
    let mut stream = TcpStream::connect(("127.0.0.1", port)).unwrap();
    write!(stream, "GET {} HTTP/1.0\r\nHost: {}\r\n\r\n", request.path, request.host).unwrap();
    let mut reply = String::new();
    stream.read_to_string(&mut reply).unwrap();
    let (head, body) = reply.split_once("\r\n\r\n").unwrap();
    match (&head[9..12], head.lines().find_map(|line| line.strip_prefix("Location: "))) {
        ("200", _) if body.starts_with("none") => "404".into(),
        ("200", _) => format!("default/{body}"),
        (status, Some(location)) => format!("{status} to {location}"),
        (status, None) => status.into(),
    }
}

#[test]
#[ignore = "needs nginx"]
fn the_matcher_agrees_with_a_real_nginx() {
    let odd = select(&["//", "/./", "/b/../", "/../", "/%61/", "/a%2F", "/a/%20%25%3F"][..]);
    let paths =
        prop_oneof![6 => sets::path(), 1 => (odd, sets::path()).prop_map(|(odd, path)| format!("{odd}{}", &path[1..]))];
    let (cases, mut runner) = ((sets::rules(1..6), prop::collection::vec(paths, REQUESTS)), TestRunner::new(seeded()));
    let free = [(); 2].map(|()| TcpListener::bind("127.0.0.1:0").unwrap());
    let [port, echo] = free.map(|listener| listener.local_addr().unwrap().port());

    let (mut servers, mut all) = (String::new(), Vec::new());
    for at in 0..SERVERS {
        let (mut rules, paths) = cases.new_tree(&mut runner).unwrap().current();
        // TLS and canaries are the controller's own work, and a target without a slash gives no request to echo.
        rules.retain(|rule| !matches!(rule.effect, Effect::Tls | Effect::Canary(_) | Effect::Regex(_, Some("$1"))));
        rules.iter_mut().for_each(|rule| rule.host = "a.test");
        let host = format!("h{at}.test");
        if let Some(text) = (!rules.is_empty()).then(|| server(&host, &rules, port)).flatten() {
            servers += &text;
            all.push((host, rules, paths));
        }
    }
    let folder = tempfile::tempdir().unwrap();
    let scratch =
        ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map(|it| format!("{it}_temp_path {it};")).concat();
    let config = format!(
        "user root root; daemon off; master_process off; pid pid; error_log log crit; events {{}}
        http {{ access_log off; port_in_redirect off; server_names_hash_max_size 8192; {scratch}
        upstream echo {{ server 127.0.0.1:{echo}; }}
        server {{ listen 127.0.0.1:{echo}; return 200 \"$http_x_service:80 as $request_uri\"; }}\n{servers}}}"
    );
    fs::write(folder.path().join("nginx.conf"), config).unwrap();
    let nginx = Command::new("nginx").args(["-e", "log", "-c", "nginx.conf", "-p"]).arg(folder.path()).spawn();
    let _running = Running(nginx.unwrap());
    let is_up =
        |_| TcpStream::connect(("127.0.0.1", port)).inspect_err(|_| thread::sleep(Duration::from_millis(100))).is_ok();
    assert!((0..200).any(is_up), "{}", fs::read_to_string(folder.path().join("log")).unwrap_or_default());

    let (mut compared, mut forwarded) = (0, 0);
    for (host, rules, paths) in &all {
        with_entries([&Dialect::Nginx.objects(rules)], |[entry]| {
            for path in paths {
                let Some(ours) = entry.answer(&Request::get(Door::HTTP, "a.test", path)).outcome else { continue };
                let theirs = ask(port, &Request::get(Door::HTTP, host, path)).replace(host, "a.test");
                assert_eq!(ours.to_string(), theirs, "{path} under {}", server(host, rules, port).unwrap());
                compared += 1;
                forwarded += usize::from(matches!(ours, Outcome::Forwarded { .. }));
            }
        });
    }
    println!("{compared} requests to {} servers agree, {forwarded} of them forwarded", all.len());
    assert!(compared > SERVERS * REQUESTS / 2 && forwarded > compared / 5);
}
