%% An outside world that never behaves the same way twice. Each call first adds a line to the
%% file `marks`, so a test can tell exactly which externs ran.
-module(world).
-export([draw/1, note/1, slow/1, risky/1, fetch/1, step/1, echo/1, hold/1]).

draw(Bag) -> mark(["draw ", Bag]), dawdle(3), number().

note(#{who := Who}) -> mark(["note ", Who]), ok.

slow(Ms) -> mark("slow"), dawdle(Ms), number().

risky(Who) ->
    mark(["risky ", Who]),
    dawdle(2),
    case rand:uniform(4) of
        1 -> error(bad_luck);
        _ -> number()
    end.

fetch(Page) ->
    mark(["fetch ", Page]),
    dawdle(2),
    case rand:uniform(2) of
        1 -> throw({hird_exn, {busy, number()}});
        2 -> number()
    end.

step(#{who := Who, n := N}) ->
    mark(["step ", Who, " ", integer_to_list(N)]),
    dawdle(4),
    number().

echo(Value) -> mark("echo"), dawdle(2), Value.

%% Returns once a file of that name exists.
hold(Gate) -> mark(["hold ", Gate]), await(Gate).

await(Gate) ->
    case filelib:is_file(Gate) of
        true -> ok;
        false -> timer:sleep(5), await(Gate)
    end.

mark(Text) -> ok = file:write_file("marks", iolist_to_binary([Text, $\n]), [append, raw]).

dawdle(Ms) -> timer:sleep(rand:uniform(Ms + 1) - 1).

number() -> rand:uniform(1000000000).
