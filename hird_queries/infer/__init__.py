"""Checking bodies, one declaration at a time, against the signatures of the others."""
