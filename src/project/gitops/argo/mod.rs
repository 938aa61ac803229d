//! What Argo CD's Applications and ApplicationSets deploy. The behaviour is that of Argo CD 3.5.

mod application;
mod directory;
mod generators;
mod helm;
mod kustomize;
mod project;
mod set;
mod syntax;
mod templates;

pub use application::plan as plan_application;
pub use set::plan as plan_set;
