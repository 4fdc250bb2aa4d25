%% `debug(value)': one line on stderr, if the emulator has the flag `-hird_debug'.
%%
%% It goes by the value's shape, since a term alone does not tell what is opaque. Whatever the
%% shape does not describe stays hidden.
-module(hird_debug).

-export([show/3, text/2]).

-spec show(Value, hird_shape:shape(), hird_error:at()) -> Value.
show(Value, Shape, {File, Line}) ->
    _ = is_on() andalso hird_console:print([
        "debug: ", escaped(File), $:, integer_to_binary(Line), ": ", text(Value, Shape)
    ]),
    Value.

%% Asking `init' takes a message, which a silent call should not cost.
is_on() ->
    case persistent_term:get(?MODULE, unknown) of
        unknown ->
            On = init:get_argument(hird_debug) =/= error,
            persistent_term:put(?MODULE, On),
            On;
        On ->
            On
    end.

-spec text(term(), hird_shape:shape()) -> unicode:chardata().
text(Function, _) when is_function(Function) ->
    "<function>";
text(_, unit) ->
    "()";
text(Int, int) ->
    integer_to_binary(Int);
text(Float, float) ->
    %% A literal has no exponent, and always a fraction.
    {ok, Plain} = hird_wire:value(float, Float),
    [Plain | [".0" || binary:match(Plain, <<".">>) =:= nomatch]];
text(String, string) ->
    [$", escaped(String), $"];
text(Items, {list, Shape}) ->
    [$[, commas([text(Item, Shape) || Item <- Items]), $]];
text({Lone}, {tuple, [Shape]}) ->
    [$(, text(Lone, Shape), ",)"];
text(Tuple, {tuple, Shapes}) ->
    fields(tuple_to_list(Tuple), Shapes);
text(_, {record, []}) ->
    "{}";
text(Record, {record, Fields}) ->
    Texts = [[Name, ": ", text(map_get(Label, Record), Shape)] || {Label, Name, Shape} <- Fields],
    ["{ ", commas(Texts), " }"];
text(Map, {adt, hird@std@map, <<"Map">>, KeyAndValue}) ->
    %% Opaque only as to its table: anyone may list its entries.
    ["Map.from_list(", text(hird_std_map:to_list(Map), {list, {tuple, KeyAndValue}}), $)];
text({'$member', _, Family, _}, {adt, _, _, _} = Pid) ->
    %% Without its key, of whose type nothing is known here.
    [$<, hird_shape:display(Pid), " in ", atom_to_binary(Family), $>];
text(Value, {adt, Module, Type, Args} = Shape) ->
    [Tag | Fields] = if is_tuple(Value) -> tuple_to_list(Value); true -> [Value] end,
    case lists:keyfind(Tag, 1, hird_shape:constructors(Module, Type)) of
        {_, Name, []} -> Name;
        {_, Name, Shapes} -> [Name, fields(Fields, hird_shape:bind(Shapes, Args))];
        false -> [$<, hird_shape:display(Shape), $>]
    end;
text(_, _) ->
    "<unknown>".

fields(Values, Shapes) ->
    [$(, commas(lists:zipwith(fun text/2, Values, Shapes)), $)].

commas(Texts) ->
    lists:join(", ", Texts).

escaped(<<C/utf8, Rest/binary>>) -> [character(C) | escaped(Rest)];
escaped(<<_, Rest/binary>>) -> [16#FFFD | escaped(Rest)];
escaped(<<>>) -> [].

character($") -> "\\\"";
character($\\) -> "\\\\";
character($\n) -> "\\n";
character($\r) -> "\\r";
character($\t) -> "\\t";
%% These could steer a terminal, end the line or turn its direction.
character(C) when
    C < 16#20; C >= 16#7F, C < 16#A0; C >= 16#2028, C =< 16#202E; C >= 16#2066, C =< 16#2069
->
    ["\\u{", integer_to_binary(C, 16), $}];
character(C) ->
    C.
