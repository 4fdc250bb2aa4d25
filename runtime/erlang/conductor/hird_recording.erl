%% The files of a replayed or resumed run: loading the log and its trace, and taking them up again.
-module(hird_recording).

-export([load/3, note/2, mend/1, go_live/1]).

%% What the conductor starts from. The caller must be the process that will read it.
-spec load(replay | resume, file:filename(), [module()]) -> {ok, map()} | {error, term()}.
load(Kind, Path, Modules) ->
    case open_log(Kind, Path, Modules) of
        {ok, Log, #{size := Size} = Facts} ->
            {Trace, Why, Skips, Stopped} = open_trace(Kind, hird_trace:path(Path), Size),
            Kind =:= replay andalso maps:foreach(fun note_skip/2, Skips),
            Cursor = hird_cursor:new(Log, Size, maps:merge(Skips, Stopped)),
            {ok, maps:merge(maps:with([bytes, torn, span_ms], Facts), #{
                kind => Kind, path => Path, cursor => Cursor,
                trace => Trace, no_trace => Why, stopped => Stopped
            })};
        {error, Reason} ->
            {error, hird_verdict:load_error(Path, Reason)}
    end.

open_log(replay, Path, Modules) ->
    hird_log:open(Path, Modules, #{torn => refuse});
open_log(resume, Path, Modules) ->
    %% A missing log is an empty one.
    _ = file:write_file(Path, <<>>, [exclusive, raw]),
    hird_log:open(Path, Modules, #{torn => ignore}).

open_trace(Kind, Path, Size) ->
    case hird_trace_reader:open(Path, Kind) of
        {ok, Trace} ->
            Skips = hird_trace_reader:skips(Trace),
            case Kind =:= resume andalso hird_trace_reader:survey(Trace) of
                {_, Calls} when Size =:= 0, Calls > 0 -> {none, ended, #{}, #{}};
                {stopped, Calls} -> {Trace, none, Skips, aftermath(Calls, Skips, Size)};
                _ -> {Trace, none, Skips, #{}}
            end;
        {error, missing} when Size =:= 0 ->
            {none, ended, #{}, #{}};
        {error, Why} ->
            {none, Why, #{}, #{}}
    end.

%% The records that followed the last run's stop, which came after Calls replayed ones.
aftermath(Calls, Skips, Size) ->
    Pass = fun
        ({From, To}, Position) when From =< Position -> Position + To - From;
        (_, Position) -> Position
    end,
    Stop = lists:foldl(Pass, Calls, lists:sort(maps:to_list(Skips))),
    maps:from_list([{Stop, Size} || Stop < Size]).

note_skip(From, To) ->
    hird_console:say([
        "note: passing over ", integer_to_binary(To - From), " record(s) from position ",
        integer_to_binary(From), ", which followed a stop that a resumed run took back"
    ]).

-spec note(term(), map()) -> ok.
note(cut, _) ->
    hird_console:say("note: a signal cut the recorded run short, and the replay ends there too");
note(Why, #{path := Path, cursor := Cursor}) ->
    Trace = hird_show:path(hird_trace:path(Path)),
    Here = integer_to_binary(hird_cursor:position(Cursor)),
    What =
        case Why of
            missing -> ["there is no trace ", Trace];
            unusable -> ["the trace ", Trace, " has another version or is of a later run"];
            crlf -> ["the line ends of the trace ", Trace, " were changed, and must be LF"];
            ended -> ["the trace ", Trace, " ends at position ", Here];
            strayed -> ["the program cannot follow the trace ", Trace, " at position ", Here];
            _ -> ["cannot read the trace ", Trace, ": ", hird_trace:format_error(Why)]
        end,
    hird_console:say(["note: ", What, "; going on by the log alone"]).

%% Cuts off a torn last line.
-spec mend(map()) -> ok.
mend(#{torn := true, path := Path, bytes := Bytes}) ->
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

%% The recorded part has agreed, so from here on the files may change.
-spec go_live(map()) -> ok.
go_live(#{path := Path, trace := Trace, unwritten := Unwritten, stopped := Stopped} = Stage) ->
    map_get(hosted, Stage) andalso hird_host:start(),
    mend(Stage),
    {Start, Marks} =
        case Trace of
            none ->
                {{run, 0}, []};
            _ ->
                Skips = [[skip, From, To] || {From, To} <- maps:to_list(Stopped)],
                Resume = [resume, map_get(offset, Stage)],
                {{continue, hird_trace_reader:bytes(Trace)}, [Resume | Skips]}
        end,
    hird_run:open_sink(Path, #{trace => Start, sync => true}),
    lists:foreach(fun hird_audit:trace/1, Marks ++ lists:reverse(Unwritten)).
