"""What changed between two effect graphs, as pure functions of the two JSON documents.

`baseline.parse_baseline` turns saved bytes into a document, `compare.compare` turns two documents
into a report, and `text` words it. The package stays ignorant of the database and of files.
"""
