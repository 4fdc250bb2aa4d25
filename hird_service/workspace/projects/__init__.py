"""Projects on disk: manifests, locks, and the folders of each package. Internal: not a stable API.

It only reads, and runs nothing: `operations/fetching.py` alone uses git. What is wrong with a
project is a diagnostic with a place, and never an exception.
"""
