%% Chooses events with no trace to follow: first come, first served. A live run goes on like this,
%% and so does a replay by the log alone, between records.
-module(hird_schedule_in_turn).

-export([bury/1, step/1, happen/2]).

-import(hird_processes, [find/2, gate/2, store/2, grant/3, flush/1]).

-include("hird_conductor.hrl").

%% The doomed come before anything else, so that they do no more.
-spec bury(#conductor{}) -> #conductor{}.
bury(#conductor{dying = []} = C) ->
    C;
bury(#conductor{dying = [Id | Others]} = C) ->
    #process{life = {doomed, Fate}, gate = Gate, sent = Sent} = find(Id, C),
    Event = [Id, died, hird_actor:class(Fate) | [Sent || Gate =:= running]],
    bury(happen(Event, C#conductor{dying = Others})).

%% Moves the process that has waited longest, if it can move.
-spec step(#conductor{}) -> #conductor{} | none.
step(#conductor{agenda = Agenda} = C) ->
    case queue:out(Agenda) of
        {{value, Id}, Rest} ->
            Later = C#conductor{agenda = Rest},
            case move(find(Id, C), Later) of
                #conductor{} = Moved -> flush(Moved);
                none -> Later;
                Words -> happen([Id | Words], Later)
            end;
        {empty, _} ->
            none
    end.

%% Applies an event that was chosen because it can happen.
-spec happen(hird_trace:event(), #conductor{}) -> #conductor{}.
happen(Event, C) ->
    {ok, Applied} = hird_events:apply(Event, C),
    Applied.

%% The process's next event, or the state after a move that leaves none.
move(#process{life = alive, gate = Gate} = P, C) -> move(Gate, P, C);
move(_, _) -> none.

move({call, #{sleep := Ms}}, #process{due = none} = P, #conductor{mode = live}) ->
    [sleeps, hird_timers:deadline(P, Ms)];
move({call, #{sleep := Ms}}, #process{id = Id, due = Due}, #conductor{mode = live} = C) ->
    case hird_timers:is_set(Id, C) of
        true -> none;
        false -> hird_timers:set(Id, Ms, #timer{due = Due, action = wake}, C)
    end;
move({call, _}, P, #conductor{mode = live} = C) ->
    grant(P, live, C);
move({look, Look}, #process{saw = Saw} = P, #conductor{blocks = Blocks} = C) ->
    Open = hird_blocks:open_now(Blocks),
    case Look =:= again andalso [Block || {Block, _} <- Open] =:= Saw of
        true -> grant(P, unchanged, C);
        false -> hird_trace:sees(Open)
    end;
move(Gate, #process{id = Id, mail = Mail}, C) when Gate =:= take; element(1, Gate) =:= watch ->
    case {hird_queue:first(Mail), C#conductor.mode =:= live andalso hird_drain:holds_steps()} of
        {none, _} -> none;
        {_, true} -> hird_schedule_live:hold(Id, C);
        {{_, Source, Letter}, false} -> [take | hird_trace:with_message(Source, Letter)]
    end;
move({start, How, Name, _, _}, _, #conductor{last = Last} = C) ->
    case How =:= supervise andalso supervisor(Name, C) =/= none of
        true -> [refused];
        false -> [How, Last + 1, Name]
    end;
move({starting, _}, #process{answer = {started, _, _}}, _) ->
    [started];
move({starting, _}, #process{answer = {failed, _}}, _) ->
    [failed];
move({asking, Target, _, Timeout}, #process{due = none} = P, _) ->
    [asks, if Target =:= none -> outside; true -> Target end, hird_timers:deadline(P, Timeout)];
move({asking, _, _, _}, #process{answer = {replied, From, Letter}}, _) ->
    [replied | hird_trace:with_message([From], Letter)];
move({asking, _, _, _}, #process{answer = {failed, Reason}}, _) ->
    hird_trace:unanswered(Reason);
move({schedule, _, _, _, Delay}, _, _) ->
    [timer, hird_trace:deadline(Delay)];
move({child, Sup, Name}, #process{id = Id}, C) ->
    Supervisor = supervisor(Sup, C),
    case find_child(Name, Supervisor, C) of
        busy -> store(Supervisor#process{inquirers = [Id | Supervisor#process.inquirers]}, C);
        Found -> [child, Name, Found]
    end;
move({exit, stop}, #process{taken_back = true}, _) ->
    [revived];
move({exit, Fate}, _, _) ->
    [exit, hird_actor:class(Fate)];
move({budget, Intensity, Period}, #process{restarts = Budget} = P, C) ->
    case hird_restart_budget:spend(hird_timers:now(C), Intensity, Period, Budget) of
        {ok, Left} -> grant(P#process{restarts = Left}, ok, C);
        spent -> [gave_up]
    end;
move({stand, Started}, _, #conductor{mode = Mode} = C) ->
    case [Sup || {Sup, Id} <- Started, gate(Id, C) =:= gone] of
        [Gone | _] -> [down, Gone];
        [] when Mode =:= live -> hird_schedule_live:stand(C);
        [] -> none
    end;
move(_, _, _) ->
    none.

supervisor(Sup, #conductor{supervisors = Supervisors} = C) ->
    find(maps:get(Sup, Supervisors, none), C).

find_child(_, none, _) ->
    no_supervisor;
find_child(Name, #process{gate = {watch, Listing}}, #conductor{numbers = Numbers}) ->
    case lists:keyfind(Name, 1, Listing) of
        {_, Pid, _, _} when is_map_key(Pid, Numbers) -> map_get(Pid, Numbers);
        {_, Dead, _, _} when Dead =/= undefined -> busy;
        _ -> no_child
    end;
find_child(_, _, _) ->
    busy.
