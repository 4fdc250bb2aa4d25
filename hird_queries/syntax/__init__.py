"""From text to trees, one declaration at a time. Knows nothing of names or types."""
