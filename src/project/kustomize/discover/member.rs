//! One kustomization of a project, with the files that it uses and those that it leaves out.

use std::{
    collections::BTreeMap,
    ffi::OsString,
    path::{Path, PathBuf},
    sync::Arc,
};

use crate::{
    diagnostic::Finding,
    project::{Role, kustomize::builder::Layer},
};

pub struct Member {
    pub layer: Arc<Layer>,
    /// The files that it names, and its own. They need not exist.
    pub inputs: Vec<(PathBuf, Usage)>,
    pub left_out: Vec<LeftOut>,
}

/// By folder.
pub type Members<M> = BTreeMap<OsString, M>;

/// What a file is named for. Of two uses of one file, the earlier here counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Usage {
    Resource,
    Patch,
    Kustomization,
    /// The input of a generator, or the settings of a transformer.
    Data,
}

impl Usage {
    pub fn role(self) -> Role {
        if self == Usage::Data { Role::Data("data for a kustomization") } else { Role::Input }
    }
}

pub struct LeftOut {
    pub finding: Finding,
    /// The file, or those in the folder.
    pub files: Vec<Arc<Path>>,
}
