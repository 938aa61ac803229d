//! Decides from where a key or a value stands whether it may be shown.

use super::{
    Verdict,
    entry::Entry,
    names::{Naming, is_familiar, is_made_of_words, naming},
    outline::{FileRole, Form},
    shapes::holds_credential,
    zone::Zone,
};

#[derive(Clone, Copy, Debug)]
pub(super) struct Judgement {
    zone: Zone,
    pub key: Verdict,
    pub value: Verdict,
}

impl Judgement {
    pub fn of_unparsed(value: Verdict) -> Judgement {
        Judgement { zone: Zone::Sealed, key: Verdict::Harmless, value }
    }

    /// Whether the item is a secret, or holds nothing else.
    pub fn is_sealed(self) -> bool {
        self.value == Verdict::Secret || matches!(self.zone, Zone::Sealed | Zone::Buried)
    }
}

/// The fields of a manifest whose values say how it is put together, and are never credentials.
pub(super) fn is_harmless_field(key: &str) -> bool {
    matches!(key, "apiVersion" | "apiGroup" | "group" | "kind" | "type" | "name" | "generateName" | "namespace")
        || matches!(key, "secretName" | "serviceName" | "serviceAccountName" | "claimName" | "ingressClassName")
        || matches!(key, "port" | "targetPort" | "containerPort" | "nodePort" | "endPort" | "number" | "protocol")
        || matches!(key, "cidr" | "operator" | "op" | "pathType" | "mountPath" | "replicas" | "cpu" | "memory")
}

/// One short word, as names, ports and addresses are.
pub(super) fn is_simple(value: &str) -> bool {
    value.len() <= 128 && value.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_./:*".contains(&byte))
}

impl Entry<'_> {
    pub fn judgement(self) -> Judgement {
        *self.item().judgement.get_or_init(|| {
            let outer = match self.parent() {
                Some(parent) => parent.judgement().zone,
                None if self.outline.role == FileRole::Kustomization => Zone::Manifest,
                None => Zone::Free,
            };
            let key = self.judge_key(outer);
            let zone = match if key == Verdict::Secret { Zone::Buried } else { self.zone_in(outer) } {
                zone @ (Zone::Manifest | Zone::Free | Zone::Named) if self.form() == Form::Map => {
                    self.zone_of_map(zone)
                }
                zone => zone,
            };
            Judgement { zone, key, value: self.judge_value(zone) }
        })
    }

    fn judge_key(self, outer: Zone) -> Verdict {
        let key = self.key();
        let is_safe = match outer {
            _ if key.is_empty() || key == "<<" => true,
            Zone::Buried => false,
            Zone::Sealed if self.outline.role == FileRole::Rendered => is_familiar(key),
            Zone::Sealed | Zone::Named | Zone::Pair | Zone::Secret | Zone::SecretMetadata | Zone::Generator => {
                // A secret that a slip has turned into a key has no value.
                let has_value = !self.is_scalar() || !self.item().value.is_empty();
                is_familiar(key) || has_value && is_made_of_words(key)
            }
            // A comma cuts an unquoted password in `{…}` into a value and keys.
            _ if !self.has_colon() => {
                let is_cut = |it: Entry<'_>| !it.has_colon() || naming(it.key()) != Naming::Plain;
                return if holds_credential(key) || self.previous().is_some_and(is_cut) {
                    Verdict::Secret
                } else {
                    Verdict::Ordinary
                };
            }
            Zone::Free if self.is_in_stray_text() => {
                key.contains("{{") || is_made_of_words(key.trim_start_matches('$'))
            }
            // An argument that holds `: ` is read as a map.
            _ if matches!(self.parent().map_or("", Entry::parent_key), "args" | "command") => {
                key.split(' ').all(|word| is_made_of_words(word) && naming(word) == Naming::Plain)
            }
            _ => true,
        };
        match key {
            _ if !is_safe || holds_credential(key) => Verdict::Secret,
            _ if key == "<<" || key.contains("{{") || is_simple(key.trim_start_matches('$')) => Verdict::Harmless,
            _ => Verdict::Ordinary,
        }
    }

    /// At the top of a document that is no manifest, as is what a stray `---` has cut off from a Secret.
    fn is_in_stray_text(self) -> bool {
        let is_at_top =
            |map: Entry<'_>| map.is_root() || map.key().is_empty() && map.parent().is_some_and(Entry::is_root);
        self.outline.role != FileRole::Values && self.parent().is_some_and(is_at_top)
    }

    fn has_colon(self) -> bool {
        self.text.get(self.item().key.end as usize..).is_some_and(|rest| rest.trim_start().starts_with(':'))
    }

    fn judge_value(self, zone: Zone) -> Verdict {
        let value = self.value();
        if self.item().value.is_empty() {
            return Verdict::Harmless;
        }
        let is_one_line = !value.contains(['\n', '\r']);
        let is_harmless = match zone {
            // A slip may have joined the lines below to it.
            Zone::Header | Zone::SecretNotes if !is_one_line => return Verdict::Secret,
            Zone::Manifest | Zone::Header => {
                matches!(value, "true" | "false" | "") || is_harmless_field(self.key()) && is_simple(value)
            }
            Zone::Labels => is_simple(value),
            Zone::Policy => is_one_line,
            Zone::Free => self.key() == "apiVersion" && is_simple(value),
            Zone::SecretNotes => false,
            _ => return Verdict::Secret,
        };
        if holds_credential(value) || self.form() == Form::Folded && may_patch_a_secret(value) {
            Verdict::Secret
        } else if is_harmless {
            Verdict::Harmless
        } else {
            Verdict::Ordinary
        }
    }
}

fn may_patch_a_secret(patch: &str) -> bool {
    let lowered = patch.to_ascii_lowercase().replace("metadata", "");
    ["data", "secret", "env", "literals"].iter().any(|word| lowered.contains(word))
}
