"""The built-in handlers that are written in Python: a module for each module of `Std`."""
