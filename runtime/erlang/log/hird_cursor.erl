%% The place in the log, with the few records read ahead of it.
-module(hird_cursor).

-export([new/3, position/1, size/1, replayed/1, record/1, peek/2, advance/2]).
-export_type([cursor/0]).

-compile({no_auto_import, [size/1]}).

-record(cursor, {log, size, replayed, skips, position = 0, ahead = []}).

-opaque cursor() :: #cursor{}.

%% Skips maps a position to a later one, for records that no replay is to make.
-spec new(term(), non_neg_integer(), #{integer() => integer()}) -> cursor().
new(Log, Size, Skips) ->
    Skipped = lists:sum([max(0, min(To, Size) - From) || {From, To} <- maps:to_list(Skips)]),
    settle(#cursor{log = Log, size = Size, replayed = Size - Skipped, skips = Skips}).

position(#cursor{position = Position}) -> Position.

size(#cursor{size = Size}) -> Size.

%% How many records a replay that agrees has matched.
replayed(#cursor{replayed = Replayed}) -> Replayed.

-spec record(cursor()) -> map() | eof.
record(#cursor{ahead = [Record | _]}) -> Record;
record(#cursor{}) -> eof.

%% Up to Count records from the cursor on, and none beyond a skip.
-spec peek(pos_integer(), cursor()) -> {[map()], cursor()}.
peek(Count, #cursor{position = Position, skips = Skips, log = Log, ahead = Ahead} = Cursor) ->
    Wanted = lists:min([Count | [From - Position || From <- maps:keys(Skips), From > Position]]),
    {More, Rest} = read(Wanted - length(Ahead), Log, []),
    Records = Ahead ++ More,
    {lists:sublist(Records, Wanted), Cursor#cursor{log = Rest, ahead = Records}}.

%% Passes records that `peek' has given.
-spec advance(non_neg_integer(), cursor()) -> cursor().
advance(Count, #cursor{position = Position, ahead = Ahead} = Cursor) ->
    settle(Cursor#cursor{position = Position + Count, ahead = lists:nthtail(Count, Ahead)}).

settle(#cursor{position = Position, skips = Skips} = Cursor) ->
    case {maps:take(Position, Skips), peek(1, Cursor)} of
        {{To, Others}, {[_], Read}} when To > Position + 1 ->
            advance(1, Read#cursor{skips = Others#{Position + 1 => To}});
        {{_, Others}, {[_], Read}} ->
            advance(1, Read#cursor{skips = Others});
        {_, {_, Read}} ->
            Read
    end.

read(Count, Log, Records) ->
    case Count > 0 andalso hird_log:next(Log) of
        {Record, Rest} -> read(Count - 1, Rest, [Record | Records]);
        _ -> {lists:reverse(Records), Log}
    end.
