//! Works out what sort of text stands at a place of a document, allowing for slips.

use super::{
    entry::Entry,
    names::{Naming, is_near, is_reference, means_secret, naming},
    outline::{FileRole, Form},
    shapes::holds_credential,
};

/// What sort of text an item holds. It follows from the zone of its parent, its key, and for a map its entries.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Zone {
    /// Fields whose names tell which are harmless.
    Manifest,
    /// Labels, selectors and the like, which are all harmless.
    Labels,
    /// The rules of a network policy, which are all harmless, expressions too.
    Policy,
    /// Keys that the user chose, which tell nothing.
    Free,
    /// A collection that is named like a credential.
    Named,
    /// An `env` entry or a patch operation whose `value` may be a credential.
    Pair,
    Secret,
    SecretMetadata,
    /// The labels or annotations of a Secret.
    SecretNotes,
    Generators,
    Generator,
    /// The files that a generator reads.
    Paths,
    /// A scalar beside secret text, such as a Secret's name.
    Header,
    /// A secret, or a map of them.
    Sealed,
    /// Inside what should have been one secret, so that its keys are secret too.
    Buried,
}

/// The fields of a Secret that are not its data. Any other may be, misspelt or misplaced.
pub(super) fn is_secret_header(key: &str) -> bool {
    matches!(key, "apiVersion" | "kind" | "type" | "immutable")
}

