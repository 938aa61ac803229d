//! One thing that can be fetched.

use std::fmt;

use sha2::{Digest, Sha256};

use super::address::without_credentials;

/// Its address is as the repository has it, and may hold credentials. Only its `Display` may be written out.
#[derive(Clone, PartialEq, Eq)]
pub enum Pin {
    /// An empty revision is the default branch.
    Git {
        url: String,
        revision: String,
    },
    File {
        url: String,
    },
    /// The version may be a range. An empty one is the newest.
    Chart {
        repository: String,
        name: String,
        version: String,
    },
}

impl Pin {
    pub fn git(url: &str, revision: &str) -> Pin {
        Pin::Git { url: url.into(), revision: if revision == "HEAD" { "" } else { revision }.into() }
    }

    pub fn chart(repository: &str, name: &str, version: &str) -> Pin {
        let version = if version == "*" { "" } else { version };
        Pin::Chart { repository: repository.trim_end_matches('/').into(), name: name.into(), version: version.into() }
    }

    pub fn address(&self) -> &str {
        let (Pin::Git { url, .. } | Pin::File { url } | Pin::Chart { repository: url, .. }) = self;
        url
    }
}

/// Its name in the lock file and in messages.
impl fmt::Display for Pin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let address = without_credentials(self.address());
        let (sort, parts) = match self {
            Pin::Git { revision, .. } => ("git", vec![&**revision]),
            Pin::File { .. } => ("file", vec![]),
            Pin::Chart { name, version, .. } => ("chart", vec![&**name, version]),
        };
        write!(f, "{sort} {address}")?;
        parts.iter().filter(|part| !part.is_empty()).try_for_each(|part| write!(f, " {part}"))?;
        // A query may be a token or may choose the content. Two bytes tell queries apart, and give no token away.
        match self.address().split_once('?').map(|(_, query)| Sha256::digest(query)) {
            Some(digest) => write!(f, " ?{:02x}{:02x}", digest[0], digest[1]),
            None => Ok(()),
        }
    }
}
