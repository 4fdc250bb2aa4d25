%% The primitives of Std.Llm: the JSON Schema that a model is given for a type.
%%
%% It describes the JSON that `Json.decode' reads, in the part of JSON Schema that providers accept:
%% the root is an object, and positions are properties named "0", "1" and so on, since `prefixItems'
%% is refused. The first argument of each export is the shape of the primitive's own type.
-module(hird_std_llm).

-export([form/2, schema/4]).

%% A type that grows as it recurs has no finite schema, so anything is allowed below this depth.
-define(MAX_GROWTH, 6).

-record(writer, {
    orders :: hird_shape:orders(),
    %% The ADTs that are being written, innermost first.
    open = [] :: [hird_shape:shape()],
    %% The recursive ones, each with its name under `$defs'.
    names = #{} :: #{hird_shape:shape() => binary()},
    definitions = [] :: [{binary(), hird_json:json()}]
}).

-spec form(hird_shape:shape(), term()) -> prose | nothing | fields | single.
form(Primitive, _) ->
    case witnessed(Primitive) of
        string -> prose;
        unit -> nothing;
        {record, _} -> fields;
        _ -> single
    end.

%% What is no record becomes the one property `Label'.
-spec schema(hird_shape:shape(), hird_shape:orders(), term(), binary()) -> binary().
schema(Primitive, Orders, _, Label) ->
    Properties =
        case witnessed(Primitive) of
            unit -> [];
            {record, Fields} -> in_order(Fields, Orders);
            Shape -> [{Label, Shape}]
        end,
    {{object, Members}, Done} = object(Properties, #writer{orders = Orders}),
    Found = Done#writer.definitions,
    Definitions = [{<<"$defs">>, {object, lists:reverse(Found)}} || Found =/= []],
    hird_json:encode({object, Members ++ Definitions}).

witnessed({function, [{adt, hird_shape, <<"Option">>, [Shape]} | _], _, _}) -> Shape.

write(unit, W) -> {typed(<<"null">>, []), W};
write(int, W) -> {typed(<<"integer">>, []), W};
write(float, W) -> {typed(<<"number">>, []), W};
write(string, W) -> {typed(<<"string">>, []), W};
write({adt, hird_shape, <<"Bool">>, []}, W) -> {typed(<<"boolean">>, []), W};
write({adt, hird@std@json, <<"Json">>, []}, W) -> {{object, []}, W};
write({list, Item}, W) -> container(<<"array">>, <<"items">>, Item, W);
write({adt, hird@std@map, <<"Map">>, [string, Value]}, W) ->
    container(<<"object">>, <<"additionalProperties">>, Value, W);
write({adt, hird@std@map, <<"Map">>, Pair}, W) -> write({list, {tuple, Pair}}, W);
write({tuple, Shapes}, W) ->
    object([{integer_to_binary(N - 1), Shape} || {N, Shape} <- lists:enumerate(Shapes)], W);
write({record, Fields}, W) -> object(in_order(Fields, W#writer.orders), W);
%% Here `null' could be `None' or `Some', so the constructors are spelled out.
write({adt, hird_shape, <<"Option">>, [unit]} = Shape, W) -> adt(Shape, W);
write({adt, hird_shape, <<"Option">>, [{adt, hird_shape, <<"Option">>, _}]} = Shape, W) ->
    adt(Shape, W);
write({adt, hird_shape, <<"Option">>, [Inner]}, W) ->
    {Schemas, Next} = lists:mapfoldl(fun write/2, W, [Inner, unit]),
    {any_of(Schemas), Next};
write({adt, _, _, _} = Shape, W) -> adt(Shape, W);
write({one_of, Names}, W) -> {typed(<<"string">>, [{<<"enum">>, Names}]), W}.

in_order(Fields, Orders) ->
    Labels = [Label || {Label, _, _} <- Fields],
    ByLabel = maps:from_list([{Label, {Name, Shape}} || {Label, Name, Shape} <- Fields]),
    [map_get(Label, ByLabel) || Label <- maps:get(Labels, Orders, Labels)].

container(Type, Keyword, Part, W) ->
    {Schema, Next} = write(Part, W),
    {typed(Type, [{Keyword, Schema}]), Next}.

object(Properties, W) ->
    {Names, Shapes} = lists:unzip(Properties),
    {Schemas, Next} = lists:mapfoldl(fun write/2, W, Shapes),
    Members = [
        {<<"properties">>, {object, lists:zip(Names, Schemas)}},
        {<<"required">>, Names},
        {<<"additionalProperties">>, false}
    ],
    {typed(<<"object">>, Members), Next}.

adt({adt, Module, Name, _} = Shape, #writer{open = Open, names = Names} = W) ->
    Smaller = [
        Outer
     || {adt, M, N, _} = Outer <- Open, {M, N} =:= {Module, Name}, parts(Outer) < parts(Shape)
    ],
    case lists:member(Shape, Open) orelse is_map_key(Shape, Names) of
        true -> reference(Shape, W);
        false when length(Smaller) >= ?MAX_GROWTH -> {{object, []}, W};
        false -> define(Shape, choices(Shape, W#writer{open = [Shape | Open]}))
    end.

parts(Term) when is_tuple(Term) -> parts(tuple_to_list(Term));
parts(Term) when is_list(Term) -> 1 + lists:sum([parts(Part) || Part <- Term]);
parts(_) -> 1.

choices({adt, _, _, Args} = Shape, W) ->
    Constructors = hird_shape:own_constructors(Shape),
    Bare = [Name || {_, Name, []} <- Constructors],
    WithFields = [
        [{<<"ctor">>, {one_of, [Name]}}, {<<"args">>, {tuple, hird_shape:bind(Fields, Args)}}]
     || {_, Name, [_ | _] = Fields} <- Constructors
    ],
    {Objects, Next} = lists:mapfoldl(fun object/2, W, WithFields),
    {Enum, _} = write({one_of, Bare}, W),
    {if Objects =:= [] -> Enum; true -> any_of([Enum || Bare =/= []] ++ Objects) end, Next}.

define(Shape, {Schema, #writer{open = [_ | Open], names = Names, definitions = Found} = W}) ->
    case Names of
        #{Shape := Name} ->
            reference(Shape, W#writer{open = Open, definitions = [{Name, Schema} | Found]});
        #{} ->
            {Schema, W#writer{open = Open}}
    end.

reference(Shape, #writer{names = Names} = W) when is_map_key(Shape, Names) ->
    {{object, [{<<"$ref">>, <<"#/$defs/", (map_get(Shape, Names))/binary>>}]}, W};
reference({adt, _, Name, _} = Shape, #writer{names = Names} = W) ->
    Unique =
        case length([N || {adt, _, N, _} <- maps:keys(Names), N =:= Name]) of
            0 -> Name;
            Namesakes -> <<Name/binary, "-", (integer_to_binary(Namesakes + 1))/binary>>
        end,
    reference(Shape, W#writer{names = Names#{Shape => Unique}}).

typed(Type, Members) -> {object, [{<<"type">>, Type} | Members]}.

any_of(Schemas) -> {object, [{<<"anyOf">>, Schemas}]}.
