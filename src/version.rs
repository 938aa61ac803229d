//! A Kubernetes release.

use std::{fmt, str::FromStr};

/// The minor number of a 1.x release: `Version(34)` is 1.34.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Version(pub u8);

impl Version {
    pub const OLDEST: Version = Version(25);
    pub const NEWEST: Version = Version(37);
}

impl Default for Version {
    fn default() -> Self {
        Self::NEWEST
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "1.{}", self.0)
    }
}

impl FromStr for Version {
    type Err = String;

    /// Takes `1.34`, and what clusters call themselves: `v1.34.2`, `v1.34.2-eks-1`, `1.34+`.
    fn from_str(text: &str) -> Result<Self, String> {
        let after_major = text.strip_prefix('v').unwrap_or(text).strip_prefix("1.");
        let minor = after_major.and_then(|rest| rest.split(['.', '-', '+']).next()?.parse().ok());
        minor
            .map(Version)
            .filter(|version| (Self::OLDEST..=Self::NEWEST).contains(version))
            .ok_or_else(|| format!("`{text}` is not a Kubernetes version from {} to {}", Self::OLDEST, Self::NEWEST))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_the_spellings_of_a_release() {
        for text in ["1.34", "v1.34", "v1.34.2", "1.34.2-gke.100", "1.34+"] {
            assert_eq!(text.parse(), Ok(Version(34)), "{text}");
        }
        for text in ["", "1", "1.24", "1.99", "2.34", "master", "1.3400"] {
            assert!(text.parse::<Version>().is_err(), "{text}");
        }
    }
}
