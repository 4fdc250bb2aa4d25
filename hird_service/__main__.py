"""`python -m hird_service` is the `hird` command."""

from hird_service.client import main

main()
