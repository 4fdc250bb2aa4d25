"""Answers for an agent that asks by name and has little room. It knows no protocol."""
