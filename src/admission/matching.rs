//! Which objects a policy or a binding applies to.

use super::request::Subject;
use crate::{index::Selector, schema::Field};

/// `matchConstraints` or `matchResources`.
#[derive(Default)]
pub struct Match {
    /// With none, everything matches.
    rules: Vec<ResourceRule>,
    excluded: Vec<ResourceRule>,
    is_exact: bool,
    pub namespace_selector: Selector,
    pub object_selector: Selector,
}

struct ResourceRule {
    on_create: bool,
    on_update: bool,
    groups: Vec<String>,
    versions: Vec<String>,
    /// Without the subresources, on which no manifest acts.
    resources: Vec<String>,
    names: Vec<String>,
    is_namespaced: Option<bool>,
}

impl Match {
    pub fn read(field: Field<'_>) -> Match {
        let rules = |name| field.get(name).items().map(ResourceRule::read).collect();
        Match {
            rules: rules("resourceRules"),
            excluded: rules("excludeResourceRules"),
            is_exact: field.get("matchPolicy").str() == Some("Exact"),
            namespace_selector: Selector::of(field.get("namespaceSelector")),
            object_selector: Selector::of(field.get("objectSelector")),
        }
    }

    pub fn covers_updates(&self) -> bool {
        self.rules.iter().any(|rule| rule.on_update)
    }

    /// The version in which the rules want to see the object, if they apply to it. The selectors are left aside.
    pub fn version_for<'a>(&self, subject: &Subject<'a>) -> Option<&'a str> {
        let matching = |rules: &[ResourceRule], is_excluding| {
            let rules = rules.iter().filter(|rule| rule.covers(subject, is_excluding));
            let wanted = |version: &&str| rules.clone().any(|rule| lists(&rule.versions, version));
            let equivalent =
                || rules.clone().next().filter(|_| !self.is_exact).and_then(|_| subject.versions().find(wanted));
            Some(subject.version).filter(wanted).or_else(equivalent)
        };
        match matching(&self.excluded, true) {
            Some(_) => None,
            None if self.rules.is_empty() => Some(subject.version),
            None => matching(&self.rules, false),
        }
    }
}

fn lists(list: &[String], wanted: &str) -> bool {
    list.iter().any(|item| item == wanted || item == "*")
}

impl ResourceRule {
    fn read(rule: Field<'_>) -> ResourceRule {
        let texts = |name| rule.get(name).items().filter_map(Field::str).map(String::from).collect::<Vec<_>>();
        let whole = |resource: String| resource.strip_suffix("/*").map(String::from).unwrap_or(resource);
        let scope = rule.get("scope").text().filter(|scope| *scope != "*");
        ResourceRule {
            on_create: lists(&texts("operations"), "CREATE"),
            on_update: lists(&texts("operations"), "UPDATE"),
            groups: texts("apiGroups"),
            versions: texts("apiVersions"),
            resources: texts("resources").into_iter().map(whole).collect(),
            names: texts("resourceNames"),
            is_namespaced: scope.map(|scope| scope == "Namespaced"),
        }
    }

    /// A name that is a placeholder gets the benefit of the doubt.
    fn covers(&self, subject: &Subject<'_>, is_excluding: bool) -> bool {
        let is_named = || subject.name().map_or(is_excluding, |name| self.names.iter().any(|listed| listed == name));
        (if subject.old.is_some() { self.on_update } else { self.on_create })
            && lists(&self.groups, subject.group)
            && lists(&self.resources, &subject.resource)
            && self.is_namespaced.is_none_or(|wanted| wanted == subject.is_namespaced)
            && (self.names.is_empty() || is_named())
    }
}