impl Entry<'_> {
    pub(super) fn zone_in(self, outer: Zone) -> Zone {
        let (key, is_scalar) = (self.key(), self.is_scalar());
        match (outer, key) {
            (Zone::Sealed | Zone::Buried, _) => Zone::Buried,
            (Zone::Secret, "metadata") if !is_scalar => Zone::SecretMetadata,
            (Zone::Secret, _) if is_scalar && is_secret_header(key) => Zone::Header,
            (Zone::SecretMetadata, "labels" | "annotations") if !is_scalar => Zone::SecretNotes,
            (Zone::SecretMetadata, "finalizers" | "ownerReferences") => Zone::Free,
            (Zone::SecretMetadata, "name" | "generateName" | "namespace" | "creationTimestamp") if is_scalar => {
                Zone::Header
            }
            (Zone::SecretNotes, _) if is_scalar && !self.value().contains("ata\"") => self.zone_by_key(outer),
            (Zone::Generators, _) if self.form() == Form::Map => Zone::Generator,
            (Zone::Generator, "name" | "namespace" | "type" | "behavior") if is_scalar => Zone::Header,
            (Zone::Generator, "files" | "envs") if !is_scalar => Zone::Paths,
            (Zone::Generator, "options") => Zone::Free,
            (Zone::Generator, "env") | (Zone::Paths, "") if is_scalar && is_path(self.value()) => Zone::Header,
            (Zone::Pair, "name" | "key" | "op" | "path" | "from" | "operator" | "effect" | "type") if is_scalar => {
                Zone::Header
            }
            (Zone::Pair, "valueFrom") if !is_scalar => Zone::Manifest,
            (Zone::Named, _) if is_scalar && self.refers() => Zone::Free,
            (Zone::Named, _) => Zone::Named,
            (Zone::Manifest | Zone::Labels | Zone::Policy | Zone::Free, _) => self.zone_by_key(outer),
            _ => Zone::Sealed,
        }
    }

    /// Whether a scalar below a name like `secret` only says where the secret is.
    fn refers(self) -> bool {
        is_reference(self.key()) || self.key() == "key" && self.sibling("name").or(self.sibling("path")).is_some()
    }

    fn zone_by_key(self, outer: Zone) -> Zone {
        let key = self.key();
        if key.is_empty() {
            return if self.is_secret_item() { Zone::Buried } else { outer };
        }
        // The keys of a schema's `properties` name fields, and hold their descriptions.
        if self.form() == Form::Map && self.parent_key() == "properties" && self.get("type").is_some() {
            return outer;
        }
        if is_near(key, "secretGenerator") {
            return if self.form() == Form::Map { Zone::Generator } else { Zone::Generators };
        }
        let generator = || self.parent().map_or("", Entry::parent_key);
        if is_near(key, "stringData")
            || is_near(key, "literals") && generator() != "configMapGenerator"
            || key.ends_with("last-applied-configuration")
            || key == "fn::secret"
        {
            return Zone::Sealed;
        }
        if is_near(key, "data") {
            return self.zone_of_data(outer);
        }
        match naming(key) {
            _ if self.is_scalar() && matches!(self.value(), "true" | "false") => {}
            Naming::Credential | Naming::Doubtful if self.is_scalar() => return Zone::Sealed,
            Naming::Credential => return Zone::Named,
            _ if key == "key" && outer == Zone::Free && self.is_scalar() && !self.refers() => {
                return if self.sibling("operator").is_some() { outer } else { Zone::Sealed };
            }
            _ => {}
        }
        let is_kustomization = self.outline.role == FileRole::Kustomization;
        match (outer, key) {
            (Zone::Manifest, "labels" | "matchLabels" | "matchExpressions" | "selector" | "nodeSelector") => {
                Zone::Labels
            }
            (Zone::Manifest, "except" | "policyTypes") => Zone::Labels,
            (Zone::Manifest, "resources" | "components") if is_kustomization && self.form() == Form::List => {
                Zone::Labels
            }
            (Zone::Manifest, "spec") if self.sibling("kind").is_some_and(|it| it.ends_with("NetworkPolicy")) => {
                Zone::Policy
            }
            (Zone::Manifest, "annotations" | "binaryData" | "values" | "valuesObject" | "parameters" | "config") => {
                Zone::Free
            }
            (Zone::Manifest, "substitute" | "options" | "volumeAttributes") | (Zone::Policy, "http") => Zone::Free,
            // Labels do not nest, so what does has slipped there.
            (Zone::Labels, _) if self.form() == Form::Map && key != "matchLabels" => Zone::Free,
            _ => outer,
        }
    }

    /// For a root, or an item of a list.
    fn is_secret_item(self) -> bool {
        let is_flag = |flag: &str| flag.starts_with('-') && !flag.contains('=') && naming(flag) != Naming::Plain;
        // A stray `---` cuts a value off from its key.
        let is_stray = self.is_root() || self.parent().is_some_and(Entry::is_root);
        self.is_scalar() && (is_stray || self.parent_key() == "env" && !self.value().contains('='))
            || self.previous().is_some_and(|previous| is_flag(previous.value()))
    }

    /// For `data` in what is not known as a Secret, though a slip in its kind may be why.
    fn zone_of_data(self, outer: Zone) -> Zone {
        let Some(object) = self.parent() else { return Zone::Sealed };
        let list_kind = || object.parent().and_then(|items| items.sibling("kind"));
        let kind = self.sibling("kind").or_else(|| object.sibling("type")).or_else(list_kind);
        let api_version = self.sibling("apiVersion");
        if kind.is_some_and(|kind| kind.contains("ConfigMap") || api_version.is_some_and(|it| it.contains('/'))) {
            Zone::Free
        } else if kind.or(api_version).or(self.sibling("metadata")).is_some() {
            Zone::Sealed
        } else if outer == Zone::Free || object.is_root() {
            Zone::Named
        } else {
            Zone::Free
        }
    }

    pub(super) fn zone_of_map(self, zone: Zone) -> Zone {
        let (mut has_kind, mut says_secret, mut has_body, mut has_value) = (false, false, false, false);
        for child in self.children() {
            let key = child.key();
            if is_near(key, "kind") {
                has_kind = true;
                says_secret |= means_secret(child.value());
            }
            has_body |= matches!(key, "metadata" | "data" | "stringData");
            has_value |= child.form() != Form::List && is_near(key, "value");
        }
        let resource_type =
            || self.sibling("type").filter(|_| matches!(self.key(), "properties" | "inputs" | "outputs"));
        let is_listed =
            || self.parent().is_some_and(|list| list.key() == "items" && list.sibling("kind") == Some("SecretList"));
        if says_secret && (has_body || self.is_root())
            || self.key().len() > 5 && resource_type().is_some_and(|it| it.contains("v1:Secret"))
            || is_listed()
            || self.patches_a_secret()
        {
            Zone::Secret
        } else if (has_value || self.parent_key() == "env") && self.is_secret_pair(has_value) {
            Zone::Pair
        } else if zone == Zone::Free
            && self.outline.role != FileRole::Values
            && (has_kind && self.get("metadata").or(self.get("apiVersion")).is_some()
                || resource_type().is_some_and(|it| it.starts_with("kubernetes:")))
        {
            Zone::Manifest
        } else {
            zone
        }
    }

    fn patches_a_secret(self) -> bool {
        let target = || self.parent().filter(|it| it.form() == Form::Inline)?.parent()?.get("target")?.get("kind");
        target().is_some_and(|kind| means_secret(kind.value()))
    }

    fn is_secret_pair(self, has_value: bool) -> bool {
        let is_operation =
            self.get("op").is_some() || self.get("path").is_some() && self.parent().is_some_and(Entry::is_root);
        if is_operation {
            return self.get("path").is_none_or(|path| may_lead_to_a_secret(path.value()));
        }
        let is_credential = |name: &str| naming(name) != Naming::Plain || name.eq_ignore_ascii_case("key");
        let mut names = self.children().filter(|child| child.is_scalar() && !is_near(child.key(), "value"));
        // An entry that has lost its name may have had any.
        let is_nameless =
            has_value && self.parent_key() == "env" && self.get("name").is_none_or(|it| it.value().is_empty());
        // The `value` of an operation that has slipped out of its patch.
        let is_strayed = has_value && self.get("patch").is_some();
        is_nameless || is_strayed || names.any(|name| is_credential(name.value()) || holds_credential(name.value()))
    }
}

/// A literal that has slipped among a generator's files is none.
fn is_path(entry: &str) -> bool {
    let Some((_, path)) = entry.split_once('=') else { return true };
    path.rsplit_once('.')
        .is_some_and(|(_, end)| (2..=4).contains(&end.len()) && end.bytes().all(|it| it.is_ascii_lowercase()))
}

/// For the `path` of a JSON patch, which does not say what kind it is for, nor which variable it sets.
fn may_lead_to_a_secret(pointer: &str) -> bool {
    let mut steps = pointer.trim_start_matches('/').split('/');
    let (first, last) = (steps.next().unwrap_or_default(), steps.next_back().unwrap_or_default());
    !(matches!(first, "spec" | "metadata" | "rules" | "subjects" | "roleRef" | "webhooks") || is_secret_header(first))
        || naming(last) != Naming::Plain
        || last == "value" && pointer.contains("/env/")
        || last != "-" && pointer.contains("/args/")
}
