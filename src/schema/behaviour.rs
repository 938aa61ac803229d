//! The rules that changed between Kubernetes versions.
