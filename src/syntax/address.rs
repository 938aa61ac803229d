//! IP addresses and CIDR ranges, as leniently as the server's older fields read them.

use std::{
    fmt,
    net::{IpAddr, Ipv4Addr, Ipv6Addr},
};

use ipnet::IpNet;

/// A way of writing an address that some programs read differently.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quirk {
    /// `010.0.0.1`: decimal to Kubernetes, octal to others.
    LeadingZeros,
    /// `::ffff:10.0.0.1`, which stands for an IPv4 address.
    Mapped,
    /// `10.0.0.7/8`: a range, or one address in it?
    HostBits,
    /// IPv6 in capitals or not at its shortest. Harmless in most fields.
    NotCanonical,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Address {
    /// IPv4 for a mapped address.
    pub ip: IpAddr,
    pub quirk: Option<Quirk>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cidr {
    /// Without host bits, and IPv4 for a mapped range.
    pub net: IpNet,
    /// The address before the `/`.
    pub address: IpAddr,
    /// The number after the `/`. For a mapped range it is 96 more than the prefix of `net`.
    pub written_prefix: u8,
    pub quirk: Option<Quirk>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CidrFlaw {
    /// An address with no `/`.
    NoPrefix(IpAddr),
    Address,
    Prefix {
        limit: u8,
    },
}

impl Address {
    pub fn parse(text: &str) -> Option<Address> {
        let (written, has_zeros) = parse_leniently(text)?;
        let ip = written.to_canonical();
        let quirk = if has_zeros {
            Some(Quirk::LeadingZeros)
        } else if ip != written {
            Some(Quirk::Mapped)
        } else {
            (ip.is_ipv6() && ip.to_string() != text).then_some(Quirk::NotCanonical)
        };
        Some(Address { ip, quirk })
    }
}

impl Cidr {
    pub fn parse(text: &str) -> Result<Cidr, CidrFlaw> {
        let Some((address_text, prefix_text)) = text.split_once('/') else {
            return Err(Address::parse(text).map_or(CidrFlaw::Address, |address| CidrFlaw::NoPrefix(address.ip)));
        };
        let address = Address::parse(address_text).ok_or(CidrFlaw::Address)?;
        let is_written_as_v6 = address_text.contains(':');
        let flaw = CidrFlaw::Prefix { limit: if is_written_as_v6 { 128 } else { 32 } };
        let written_prefix = decimal(prefix_text).ok_or(flaw)?;
        let written = match address.ip {
            IpAddr::V4(ip) if is_written_as_v6 => ip.to_ipv6_mapped().into(),
            ip => ip,
        };
        let whole = IpNet::new(written, written_prefix).map_err(|_| flaw)?.trunc();
        let net = match whole.addr().to_canonical() {
            ip if ip != whole.addr() => IpNet::new(ip, written_prefix.saturating_sub(96)).map_err(|_| flaw)?,
            _ => whole,
        };
        let quirk = match address.quirk {
            _ if prefix_text.len() > 1 && prefix_text.starts_with('0') => Some(Quirk::LeadingZeros),
            None | Some(Quirk::NotCanonical) if whole.addr() != written => Some(Quirk::HostBits),
            quirk => quirk,
        };
        Ok(Cidr { net, address: address.ip, written_prefix, quirk })
    }

    /// Inside this range and smaller than it. Like the server, this compares the prefixes as they are written.
    pub fn strictly_contains(self, inner: Cidr) -> bool {
        self.net.contains(&inner.net.addr()) && self.written_prefix < inner.written_prefix
    }
}

impl fmt::Display for Cidr {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.net.fmt(f)
    }
}

/// The address, and whether it has leading zeros that the standard parser refuses.
fn parse_leniently(text: &str) -> Option<(IpAddr, bool)> {
    if let Ok(ip) = text.parse() {
        return Some((ip, false));
    }
    if !text.contains(':') {
        return Some((dotted(text)?.into(), true));
    }
    let shortened = |group: &str| match group.trim_start_matches('0') {
        _ if group.contains('.') => dotted(group).map(|ip| ip.to_string()),
        "" if !group.is_empty() => Some("0".to_owned()),
        digits => Some(digits.to_owned()),
    };
    let groups: Vec<String> = text.split(':').take(10).map(shortened).collect::<Option<_>>()?;
    Some((groups.join(":").parse::<Ipv6Addr>().ok()?.into(), true))
}

fn dotted(text: &str) -> Option<Ipv4Addr> {
    let octets: Vec<u8> = text.split('.').take(5).map(decimal).collect::<Option<_>>()?;
    <[u8; 4]>::try_from(octets).ok().map(Ipv4Addr::from)
}

fn decimal(text: &str) -> Option<u8> {
    text.bytes().all(|byte| byte.is_ascii_digit()).then(|| text.parse().ok())?
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn quirks_are_told_apart() {
        let cases = [
            ("10.0.0.0/8", "10.0.0.0/8", None),
            ("10.0.0.7/8", "10.0.0.0/8", Some(Quirk::HostBits)),
            ("010.0.0.0/8", "10.0.0.0/8", Some(Quirk::LeadingZeros)),
            ("10.0.0.0/08", "10.0.0.0/8", Some(Quirk::LeadingZeros)),
            ("::ffff:10.0.0.0/104", "10.0.0.0/8", Some(Quirk::Mapped)),
            ("2001:DB8:0::/32", "2001:db8::/32", Some(Quirk::NotCanonical)),
            ("::/0", "::/0", None),
        ];
        for (text, net, quirk) in cases {
            assert_eq!(Cidr::parse(text).map(|cidr| (cidr.to_string(), cidr.quirk)), Ok((net.to_owned(), quirk)));
        }
        for text in ["10.0.0.0", "10.0.0.0/33", " 10.0.0.0/8", "10.0.0/24", "10.0.0.0/+8", "::/129", "fe80::1%eth0/64"]
        {
            assert!(Cidr::parse(text).is_err(), "{text}");
        }
    }

    proptest! {
        #![proptest_config(crate::testing::seeded())]

        #[test]
        fn containment_agrees_with_comparing_the_ends(
            bits: u128, flipped in 0..128u32, outer in 0..=128u32, inner in 0..=128u32, is_v4: bool,
        ) {
            let width = if is_v4 { 32 } else { 128 };
            let (outer, inner) = (outer % (width + 1), inner % (width + 1));
            let first = bits >> (128 - width);
            let second = first ^ (1 << (flipped % width));
            let ends = |address: u128, prefix: u32| {
                let host = 1u128.checked_shl(width - prefix).map_or(u128::MAX, |size| size - 1);
                (address & !host, address | host)
            };
            let cidr = |address: u128, prefix: u32| {
                let ip = if is_v4 { IpAddr::from(Ipv4Addr::from(address as u32)) } else { Ipv6Addr::from(address).into() };
                Cidr::parse(&format!("{ip}/{prefix}")).unwrap()
            };
            let (a, b) = (ends(first, outer), ends(second, inner));
            prop_assert_eq!(cidr(first, outer).strictly_contains(cidr(second, inner)), a.0 <= b.0 && b.1 <= a.1 && a != b);
        }

        #[test]
        fn what_is_suggested_has_no_quirk(text in "(::ffff:)?(0?[0-9]{1,2}\\.){3}[0-9]{1,3}/[01]?[0-9]{1,2}|[0-9A-F:]{2,20}/[0-9]{1,2}") {
            if let Ok(cidr) = Cidr::parse(&text) {
                let again = Cidr::parse(&cidr.to_string()).unwrap();
                prop_assert_eq!((again.net, again.quirk), (cidr.net, None));
            }
        }
    }
}
