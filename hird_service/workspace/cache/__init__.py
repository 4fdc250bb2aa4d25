"""Results that outlive the process. Nothing in it may change an answer, only its speed.

`findings` takes results out of a database, with the dependencies that the engine recorded for them.
`recall` offers them to another database for as long as they hold. `entries` keeps them on disk, and
alone imports no checker.

Internal: not a stable API.
"""
