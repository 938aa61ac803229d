//! Sets of IPv4 and IPv6 addresses.

use std::{
    fmt,
    net::{IpAddr, Ipv4Addr, Ipv6Addr},
    sync::LazyLock,
};

use ipnet::IpNet;

use super::ranges::{Point, Ranges};
use crate::syntax::address::{Address, Cidr};

pub type Addresses = Ranges<IpAddr>;

const SITE_LOCAL: [&str; 3] = ["10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16"];
const ALSO_PRIVATE: [&str; 2] = ["100.64.0.0/10", "fc00::/7"];
const NOT_ROUTED: [&str; 7] =
    ["0.0.0.0/8", "127.0.0.0/8", "168.63.129.16/32", "169.254.0.0/16", "192.0.0.0/24", "198.18.0.0/15", "224.0.0.0/3"];

fn parsed(nets: &[&str]) -> Addresses {
    Addresses::of(nets.iter().flat_map(|net| net.parse()))
}

/// Consecutive addresses of one family.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct AddressRange {
    pub first: IpAddr,
    pub last: IpAddr,
}

impl Point for IpAddr {
    fn after(self) -> Option<IpAddr> {
        Some(match self {
            IpAddr::V4(ip) => Ipv4Addr::from(ip.to_bits().checked_add(1)?).into(),
            IpAddr::V6(ip) => Ipv6Addr::from(ip.to_bits().checked_add(1)?).into(),
        })
    }

    fn before(self) -> Option<IpAddr> {
        Some(match self {
            IpAddr::V4(ip) => Ipv4Addr::from(ip.to_bits().checked_sub(1)?).into(),
            IpAddr::V6(ip) => Ipv6Addr::from(ip.to_bits().checked_sub(1)?).into(),
        })
    }
}

impl Addresses {
    pub fn all() -> Addresses {
        let v4 = (Ipv4Addr::UNSPECIFIED.into(), Ipv4Addr::BROADCAST.into());
        let v6 = (Ipv6Addr::UNSPECIFIED.into(), Ipv6Addr::from(u128::MAX).into());
        [v4, v6].into_iter().collect()
    }

    pub fn of(nets: impl IntoIterator<Item = IpNet>) -> Addresses {
        nets.into_iter().map(|net| (net.network(), net.broadcast())).collect()
    }

    /// The ranges from which clusters usually take their pods' addresses.
    pub fn private() -> &'static Addresses {
        static PRIVATE: LazyLock<Addresses> = LazyLock::new(|| parsed(&[&SITE_LOCAL[..], &ALSO_PRIVATE].concat()));
        &PRIVATE
    }

    pub fn hold_all_ipv4(&self) -> bool {
        self.ranges().next() == Some((Ipv4Addr::UNSPECIFIED.into(), Ipv4Addr::BROADCAST.into()))
    }

    /// Whether they hold a private IPv4 address that is not known, such as a pod's.
    pub fn hold_private(&self) -> Option<bool> {
        static USUAL: LazyLock<Addresses> = LazyLock::new(|| parsed(&SITE_LOCAL));
        // "All but the private ranges" often leaves the rarer ones in. Written alone, they are meant.
        let is_rarer = || self.overlaps(Addresses::private()) && self.hold_public() == Some(false);
        self.hold_one_of(&USUAL).filter(|&holds| holds || !is_rarer())
    }

    /// Whether they hold a public IPv4 address that is not known, such as a DNS name's.
    pub fn hold_public(&self) -> Option<bool> {
        static PUBLIC: LazyLock<Addresses> =
            LazyLock::new(|| parsed(&["0.0.0.0/0"]).minus(Addresses::private()).minus(&parsed(&NOT_ROUTED)));
        static GLOBAL: LazyLock<Addresses> = LazyLock::new(|| parsed(&["2000::/3"]));
        self.hold_one_of(&PUBLIC).filter(|&holds| holds || !self.overlaps(&GLOBAL))
    }

    fn hold_one_of(&self, others: &Addresses) -> Option<bool> {
        if self.overlaps(others) { others.minus(self).is_empty().then_some(true) } else { Some(false) }
    }

    /// These addresses in pieces, each of which lies wholly inside or wholly outside every one of `sets`.
    pub fn cut<'a>(&self, sets: impl IntoIterator<Item = &'a Addresses>) -> Vec<AddressRange> {
        let edges = sets.into_iter().flat_map(Addresses::ranges).flat_map(|(first, last)| [Some(first), last.after()]);
        let mut starts: Vec<IpAddr> = edges.flatten().collect();
        starts.sort_unstable();
        starts.dedup();
        let mut pieces = Vec::new();
        for (mut first, last) in self.ranges() {
            let inside = &starts[starts.partition_point(|&at| at <= first)..starts.partition_point(|&at| at <= last)];
            for &start in inside {
                pieces.extend(start.before().map(|last| AddressRange { first, last }));
                first = start;
            }
            pieces.push(AddressRange { first, last });
        }
        pieces
    }
}

impl AddressRange {
    /// An address, a CIDR, or `first-last`.
    pub fn parse(text: &str) -> Option<AddressRange> {
        if let Ok(Cidr { net, .. }) = Cidr::parse(text) {
            return Some(AddressRange { first: net.network(), last: net.broadcast() });
        }
        let (first, last) = text.split_once('-').unwrap_or((text, text));
        let (first, last) = (Address::parse(first)?.ip, Address::parse(last)?.ip);
        (first.is_ipv4() == last.is_ipv4() && first <= last).then_some(AddressRange { first, last })
    }

    pub fn addresses(self) -> Addresses {
        [(self.first, self.last)].into_iter().collect()
    }
}

/// A CIDR where one fits exactly, and otherwise `first-last`.
impl fmt::Display for AddressRange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let prefix = match (self.first, self.last) {
            (IpAddr::V4(first), IpAddr::V4(last)) => (first.to_bits() ^ last.to_bits()).leading_zeros(),
            (IpAddr::V6(first), IpAddr::V6(last)) => (first.to_bits() ^ last.to_bits()).leading_zeros(),
            _ => 0,
        };
        match IpNet::new(self.first, prefix as u8) {
            Ok(net) if net.network() == self.first && net.broadcast() == self.last => net.fmt(f),
            _ => write!(f, "{}-{}", self.first, self.last),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn set(text: &str) -> Addresses {
        AddressRange::parse(text).unwrap().addresses()
    }

    #[test]
    fn a_range_is_shown_as_a_cidr_where_one_fits() {
        let shown = |text| AddressRange::parse(text).map(|range| range.to_string());
        assert_eq!(shown("10.0.0.0-10.255.255.255").unwrap(), "10.0.0.0/8");
        assert_eq!(shown("10.0.0.1-10.0.0.2").unwrap(), "10.0.0.1-10.0.0.2");
        assert_eq!(shown("2001:DB8::1").unwrap(), "2001:db8::1/128");
        assert_eq!(shown("::/0").unwrap(), "::/0");
        assert_eq!(["10.0.0.2-10.0.0.1", "10.0.0.1-::1", "shop/web"].map(shown), [None, None, None]);
    }

    #[test]
    fn cutting_keeps_the_families_apart() {
        let pieces = Addresses::all().cut([&set("128.0.0.0/1"), &set("::/1"), &set("0.0.0.0")]);
        let shown: Vec<_> = pieces.iter().map(ToString::to_string).collect();
        assert_eq!(shown, ["0.0.0.0/32", "0.0.0.1-127.255.255.255", "128.0.0.0/1", "::/1", "8000::/1"]);
    }
}
