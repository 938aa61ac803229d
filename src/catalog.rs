//! Every rule, generated from its page in `rules/`.

/// The text of a file of the repository, with LF line ends however it was checked out. `build.rs` lists the folders.
macro_rules! embedded {
    ($($path:expr),+) => {
        include_str!(concat!(env!("OUT_DIR"), "/", $($path),+))
    };
}
pub(crate) use embedded;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Severity {
    Note,
    /// Accepted by the API server, but almost certainly a mistake.
    Warning,
    /// The API server would refuse it, or it breaks a policy that the user set.
    Error,
}

impl Severity {
    pub fn name(self) -> &'static str {
        match self {
            Self::Note => "note",
            Self::Warning => "warning",
            Self::Error => "error",
        }
    }
}

macro_rules! catalog {
    ($($variant:ident, $id:literal, $severity:ident, $on:literal;)*) => {
        /// A kind of mistake, in the order of the ids.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[allow(clippy::enum_variant_names, reason = "the names follow the ids")]
        pub enum Rule {
            $($variant,)*
        }

        impl Rule {
            pub const ALL: &[Rule] = &[$(Rule::$variant,)*];

            pub fn id(self) -> &'static str {
                match self { $(Self::$variant => $id,)* }
            }

            pub fn severity(self) -> Severity {
                match self { $(Self::$variant => Severity::$severity,)* }
            }

            pub fn is_on_by_default(self) -> bool {
                match self { $(Self::$variant => $on,)* }
            }

            /// The rule's page, in Markdown.
            pub fn page(self) -> &'static str {
                match self {
                    $(Self::$variant => embedded!("rules/", $id, ".md"),)*
                }
            }
        }
    };
}

include!(concat!(env!("OUT_DIR"), "/catalog.rs"));

impl Rule {
    pub fn from_id(id: &str) -> Option<Rule> {
        Self::ALL.iter().copied().find(|rule| rule.id() == id)
    }

    /// Only `--since` can find it, and only in the commit that makes the change.
    pub fn is_about_updates(self) -> bool {
        matches!(self, Rule::ImmutableField | Rule::TransitionRule | Rule::DataLoss)
    }

    /// The first line of the page's text.
    pub fn summary(self) -> &'static str {
        let after_severity = self.page().lines().skip_while(|line| !line.starts_with("Severity: ")).skip(1);
        after_severity.map(str::trim).find(|line| !line.is_empty()).unwrap_or_default()
    }
}
