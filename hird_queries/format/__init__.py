"""The canonical layout of source text. It knows syntax alone: no names, types or files."""

from hird_queries.format.source import Formatted, format_file, format_source

__all__ = ["Formatted", "format_file", "format_source"]
