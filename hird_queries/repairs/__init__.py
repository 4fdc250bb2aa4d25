"""Repairs: the edits that would mend a diagnostic. Internal."""
