"""The canonical layout of source text. It knows syntax alone: no names, types or files.

This is the one printer of source: whatever generates Hirð for people to read has it laid out here.
"""

from hird_queries.format.source import Formatted, format_file, format_source, lay_out

__all__ = ["Formatted", "format_file", "format_source", "lay_out"]
