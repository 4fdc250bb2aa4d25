%% Streams the events of a trace that count: those of the log's first run and of its resumptions.
-module(hird_trace_reader).

-export([open/2, next/1, skips/1, bytes/1, survey/1]).
-export_type([reader/0]).

-record(reader, {
    file :: file:io_device(),
    offset :: non_neg_integer(),
    %% The end of the last whole line.
    bytes = 0 :: non_neg_integer(),
    %% From where a resumed run left the trace to where its own events begin.
    jumps = #{} :: #{integer() => integer()},
    skips = #{} :: #{integer() => integer()},
    %% A stop before this offset has been taken back by a resumed run.
    resumed_at = 0 :: non_neg_integer() | infinity,
    %% After such a stop, the processes that it has touched.
    touched = #{} :: map()
}).

-opaque reader() :: #reader{}.

-spec open(file:filename(), replay | resume) ->
    {ok, reader()} | {error, missing | unusable | term()}.
open(Path, Kind) ->
    case hird_trace:open(Path, [read, {read_ahead, 65536}]) of
        {ok, File} -> start(File, Kind);
        {error, enoent} -> {error, missing};
        Error -> Error
    end.

start(File, Kind) ->
    Header = hird_trace_writer:header(0),
    Start = byte_size(Header),
    Converted = binary:replace(Header, <<"\n">>, <<"\r">>),
    Resumed = if Kind =:= resume -> infinity; true -> 0 end,
    Reader = #reader{file = File, offset = Start, resumed_at = Resumed},
    case file:read(File, Start) of
        {ok, Header} -> {ok, seek(Start, index(Reader))};
        {ok, Converted} when Kind =:= replay -> start_on_copy(File);
        {ok, Converted} -> {error, crlf};
        eof -> {error, missing};
        _ -> {error, unusable}
    end.

%% Git on Windows gives a trace CRLF line ends, but its offsets count the bytes that were written.
start_on_copy(File) ->
    try
        Copy = hird_log:nameless_file(),
        {ok, 0} = file:position(File, 0),
        eof = copy_lines(File, Copy),
        {ok, 0} = file:position(Copy, 0),
        start(Copy, replay)
    catch
        throw:{load_error, _} -> {error, crlf};
        error:{badmatch, _} -> {error, crlf}
    end.

copy_lines(From, To) ->
    case file:read_line(From) of
        {ok, Line} ->
            ok = file:write(To, binary:replace(Line, <<"\r">>, <<>>, [global])),
            copy_lines(From, To);
        End ->
            End
    end.

index(#reader{jumps = Jumps, skips = Skips} = Reader) ->
    case line(Reader) of
        {<<C, _/binary>>, Next} when C >= $0, C =< $9 ->
            index(Next);
        {Line, #reader{offset = After} = Next} ->
            case words(Line) of
                [resume, Left] when is_integer(Left), Left < After ->
                    Resumed = max(After, Next#reader.resumed_at),
                    index(Next#reader{jumps = Jumps#{Left => After}, resumed_at = Resumed});
                [skip, From, To] when is_integer(From), is_integer(To), From < To ->
                    index(Next#reader{skips = Skips#{From => To}});
                _ ->
                    index(Next)
            end;
        eof ->
            Reader#reader{bytes = Reader#reader.offset}
    end.

%% The next event and the offset of its line. A damaged line is `[damaged]'.
-spec next(reader()) -> {hird_trace:event() | eof, non_neg_integer(), reader()}.
next(#reader{offset = Offset, jumps = Jumps} = Reader) when is_map_key(Offset, Jumps) ->
    next(seek(map_get(Offset, Jumps), Reader#reader{touched = #{}}));
next(#reader{offset = Offset} = Reader) ->
    case line(Reader) of
        {<<"skip ", _/binary>>, Next} -> next(Next);
        {<<>>, _} -> {eof, Offset, Reader};
        {Line, Next} -> sift(words(Line), Offset, Next);
        eof -> {eof, Offset, Reader}
    end.

sift([Id, stop], Offset, #reader{resumed_at = Resumed, touched = Touched} = Next) when
    Offset < Resumed
->
    next(Next#reader{touched = Touched#{Id => []}});
sift(Event, Offset, #reader{touched = Touched} = Next) ->
    case map_size(Touched) > 0 andalso hird_aftermath:sort(Event, Touched) of
        {drop, More} -> next(Next#reader{touched = More});
        over -> {eof, Offset, seek(Offset, Next)};
        _ -> {Event, Offset, Next}
    end.

%% The stretches of the log that followed a requested stop, as first position => next position.
-spec skips(reader()) -> #{integer() => integer()}.
skips(#reader{skips = Skips}) ->
    Skips.

-spec bytes(reader()) -> non_neg_integer().
bytes(#reader{bytes = Bytes}) ->
    Bytes.

%% Looks ahead: whether the last run was stopped, and how many calls count.
-spec survey(reader()) -> {stopped | unstopped, non_neg_integer()}.
survey(#reader{offset = Offset} = Reader) ->
    Found = survey(Reader, 0),
    _ = seek(Offset, Reader),
    Found.

survey(Reader, Calls) ->
    case next(Reader) of
        {[_, calls, More], _, Next} when is_integer(More) -> survey(Next, Calls + More);
        {eof, _, #reader{touched = Touched}} when map_size(Touched) > 0 -> {stopped, Calls};
        {eof, _, _} -> {unstopped, Calls};
        {_, _, Next} -> survey(Next, Calls)
    end.

seek(Offset, #reader{file = File} = Reader) ->
    {ok, _} = file:position(File, Offset),
    Reader#reader{offset = Offset}.

line(#reader{file = File, offset = Offset} = Reader) ->
    case file:read_line(File) of
        {ok, Line} when binary_part(Line, byte_size(Line), -1) =:= <<"\n">> ->
            Size = byte_size(Line),
            {binary_part(Line, 0, Size - 1), Reader#reader{offset = Offset + Size}};
        _ ->
            eof
    end.

words(Line) ->
    try
        Words = [word(Word) || Word <- binary:split(Line, <<" ">>, [global])],
        true = has_sound_operands(Words),
        Words
    catch
        error:_ -> [damaged]
    end.

%% These operands are handed to the program. Any other is only compared with what it does.
has_sound_operands([_, crash, Tool, {term, {Class, _, Stack}}]) ->
    is_atom(Tool) andalso lists:member(Class, [error, exit, throw]) andalso
        lists:all(fun is_frame/1, Stack);
has_sound_operands([_, child, _, Found]) ->
    is_integer(Found) orelse Found =:= no_child orelse Found =:= no_supervisor;
has_sound_operands([_, unanswered, Why]) ->
    lists:member(Why, [timeout, noproc, calling_self]) orelse is_exit(Why);
has_sound_operands([_, died, How]) ->
    is_exit(How);
has_sound_operands([_, take, exit, _, How]) ->
    is_exit(How);
has_sound_operands(_) ->
    true.

is_frame({Module, Function, Arity, Place}) ->
    is_atom(Module) andalso is_atom(Function) andalso is_integer(Arity) andalso is_list(Place).

is_exit(How) ->
    hird_trace:class(How) =:= How.

word(<<C, _/binary>> = Digits) when C >= $0, C =< $9 -> binary_to_integer(Digits);
word(<<$=, Encoded/binary>>) -> {term, binary_to_term(base64:decode(Encoded))};
word(Name) -> binary_to_atom(Name).
