//! A pod's own name, and how it looks up others.

use crate::{
    diagnostic::Rule,
    rules::{
        checks,
        kinds::{gates, values},
        network::address::{self, Era},
    },
    schema::{Context, Field, behaviour},
    syntax::name::Form,
};

pub fn check(spec: Field<'_>, cx: &mut Context<'_>) {
    checks::name_or_empty(spec.get("hostname"), Form::DnsLabel, cx);
    checks::name_or_empty(spec.get("subdomain"), Form::DnsLabel, cx);
    hostname_override(spec, cx);
    for alias in spec.get("hostAliases").items() {
        if checks::required(alias.get("ip"), cx) {
            address::ip(alias.get("ip"), Era::Legacy, cx);
        }
        for name in alias.get("hostnames").items() {
            checks::name(name, Form::Subdomain, cx);
        }
    }

    let (policy, config) = (spec.get("dnsPolicy"), spec.get("dnsConfig"));
    let servers = config.get("nameservers");
    let policies = ["ClusterFirst", "ClusterFirstWithHostNet", "Default", "None"];
    if checks::one_of_or_empty(policy, &policies, cx) == Some("None") && servers.is_unset() {
        cx.report(Rule::RequiredField, policy, "`dnsPolicy: None` needs at least one of `dnsConfig.nameservers`");
    }
    checks::max_items(servers, 3, cx);
    for server in servers.items() {
        address::ip(server, Era::Legacy, cx);
    }
    searches(config.get("searches"), cx);
    for option in config.get("options").items() {
        checks::required(option.get("name"), cx);
    }
}

fn hostname_override(spec: Field<'_>, cx: &mut Context<'_>) {
    let name = spec.get("hostnameOverride");
    if !name.is_present() {
        return;
    }
    checks::name(name, Form::Subdomain, cx);
    checks::max_bytes(name, 64, cx);
    if let Some(other) =
        ["setHostnameAsFQDN", "hostNetwork"].map(|name| spec.get(name)).into_iter().find(|it| it.is_set())
    {
        checks::conflict(name, other, cx);
    }
}

fn searches(list: Field<'_>, cx: &mut Context<'_>) {
    let (most, longest) = if behaviour::LONG_SEARCH_LISTS.holds_in(cx.version) { (32, 2048) } else { (6, 256) };
    checks::max_items(list, most, cx);
    let length = list.items().filter_map(Field::str).map(|domain| domain.len() + 1).sum::<usize>().saturating_sub(1);
    if length > longest {
        cx.report(
            Rule::TooLarge,
            list,
            format!("with spaces between them, `searches` have {length} bytes where {longest} fit"),
        );
    }
    if list.len().is_some_and(|count| count <= 32 && length <= 2048 && (count > most || length > longest)) {
        gates::would_allow(list, behaviour::LONG_SEARCH_LISTS, cx);
    }
    let is_relaxed = behaviour::RELAXED_SEARCH_DOMAINS.holds_in(cx.version);
    for search in list.items() {
        let Some(text) = search.str() else { continue };
        let domain = text.strip_suffix('.').unwrap_or(text);
        let Err(flaw) = Form::Subdomain.check(domain) else { continue };
        let fits_if_relaxed = text == "." || is_domain_with_underscores(domain);
        if !(is_relaxed && fits_if_relaxed) {
            values::flawed(Rule::InvalidName, search, flaw, cx).help("write a domain such as `corp.example.com`");
        }
        if fits_if_relaxed {
            gates::would_allow(search, behaviour::RELAXED_SEARCH_DOMAINS, cx);
        }
    }
}

fn is_domain_with_underscores(domain: &str) -> bool {
    let is_label = |label: &str| values::is_lower_case_word(label.strip_prefix('_').unwrap_or(label));
    domain.len() <= 253 && domain.split('.').all(is_label)
}
