%% Supervisors, and `stand', which waits on the ones that its caller started.
-module(hird_supervisor).

-export([supervise/2, child/3, stand/1]).
-export([init/2]).

-spec supervise(module(), hird_error:at()) -> ok.
supervise(Sup, At) ->
    case supervisor:start_link({local, Sup}, Sup, Sup:start_args()) of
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

%% The caller's supervisors, the most recent first.
started() ->
    case get(hird_supervisors) of
        undefined -> [];
        Started -> Started
    end.

-spec child(module(), atom(), hird_error:at()) -> pid().
child(Sup, Id, At) ->
    case lists:keyfind(Id, 1, children(Sup, At)) of
        {_, Pid, _, _} when is_pid(Pid) -> Pid;
        {_, restarting, _, _} -> child(Sup, Id, At);
        _ -> hird_error:crash({no_child, Id}, At, #{supervisor => Sup})
    end.

children(Sup, At) ->
    case hird_actor:starting_under() of
        {supervisor, Sup, _} ->
            hird_error:crash({child_in_init, Sup}, At);
        _ ->
            try
                supervisor:which_children(Sup)
            catch
                exit:_ -> hird_error:crash({no_supervisor, Sup}, At)
            end
    end.

-spec stand(hird_error:at()) -> ok.
stand(At) ->
    Started = started(),
    erase(hird_supervisors),
    Watched = [{monitor(process, Pid), Sup} || {Sup, Pid} <- Started],
    Outcome =
        case [Sup || {Sup, Pid} <- Started, not is_process_alive(Pid)] of
            [Gone | _] -> {supervisor_down, Gone, shutdown};
            [] -> wait(hird_run:await_stop(), maps:from_list(Watched))
        end,
    _ = [demonitor(Monitor, [flush]) || {Monitor, _} <- Watched],
    _ = [shut_down(Pid) || {_, Pid} <- Started],
    case Outcome of
        stopped -> ok;
        Down -> hird_error:crash(Down, At)
    end.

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
-spec init(module(), [term()]) -> {ok, {supervisor:sup_flags(), [supervisor:child_spec()]}}.
init(Sup, StartArgs) ->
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
