%% The sink's half of the trace: turns events into lines, and writes them ahead of the records.
-module(hird_trace_writer).

-export([open/2, add/2, call/2, write/2, header/1]).
-export_type([writer/0]).

-record(writer, {
    path :: file:filename(),
    file :: file:io_device() | undefined,
    %% The calls of a lone `main' are not worth a file.
    wanted :: boolean(),
    lines :: iodata(),
    %% The latest records, all of one process, which have no line yet.
    owner :: hird_trace:id() | outside | undefined,
    calls = 0 :: non_neg_integer()
}).

-opaque writer() :: #writer{}.

%% A run begins at a byte of the log. One that continues a trace keeps that many bytes of it.
-spec open(file:filename(), {run, non_neg_integer()} | {continue, pos_integer()}) ->
    {ok, writer()} | {error, term()}.
open(Path, {run, LogBytes}) ->
    %% A trace that outlived its log describes nothing.
    _ = LogBytes =:= 0 andalso file:delete(Path),
    Break = case file:read_file_info(Path, [raw]) of {ok, _} -> "\n"; _ -> "" end,
    {ok, #writer{path = Path, wanted = false, lines = [Break, header(LogBytes)]}};
open(Path, {continue, Bytes}) ->
    case hird_trace:open(Path, [read, write]) of
        {ok, File} ->
            {ok, _} = file:position(File, Bytes),
            case file:truncate(File) of
                ok -> {ok, #writer{path = Path, file = File, wanted = true, lines = []}};
                Error -> Error
            end;
        Error ->
            Error
    end.

-spec header(non_neg_integer()) -> binary().
header(LogBytes) ->
    iolist_to_binary(line(['hird-trace', 1, LogBytes])).

-spec call(hird_trace:id() | outside, writer()) -> writer().
call(Owner, #writer{owner = Owner, calls = Calls} = Writer) ->
    Writer#writer{calls = Calls + 1};
call(Owner, Writer) ->
    add([Owner, calls, 1], Writer).

-spec add(hird_trace:event(), writer()) -> writer().
add([Owner, calls, More], #writer{owner = Owner, calls = Calls} = Writer) ->
    Writer#writer{calls = Calls + More};
add([Owner, calls, Calls], Writer) ->
    (end_calls(Writer))#writer{owner = Owner, calls = Calls};
add([0, finish], #writer{wanted = false} = Writer) ->
    Writer;
add(Event, Writer) ->
    #writer{lines = Lines} = Ended = end_calls(Writer),
    Ended#writer{wanted = true, lines = [Lines | line(Event)]}.

end_calls(#writer{calls = 0} = Writer) ->
    Writer;
end_calls(#writer{owner = Owner, calls = Calls, lines = Lines} = Writer) ->
    Writer#writer{calls = 0, lines = [Lines | line([Owner, calls, Calls])]}.

line([Last]) -> [word(Last), $\n];
line([Word | Words]) -> [word(Word), $\s | line(Words)].

word(Number) when is_integer(Number) -> integer_to_binary(Number);
word(Name) when is_atom(Name) -> atom_to_binary(Name);
word({term, Term}) -> [$=, base64:encode(term_to_binary(Term))].

-spec write(writer(), Sync :: boolean()) -> {ok, writer()} | {error, term()}.
write(#writer{wanted = false} = Writer, _) ->
    {ok, Writer};
write(#writer{lines = [], calls = 0} = Writer, false) ->
    {ok, Writer};
write(#writer{file = undefined, path = Path} = Writer, Sync) ->
    case hird_trace:open(Path, [append]) of
        {ok, File} -> write(Writer#writer{file = File}, Sync);
        Error -> Error
    end;
write(#writer{file = File} = Writer, Sync) ->
    #writer{lines = Lines} = Ended = end_calls(Writer),
    Written =
        case file:write(File, Lines) of
            ok when Sync -> file:datasync(File);
            Result -> Result
        end,
    case Written of
        ok -> {ok, Ended#writer{lines = []}};
        Error -> Error
    end.
