"""A mutation fuzzer, guided by outcomes: an input that provokes a new one is mutated further.

Runs are seeded. `HIRD_FUZZ_SEED` picks another run, and `HIRD_TEST_THOROUGH` a long one.
"""

import os
import re
import traceback
from random import Random

_TOKEN = re.compile(rb"\w+|\s+|[\xc0-\xff][\x80-\xbf]*|.", re.DOTALL)
_LONGEST_INPUT = 20_000


def fuzz(target, seeds, words, runs):
    """Give `target` mutants of `seeds`, and return the set of outcomes that it names for them.

    `words` are spliced in. A run goes on past a failure, and reports the shortest input for each
    place that raised.
    """
    chance = Random(os.environ.get("HIRD_FUZZ_SEED", "0"))
    corpus, seen, failures = list(seeds), set(), {}
    for _ in range(runs):
        data = chance.choice(corpus)
        for _ in range(chance.choice([1, 1, 1, 2, 4])):
            data = mutate(chance, data, chance.choice(corpus), words)[:_LONGEST_INPUT]
        try:
            outcomes = set(target(data))
        except Exception as failure:
            place = traceback.extract_tb(failure.__traceback__)[-1]
            report = f"{data!r}\n{''.join(traceback.format_exception(failure, limit=-4))}"
            key = place.filename, place.lineno
            failures[key] = min(report, failures.get(key, report), key=len)
            continue
        if not outcomes <= seen:
            seen |= outcomes
            corpus.append(data)
    assert not failures, "\n".join(failures.values())
    return seen


def mutate(chance, data, other, words):
    cut = chance.choice([_tokens, _tokens, _tokens, _lines])
    parts = cut(data) or [b""]
    at = chance.choice([index for index, it in enumerate(parts) if it.strip()] or [0])
    span = slice(at, at + chance.choice([1, 1, 1, 2, 5]))
    match chance.randrange(10):
        case 0:
            del parts[span]
        case 1:
            parts[span] *= chance.choice([2, 2, 3, 300])
        case 2:
            parts.insert(at, chance.choice(words))
        case 3:
            parts[at] = chance.choice(words)
        case 4:
            donor = cut(other) or [b""]
            start = chance.randrange(len(donor))
            parts[at:at] = donor[start : start + chance.randint(1, 8)]
        case 5:
            there = chance.randrange(len(parts))
            parts[at], parts[there] = parts[there], parts[at]
        case 6:
            offset = chance.randrange(len(data) + 1)
            rest = chance.choice([b"", chance.randbytes(1) + data[offset + 1 :]])
            return data[:offset] + rest
        case _:  # a token of the same kind usually gets past the parser
            alike = [it for it in [*parts, *words] if _kind(it) == _kind(parts[at])]
            parts[at] = chance.choice(alike)
    return b"".join(parts)


def _tokens(data):
    return _TOKEN.findall(data)


def _lines(data):
    return data.splitlines(keepends=True)


def _kind(token):
    first = token[:1]
    return first.isdigit(), first.islower(), first.isupper(), first.isspace()


def gist(message):
    """A message without what it quotes, to serve as an outcome."""
    return re.sub(r'`[^`]*`|"[^"]*"|\d+', "", message)[:50]
