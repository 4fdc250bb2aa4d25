%% Supervisors, and `stand', which waits on the ones that its caller started.
-module(hird_supervisor).

-export([supervise/2, child/3, stand/1]).
-export([init/2, start_child/4]).

%% How long a child that traps exits may take to go.
-define(SHUTDOWN_MS, 5000).

-spec supervise(module(), hird_error:at()) -> ok.
supervise(Sup, At) ->
    StartArgs = Sup:start_args(),
    case hird_drain:needing_actors(fun() -> start_link(Sup, StartArgs) end) of
        {ok, Process} ->
            put(hird_supervisors, [{Sup, Process} | lists:keydelete(Sup, 1, started())]),
            ok;
        {error, {already_started, _}} ->
            hird_error:crash({already_started, Sup}, At);
        {error, {shutdown, {failed_to_start_child, Id, Reason}}} ->
            hird_error:crash({child_failed, Sup, Id, Reason}, At);
        {error, Reason} ->
            hird_error:crash({supervisor_down, Sup, Reason}, At)
    end.

%% Gives the supervisor's pid, or the number by which the conductor knows it.
start_link(Sup, StartArgs) ->
    case hird_gate:conducted() andalso hird_conducted_supervisor:start(Sup, StartArgs) of
        false -> start_server(Sup, StartArgs, hird_call:descend(Sup), whereis(Sup));
        {ok, Number, _} -> {ok, Number};
        Error -> Error
    end.

%% As `supervisor:start_link/3', which takes no debug option. One installed later would miss exits.
start_server(Sup, StartArgs, Lineage, undefined) ->
    Start = {{local, Sup}, Sup, {StartArgs, hird_trace:starting(supervise, Sup), Lineage}},
    Options = [{debug, [{install, {fun observe/3, none}}]}],
    hird_trace:started(gen_server:start_link({local, Sup}, supervisor, Start, Options));
start_server(_, _, _, Pid) ->
    hird_trace:accompany(),
    hird_trace:event([refused]),
    {error, {already_started, Pid}}.

%% The caller's supervisors, the most recent first.
started() ->
    case get(hird_supervisors) of
        undefined -> [];
        Started -> Started
    end.

