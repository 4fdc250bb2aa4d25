"""Files as the inputs of databases, shared fairly between requests. Internal."""
