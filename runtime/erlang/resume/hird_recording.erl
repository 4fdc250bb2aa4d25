%% The files of a replayed or resumed run: loading the log and its trace, making sure that they
%% belong together, and taking them up again.
-module(hird_recording).

-export([load/4, span_ms/1, farewells/1, retries/2, hides_deadlines/2, is_stamped/2]).
-export([restarts_timers/1]).
-export([note/3, refuse/2, repeats/1, mend/1, go_live/2]).
-export_type([recording/0, loaded/0, options/0]).

-record(recording, {
    path :: file:filename(),
    options :: options(),
    summary :: hird_log:summary(),
    identity :: hird_audit_file:identity() | none,
    %% Of the trace, if there is one.
    marks = none :: hird_trace_reader:marks() | none,
    highest = 0 :: hird_trace:id(),
    last_deadline = infinity :: non_neg_integer() | infinity,
    %% What this resume takes back, as words for its `resumed' line, and what to say of that.
    undone = [] :: hird_trace:event(),
    notes = [] :: [unicode:chardata()],
    repeats = hird :: term()
}).

-opaque recording() :: #recording{}.
-type options() :: #{hosted := boolean(), restart_timers := boolean()}.
%% What the conductor starts from.
-type loaded() :: #{
    kind := replay | resume,
    recording := recording(),
    cursor := hird_cursor:cursor(),
    trace := {ok, hird_trace_reader:reader()} | {none, Why :: term()},
    sightings := hird_blocks:sightings(),
    estimates := boolean()
}.

%% The caller must be the process that will read it.
-spec load(replay | resume, file:filename(), [module()], options()) ->
    {ok, loaded()} | {error, hird_verdict:verdict()}.
load(Kind, Path, Modules, Options) ->
    %% A missing log is an empty one.
    _ = Kind =:= resume andalso file:write_file(Path, <<>>, [exclusive, raw]),
    Identity = hird_audit_file:identity(Path),
    Torn = if Kind =:= resume -> ignore; true -> refuse end,
    case hird_log:open(Path, Modules, #{torn => Torn}) of
        {ok, Log, Summary} ->
            Recording = #recording{
                path = Path, options = Options, summary = Summary, identity = Identity
            },
            {ok, with_trace(Kind, hird_trace_reader:open(hird_trace:path(Path)), Log, Recording)};
        {error, Reason} ->
            {error, hird_verdict:load_error(Path, Reason)}
    end.

with_trace(resume, {error, Why}, _, Recording) when Why =/= missing ->
    refuse({unreadable, Why}, Recording);
with_trace(Kind, {error, Why}, Log, #recording{summary = #{size := Size}} = Recording) ->
    #{kind => Kind, recording => Recording, cursor => hird_cursor:new(Log, Size, []),
      trace => {none, if Why =:= missing, Size =:= 0 -> ended; true -> Why end},
      sightings => #{}, estimates => true};
with_trace(Kind, {ok, Reader}, Log, #recording{summary = #{size := Size}} = Bare) ->
    #{skips := Earlier, version := Version} = Marks = hird_trace_reader:marks(Reader),
    Skips = merge(Earlier),
    Available = Size - hird_cursor:skipped(Skips, Size),
    Survey = hird_survey:of_trace(Reader, Available),
    #{calls := Calls, highest := Highest, sightings := Sightings} = Survey,
    Surveyed = Bare#recording{
        marks = Marks, highest = Highest,
        last_deadline = if Calls < Available -> infinity; true -> map_get(last_deadline, Survey) end
    },
    {Trace, Passed, Recording} =
        case Kind of
            replay -> note_skips(Size - Available), {Reader, Skips, Surveyed};
            resume -> check(Survey, Available, Surveyed), take_back(Survey, Reader, Skips, Surveyed)
        end,
    Cursor = hird_cursor:new(Log, Size, Passed),
    Kind =:= resume andalso Passed =:= [] andalso check_first(Survey, Cursor, Recording),
    #{kind => Kind, recording => Recording, cursor => Cursor, trace => {ok, Trace},
      sightings => Sightings, estimates => Version =:= 1 orelse Calls < Available}.

merge(Ranges) ->
    Join = fun
        ({From, To}, [{Start, End} | Joined]) when From =< End -> [{Start, max(To, End)} | Joined];
        (Range, Joined) -> [Range | Joined]
    end,
    lists:reverse(lists:foldl(Join, [], lists:sort(Ranges))).

%% Whether the log and the trace belong together

%% A kill can leave the trace ahead of the log, and a power cut can tear the log's last record.
check(#{calls := Calls, synced := Synced, ending := Ending} = Survey, Available, Recording) ->
    #recording{summary = #{torn := Torn}} = Recording,
    Lost = Synced - Available - if Torn -> 1; true -> 0 end,
    if
        Lost > 0 -> refuse({lost, Synced - Available}, Recording);
        Available =:= 0, Calls > 0, Ending =/= none, not Torn -> refuse({lost, Calls}, Recording);
        Calls >= Available -> ok;
        map_get(later_run, Survey) -> refuse(two_runs, Recording);
        Ending =/= none -> refuse({surplus, Available - Calls}, Recording);
        true -> ok
    end.

check_first(#{stamp := Stamp}, Cursor, Recording) ->
    Record = hird_cursor:record(Cursor),
    Record =:= eof orelse is_stamped(Record, Stamp) orelse refuse({foreign, 0}, Recording).

%% Whether this is the record that a `calls' line was written for, as far as the line says.
-spec is_stamped(hird_record:call(), hird_trace:event() | none) -> boolean().
is_stamped(#{timestamp := Timestamp}, [Time]) -> hird_record:milliseconds(Timestamp) =:= Time;
is_stamped(_, _) -> true.

%% Taking back the end of the last run

take_back(#{ahead := Ahead} = Survey, Whole, Skips, Recording) ->
    #recording{marks = #{version := Version}} = Recording,
    Clip = fun
        (Reader) when Ahead =:= none -> Reader;
        (Reader) -> hird_trace_reader:end_at(element(1, Ahead), element(2, Ahead), Reader)
    end,
    Kept = [Word || {Offset, Calls} <- [Ahead], Word <- [keep, Offset, Calls]],
    Found =
        case Survey of
            #{stop := {AtStop, Made}} -> {stop, hird_take_back:stop({Clip(AtStop), Made}, Version)};
            #{failed := true} -> hird_outage:take_back(Clip(Whole), restarts_timers(Recording));
            #{} -> {repeats, hird}
        end,
    case Found of
        {repeats, Why} ->
            {Clip(Whole), Skips, Recording#recording{undone = Kept, repeats = Why}};
        {Cause, #{lines := Lines, records := Records} = Undone} ->
            Passed = merge([
                {Position, Position + To - From}
             || {From, To} <- Records, Position <- [hird_cursor:position_after(From, Skips)]
            ]),
            Words = lists:append(
                [[undo, From, To] || {From, To} <- Lines] ++
                    [[skip, From, To] || {From, To} <- Passed] ++
                    [[finished] || Cause =:= stop, map_get(ending, Survey) =:= finish] ++
                    [[retried] || Cause =/= stop]
            ),
            Notes = hird_resume_report:taken_back(Cause, Undone),
            Noted = Recording#recording{undone = Kept ++ Words, notes = Notes},
            {hird_trace_reader:undo(Lines, Clip(Whole)), merge(Passed ++ Skips), Noted}
    end.

%% For the conductor

-spec span_ms(recording()) -> integer().
span_ms(#recording{summary = #{span_ms := Span}}) -> Span.

%% How many farewells `main' has finished. The calls of each have ids of their own.
-spec farewells(recording() | none) -> non_neg_integer().
farewells(none) -> 0;
farewells(#recording{marks = none}) -> 0;
farewells(#recording{marks = #{farewells := Count}, undone = Undone}) ->
    Count + length([Word || Word <- Undone, Word =:= finished]).

%% How many outages had been taken back by the event at Offset, or have been by now.
-spec retries(non_neg_integer() | infinity, recording() | none) -> non_neg_integer().
retries(_, none) -> 0;
retries(_, #recording{marks = none}) -> 0;
retries(Offset, #recording{marks = #{retries := Earlier}, undone = Undone}) ->
    Own = [Word || Offset =:= infinity, Word <- Undone, Word =:= retried],
    length([Run || Run <- Earlier, Run =< Offset]) + length(Own).

%% Whether the recorded run may have set a deadline that the trace before Offset does not give.
-spec hides_deadlines(non_neg_integer(), recording()) -> boolean().
hides_deadlines(Offset, #recording{last_deadline = Last}) ->
    Last >= Offset.

-spec restarts_timers(recording()) -> boolean().
restarts_timers(#recording{options = #{restart_timers := Restart}}) ->
    Restart.

note_skips(0) -> ok;
note_skips(Count) -> hird_console:say(hird_resume_report:skips(Count)).

-spec note(term(), non_neg_integer(), recording()) -> ok.
note(Why, Position, #recording{path = Path}) ->
    hird_console:say(hird_resume_report:left_trace(Why, Position, Path)).

-spec refuse(term(), recording()) -> no_return().
refuse(Why, #recording{path = Path}) ->
    hird_run:abort(hird_resume_report:refusal(Why, Path)).

%% Why the recorded crash of `main' was not taken back.
-spec repeats(recording()) -> unicode:chardata().
repeats(#recording{repeats = Why, path = Path}) ->
    hird_resume_report:repeated_crash(Why, Path).

%% Cuts off a torn last line.
-spec mend(recording()) -> ok.
mend(#recording{summary = #{torn := true, bytes := Bytes}, path = Path}) ->
    try
        {ok, File} = file:open(Path, [read, write, raw]),
        {ok, _} = file:position(File, Bytes),
        ok = file:truncate(File),
        ok = file:close(File)
    catch
        error:{badmatch, {error, Reason}} -> hird_run:abort(hird_report:sink("mend", Path, Reason))
    end,
    hird_console:say(["note: cut a torn last line off ", hird_show:path(Path)]);
mend(_) ->
    ok.

%% The recorded part has agreed, so from here on the files may change. The trace was left at
%% Offset, and Events have happened since. Gives the highest number that a process has ever had.
-spec go_live(recording(), #{
    offset := non_neg_integer(), events := [hird_trace:event()], guessed := non_neg_integer()
}) -> hird_trace:id().
go_live(#recording{path = Path, options = Options, marks = Marks} = Recording, Left) ->
    #{offset := Offset, events := Events, guessed := Guessed} = Left,
    Guessed =:= 0 orelse restarts_timers(Recording) orelse
        refuse({deadlines, Guessed}, Recording),
    map_get(hosted, Options) andalso hird_host:start(),
    case hird_audit_file:check(Path, Recording#recording.identity) of
        {ok, _} -> mend(Recording);
        {error, Reason} -> hird_run:abort(hird_report:sink("write", Path, Reason))
    end,
    Resumed = [resumed, Offset | Recording#recording.undone],
    Shared = Recording#recording.highest > 0,
    {Start, Opening} =
        case Marks of
            none ->
                {{run, 0}, []};
            #{bytes := Bytes, log_id := none} ->
                {{continue, Bytes, Shared}, [[log, hird_call:log_id()], Resumed]};
            #{bytes := Bytes, log_id := Id} ->
                hird_call:set_log_id(Id),
                {{continue, Bytes, Shared}, [Resumed]}
        end,
    hird_run:open_sink(Path, #{trace => Start, opening => Opening ++ Events, durable => true}),
    lists:foreach(fun hird_console:say/1, Recording#recording.notes),
    hird_run:went_live(),
    Recording#recording.highest.
