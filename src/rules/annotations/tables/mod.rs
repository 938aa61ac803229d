//! The annotations that popular controllers read. To add one, add its name to a row of its controller.

mod aws;
mod delivery;
mod network;
mod nginx;

use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{slips, value::Value};

pub struct Controller {
    /// Starts a sentence.
    pub name: &'static str,
    /// The first is the one to suggest.
    pub prefixes: &'static [&'static str],
    /// No supported release reads these.
    pub former_prefixes: &'static [&'static str],
    /// Other controllers read these, so they are wrong only on an Ingress whose class holds `class`.
    pub partial_prefixes: &'static [&'static str],
    pub class: &'static str,
    /// The common start of its names, if it shares its prefix with others.
    stem: &'static str,
    ignores_case: bool,
    keys: &'static [Keys],
    /// Names that people take from elsewhere, each with this controller's own.
    confusions: &'static [(&'static str, &'static str)],
}

/// Keys that have one type and are read in one place.
pub struct Keys {
    pub reader: Reader,
    pub value: Value,
    /// With spaces between them. One that ends in `*` takes any ending.
    names: &'static str,
}

/// Where a controller looks for a key.
#[derive(Clone, Copy)]
pub enum Reader {
    Anywhere,
    /// On any object, but not on a pod template.
    Objects,
    /// `Pod` includes pod templates.
    Kinds(&'static [&'static str]),
    /// Among the labels.
    Labels,
}

const INGRESS: Reader = Reader::Kinds(&["Ingress"]);
const SERVICE: Reader = Reader::Kinds(&["Service"]);

const fn keys(reader: Reader, value: Value, names: &'static str) -> Keys {
    Keys { reader, value, names }
}

const fn controller(name: &'static str, prefixes: &'static [&'static str], keys: &'static [Keys]) -> Controller {
    Controller {
        name,
        prefixes,
        former_prefixes: &[],
        partial_prefixes: &[],
        class: "",
        stem: "",
        ignores_case: false,
        keys,
        confusions: &[],
    }
}

static CONTROLLERS: [&Controller; 16] = [
    &nginx::INGRESS_NGINX,
    &aws::INGRESSES,
    &aws::SERVICES,
    &network::TRAEFIK,
    &network::CERT_MANAGER,
    &network::ACME,
    &network::EXTERNAL_DNS,
    &network::KUBERNETES,
    &network::DEFAULT_INGRESS_CLASS,
    &delivery::ARGO_CD,
    &delivery::FLUX,
    &delivery::FLUX_HELM,
    &delivery::HELM,
    &delivery::DEFAULT_STORAGE_CLASS,
    &delivery::POD_SECURITY,
    &delivery::SERVICE_ACCOUNT_ROLES,
];

type Owners = SmallVec<[(&'static Controller, &'static Keys); 1]>;

/// By the name without its stem.
static BY_NAME: LazyLock<FxHashMap<&str, Owners>> = LazyLock::new(|| {
    let mut by_name = FxHashMap::<_, Owners>::with_capacity_and_hasher(448, Default::default());
    for controller in CONTROLLERS {
        controller.names().for_each(|(name, keys)| by_name.entry(name).or_default().push((controller, keys)));
    }
    by_name
});

impl Controller {
    pub fn with_prefix(prefix: &str) -> Option<&'static Controller> {
        CONTROLLERS.into_iter().find(|controller| controller.prefixes.contains(&prefix))
    }

    /// Those that have a key with just this name.
    pub fn having(name: &str) -> impl Iterator<Item = &'static Controller> {
        let (stem, rest) = name.strip_prefix(aws::SERVICES.stem).map_or(("", name), |rest| (aws::SERVICES.stem, rest));
        BY_NAME.get(rest).into_iter().flatten().map(|(owner, _)| *owner).filter(move |owner| owner.stem == stem)
    }

    fn names(&'static self) -> impl Iterator<Item = (&'static str, &'static Keys)> {
        self.keys.iter().flat_map(|keys| keys.names.split_ascii_whitespace().map(move |name| (name, keys)))
    }

    pub fn keys_with(&'static self, name: &str) -> Option<&'static Keys> {
        let name = name.strip_prefix(self.stem)?;
        let listed = BY_NAME.get(name).into_iter().flatten().find(|(owner, _)| std::ptr::eq(*owner, self));
        let covers = |own: &str| match own.strip_suffix('*') {
            Some(start) => name.starts_with(start),
            None => self.ignores_case && own.eq_ignore_ascii_case(name),
        };
        listed.map(|(_, keys)| *keys).or_else(|| self.names().find(|(own, _)| covers(own)).map(|(_, keys)| keys))
    }

    /// The name that an unknown one just misses.
    pub fn meant_by(&'static self, name: &str) -> Option<String> {
        if let Some((_, own)) = self.confusions.iter().find(|(other, _)| *other == name) {
            return Some((*own).into());
        }
        // A slip may be in the stem too, but the stem's length must not make two short names alike.
        let meant = |own: &str| match name.strip_prefix(self.stem) {
            Some(rest) => Some((slips::key_distance(rest, own)?, format!("{}{own}", self.stem))),
            None => Some((slips::key_distance(name.strip_suffix(own)?, self.stem)?, format!("{}{own}", self.stem))),
        };
        self.names().filter(|(own, _)| !own.ends_with('*')).filter_map(|(own, _)| meant(own)).min().map(|it| it.1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_controller_has_a_name_twice_and_each_confusion_leads_to_one() {
        for controller in CONTROLLERS {
            for (name, keys) in controller.names().filter(|(name, _)| !name.ends_with('*')) {
                let found = controller.keys_with(&format!("{}{name}", controller.stem));
                assert!(found.is_some_and(|found| std::ptr::eq(found, keys)), "{name}");
            }
            for (other, own) in controller.confusions {
                assert!(controller.keys_with(other).is_none() && controller.keys_with(own).is_some(), "{other}");
            }
        }
    }
}
