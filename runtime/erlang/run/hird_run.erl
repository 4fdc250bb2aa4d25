%% A run from start to exit status.
%%
%% `main' has a process of its own. This one hears of everything that decides how the run ends:
%% `main' finishing, actors crashing and stop requests. It alone prints crash reports.
-module(hird_run).

-export([main/1, await_stop/0, request_stop/1]).
-export([actor_started/2, actor_crashed/1, actor_ended/2, supervisor_gave_up/1]).
-export([open_sink/2, conclude/2, abort/1]).

-include_lib("kernel/include/file.hrl").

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
    actors = #{} :: #{pid() => {hird_trace:id() | undefined, {module(), hird_actor:parent()}}},
    status = 0 :: 0 | 1
}).

-spec main(#{
    main := fun(() -> ok), at := hird_error:at(), stands := boolean(), modules := [module()],
    hosted => boolean()
}) -> no_return().
main(Program) ->
    try
        run(Program)
    catch
        %% Left to the emulator, this would be printed on stdout and dumped to a file.
        _:Reason:Stack -> abort(hird_report:internal({Reason, Stack}))
    end.

run(#{main := Main, at := At, stands := Stands, modules := Modules} = Program) ->
    Hosted = maps:get(hosted, Program, false),
    register(?MODULE, self()),
    process_flag(priority, high),
    hird_signal:listen(),
    hird_console:take_over(),
    {Kind, Body} =
        case {path(hird_replay), path(hird_resume), path(hird_audit_file)} of
            {none, none, Audit} ->
                open_sink(Audit),
                hird_audit:traced() andalso ets:new(hird_children, [named_table, public]),
                {live, fun() -> run_live(Main, Hosted) end};
            {Log, none, Audit} ->
                same_file(Log, Audit) andalso abort("the audit file cannot be the replayed log"),
                {replay, fun() -> conduct(replay, Log, Audit, Modules, Main, false) end};
            {none, Log, none} ->
                {resume, fun() -> conduct(resume, Log, none, Modules, Main, Hosted) end};
            _ ->
                abort("-hird_resume excludes -hird_replay and -hird_audit_file")
        end,
    {_, Monitor} = spawn_monitor(Body),
    %% A replay's stand is not the user's to end: a signal cuts the replay short.
    loop(#run{main = Monitor, at = At, stands = Stands andalso Kind =/= replay}).

path(Flag) ->
    case init:get_argument(Flag) of
        error -> none;
        {ok, [[Path]]} -> Path;
        {ok, _} -> abort([$-, atom_to_list(Flag), " takes one path"])
    end.

same_file(_, none) ->
    false;
same_file(One, Other) ->
    case {file:read_file_info(One, [raw]), file:read_file_info(Other, [raw])} of
        {{ok, #file_info{type = regular, inode = Inode, major_device = Device}},
         {ok, #file_info{inode = Inode, major_device = Device}}} ->
            Inode =/= 0 orelse One =:= Other;
        _ ->
            false
    end.

open_sink(none) -> open_sink(stdout, #{});
open_sink(Path) -> open_sink(Path, #{}).

-spec open_sink(stdout | file:filename(), map()) -> ok.
open_sink(Target, Options) ->
    case hird_audit:open(Target, fun(Reason) -> sink_failed(Target, Reason) end, Options) of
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
run_live(Main, Hosted) ->
    Hosted andalso hird_host:start(),
    hird_audit:traced() andalso hird_trace:begin_main(),
    conclude(run_main(Main), none),
    receive after infinity -> ok end.

conduct(Kind, Log, Audit, Modules, Main, Hosted) ->
    Conducted = fun() -> hird_trace:begin_main(), hird_gate:pass({finish, run_main(Main)}) end,
    try hird_recording:load(Kind, Log, Modules) of
        {ok, Setting} ->
            Kind =:= replay andalso open_sink(Audit),
            hird_conductor:run(Setting#{hosted => Hosted}, Conducted);
        {error, Verdict} ->
            conclude(stuck, {failed, Verdict})
    catch
        _:Reason:Stack -> abort(hird_report:internal({Reason, Stack}))
    end.

run_main(Main) ->
    process_flag(trap_exit, true),
    put(hird_role, main),
    try Main() of
        _ -> returned
    catch
        Class:Reason:Stack -> {crashed, hird_error:uncaught(Class, Reason, Stack)}
    end.

%% Events

%% Ends the run: how far `main' got, and the verdict of a replay.
-spec conclude(returned | {crashed, term()} | stuck | cut, {passed | failed, term()} | none) -> ok.
conclude(Outcome, Judgement) ->
    tell({concluded, Outcome, Judgement}).

%% The caller is sent `{Ref, stop}' once a stop has been requested.
-spec await_stop() -> reference().
await_stop() ->
    Ref = make_ref(),
    tell({standing, {self(), Ref}}),
    Ref.

-spec request_stop(Signal :: pos_integer() | launcher_died) -> ok.
request_stop(Cause) ->
    tell({stop, Cause}).

%% Returns once the caller is watched: a monitor set after its end could not say why it ended.
-spec actor_started(module(), hird_actor:parent()) -> ok.
actor_started(Actor, Parent) ->
    case whereis(?MODULE) of
        undefined -> ok;
        Run -> hird_server:call(Run, {actor_started, {hird_trace:id(), {Actor, Parent}}})
    end.

-spec actor_crashed(hird_actor:fate()) -> ok.
actor_crashed(Fate) ->
    tell({actor_crashed, self(), Fate}).

%% For the conductor, which watches its actors itself.
-spec actor_ended({module(), hird_actor:parent()}, hird_actor:fate()) -> ok.
actor_ended(Actor, Fate) ->
    tell({actor_ended, Actor, Fate}).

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
        {concluded, Outcome, Judgement} ->
            conclude(Outcome, Judgement, Run);
        {'DOWN', Main, process, _, Reason} ->
            conclude({crashed, {Reason, []}}, none, Run);
        {{Pid, _} = From, {actor_started, Actor}} ->
            monitor(process, Pid),
            hird_server:reply(From, ok),
            loop(Run#run{actors = Actors#{Pid => Actor}});
        {actor_crashed, Pid, Fate} ->
            loop(bury(Pid, Fate, Run));
        {'DOWN', _, process, Pid, Reason} when is_map_key(Pid, Actors) ->
            loop(bury(Pid, {exited, Reason}, Run));
        {actor_ended, Actor, Fate} ->
            loop(ended(Actor, Fate, Run));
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

%% Traced here, a death counts towards the status of a replay exactly if it did towards this one.
bury(Pid, Fate, #run{actors = Actors} = Run) ->
    {{Id, Actor}, Others} = maps:take(Pid, Actors),
    Class = hird_trace:class(hird_actor:reason(Fate)),
    Id =/= undefined andalso hird_audit:trace([Id, died, Class]),
    ended(Actor, Fate, Run#run{actors = Others}).

ended({Actor, Parent}, {crashed, Doing, Crash}, Run) ->
    hird_console:say(hird_report:actor(Actor, Parent, Doing, Crash)),
    failed_if(is_atom(Parent), Run);
ended(Actor, Fate, Run) ->
    actor_exited(Actor, hird_actor:reason(Fate), Run).

%% The actor did not crash in its own code: it stopped, or an exit signal ended it. Such a signal
%% travels up the links, and fails the run if it reaches `main' and not a supervisor.
actor_exited(_, normal, Run) ->
    Run;
actor_exited({_, Parent}, shutdown, Run) when Parent =/= main ->
    Run;
%% It went with the actor that was spawning it, before any of its code ran.
actor_exited({_, actor}, noproc, Run) ->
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
    cut_short(?SIGHUP);
stop(Signal, #run{stands = false}) ->
    cut_short(Signal);
stop(?SIGINT, #run{interrupted = true}) ->
    cut_short(?SIGINT);
stop(Signal, #run{interrupted = Interrupted} = Run) ->
    release(Run#run{stopping = true, interrupted = Interrupted orelse Signal =:= ?SIGINT}).

release(#run{stopping = true, standing = Waiters} = Run) ->
    _ = [hird_server:reply(Waiter, stop) || Waiter <- Waiters],
    Run#run{standing = []};
release(Run) ->
    Run.

-spec conclude(term(), term(), #run{}) -> no_return().
conclude(Outcome, Judgement, #run{at = At, status = Status}) ->
    hird_audit:close(case Outcome of stuck -> []; cut -> [[0, cut]]; _ -> [[0, finish]] end),
    _ = [hird_console:say(hird_report:main(At, Crash)) || {crashed, Crash} <- [Outcome]],
    _ = [hird_verdict:announce(Verdict) || {_, Verdict} <- [Judgement]],
    stop_hosts(),
    case {Outcome, Judgement} of
        {{crashed, _}, _} -> halt(1);
        {_, {failed, _}} -> halt(1);
        _ -> halt(Status)
    end.

-spec cut_short(pos_integer()) -> no_return().
cut_short(Signal) ->
    hird_audit:close([[0, cut]]),
    stop_hosts(),
    halt(128 + Signal).

stop_hosts() ->
    erlang:module_loaded(hird_host) andalso hird_host:stop().
