"""`hird schema`."""

import json
from argparse import ArgumentParser, Namespace

from hird_service.base.errors import CommandError
from hird_service.operations.request import Request
from hird_service.schemas import shipped_schemas


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "name", nargs="?", metavar="NAME", help="the schema to print; without it, list them"
    )
    parser.epilog = "The schemas allow fields that they do not list, since fields may be added."


def run(args: Namespace, request: Request) -> int:
    schemas = shipped_schemas()
    if args.name is None:
        width = max(map(len, schemas))
        for name, path in schemas.items():
            request.out(f"{name:{width}}  {json.loads(path.read_bytes())['title']}\n")
    elif args.name in schemas:
        request.out(schemas[args.name].read_text("utf-8"))
    else:
        message = f"there is no schema `{args.name}`; the names are {', '.join(schemas)}"
        raise CommandError(message, "invalid_params")
    return 0
