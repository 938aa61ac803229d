//! Fields that hold an IP address or a CIDR range.

use std::net::IpAddr;

use crate::{
    diagnostic::{Quoted, Rule, Safety},
    rules::{checks, kinds::gates},
    schema::{Context, Field, behaviour},
    syntax::address::{Address, Cidr, CidrFlaw, Quirk},
};

/// How a field treats an ambiguous way of writing an address.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Era {
    /// An older field, which took such forms with a warning until the server turned strict.
    Legacy,
    /// A newer field, which only ever took the canonical form.
    Strict,
}

/// Checks a present address, even an empty one, and returns it if it can be read.
pub fn ip(field: Field<'_>, era: Era, cx: &mut Context<'_>) -> Option<IpAddr> {
    let text = field.str()?;
    let Some(address) = Address::parse(text) else {
        let is_range = Cidr::parse(text).is_ok();
        cx.report(Rule::InvalidAddress, field, format!("{} is not an IP address", Quoted(text))).help(if is_range {
            "write one address, without the `/`"
        } else {
            "write it like `192.0.2.1` or `2001:db8::1`"
        });
        return None;
    };
    if let Some(quirk) = address.quirk {
        let plain = address.ip.to_string();
        report_quirk(field, text, quirk, era, (&plain, format!("write `{plain}`")), cx);
    }
    Some(address.ip)
}

/// Checks a present range, even an empty one, and returns it if it can be read.
pub fn cidr(field: Field<'_>, era: Era, cx: &mut Context<'_>) -> Option<Cidr> {
    cidr_within(field, field.str()?, era, cx)
}

/// The same for a range that is only part of the field's text.
pub fn cidr_within(field: Field<'_>, text: &str, era: Era, cx: &mut Context<'_>) -> Option<Cidr> {
    let range = match Cidr::parse(text) {
        Ok(range) => range,
        Err(flaw) => {
            let help = match flaw {
                CidrFlaw::NoPrefix(ip) => format!("for this one address, write `{}`", ipnet::IpNet::from(ip)),
                CidrFlaw::Prefix { limit } => format!("after the `/` comes a number from 0 to {limit}"),
                CidrFlaw::Address => "write it like `192.0.2.0/24` or `2001:db8::/32`".to_owned(),
            };
            cx.report(Rule::InvalidAddress, field, format!("{} is not a CIDR range", Quoted(text))).help(help);
            return None;
        }
    };
    if let Some(quirk) = range.quirk {
        let help = match quirk {
            Quirk::HostBits => {
                format!(
                    "write `{range}` for the whole range, or `{}` for one address",
                    ipnet::IpNet::from(range.address)
                )
            }
            _ => format!("write `{range}`"),
        };
        report_quirk(field, text, quirk, era, (&range.to_string(), help), cx);
    }
    Some(range)
}

fn report_quirk(
    field: Field<'_>,
    text: &str,
    quirk: Quirk,
    era: Era,
    (plain, help): (&str, String),
    cx: &mut Context<'_>,
) {
    let flaw = match quirk {
        Quirk::LeadingZeros => "has a leading zero, which some programs read as octal",
        Quirk::Mapped => "is IPv4 written as IPv6",
        Quirk::HostBits => "has bits set after its prefix",
        Quirk::NotCanonical => "is not in the standard form of IPv6",
    };
    let is_harmless = quirk == Quirk::NotCanonical;
    let (rule, outlook) = match era {
        Era::Strict => (Rule::InvalidAddress, ""),
        Era::Legacy if is_harmless => (Rule::AmbiguousAddress, ""),
        Era::Legacy if behaviour::STRICT_ADDRESSES.holds_in(cx.version) => {
            (Rule::InvalidAddress, "; Kubernetes refuses that since 1.36")
        }
        Era::Legacy => (Rule::AmbiguousAddress, "; Kubernetes refuses that from 1.36"),
    };
    let version = cx.version;
    let report = cx.report(rule, field, format!("{} {flaw}{outlook}", Quoted(text))).help(help).with(|finding| {
        if era == Era::Legacy {
            gates::name_if_optional(finding, behaviour::STRICT_ADDRESSES, version);
        }
    });
    if field.str() == Some(text) {
        report.fix_value(if is_harmless { Safety::Safe } else { Safety::Unsafe }, plain);
    }
}

/// Checks an address that other machines must be able to reach.
pub fn routable_ip(field: Field<'_>, era: Era, cx: &mut Context<'_>) -> Option<IpAddr> {
    let ip = ip(field, era, cx)?;
    let is_link_local = match ip {
        IpAddr::V4(ip) => ip.is_link_local() || ip.octets()[..3] == [224, 0, 0],
        IpAddr::V6(ip) => ip.is_unicast_link_local() || ip.segments()[0] & 0xff0f == 0xff02,
    };
    let sorts =
        [(ip.is_unspecified(), "the unspecified"), (ip.is_loopback(), "a loopback"), (is_link_local, "a link-local")];
    if let Some((_, sort)) = sorts.into_iter().find(|(is_of_sort, _)| *is_of_sort) {
        cx.report(
            Rule::InvalidAddress,
            field,
            format!("{ip} is {sort} address, to which a Service cannot send traffic"),
        );
    }
    Some(ip)
}

/// As `ipFamilies` and `addressType` spell it.
pub fn family(ip: IpAddr) -> &'static str {
    if ip.is_ipv4() { "IPv4" } else { "IPv6" }
}

/// Checks a list that holds one address or range, or one of each family.
pub fn one_of_each_family<'a>(
    list: Field<'a>,
    mut check: impl FnMut(Field<'a>, &mut Context<'_>) -> Option<IpAddr>,
    cx: &mut Context<'_>,
) {
    checks::max_items(list, 2, cx);
    let read: Vec<_> = list.items().map(|item| (item, check(item, cx))).collect();
    if let [(first, Some(a)), (second, Some(b))] = read[..]
        && family(a) == family(b)
    {
        cx.report(Rule::IpFamily, second, format!("`{}` has two {} entries", list.name(), family(a)))
            .label(first, "the first")
            .help("give one, or one of each family");
    }
}
