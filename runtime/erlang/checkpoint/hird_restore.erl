%% The conductor's side of loading a checkpoint: it starts a process for each stored one, and serves
%% them while they run their steps again. `hird_rerun' is their side.
%%
%% Closures are not stored, but made anew. So a task, or an actor in `init', starts when the step
%% that started it has got that far, and a look waits for the steps that open its blocks.
-module(hird_restore).

-export([run/4]).

-include("../conductor/hird_conductor.hrl").

-type from() :: {pid(), reference()}.

-record(restore, {
    snapshot :: hird_snapshot:snapshot(),
    shared :: hird_rerun:shared(),
    pids = #{} :: #{hird_trace:id() => {pid(), reference()}},
    %% How many processes have yet to report, and those of them that wait for a view.
    busy = 0 :: non_neg_integer(),
    looking = [] :: [{from(), hird_trace:id(), [hird_blocks:block()], map()}],
    reports = #{} :: #{hird_trace:id() => {from(), hird_processes:gate(), list()}},
    misfits = #{} :: #{hird_trace:id() => hird_rerun:misfit()},
    %% The blocks that have been opened, and those that are open, the newest first.
    known = #{} :: #{hird_blocks:block() => hird_blocks:content()},
    open = [] :: [hird_blocks:block()]
}).

