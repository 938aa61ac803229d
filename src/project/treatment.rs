//! How far a text is what the server will get, and what that leaves unknown in its objects.

use std::sync::Arc;

use super::{helm::Doubts, kustomize};
use crate::{
    diagnostic::Finding,
    schema::{Absence, Object},
    source::FileId,
    version::Version,
};

#[derive(Clone, Debug)]
pub enum Treatment {
    /// Applied as it stands.
    Whole,
    /// The same, but its name does not suggest a manifest, so only what clearly is one counts.
    Doubtful,
    ServerSidePatch,
    /// Judged in what is built from it. Only what building loses is checked here.
    Input,
    /// A patch for an object that lies in a gap of its overlay.
    Patch,
    /// It may be a patch, for a target that we do not know.
    Fragment,
    /// A template of a chart that was not rendered.
    Template,
    /// What an overlay builds.
    Built,
    /// The same, but a step that could not be taken may add to these objects.
    BuiltInPart,
    /// What a chart renders.
    Rendered(Arc<Doubts>),
}

/// Gives the findings that one of the user's files has on its own. Only those can have a fix.
pub type AsWritten<'a> = &'a (dyn Fn(FileId, Treatment) -> Vec<Finding> + Sync);

/// What is left to do with an object once its unknown parts are marked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Marked {
    /// It reaches the cluster.
    Deployed,
    /// Its values are checked, but it is no object of its own.
    Partial,
    /// It is judged elsewhere, or never reaches the server.
    Ignored,
    /// Only a deployment can tell its `apiVersion` or `kind`.
    OfUnknownKind,
}

impl Treatment {
    pub fn mark(&self, object: &mut Object<'_>, version: Version) -> Marked {
        let mut as_patch =
            |absence| if kustomize::mark_patch(object, absence, version) { Marked::Partial } else { Marked::Ignored };
        match self {
            Self::Input => return Marked::Ignored,
            Self::Patch => return as_patch(Absence::Patch),
            Self::Fragment => return as_patch(Absence::Unknown),
            Self::ServerSidePatch => object.absence = Absence::Patch,
            Self::Template | Self::BuiltInPart => object.absence = Absence::Unknown,
            Self::Rendered(doubts) if !doubts.mark(object, version) => return Marked::OfUnknownKind,
            Self::Whole | Self::Doubtful | Self::Built | Self::Rendered(_) => {}
        }
        Marked::Deployed
    }

    /// The text has been through a template engine, so a `{{` in it is final.
    pub fn is_rendered(&self) -> bool {
        matches!(self, Self::Rendered(_))
    }

    /// It is sent to a server as it stands.
    pub fn is_applied(&self) -> bool {
        !matches!(self, Self::Input | Self::Patch | Self::Fragment | Self::Template)
    }

    /// A patch may be a list of operations, or leave its header to a target.
    pub fn may_lack_a_header(&self) -> bool {
        matches!(self, Self::Input | Self::Patch | Self::Fragment)
    }

    /// A tool takes the text for manifests, whatever it looks like.
    pub fn is_known_to_be_deployed(&self) -> bool {
        matches!(self, Self::Input | Self::Patch | Self::Built | Self::BuiltInPart) || self.is_rendered()
    }
}
