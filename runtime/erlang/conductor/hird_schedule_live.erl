%% What a live run adds to taking turns: the real clock, and stopping on a signal.
-module(hird_schedule_live).

-export([step/1, until_due/1, holds_steps/1, hold/2, release/1, stand/1, drained/2]).
-export([is_reinstalling/1]).

-import(hird_processes, [find/2, grant/3, flush/1]).
-import(hird_schedule_in_turn, [happen/2]).
-import(hird_timers, [postpone/4]).

-include("hird_conductor.hrl").

%% How often a timeout that is being held back is looked at again.
-define(POLL_MS, 10).
-define(LONGEST_WAIT_MS, 60000).

-spec step(#conductor{}) -> #conductor{} | none.
step(#conductor{stop = shutting_down} = C) ->
    %% The supervisors and their children have been buried, so those who are left may go on.
    hird_drain:finish(),
    C#conductor{stop = none};
step(#conductor{reinstalling = {Count, _}, lookers = Lookers, blocks = Blocks} = C) ->
    Open = [Block || {{0, _} = Block, _} <- hird_blocks:open_now(Blocks)],
    Stands = case hird_processes:gate(0, C) of {stand, _} -> true; _ -> false end,
    Freed = C#conductor{lookers = []},
    case {Stands orelse length(Open) >= Count, Lookers =:= [] orelse is_reinstalling(C)} of
        {true, _} -> hird_processes:recheck_all(Lookers, Freed#conductor{reinstalling = none});
        {_, false} -> hird_processes:recheck_all(Lookers, Freed);
        {_, true} -> take_turns(C)
    end;
step(C) ->
    take_turns(C).

%% A `main' that waits for an actor, or for long, holds nobody up.
-spec is_reinstalling(#conductor{}) -> boolean().
is_reinstalling(#conductor{mode = Mode} = C) ->
    case Mode =:= live andalso hird_processes:gate(0, C) of
        {call, #{site := Site} = Call} ->
            not (is_map_key(sleep, Call) orelse is_map_key(waits, Site));
        Gate when is_tuple(Gate) ->
            not lists:member(element(1, Gate), [asking, child, stand]);
        Gate ->
            Gate =:= running
    end.

take_turns(C) ->
    case hird_schedule_in_turn:step(C) of
        none -> fire(hird_timers:first(C), hird_timers:now(C), C);
        Moved -> Moved
    end.

-spec until_due(#conductor{}) -> timeout().
until_due(C) ->
    case hird_timers:first(C) of
        {At, _, _} -> min(?LONGEST_WAIT_MS, max(0, At + 1 - hird_timers:now(C)));
        none -> infinity
    end.

fire({At, Key, Timer}, Now, C) when At < Now -> expire(Key, Timer, Now, hird_timers:fire(Key, C));
fire(_, _, _) -> none.

expire(_, #timer{action = {post, _, _}}, _, C) ->
    C;
expire(Id, #timer{action = wake, due = Due}, _, C) ->
    flush(grant(find(Id, C), {slept, Due}, C));
%% A task that was overdue when this run began may be about to give the result of its last record.
expire(Key, #timer{action = {expire, Id, _}, patience = Patience} = Timer, Now, C) ->
    Patient = Patience =/= none andalso Now < Patience,
    case (Patient andalso hird_processes:gate(Id, C) =:= running) orelse hird_drain:holds_steps() of
        true -> postpone(Key, ?POLL_MS, Timer, C);
        false -> hird_tasks:expire(Id, C)
    end;
expire(Id, #timer{action = timeout, patience = Patience} = Timer, Now, C) ->
    #process{gate = {asking, Target, _, _}} = find(Id, C),
    case {hird_drain:holds_steps(), Patience =/= none andalso is_at_work(Target, [Id], C)} of
        {true, _} -> postpone(Id, ?POLL_MS, Timer#timer{patience = hird_timers:patience()}, C);
        {_, true} when Now < Patience -> postpone(Id, ?POLL_MS, Timer, C);
        {_, true} -> happen([Id, unanswered, overdue], C);
        _ -> happen([Id, unanswered, timeout], C)
    end.

%% Whether the process, or one that it waits for, has something to do other than wait.
is_at_work({'$member', _, _, _} = Address, Waiting, C) ->
    hird_members:is_at_work(Address, fun(Id) -> is_at_work(Id, Waiting, C) end, C);
is_at_work(Id, Waiting, C) ->
    case not lists:member(Id, Waiting) andalso find(Id, C) of
        #process{gate = take, mail = Mail} -> not hird_queue:is_empty(Mail);
        #process{gate = {call, _}, due = none} -> true;
        #process{gate = {call, _}, due = Due} -> Due =< os:system_time(millisecond);
        #process{gate = {asking, Other, _, _}} -> is_at_work(Other, [Id | Waiting], C);
        #process{gate = {starting, Other}} -> is_at_work(Other, [Id | Waiting], C);
        #process{} -> true;
        _ -> false
    end.

%% Stopping

-spec holds_steps(#conductor{}) -> boolean().
holds_steps(#conductor{mode = Mode}) ->
    Mode =:= live andalso hird_drain:holds_steps().

%% Keeps it from its next step until the drain lets steps start again.
-spec hold(hird_processes:target(), #conductor{}) -> #conductor{}.
hold(Id, #conductor{held = Held} = C) ->
    Held =:= [] andalso hird_drain:tell_when_open(),
    C#conductor{held = [Id | Held]}.

-spec release(#conductor{}) -> #conductor{}.
release(#conductor{held = Held} = C) ->
    hird_processes:recheck_all(Held, C#conductor{held = []}).

%% `main' is at its stand.
-spec stand(#conductor{}) -> #conductor{} | none.
stand(#conductor{stop = none} = C) ->
    _ = hird_run:await_stop(),
    C#conductor{stop = awaited};
stand(#conductor{stop = {drained, CutOff}, numbers = Numbers} = C) ->
    Fate = {exited, hird_trace:reason(cut)},
    Cut = fun(Pid, Now) -> hird_exits:doom(maps:get(Pid, Numbers, none), Fate, Now) end,
    happen([0, stop], lists:foldl(Cut, C#conductor{stop = shutting_down}, CutOff));
stand(_) ->
    none.

-spec drained([pid()], #conductor{}) -> #conductor{}.
drained(CutOff, C) ->
    hird_processes:recheck(0, C#conductor{stop = {drained, CutOff}}).
