"""The estimate of what a text costs a model. It is the same for all, and needs no tokenizer."""

from typing import Final

CODE_POINTS_PER_TOKEN: Final = 4


def tokens(text: str) -> int:
    return -(-len(text) // CODE_POINTS_PER_TOKEN)
