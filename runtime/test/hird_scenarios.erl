%% Whole runs, for the tests that watch an emulator from outside: `erl -s hird_scenarios run NAME'.
-module(hird_scenarios).

-export([run/1]).

-import(hird_fixture, [at/0, say/1]).

run([library]) ->
    say(<<"no run">>),
    halt();
run([Name]) ->
    Stands = lists:member(Name, [stands, stands_late, lingers, gives_up]),
    Main = fun() -> main(Name) end,
    hird_run:main(#{main => Main, at => at(), stands => Stands, modules => [hird_fixture]}).

main(hello) ->
    say(<<"Hirð"/utf8>>);
main(floats) ->
    Handlers = hird_tool:handle([{hird_fixture:tool(weigh), {mock, fun(_, _) -> ok end}}], #{}),
    {ok, Bytes} = file:read_file("doubles"),
    Floats = [Float || <<Float/float>> <= Bytes],
    hird_tool:call(hird_fixture:site(weigh, {list, float}, unit), Floats, Handlers);
main(crashes) ->
    count_to(20000),
    hird_error:crash(<<"ðone for"/utf8>>, at());
main(floods) ->
    count_to(1 bsl 60);
main(outruns_its_reader) ->
    Page = binary:copy(<<"x">>, 65536),
    [{say(Page), file:write_file("calls", ".", [append])} || _ <- lists:seq(1, 400)];
main(relays) ->
    [First, Second] = [worker(), worker()],
    [
        begin
            Text = integer_to_binary(N),
            Answer = {run, fun(_) -> say(<<"got ", Text/binary>>) end},
            Pass = fun(_) -> say(<<"sent ", Text/binary>>), hird_actor:send(Second, Answer) end,
            hird_actor:send(First, {run, Pass})
        end
     || N <- lists:seq(1, 5000)
    ],
    [hird_actor:request(Pid, get, 60000, at()) || Pid <- [First, Second]];
main(prints) ->
    io:format("to ~ts~n", [<<"ð"/utf8>>]),
    io:format(user, "to user~n", []),
    logger:error("to the logger"),
    logger_std_h:filesync(default),
    say(<<"done">>);
main(asks) ->
    say(unicode:characters_to_binary(io:get_line("Approve? "))),
    {ok, [Number]} = io:fread("", "~d"),
    say(integer_to_binary(Number));
main(spawned_crashes) ->
    crash(worker()),
    say(<<"survived">>);
main(spawned_is_killed) ->
    Pid = worker(),
    await_exit(Pid, {run, fun(_) -> exit(self(), kill) end}),
    say(<<"survived">>),
    await_input();
main(child_crashes) ->
    hird_supervisor:supervise(hird_fixture_sup, at()),
    crash(hird_supervisor:child(hird_fixture_sup, kept, at())),
    say(<<"survived">>);
main(gives_up) ->
    Divide = {run, fun(_) -> hird_error:divide(1, 0, at()) end},
    Doomed = fun() -> hird_actor:send(self(), Divide) end,
    put(inits, [Doomed, fun() -> 0 end]),
    hird_supervisor:supervise(hird_fixture_sup, at()),
    hird_supervisor:stand(at());
main(stands) ->
    hird_supervisor:supervise(hird_fixture_sup, at()),
    say(<<"ready">>),
    hird_supervisor:stand(at()),
    undefined = whereis(hird_fixture_sup),
    say(<<"stood">>);
main(stands_late) ->
    say(<<"ready">>),
    await_input(),
    hird_supervisor:stand(at()),
    say(<<"stood">>);
main(lingers) ->
    main(stands),
    timer:sleep(infinity);
main(waits) ->
    say(<<"ready">>),
    timer:sleep(infinity).

count_to(Last) -> count(1, Last).

count(N, Last) when N > Last -> ok;
count(N, Last) -> say(integer_to_binary(N)), count(N + 1, Last).

worker() -> hird_actor:spawn(hird_fixture, [fun() -> 0 end], at()).

crash(Pid) -> await_exit(Pid, {run, fun(_) -> hird_error:crash(<<"worn out">>, at()) end}).

await_exit(Pid, Message) ->
    Monitor = monitor(process, Pid),
    hird_actor:send(Pid, Message),
    receive {'DOWN', Monitor, _, _, _} -> ok end.

await_input() -> io:get_line("").
