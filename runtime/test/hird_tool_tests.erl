-module(hird_tool_tests).

-include_lib("eunit/include/eunit.hrl").

-import(hird_fixture, [at/0, site/3, site/4, tool/1]).

-define(FAULT, {<<"Fixture.Fault">>, {adt, hird_fixture, <<"Fault">>, []}}).

gives(Value) -> {mock, fun(_, _) -> Value end}.
raises(Type, Error) -> {mock, fun(_, _) -> hird_error:raise(Type, Error, at()) end}.
adds(N) -> {wrapper, fun(_, Handlers) -> N + count(Handlers) end}.

extern(Body) ->
    put(extern, Body),
    {extern, erlang, hird_fixture, evaluate}.

count(Handlers) -> hird_tool:call(site(count, unit, int), ok, Handlers).
handle(Handler, Outer) -> hird_tool:handle([{tool(count), Handler}], Outer).
install(Handler, Body) -> hird_registry:install([{tool(count), Handler}], Body).

fallible(Handler) ->
    Site = site(count, unit, int, [?FAULT, {<<"String">>, string}]),
    hird_tool:call(Site, ok, handle(Handler, #{})).

caught(Type, Body) ->
    hird_error:catching([{Type, fun(Error, _) -> {Type, Error} end}], #{}, Body).

the_last_arm_serves_test() ->
    Arms = [{tool(count), gives(1)}, {tool(count), gives(2)}],
    ?assertEqual(2, count(hird_tool:handle(Arms, #{}))),
    Catches = [{<<"Int">>, fun(_, _) -> first end}, {<<"Int">>, fun(_, _) -> last end}],
    Raise = fun() -> hird_error:raise(<<"Int">>, 0, at()) end,
    ?assertEqual(last, hird_error:catching(Catches, #{}, Raise)).

tools_of_two_modules_are_apart_test() ->
    Other = hird_tool:handle([{{elsewhere, count}, gives(1)}], #{}),
    ?assertError({unhandled_tool, count}, count(Other)).

a_handler_runs_outside_its_block_test() ->
    ?assertEqual(111, count(handle(adds(100), handle(adds(10), handle(gives(1), #{}))))).

a_mock_lets_go_of_the_handler_that_it_replaces_test() ->
    ?assertEqual(handle(gives(2), #{}), handle(gives(2), handle(gives(1), #{}))).

the_set_wins_over_the_registry_test() ->
    ?assertEqual(1, install(gives(2), fun() -> count(handle(gives(1), #{})) end)),
    ?assertEqual(12, install(gives(2), fun() -> count(handle(adds(10), #{})) end)).

an_installed_handler_sees_the_registry_outside_its_block_test() ->
    Call = fun() -> count(#{}) end,
    ?assertEqual(11, install(gives(1), fun() -> install(adds(10), Call) end)),
    ?assertError({unhandled_tool, count}, install(adds(10), Call)).

installs_nest_deeply_test() ->
    Arms = [{tool(count), adds(1)}, {tool(other), gives(0)}],
    Nest = fun
        Nest(0) -> count(#{});
        Nest(N) -> hird_registry:install(Arms, fun() -> Nest(N - 1) end)
    end,
    ?assertEqual(100, install(gives(0), fun() -> Nest(100) end)).

an_install_is_undone_by_a_crash_test() ->
    ?assertError(boom, install(gives(1), fun() -> error(boom) end)),
    ?assertError({unhandled_tool, count}, count(#{})).

an_install_is_undone_by_a_kill_test() ->
    Test = self(),
    Hold = fun() -> Test ! installed, receive after infinity -> ok end end,
    Owner = spawn(fun() -> install(gives(1), Hold) end),
    receive installed -> ?assertEqual(1, count(#{})) end,
    exit(Owner, kill),
    Wait = fun Wait() -> hird_registry:current() =:= #{} orelse Wait() end,
    ?assert(Wait()).

errors_are_caught_by_type_test() ->
    Raise = fun() -> fallible(raises(<<"String">>, <<"no">>)) end,
    ?assertEqual(
        {<<"String">>, <<"no">>},
        caught(<<"String">>, fun() -> caught(<<"Fixture.Fault">>, Raise) end)
    ).

an_externs_error_takes_the_type_that_it_fits_test() ->
    Throwing = fun(E) -> fun() -> fallible(extern(fun() -> throw({hird_exn, E}) end)) end end,
    ?assertEqual({<<"Fixture.Fault">>, jammed}, caught(<<"Fixture.Fault">>, Throwing(jammed))),
    ?assertEqual({<<"String">>, <<"x">>}, caught(<<"String">>, Throwing(<<"x">>))),
    ?assertError(
        {handler_error, count, #{expected := <<"Fault or String">>, found := 7}}, (Throwing(7))()
    ).

an_undeclared_error_leaving_a_handler_is_a_crash_test() ->
    Raise = fun() -> fallible(raises(<<"Other.Fault">>, jammed)) end,
    ?assertError({handler_error, count, _}, caught(<<"Other.Fault">>, Raise)).

every_result_is_checked_test() ->
    ?assertError({handler_result, count, #{found := 1.0}}, fallible(extern(fun() -> 1.0 end))),
    ?assertError({handler_result, count, #{found := ok}}, fallible(gives(ok))).

an_externs_exception_passes_unchanged_test() ->
    ?assertExit(gone, fallible(extern(fun() -> exit(gone) end))),
    ?assertThrow(ball, fallible(extern(fun() -> throw(ball) end))).

a_call_that_cannot_be_recorded_is_not_made_test() ->
    Handlers = handle(extern(fun() -> error(called) end), #{}),
    Site = site(count, string, int),
    ?assertError({tool_args, count, _}, hird_tool:call(Site, <<255>>, Handlers)).
