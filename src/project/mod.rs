//! Discovery, scopes and renderers.
