"""An incremental query engine. It knows nothing of Hirð. Internal: not a stable API.

Declare inputs with `Input`, derive values from them with `@query` or `@firewall`, and read
both through a `Database`. After an edit, a read gives what a fresh database would give, and runs
only the queries that the edit reached.
"""

from hird_db import _database
from hird_db._database import Database, known_equal
from hird_db._declare import Input, firewall, query
from hird_db._errors import Cancelled, CycleError, MisuseError
from hird_db._memo import Durability, Memo, QueryStats
from hird_db._trace import Trace

IS_NATIVE = not _database.__file__.endswith(".py")
"""Whether this installation runs the modules that mypyc compiled."""

__all__ = [
    "IS_NATIVE",
    "Cancelled",
    "CycleError",
    "Database",
    "Durability",
    "Input",
    "Memo",
    "MisuseError",
    "QueryStats",
    "Trace",
    "firewall",
    "known_equal",
    "query",
]
