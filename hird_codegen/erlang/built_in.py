"""The built-in handlers, which serve a tool of `Std` unless the program does."""

from typing import Final, NamedTuple

from hird_codegen.erlang import layout, literals, names

_IN_PYTHON: Final[frozenset[str]] = frozenset(
    [
        # The tools that Python serves, by qualified name. Erlang serves the others.
        "Std.Http.Accept",
        "Std.Http.Fetch",
        "Std.Http.Respond",
        "Std.Llm.Chat",
        "Std.Secret.CompareSecret",
    ]
)
_WAITS: Final = frozenset(["Std.Http.Accept", "Std.Sys.ReadLine"])
# The server makes the digests that `Std.Secret` compares, so the two need the same key.
_SHARED_HOSTS: Final = {"secret": "http"}


class BuiltIn(NamedTuple):
    """The tool `FooBar` of `Std.X` is `hird_std_x:foo_bar/1`, or `hird_std.x.foo_bar` in Python."""

    module: str
    tool: str

    @property
    def in_python(self) -> bool:
        return f"{self.module}.{self.tool}" in _IN_PYTHON

    @property
    def waits(self) -> bool:
        """Whether it only waits for input, so that a stop need not let it finish."""
        return f"{self.module}.{self.tool}" in _WAITS

    @property
    def target(self) -> str:
        """The Erlang or Python module."""
        return f"hird_std{'.' if self.in_python else '_'}{self._stem}"

    @property
    def function(self) -> str:
        return names.tag(self.tool).strip("'")

    @property
    def host(self) -> str:
        """Each module has its own, so that none waits for the imports of another."""
        return layout.tuple_of("std", names.atom(_SHARED_HOSTS.get(self._stem, self._stem)))

    @property
    def handler(self) -> str:
        """As an Erlang term."""
        if self.module == "Std.Sys":  # the dispatcher and the conductor know these by name
            return layout.tuple_of("last_resort", names.tag(self.tool))
        if self.in_python:
            function = literals.binary(self.function)
            return layout.tuple_of("extern", self.host, names.atom(self.target), function)
        return layout.tuple_of("extern", "erlang", self.target, names.tag(self.tool))

    @property
    def _stem(self) -> str:
        return self.module.removeprefix("Std.").lower()
