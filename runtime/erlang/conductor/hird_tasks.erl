%% The conductor's tasks. A task is a process that is not linked to its caller: its end becomes an
%% outcome, which the caller joins.
-module(hird_tasks).

-export([start/4, finish/2, join/4, cancel/2, expire/2, is_overdue/2, buried/3]).

-import(hird_processes, [find/2, store/2, grant/3, recheck/2]).

-include("hird_conductor.hrl").

%% Starts the task that Caller is waiting to start, as number Id.
-spec start(#process{}, {hird_trace:id(), Due :: integer()}, non_neg_integer(), #conductor{}) ->
    #conductor{}.
start(#process{gate = {task, Tag, Ms, Body}, tasks = Tasks} = Caller, {Id, Due}, Retries, C) ->
    Granted = grant(Caller#process{tasks = Tasks#{Id => Tag}}, Id, C),
    Task = #process{
        id = Id, role = task, parent = Caller#process.id, farewell = Caller#process.farewell
    },
    Timer = #timer{due = Due, action = {expire, Id, Ms}},
    hird_timers:set([task, Id], Ms, Timer, hird_processes:launch(Task, Body, Retries, Granted)).

%% The task has come to its own end. A crash takes the actors that it has spawned with it.
-spec finish(#process{}, #conductor{}) -> #conductor{}.
finish(#process{gate = {done, Outcome, Step}, sent = Sent} = Task, C) ->
    Reason = case hird_task:class(Outcome) of normal -> normal; crashed -> shutdown end,
    hird_exits:bury(Task, {exited, Reason}, Sent, deliver(Task, fun() -> Outcome end, Step, C)).

deliver(#process{id = Id, parent = Parent}, Outcome, Step, C) ->
    case find(Parent, C) of
        #process{tasks = #{Id := {detached, _, _}} = Tasks} = Caller ->
            store(Caller#process{tasks = maps:remove(Id, Tasks)}, C);
        #process{tasks = #{Id := Tag} = Tasks, outcomes = Outcomes} = Caller ->
            Rank = erlang:unique_integer([monotonic]),
            Told = Caller#process{
                tasks = maps:remove(Id, Tasks),
                outcomes = hird_queue:add(Id, Rank, {Id, Tag, Outcome(), Step}, Outcomes)
            },
            recheck(Parent, store(Told, C));
        _ ->
            C
    end.

%% Words has the text of an inherited crash.
-spec join(#process{}, hird_trace:id(), hird_trace:event(), #conductor{}) -> #conductor{} | wait.
join(#process{outcomes = Outcomes} = Caller, Id, Words, C) ->
    case {hird_queue:take(Id, Outcomes), Words} of
        {none, _} ->
            wait;
        {{_, {_, Tag, {_, _}, Step}, Rest}, [{term, Text}]} ->
            grant(Caller#process{outcomes = Rest}, {Id, Tag, {inherited, Text}, Step}, C);
        {{_, Joined, Rest}, _} ->
            grant(Caller#process{outcomes = Rest}, Joined, C)
    end.

-spec cancel(#process{}, #conductor{}) -> #conductor{}.
cancel(#process{tasks = Tasks} = Caller, C) ->
    Detached = maps:filter(fun(_, Tag) -> is_tuple(Tag) end, Tasks),
    Left = store(Caller#process{tasks = Detached, outcomes = hird_queue:new()}, C),
    doom_all(maps:without(maps:keys(Detached), Tasks), Left).

doom_all(Tasks, C) ->
    Doom = fun(Id, Now) -> hird_exits:doom(Id, {exited, shutdown}, Now) end,
    lists:foldr(Doom, C, lists:sort(maps:keys(Tasks))).

-spec expire(hird_trace:id(), #conductor{}) -> #conductor{}.
expire(Id, C) ->
    hird_exits:doom(Id, {exited, hird_trace:reason(expired)}, C).

%% Whether its time ran out before this run. It may still end, but makes no further call.
-spec is_overdue(hird_trace:id(), #conductor{}) -> boolean().
is_overdue(Id, #conductor{timers = Timers}) ->
    case hird_queue:find([task, Id], Timers) of
        #timer{patience = Patience} -> Patience =/= none;
        none -> false
    end.

%% What the death of any process means for its tasks, and a task's for its caller.
-spec buried(#process{}, Reason :: term(), #conductor{}) -> #conductor{}.
buried(#process{id = Id, role = task, parent = Parent, tasks = Tasks} = Task, Reason, Before) ->
    C = hird_timers:cancel([task, Id], doom_all(Tasks, Before)),
    case Reason of
        %% A call that a stop cut off is no result: its caller ends too.
        {shutdown, cut} -> hird_exits:doom(Parent, {exited, Reason}, C);
        _ -> deliver(Task, fun() -> hird_task:killed(Reason) end, none, C)
    end;
buried(#process{tasks = Tasks}, _, C) ->
    doom_all(Tasks, C).
