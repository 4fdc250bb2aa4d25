%% One pass over a trace before it is followed: how far it goes, how its last run ended, and what
%% the conductor must know in advance.
-module(hird_survey).

-export([of_trace/2]).
-export_type([survey/0, place/0]).

%% A reader that is about to give an event, and the number of records made before that.
-type place() :: {hird_trace_reader:reader(), Made :: non_neg_integer()}.
-type survey() :: #{
    %% The records that it accounts for, and those of them that it knows to have been on the disk.
    calls := non_neg_integer(),
    synced := non_neg_integer(),
    %% The first `calls' line's time, if it has one.
    stamp := hird_trace:event() | none,
    %% Its first line that the log does not cover, and how much of that line it does.
    ahead := {Offset :: non_neg_integer(), Calls :: non_neg_integer()} | none,
    ending := finish | cut | none,
    %% The end of what counts, and whether a further run follows it.
    offset := non_neg_integer(),
    later_run := boolean(),
    highest := hird_trace:id(),
    last_deadline := non_neg_integer(),
    sightings := hird_blocks:sightings(),
    stop := place() | none,
    %% Whether the last event of `main' is one that crashes it.
    failed := boolean()
}.

%% Available is the number of the log's records that count.
-spec of_trace(hird_trace_reader:reader(), non_neg_integer()) -> survey().
of_trace(Reader, Available) ->
    #{synced := Synced} = hird_trace_reader:marks(Reader),
    read(Reader, Available, Synced, #{
        calls => 0, synced => 0, stamp => none, ahead => none, ending => none, offset => 0,
        later_run => false, highest => 0, last_deadline => 0, sightings => #{}, stop => none,
        failed => false
    }).

read(Reader, Available, Synced, #{calls := Calls} = Survey) ->
    case hird_trace_reader:next(Reader) of
        {eof, Offset, End} ->
            Survey#{offset := Offset, highest := hird_trace_reader:highest(End),
                    later_run := hird_trace_reader:has_later_run(End)};
        {[Id, calls, More | Stamp], Offset, Next} ->
            Counted = Survey#{
                calls := Calls + More,
                synced := if Offset < Synced -> Calls + More; true -> map_get(synced, Survey) end,
                stamp := if Calls =:= 0 -> Stamp; true -> map_get(stamp, Survey) end
            },
            case Counted of
                #{ahead := none} when Calls + More > Available ->
                    read(Next, Available, Synced, Counted#{ahead := {Offset, Available - Calls}});
                _ ->
                    read(Next, Available, Synced, note([Id, calls], Offset, Reader, Counted))
            end;
        {Event, Offset, Next} ->
            read(Next, Available, Synced, note(Event, Offset, Reader, Survey))
    end.

note([_, Ending], _, _, Survey) when Ending =:= finish; Ending =:= cut ->
    Survey#{ending := Ending};
note(_, _, _, #{ahead := {_, _}} = Survey) ->
    Survey;
note([_, stop], _, Reader, #{stop := none, calls := Calls} = Survey) ->
    Survey#{stop := {Reader, Calls}};
note([Id, sees | Words], Offset, _, #{sightings := Sightings} = Survey) ->
    Others = [{Block, Offset} || {Owner, _} = Block <- hird_trace:blocks(Words), Owner =/= Id],
    Survey#{sightings := maps:merge(Sightings, maps:from_list(Others))};
note([_, Verb | _], Offset, _, Survey) when
    Verb =:= timer; Verb =:= asks; Verb =:= sleeps; Verb =:= task
->
    Survey#{last_deadline := Offset};
note([0 | Words], _, _, Survey) ->
    Survey#{failed := hird_take_back:is_fatal(Words)};
note(_, _, _, Survey) ->
    Survey.
