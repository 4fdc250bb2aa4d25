%% The primitives of Std.Map.
-module(hird_std_map).

-export([from_list/1, to_list/1, get/2, put/3, remove/2, size/1, keys/1, values/1, merge/2]).
-export_type([t/2]).

-compile({no_auto_import, [size/1]}).

-type t(Key, Value) :: {map, #{Key => Value}}.

-spec from_list([{Key, Value}]) -> t(Key, Value).
from_list(Entries) ->
    {map, maps:from_list(Entries)}.

%% A map's own order depends on its size, the OTP release and even the run. That of terms does not.
-spec to_list(t(Key, Value)) -> [{Key, Value}].
to_list({map, Table}) ->
    lists:sort(maps:to_list(Table)).

-spec get(t(Key, Value), Key) -> {some, Value} | none.
get({map, Table}, Key) ->
    case Table of
        #{Key := Value} -> {some, Value};
        #{} -> none
    end.

-spec put(t(Key, Value), Key, Value) -> t(Key, Value).
put({map, Table}, Key, Value) ->
    {map, Table#{Key => Value}}.

-spec remove(t(Key, Value), Key) -> t(Key, Value).
remove({map, Table}, Key) ->
    {map, maps:remove(Key, Table)}.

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
