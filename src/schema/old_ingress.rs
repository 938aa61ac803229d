//! Rewrites a beta Ingress for `networking.k8s.io/v1`.

use super::Object;
use crate::diagnostic::Edit;

pub fn rewrite(_object: &Object<'_>) -> Option<Vec<Edit>> {
    None
}
