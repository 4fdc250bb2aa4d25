"""What the prompt `author_supervised_module` tells an agent."""


def authoring_text(file: str, purpose: str) -> str:
    return f"""\
Write a Hirð module at `{file}` that {purpose}.

1. Read hird://docs/writing-hird-llm and hird://phrasebook first.
2. Write one actor, its supervisor, and a `main` that uses `supervise` and `child` and sends the
   actor some messages. Give exact effect rows throughout, and an `install` block if the actor calls
   tools.
3. Alternate edits and `check_file` until there is neither an error nor a warning.
4. Compare the result with the purpose through `list_definitions`, `explain_actor_protocol`,
   `emit_actor_effect_graph` and `explain_effect_row`, and base your report on their answers.
"""
