//! References to container images: `[HOST[:PORT]/]PATH[:TAG][@ALGORITHM:DIGEST]`.

/// What keeps a runtime from reading the reference. It reads on from the reference: "`web:` has an empty tag".
pub fn flaw(reference: &str) -> Option<&'static str> {
    if reference.contains("://") {
        return Some("starts with a scheme");
    } else if reference.contains(char::is_whitespace) {
        return Some("has a space or a line break");
    }
    let (named, digest) = reference.split_once('@').map_or((reference, None), |(named, it)| (named, Some(it)));
    let (host, rest) = match named.split_once('/') {
        Some((first, rest)) if first.contains(['.', ':']) || first.contains(char::is_uppercase) => (Some(first), rest),
        _ => (None, named),
    };
    let (path, tag) = rest.split_once(':').map_or((rest, None), |(path, tag)| (path, Some(tag)));
    (host.and_then(host_flaw).or_else(|| path.split('/').find_map(part_flaw)))
        .or_else(|| tag.and_then(tag_flaw))
        .or_else(|| digest.and_then(digest_flaw))
}

fn host_flaw(host: &str) -> Option<&'static str> {
    let (name, port) = host.rsplit_once(':').filter(|_| !host.ends_with(']')).unwrap_or((host, "0"));
    let is_label =
        |it: &str| !it.is_empty() && it.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte));
    let is_valid = (name.starts_with('[') || name.split('.').all(is_label)) && port.parse::<u32>().is_ok();
    (!is_valid).then_some("does not start with a registry's host and port")
}

fn part_flaw(part: &str) -> Option<&'static str> {
    let is_separator = |it: char| matches!(it, '.' | '_' | '-');
    if part.is_empty() {
        Some("has an empty part in its name")
    } else if part.bytes().any(|byte| byte.is_ascii_uppercase()) {
        Some("has a capital letter in its name")
    } else if !part.chars().all(|it| it.is_ascii_alphanumeric() || is_separator(it)) {
        Some("has a character that a name cannot hold")
    } else {
        let is_stray = part.starts_with(is_separator) || part.ends_with(is_separator) || part.contains("..");
        is_stray.then_some("has a stray `.`, `_` or `-` in its name")
    }
}

fn tag_flaw(tag: &str) -> Option<&'static str> {
    if tag.is_empty() {
        Some("has an empty tag")
    } else if tag.contains(':') {
        Some("has two tags")
    } else {
        let is_valid = tag.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"._-".contains(&byte));
        (!is_valid || tag.starts_with(['.', '-']) || tag.len() > 128).then_some("has a tag that is not valid")
    }
}

fn digest_flaw(digest: &str) -> Option<&'static str> {
    let is_valid = digest.split_once(':').is_some_and(|(algorithm, hex)| {
        matches!((algorithm, hex.len()), ("sha256" | "blake3", 64) | ("sha384", 96) | ("sha512", 128))
            && hex.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'))
    });
    (!is_valid).then_some("has no whole digest after its `@`")
}

#[cfg(test)]
mod tests {
    use super::flaw;

    #[test]
    fn references_that_runtimes_take() {
        let pinned = format!("example.com/a/b:1.2@sha256:{}", "a0".repeat(32));
        for reference in
            ["web", "localhost:5000/web:V1_x", "Example.com/a__b/c--d", "[::1]:5000/web", "web:5000", &pinned]
        {
            assert_eq!(flaw(reference), None, "{reference}");
        }
    }

    #[test]
    fn references_that_none_takes() {
        for reference in [
            "https://example.com/web",
            "web :1",
            "web:",
            ":1",
            "web:1:2",
            "example.com//web",
            "/web",
            "shop/Web",
            "web:1+2",
            "web@1.2",
            "web@sha256:abc",
            "web:a/2",
            "web-:1",
        ] {
            assert!(flaw(reference).is_some(), "{reference}");
        }
    }
}
