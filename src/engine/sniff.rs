//! Tells from a document's bytes that it need not be parsed, when its file is read only for the sake of others.

use std::sync::LazyLock;

use memchr::memmem::Finder;

use super::text::Depth;
use crate::index;

static KIND: LazyLock<Finder<'static>> = LazyLock::new(|| Finder::new("kind:"));
static API_VERSION: LazyLock<Finder<'static>> = LazyLock::new(|| Finder::new("apiVersion:"));
static API_VERSION_WORD: LazyLock<Finder<'static>> = LazyLock::new(|| Finder::new("apiVersion"));

pub const CRD: &str = "CustomResourceDefinition";

/// Whether a text may hold a manifest or a Pulumi resource.
pub fn has_header(text: &str) -> bool {
    API_VERSION_WORD.find(text.as_bytes()).is_some() || text.contains("kubernetes:")
}

/// True when in doubt. A CRD is not parsed either: `define` gets each kind that it may define.
pub fn is_needed(document: &str, depth: Depth, define: impl FnMut(&str)) -> bool {
    let outermost = |key| values(document, key).find(|&(is_outermost, _)| is_outermost).map(|(_, value)| value);
    match outermost(&API_VERSION).zip(outermost(&KIND)) {
        Some((_, CRD)) if !document.contains("{{-") => {
            values(document, &KIND).filter(|(is_outermost, _)| !is_outermost).map(|(_, kind)| kind).for_each(define);
            false
        }
        Some((api_version, kind)) if !kind.ends_with("List") => {
            depth == Depth::Context
                && index::matters_to_others(api_version.split_once('/').map_or("", |(group, _)| group), kind)
        }
        _ if depth == Depth::Definitions => document.contains(CRD),
        _ => document.contains("kind") || document.contains("kubernetes:"),
    }
}

/// The simple values that follow a key, each with whether the key starts its line.
fn values<'d>(document: &'d str, key: &'static Finder<'static>) -> impl Iterator<Item = (bool, &'d str)> {
    key.find_iter(document.as_bytes()).filter_map(|at| {
        let rest = document[at + key.needle().len()..].trim_start_matches([' ', '"', '\'']);
        let length = rest.bytes().take_while(|byte| byte.is_ascii_alphanumeric() || b"./-".contains(byte)).count();
        (length > 0).then(|| (at == 0 || document.as_bytes()[at - 1] == b'\n', &rest[..length]))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_plain_header_of_a_kind_that_does_not_matter_is_passed_over() {
        let needed = |document| is_needed(document, Depth::Context, |_| {});
        assert!(!needed(
            "roleRef:\n  kind: Service\napiVersion: rbac.authorization.k8s.io/v1\nkind: 'RoleBinding'\r\n"
        ));
        assert!(!needed("name: ci\non: push\n"));
        assert!(needed("apiVersion: v1\nkind: Service\n"));
        assert!(needed("apiVersion: v1\nkind: List\n"));
        assert!(needed("apiVersion: v1\nkind: &k Service\n"));
        assert!(needed(r#"{"apiVersion": "v1", "kind": "Service"}"#));
    }

    #[test]
    fn a_crd_gives_its_kind_unparsed() {
        let mut kinds = Vec::new();
        let crd =
            "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nspec:\n  names: {kind: Widget}\n";
        assert!(!is_needed(crd, Depth::Definitions, |kind| kinds.push(kind.to_owned())));
        assert_eq!(kinds, ["Widget"]);
    }
}
