//! Workloads and their pod templates.
