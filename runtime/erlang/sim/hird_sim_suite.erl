%% A run of `hird test': the chosen tests in turn, each with one line of JSON on stderr.
-module(hird_sim_suite).

-export([main/1]).

-dialyzer({no_return, end_with_launcher/0}).

-type test() :: #{at := hird_error:at(), body := fun(() -> term()), atom() => term()}.

-spec main(#{tests := [test()], hosted := boolean()}) -> no_return().
main(#{tests := Tests, hosted := Hosted}) ->
    try
        end_with_launcher(),
        hird_console:take_over(),
        _ = Hosted andalso hird_host:start(),
        All = list_to_tuple(Tests),
        [run(element(list_to_integer(N), All), options()) || N <- argument(hird_tests)]
    of
        _ -> halt(0)
    catch
        _:Reason:Stack ->
            hird_console:say(hird_report:internal({Reason, Stack})),
            halt(1)
    end.

%% A test has nothing to drain.
end_with_launcher() ->
    [Descriptor] = argument(hird_control),
    Fd = list_to_integer(Descriptor),
    spawn(fun() ->
        Pipe = open_port({fd, Fd, Fd}, [in, eof]),
        receive {Pipe, _} -> halt(1, [{flush, false}]) end
    end).

options() ->
    maps:from_list(
        [{explore, list_to_integer(N)} || N <- argument(hird_explore)] ++
            [{seed, list_to_integer(Seed)} || Seed <- argument(hird_seed)] ++
            [{schedule, list_to_binary(Token)} || Token <- argument(hird_schedule)] ++
            [{faults, init:get_argument(hird_faults) =/= error}]
    ).

argument(Flag) ->
    case init:get_argument(Flag) of
        {ok, [Words]} -> Words;
        error -> []
    end.

run(#{at := At, body := Body}, Options) ->
    Start = erlang:monotonic_time(microsecond),
    Result = hird_sim:run(Body, Options#{at => At}),
    Took = erlang:monotonic_time(microsecond) - Start,
    Shown = maps:with([status, schedules, output, kind, message, at, story, schedule], Result),
    Diff = case Result of #{detail := #{differences := _} = Detail} -> Detail; _ -> null end,
    hird_console:print([<<"\x1ehird-test ">>, json(Shown#{microseconds => Took, diff => Diff})]).

json(null) ->
    "null";
json(Atom) when is_atom(Atom) ->
    json(atom_to_binary(Atom));
json(Int) when is_integer(Int) ->
    integer_to_binary(Int);
json(Text) when is_binary(Text) ->
    {ok, Quoted} = hird_wire:value(string, unicode:characters_to_binary(hird_show:text(Text))),
    Quoted;
json({File, Line}) ->
    json([unicode:characters_to_binary(File), Line]);
json(Items) when is_list(Items) ->
    [$[, lists:join($,, lists:map(fun json/1, Items)), $]];
json(Map) ->
    [${, lists:join($,, [[json(Key), $:, json(It)] || {Key, It} <- maps:to_list(Map)]), $}].
