//! URLs as Go reads them. A browser's parser repairs and refuses different things, so the `url` crate will not do.

use std::fmt::Write;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Uri<'a> {
    pub scheme: &'a str,
    pub user: Option<&'a str>,
    /// With the port.
    pub host: &'a str,
    pub path: &'a str,
    pub query: Option<&'a str>,
    pub fragment: Option<&'a str>,
}

fn cut(text: &str, mark: char) -> (&str, Option<&str>) {
    text.split_once(mark).map_or((text, None), |(before, after)| (before, Some(after)))
}

impl<'a> Uri<'a> {
    /// Any reference, even a relative one.
    pub fn parse(text: &'a str) -> Option<Self> {
        let (text, fragment) = cut(text, '#');
        Some(Self { fragment, ..Self::read(text, false).filter(|_| fragment.is_none_or(has_whole_escapes))? })
    }

    /// What a request may name: a URL with a scheme, or a path from the root.
    pub fn parse_absolute(text: &'a str) -> Option<Self> {
        Self::read(text, true)
    }

    fn read(text: &'a str, is_request: bool) -> Option<Self> {
        if text.bytes().any(|byte| byte.is_ascii_control()) || text.starts_with(':') {
            return None;
        }
        let is_scheme = |word: &str| {
            word.starts_with(|first: char| first.is_ascii_alphabetic())
                && word.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+-.".contains(&byte))
        };
        let (scheme, rest) = text.split_once(':').filter(|(scheme, _)| is_scheme(scheme)).unwrap_or(("", text));
        let (path, query) = cut(rest, '?');
        let mut uri = Self { scheme, path, query, ..Self::default() };
        if text != "*" && !path.starts_with('/') {
            if !scheme.is_empty() {
                return Some(Self { path: "", ..uri });
            }
            if is_request || cut(path, '/').0.contains(':') {
                return None;
            }
        }
        let may_have_host = !scheme.is_empty() || !is_request && !path.starts_with("///");
        if let Some(rest) = path.strip_prefix("//").filter(|_| may_have_host) {
            let authority;
            (authority, uri.path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
            (uri.user, uri.host) = authority.rsplit_once('@').map_or((None, authority), |(a, b)| (Some(a), b));
        }
        let is_user = |user: &str| {
            has_whole_escapes(user)
                && user.bytes().all(|b| b.is_ascii_alphanumeric() || b"-._:~!$&'()*+,;=%@".contains(&b))
        };
        (has_whole_escapes(uri.path) && is_host(uri.host) && uri.user.is_none_or(is_user)).then_some(uri)
    }

    /// The name without the brackets of an IPv6 address, and the port or nothing.
    pub fn hostname_and_port(&self) -> (&'a str, &'a str) {
        let (name, port) = self.host.rsplit_once(':').filter(|(_, port)| is_port(port)).unwrap_or((self.host, ""));
        (name.strip_prefix('[').and_then(|name| name.strip_suffix(']')).unwrap_or(name), port)
    }

    pub fn escaped_path(&self) -> String {
        let mut escaped = String::new();
        for byte in self.path.bytes() {
            if byte.is_ascii_alphanumeric() || b"-_.~!$&'()*+,;=:@[]/%".contains(&byte) {
                escaped.push(byte.into());
            } else {
                let _ = write!(escaped, "%{byte:02X}");
            }
        }
        escaped
    }
}

fn has_whole_escapes(text: &str) -> bool {
    text.split('%').skip(1).all(|rest| rest.bytes().take(2).filter(u8::is_ascii_hexdigit).count() == 2)
}

fn is_port(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}

fn is_host(host: &str) -> bool {
    let has_good_port = match host.strip_prefix('[') {
        Some(rest) => {
            rest.rsplit_once(']').is_some_and(|(_, end)| end.is_empty() || end.strip_prefix(':').is_some_and(is_port))
        }
        None => host.rsplit_once(':').is_none_or(|(_, port)| is_port(port)),
    };
    // Only what is not ASCII may be escaped in a host, and the `%` that starts a zone.
    let escapes_ascii = host.split('%').skip(1).any(|rest| rest < "8" && !rest.starts_with("25"));
    let is_allowed = |b: u8| !b.is_ascii() || b.is_ascii_alphanumeric() || b"-_.~!$&'()*+,;=:[]<>\"%".contains(&b);
    has_good_port && has_whole_escapes(host) && !escapes_ascii && host.bytes().all(is_allowed)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_url_is_taken_apart() {
        let url = Uri::parse("https://me@[::1]:8443/a b?x=1#top").unwrap();
        assert_eq!((url.scheme, url.user, url.hostname_and_port()), ("https", Some("me"), ("::1", "8443")));
        assert_eq!((&*url.escaped_path(), url.query, url.fragment), ("/a%20b", Some("x=1"), Some("top")));
    }

    #[test]
    fn a_request_needs_a_scheme_or_a_root() {
        for text in ["/a", "mailto:a@example.com", "http://", "*"] {
            assert!(Uri::parse_absolute(text).is_some(), "{text}");
        }
        for text in ["", "example.com/a", "http://a b/", "http://a:b/", "/%zz", "://a", "http://a/\n"] {
            assert!(Uri::parse_absolute(text).is_none(), "{text}");
        }
    }
}
