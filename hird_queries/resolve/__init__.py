"""Which declaration each top-level name means. Knows nothing of types."""
