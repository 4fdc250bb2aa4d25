"""What every layer may use: errors, standard streams, deep stacks, and the process's own facts.

It knows nothing of programs. Most of it is on the thin client's path: import nothing slow here.

Internal: not a stable API.
"""
