//! A request, and the paths that mean the same to every proxy.

use std::{borrow::Cow, fmt};

use percent_encoding::percent_decode_str;

use crate::diagnostic::Quoted;

/// A scheme with a port.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Door {
    pub is_plain: bool,
    pub port: u16,
}

impl Door {
    pub const HTTPS: Door = Door { is_plain: false, port: 443 };
    pub const HTTP: Door = Door { is_plain: true, port: 80 };

    pub fn scheme(self) -> &'static str {
        if self.is_plain { "http" } else { "https" }
    }

    /// `scheme://host`, with the port unless it is the scheme's own.
    pub fn url(self, host: &str) -> String {
        let port = if matches!(self, Door::HTTP | Door::HTTPS) { String::new() } else { format!(":{}", self.port) };
        format!("{}://{host}{port}", self.scheme())
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Request {
    pub method: String,
    pub door: Door,
    pub host: String,
    pub path: String,
    pub parameters: Vec<(String, String)>,
    /// The names are in lower case.
    pub headers: Vec<(String, String)>,
}

const URL_EXAMPLE: &str = "write it like `https://shop.example.com/api/v1`";

impl Request {
    pub fn get(door: Door, host: &str, path: &str) -> Request {
        let (parameters, headers) = Default::default();
        Request { method: "GET".into(), door, host: host.into(), path: path.into(), parameters, headers }
    }

    /// The failure is a message and a help. The path stays as it is written, which a URL library would not leave it,
    /// and the host may hold a `${VARIABLE}`.
    pub fn parse(url: &str, method: &str, headers: &[String]) -> Result<Request, (String, &'static str)> {
        let wrong = |what: &str| (format!("{} {what}", Quoted(url)), URL_EXAMPLE);
        let (scheme, rest) = url.split_once("://").ok_or_else(|| wrong("has no scheme"))?;
        let mut door = match scheme.to_ascii_lowercase().as_str() {
            "http" => Door::HTTP,
            "https" => Door::HTTPS,
            _ => return Err(wrong("is neither HTTP nor HTTPS")),
        };
        let rest = rest.split('#').next().unwrap_or_default();
        let (rest, query) = rest.split_once('?').unwrap_or((rest, ""));
        let (authority, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
        let (host, port) = host_and_port(authority.rsplit('@').next().unwrap_or_default());
        if let Some(port) = port {
            door.port = port.parse().ok().filter(|&it| it != 0).ok_or_else(|| wrong("has no valid port"))?;
        }
        if host.is_empty() || host.contains('*') || rest.contains(|it: char| it.is_whitespace() || it.is_control()) {
            return Err(wrong("is not the URL of a request"));
        }
        if !is_token(method) {
            return Err((format!("{} is not a method", Quoted(method)), "write one such as `GET` or `POST`"));
        }
        let decoded = |text: &str| percent_decode_str(text).decode_utf8_lossy().into_owned();
        let pairs = query.split('&').filter(|it| !it.is_empty()).map(|it| it.split_once('=').unwrap_or((it, "")));
        let mut request = Request {
            method: method.to_ascii_uppercase(),
            parameters: pairs.map(|(name, value)| (decoded(name), decoded(value))).collect(),
            ..Request::get(door, &host, if path.is_empty() { "/" } else { path })
        };
        for header in headers {
            let Some((name, value)) = header.split_once(':').filter(|(name, _)| is_token(name)) else {
                return Err(("a header has no name before a colon".into(), "write it like `X-Version: 2`"));
            };
            match name.to_ascii_lowercase() {
                name if name == "host" => request.host = host_and_port(value.trim()).0,
                name => request.headers.push((name, value.trim().into())),
            }
        }
        Ok(request)
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find(|(own, _)| own.eq_ignore_ascii_case(name)).map(|(_, value)| value.as_str())
    }

    pub fn parameter(&self, name: &str) -> Option<&str> {
        self.parameters.iter().find(|(own, _)| own == name).map(|(_, value)| value.as_str())
    }

    pub fn cookie(&self, name: &str) -> Option<&str> {
        let lines = self.headers.iter().filter(|(own, _)| own == "cookie");
        let mut pairs = lines.flat_map(|(_, line)| line.split(';')).filter_map(|pair| pair.trim().split_once('='));
        pairs.find(|(own, _)| own.eq_ignore_ascii_case(name)).map(|(_, value)| value)
    }

    pub fn url(&self) -> String {
        const RESERVED: &percent_encoding::AsciiSet =
            &percent_encoding::NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');
        let mut url = self.door.url(&self.host) + &self.path;
        for (index, (name, value)) in self.parameters.iter().enumerate() {
            let [name, value] = [name, value].map(|text| percent_encoding::utf8_percent_encode(text, RESERVED));
            url += &format!("{}{name}={value}", if index == 0 { '?' } else { '&' });
        }
        url
    }
}

impl fmt::Display for Request {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.method, self.url())
    }
}

fn host_and_port(authority: &str) -> (String, Option<&str>) {
    let split = authority.rsplit_once(':').filter(|(_, port)| !port.contains([']', '}']));
    let (host, port) = split.map_or((authority, None), |(host, port)| (host, Some(port)));
    let host = host.strip_suffix('.').unwrap_or(host);
    (if host.contains("${") { host.into() } else { host.to_ascii_lowercase() }, port)
}

fn is_token(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"!#$%&'*+-.^_`|~".contains(&byte))
}

/// The path with its escapes decoded, its slashes merged and its dot segments resolved. `None` if it leaves the root.
pub fn normal(path: &str) -> Option<Cow<'_, str>> {
    if !path.contains('%') && !path.contains("//") && !path.contains("/.") {
        return Some(path.into());
    }
    let decoded = percent_decode_str(path).decode_utf8_lossy();
    let (mut segments, mut is_folder) = (Vec::new(), true);
    for segment in decoded.split('/') {
        is_folder = matches!(segment, "" | "." | "..");
        match segment {
            ".." => _ = segments.pop()?,
            _ if is_folder => {}
            _ => segments.push(segment),
        }
    }
    segments.extend(is_folder.then_some(""));
    Some(format!("/{}", segments.join("/")).into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_url_is_taken_apart_without_changing_its_path() {
        let request = Request::parse("HTTP://me@Shop.Example.:8080/a/../B?x=1%202&y#top", "post", &[]).unwrap();
        assert_eq!(request.to_string(), "POST http://shop.example:8080/a/../B?x=1%202&y=");
        let request = Request::parse("https://192.0.2.1", "GET", &["Host: a.${DOMAIN}:443".into()]).unwrap();
        assert_eq!(request.url(), "https://a.${DOMAIN}/");
    }

    #[test]
    fn a_path_is_normalised_as_by_nginx() {
        for (path, wanted) in [("//a/./b/../c", "/a/c"), ("/a/..", "/"), ("/a/b/.", "/a/b/"), ("/%61%2Fb", "/a/b")] {
            assert_eq!(normal(path).as_deref(), Some(wanted));
        }
        assert_eq!(normal("/a/../.."), None);
    }
}