-spec child(module(), atom(), hird_error:at()) -> hird_actor:address().
child(Sup, Id, At) ->
    Found =
        case {hird_actor:starting_under(), hird_gate:conducted()} of
            {{supervisor, Sup, _}, _} -> hird_error:crash({child_in_init, Sup}, At);
            {_, true} -> hird_drain:needing_actors(fun() -> hird_gate:pass({child, Sup, Id}) end);
            {_, false} -> trace_child(Id, hird_drain:needing_actors(fun() -> find(Sup, Id) end))
        end,
    case Found of
        no_child -> hird_error:crash({no_child, Id}, At, #{supervisor => Sup});
        no_supervisor -> hird_error:crash({no_supervisor, Sup}, At);
        Address -> Address
    end.

find(Sup, Id) ->
    try lists:keyfind(Id, 1, supervisor:which_children(Sup)) of
        {_, Pid, _, _} when is_pid(Pid) ->
            case hird_trace:id() =/= undefined andalso ets:lookup(hird_children, {Sup, Id}) of
                false -> Pid;
                [{_, Pid, Number}] -> hird_actor:address(Number, Pid);
                _ -> find(Sup, Id)
            end;
        {_, restarting, _, _} ->
            find(Sup, Id);
        _ ->
            no_child
    catch
        exit:_ -> no_supervisor
    end.

trace_child(Id, Found) ->
    hird_trace:event([child, Id, if is_atom(Found) -> Found; true -> hird_actor:number(Found) end]),
    Found.

%% Standing

-spec stand(hird_error:at()) -> ok.
stand(At) ->
    Started = started(),
    erase(hird_supervisors),
    case hird_gate:conducted() andalso hird_gate:pass({stand, Started}) of
        false -> stood(stand_by(Started), At);
        Outcome -> stood(Outcome, At)
    end.

stood({stop, Farewells}, _) -> hird_call:begin_farewell(Farewells);
stood({down, Sup}, At) -> hird_error:crash({supervisor_down, Sup, shutdown}, At).

stand_by(Started) ->
    Watched = maps:from_list([{monitor(process, Pid), Sup} || {Sup, Pid} <- Started]),
    Outcome =
        case [Sup || {Sup, Pid} <- Started, not is_process_alive(Pid)] of
            [Gone | _] -> {down, Gone};
            [] -> wait(hird_run:await_stop(), Watched)
        end,
    _ = [demonitor(Monitor, [flush]) || Monitor <- maps:keys(Watched)],
    case Outcome of
        {stop, CutOff} ->
            hird_trace:event([stop]),
            shut_down([Pid || {_, Pid} <- Started], CutOff),
            hird_drain:finish(),
            {stop, 0};
        {down, Sup} ->
            hird_trace:event([down, Sup]),
            shut_down([Pid || {_, Pid} <- Started], []),
            Outcome
    end.

wait(Stop, Watched) ->
    receive
        {Stop, {stop, _} = Drained} ->
            Drained;
        {'DOWN', Monitor, process, _, _} when is_map_key(Monitor, Watched) ->
            {down, map_get(Monitor, Watched)}
    end.

%% A supervisor that waits for a hung `init' hears of nothing, so its children are ended for it. So
%% are the actors that those spawned, or one might take a step before its link ends it.
shut_down(Started, CutOff) ->
    {Supervisors, Actors} = lists:partition(fun is_supervisor/1, freeze(Started, #{self() => []})),
    Monitors = [monitor(process, Pid) || Pid <- Supervisors ++ Actors ++ CutOff],
    _ = [exit(Pid, hird_trace:reason(cut)) || Pid <- CutOff],
    _ = [exit(Pid, shutdown) || Pid <- Actors],
    _ = [exit(Pid, kill) || Pid <- lists:reverse(Supervisors)],
    Deadline = erlang:monotonic_time(millisecond) + ?SHUTDOWN_MS,
    lists:foreach(fun(Monitor) -> await_exit(Monitor, Deadline) end, Monitors).

%% Gives the program's processes in these trees, parents first. Their supervisors restart no more.
freeze([], _) ->
    [];
freeze([Pid | Others], Seen) ->
    case not is_map_key(Pid, Seen) andalso role(Pid) of
        false -> freeze(Others, Seen);
        _ -> [Pid | freeze(links(Pid) ++ Others, Seen#{Pid => []})]
    end.

links(Pid) ->
    try
        is_supervisor(Pid) andalso unlink(Pid) andalso erlang:suspend_process(Pid),
        {links, Links} = process_info(Pid, links),
        [Linked || Linked <- Links, is_pid(Linked)]
    catch
        error:_ -> []
    end.

role(Pid) ->
    case process_info(Pid, dictionary) of
        {_, Entries} -> proplists:get_value(hird_role, Entries, false);
        undefined -> false
    end.

is_supervisor(Pid) ->
    case role(Pid) of {supervisor, _} -> true; _ -> false end.

await_exit(Monitor, Deadline) ->
    receive
        {'DOWN', Monitor, process, _, _} -> ok
    after max(0, Deadline - erlang:monotonic_time(millisecond)) -> demonitor(Monitor, [flush])
    end.

%% In the supervisor's process

-spec init(module(), {[term()], hird_trace:id() | undefined, hird_call:lineage()}) ->
    {ok, {supervisor:sup_flags(), [supervisor:child_spec()]}}.
init(Sup, {StartArgs, Number, Lineage}) ->
    hird_trace:adopt(Number),
    hird_call:inherit(Lineage, 0),
    put(hird_role, {supervisor, Sup}),
    put(hird_budget, hird_restart_budget:new()),
    put(hird_numbers, #{}),
    hird_run:watch(supervisor),
    #{children := Children, strategy := Strategy, intensity := Intensity} = Sup:'$module'(),
    Specs = [
        #{id => Id, start => {?MODULE, start_child, [Sup, Id, Actor, Arg]}, restart => Restart,
          modules => [Actor]}
     || {#{id := Id, actor := Actor, restart := Restart}, Arg} <- lists:zip(Children, StartArgs)
    ],
    %% Our own budget always runs out before this one.
    {ok, {#{strategy => Strategy, intensity => 2 * Intensity + 2, period => 1}, Specs}}.

%% Runs before the supervisor handles each message.
observe(none, {in, {'EXIT', Pid, Reason}}, _) ->
    Numbers = [Number || {Child, Number} <- maps:values(get(hird_numbers)), Child =:= Pid],
    before_restart([[take, exit, Number, hird_trace:class(Reason)] || Number <- Numbers]);
%% The child's id comes last, after a tag since OTP 28.
observe(none, {in, {'$gen_cast', Retry}}, _) when element(1, Retry) =:= try_again_restart ->
    Id = case element(tuple_size(Retry), Retry) of {restarting, Child} -> Child; Child -> Child end,
    before_restart([[take, retry, Id]]);
observe(none, _, _) ->
    none.

before_restart(Events) ->
    hird_drain:await_step(),
    lists:foreach(fun hird_trace:event/1, Events),
    put(hird_restarting, true),
    none.

%% Each start and restart of a child. The first start after an exit is charged to the budget.
-spec start_child(module(), atom(), module(), term()) -> {ok, pid()} | {error, term()}.
start_child(Sup, Id, Actor, Arg) ->
    erase(hird_restarting) =:= true andalso spend(Sup),
    case hird_actor:start_server(Actor, [Arg], {supervisor, Sup, Id}) of
        {ok, Number, Pid} ->
            put(hird_numbers, (get(hird_numbers))#{Id => {Pid, Number}}),
            Number =/= undefined andalso ets:insert(hird_children, {{Sup, Id}, Pid, Number}),
            {ok, Pid};
        Error ->
            Error
    end.

spend(Sup) ->
    #{intensity := Intensity, period := Period} = Sup:'$module'(),
    Now = erlang:monotonic_time(millisecond),
    case hird_restart_budget:spend(Now, Intensity, Period, get(hird_budget)) of
        {ok, Left} ->
            put(hird_budget, Left);
        spent ->
            hird_trace:event([gave_up]),
            hird_run:supervisor_gave_up(Sup),
            %% OTP would catch an exception here. The children go by their links.
            process_flag(trap_exit, false),
            exit(self(), shutdown),
            receive after infinity -> ok end
    end.
