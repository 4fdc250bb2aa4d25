%% The primitives of Std.Json: between its constructors and the tree of `hird_json'.
-module(hird_std_json).

-export([parse/1, to_string/1]).
-export_type([json/0]).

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
