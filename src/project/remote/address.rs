//! The addresses of repositories and files.

/// An address without a scheme that git would clone.
pub(super) fn is_repository(written: &str) -> bool {
    let lowered = written.to_ascii_lowercase();
    let address = lowered.strip_prefix("git::").unwrap_or(&lowered);
    let is_user = |user: &str| {
        user.starts_with(char::is_alphabetic) && user.chars().all(|it| it.is_ascii_alphanumeric() || it == '-')
    };
    address.split_once('@').is_some_and(|(user, rest)| is_user(user) && rest.contains([':', '/']))
        || address.strip_prefix("github.com").is_some_and(|rest| rest.starts_with([':', '/']))
}

/// Leaves out a user and password, and all of the query but `ref`.
pub fn without_credentials(written: &str) -> String {
    let (scheme, rest) = written.find("://").map_or(("", written), |at| written.split_at(at + "://".len()));
    let (address, query) = rest.split_once('?').unwrap_or((rest, ""));
    let address = match address.rsplit_once('@') {
        Some((user, host)) if !scheme.is_empty() || user.contains(':') || is_repository(written) => host,
        _ => address,
    };
    let revision = query.split('&').find(|pair| pair.starts_with("ref=") && !query.contains('@'));
    let address = if query.contains('@') { "…" } else { address };
    format!("{scheme}{address}{}{}", if revision.is_some() { "?" } else { "" }, revision.unwrap_or_default())
}

/// `host/path`, which is the same however a repository is reached.
pub fn normalized(url: &str) -> String {
    let url = without_credentials(url.trim()).to_ascii_lowercase();
    let (host, path) = match url.split_once("://") {
        Some((_, rest)) => rest.split_once('/').unwrap_or((rest, "")),
        None => url.split_once(':').unwrap_or((&url, "")),
    };
    let path = path.trim_matches('/');
    format!("{}/{}", host.split(':').next().unwrap_or_default(), path.strip_suffix(".git").unwrap_or(path))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_is_shown_without_credentials() {
        let cases = [
            ("https://me:to/ken@example.test/a?token=x&ref=v1", "https://example.test/a?ref=v1"),
            ("https://me:to?ken@example.test/a", "https://…"),
            ("token@example.test:a/b", "example.test:a/b"),
            ("users/a@b.yaml", "users/a@b.yaml"),
        ];
        for (written, shown) in cases {
            assert_eq!(without_credentials(written), shown);
        }
    }

    #[test]
    fn one_repository_has_one_name() {
        for url in ["git@Example.test:a/b.git", "ssh://git@example.test:22/a/b", "https://me:pw@example.test/a/b.git/"]
        {
            assert_eq!(normalized(url), "example.test/a/b");
        }
    }
}
