%% Checks JSON against a shape and gives the canonical spelling of its value, or what is wrong and
%% where. Two spellings mean the same value exactly when they come out alike.
-module(hird_respell).

-export([call/3, first_choice/2, value/3, members/4, expected/3, arity/4, reject/2]).
-export_type([fault/0, call/0]).

-type fault() :: {hird_excerpt:path(), unicode:chardata()}.
%% Arguments, outcome and result, with the outcome's shape.
-type call() :: {binary(), ok | {err, hird_error:type_key()}, hird_shape:shape(), binary()}.

%% Every function throws `{fault, fault()}'. Paths are held with the last step first.

%% Types is a tool's declaration or a call site.
-spec call(map(), hird_json:json(), {ok | err, hird_json:json()}) -> call().
call(#{input := Input} = Types, Args, Result) ->
    Text = value(Input, Args, [<<"args">>]),
    {Outcome, Shape, Value} = result(Types, Result),
    {Text, Outcome, Shape, Value}.

result(#{errors := [_, _ | _] = Errors}, {err, Json}) ->
    first_fit(Errors, Json, Errors);
result(Types, {Tag, Json}) ->
    {Outcome, Shape} = first_choice(Tag, Types),
    {Outcome, Shape, value(Shape, Json, [atom_to_binary(Tag), <<"result">>])}.

%% The type to try first for a result. A later error type serves only if this one cannot.
-spec first_choice(ok | err, map()) -> {ok | {err, hird_error:type_key()}, hird_shape:shape()}.
first_choice(ok, #{output := Shape}) ->
    {ok, Shape};
first_choice(err, #{errors := [{Key, Shape} | _]}) ->
    {{err, Key}, Shape};
first_choice(err, #{name := Name}) ->
    reject([<<"result">>], ["`err` for the tool ", Name, ", which declares no Exn"]).

first_fit([{Key, Shape} | Others], Json, Errors) ->
    try
        {{err, Key}, Shape, value(Shape, Json, [])}
    catch
        throw:{fault, _} -> first_fit(Others, Json, Errors)
    end;
first_fit([], Json, Errors) ->
    Types = lists:join(" or ", [hird_shape:display(Shape) || {_, Shape} <- Errors]),
    expected(Types, Json, [<<"err">>, <<"result">>]).

-spec value(hird_shape:shape(), hird_json:json(), hird_excerpt:path()) -> binary().
value(Shape, Json, Path) ->
    iolist_to_binary(text(Shape, Json, Path)).

text(unit, null, _) ->
    <<"null">>;
text(int, {integer, <<"-0">>}, _) ->
    <<"0">>;
text(int, {integer, Digits}, _) ->
    Digits;
text(int, {decimal, _} = Json, Path) ->
    expected("Int, with no fraction or exponent", Json, Path);
text(float, {Kind, Number} = Json, Path) when Kind =/= object ->
    case hird_wire:value(float, hird_number:float(Number)) of
        {ok, Text} -> Text;
        {error, _} -> reject(Path, [hird_excerpt:value(Json), " is too large for a Float"])
    end;
text(string, String, _) when is_binary(String) ->
    {ok, Text} = hird_wire:value(string, String),
    Text;
text({list, Shape}, Elements, Path) when is_list(Elements) ->
    array([Shape || _ <- Elements], Elements, Path);
text({tuple, Shapes}, Elements, Path) when length(Shapes) =:= length(Elements) ->
    array(Shapes, Elements, Path);
text({tuple, Shapes} = Shape, Elements, Path) when is_list(Elements) ->
    arity(["the tuple ", hird_shape:display(Shape)], Shapes, Elements, Path);
text({record, Fields}, {object, Members}, Path) ->
    Values = members([Name || {_, Name, _} <- Fields], [], Members, Path),
    Texts = [
        [$", Name, "\":", text(Shape, map_get(Name, Values), [Name | Path])]
     || {_, Name, Shape} <- Fields
    ],
    [${, lists:join($,, Texts), $}];
text({adt, hird@std@map, <<"Map">>, [Key, Value]}, Pairs, Path) when is_list(Pairs) ->
    Entries = [entry(Key, Value, Pair, [N - 1 | Path]) || {N, Pair} <- lists:enumerate(Pairs)],
    Sorted = hird_std_map:to_list(hird_std_map:from_list(Entries)),
    length(Sorted) =:= length(Pairs) orelse reject(Path, "a key of the map is repeated"),
    Texts = [[$[, element(2, hird_wire:value(Key, K)), $,, Text, $]] || {K, Text} <- Sorted],
    [$[, lists:join($,, Texts), $]];
text({adt, Module, _, _} = Shape, {object, Members}, Path) when Module =/= hird@std@map ->
    #{<<"ctor">> := Name, <<"args">> := Values} =
        members([<<"ctor">>, <<"args">>], [], Members, Path),
    Shapes = constructor(Shape, Name, Path),
    is_list(Values) orelse expected("an array", Values, [<<"args">> | Path]),
    length(Values) =:= length(Shapes) orelse
        arity(["the constructor ", Name], Shapes, Values, Path),
    [<<"{\"ctor\":\"">>, Name, <<"\",\"args\":">>, array(Shapes, Values, [<<"args">> | Path]), $}];
text({adt, hird_shape, <<"Bool">>, _}, Json, Path) when is_boolean(Json) ->
    expected("Bool, written like {\"ctor\":\"True\",\"args\":[]}", Json, Path);
text(Shape, Json, Path) ->
    expected(hird_shape:display(Shape), Json, Path).

%% A map's key as a term, which gives its place in the order, and its value as text.
entry(KeyShape, Shape, [Key, Value], Path) ->
    Term = hird_canonical:term(KeyShape, value(KeyShape, Key, [0 | Path])),
    {Term, text(Shape, Value, [1 | Path])};
entry(_, _, Json, Path) ->
    expected("a key and its value", Json, Path).

array(Shapes, Values, Path) ->
    [$[, lists:join($,, positions(Shapes, Values, 0, Path)), $]].

positions([], [], _, _) ->
    [];
positions([Shape | Shapes], [Value | Values], N, Path) ->
    Text = text(Shape, Value, [N | Path]),
    [Text | positions(Shapes, Values, N + 1, Path)].

constructor({adt, Module, Type, Args}, Name, Path) when is_binary(Name) ->
    case lists:keyfind(Name, 2, Module:'$type'(Type)) of
        {_, _, Fields} -> hird_shape:bind(Fields, Args);
        false -> reject(Path, ["unknown constructor ", hird_excerpt:value(Name), " of ", Type])
    end;
constructor(_, Json, Path) ->
    expected("a constructor's name", Json, [<<"ctor">> | Path]).

-spec arity(iodata(), list(), list(), hird_excerpt:path()) -> no_return().
arity(What, Shapes, Values, Path) ->
    [Expected, Found] = [integer_to_binary(length(List)) || List <- [Shapes, Values]],
    reject(Path, [What, " has arity ", Expected, ", not ", Found]).

%% An object's members by key: each required key once, each optional one at most once, no other.
-spec members([binary()], [binary()], [{binary(), hird_json:json()}], hird_excerpt:path()) ->
    #{binary() => hird_json:json()}.
members(Required, Optional, Members, Path) ->
    Values = maps:from_list(Members),
    Missing = [Key || Key <- Required, not is_map_key(Key, Values)],
    Known = length(Required) + length([Key || Key <- Optional, is_map_key(Key, Values)]),
    case Missing =:= [] andalso length(Members) =:= Known of
        true ->
            Values;
        false ->
            Keys = [Key || {Key, _} <- Members],
            Faults = [
                {"missing key ", Missing},
                {"unexpected extra key ", maps:keys(maps:without(Required ++ Optional, Values))},
                {"repeated key ", Keys -- maps:keys(Values)}
            ],
            Causes = [[Cause, hird_excerpt:value(Key)] || {Cause, [Key | _]} <- Faults],
            reject(Path, lists:join(", ", Causes))
    end.

-spec expected(unicode:chardata(), hird_json:json(), hird_excerpt:path()) -> no_return().
expected(What, Found, Path) ->
    reject(Path, ["expected ", What, ", found ", hird_excerpt:value(Found)]).

-spec reject(hird_excerpt:path(), unicode:chardata()) -> no_return().
reject(Path, Cause) ->
    throw({fault, {Path, Cause}}).
