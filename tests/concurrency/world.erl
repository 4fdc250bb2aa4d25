%% The externs of the generated programs. Each notes its beginning and its end in the file
%% `executions', so that the verdict does not rest on the runtime's own word:
%%
%%     begin SERIAL ID TOOL [WHO N H]
%%     end SERIAL ok VALUE | end SERIAL err | end SERIAL crash
%%
%% Every run is a new emulator, so this avoids the modules that are slow to load, such as `rand'.
-module(world).
-export([fresh/1, steady_op/1, flaky_op/1, failing_op/1]).

fresh(ok) ->
    Serial = begin_call(["Fresh"]),
    end_call(Serial, os:system_time(microsecond) * 1000 + Serial rem 1000).

steady_op(History) -> op(History, 0).
flaky_op(History) -> op(History, 3).
failing_op(History) -> op(History, 10).

op(#{who := Who, n := N, h := H}, CrashPercent) ->
    Serial = begin_call(["Op", Who, N, H]),
    %% Most calls take a while, so that a signal finds some in flight.
    receive after max(0, below(8) - 2) -> ok end,
    case below(100) of
        Roll when Roll < CrashPercent ->
            note(["end", Serial, "crash"]),
            error(outage);
        Roll when Roll >= 92 ->
            note(["end", Serial, "err"]),
            throw({hird_exn, <<"declined">>});
        _ ->
            end_call(Serial, below(1000000))
    end.

begin_call(Words) ->
    Serial = erlang:unique_integer([positive, monotonic]),
    note(["begin", Serial, hird_call:id() | Words]),
    Serial.

end_call(Serial, Value) ->
    note(["end", Serial, "ok", Value]),
    Value.

note(Words) ->
    Line = [[if is_integer(W) -> integer_to_binary(W); true -> W end, $\s] || W <- Words],
    ok = file:write_file("executions", iolist_to_binary([Line, $\n]), [append, raw]).

below(Limit) ->
    erlang:phash2({os:system_time(), erlang:unique_integer()}, Limit).
