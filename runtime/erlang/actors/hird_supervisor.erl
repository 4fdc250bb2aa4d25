%% Supervisors, and `stand', which waits on the ones that its caller started.
-module(hird_supervisor).

-export([supervise/2, child/3, stand/1]).
-export([init/2, start_child/3, nest/3, nesting/1]).
-export_type([nesting/0]).

%% How long a child that traps exits may take to go.
-define(SHUTDOWN_MS, 5000).

%% The supervisors around one, the nearest first, each with the id under which it holds the last.
-type nesting() :: [{module(), ChildId :: atom()}].

-spec supervise(module(), hird_error:at()) -> ok.
supervise(Sup, At) ->
    StartArgs = Sup:start_args(),
    case hird_drain:needing_actors(fun() -> start_link(Sup, StartArgs) end) of
        {ok, Process} ->
            persistent_term:erase({?MODULE, Sup}),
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
    case hird_gate:conducted() of
        true ->
            case hird_conducted_supervisor:start({supervise, Sup}, Sup, StartArgs) of
                {ok, Number, _} -> {ok, Number};
                Error -> Error
            end;
        false ->
            case start_server({supervise, Sup}, Sup, StartArgs, none) of
                {ok, _, Pid} -> {ok, Pid};
                Error -> Error
            end
    end.

%% As `supervisor:start_link/3', which takes no debug option. One installed later would miss exits.
start_server({How, Name}, Sup, StartArgs, Root) ->
    Lineage = hird_call:descend(Name),
    case whereis(Sup) of
        undefined ->
            Number = hird_trace:starting(How, Name),
            Start = {{local, Sup}, Sup, {StartArgs, Number, Lineage, Root}},
            Options = [{debug, [{install, {fun observe/3, none}}]}],
            Started = gen_server:start_link({local, Sup}, supervisor, Start, Options),
            case hird_trace:started(Started) of
                {ok, Pid} -> {ok, Number, Pid};
                Error -> Error
            end;
        Pid ->
            hird_trace:accompany(),
            hird_trace:event([refused]),
            {error, {already_started, Pid}}
    end.

%% Notes that Inner is about to start as the child Id of Outer.
-spec nest(Inner :: module(), Outer :: module(), Id :: atom()) -> ok.
nest(Inner, Outer, Id) ->
    persistent_term:put({?MODULE, Inner}, {Outer, Id}).

-spec nesting(module()) -> nesting().
nesting(Sup) ->
    case persistent_term:get({?MODULE, Sup}, none) of
        none -> [];
        {Outer, _} = Place -> [Place | nesting(Outer)]
    end.

%% The caller's supervisors, the most recent first.
started() ->
    case get(hird_supervisors) of
        undefined -> [];
        Started -> Started
    end.

