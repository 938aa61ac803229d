//! What Flux's Kustomizations and HelmReleases deploy. The behaviour is that of Flux 2.9.

mod artifact;
mod finishing;
mod kustomization;
mod references;
mod release;
mod substitute;
mod variables;

pub use kustomization::plan as plan_kustomization;
pub use references::check as check_references;
pub use release::plan as plan_release;
pub use variables::check_unfilled;
