%% Applies each function that arrives on stdin, and answers with a Python literal.
-module(std_server).

-export([serve/0]).

serve() ->
    serve(open_port({fd, 0, 1}, [binary, eof, {packet, 4}])).

serve(Port) ->
    receive
        {Port, {data, Request}} ->
            port_command(Port, python(outcome(binary_to_term(Request)))),
            serve(Port);
        {Port, eof} ->
            halt()
    end.

outcome({Module, Function, Arguments}) ->
    try
        {returned, apply(Module, Function, Arguments)}
    catch
        _:Why:Stack -> {crashed, iolist_to_binary(io_lib:format("~W", [{Why, Stack}, 30]))}
    end.

python(none) -> "None";
python(true) -> "True";
python(false) -> "False";
python(Atom) when is_atom(Atom) -> python(atom_to_binary(Atom));
python(Int) when is_integer(Int) -> integer_to_binary(Int);
python(Float) when is_float(Float) -> float_to_binary(Float, [short]);
python(Text) when is_binary(Text) ->
    [$", [["\\U", binary:encode_hex(<<C:32>>)] || C <- unicode:characters_to_list(Text)], $"];
python(List) when is_list(List) -> [$[, [[python(Item), $,] || Item <- List], $]];
python(Tuple) when is_tuple(Tuple) ->
    [$(, [[python(Item), $,] || Item <- tuple_to_list(Tuple)], $)];
python(Map) when is_map(Map) ->
    [${, [[python(Key), $:, python(Value), $,] || {Key, Value} <- maps:to_list(Map)], $}].
