-module(hird_actor_tests).

-include_lib("eunit/include/eunit.hrl").

-import(hird_fixture, [at/0]).

-define(SUP, hird_fixture_sup).

%% Each test is the `main' of a process of its own.
processes_test_() ->
    [
        {spawn, fun() -> process_flag(trap_exit, true), Test() end}
     || Test <- [
            fun messages_keep_their_order/0,
            fun a_request_crashes_without_a_reply/0,
            fun a_crash_in_init_crashes_the_caller/0,
            fun whatever_an_extern_raises_is_an_abnormal_exit/0,
            fun a_timer_delivers_as_send_does/0,
            fun children_restart_as_declared/0
        ]
    ].

start(State) -> hird_actor:spawn(hird_fixture, [fun() -> State end], at()).
state(Pid) -> hird_actor:request(Pid, get, 5000, at()).
run(Pid, Step) -> hird_actor:send(Pid, {run, Step}).

exit_after(Pid, Message) ->
    Monitor = monitor(process, Pid),
    hird_actor:send(Pid, Message),
    receive {'DOWN', Monitor, _, _, Reason} -> Reason end.

messages_keep_their_order() ->
    Pid = start([]),
    [run(Pid, fun(Seen) -> [N | Seen] end) || N <- [1, 2, 3]],
    Pid ! stray,
    ?assertEqual([3, 2, 1], hird_actor:request(Pid, get, 1 bsl 70, at())),
    ?assertEqual(normal, exit_after(Pid, quit)).

a_request_crashes_without_a_reply() ->
    Pid = start(0),
    ?assertError({request_failed, ignore, {timeout, 1}}, hird_actor:request(Pid, ignore, 1, at())),
    ?assertError({request_failed, get, _}, hird_actor:request(Pid, get, -1, at())),
    AskSelf = {run, fun(_) -> state(self()) end},
    ?assertMatch({{request_failed, get, calling_self}, _}, exit_after(Pid, AskSelf)),
    ?assertError({request_failed, get, noproc}, state(Pid)).

a_crash_in_init_crashes_the_caller() ->
    Init = fun() -> hird_error:crash(<<"no">>, at()) end,
    ?assertError({spawn_failed, _, {<<"no">>, _}}, hird_actor:spawn(hird_fixture, [Init], at())).

whatever_an_extern_raises_is_an_abnormal_exit() ->
    ?assertMatch({normal, _}, exit_after(start(0), {run, fun(_) -> exit(normal) end})),
    ?assertMatch({{nocatch, _}, _}, exit_after(start(0), {run, fun(_) -> throw({noreply, 1}) end})).

a_timer_delivers_as_send_does() ->
    {Test, Pid, Clock} = {self(), start(0), hird_actor:clock()},
    ?assertError({negative_delay, -1}, hird_actor:schedule(Clock, Pid, quit, -1, at())),
    ok = hird_actor:schedule(Clock, Pid, quit, 1 bsl 70, at()),
    Set = erlang:monotonic_time(millisecond),
    ok = hird_actor:schedule(Clock, Pid, {run, fun(_) -> Test ! rang end}, 20, at()),
    receive rang -> ?assert(erlang:monotonic_time(millisecond) - Set >= 20) end.

children_restart_as_declared() ->
    Child = fun(Id) -> hird_supervisor:child(?SUP, Id, at()) end,
    ?assertError({no_supervisor, ?SUP}, Child(kept)),
    ok = hird_supervisor:supervise(?SUP, at()),
    ?assertError({already_started, ?SUP}, hird_supervisor:supervise(?SUP, at())),
    Changed = fun Changed(Id, Old) ->
        case Child(Id) of Old -> Changed(Id, Old); New -> New end
    end,
    {Kept, Casual} = {Child(kept), Child(casual)},
    run(Kept, fun(_) -> 10 end),
    exit_after(Kept, quit),
    ?assertEqual(1, state(Changed(kept, Kept))),
    exit_after(Casual, quit),
    ?assertError({no_child, casual}, Changed(casual, Casual)),
    exit_after(Child(kept), quit),
    ?assertError({supervisor_down, ?SUP, _}, hird_supervisor:stand(at())),
    put(inits, [fun() -> 1 end, fun() -> Child(kept) end]),
    ?assertError(
        {child_failed, ?SUP, casual, {{child_in_init, ?SUP}, _}},
        hird_supervisor:supervise(?SUP, at())
    ).

a_budget_counts_to_the_millisecond_test() ->
    {ok, Once} = hird_restart_budget:spend(999, 1, 1, hird_restart_budget:new()),
    ?assertEqual(spent, hird_restart_budget:spend(1999, 1, 1, Once)),
    ?assertMatch({ok, _}, hird_restart_budget:spend(2000, 1, 1, Once)).
