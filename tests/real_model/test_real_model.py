"""`Std.Llm` against llama.cpp on loopback. `make test-model` fetches the server and the model.

The model is too small to be right, so this asserts on types and protocols alone.
"""

import json
import os
import socket
import subprocess
from contextlib import contextmanager
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

from tests.support.manual import first_agent
from tests.support.waiting import wait_until

TYPED = """\
use Std.Llm
use Std.Llm.{Chat, LlmError}
type Kind = Bug | Idea
fn main() → () ! {Tool<Chat>, Exn<LlmError>} =
  let _: { urgent: Bool, kinds: (Kind, Kind) } = Llm.ask("openai-chat:small", "It crashes.") in ()
"""


@contextmanager
def llama_server(log):
    folder = Path(os.environ["HIRD_TEST_MODEL"])
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    url = f"http://127.0.0.1:{port}"
    command = [folder / "llama/bin/llama-server", "-m", folder / "small.gguf", "--jinja"]
    options = f"--host 127.0.0.1 --port {port} --threads 1 --parallel 1 --temp 0".split()
    brevity = ["--logit-bias", "2+6", "--repeat-penalty", "1.3"]  # token 2 ends a reply
    server = subprocess.Popen([*command, *options, *brevity], stdout=log, stderr=log)

    def ready():
        assert server.poll() is None, Path(log.name).read_text()
        try:
            build_opener(ProxyHandler({})).open(f"{url}/health").close()
        except OSError:
            return False
        return True

    try:
        wait_until(ready)
        yield {
            "OPENAI_BASE_URL": f"{url}/v1",
            "ANTHROPIC_BASE_URL": url,
            "OPENAI_API_KEY": "none",
            "ANTHROPIC_API_KEY": "none",
            "no_proxy": "127.0.0.1",
        }
    finally:
        server.kill()
        server.wait()


def test_the_first_agent_runs_over_both_protocols_and_replays_without_the_server(hird, tmp_path):
    programs = {
        "openai": first_agent().replace("gpt-4o-mini", "small"),
        "anthropic": first_agent().replace("openai-chat:gpt-4o-mini", "anthropic:small"),
        "typed": TYPED,
    }
    with open(tmp_path / "server.log", "w") as log, llama_server(log) as env:
        for name, source in programs.items():
            (tmp_path / f"{name}.hird").write_text(source, "utf-8")
            done = hird(
                "run", f"{name}.hird", "--audit-file", f"{name}.jsonl", env=env, timeout=120
            )
            assert done.returncode == 0, done.stderr
    for name in programs:
        first = json.loads((tmp_path / f"{name}.jsonl").read_text().splitlines()[0])
        assert first["tool"] == "Chat" and min(first["result"]["ok"]["usage"].values()) > 0
        replay = hird("run", f"{name}.hird", "--replay", f"{name}.jsonl", env=env)
        assert replay.returncode == 0, replay.stderr
