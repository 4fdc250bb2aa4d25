%% Values in order of rank, which can also be taken by key, oldest first: mailboxes and timers.
-module(hird_queue).

-export([new/0, add/4, take/2, first/1, to_list/1]).
-export_type([queue/0]).

-opaque queue() :: {gb_sets:set({term(), term()}), #{term() => queue:queue()}}.

-spec new() -> queue().
new() ->
    {gb_sets:new(), #{}}.

-spec add(Key :: term(), Rank :: term(), term(), queue()) -> queue().
add(Key, Rank, Value, {Order, Keyed}) ->
    Values = queue:in({Rank, Value}, maps:get(Key, Keyed, queue:new())),
    {gb_sets:add({Rank, Key}, Order), Keyed#{Key => Values}}.

-spec take(term(), queue()) -> {Rank :: term(), term(), queue()} | none.
take(Key, {Order, Keyed}) when is_map_key(Key, Keyed) ->
    {{value, {Rank, Value}}, Rest} = queue:out(map_get(Key, Keyed)),
    Left =
        case queue:is_empty(Rest) of
            true -> maps:remove(Key, Keyed);
            false -> Keyed#{Key := Rest}
        end,
    {Rank, Value, {gb_sets:delete({Rank, Key}, Order), Left}};
take(_, _) ->
    none.

-spec first(queue()) -> {Rank :: term(), Key :: term()} | none.
first({_, Keyed}) when map_size(Keyed) =:= 0 -> none;
first({Order, _}) -> gb_sets:smallest(Order).

-spec to_list(queue()) -> [{Key :: term(), term()}].
to_list({_, Keyed}) ->
    [{Key, Value} || {Key, Values} <- maps:to_list(Keyed), {_, Value} <- queue:to_list(Values)].
