//! Gets what a repository pins. This is the only code that uses the network, and it runs nothing that it gets.

mod content;
mod git;
mod helm;
mod http;
mod program;

use std::{io, path::Path};

use content::{Content, Download};

use crate::project::remote::{Locked, Pin, without_credentials};

/// Whether the cache has just what the lock says.
pub fn is_cached(locked: &Locked, cache: &Path) -> bool {
    Content::of_folder(&cache.join(locked.sha256.to_string())).is_ok_and(|content| content.digest() == locked.sha256)
}

/// Puts it into the cache. With `locked`, it gets the same commit or version again, and takes no other content.
/// The error is the reason, with no credential in it.
pub fn fetch(pin: &Pin, locked: Option<&Locked>, cache: &Path) -> Result<Locked, String> {
    let resolved = locked.map(|it| &*it.resolved).filter(|it| !it.is_empty());
    let download = match pin {
        Pin::Git { url, revision } => git::download(url, revision, resolved),
        Pin::Chart { repository, name, version } => helm::download(repository, name, resolved.unwrap_or(version)),
        Pin::File { url } => http::download(url),
    };
    let Download { resolved, content } = download.map_err(|error| scrubbed(&error, pin.address()))?;
    let sha256 = content.digest();
    if locked.is_some_and(|locked| locked.sha256 != sha256) {
        return Err("its content is not what the lock file has; if that is meant, pass --update".into());
    }
    content.store(cache, &sha256).map_err(|error| format!("cannot write to {}: {error}", cache.display()))?;
    Ok(Locked { resolved, sha256 })
}

/// Programs repeat addresses in their messages, also those that a redirect or the user's own settings gave them.
fn scrubbed(error: &io::Error, address: &str) -> String {
    let (rest, query) = address.split_once('?').unwrap_or((address, ""));
    let user = rest.split_once("://").map_or(rest, |(_, rest)| rest).rsplit_once('@').map_or("", |(user, _)| user);
    let secrets = user.split(':').chain(query.split(['&', '='])).filter(|it| it.len() > 3);
    let message = error.to_string();
    let words = message
        .split_whitespace()
        .map(|word| if word.contains("://") { without_credentials(word) } else { word.into() });
    secrets.fold(words.collect::<Vec<_>>().join(" "), |text, secret| text.replace(secret, "…"))
}
