//! Hostnames with wildcards and variables, and a look-up by them.

use rustc_hash::FxHashMap;

/// Stands for a hostname of which nothing is known.
pub const UNKNOWN_HOST: &str = "${?}";

/// How many labels the `*` of a wildcard stands for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Labels {
    One,
    Many,
}

fn has_variable(name: &str) -> bool {
    name.contains("${")
}

/// Whether a name, which may be a wildcard or empty for all, takes a host. `None` if that rests on a variable.
pub fn covers(name: &str, host: &str, labels: Labels) -> Option<bool> {
    if name == UNKNOWN_HOST {
        return None;
    }
    let rest = name.strip_prefix('*').and_then(|suffix| host.strip_suffix(suffix)).filter(|rest| !rest.is_empty());
    if let Some(rest) = rest {
        return Some(labels == Labels::Many || !rest.contains('.'));
    }
    if name.is_empty() || name == host {
        return Some(true);
    }
    (!(has_variable(name) || has_variable(host)) || differ(name, host)).then_some(false)
}

/// Whether two names differ, whatever their variables hold.
fn differ(name: &str, host: &str) -> bool {
    let (mut name, mut host): (Vec<&str>, Vec<&str>) = (name.split('.').collect(), host.split('.').collect());
    while name.last().is_some() && name.last() == host.last() {
        (_, _) = (name.pop(), host.pop());
    }
    let is_open = |label: &str| label == "*" || label.contains(['$', '}']);
    let clash = |(a, b): (&&str, &&str)| (!is_open(a) && !is_open(b)).then(|| a != b);
    name.is_empty()
        || host.is_empty()
        || name.iter().zip(&host).map_while(clash).any(|clashes| clashes)
        || name.iter().rev().zip(host.iter().rev()).map_while(clash).any(|clashes| clashes)
}

/// Greater for the name that takes fewer hosts.
pub fn precision(name: &str) -> (bool, usize) {
    (!name.is_empty() && !name.starts_with('*'), name.len())
}

/// Things by their hostname, which is empty for those that take every host.
pub struct ByHost<'a, T> {
    by_name: FxHashMap<&'a str, Vec<T>>,
    /// The names that hold a variable.
    vague: Vec<&'a str>,
}

impl<T> Default for ByHost<'_, T> {
    fn default() -> Self {
        ByHost { by_name: FxHashMap::default(), vague: Vec::new() }
    }
}

impl<'a, T> ByHost<'a, T> {
    pub fn add(&mut self, name: &'a str, item: T) {
        let items = self.by_name.entry(name).or_default();
        self.vague.extend((items.is_empty() && has_variable(name)).then_some(name));
        items.push(item);
    }

    pub fn names(&self) -> impl Iterator<Item = &'a str> {
        self.by_name.keys().copied()
    }

    pub fn named(&self, name: &str) -> &[T] {
        self.by_name.get(name).map_or(&[], Vec::as_slice)
    }

    /// The names that take a host, the most precise first.
    pub fn taking(&self, host: &str, labels: Labels) -> Vec<&'a str> {
        let dots = host.match_indices('.').take(if labels == Labels::One { 1 } else { usize::MAX });
        let wildcards = dots.map(|(at, _)| format!("*{}", &host[at..]));
        let names = [host.to_owned()].into_iter().chain(wildcards).chain([String::new()]);
        names.filter_map(|name| Some(*self.by_name.get_key_value(&*name)?.0)).filter(|&it| it != UNKNOWN_HOST).collect()
    }

    /// The names that take a host for some values of their variables.
    pub fn perhaps_taking(&self, host: &str, labels: Labels) -> Vec<&'a str> {
        let mut names = if has_variable(host) { self.names().collect() } else { self.vague.clone() };
        names.retain(|name| covers(name, host, labels).is_none());
        names.sort_unstable();
        names
    }
}

/// One host for each way in which a host can relate to the names: each name itself, a host one and two labels below
/// each wildcard, and a stranger.
pub fn samples<'a>(names: impl Iterator<Item = &'a str>) -> Vec<String> {
    let mut names: Vec<&str> = names.filter(|name| !name.is_empty() && *name != UNKNOWN_HOST).collect();
    names.sort_unstable();
    names.dedup();
    let is_used = |label: &str| names.iter().any(|name| name.split('.').any(|own| own == label));
    let labels = ["other".to_owned()].into_iter().chain((2..).map(|number| format!("other{number}")));
    let fresh = labels.take(names.len() * 64 + 1).find(|label| !is_used(label)).unwrap_or_default();
    let (wild, mut hosts): (Vec<String>, Vec<String>) =
        names.iter().map(|&name| name.to_owned()).partition(|name| name.starts_with('*'));
    for name in wild {
        hosts.extend([format!("{fresh}{}", &name[1..]), format!("{fresh}.{fresh}{}", &name[1..])]);
    }
    hosts.push(format!("{fresh}.{fresh}"));
    hosts
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_variable_leaves_open_only_what_it_could_change() {
        for (name, host, wanted) in [
            ("*.example.com", "a.b.example.com", Some(true)),
            ("*.example.com", "example.com", Some(false)),
            ("*.${D}", "a.${D}", Some(true)),
            ("*.${D}", "${D}", Some(false)),
            ("a.${D}", "b.${D}", Some(false)),
            ("a.${D}", "a.b.${D}", Some(false)),
            ("a.${D}", "b.example.com", Some(false)),
            ("${APP}.example.com", "a.example.org", Some(false)),
            ("a.${D}", "a.example.com", None),
            ("*.example.com", "a.${D}", None),
            ("${APP}.${D}", "a.${D}", None),
        ] {
            assert_eq!(covers(name, host, Labels::Many), wanted, "{name} {host}");
        }
        assert_eq!(covers("*.example.com", "a.b.example.com", Labels::One), Some(false));
    }
}
