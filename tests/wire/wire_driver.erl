%% Serves the tests' requests in one emulator: an Erlang term on each line in, JSON on each line out.
%% It is also the program, whose types and tools the requests give.
-module(wire_driver).

-export([serve/0, '$module'/0, '$type'/1]).

'$module'() -> #{tools => get(tools)}.
'$type'(Name) -> map_get(Name, get(types)).

serve() ->
    ok = io:setopts([{encoding, unicode}]),
    case io:read("") of
        {ok, Request} ->
            io:put_chars([hird_json:encode(answer(Request)), $\n]),
            serve();
        eof ->
            halt()
    end.

answer({round_trip, Types, Shape, Term, Respelt}) ->
    put(types, Types),
    {ok, Text} = hird_wire:value(Shape, Term),
    true = hird_canonical:is_value(Shape, Text),
    Decoded = hird_canonical:term(Shape, Text),
    {ok, Again} = hird_wire:value(Shape, Decoded),
    {ok, Json} = hird_json:decode(Respelt),
    [Text, Again, hird_respell:value(Shape, Json, []), Decoded =:= Term];
answer({misjudged, Types, Shape, Texts}) ->
    put(types, Types),
    [binary:encode_hex(Text)
     || Text <- Texts, hird_canonical:is_value(Shape, Text) =/= respells_as_itself(Shape, Text)];
answer({load, Path, Tools, Torn}) ->
    put(tools, Tools),
    Atoms = erlang:system_info(atom_count),
    case hird_log:open(Path, [?MODULE], #{torn => Torn}) of
        {ok, Log, Summary} ->
            json(Summary#{callers => callers(Log), atoms => erlang:system_info(atom_count) - Atoms});
        {error, Error} ->
            announce(hird_verdict:load_error(Path, Error))
    end;
answer({offer, Path, Tools, Site, Args}) ->
    put(tools, Tools),
    {ok, Log, #{size := Size}} = hird_log:open(Path, [?MODULE], #{}),
    Offer = hird_match:offer(Site, Args),
    case hird_log:next(Log) of
        eof ->
            announce(hird_verdict:divergence(0, Size, eof, Offer));
        {Record, _} ->
            case hird_match:compare(Offer, Record) of
                match ->
                    Outcome = iolist_to_binary(io_lib:write(hird_match:outcome(Offer, Record))),
                    json(#{outcome => Outcome, line => hird_match:line(Offer, Record)});
                _ ->
                    announce(hird_verdict:divergence(0, Size, Record, Offer))
            end
    end;
answer({incomplete, Consumed, Size}) ->
    announce(hird_verdict:incomplete(Consumed, Size));
answer({integer, Digits}) ->
    hird_number:integer(Digits) =:= binary_to_integer(Digits).

callers(Log) ->
    case hird_log:next(Log) of
        {#{caller := Caller}, Rest} -> [Caller | callers(Rest)];
        eof -> []
    end.

respells_as_itself(Shape, Text) ->
    try
        {ok, Json} = hird_json:decode(Text),
        hird_respell:value(Shape, Json, []) =:= Text
    catch
        error:{badmatch, {error, _}} -> false;
        throw:{fault, _} -> false
    end.

announce(Verdict) ->
    ok = hird_verdict:announce(Verdict),
    {ok, [[Path]]} = init:get_argument(hird_verdict),
    {ok, Text} = file:read_file(Path),
    {ok, Json} = hird_json:decode(Text),
    Json.

json(#{} = Map) -> {object, [{atom_to_binary(Key), json(V)} || {Key, V} <- maps:to_list(Map)]};
json(N) when is_integer(N) -> {integer, integer_to_binary(N)};
json(Json) -> Json.
