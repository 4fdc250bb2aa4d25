"""The same world as `world.erl`."""

import os
import time


def act(name, call_id):
    with open("marks", "a") as marks:
        marks.write(f"{name} {call_id}\n")
    while os.path.exists(f"{name}.held"):
        time.sleep(0.01)
    if os.path.exists(f"{name}.down"):
        raise ConnectionError("outage")
    return "one" if os.path.exists(f"{name}.wrong") else 1
