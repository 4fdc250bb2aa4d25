%% Where a fault may strike so that a correct program can survive it, and what is the fault's doing.
-module(hird_sim_faults).

-export([all/0, of_call/2, victims/1, deadline/2, is_protected/2]).
-export([new/0, struck/3, woke/3, observe/4, is_blamed/2, restarts_for_fault/2]).
-export_type([fault/0, blame/0]).

-import(hird_processes, [find/2]).

-include("../conductor/hird_conductor.hrl").

%% A call crashes before its handler acts, or its result is `lost' in a crash afterwards. Likewise
%% it outlasts a timeout by being `slow' to act, or `late' to return.
-type fault() :: crash | lost | slow | late | twice.

-record(blame, {
    any = false :: boolean(),
    %% The move at which a fault ended each process, directly or not.
    ended = #{} :: #{hird_trace:id() => integer()},
    %% The move at which each last stopped waiting, and the exit that each supervisor took last.
    woke = #{} :: #{hird_trace:id() => integer()},
    exits = #{} :: #{hird_trace:id() => hird_trace:id()}
}).

-opaque blame() :: #blame{}.

-spec all() -> [fault()].
all() ->
    [crash, lost, slow, late, twice].

-spec of_call(hird_trace:id(), #conductor{}) -> [fault()].
of_call(Id, C) ->
    [twice] ++ [Fault || is_protected(Id, C), Fault <- [crash, lost]] ++
        [Fault || deadline(Id, C) =/= none, Fault <- [slow, late]].

%% Whether its crash becomes a value or a restart. One in `init' could fail a `supervise'.
-spec is_protected(hird_trace:id() | none, #conductor{}) -> boolean().
is_protected(Id, C) ->
    case find(Id, C) of
        #process{role = task} -> true;
        #process{role = {_, {'$member', _, _, _}}, starter = none} -> true;
        #process{role = {_, {supervisor, Sup, Child}}, starter = none} ->
            #{children := Children} = Sup:'$module'(),
            [Own || #{id := Own, restart := temporary} <- Children, Own =:= Child] =:= [];
        _ -> false
    end.

-spec victims(#conductor{}) -> [hird_trace:id()].
victims(#conductor{processes = Processes} = C) ->
    Actors = [Id || #process{id = Id, role = {_, _}} <- maps:values(Processes)],
    lists:sort([Id || Id <- Actors, is_protected(Id, C)]).

%% A timeout that runs while the process is in a call. The test's own requests do not count.
-spec deadline(hird_trace:id(), #conductor{}) -> hird_timers:key() | none.
deadline(Id, #conductor{timers = Timers} = C) ->
    Never = hird_actor:max_delay_ms(),
    case {find(Id, C), hird_queue:find([task, Id], Timers)} of
        {#process{parent = Parent}, #timer{action = {expire, _, Never}}} -> deadline(Parent, C);
        {_, #timer{}} -> [task, Id];
        {#process{} = P, none} ->
            Askers = [Asker || Asker <- maps:keys(askers(P, C)), is_impatient(Asker, C)],
            if Askers =:= [] -> next_timer(P, C); true -> lists:min(Askers) end;
        {none, none} -> none
    end.

%% A program may make its own timeouts, as a timer of the actor that waits for this one.
next_timer(#process{id = 0}, _) ->
    none;
next_timer(Process, #conductor{timers = Timers} = C) ->
    Own = hird_processes:target_of(Process),
    Others = [
        {element(1, hird_queue:take(Key, Timers)), Key}
     || {Key, #timer{action = {post, To, _}}} <- hird_timers:all(C), To =/= Own
    ],
    if Others =:= [] -> none; true -> element(2, lists:min(Others)) end.

is_impatient(Id, C) ->
    case hird_processes:gate(Id, C) of
        {asking, _, _, Timeout} -> Id =/= 0 andalso Timeout < hird_actor:max_delay_ms();
        _ -> false
    end.

askers(#process{role = {_, {'$member', _, _, _} = Address}}, #conductor{members = Members}) ->
    (map_get(Address, Members))#member.askers;
askers(#process{askers = Askers}, _) ->
    Askers.

%% Blame

-spec new() -> blame().
new() ->
    #blame{}.

-spec struck({fault() | kill | none, hird_trace:id()}, Move :: integer(), blame()) -> blame().
struck({Fault, _}, _, B) when Fault =:= none; Fault =:= twice -> B;
struck({Fault, _}, _, B) when Fault =:= slow; Fault =:= late -> B#blame{any = true};
struck({_, Id}, Move, B) -> ended(Id, Move, B#blame{any = true}).

ended(Id, Move, #blame{ended = Ended} = B) ->
    B#blame{ended = Ended#{Id => Move}}.

%% Before the first fault, every death that is blamed is still to come.
-spec woke(hird_trace:id(), Move :: integer(), blame()) -> blame().
woke(_, _, #blame{any = false} = B) -> B;
woke(Id, Move, #blame{woke = Woke} = B) -> B#blame{woke = Woke#{Id => Move}}.

%% C is the state before the event.
-spec observe(hird_trace:event(), Move :: integer(), #conductor{}, blame()) -> blame().
observe(_, _, _, #blame{any = false} = B) ->
    B;
observe([Id, take, exit, Child, _], _, _, #blame{exits = Exits} = B) ->
    B#blame{exits = Exits#{Id => Child}};
observe([Id, take, retry, _], _, _, #blame{exits = Exits} = B) ->
    B#blame{exits = maps:remove(Id, Exits)};
observe([Id, Verb | _], Move, _, B) when Verb =:= take; Verb =:= replied; Verb =:= joined ->
    woke(Id, Move, B);
observe([Id, unanswered, timeout], Move, _, B) ->
    ended(Id, Move, B);
observe([Id, unanswered, _ | Culprit], Move, C, #blame{ended = Ended, woke = Woke} = B) ->
    #process{gate = {asking, Target, _, _}} = find(Id, C),
    %% A pid whose actor had died before the asker's step began is stale, which is the asker's bug.
    case maps:get(hd(Culprit ++ [Target]), Ended, -1) >= maps:get(Id, Woke, 0) of
        true -> ended(Id, Move, B);
        false -> B
    end;
observe([Id, died | _], Move, C, B) ->
    case hird_processes:gate(Id, C) of
        {exit, _} when not is_map_key(Id, B#blame.ended) -> B;
        _ -> ended(Id, Move, B)
    end;
observe(_, _, _, B) ->
    B.

-spec is_blamed(hird_trace:id() | none, blame()) -> boolean().
is_blamed(Id, #blame{ended = Ended}) ->
    is_map_key(Id, Ended).

%% Such a restart is not charged to the budget, which no program could make large enough.
-spec restarts_for_fault(Supervisor :: hird_trace:id(), blame()) -> boolean().
restarts_for_fault(Id, #blame{exits = Exits} = B) ->
    is_blamed(maps:get(Id, Exits, none), B).
