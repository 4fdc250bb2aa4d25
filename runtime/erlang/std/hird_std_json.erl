%% The primitives of Std.Json: between the tree of `hird_json' and a `Json', or any other data.
%%
%% Data is spelled as a `result_schema' describes it, which is plainer than the log's spelling.
-module(hird_std_json).

-export([parse/1, to_string/1, encode/2, of_value/2, decode/2]).
-export_type([json/0]).

-define(JSON, {adt, hird@std@json, <<"Json">>, []}).
-define(BOOL, {adt, hird_shape, <<"Bool">>, []}).
-define(OPTION(Shape), {adt, hird_shape, <<"Option">>, [Shape]}).
-define(MAP(Key, Value), {adt, hird@std@map, <<"Map">>, [Key, Value]}).
%% Whether `null' can stand for the `None' of an `Option' of this.
-define(IS_NEVER_NULL(Shape),
    (Shape =/= unit andalso
        (is_atom(Shape) orelse tuple_size(Shape) =/= 4 orelse
            {element(2, Shape), element(3, Shape)} =/= {hird_shape, <<"Option">>}))
).
%% Above this, a float does not tell which integer was written.
-define(EXACT, (1 bsl 53)).

-type json() ::
    null
    | {boolean, boolean()}
    | {integer, integer()}
    | {number, float()}
    | {text, binary()}
    | {array, [json()]}
    | {object, [{binary(), json()}]}.

-spec parse(binary()) -> {some, json()} | none.
parse(Text) ->
    case hird_json:decode(Text) of
        {ok, Tree} ->
            try
                {some, from_tree(Tree)}
            catch
                throw:too_large -> none;
                error:system_limit -> none
            end;
        {error, _} ->
            none
    end.

from_tree(null) -> null;
from_tree(Bool) when is_boolean(Bool) -> {boolean, Bool};
from_tree(Text) when is_binary(Text) -> {text, Text};
from_tree(Items) when is_list(Items) -> {array, [from_tree(Item) || Item <- Items]};
from_tree({object, Members}) -> {object, [{Key, from_tree(Value)} || {Key, Value} <- Members]};
from_tree({integer, Text}) -> {integer, hird_number:integer(Text)};
from_tree({decimal, Text}) ->
    case hird_number:float(Text) of
        too_large -> throw(too_large);
        Float -> {number, Float}
    end.

-spec to_string(json()) -> binary().
to_string(Json) ->
    hird_json:encode(to_tree(Json)).

to_tree(null) -> null;
to_tree({boolean, Bool}) -> Bool;
to_tree({text, Text}) -> Text;
to_tree({array, Items}) -> [to_tree(Item) || Item <- Items];
to_tree({object, Members}) -> {object, [{Key, to_tree(Value)} || {Key, Value} <- Members]};
to_tree({integer, Int}) -> {integer, integer_to_binary(Int)};
to_tree({number, Float}) -> {decimal, hird_number:float_text(Float)}.

%% Encoding. The first argument of each export is the shape of the primitive's own type.

-spec encode(hird_shape:shape(), term()) -> binary().
encode({function, [Shape], _, _}, Value) ->
    hird_json:encode(tree(Shape, Value)).

-spec of_value(hird_shape:shape(), term()) -> json().
of_value({function, [Shape], _, _}, Value) ->
    from_tree(tree(Shape, Value)).

tree(unit, ok) -> null;
tree(int, Int) -> to_tree({integer, Int});
tree(float, Float) -> to_tree({number, Float});
tree(string, Text) -> Text;
tree(?BOOL, Bool) -> Bool;
tree(?JSON, Json) -> to_tree(Json);
tree({list, Shape}, Items) -> [tree(Shape, Item) || Item <- Items];
tree({tuple, Shapes}, Tuple) -> lists:zipwith(fun tree/2, Shapes, tuple_to_list(Tuple));
tree({record, Fields}, Record) ->
    {object, [{Name, tree(Shape, map_get(Label, Record))} || {Label, Name, Shape} <- Fields]};
tree(?OPTION(Shape), none) when ?IS_NEVER_NULL(Shape) -> null;
tree(?OPTION(Shape), {some, Value}) when ?IS_NEVER_NULL(Shape) -> tree(Shape, Value);
%% Nothing says which keys an empty map has, and most maps have strings.
tree(?MAP({any, _}, _), _) -> {object, []};
tree(?MAP(string, Shape), Map) ->
    {object, [{Key, tree(Shape, Value)} || {Key, Value} <- hird_std_map:to_list(Map)]};
tree(?MAP(Key, Value), Map) -> tree({list, {tuple, [Key, Value]}}, hird_std_map:to_list(Map));
tree({adt, _, _, _} = Shape, Tag) when is_atom(Tag) ->
    element(2, lists:keyfind(Tag, 1, hird_shape:own_constructors(Shape)));
tree({adt, _, _, Args} = Shape, Value) ->
    [Tag | Values] = tuple_to_list(Value),
    {_, Name, Fields} = lists:keyfind(Tag, 1, hird_shape:own_constructors(Shape)),
    Trees = lists:zipwith(fun tree/2, hird_shape:bind(Fields, Args), Values),
    {object, [{<<"ctor">>, Name}, {<<"args">>, Trees}]}.

%% Decoding

-spec decode(hird_shape:shape(), binary()) ->
    {decoded, term()} | {refused, #{path := binary(), reason := binary()}}.
decode({function, _, {adt, _, _, [Shape]}, _}, Text) ->
    Root = [<<"$">>],
    try
        case hird_json:decode(Text) of
            {ok, Tree} -> {decoded, value(Shape, Tree, Root)};
            {error, Error} -> refused(Root, ["not JSON: ", hird_json:format_error(Error)])
        end
    catch
        throw:{fault, {Path, Cause}} -> refused(Path, Cause);
        throw:too_large -> refused(Root, "a number is too large for a Float");
        error:system_limit -> refused(Root, "a number is too large for an Int")
    end.

refused(Path, Cause) ->
    {refused, #{path => hird_excerpt:path(Path), reason => unicode:characters_to_binary(Cause)}}.

value(unit, null, _) -> ok;
value(int, {integer, Digits}, _) -> hird_number:integer(Digits);
value(int, {decimal, Text} = Tree, Path) ->
    case hird_number:float(Text) of
        Whole when Whole == trunc(Whole), abs(Whole) < ?EXACT -> trunc(Whole);
        _ -> hird_respell:expected("Int", Tree, Path)
    end;
value(float, {Kind, Text} = Tree, Path) when Kind =/= object ->
    case hird_number:float(Text) of
        too_large ->
            hird_respell:reject(Path, [hird_excerpt:value(Tree), " is too large for a Float"]);
        Float ->
            Float
    end;
value(string, Text, _) when is_binary(Text) -> Text;
value(?BOOL, Bool, _) when is_boolean(Bool) -> Bool;
value(?BOOL, Tree, Path) -> hird_respell:expected("Bool", Tree, Path);
value(?JSON, Tree, _) -> from_tree(Tree);
value({list, Shape}, Trees, Path) when is_list(Trees) -> values([Shape || _ <- Trees], Trees, Path);
value({tuple, Shapes}, Trees, Path) when length(Shapes) =:= length(Trees) ->
    list_to_tuple(values(Shapes, Trees, Path));
value({tuple, _} = Shape, {object, [_ | _]} = Tree, Path) ->
    case positions(Tree) of
        Trees when is_list(Trees) -> value(Shape, Trees, Path);
        _ -> hird_respell:expected(hird_shape:display(Shape), Tree, Path)
    end;
value({record, Fields}, {object, Members}, Path) ->
    Found = maps:from_list(Members),
    maps:from_list([{Label, field(Shape, Name, Found, Path)} || {Label, Name, Shape} <- Fields]);
value(?OPTION(_), null, _) -> none;
value(?OPTION(Shape), Tree, Path) when ?IS_NEVER_NULL(Shape) -> {some, value(Shape, Tree, Path)};
value(?MAP(string, Shape), {object, Members}, Path) ->
    hird_std_map:from_list([{Key, value(Shape, Tree, [Key | Path])} || {Key, Tree} <- Members]);
value(?MAP(Key, Value), Trees, Path) when is_list(Trees), Key =/= string ->
    hird_std_map:from_list(value({list, {tuple, [Key, Value]}}, Trees, Path));
value({adt, Module, _, _} = Shape, Name, Path) when is_binary(Name), Module =/= hird@std@map ->
    constructed(Shape, Name, [], Path);
value({adt, Module, _, _} = Shape, {object, Members} = Tree, Path) when Module =/= hird@std@map ->
    case maps:update_with(<<"args">>, fun positions/1, [], maps:from_list(Members)) of
        #{<<"ctor">> := Name, <<"args">> := Trees} when is_binary(Name), is_list(Trees) ->
            constructed(Shape, Name, Trees, Path);
        _ ->
            Form = ", as a constructor's name or {\"ctor\": NAME, \"args\": [...]}",
            hird_respell:expected([hird_shape:display(Shape), Form], Tree, Path)
    end;
value(Shape, Tree, Path) -> hird_respell:expected(hird_shape:display(Shape), Tree, Path).

%% A model writes positions as an object with the keys "0", "1" and so on. Gives them as an array.
positions({object, Members} = Tree) ->
    Found = maps:from_list(Members),
    Keys = [integer_to_binary(N) || N <- lists:seq(0, map_size(Found) - 1)],
    case lists:all(fun(Key) -> is_map_key(Key, Found) end, Keys) of
        true -> [map_get(Key, Found) || Key <- Keys];
        false -> Tree
    end;
positions(Tree) ->
    Tree.

values(Shapes, Trees, Path) ->
    [value(Shape, Tree, [N - 1 | Path]) || {N, {Shape, Tree}} <- numbered(Shapes, Trees)].

numbered(Shapes, Trees) ->
    lists:enumerate(lists:zip(Shapes, Trees)).

field(Shape, Name, Found, Path) ->
    case {Found, Shape} of
        {#{Name := Tree}, _} -> value(Shape, Tree, [Name | Path]);
        {_, ?OPTION(_)} -> none;
        _ -> hird_respell:reject([Name | Path], ["missing; expected ", hird_shape:display(Shape)])
    end.

constructed({adt, _, Type, Args} = Shape, Name, Trees, Path) ->
    case lists:keyfind(Name, 2, hird_shape:own_constructors(Shape)) of
        {Tag, _, []} when Trees =:= [] ->
            Tag;
        {Tag, _, Fields} when length(Fields) =:= length(Trees) ->
            Values = values(hird_shape:bind(Fields, Args), Trees, [<<"args">> | Path]),
            list_to_tuple([Tag | Values]);
        {_, _, Fields} ->
            hird_respell:arity(["the constructor ", Name], Fields, Trees, Path);
        false ->
            Names = lists:join(", ", [It || {_, It, _} <- hird_shape:own_constructors(Shape)]),
            hird_respell:expected(["a constructor of ", Type, " (", Names, ")"], Name, Path)
    end.
