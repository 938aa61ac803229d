//! The ready-made policies in `rules/packs/`.

use crate::catalog::embedded;

pub struct Pack {
    pub name: &'static str,
    /// Policies and their bindings, after a comment whose first line sums them up.
    pub text: &'static str,
    /// Never empty: `build.rs` makes this list, and refuses a pack with no policy.
    policies: &'static [(&'static str, &'static str)],
    /// The pack that this one adds to.
    base: Option<&'static str>,
}

macro_rules! pack {
    ($name:literal, $base:expr) => {
        Pack {
            name: $name,
            text: embedded!("rules/packs/", $name, ".yaml"),
            policies: include!(concat!(env!("OUT_DIR"), "/rules/packs/", $name, ".yaml.rs")),
            base: $base,
        }
    };
}

pub static ALL: [Pack; 4] = [
    pack!("network", None),
    pack!("pod-security-baseline", None),
    pack!("pod-security-restricted", Some("pod-security-baseline")),
    pack!("reliability", None),
];

impl Pack {
    pub fn named(name: &str) -> Option<&'static Pack> {
        ALL.iter().find(|pack| pack.name == name)
    }

    pub fn summary(&self) -> &'static str {
        self.text.lines().next().unwrap_or_default().trim_start_matches("# ")
    }

    /// This pack, after the one that it adds to.
    pub fn parts(&'static self) -> impl Iterator<Item = &'static Pack> {
        self.base.and_then(Pack::named).into_iter().chain([self])
    }

    /// What `kubectl apply` takes.
    pub fn export(&'static self) -> String {
        self.parts().map(|part| part.text).collect::<Vec<_>>().join("---\n")
    }

    /// The name of each policy, and the comment above it.
    pub fn policies(&'static self) -> impl Iterator<Item = (&'static str, &'static str)> {
        self.parts().flat_map(|part| part.policies).copied()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::yaml;

    #[test]
    fn the_listed_policies_are_those_in_the_text() {
        for pack in &ALL {
            let documents: Vec<_> = yaml::documents(pack.text).map(Result::unwrap).collect();
            let policies = documents.iter().filter(|it| it.root().get_str("kind") == Some("ValidatingAdmissionPolicy"));
            let names: Vec<_> = policies.filter_map(|it| it.root().get("metadata")?.get_str("name")).collect();
            assert_eq!(names, pack.policies.iter().map(|(name, _)| *name).collect::<Vec<_>>());
            assert!(pack.policies.iter().all(|(_, about)| about.ends_with('.')), "{}", pack.name);
        }
    }
}
