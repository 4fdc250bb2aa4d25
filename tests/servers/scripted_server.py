"""An MCP server that misbehaves to order. It uses no SDK, so it starts at once and can be wrong.

It serves stdio when run, and `http_server` serves the same tools on loopback.
"""

import json
import os
import signal
import subprocess
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

TOOLS = ["echo", "reply", "leak", "meet", "die", "pid", "linger", "hang"]
PAGE_SIZE = 2
MEETING = threading.Barrier(3, timeout=20)
HANGING = {}


def text(words, **more):
    return {"content": [{"type": "text", "text": words}], **more}


def listing(cursor):
    paging = {"properties": {"perPage": {}, "sort-by": {}}}
    tools = [{"name": name, "inputSchema": {"type": "object", **paging}} for name in TOOLS]
    tools[2] |= {"description": 3, "outputSchema": [], "annotations": "odd"}
    tools[3]["inputSchema"] = {"properties": {"any": True}, "required": None}
    tools[4]["inputSchema"] = None
    tools[0]["inputSchema"] |= {"required": ["owner"]}
    tools[0]["inputSchema"]["properties"] = {
        **paging["properties"],
        "owner": {"type": ["string", "null"]},
    }
    tools.append({"name": "free", "inputSchema": {}, "outputSchema": {"type": "object"}})
    start = int(cursor or 0)
    end = start + PAGE_SIZE
    following = PAGE_SIZE if "--endless" in sys.argv else end
    return {"tools": tools[start:end], "nextCursor": str(following) if tools[end:] else ""}


def call(name, arguments, secret):
    if name == "echo":
        return text(json.dumps(arguments, sort_keys=True))
    if name in ("reply", "free"):
        return {"content": [], **json.loads(arguments["json"].replace("$SECRET", secret))}
    if name == "leak":
        print(f"printed {secret}", flush=True)
        print(f"logged {secret!r}", file=sys.stderr, flush=True)
        if arguments["how"] == "protocol":
            raise ValueError(f"bad {secret}")
        return text(f"said {secret}", isError=arguments["how"] == "error")
    if name == "meet":
        MEETING.wait()
        return text("met")
    if name == "die":
        if arguments:
            raise ConnectionAbortedError
        os._exit(3)
    if name == "linger":
        signal_proof = "import signal, time; signal.signal(15, signal.SIG_IGN); time.sleep(60)"
        child = subprocess.Popen([sys.executable, "-c", signal_proof], stdout=subprocess.DEVNULL)
        threading.Thread(target=time.sleep, args=[60], daemon=False).start()
        return text(f"{os.getpid()} {child.pid}")
    return text(str(os.getpid()))


def note(event):
    with open("events", "a") as events:
        events.write(f"{event}\n")


def hang(request):
    """Note the call and, if it comes, its cancellation. It is never answered."""
    name = HANGING[request["id"]] = request["params"]["arguments"]["name"]
    note(f"id {request['params']['_meta']['call_id']}")
    note(f"start {name}")
    threading.Event().wait()


def notice(notification):
    if notification["method"] == "notifications/cancelled":
        note(f"cancelled {HANGING[notification['params']['requestId']]}")


def answer(request, secret):
    params = request.get("params") or {}
    try:
        if request["method"] == "initialize":
            result = {
                "protocolVersion": "2025-06-18",
                "capabilities": {"tools": {}},
                "serverInfo": {"name": "scripted", "version": "1"},
            }
        elif request["method"] == "tools/list":
            result = listing(params.get("cursor"))
        elif request["method"] == "ping":
            result = {}
        elif params["name"] == "hang":
            hang(request)
        else:
            result = call(params["name"], params.get("arguments"), secret)
        outcome = {"result": result}
    except ValueError as failure:
        outcome = {"error": {"code": -32603, "message": str(failure)}}
    return (
        json.dumps({"jsonrpc": "2.0", "id": request["id"], **outcome})
        .encode()
        .replace(b"$BYTE", b"\xff\x01")
    )


def http_server(authorization):
    refused = {}

    def refusal(request):
        """A call's argument `statuses` lists what its first attempts get."""
        arguments = request["params"]["arguments"]
        left = refused.setdefault(arguments.get("name"), arguments.get("statuses", []))
        return left.pop(0) if left else None

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            offered = self.headers["Authorization"]
            if offered != authorization:
                self.respond(401, f"who is {offered}?".encode())
            elif request["method"] == "tools/call" and (status := refusal(request)):
                self.respond(status, b"No valid session ID")
            elif "id" in request:
                self.respond(200, answer(request, offered))
            else:
                notice(request)
                self.respond(202, b"")

        def respond(self, status, body):
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(body)))
            self.send_header("Mcp-Session-Id", "one")
            self.send_header("Retry-After", "601" if refused.get("for ever") else "0")
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.handle_error = lambda *_: None
    return server


def serve_stdio():
    def reply(request):
        os.write(1, answer(request, f"{os.getenv('FIRST')} {os.getenv('SECOND')}") + b"\n")

    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    for request in map(json.loads, sys.stdin):
        if "id" in request:
            threading.Thread(target=reply, args=[request], daemon=True).start()
        else:
            notice(request)


if __name__ == "__main__":
    serve_stdio()