%% If some steps do not come back to where they stood, no process is left.
-spec run(hird_snapshot:snapshot(), hird_rerun:shared(), fun(() -> term()), #conductor{}) ->
    {ok, #conductor{}} | {misfits, #{hird_trace:id() => hird_rerun:misfit()}}.
run(#{processes := Processes, nesting := Nesting} = Snapshot, Shared, Main, C) ->
    hird_rerun:share(Shared#{reinstalling => map_get(reinstalling, Snapshot) =/= none}),
    maps:foreach(fun(Sup, {Outer, Id}) -> hird_supervisor:nest(Sup, Outer, Id) end, Nesting),
    Start = fun(Id, Process, R) ->
        case body(Id, Process, Main, Processes) of
            none -> R;
            Body -> launch(Id, Body, R)
        end
    end,
    case serve(maps:fold(Start, #restore{snapshot = Snapshot, shared = Shared}, Processes)) of
        #restore{misfits = Misfits} = R when map_size(Misfits) =:= 0 ->
            {ok, finish(R, C)};
        #restore{misfits = Misfits, pids = Pids} ->
            _ = [{demonitor(Ref, [flush]), exit(Pid, kill)} || {Pid, Ref} <- maps:values(Pids)],
            {misfits, Misfits}
    end.

body(0, _, Main, _) ->
    fun(_) -> Main() end;
body(Id, #{role := Role, at := At, step := #{base := Base}} = Process, _, Processes) ->
    Farewell = maps:get(farewell, Process, false),
    case {Role, Base} of
        {{_, {'$member', _, _, _} = Address}, {start, _}} ->
            fun(_) -> hird_actor:serve_member(Address, Id, Farewell) end;
        {_, {start, _}} ->
            none;
        {{Actor, {supervisor, Sup, Child} = Parent}, restart} ->
            Arg = start_arg(Sup, Child, map_get(map_get(parent, Process), Processes)),
            fun(_) -> hird_actor:restore(Actor, Parent, {init, [Arg]}) end;
        {_, {handle, State, _}} ->
            From = if At =:= idle -> {idle, State}; true -> Base end,
            case Role of
                {supervisor, Sup} -> fun(_) -> hird_conducted_supervisor:restore(Sup, From) end;
                {Actor, Parent} -> fun(_) -> hird_actor:restore(Actor, Parent, From) end
            end
    end.

start_arg(Sup, Child, #{step := #{base := Base}}) ->
    Args = case Base of {handle, {Stored, _}, _} -> Stored; _ -> Sup:start_args() end,
    #{children := Declared} = Sup:'$module'(),
    hd([Arg || {#{id := Id}, Arg} <- lists:zip(Declared, Args), Id =:= Child]).

stored(Id, #restore{snapshot = #{processes := Processes}}) ->
    maps:get(Id, Processes, none).

launch(Id, Body, #restore{pids = Pids, busy = Busy} = R) ->
    Conductor = self(),
    #{step := #{base := Base}} = Plan = hird_snapshot:plan(stored(Id, R)),
    Retries = case Base of {start, Count} -> Count; _ -> 0 end,
    Process = spawn_monitor(fun() ->
        hird_gate:join(Conductor, Id),
        hird_rerun:start(Plan),
        Body(Retries)
    end),
    R#restore{pids = Pids#{Id => Process}, busy = Busy + 1}.

launch_if_waiting(Id, Body, #restore{pids = Pids} = R) ->
    case is_map_key(Id, Pids) orelse stored(Id, R) of
        #{} -> launch(Id, Body, R);
        _ -> R
    end.

serve(#restore{busy = 0} = R) ->
    R;
%% No step can open any more blocks. Those that are missing had closed, and come from the journals.
serve(#restore{busy = Busy, looking = Looking} = R) when length(Looking) =:= Busy ->
    case lists:partition(fun({_, _, Names, _}) -> are_known(Names, R) end, Looking) of
        {[], _} -> serve(show(Looking, R#restore{looking = []}));
        {Ready, Others} -> serve(show(Ready, R#restore{looking = Others}))
    end;
serve(R) ->
    receive
        {From, {hird_rerun, Id, News}} -> serve(hear(News, From, Id, R));
        {'DOWN', _, process, _, Reason} -> error({restore_failed, Reason})
    end.

hear({open, Block, Content}, _, _, #restore{known = Known, open = Open} = R) ->
    R#restore{known = Known#{Block => Content}, open = [Block | Open]};
hear({close, Block}, _, _, #restore{open = Open} = R) ->
    R#restore{open = lists:delete(Block, Open)};
hear({body, Task, Body}, _, _, R) ->
    launch_if_waiting(Task, Body, R);
hear({pid_of, Id}, From, _, #restore{pids = Pids} = R) ->
    hird_server:reply(From, element(1, maps:get(Id, Pids, {gone}))),
    R;
hear({view, Names, Stored}, From, Id, #restore{shared = #{deploy := Deploy}} = R) ->
    Look = {From, Id, Names, Stored},
    Settled = not Deploy orelse Id =:= 0 orelse is_map_key(0, R#restore.reports),
    case Settled andalso are_known(Names, R) of
        true -> show([Look], R);
        false -> R#restore{looking = [Look | R#restore.looking]}
    end;
hear({restored, Gate, Outcomes}, From, Id, #restore{reports = Reports, busy = Busy} = Before) ->
    R = Before#restore{reports = Reports#{Id => {From, Gate, Outcomes}}, busy = Busy - 1},
    case {Gate, stored(Id, R)} of
        {{start, _, _, _, Body}, #{gate := {starting, Child}}} -> launch_if_waiting(Child, Body, R);
        _ -> R
    end;
hear({misfit, Misfit}, _, Id, #restore{misfits = Misfits, busy = Busy} = R) ->
    R#restore{misfits = Misfits#{Id => Misfit}, busy = Busy - 1}.

are_known(Names, #restore{known = Known}) ->
    lists:all(fun(Block) -> is_map_key(Block, Known) end, Names).

show(Looks, R) ->
    _ = [hird_server:reply(From, view(Id, Names, Stored, R)) || {From, Id, Names, Stored} <- Looks],
    R.

view(Id, Names, Stored, #restore{known = Known, shared = #{is_stale := IsStale}} = R) ->
    [
        {Block, Content}
     || Block <- renamed(Id, Names, R),
        Content <- [maps:get(Block, Known, maps:get(Block, Stored, none))],
        is_map_key(Block, Known) orelse (Content =/= none andalso not IsStale(Content))
    ].

%% A new `main' may have other blocks than the old one, and then those stand in.
renamed(Id, Names, #restore{shared = #{deploy := true}, open = Open, snapshot = Snapshot}) ->
    OfMain = fun(Blocks) -> [Block || {0, _} = Block <- Blocks] end,
    case Id =/= 0 andalso OfMain(Open) =:= OfMain(map_get(blocks, Snapshot)) of
        true -> Names;
        false -> (Names -- OfMain(Names)) ++ OfMain(Open)
    end;
renamed(_, Names, _) ->
    Names.

finish(#restore{snapshot = Snapshot, reports = Reports, known = Known, open = Open} = R, C) ->
    #{processes := Stored, blocks := Order} = Snapshot,
    Restored = maps:map(fun(_, {{Pid, _}, Gate, Outcomes}) -> {Pid, Gate, Outcomes} end, Reports),
    Reopen = fun(Block, Blocks) -> hird_blocks:open(Block, map_get(Block, Known), Blocks) end,
    InOrder = case lists:sort(Open) =:= lists:sort(Order) of true -> Order; false -> Open end,
    Release = fun(Id, {{Pid, _} = From, _, _}) ->
        #{role := Role, saw := Saw} = hird_snapshot:process(map_get(Id, Stored)),
        _ = [register(Sup, Pid) || {supervisor, Sup} <- [Role]],
        Whole = Saw =/= none andalso are_known(Saw, R),
        hird_server:reply(From, if Whole -> view(Id, Saw, #{}, R); true -> none end)
    end,
    maps:foreach(Release, Reports),
    Blocks = lists:foldr(Reopen, C#conductor.blocks, InOrder),
    hird_snapshot:install(Snapshot, Restored, C#conductor{blocks = Blocks}).
