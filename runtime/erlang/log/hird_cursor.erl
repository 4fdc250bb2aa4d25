%% The place in the log, with the few records read ahead of it.
-module(hird_cursor).

-export([new/3, new/4, position/1, size/1, replayed/1, record/1, peek/2, advance/2]).
-export([skipped/2, position_after/2]).
-export_type([cursor/0]).

-compile({no_auto_import, [size/1]}).

-record(cursor, {
    log :: hird_log:log(),
    size :: non_neg_integer(),
    replayed :: non_neg_integer(),
    skips :: skips(),
    position = 0 :: non_neg_integer(),
    ahead = [] :: [hird_record:call()]
}).

-opaque cursor() :: #cursor{}.
%% The positions of the records that no replay is to make, in order and apart.
-type skips() :: [hird_trace_reader:range()].

-spec new(hird_log:log(), non_neg_integer(), skips()) -> cursor().
new(Log, Size, Skips) ->
    new(Log, 0, Size, Skips).

%% The log has been opened at Position, and the skips cover all before that.
-spec new(hird_log:log(), non_neg_integer(), non_neg_integer(), skips()) -> cursor().
new(Log, Position, Size, Skips) ->
    Replayed = Size - skipped(Skips, Size),
    Cursor = #cursor{log = Log, size = Size, replayed = Replayed, skips = Skips},
    settle(Cursor#cursor{position = Position}).

%% How many of a log's records these are.
-spec skipped(skips(), non_neg_integer()) -> non_neg_integer().
skipped(Skips, Size) ->
    lists:sum([max(0, min(To, Size) - From) || {From, To} <- Skips]).

%% Where a cursor stands once that many records have been made.
-spec position_after(non_neg_integer(), skips()) -> non_neg_integer().
position_after(Made, [{From, To} | Skips]) when From =< Made ->
    position_after(Made + To - From, Skips);
position_after(Made, _) ->
    Made.

-spec position(cursor()) -> non_neg_integer().
position(#cursor{position = Position}) -> Position.

-spec size(cursor()) -> non_neg_integer().
size(#cursor{size = Size}) -> Size.

%% How many records a replay that agrees has matched.
-spec replayed(cursor()) -> non_neg_integer().
replayed(#cursor{replayed = Replayed}) -> Replayed.

-spec record(cursor()) -> hird_record:call() | eof.
record(#cursor{ahead = [Record | _]}) -> Record;
record(#cursor{}) -> eof.

%% Up to Count records from the cursor on, and none beyond a skip.
-spec peek(non_neg_integer(), cursor()) -> {[hird_record:call()], cursor()}.
peek(Count, #cursor{position = Position, skips = Skips, log = Log, ahead = Ahead} = Cursor) ->
    Wanted = case Skips of [{From, _} | _] -> min(Count, From - Position); [] -> Count end,
    {More, Rest} = read(Wanted - length(Ahead), Log, []),
    Records = Ahead ++ More,
    {lists:sublist(Records, Wanted), Cursor#cursor{log = Rest, ahead = Records}}.

%% Passes records that `peek' has given, and gives the last of them.
-spec advance(pos_integer(), cursor()) -> {hird_record:call(), cursor()}.
advance(Count, #cursor{position = Position, ahead = Ahead} = Cursor) ->
    [Last | Rest] = lists:nthtail(Count - 1, Ahead),
    {Last, settle(Cursor#cursor{position = Position + Count, ahead = Rest})}.

settle(#cursor{position = Position, skips = [{_, To} | Skips]} = Cursor) when To =< Position ->
    settle(Cursor#cursor{skips = Skips});
settle(#cursor{position = Position, skips = [{From, _} | _], log = Log} = Cursor) when
    From =< Position
->
    case hird_log:next(Log) of
        {_, Rest} -> settle(Cursor#cursor{position = Position + 1, log = Rest});
        eof -> Cursor#cursor{skips = []}
    end;
settle(Cursor) ->
    element(2, peek(1, Cursor)).

read(Count, Log, Records) ->
    case Count > 0 andalso hird_log:next(Log) of
        {Record, Rest} -> read(Count - 1, Rest, [Record | Records]);
        _ -> {lists:reverse(Records), Log}
    end.
