%% A run from start to exit status.
%%
%% `main' has a process of its own. This one hears of everything that decides how the run ends:
%% `main' finishing, actors crashing and stop requests. It alone prints crash reports.
-module(hird_run).

-export([main/1, await_stop/0, request_stop/1]).
-export([actor_started/2, actor_crashed/2, supervisor_gave_up/1]).

-define(SIGHUP, 1).
-define(SIGINT, 2).
-define(SIGPIPE, 13).
%% How long a program may take to stop by itself once its launcher is dead.
-define(ORPHAN_MS, 5000).

-record(run, {
    main :: reference(),
    at :: hird_error:at(),
    stands :: boolean(),
    %% A stop request holds for the rest of the run.
    stopping = false :: boolean(),
    interrupted = false :: boolean(),
    standing = [] :: [{pid(), reference()}],
    actors = #{} :: #{pid() => {module(), hird_actor:parent()}},
    status = 0 :: 0 | 1
}).

-spec main(#{
    main := fun(() -> ok), at := hird_error:at(), stands := boolean(), modules := [module()]
}) -> no_return().
main(Program) ->
    try
        run(Program)
    catch
        %% Left to the emulator, this would be printed on stdout and dumped to a file.
        _:Reason:Stack -> abort(hird_report:internal({Reason, Stack}))
    end.

run(#{main := Main, at := At, stands := Stands}) ->
    register(?MODULE, self()),
    process_flag(priority, high),
    hird_signal:listen(),
    hird_console:take_over(),
    open_sink(),
    {_, Monitor} = spawn_monitor(fun() -> run_main(Main) end),
    loop(#run{main = Monitor, at = At, stands = Stands}).

open_sink() ->
    Target =
        case init:get_argument(hird_audit_file) of
            error -> stdout;
            {ok, [[Path]]} -> Path;
            {ok, _} -> abort("-hird_audit_file takes one path")
        end,
    case hird_audit:open(Target, fun(Reason) -> sink_failed(Target, Reason) end) of
        ok -> ok;
        {error, Reason} -> abort(hird_report:sink("open", Target, Reason))
    end.

-spec sink_failed(term(), term()) -> no_return().
sink_failed(stdout, Reason) when Reason =:= epipe; Reason =:= econnreset -> halt(128 + ?SIGPIPE);
sink_failed(Target, Reason) -> abort(hird_report:sink("write", Target, Reason)).

-spec abort(unicode:chardata()) -> no_return().
abort(Message) ->
    hird_console:say(Message),
    halt(1).

%% The process stays, since its exit would take its supervisors down before the run has ended.
run_main(Main) ->
    process_flag(trap_exit, true),
    put(hird_role, main),
    try Main() of
        _ -> tell(main_returned)
    catch
        Class:Reason:Stack -> tell({main_crashed, hird_error:uncaught(Class, Reason, Stack)})
    end,
    receive after infinity -> ok end.

%% Events

%% The caller is sent `{Ref, stop}' once a stop has been requested.
-spec await_stop() -> reference().
await_stop() ->
    Ref = make_ref(),
    tell({standing, {self(), Ref}}),
    Ref.

-spec request_stop(Signal :: pos_integer() | launcher_died) -> ok.
request_stop(Cause) ->
    tell({stop, Cause}).

-spec actor_started(module(), hird_actor:parent()) -> ok.
actor_started(Actor, Parent) ->
    tell({actor_started, self(), {Actor, Parent}}).

-spec actor_crashed(init | {handling, term()}, {term(), list()}) -> ok.
actor_crashed(Doing, Crash) ->
    tell({actor_crashed, self(), Doing, Crash}).

-spec supervisor_gave_up(module()) -> ok.
supervisor_gave_up(Sup) ->
    tell({gave_up, Sup}).

%% There is no run when Erlang code uses compiled modules as a library.
tell(Event) ->
    case whereis(?MODULE) of
        undefined -> ok;
        Run -> Run ! Event, ok
    end.

loop(#run{main = Main, actors = Actors} = Run) ->
    receive
        main_returned ->
            finish(Run#run.status);
        {main_crashed, Crash} ->
            fail(Crash, Run);
        {'DOWN', Main, process, _, Reason} ->
            fail({Reason, []}, Run);
        {actor_started, Pid, Actor} ->
            monitor(process, Pid),
            loop(Run#run{actors = Actors#{Pid => Actor}});
        {actor_crashed, Pid, Doing, Crash} ->
            {{Actor, Parent}, Others} = maps:take(Pid, Actors),
            hird_console:say(hird_report:actor(Actor, Parent, Doing, Crash)),
            loop(failed_if(is_atom(Parent), Run#run{actors = Others}));
        {'DOWN', _, process, Pid, Reason} when is_map_key(Pid, Actors) ->
            {Actor, Others} = maps:take(Pid, Actors),
            loop(actor_exited(Actor, Reason, Run#run{actors = Others}));
        {gave_up, Sup} ->
            hird_console:say(hird_report:gave_up(Sup)),
            loop(Run);
        {standing, Waiter} ->
            loop(release(Run#run{standing = [Waiter | Run#run.standing]}));
        {stop, Cause} ->
            loop(stop(Cause, Run));
        _ ->
            loop(Run)
    end.

%% The actor did not crash in its own code: it stopped, or an exit signal ended it. Such a signal
%% travels up the links, and fails the run if it reaches `main' and not a supervisor.
actor_exited(_, normal, Run) ->
    Run;
actor_exited({_, Parent}, shutdown, Run) when Parent =/= main ->
    Run;
actor_exited({Actor, Parent}, Reason, Run) ->
    hird_console:say(hird_report:linked(Actor, Parent, Reason)),
    failed_if(Parent =:= main, Run).

failed_if(true, Run) -> Run#run{status = 1};
failed_if(false, Run) -> Run.

stop(launcher_died, Run) ->
    erlang:send_after(?ORPHAN_MS, self(), {stop, orphaned}),
    stop(?SIGHUP, Run);
stop(orphaned, _) ->
    finish(128 + ?SIGHUP);
stop(Signal, #run{stands = false}) ->
    finish(128 + Signal);
stop(?SIGINT, #run{interrupted = true}) ->
    finish(128 + ?SIGINT);
stop(Signal, #run{interrupted = Interrupted} = Run) ->
    release(Run#run{stopping = true, interrupted = Interrupted orelse Signal =:= ?SIGINT}).

release(#run{stopping = true, standing = Waiters} = Run) ->
    _ = [hird_server:reply(Waiter, stop) || Waiter <- Waiters],
    Run#run{standing = []};
release(Run) ->
    Run.

-spec fail({term(), list()}, #run{}) -> no_return().
fail(Crash, #run{at = At}) ->
    hird_audit:close(),
    abort(hird_report:main(At, Crash)).

-spec finish(non_neg_integer()) -> no_return().
finish(Status) ->
    hird_audit:close(),
    halt(Status).
