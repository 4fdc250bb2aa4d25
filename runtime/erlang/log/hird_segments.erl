%% A rotated log: where its segments are, and closing one.
%%
%% The open segment is always `LOG' and `LOG.trace'. A closed one is also linked into `LOG.state/'
%% until a checkpoint covers it, so it may be taken away at any time. A rotation renames four files,
%% and `next.trace' is there until the last: while it is, the segment counts as still open.
-module(hird_segments).

-export([current/1, since/3, closed/2, exists/2, any_closed/1, header/3, padded/2]).
-export([prepare/3, rotate/2, roll_back/1, release/2]).
-export_type([segment/0]).

-type segment() :: #{
    number := pos_integer(), log := file:filename(), trace := file:filename(),
    %% The position of its first record, and the offset of its trace's first line.
    position := non_neg_integer(), offset := non_neg_integer()
}.

-spec closed(file:filename(), pos_integer()) -> file:filename().
closed(Log, Number) ->
    Log ++ "." ++ padded(Number, 6).

-spec padded(non_neg_integer(), pos_integer()) -> string().
padded(Number, Width) ->
    Digits = integer_to_list(Number),
    lists:duplicate(max(0, Width - length(Digits)), $0) ++ Digits.

held(Log, Number) -> hird_state_folder:path(Log, "segment-" ++ padded(Number, 6)).
next(Log) -> hird_state_folder:path(Log, "next").

-spec exists(file:filename(), pos_integer()) -> boolean().
exists(Log, Number) ->
    is_file(closed(Log, Number)).

is_file(Path) ->
    hird_audit_file:identity(Path) =/= none.

-spec any_closed(file:filename()) -> boolean().
any_closed(Log) ->
    Prefix = filename:basename(Log) ++ ".",
    Names = case prim_file:list_dir(filename:dirname(Log)) of {ok, All} -> All; _ -> [] end,
    Ends = [lists:nthtail(length(Prefix), Name) || Name <- Names, lists:prefix(Prefix, Name)],
    IsNumber = fun(End) -> length(End) =:= 6 andalso element(2, string:to_integer(End)) =:= "" end,
    lists:any(IsNumber, Ends).

%% The first line of a later segment's trace.
-spec header(pos_integer(), non_neg_integer(), non_neg_integer()) -> binary().
header(Number, Position, Offset) ->
    Words = [[$\s, integer_to_binary(Word)] || Word <- [Number, Position, Offset]],
    iolist_to_binary(["hird-trace 2 segment", Words, $\n]).

read(LogFile, Trace) ->
    Files = #{log => LogFile, trace => Trace},
    try
        <<"hird-trace 2 segment ", Text/binary>> = hird_audit_file:read(Trace, 0, 128),
        [Line, _ | _] = binary:split(Text, [<<"\r">>, <<"\n">>]),
        Words = binary:split(Line, <<" ">>, [global]),
        [N, Position, Offset] = lists:map(fun binary_to_integer/1, Words),
        Files#{number => N, position => Position, offset => Offset}
    catch
        error:_ -> Files#{number => 1, position => 0, offset => 0}
    end.

-spec current(file:filename()) -> segment().
current(Log) ->
    case read(Log, hird_trace:path(next(Log))) of
        #{number := 1} -> read(Log, hird_trace:path(Log));
        #{number := Next} -> find(Log, Next - 1, [Log])
    end.

find(Log, Number, Otherwise) ->
    Names = [closed(Log, Number), held(Log, Number) | Otherwise],
    First = fun(Paths) -> hd([Path || Path <- Paths, is_file(Path)] ++ [lists:last(Paths)]) end,
    read(First(Names), First([hird_trace:path(Name) || Name <- Names])).

%% The segments from Number to the Current one, or the newest of them that is missing.
-spec since(file:filename(), pos_integer(), segment()) ->
    {ok, [segment()]} | {missing, pos_integer()}.
since(Log, Number, Current) ->
    earlier(Log, Number, [Current]).

earlier(_, Number, [#{number := Own} | _] = Later) when Own =< Number ->
    {ok, Later};
earlier(Log, Number, [#{number := Next} | _] = Later) ->
    #{number := Own, log := LogFile, trace := Trace} = Segment = find(Log, Next - 1, []),
    case Own =:= Next - 1 andalso is_file(LogFile) andalso is_file(Trace) of
        true -> earlier(Log, Number, [Segment | Later]);
        false -> {missing, Next - 1}
    end.

%% Rotating. Both files are on the disk, and nothing is written to them meanwhile.

%% All that needs room on the disk. If this fails, the segment just stays open.
-spec prepare(file:filename(), pos_integer(), Header :: binary()) -> ok | {error, term()}.
prepare(Log, Number, Header) ->
    Closed = closed(Log, Number),
    try
        (is_file(Closed) orelse is_file(hird_trace:path(Closed))) andalso
            error({badmatch, {error, eexist}}),
        release(Log, fun(Held) -> Held >= Number end),
        _ = prim_file:make_dir(hird_state_folder:path(Log)),
        %% Where there are no links, a closed segment is just not safe to remove at once.
        _ = both(fun prim_file:make_link/2, Log, held(Log, Number)),
        ok = hird_audit_file:create(next(Log), <<>>),
        ok = hird_audit_file:create(hird_trace:path(next(Log)), Header),
        ok = hird_audit_file:sync_directory(next(Log))
    catch
        error:{badmatch, {error, _} = Error} ->
            forget_next(Log),
            release(Log, fun(Held) -> Held >= Number end),
            Error
    end.

-spec rotate(file:filename(), pos_integer()) -> ok | {error, term()}.
rotate(Log, Number) ->
    try
        [ok, ok] = both(fun prim_file:rename/2, Log, closed(Log, Number)),
        ok = hird_audit_file:sync_directory(Log),
        [ok, ok] = both(fun prim_file:rename/2, next(Log), Log),
        ok = hird_audit_file:sync_directory(Log),
        ok = hird_audit_file:sync_directory(next(Log))
    catch
        error:{badmatch, Results} -> lists:keyfind(error, 1, lists:flatten([Results]))
    end.

%% The log first, and the trace only if that worked.
both(Act, From, To) ->
    case Act(From, To) of
        ok -> [ok, Act(hird_trace:path(From), hird_trace:path(To))];
        Error -> [Error]
    end.

%% Undoes a rotation that was cut short.
-spec roll_back(file:filename()) -> ok | {error, term()}.
roll_back(Log) ->
    #{number := Number, log := LogFile, trace := Trace} = current(Log),
    try
        Both = [{LogFile, Log}, {Trace, hird_trace:path(Log)}],
        case [Move || {From, To} = Move <- Both, From =/= To] of
            [] ->
                ok;
            Moves ->
                _ = [ok = prim_file:rename(From, To) || {From, To} <- Moves],
                ok = hird_audit_file:sync_directory(Log)
        end,
        release(Log, fun(Held) -> Held >= Number end),
        forget_next(Log)
    catch
        error:{badmatch, {error, _} = Error} -> Error
    end.

forget_next(Log) ->
    _ = prim_file:delete(next(Log)),
    _ = prim_file:delete(hird_trace:path(next(Log))) =:= ok andalso
        hird_audit_file:sync_directory(next(Log)),
    ok.

%% Removes the links to those segments.
-spec release(file:filename(), fun((pos_integer()) -> boolean())) -> ok.
release(Log, IsDue) ->
    _ = [
        prim_file:delete(hird_state_folder:path(Log, Name))
     || {ok, Names} <- [prim_file:list_dir(hird_state_folder:path(Log))],
        "segment-" ++ Digits = Name <- Names,
        {Number, _} <- [string:to_integer(Digits)],
        is_integer(Number) andalso IsDue(Number)
    ],
    ok.
