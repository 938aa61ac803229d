//! Annotations of ingress-nginx that do not fit the paths of their Ingress.

use url::Url;

use crate::{
    diagnostic::{Quoted, Rule},
    model::meta::Meta,
    schema::{Context, Field},
};

const REDIRECTS: [&str; 2] =
    ["nginx.ingress.kubernetes.io/permanent-redirect", "nginx.ingress.kubernetes.io/temporal-redirect"];

pub fn check(ingress: Field<'_>, cx: &mut Context<'_>) {
    let meta = Meta::of(ingress);
    rewrite(ingress, meta.annotation("nginx.ingress.kubernetes.io/rewrite-target"), cx);
    for key in REDIRECTS {
        redirect(ingress, meta.annotation(key), cx);
    }
    let app_root = meta.annotation("nginx.ingress.kubernetes.io/app-root");
    if app_root.str() == Some("/") {
        cx.report(Rule::RedirectLoop, app_root, "this redirects `/` to `/`, so a browser gives up")
            .help("give the path that the application starts at, or remove the annotation");
    }
}

/// Each with its rule's host.
fn paths(ingress: Field<'_>) -> impl Iterator<Item = (Field<'_>, Field<'_>)> {
    let rules = ingress.get("spec").get("rules").items();
    rules.flat_map(|rule| rule.get("http").get("paths").items().map(move |entry| (rule.get("host"), entry.get("path"))))
}

fn rewrite(ingress: Field<'_>, target: Field<'_>, cx: &mut Context<'_>) -> Option<()> {
    let text = target.text()?;
    let named = text.split('$').skip(1).filter_map(|rest| rest.trim_start_matches('{').chars().next()?.to_digit(10));
    // A path that fills one of the groups loses nothing, and paths with different numbers of groups may share a target.
    let (lowest, highest) = (named.clone().min()? as usize, named.max()? as usize);
    let counted = || paths(ingress).filter_map(|(_, path)| Some((path, capture_groups(path.str_or("/")?))));
    let is_ever_filled = counted().any(|(_, count)| count >= highest) || counted().count() < paths(ingress).count();
    let (path, count) = counted().find(|&(_, count)| count < lowest || !is_ever_filled)?;
    let group = if count < lowest { lowest } else { highest };
    let message = format!("the path {} captures no group {group}, so `${group}` is empty", Quoted(path.str_or("/")?));
    cx.report(Rule::MissingCaptureGroup, target, message)
        .label(path, format!("has {count} {}", if count == 1 { "group" } else { "groups" }))
        .help("capture the rest of the path, as `/app(/|$)(.*)` does for `/$2`");
    Some(())
}

fn capture_groups(pattern: &str) -> usize {
    let (mut count, mut is_in_class, mut rest) = (0, false, pattern.chars());
    while let Some(character) = rest.next() {
        match character {
            '\\' => _ = rest.next(),
            '[' | ']' => is_in_class = character == '[',
            '(' if !is_in_class => {
                let after = rest.as_str();
                let is_named =
                    after.starts_with("?P<") || after.starts_with("?<") && !after[2..].starts_with(['=', '!']);
                count += usize::from(is_named || !after.starts_with('?'));
            }
            _ => {}
        }
    }
    count
}

/// The redirect holds for both schemes, so a change of scheme does not end it.
fn redirect(ingress: Field<'_>, target: Field<'_>, cx: &mut Context<'_>) -> Option<()> {
    let text = target.text()?;
    let stem = text.strip_suffix("$request_uri");
    let url = Url::parse(stem.unwrap_or(text)).ok().filter(|url| url.port().is_none())?;
    // Another Ingress may serve a longer path of the host.
    let keeps_path = stem.is_some() && url.path() == "/";
    let (host, _) = paths(ingress).find(|(host, path)| {
        host.text().is_some_and(|host| Some(host) == url.host_str() || url.host_str() == Some("$host"))
            && (keeps_path || path.str_or("/") == Some(url.path()))
    })?;
    cx.report(
        Rule::RedirectLoop,
        target,
        "this redirects to a host and path of the same Ingress, so a browser gives up",
    )
    .label(host, "its requests are redirected again")
    .help("serve the target from another Ingress; for HTTPS alone, use `force-ssl-redirect`");
    Some(())
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_capturing_brackets_count() {
        for (pattern, count) in [("/a(/|$)(.*)", 2), (r"/a\(b\)", 0), ("/(?:a|b)/(?<id>[(]+)", 1), ("/(?<!a)(", 1)] {
            assert_eq!(super::capture_groups(pattern), count, "{pattern}");
        }
    }
}
