//! A policy that allows some connections of one workload, as YAML.

use std::{fmt, net::IpAddr};

use ipnet::{IpSubnets, Ipv4Subnets, Ipv6Subnets};

use super::{Addresses, Ports, policies::Host};
use crate::{
    index::{NAMESPACE_NAME_LABEL, Selector},
    model::networking::Direction,
};

pub(super) struct Manifest {
    pub name: String,
    pub namespace: String,
    pub direction: Direction,
    pub pods: Selector,
    pub rules: Vec<(Other, Ports)>,
}

/// The other end. The last two take a CiliumNetworkPolicy.
pub(super) enum Other {
    Pods { name: String, namespace: String, pods: Selector },
    Addresses(Addresses),
    Name(String),
    Host(Host),
}

impl Manifest {
    /// Such as `db-from-web-5432`.
    pub fn name(own: &str, direction: Direction, other: &Other, ports: &Ports) -> String {
        let other = match other {
            Other::Pods { name, .. } | Other::Name(name) => name.clone(),
            Other::Addresses(addresses) => addresses.ranges().take(1).map(|range| range.0.to_string()).collect(),
            Other::Host(host) => host.name().to_owned(),
        };
        let port: String = ports.ranges().take(1).map(|range| range.0.number().to_string()).collect();
        let text = format!("{own:.100} {} {other:.100} {port}", direction.peers_field()).to_ascii_lowercase();
        let words = text.split(|it: char| !it.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
        words.collect::<Vec<_>>().join("-")
    }

    pub fn add(&mut self, other: Other, ports: Ports) {
        let joined = self.rules.iter_mut().any(|rule| match (rule, &other) {
            ((Other::Addresses(known), same), Other::Addresses(more)) if *same == ports => {
                known.add(more);
                true
            }
            ((Other::Pods { name, namespace, .. }, known), Other::Pods { name: a, namespace: b, .. })
                if (&*name, &*namespace) == (a, b) =>
            {
                known.add(&ports);
                true
            }
            _ => false,
        });
        self.rules.extend((!joined).then_some((other, ports)));
    }

    fn write_rule(&self, f: &mut fmt::Formatter<'_>, other: &Other, ports: &Ports) -> fmt::Result {
        let way = self.direction.peers_field();
        match other {
            Other::Pods { namespace, pods, .. } => {
                write!(f, "    - {way}:\n        - ")?;
                if *namespace != self.namespace {
                    write_selector(f, "namespaceSelector", &Selector::of_label(NAMESPACE_NAME_LABEL, namespace), 12)?;
                    write!(f, "          ")?;
                }
                write_selector(f, "podSelector", pods, 12)?;
            }
            Other::Addresses(addresses) => {
                writeln!(f, "    - {way}:")?;
                for net in addresses.ranges().filter_map(subnets).flatten() {
                    writeln!(f, "        - ipBlock:\n            cidr: {}", Scalar(&net.to_string()))?;
                }
            }
            Other::Name(name) => writeln!(f, "    - toFQDNs:\n        - matchName: {}", Scalar(name))?,
            Other::Host(Host::OtherNodes) => writeln!(f, "    - {way}Entities:\n        - remote-node")?,
            Other::Host(host) => writeln!(f, "    - {way}Entities:\n        - {}", host.name())?,
        }
        let (head, indent, quote) =
            if self.is_for_cilium() { ("toPorts:\n        - ports:", 12, "\"") } else { ("ports:", 8, "") };
        writeln!(f, "      {head}")?;
        for (first, last) in ports.ranges() {
            writeln!(f, "{:indent$}- protocol: {}", "", first.protocol())?;
            writeln!(f, "{:indent$}  port: {quote}{}{quote}", "", first.number())?;
            if last != first {
                writeln!(f, "{:indent$}  endPort: {}", "", last.number())?;
            }
        }
        Ok(())
    }

    fn is_for_cilium(&self) -> bool {
        self.rules.iter().any(|(other, _)| matches!(other, Other::Name(_) | Other::Host(_)))
    }
}

impl fmt::Display for Manifest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (api_version, kind, subject) = match self.is_for_cilium() {
            true => ("cilium.io/v2", "CiliumNetworkPolicy", "endpointSelector"),
            false => ("networking.k8s.io/v1", "NetworkPolicy", "podSelector"),
        };
        writeln!(f, "---\napiVersion: {api_version}\nkind: {kind}\nmetadata:")?;
        write!(f, "  name: {}\n  namespace: {}\nspec:\n  ", Scalar(&self.name), Scalar(&self.namespace))?;
        write_selector(f, subject, &self.pods, 4)?;
        if !self.is_for_cilium() {
            writeln!(f, "  policyTypes:\n    - {}", self.direction.policy_type())?;
        }
        writeln!(f, "  {}:", self.direction.rules_field())?;
        self.rules.iter().try_for_each(|(other, ports)| self.write_rule(f, other, ports))
    }
}

/// A term either asks for one value, or for the lack of a label.
fn write_selector(f: &mut fmt::Formatter<'_>, key: &str, selector: &Selector, indent: usize) -> fmt::Result {
    writeln!(f, "{key}:{}", if selector.terms.is_empty() { " {}" } else { "" })?;
    let (wanted, lacking): (Vec<_>, Vec<_>) = selector.terms.iter().partition(|term| term.wanted().is_some());
    for (title, terms) in [("matchLabels", wanted), ("matchExpressions", lacking)].iter().filter(|it| !it.1.is_empty())
    {
        writeln!(f, "{:indent$}{title}:", "")?;
        for term in terms {
            match term.wanted() {
                Some(value) => writeln!(f, "{:indent$}  {}: {}", "", Scalar(&term.key), Scalar(value))?,
                None => writeln!(f, "{:indent$}  - {{key: {}, operator: DoesNotExist}}", "", Scalar(&term.key))?,
            }
        }
    }
    Ok(())
}

fn subnets(range: (IpAddr, IpAddr)) -> Option<IpSubnets> {
    match range {
        (IpAddr::V4(first), IpAddr::V4(last)) => Some(Ipv4Subnets::new(first, last, 0).into()),
        (IpAddr::V6(first), IpAddr::V6(last)) => Some(Ipv6Subnets::new(first, last, 0).into()),
        _ => None,
    }
}

/// A string, in quotes unless YAML surely reads it as one.
struct Scalar<'a>(&'a str);

impl fmt::Display for Scalar<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const KEYWORDS: [&str; 9] = ["y", "n", "yes", "no", "on", "off", "true", "false", "null"];
        let is_plain = (self.0.starts_with(|it: char| it.is_ascii_alphabetic()) || self.0.contains('/'))
            && self.0.bytes().all(|it| it.is_ascii_alphanumeric() || b"-_./".contains(&it))
            && !KEYWORDS.iter().any(|word| word.eq_ignore_ascii_case(self.0));
        if is_plain {
            return f.write_str(self.0);
        }
        f.write_str("\"")?;
        for character in self.0.chars() {
            match character {
                ' '..='~' if !"\"\\".contains(character) => write!(f, "{character}")?,
                _ => write!(f, "\\U{:08x}", u32::from(character))?,
            }
        }
        f.write_str("\"")
    }
}
