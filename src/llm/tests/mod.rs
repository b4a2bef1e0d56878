//! The layer as its callers see it, against scripted servers.
