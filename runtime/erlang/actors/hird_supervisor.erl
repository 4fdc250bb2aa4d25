%% Supervisors, and `stand', which waits on the ones that its caller started.
-module(hird_supervisor).

-export([supervise/2, child/3, stand/1]).
-export([init/2, child_started/2]).

-spec supervise(module(), hird_error:at()) -> ok.
supervise(Sup, At) ->
    case start_link(Sup, Sup:start_args()) of
        {ok, Pid} ->
            put(hird_supervisors, [{Sup, Pid} | lists:keydelete(Sup, 1, started())]),
            ok;
        {error, {already_started, _}} ->
            hird_error:crash({already_started, Sup}, At);
        {error, {shutdown, {failed_to_start_child, Id, Reason}}} ->
            hird_error:crash({child_failed, Sup, Id, Reason}, At);
        {error, Reason} ->
            hird_error:crash({supervisor_down, Sup, Reason}, At)
    end.

start_link(Sup, StartArgs) ->
    case {hird_gate:conducted(), hird_trace:id(), whereis(Sup)} of
        {true, _, _} ->
            hird_understudy:start_supervisor(Sup, StartArgs);
        {_, undefined, _} ->
            supervisor:start_link({local, Sup}, Sup, {StartArgs, undefined});
        {_, _, undefined} ->
            start_traced(Sup, StartArgs);
        {_, _, Pid} ->
            hird_trace:accompany(),
            hird_trace:event([refused]),
            {error, {already_started, Pid}}
    end.

%% As `supervisor:start_link/3', which takes no debug option. One installed later would miss exits.
start_traced(Sup, StartArgs) ->
    Start = {{local, Sup}, Sup, {StartArgs, hird_trace:starting(supervise, Sup)}},
    Options = [{debug, [{install, {fun observe/3, none}}]}],
    hird_trace:started(gen_server:start_link({local, Sup}, supervisor, Start, Options)).

%% Runs in the supervisor, before it handles each message.
observe(none, {in, {'EXIT', Pid, Reason}}, _) ->
    _ = [hird_trace:event([take, exit, Id, hird_trace:class(Reason)]) || Id <- number(Pid)],
    none;
observe(none, {in, {'$gen_cast', {try_again_restart, Child}}}, _) ->
    hird_trace:event([take, retry, case Child of {restarting, Id} -> Id; Id -> Id end]),
    none;
observe(none, _, _) ->
    none.

%% The trace knows a child by its number, which is kept here by pid, even after its death.
-spec child_started(pid(), hird_trace:id() | undefined) -> ok.
child_started(_, undefined) -> ok;
child_started(Pid, Id) -> ets:insert(hird_children, {Pid, Id}), ok.

number(Pid) ->
    [Id || {_, Id} <- ets:lookup(hird_children, Pid)].

%% The caller's supervisors, the most recent first.
started() ->
    case get(hird_supervisors) of
        undefined -> [];
        Started -> Started
    end.

-spec child(module(), atom(), hird_error:at()) -> pid().
child(Sup, Id, At) ->
    Found =
        case {hird_actor:starting_under(), hird_gate:conducted()} of
            {{supervisor, Sup, _}, _} -> hird_error:crash({child_in_init, Sup}, At);
            {_, true} -> hird_gate:pass({child, Sup, Id});
            {_, false} -> trace_child(Id, find_child(Sup, Id))
        end,
    case Found of
        no_child -> hird_error:crash({no_child, Id}, At, #{supervisor => Sup});
        no_supervisor -> hird_error:crash({no_supervisor, Sup}, At);
        Pid -> Pid
    end.

find_child(Sup, Id) ->
    try lists:keyfind(Id, 1, supervisor:which_children(Sup)) of
        {_, Pid, _, _} when is_pid(Pid) -> Pid;
        {_, restarting, _, _} -> find_child(Sup, Id);
        _ -> no_child
    catch
        exit:_ -> no_supervisor
    end.

trace_child(Id, Found) ->
    case hird_trace:id() of
        undefined -> ok;
        _ when is_pid(Found) -> hird_trace:event([child, Id | number(Found)]);
        _ -> hird_trace:event([child, Id, Found])
    end,
    Found.

-spec stand(hird_error:at()) -> ok.
stand(At) ->
    Started = started(),
    erase(hird_supervisors),
    Outcome =
        case hird_gate:conducted() andalso hird_gate:pass({stand, Started}) of
            false -> stand_by(Started);
            [stop] -> stopped;
            [down, Sup] -> {supervisor_down, Sup, shutdown}
        end,
    case Outcome of
        stopped -> ok;
        Down -> hird_error:crash(Down, At)
    end.

stand_by(Started) ->
    Watched = [{monitor(process, Pid), Sup} || {Sup, Pid} <- Started],
    Outcome =
        case [Sup || {Sup, Pid} <- Started, not is_process_alive(Pid)] of
            [Gone | _] -> {supervisor_down, Gone, shutdown};
            [] -> wait(hird_run:await_stop(), maps:from_list(Watched))
        end,
    hird_trace:event(case Outcome of stopped -> [stop]; {_, Down, _} -> [down, Down] end),
    _ = [demonitor(Monitor, [flush]) || {Monitor, _} <- Watched],
    _ = [shut_down(Pid) || {_, Pid} <- Started],
    Outcome.

wait(Stop, Watched) ->
    receive
        {Stop, stop} ->
            stopped;
        {'DOWN', Monitor, process, _, Reason} when is_map_key(Monitor, Watched) ->
            {supervisor_down, map_get(Monitor, Watched), Reason}
    end.

shut_down(Pid) ->
    Monitor = monitor(process, Pid),
    unlink(Pid),
    exit(Pid, shutdown),
    receive {'DOWN', Monitor, process, _, _} -> ok end.

%% The callback. Each start and restart of a child goes through `hird_actor:start_link/3'.
-spec init(module(), {[term()], hird_trace:id() | undefined}) ->
    {ok, {supervisor:sup_flags(), [supervisor:child_spec()]}}.
init(Sup, {StartArgs, Number}) ->
    hird_trace:adopt(Number),
    put(hird_role, {supervisor, Sup}),
    #{children := Children} = Declared = Sup:'$module'(),
    Specs = [
        #{
            id => Id,
            start => {hird_actor, start_link, [Actor, [Arg], {supervisor, Sup, Id}]},
            restart => Restart,
            modules => [Actor]
        }
     || {#{id := Id, actor := Actor, restart := Restart}, Arg} <- lists:zip(Children, StartArgs)
    ],
    {ok, {maps:with([strategy, intensity, period], Declared), Specs}}.