-spec child(module(), atom(), hird_error:at()) -> hird_actor:address().
child(Sup, Id, At) ->
    Blocked =
        case hird_actor:starting_under() of
            {supervisor, Own, _} -> [Own | [Outer || {Outer, _} <- nesting(Own)]];
            _ -> []
        end,
    lists:member(Sup, Blocked) andalso hird_error:crash({child_in_init, Sup}, At),
    IsFree = fun({Outer, _}) -> not lists:member(Outer, Blocked) end,
    Nesting = lists:takewhile(IsFree, nesting(Sup)),
    Found = hird_drain:needing_actors(fun() ->
        case hird_gate:conducted() of
            true -> hird_gate:pass({child, Sup, Id, Nesting});
            false -> trace_child(Id, find(Sup, Id, Nesting))
        end
    end),
    case Found of
        no_child -> hird_error:crash({no_child, Id}, At, #{supervisor => Sup});
        no_supervisor -> hird_error:crash({no_supervisor, Sup}, At);
        Address -> Address
    end.

%% A supervisor that is not running is waited for if the one around it is restarting it.
find(Sup, Id, Nesting) ->
    try lists:keyfind(Id, 1, supervisor:which_children(Sup)) of
        {_, Pid, _, _} when is_pid(Pid) ->
            case hird_trace:id() =/= undefined andalso ets:lookup(hird_children, {Sup, Id}) of
                false -> Pid;
                [{_, Pid, Number}] -> hird_actor:address(Number, Pid);
                _ -> find(Sup, Id, Nesting)
            end;
        {_, restarting, _, _} ->
            find(Sup, Id, Nesting);
        _ ->
            no_child
    catch
        exit:_ when Nesting =:= [] ->
            no_supervisor;
        exit:_ ->
            [{Outer, Own} | Further] = Nesting,
            case is_atom(find(Outer, Own, Further)) of
                true -> no_supervisor;
                false -> find(Sup, Id, Nesting)
            end
    end.

trace_child(Id, Found) ->
    hird_trace:event([child, Id, if is_atom(Found) -> Found; true -> hird_actor:number(Found) end]),
    Found.

%% Standing

-spec stand(hird_error:at()) -> ok.
stand(At) ->
    get(hird_role) =:= task andalso hird_error:crash(stand_in_task, At),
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
            hird_shutdown:trees([Pid || {_, Pid} <- Started], CutOff),
            hird_drain:finish(),
            {stop, 0};
        {down, Sup} ->
            hird_trace:event([down, Sup]),
            hird_shutdown:trees([Pid || {_, Pid} <- Started], []),
            Outcome
    end.

wait(Stop, Watched) ->
    receive
        {Stop, {stop, _} = Drained} ->
            Drained;
        {'DOWN', Monitor, process, _, _} when is_map_key(Monitor, Watched) ->
            {down, map_get(Monitor, Watched)}
    end.

%% In the supervisor's process

%% Root is the top of the tree that it is nested in.
-spec init(module(), {[term()], hird_trace:id() | undefined, hird_call:lineage(), pid() | none}) ->
    {ok, {supervisor:sup_flags(), [supervisor:child_spec()]}}.
init(Sup, {StartArgs, Number, Lineage, Root}) ->
    hird_trace:adopt(Number),
    hird_call:inherit(Lineage, 0),
    put(hird_role, {supervisor, Sup}),
    put(hird_root, if Root =:= none -> self(); true -> Root end),
    put(hird_budget, hird_restart_budget:new()),
    put(hird_numbers, #{}),
    hird_run:watch(supervisor),
    #{children := Children, strategy := Strategy, intensity := Intensity} = Sup:'$module'(),
    has_families(Sup) andalso hird_family_server:open(Sup, get(hird_root)),
    Specs = [spec(Sup, Child, Arg) || {Child, Arg} <- lists:zip(Children, StartArgs)],
    %% Our own budget always runs out before this one.
    {ok, {#{strategy => Strategy, intensity => 2 * Intensity + 2, period => 1}, Specs}}.

spec(Sup, #{id := Id, restart := Restart} = Child, Arg) ->
    {Type, Module} =
        case Child of
            #{actor := Actor} -> {worker, Actor};
            #{supervisor := Inner} -> {supervisor, Inner}
        end,
    #{id => Id, start => {?MODULE, start_child, [Sup, Child, Arg]}, restart => Restart,
      type => Type, shutdown => ?SHUTDOWN_MS, modules => [Module]}.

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
-spec start_child(module(), #{id := atom(), atom() => term()}, term()) ->
    {ok, pid()} | {error, term()}.
start_child(Sup, #{id := Id} = Child, Arg) ->
    erase(hird_restarting) =:= true andalso begin_restart(Sup, Id),
    Started =
        case Child of
            #{actor := Actor} ->
                hird_actor:start_server(Actor, [Arg], {supervisor, Sup, Id});
            #{supervisor := Inner} ->
                nest(Inner, Sup, Id),
                start_server({start, Id}, Inner, Arg, get(hird_root))
        end,
    case Started of
        {ok, Number, Pid} ->
            put(hird_numbers, (get(hird_numbers))#{Id => {Pid, Number}}),
            Number =/= undefined andalso ets:insert(hird_children, {{Sup, Id}, Pid, Number}),
            {ok, Pid};
        Error ->
            Error
    end.

begin_restart(Sup, Id) ->
    spend(Sup),
    has_families(Sup) andalso
        hird_family_server:shut_down(Sup, hird_family:restarted_with(Sup, Id)).

has_families(Sup) ->
    is_map_key(families, Sup:'$module'()).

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
