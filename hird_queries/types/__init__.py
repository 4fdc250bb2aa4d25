"""Types and effect rows, and the signatures that declarations give them. Reads no body."""
