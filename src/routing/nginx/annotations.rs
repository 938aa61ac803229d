//! The annotations of ingress-nginx that decide where a request goes.

use crate::{
    index::{Annotation, Ingress, Maybe},
    routing::{
        request::Door,
        template::{Piece, Template},
    },
};

pub const PREFIX: &str = "nginx.ingress.kubernetes.io/";

/// Beside those that start with `canary`.
const FOLLOWED: [&str; 15] = [
    "app-root",
    "configuration-snippet",
    "force-ssl-redirect",
    "from-to-www-redirect",
    "permanent-redirect",
    "permanent-redirect-code",
    "preserve-trailing-slash",
    "rewrite-target",
    "server-alias",
    "server-snippet",
    "ssl-passthrough",
    "ssl-redirect",
    "temporal-redirect",
    "temporal-redirect-code",
    "use-regex",
];

pub fn is_followed(key: &str) -> bool {
    key.strip_prefix(PREFIX).is_some_and(|name| name.starts_with("canary") || FOLLOWED.contains(&name))
}

#[derive(Clone, Copy)]
pub struct Annotations<'a>(pub &'a Ingress);

impl<'a> Annotations<'a> {
    pub fn get(self, name: &str) -> Option<&'a Annotation> {
        let is_named = |it: &&Annotation| it.key.strip_prefix(PREFIX) == Some(name) && it.value != Maybe::Unset;
        self.0.rules.annotations.iter().find(is_named)
    }

    pub fn text(self, name: &str) -> Option<&'a str> {
        self.get(name)?.value.get().map(|value| value.trim())
    }

    /// `None` if it is absent or no boolean, for which the controller takes the default.
    pub fn flag(self, name: &str) -> Option<bool> {
        match self.text(name)? {
            "1" | "t" | "T" | "true" | "True" | "TRUE" => Some(true),
            "0" | "f" | "F" | "false" | "False" | "FALSE" => Some(false),
            _ => None,
        }
    }

    pub fn switch(self, name: &str) -> Option<&'a Annotation> {
        self.get(name).filter(|_| self.flag(name) == Some(true))
    }

    pub fn number(self, name: &str) -> Option<u32> {
        self.text(name)?.parse().ok()
    }

    /// Whether a placeholder hides one that is followed.
    pub fn is_partial(self) -> bool {
        let all = &self.0.rules.annotations;
        all.is_open || all.iter().any(|it| it.value == Maybe::Unknown && is_followed(&it.key))
    }

    /// What makes a location with this path a regex, and with it all others of its host.
    pub fn regex_cause(self, path: &str) -> Option<&'a Annotation> {
        self.switch("use-regex").or_else(|| self.rewrite(path))
    }

    pub fn rewrite(self, path: &str) -> Option<&'a Annotation> {
        self.get("rewrite-target").filter(|_| self.text("rewrite-target").is_some_and(|target| target != path))
    }

    /// The annotation with the address, and the status.
    pub fn redirect(self) -> Option<(&'a Annotation, u16)> {
        [("temporal-redirect", 302, 307), ("permanent-redirect", 301, 308)].into_iter().find_map(
            |(name, usual, most)| {
                let annotation = self.get(name)?;
                let code = self.number(&format!("{name}-code")).filter(|code| (300..=most).contains(code));
                Some((annotation, code.map_or(usual, |code| code as u16)))
            },
        )
    }
}

/// A text with nginx's variables, without its query. The failure names a variable that is not followed.
pub fn template(text: &str, door: Door, host: &str) -> Result<Template, String> {
    let text = text.split('?').next().unwrap_or_default();
    let mut parts = text.split('$');
    let mut pieces = vec![Piece::Text(parts.next().unwrap_or_default().into())];
    for part in parts {
        let end = match part.bytes().next() {
            Some(b'1'..=b'9') => 1,
            _ => part.find(|it: char| !it.is_ascii_alphanumeric() && it != '_').unwrap_or(part.len()),
        };
        let (name, rest) = part.split_at(end);
        pieces.push(match name {
            "scheme" => Piece::Text(door.scheme().into()),
            "host" | "http_host" | "best_http_host" => Piece::Text(host.into()),
            "request_uri" => Piece::Rest(0),
            "uri" => Piece::Matched,
            "is_args" | "args" | "query_string" => Piece::Text(String::new()),
            _ => Piece::Group(name.parse().map_err(|_| format!("the nginx variable ${name} is not followed"))?),
        });
        pieces.push(Piece::Text(rest.into()));
    }
    Ok(Template::of(pieces))
}
