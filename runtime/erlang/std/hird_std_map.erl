%% The primitives of Std.Map, and the one of Std.List that hashes values.
-module(hird_std_map).

-export([from_list/1, to_list/1, get/2, put/3, remove/2, size/1, keys/1, values/1, merge/2]).
-export([unique/1]).
-export_type([t/2]).

-compile({no_auto_import, [size/1]}).

-type t(Key, Value) :: {map, #{Key => Value}}.

-spec from_list([{Key, Value}]) -> t(Key, Value).
from_list(Entries) ->
    {map, maps:from_list([{key(Key), Value} || {Key, Value} <- Entries])}.

%% A map's own order depends on its size, the OTP release and even the run. That of terms does not.
-spec to_list(t(Key, Value)) -> [{Key, Value}].
to_list({map, Table}) ->
    lists:sort(maps:to_list(Table)).

-spec get(t(Key, Value), Key) -> {some, Value} | none.
get({map, Table}, Key) ->
    case maps:find(key(Key), Table) of
        {ok, Value} -> {some, Value};
        error -> none
    end.

-spec put(t(Key, Value), Key, Value) -> t(Key, Value).
put({map, Table}, Key, Value) ->
    {map, Table#{key(Key) => Value}}.

-spec remove(t(Key, Value), Key) -> t(Key, Value).
remove({map, Table}, Key) ->
    {map, maps:remove(key(Key), Table)}.

-spec size(t(_, _)) -> non_neg_integer().
size({map, Table}) ->
    map_size(Table).

-spec keys(t(Key, _)) -> [Key].
keys(Map) ->
    [Key || {Key, _} <- to_list(Map)].

-spec values(t(_, Value)) -> [Value].
values(Map) ->
    [Value || {_, Value} <- to_list(Map)].

-spec merge(t(Key, Value), t(Key, Value)) -> t(Key, Value).
merge({map, Table}, {map, Changes}) ->
    {map, maps:merge(Table, Changes)}.

-spec unique([Item]) -> [Item].
unique(Items) ->
    lists:uniq(fun key/1, Items).

%% From OTP 27 on, a map tells the two float zeros apart, and Hirð's `==' does not.
key(Zero) when is_float(Zero), Zero == 0 -> 0.0;
key(Tuple) when is_tuple(Tuple) -> list_to_tuple(key(tuple_to_list(Tuple)));
key(List) when is_list(List) -> [key(Item) || Item <- List];
key(Map) when is_map(Map) -> maps:map(fun(_, Value) -> key(Value) end, Map);
key(Other) -> Other.
