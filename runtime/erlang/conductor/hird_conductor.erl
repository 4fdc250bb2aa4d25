%% The one process that decides who moves in a replayed or resumed run, and what the verdict is.
%%
%% Its `kind' is `replay' or `resume'. Its `mode' is `follow' while the trace decides, `free' when
%% only the log does, and `live' once a resumed run is past the log. It counts the processes that
%% are running, so it knows at once when nothing can move.
-module(hird_conductor).

-export([run/2]).

-import(hird_stage, [gate/2]).

-define(TICK_MS, 100).
%% How long others get to make a record that its traced owner did not make.
-define(REFUSED_MS, 600).
%% With no such hint, a computation may take this much longer than twice the log's time span.
-define(PATIENCE_MS, 10000).
%% Timestamps are taken late, so timers may run this far past the log's time span.
-define(SLACK_MS, 1000).
%% How many timers may fire before the first record, from which that span is measured.
-define(EARLY_TIMERS, 20000).
%% After this many moves with no record, the program is taken to be polling for a timer.
-define(POLLING_MOVES, 5000).

%% Setting is what `hird_recording:load/3' gives.
-spec run(map(), fun(() -> term())) -> no_return().
run(Setting, Main) ->
    %% Records pass through in batches, which a small heap would copy again and again.
    process_flag(min_heap_size, 200000),
    process_flag(min_bin_vheap_size, 1000000),
    Own = #{mode => follow, event => eof, offset => 0, used => 0, unwritten => [],
            %% Those who wait for a supervisor to finish a restart.
            inquirers => [],
            stopping => false, began => none, early => 0, moves => 0,
            %% How many processes have been running for so long that others go on without them.
            slow => 0, busy => false,
            progress => {none, erlang:monotonic_time(millisecond)},
            strayed => false, refused => none, suspect => none, note => none},
    Stage = maps:merge(maps:merge(hird_stage:new(), Own), Setting),
    Cast = hird_stage:cast(0, #{role => main}, Main, Stage),
    _ = hird_run:await_stop(),
    erlang:send_after(?TICK_MS, self(), tick),
    case Cast of
        #{trace := none, no_trace := Note} -> loop(leave(Note, Cast));
        #{} -> loop(hird_follow:advance(Cast))
    end.

loop(Before) ->
    Stage = conduct(speak(Before)),
    receive
        Message -> loop(handle(Message, Stage))
    after until_due(Stage) -> loop(Stage)
    end.

until_due(#{mode := live, timers := Timers} = Stage) ->
    case hird_queue:first(Timers) of
        {{Due, _}, _} -> min(60000, max(0, Due + 1 - hird_stage:now(Stage)));
        none -> infinity
    end;
until_due(_) ->
    infinity.

handle({Id, News}, #{processes := Processes} = Stage) when is_map_key(Id, Processes) ->
    case News of
        {gate, Gate} -> inquire(hird_stage:arrive(Id, Gate, Stage#{busy := true}));
        _ -> hird_stage:hear(Id, News, Stage)
    end;
handle({Ref, stop}, Stage) when is_reference(Ref) ->
    recheck_all(Stage#{stopping := true});
handle({'DOWN', _, process, Pid, Reason} = Down, #{numbers := Numbers} = Stage) when
    is_map_key(Pid, Numbers)
->
    %% An extern has killed it. Burying a process waits for this message.
    self() ! Down,
    case map_get(Pid, Numbers) of
        0 -> conclude({crashed, {Reason, []}}, none, Stage);
        Id -> inquire(hird_fate:bury(Id, hird_stage:set(Id, #{fate => {exited, Reason}}, Stage)))
    end;
handle(tick, #{mode := Mode} = Stage) when Mode =/= live ->
    erlang:send_after(?TICK_MS, self(), tick),
    tick(Stage);
handle(_, Stage) ->
    Stage.

inquire(#{inquirers := []} = Stage) ->
    Stage;
inquire(#{inquirers := Inquirers} = Stage) ->
    lists:foldr(fun hird_stage:recheck/2, Stage#{inquirers := []}, Inquirers).

recheck_all(#{processes := Processes} = Stage) ->
    lists:foldl(fun hird_stage:recheck/2, Stage, lists:sort(maps:keys(Processes))).

%% Makes every move that can be made now.
conduct(#{lease := Lent} = Stage) when Lent =/= none ->
    Stage;
conduct(#{mode := follow, running := Running} = Stage) ->
    case hird_follow:step(Stage) of
        {moved, Moved} -> conduct(Moved);
        wait when Running > 0 -> Stage;
        wait -> conduct(leave(strayed, Stage));
        {leave, refused} -> conduct(leave(strayed, Stage#{refused := position(Stage)}));
        {leave, Why} -> conduct(leave(Why, Stage));
        {finish, Last} -> judge(Last#{callers := []});
        {cut, Last} -> hird_recording:note(cut, Last), conclude(cut, tally(Last), Last)
    end;
conduct(#{mode := free, running := Running, slow := Slow} = Stage) ->
    case {consumed(Stage), gate(0, Stage), Stage} of
        {true, {finish, _}, _} -> judge(Stage);
        {true, {call, _}, #{kind := replay}} -> judge(Stage#{callers := [0]});
        _ when Running > Slow -> Stage;
        _ -> improvise(Stage#{slow := Running})
    end;
conduct(#{mode := live, timers := Timers} = Stage) ->
    Now = hird_stage:now(Stage),
    case {gate(0, Stage), hird_improvise:step(Stage), hird_queue:first(Timers)} of
        {{finish, Outcome}, _, _} -> conclude(Outcome, none, Stage);
        {_, none, {{Due, _}, _}} when Due < Now -> conduct(hird_improvise:fire(Stage));
        {_, none, _} -> Stage;
        {_, Moved, _} -> conduct(after_move(Stage, Moved))
    end.

%% A supervisor's death also answers those who wait for it.
after_move(#{processes := Before}, #{processes := After} = Moved) when
    map_size(After) < map_size(Before)
->
    inquire(Moved);
after_move(_, Moved) ->
    Moved.

leave(Why, #{event := Event, used := Used} = Stage) ->
    Kept = case Event of [Id, calls, _] when Used > 0 -> [[Id, calls, Used]]; _ -> [] end,
    Note = case Why =:= ended andalso consumed(Stage) of true -> none; false -> Why end,
    Unwritten = case Stage of #{kind := resume} -> Kept; #{} -> [] end,
    Free = Stage#{mode := free, unwritten := Unwritten, note := Note, children := #{},
                  strayed := Why =:= strayed},
    speak(recheck_all(hird_fate:bury_doomed(Free))).

%% A lone `main' needs no trace, so nothing is said until there is a second process.
speak(#{note := Note, last := Last} = Stage) when Note =/= none, Last > 0 ->
    hird_recording:note(Note, Stage),
    Stage#{note := none};
speak(Stage) ->
    Stage.

%% By the log alone, moves are made one at a time, so that a replay always goes the same way.
improvise(#{moves := Moves} = Stage) ->
    case hird_improvise:match(Stage) of
        none when Moves > ?POLLING_MOVES ->
            conduct(relieve(Stage#{moves := 0}));
        none ->
            case hird_improvise:step(Stage) of
                none -> at_rest(Stage);
                Moved -> conduct(after_move(Stage, Moved#{moves := Moves + 1}))
            end;
        Lent ->
            Lent#{moves := 0}
    end.

%% Some processes never rest. The others must not wait for ever on their account.
relieve(Stage) ->
    Fire = fun(Same) -> fire_if(next_timer(Same) =:= message andalso overdue(Same), Same) end,
    case {consumed(Stage), Stage} of
        {true, #{kind := resume}} -> go_live(Stage);
        {true, _} -> end_stand_or(Fire, Stage);
        {false, _} -> Fire(Stage)
    end.

%% Whether the computation has gone on for so long that the timer would have fired in a live run.
overdue(#{timers := Timers, now := Now, progress := {_, Since}}) ->
    {{Due, _}, _} = hird_queue:first(Timers),
    Due - Now =< erlang:monotonic_time(millisecond) - Since.

%% Nothing is on the agenda, and only slow processes are running.
at_rest(#{running := Running, kind := Kind} = Stage) ->
    case consumed(Stage) of
        true when Kind =:= resume -> conduct(go_live(Stage));
        _ when Running > 0 -> Stage;
        true -> conduct(end_stand_or(fun(Same) -> pass_time(Same, fun judge/1) end, Stage));
        false -> conduct(pass_time(suspect(Stage), fun give_up/1))
    end.

%% What `main' does after its stand is the last hope for the record.
give_up(Stage) ->
    end_stand_or(fun judge/1, Stage).

%% A request ends one way or the other, whatever the log's span, unless a waiting call explains it.
pass_time(#{callers := Callers} = Stage, Otherwise) ->
    Due =
        case next_timer(Stage) of
            none -> false;
            timeout when Callers =/= [] -> not consumed(Stage) andalso in_span(Stage);
            _ -> in_span(Stage) orelse (Callers =:= [] andalso asks(Stage))
        end,
    case Due of
        true -> fire_if(true, Stage);
        false -> Otherwise(Stage)
    end.

asks(#{timers := Timers}) ->
    lists:any(fun({Key, _}) -> is_tuple(Key) end, hird_queue:to_list(Timers)).

next_timer(#{timers := Timers}) ->
    case hird_queue:first(Timers) of
        {_, {timeout, _}} -> timeout;
        {_, _} -> message;
        none -> none
    end.

in_span(#{began := none, early := Early, callers := Callers} = Stage) ->
    Early < ?EARLY_TIMERS andalso (Callers =:= [] orelse next_timer(Stage) =:= message);
in_span(#{began := Began, span_ms := Span, timers := Timers}) ->
    {{Due, _}, _} = hird_queue:first(Timers),
    Due - Began =< Span + ?SLACK_MS.

fire_if(true, #{early := Early} = Stage) ->
    hird_improvise:fire(Stage#{early := Early + 1, moves := 0});
fire_if(false, Stage) ->
    Stage.

end_stand_or(Otherwise, Stage) ->
    case hird_improvise:end_stands(Stage) of
        none -> Otherwise(Stage);
        Moved -> Moved
    end.

%% The only look at the real clock, for the sake of processes that compute without end.
tick(#{progress := {Mark, Since}, mode := Mode, busy := Busy, running := Running} = Stage) ->
    Now = erlang:monotonic_time(millisecond),
    Ticked = Stage#{busy := false, slow := if Busy -> map_get(slow, Stage); true -> Running end},
    case {position(Stage), map_get(offset, Stage)} of
        Mark when map_get(lease, Stage) =:= none ->
            Afresh = Ticked#{progress := {Mark, Now}},
            case {Mode, Now - Since > patience(Stage)} of
                {follow, true} -> leave(strayed, Afresh);
                {free, true} -> give_up(suspect(Afresh));
                {free, false} when not Busy, Running > 0 -> relieve(Ticked);
                _ -> Ticked
            end;
        Reached ->
            Ticked#{progress := {Reached, Now}}
    end.

patience(#{mode := follow, event := [Id | _], span_ms := Span} = Stage) ->
    case gate(Id, Stage) of
        running -> infinity;
        _ -> 2 * Span + ?PATIENCE_MS
    end;
patience(#{callers := Callers, refused := Refused, span_ms := Span} = Stage) ->
    Idle = case gate(0, Stage) of {finish, _} -> true; {stand, _} -> true; _ -> false end,
    case position(Stage) of
        _ when Callers =:= [], not Idle -> infinity;
        Refused -> ?REFUSED_MS;
        %% Off the trace, and passing messages to no effect.
        _ when map_get(strayed, Stage), map_get(busy, Stage) -> ?REFUSED_MS;
        _ -> 2 * Span + ?PATIENCE_MS
    end.

%% Pending timers keep their deadlines. Timeouts and restart windows start afresh.
go_live(#{timers := Timers, processes := Processes} = Stage) ->
    hird_recording:go_live(Stage),
    Now = os:system_time(millisecond),
    Reset = fun
        ({{timeout, _} = Key, Ms}, Live) -> hird_stage:add_timer(Key, Ms, Ms, Live);
        ({Key, {Due, _, _} = Timer}, Live) -> hird_stage:add_timer(Key, Due - Now, Timer, Live)
    end,
    Afresh = maps:map(fun(_, Process) -> Process#{restarts := []} end, Processes),
    Live = Stage#{mode := live, timers := hird_queue:new(), processes := Afresh, unwritten := []},
    recheck_all(lists:foldl(Reset, Live, lists:sort(hird_queue:to_list(Timers)))).

%% Verdicts

position(#{cursor := Cursor}) -> hird_cursor:position(Cursor).

consumed(#{cursor := Cursor}) -> hird_cursor:record(Cursor) =:= eof.

%% Remembers the waiting call most like the record, since a timeout or a stop may kill its process.
suspect(#{callers := []} = Stage) ->
    Stage;
suspect(#{callers := Callers, cursor := Cursor, suspect := Suspect} = Stage) ->
    Position = position(Stage),
    Earlier = [Offer || {At, Offer} <- [Suspect], At =:= Position],
    Offers = Earlier ++ [element(2, gate(Id, Stage)) || Id <- lists:reverse(Callers)],
    Ranked =
        case hird_cursor:record(Cursor) of
            eof -> [{0, Offer} || Offer <- Offers];
            Record -> [{-hird_match:likeness(Offer, Record), Offer} || Offer <- Offers]
        end,
    Stage#{suspect := {Position, element(2, hd(lists:keysort(1, Ranked)))}}.

-spec judge(map()) -> no_return().
judge(#{cursor := Cursor} = Stage) ->
    Position = position(Stage),
    Record = hird_cursor:record(Cursor),
    Offer = case suspect(Stage) of #{suspect := {Position, Likest}} -> Likest; _ -> none end,
    Outcome = case gate(0, Stage) of {finish, How} -> How; _ -> stuck end,
    Verdict =
        case Outcome of
            returned when Record =:= eof; Offer =:= none -> tally(Stage);
            {crashed, _} when Offer =:= none -> none;
            _ -> hird_verdict:divergence(Position, hird_cursor:size(Cursor), Record, Offer)
        end,
    conclude(Outcome, Verdict, Stage).

tally(#{cursor := Cursor} = Stage) ->
    case consumed(Stage) of
        true -> agreed;
        false -> hird_verdict:incomplete(position(Stage), hird_cursor:size(Cursor))
    end.

-spec conclude(term(), term(), map()) -> no_return().
conclude(Outcome, Verdict, #{kind := Kind, cursor := Cursor} = Stage) ->
    Judgement =
        case Verdict of
            none -> none;
            agreed when Kind =:= resume -> hird_recording:mend(Stage), none;
            agreed -> {passed, hird_verdict:agreed(hird_cursor:replayed(Cursor))};
            _ -> {failed, Verdict}
        end,
    hird_run:conclude(Outcome, Judgement),
    receive after infinity -> ok end.
