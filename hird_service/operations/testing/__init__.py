"""Building and running a program's tests, for `hird test`, `hird dev` and an editor."""
