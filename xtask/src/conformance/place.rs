//! The places in a manifest.

use serde_json::Value;

#[derive(Clone, Default)]
pub struct Place {
    /// A JSON pointer to the map or list that holds the value.
    parent: String,
    /// The key or the index.
    step: String,
    /// As the server writes it: `spec.ports[0].name`.
    pub path: String,
    /// The name of the field; for an item, that of its list with `[]`.
    pub role: String,
}

/// All but the root, its `apiVersion` and its `kind`, in the order of the document.
pub fn all(manifest: &Value) -> Vec<Place> {
    let mut places = Vec::new();
    collect(manifest, &Place::default(), "", &mut places);
    places.retain(|place| place.path != "apiVersion" && place.path != "kind");
    places
}

fn collect(value: &Value, at: &Place, pointer: &str, places: &mut Vec<Place>) {
    let entries = value.as_object().into_iter().flatten().map(|(key, child)| {
        let dot = if at.path.is_empty() { "" } else { "." };
        (key.clone(), format!("{}{dot}{key}", at.path), key.clone(), child)
    });
    let items = value.as_array().into_iter().flatten().enumerate();
    let items = items.map(|(n, child)| (n.to_string(), format!("{}[{n}]", at.path), format!("{}[]", at.role), child));
    for (step, path, role, child) in entries.chain(items) {
        let place = Place { parent: pointer.into(), step, path, role };
        places.push(place.clone());
        collect(child, &place, &place.pointer(), places);
    }
}

/// Removes the values with these paths. True if there were any.
pub fn remove_named(manifest: &mut Value, paths: &[String]) -> bool {
    let named: Vec<Place> = all(manifest).into_iter().filter(|place| paths.contains(&place.path)).collect();
    // From the end, so that no index shifts.
    named.iter().rev().filter_map(|place| place.remove(manifest)).count() > 0
}

impl Place {
    pub fn pointer(&self) -> String {
        format!("{}/{}", self.parent, self.step.replace('~', "~0").replace('/', "~1"))
    }

    pub fn holder<'m>(&self, manifest: &'m mut Value) -> Option<&'m mut Value> {
        manifest.pointer_mut(&self.parent)
    }

    pub fn remove(&self, manifest: &mut Value) -> Option<Value> {
        match self.holder(manifest)? {
            Value::Array(items) => Some(items.remove(self.step.parse().ok()?)),
            other => other.as_object_mut()?.remove(&self.step),
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn removes_by_the_paths_that_the_server_writes() {
        let mut manifest = json!({"kind": "Pod", "spec": {"list": [1, 2, 3], "a/b": {"c": 1}}});
        let paths = ["spec.list[0]", "spec.list[2]", "spec.a/b.c", "kind"].map(String::from);
        assert!(remove_named(&mut manifest, &paths));
        assert_eq!(manifest, json!({"kind": "Pod", "spec": {"list": [2], "a/b": {}}}));
        assert!(!remove_named(&mut manifest, &["spec.other".into()]));
    }
}
