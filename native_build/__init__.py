"""Building the wheel, with the checker's hot modules compiled by mypyc where that is possible."""
