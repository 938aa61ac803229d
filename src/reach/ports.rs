//! Sets of TCP, UDP and SCTP ports.

use std::{fmt, sync::LazyLock};

use super::ranges::{Point, Ranges};
use crate::{diagnostic::Quoted, model::networking::PROTOCOLS};

pub type Ports = Ranges<Port>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Port {
    /// An index into [`PROTOCOLS`].
    protocol: u8,
    number: u16,
}

/// A set of ports that is not known exactly.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Bounds {
    pub sure: Ports,
    /// Includes `sure`.
    pub possible: Ports,
}

impl Bounds {
    pub fn exact(ports: Ports) -> Bounds {
        Bounds { sure: ports.clone(), possible: ports }
    }

    pub fn add(&mut self, ports: &Ports, is_sure: bool) {
        self.possible.add(ports);
        if is_sure {
            self.sure.add(ports);
        }
    }

    /// Adds what is possible in `other`, and with `is_sure` also what is sure there.
    pub fn absorb(&mut self, other: &Bounds, is_sure: bool) {
        self.possible.add(&other.possible);
        if is_sure {
            self.sure.add(&other.sure);
        }
    }

    pub fn unknown(&self) -> Ports {
        self.possible.minus(&self.sure)
    }
}

impl Point for Port {
    fn after(self) -> Option<Port> {
        Some(Port { number: self.number.checked_add(1)?, ..self })
    }

    fn before(self) -> Option<Port> {
        Some(Port { number: self.number.checked_sub(1)?, ..self })
    }
}

impl Port {
    pub fn number(self) -> u16 {
        self.number
    }

    pub fn protocol(self) -> &'static str {
        PROTOCOLS[usize::from(self.protocol)]
    }
}

impl Ports {
    pub fn all() -> &'static Ports {
        static ALL: LazyLock<Ports> = LazyLock::new(|| {
            PROTOCOLS.iter().fold(Ports::default(), |all, protocol| all.union(&Ports::range(protocol, 1, u16::MAX)))
        });
        &ALL
    }

    /// Empty for a protocol that Kubernetes does not have.
    pub fn range(protocol: &str, first: u16, last: u16) -> Ports {
        let protocol = PROTOCOLS.iter().position(|&name| name == protocol).map(|index| index as u8);
        let ends = |protocol| (Port { protocol, number: first.max(1) }, Port { protocol, number: last });
        protocol.into_iter().map(ends).collect()
    }

    pub fn is_all(&self) -> bool {
        self == Ports::all()
    }

    /// `5432`, `53/UDP` or `8000-8010/TCP`.
    pub fn parse(text: &str) -> Result<Ports, String> {
        let (numbers, protocol) = text.split_once('/').unwrap_or((text, "TCP"));
        let (first, last) = numbers.split_once('-').unwrap_or((numbers, numbers));
        let number = |text: &str| text.parse().ok().filter(|&number| number > 0);
        let ends = number(first).zip(number(last));
        let ports = ends.map(|(first, last)| Ports::range(&protocol.to_ascii_uppercase(), first, last));
        ports.filter(|ports| !ports.is_empty()).ok_or_else(|| {
            format!(
                "{} is not a port: write a number from 1 to 65535, as in `5432`, `53/UDP` or `8000-8010`",
                Quoted(text)
            )
        })
    }
}

impl fmt::Display for Port {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.protocol(), self.number)
    }
}

/// `all`, or such as `TCP 80,8000-8010,UDP 53`.
impl fmt::Display for Ports {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_all() {
            return f.write_str("all");
        }
        let mut protocol = None;
        for (first, last) in self.ranges() {
            match protocol.replace(first.protocol) {
                None => write!(f, "{first}")?,
                Some(previous) if previous == first.protocol => write!(f, ",{}", first.number)?,
                Some(_) => write!(f, ",{first}")?,
            }
            if last != first {
                write!(f, "-{}", last.number)?;
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ports_are_read_and_shown() {
        let parts = ["53/udp", "8000-8010", "80/TCP", "8011"].map(|text| Ports::parse(text).unwrap());
        let ports = parts.iter().fold(Ports::default(), |sum, part| sum.union(part));
        assert_eq!(ports.to_string(), "TCP 80,8000-8011,UDP 53");
        assert_eq!(Ports::all().minus(&parts[0]).to_string(), "TCP 1-65535,UDP 1-52,54-65535,SCTP 1-65535");
        assert_eq!(Ports::all().minus(&ports).union(&ports).to_string(), "all");
        for text in ["0", "65536", "90-80", "http", "80/ICMP", ""] {
            assert!(Ports::parse(text).is_err(), "{text}");
        }
    }
}
