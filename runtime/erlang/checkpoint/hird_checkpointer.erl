%% When a live run takes a checkpoint, and how it does so without stopping.
%%
%% The conductor marks one moment, the cut, in the stream that goes to the sink, and gives a copy of
%% its model to a writer. The writer reads each process's journal at its own pace. A process that
%% waits cannot change, so the conductor reads only those that run, or that it is about to let go.
-module(hird_checkpointer).

-export([start/1, consider/1, hear/2, collect/2, snapshot/1]).
-export_type([schedule/0]).

-include("../conductor/hird_conductor.hrl").

%% A checkpoint is due after this many moves, or after fewer as the last one grows old.
-define(MOVES, 1000).
-define(TICK_MS, 5000).
-define(MOVES_AFTER_A_TICK, 50).
-define(TICKS_FOR_ONE_MOVE, 12).
%% After one, the run rests for these multiples of the time that it took to collect and to write.
%% That bounds their share of its time, and a slow disk does not make the log after them long.
-define(REST_FOR_COLLECTING, 30).
-define(REST_FOR_WRITING, 3).
-define(LEAST_REST_MS, 100).

-record(schedule, {
    every :: pos_integer() | usual,
    %% The count of moves at the last cut, how many more make one due, and the ticks since.
    moves = 0 :: non_neg_integer(),
    wanted :: non_neg_integer(),
    ticks = 0 :: non_neg_integer(),
    state = ready :: ready | writing | {resting, reference()},
    %% Whether the log has reached the size at which it rotates.
    full = false :: boolean(),
    %% The last failure that was reported.
    failure = none :: term()
}).

-opaque schedule() :: #schedule{}.

