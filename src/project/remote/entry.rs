//! Reads an address in a kustomization.

use percent_encoding::percent_decode_str;

use super::{address::is_repository, pin::Pin};

/// What an entry of a kustomization names on another machine.
pub struct Remote {
    pub pin: Pin,
    /// From the top of what is fetched.
    pub path: String,
}

impl Remote {
    /// The name of a fetched file in its folder.
    pub const FILE: &str = "content";

    /// `None` for a local path. Kustomize tries an address without a scheme before it looks for a folder.
    pub fn parse(written: &str, may_be_a_repository: bool) -> Option<Remote> {
        if !(written.contains("://") || may_be_a_repository && is_repository(written)) {
            return None;
        }
        let plain = written.get(..5).filter(|it| it.eq_ignore_ascii_case("git::")).map_or(written, |_| &written[5..]);
        let (address, query) = plain.split_once('?').unwrap_or((plain, ""));
        let parameter = |key: &str| query.split('&').find_map(|pair| pair.strip_prefix(key)?.strip_prefix('='));
        let revision = parameter("ref").or(parameter("version"));
        let host_end = address.find("://").map_or(0, |at| at + "://".len());
        let path_start = address[host_end..].find(if host_end == 0 { &[':', '/'][..] } else { &['/'] });
        let (host, path) = address.split_at(path_start.map_or(address.len(), |at| host_end + at + 1));
        let is_file = [".yaml", ".yml", ".json"].iter().any(|it| path.ends_with(it)) || path.contains("/releases/");
        let is_marked = revision.is_some() || path.contains("//") || path.contains(".git/") || path.ends_with(".git");
        if address.starts_with("http") && (!may_be_a_repository || is_file && !is_marked) {
            return Some(Remote { pin: Pin::File { url: written.into() }, path: Remote::FILE.into() });
        }
        let after = |mark: &str| path.find(mark).map(|at| at + mark.len());
        let azure = || after("_git/").map(|at| at + path[at..].find('/').unwrap_or(path.len() - at));
        let by_steps = || path.match_indices('/').nth(1).map_or(path.len(), |(at, _)| at);
        let end = azure().or(path.find("//")).or(after(".git/").map(|at| at - 1)).unwrap_or_else(by_steps);
        let host = if host_end == 0 && !host.contains('@') { "https://github.com/" } else { host };
        let pin = Pin::git(
            &[host, &path[..end]].concat(),
            &percent_decode_str(revision.unwrap_or_default()).decode_utf8_lossy(),
        );
        Some(Remote { pin, path: path[end..].trim_start_matches('/').into() })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tells_what_kustomize_would_clone_or_download() {
        let cases = [
            ("github.com/a/b//c?ref=v1", "git https://github.com/a/b v1", "c"),
            ("GIT::github.com:a/b", "git https://github.com/a/b", ""),
            ("git@example.test:a/b.git/c/d?version=x%2Fy", "git example.test:a/b.git x/y", "c/d"),
            ("https://example.test/a/b/c/d?timeout=9&ref=v1", "git https://example.test/a/b v1", "c/d"),
            ("ssh://git@example.test:22/a/b/c//d", "git ssh://example.test:22/a/b/c", "d"),
            ("https://example.test/o/p/_git/r/c", "git https://example.test/o/p/_git/r", "c"),
            ("https://example.test/a/b/c.yaml", "file https://example.test/a/b/c.yaml", "content"),
        ];
        for (written, pin, path) in cases {
            let remote = Remote::parse(written, true).unwrap();
            assert_eq!((&*remote.pin.to_string(), &*remote.path), (pin, path), "{written}");
        }
        for local in ["../base", "./github.com/a", "github.com-runner", "users/a@b/c", "a@b.yaml"] {
            assert!(Remote::parse(local, true).is_none(), "{local}");
        }
    }
}
