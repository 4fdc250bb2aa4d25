%% Moves the program as the trace says, one event at a time.
-module(hird_follow).

-export([advance/1, step/1]).

-import(hird_stage, [process/2, gate/2, set/3, grant/3, emit/2]).
-import(hird_fate, [doom/3]).

%% Reads the next event. `used' counts the records made under the present one.
-spec advance(map()) -> map().
advance(#{trace := Trace} = Stage) ->
    {Event, Offset, Rest} = hird_trace_reader:next(Trace),
    Stage#{trace := Rest, event := Event, offset := Offset, used := 0}.

%% `wait' means that the event needs a running process to get further. The trace is left when it
%% has `ended', when the program has `strayed', or when a process has `refused' its own record.
-spec step(map()) ->
    {moved, map()} | wait | {leave, ended | strayed | refused} | {finish | cut, map()}.
step(#{event := eof}) ->
    {leave, ended};
step(#{event := [_, cut], kind := resume}) ->
    {leave, ended};
step(#{event := [_, cut]} = Stage) ->
    {cut, Stage};
step(#{event := [_, calls, Count], used := Count} = Stage) ->
    {moved, advance(Stage)};
step(#{event := [Id, calls, Count], used := Used, cursor := Cursor} = Stage) when
    is_integer(Count)
->
    case {hird_cursor:record(Cursor), gate(Id, Stage)} of
        {eof, _} ->
            {leave, ended};
        {Record, {call, Offer}} ->
            case hird_match:compare(Offer, Record) of
                match -> {moved, hird_stage:lend(Id, Count - Used, Stage)};
                _ -> {leave, refused}
            end;
        {_, {finish, _}} ->
            {leave, refused};
        {_, Gate} ->
            prepare(Id, Gate, Stage)
    end;
step(#{event := [Id | Event]} = Stage) ->
    Gate = gate(Id, Stage),
    case play(Event, Id, Gate, Stage) of
        none -> prepare(Id, Gate, Stage);
        wait -> wait;
        finish -> {finish, Stage};
        Played -> {moved, advance(Played)}
    end.

%% The process is not at the event's gate. Two gates leave no event when their answer is the usual.
prepare(Id, {look, first}, #{open := Open} = Stage) -> {moved, hird_stage:show(Id, Open, Stage)};
prepare(Id, {look, again}, Stage) -> {moved, grant(Id, unchanged, Stage)};
prepare(Id, {budget, _, _}, Stage) -> {moved, grant(Id, ok, Stage)};
prepare(_, running, _) -> wait;
prepare(_, _, _) -> {leave, strayed}.

play([finish], _, {finish, _}, _) ->
    finish;
play([crash, Name, {term, {_, _, _} = Crash}] = Event, Id, {call, Offer}, Stage) ->
    case atom_to_binary(Name) =:= map_get(name, map_get(site, Offer)) of
        true -> grant(Id, {crash, Crash}, emit([Id | Event], Stage));
        false -> none
    end;
play([sees | Words], Id, {look, _}, #{blocks := Known} = Stage) ->
    Blocks = pairs(Words),
    case lists:all(fun(Block) -> is_map_key(Block, Known) end, Blocks) of
        true -> hird_stage:show(Id, Blocks, Stage);
        false -> wait
    end;
play([How, New, Name], Id, {start, How, Offered, _, _}, Stage) when
    is_integer(New), (How =/= start orelse Name =:= Offered)
->
    case process(New, Stage) of
        none -> hird_stage:start(Id, New, Stage);
        _ -> none
    end;
play([refused], Id, {start, supervise, _, _, _}, Stage) ->
    grant(Id, {error, {already_started, none}}, emit([Id, refused], Stage));
play([started], Id, {starting, _}, Stage) ->
    case process(Id, Stage) of
        #{answer := {ok, _, _} = Started} -> grant(Id, Started, emit([Id, started], Stage));
        _ -> wait
    end;
play([failed], Id, {starting, Child}, Stage) ->
    case process(Child, Stage) of
        #{role := {supervisor, _}, gate := running} ->
            wait;
        _ ->
            Reason = cause(Id, Child, killed, Stage),
            grant(Id, {error, Reason}, emit([Id, failed], doom(Child, {exited, Reason}, Stage)))
    end;
play([take, exit, Child, Class], Id, {watch, _}, Stage) ->
    Exit = [exit, Child, Class],
    Doomed = doom(Child, {exited, Class}, hird_fate:unlink(Id, Child, Stage)),
    case hird_stage:take(Id, Exit, Doomed) of
        none -> grant(Id, Exit, emit([Id, take | Exit], Doomed));
        Taken -> Taken
    end;
play([take, Scheduler, Serial], Id, take, #{timers := Timers, now := Now} = Stage) ->
    Timer = [Scheduler, Serial],
    #{pid := Pid} = process(Id, Stage),
    case hird_queue:take(Timer, Timers) of
        {{Due, _}, {_, Pid, Message}, Rest} ->
            Fired = Stage#{timers := Rest, now := max(Now, Due)},
            grant(Id, Message, emit([Id, take | Timer], Fired));
        _ ->
            none
    end;
play([take | Source], Id, Gate, Stage) when Gate =:= take; element(1, Gate) =:= watch ->
    case hird_stage:take(Id, Source, Stage) of
        none -> wait;
        Taken -> Taken
    end;
play([timer, Due], Id, {schedule, _, _, _, _}, Stage) when is_integer(Due) ->
    hird_stage:set_timer(Id, Due, Stage);
play([replied], Id, {asking, _, _}, Stage) ->
    case process(Id, Stage) of
        #{answer := {ok, _} = Reply} -> hird_improvise:end_request(Id, Reply, Stage);
        _ -> wait
    end;
play([unanswered, Why], Id, {asking, Target, _}, Stage) ->
    Reason = if Why =:= crashed -> cause(Id, Target, Why, Stage); true -> Why end,
    hird_improvise:end_request(Id, {failed, Reason}, Stage);
play([unanswered, Why], Id, {request, _, _, _}, Stage) ->
    hird_improvise:end_request(Id, {failed, Why}, Stage);
play([child, Name, Found], Id, {child, _, Name}, #{children := Children} = Stage) when
    is_atom(Found); is_map_key(Found, Children)
->
    grant(Id, maps:get(Found, Children, Found), emit([Id, child, Name, Found], Stage));
play([exit, Class], Id, {exit, Fate}, Stage) ->
    case hird_trace:class(hird_actor:reason(Fate)) of
        Class -> set(Id, #{fate => Fate}, emit([Id, exit, Class], Stage));
        _ -> none
    end;
play([died, Class], Id, Gate, Stage) when Gate =/= gone, Id =/= 0 ->
    case process(Id, Stage) of
        #{fate := buried} -> none;
        _ -> hird_fate:bury(Id, doom(Id, {exited, Class}, Stage))
    end;
play([gave_up], Id, {budget, _, _}, Stage) ->
    hird_improvise:give_up(Id, Stage);
play([stop], Id, {stand, _}, Stage) ->
    hird_fate:end_stand(Id, [stop], Stage);
play([down, Sup], Id, {stand, Started}, Stage) ->
    case lists:keymember(Sup, 1, Started) of
        true -> hird_fate:end_stand(Id, [down, Sup], Stage);
        false -> none
    end;
play(_, _, _, _) ->
    none.

%% The trace keeps no reason for the end of a process, but the replay has usually come to it too.
cause(Id, Other, Default, Stage) ->
    case {process(Id, Stage), process(Other, Stage)} of
        {#{answer := {failed, Reason}}, _} -> Reason;
        {_, #{fate := Fate}} when is_tuple(Fate) -> hird_actor:reason(Fate);
        _ -> Default
    end.

pairs([Owner, Serial | Words]) -> [{Owner, Serial} | pairs(Words)];
pairs(_) -> [].
