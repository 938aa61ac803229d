//! Kubernetes' CEL environment.
