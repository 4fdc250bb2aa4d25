"""The order in which firewall queries settle after an edit. Each may read only those before it."""

from typing import Final

PARSE: Final = 1
OUTLINE: Final = 2
MODULE_NAMES: Final = 3
EXPORT: Final = 4
IMPORT_GRAPH: Final = 5
IMPORT: Final = 6
SCOPE: Final = 7
LOOKUP: Final = 8
ALIAS: Final = 9
INTERFACE: Final = 10
DEFINITION: Final = 11
INFERRED_CALLS: Final = 12
INFERRED_GROUPS: Final = 13
GROUP: Final = 14