-spec start(#conductor{}) -> #conductor{}.
start(#conductor{recording = Recording} = C) ->
    erlang:send_after(?TICK_MS, self(), {?MODULE, tick}),
    case {every(), hird_recording:lacks_checkpoint(Recording)} of
        {never, _} -> C;
        {Every, true} -> C#conductor{checkpoints = #schedule{every = Every, wanted = 0}};
        {Every, false} -> C#conductor{checkpoints = #schedule{every = Every, wanted = usual(Every)}}
    end.

every() ->
    case string:to_integer(os:getenv("HIRD_CHECKPOINT_EVERY", "")) of
        {0, ""} -> never;
        {Moves, ""} when is_integer(Moves), Moves > 0 -> Moves;
        _ -> usual
    end.

usual(usual) -> ?MOVES;
usual(Every) -> Every.

%% Call it when no move is left to make. A resume takes back all that follows a signal.
-spec consider(#conductor{}) -> #conductor{}.
consider(#conductor{checkpoints = #schedule{state = State} = S, moves = Moves} = C) when
    State =:= ready, Moves - S#schedule.moves >= S#schedule.wanted;
    S#schedule.full, State =/= writing
->
    %% An outage is traced back through a supervisor's decision, so none may straddle the cut.
    IsDeciding = fun(Id) -> hird_processes:gate(Id, C) =:= running end,
    case hird_drain:was_signalled() orelse C#conductor.stopped of
        true ->
            C#conductor{checkpoints = off};
        false ->
            case lists:any(IsDeciding, maps:values(C#conductor.supervisors)) of
                true -> C;
                false -> cut(S, C)
            end
    end;
consider(C) ->
    C.

-spec hear(term(), #conductor{}) -> #conductor{}.
hear(_, #conductor{checkpoints = off} = C) ->
    C;
hear({written, Result, Ms}, #conductor{checkpoints = S, collection = Collection} = C) ->
    ets:delete(Collection),
    Rest = if S#schedule.every =:= usual, Result =/= unclear -> Ms; true -> 0 end,
    Ref = make_ref(),
    erlang:send_after(Rest, self(), {?MODULE, {rested, Ref}}),
    Next = written(Result, S#schedule{state = {resting, Ref}}, C#conductor.recording),
    C#conductor{checkpoints = Next, collection = none};
hear(News, #conductor{checkpoints = S} = C) ->
    C#conductor{checkpoints = update(News, S)}.

update(tick, #schedule{ticks = Ticks, wanted = Wanted} = S) ->
    erlang:send_after(?TICK_MS, self(), {?MODULE, tick}),
    Enough = if Ticks + 1 >= ?TICKS_FOR_ONE_MOVE -> 1; true -> ?MOVES_AFTER_A_TICK end,
    S#schedule{ticks = Ticks + 1, wanted = min(Wanted, Enough)};
update(full, S) -> S#schedule{full = true};
update({rested, Ref}, #schedule{state = {resting, Ref}} = S) -> S#schedule{state = ready};
update(_, S) -> S.

written(ok, S, _) ->
    S#schedule{failure = none};
written(unclear, S, _) ->
    S#schedule{wanted = 0};
written({error, Why}, #schedule{failure = Last} = S, Recording) ->
    #{log := Log} = hird_recording:facts(Recording),
    Why =/= Last andalso hird_console:say(hird_resume_report:no_checkpoint(Why, Log)),
    S#schedule{failure = Why}.

%% The cut

cut(S, #conductor{recording = Recording} = C) ->
    Conductor = self(),
    Collection = ets:new(?MODULE, [public]),
    Running = running(C),
    Model = hird_snapshot:model(C),
    Facts = hird_recording:facts(Recording),
    Writer = spawn(fun() ->
        {Result, Rest} = write(Model, Facts, Collection),
        Conductor ! {?MODULE, {written, Result, max(?LEAST_REST_MS, Rest div 1000)}}
    end),
    hird_audit:cut({Writer, place}, [Id || #process{id = Id} <- Running]),
    hird_run:failures({Writer, failures}),
    ets:insert(Collection, [{Pid, caught_up(Process)} || #process{pid = Pid} = Process <- Running]),
    Writer ! collected,
    Next = S#schedule{
        moves = C#conductor.moves, wanted = usual(S#schedule.every), ticks = 0, state = writing,
        full = false
    },
    C#conductor{checkpoints = Next, collection = Collection}.

running(#conductor{processes = Processes}) ->
    [Process || #process{gate = running, life = alive} = Process <- maps:values(Processes)].

%% Its last answer may still be in its mailbox.
caught_up(#process{pid = Pid, passes = Passes} = Process) ->
    Dictionary = dictionary(Pid),
    case Dictionary =:= gone orelse hird_journal:passes(Dictionary) =:= Passes of
        true -> Dictionary;
        false -> erlang:yield(), caught_up(Process)
    end.

dictionary(Pid) ->
    case process_info(Pid, dictionary) of {_, Dictionary} -> Dictionary; undefined -> gone end.

%% Call it before a process is let go, or killed.
-spec collect(pid(), #conductor{}) -> boolean().
collect(_, #conductor{collection = none}) ->
    false;
collect(Pid, #conductor{collection = Collection}) ->
    ets:member(Collection, Pid) orelse ets:insert_new(Collection, {Pid, dictionary(Pid)}).

%% The writer

%% Also gives the microseconds for which to rest.
write(Model, Facts, Collection) ->
    receive collected -> ok end,
    {Place, Recorded} = receive {place, Cut} -> Cut end,
    Failures = receive {failures, Reports} -> Reports end,
    Read = fun(#process{pid = Pid}) ->
        Own = ets:member(Collection, Pid) orelse dictionary(Pid),
        case ets:insert_new(Collection, {Pid, taken}) of
            true -> Own;
            false -> ets:lookup_element(Collection, Pid, 2)
        end
    end,
    try timer:tc(hird_snapshot, take, [Model, Read, Recorded]) of
        {Collecting, Snapshot} ->
            Whole = Snapshot#{failures => Failures},
            {Writing, Result} = timer:tc(hird_state_folder, save, [Facts, Place, Whole]),
            {Result, ?REST_FOR_COLLECTING * Collecting + ?REST_FOR_WRITING * Writing}
    catch
        throw:unclear -> {unclear, 0};
        throw:{overflown, _} = Why -> {{error, Why}, 1000 * ?TICK_MS}
    end.

%% Of a run that is not live, and so has no call in flight.
-spec snapshot(#conductor{}) -> hird_snapshot:snapshot().
snapshot(C) ->
    Read = fun
        (#process{gate = running} = Process) -> caught_up(Process);
        (#process{pid = Pid}) -> dictionary(Pid)
    end,
    hird_snapshot:take(hird_snapshot:model(C), Read, #{}).
