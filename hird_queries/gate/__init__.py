"""What a program can do to the world, from its entry points. It knows nothing of files.

| Module | Gives |
|---|---|
| `values`, `operations`, `typed`, `registers`, `code` | of each body, what bears on reach |
| `summaries`, `solver`, `interpreter`, `serving` | what a function does with given arguments |
| `registry`, `processes` | what each process does, with the `install` blocks that it can meet |
| `facts`, `digests` | that as lines of text, each with the calls behind it |
| `lock`, `changes` | those lines as a file, and the report that compares two sets of them |
| `influence`, `guards`, `rules` | which calls can follow from which, and the manifest's rules |

Wherever the analysis cannot be exact, it claims more than can happen and never less.
"""
