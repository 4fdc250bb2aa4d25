%% Chooses events as the trace gives them.
-module(hird_schedule_by_trace).

-export([advance/1, step/1]).

-import(hird_processes, [find/2, gate/2, grant/3, flush/1]).

-include("hird_conductor.hrl").

%% Reads the next event.
-spec advance(#conductor{}) -> #conductor{}.
advance(#conductor{trace = Trace} = C) ->
    {Event, Offset, Rest} = hird_trace_reader:next(Trace),
    C#conductor{trace = Rest, event = Event, offset = Offset, used = 0}.

%% `wait' means that the event needs a running process to get further. The trace is left when it
%% has `ended', when the program has `strayed', when a process has `refused' its own record, or when
%% the record is not the one that the trace was written for.
-spec step(#conductor{}) ->
    {moved, #conductor{}} | wait | finish | cut | {leave, ended | strayed | refused | foreign}.
step(#conductor{event = eof}) ->
    {leave, ended};
step(#conductor{event = [_, cut], kind = resume}) ->
    {leave, ended};
step(#conductor{event = [_, cut]}) ->
    cut;
step(#conductor{event = [Id, finish]} = C) ->
    case gate(Id, C) of
        {finish, _} -> finish;
        _ -> prepare(find(Id, C), C)
    end;
step(#conductor{event = [_, calls, Count | _], used = Count} = C) ->
    {moved, advance(C)};
step(#conductor{event = [Id, calls, Count | Stamp], used = Used, kind = Kind} = C) ->
    Record = hird_cursor:record(C#conductor.cursor),
    case gate(Id, C) of
        _ when Record =:= eof ->
            {leave, ended};
        {call, Offer} ->
            Checked = Kind =:= resume andalso Used =:= 0,
            Foreign = Checked andalso not hird_recording:is_stamped(Record, Stamp),
            case hird_match:compare(Offer, Record) of
                _ when Foreign -> {leave, foreign};
                match -> lend([Id, calls, Count - Used], C);
                _ -> {leave, refused}
            end;
        {finish, _} ->
            {leave, refused};
        _ ->
            prepare(find(Id, C), C)
    end;
step(#conductor{event = [Id | _] = Event} = C) ->
    case hird_events:apply(Event, C) of
        {ok, Applied} -> {moved, advance(Applied)};
        wait -> wait;
        unfit -> prepare(find(Id, C), C)
    end.

lend(Event, C) ->
    case hird_events:apply(Event, C) of
        {ok, Lent} -> {moved, Lent};
        _ -> {leave, strayed}
    end.

%% The process is not at the event's gate. Two gates leave no event when their answer is the usual.
prepare(#process{life = {buried, _}}, _) ->
    {leave, strayed};
prepare(#process{id = Id, gate = {look, first}}, #conductor{blocks = Blocks} = C) ->
    {ok, Shown} = hird_events:apply([Id | hird_trace:sees(hird_blocks:open_now(Blocks))], C),
    {moved, Shown};
prepare(#process{gate = {look, _}} = P, C) ->
    {moved, flush(grant(P, unchanged, C))};
prepare(#process{gate = {budget, _, _}} = P, C) ->
    {moved, flush(grant(P, ok, C))};
prepare(#process{gate = running}, _) ->
    wait;
prepare(_, _) ->
    {leave, strayed}.
