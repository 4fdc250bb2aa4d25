"""What the prompt `author_supervised_module` tells an agent."""


def authoring_text(file: str, purpose: str) -> str:
    return f"""\
Write a Hirð module at `{file}` that {purpose}.

1. Begin by reading the resources `hird://docs/writing-hird-llm` and `hird://phrasebook`. Hirð is
   not a language that you can guess, and the first has a whole program of the shape wanted here.

2. Write the file yourself, since this server only reads. It should hold:
   - one actor, whose `init` takes a single parameter;
   - a supervisor with that actor as its child;
   - a `main` that starts the supervisor with `supervise`, finds the actor with `child`, and sends
     it some messages. End with a `request`, or the run may be over before they are handled;
   - if the actor calls tools, an `install` block around all of that, with a handler for each
     tool that you declare.
   Make every effect row exact: it lists all that its body performs, and nothing more.
   If the actor can refuse something, reply with a `Result`: an error that leaves a handler crashes
   the actor. The guide shows how, under "Refusing with a typed error".

3. Call `check_file`, mend what it reports, and repeat until there is no error and no warning.
   `ok` ignores warnings, so look for an empty `diagnostics`. `explain_diagnostic` explains a code.

4. Ask the compiler whether the module serves its purpose, and go back to step 2 if it does not:
   - `list_definitions` for what the module declares;
   - `explain_actor_protocol` for the actor's state, messages and rows;
   - `emit_actor_effect_graph` for the tools that it reaches, and who restarts it;
   - `explain_effect_row` for what `main` can do.

5. If you have a shell, run it with `hird run`. Each tool call prints one audit record.

Base your report on those answers, not on what you meant to write.
"""
