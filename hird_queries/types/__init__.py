"""Types, effect rows and their inference."""
