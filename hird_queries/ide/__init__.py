"""What an editor asks, by code-point offset. Knows nothing of protocols."""
