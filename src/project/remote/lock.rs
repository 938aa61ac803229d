//! `kubevet.lock`: the digest of each thing that was fetched.

use std::{collections::BTreeMap, fmt, io, path::Path};

use serde::{Deserialize, Serialize};

use crate::source::Source;

pub const LOCK_NAME: &str = "kubevet.lock";
const VERSION: u64 = 1;

#[derive(Serialize, Deserialize)]
pub struct Lock {
    version: u64,
    /// By the name of their pins.
    pub sources: BTreeMap<String, Locked>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Locked {
    /// The commit, or the chart's version, that the pin stood for.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub resolved: String,
    pub sha256: Digest,
}

/// 64 hex digits. It names a folder of the cache, so a lock file must not make it anything else.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct Digest(String);

impl Digest {
    pub fn new(bytes: [u8; 32]) -> Digest {
        Digest(bytes.iter().map(|byte| format!("{byte:02x}")).collect())
    }
}

impl TryFrom<String> for Digest {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Digest, &'static str> {
        let is_digest = text.len() == 64 && text.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'));
        is_digest.then_some(Digest(text)).ok_or("a digest must be 64 hex digits")
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl Default for Lock {
    fn default() -> Lock {
        Lock { version: VERSION, sources: BTreeMap::new() }
    }
}

impl Lock {
    pub fn read(path: &Path) -> io::Result<Lock> {
        Lock::parse(&Source::open(path)?)
    }

    pub fn parse(source: &Source) -> io::Result<Lock> {
        let version = serde_json::from_str::<serde_json::Value>(&source.text)?["version"].as_u64();
        match version {
            Some(newer) if newer > VERSION => Err(io::Error::other(format!("version {newer} needs a newer kubevet"))),
            _ => Ok(serde_json::from_str(&source.text)?),
        }
    }

    pub fn to_text(&self) -> io::Result<String> {
        Ok(serde_json::to_string_pretty(self)? + "\n")
    }
}
