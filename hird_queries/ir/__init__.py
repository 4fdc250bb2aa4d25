"""The typed IR: checked declarations with sugar removed and every name resolved."""
