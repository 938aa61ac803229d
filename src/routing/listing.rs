//! Each host and path of an entry point, with what becomes of its requests.

use rustc_hash::FxHashMap;

use super::{
    entry::Entry,
    hosts::{UNKNOWN_HOST, precision},
    request::Door,
    rule::{Origin, Rule},
};

pub struct Row<'a> {
    pub origin: Origin<'a>,
    /// Empty for every host.
    pub host: String,
    pub doors: Vec<Door>,
    pub rule: Rule<'a>,
    /// Why it may not be so.
    pub doubt: Option<String>,
}

/// By host, and then in the order that the rules are tried.
pub fn rows<'a>(entry: &Entry<'a>) -> Vec<Row<'a>> {
    let mut hosts = entry.hosts();
    hosts.push("");
    hosts.sort_unstable_by_key(|&host| (host.is_empty(), !precision(host).0, host));
    hosts.dedup();
    let (mut rows, mut seen) = (Vec::<Row<'a>>::new(), FxHashMap::default());
    for (host, door) in hosts.into_iter().flat_map(|host| entry.doors().into_iter().map(move |door| (host, door))) {
        // Each name is asked for as it is written: a wildcard takes itself.
        let site = entry.site(door, if host.is_empty() { "*" } else { host });
        let is_alias = entry.nginx().is_some() && host != UNKNOWN_HOST;
        for rule in site.rules.into_iter().filter(|rule| rule.host == host || is_alias && !host.is_empty()) {
            let Some(origin) = rule.origin else { continue };
            let conditions: Vec<_> = rule.conditions.iter().map(|it| it.parts().2).collect();
            let doubt = site.doubt.as_ref().or(rule.doubt.as_ref()).map(|step| step.text.clone());
            let at = *seen.entry((origin.key(), host, conditions, rule.action.to_string())).or_insert(rows.len());
            match rows.get_mut(at) {
                // One redirect stands for all the paths that it covers, of which the widest comes last.
                Some(row) if row.doors.contains(&door) && origin.positions.is_none() => row.rule = rule,
                Some(row) if row.doors.contains(&door) => {}
                Some(row) => row.doors.push(door),
                None => rows.push(Row { origin, host: host.into(), doors: vec![door], rule, doubt }),
            }
        }
    }
    rows
}
