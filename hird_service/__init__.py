"""Files, processes and terminals around the compiler. Internal: not a stable API.

It stays ignorant of how Hirð is parsed, typed or translated. Each layer imports only those below:

    client, daemon            the two processes
    cli                       the command line, which also starts the other fronts
    dev, lsp, mcp             the other fronts
    link, schemas             the way from a user's process to the daemon; the shapes of JSON
    operations                checking, building, running, fixing and saving, for any front
    report                    results as text and JSON
    workspace                 files as the inputs of a database, and its results on disk
    base                      errors, streams and the like

This file is on every command's start-up path: import nothing.
"""

__version__ = "0.1.0"
