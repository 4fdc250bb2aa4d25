"""The effect graph: what each declaration can reach, as data. It knows nothing of files."""
