//! custom_resources
