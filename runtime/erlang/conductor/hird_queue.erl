%% Values in order of rank, which can also be taken by key, oldest first: mailboxes and timers.
-module(hird_queue).

-export([new/0, add/4, take/2, drop_last/2, find/2, is_key/2, is_empty/1, first/1, to_list/1]).
-export([in_order/1]).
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
take(Key, Queue) ->
    out(fun queue:out/1, Key, Queue).

%% Removes the newest value of that key.
-spec drop_last(term(), queue()) -> queue().
drop_last(Key, Queue) ->
    case out(fun queue:out_r/1, Key, Queue) of
        {_, _, Rest} -> Rest;
        none -> Queue
    end.

out(Out, Key, {Order, Keyed}) when is_map_key(Key, Keyed) ->
    {{value, {Rank, Value}}, Rest} = Out(map_get(Key, Keyed)),
    Left =
        case queue:is_empty(Rest) of
            true -> maps:remove(Key, Keyed);
            false -> Keyed#{Key := Rest}
        end,
    {Rank, Value, {gb_sets:delete({Rank, Key}, Order), Left}};
out(_, _, _) ->
    none.

%% The oldest value of that key, or `none'.
-spec find(term(), queue()) -> term().
find(Key, {_, Keyed}) when is_map_key(Key, Keyed) -> element(2, queue:get(map_get(Key, Keyed)));
find(_, _) -> none.

-spec is_key(term(), queue()) -> boolean().
is_key(Key, {_, Keyed}) ->
    is_map_key(Key, Keyed).

-spec is_empty(queue()) -> boolean().
is_empty({_, Keyed}) ->
    map_size(Keyed) =:= 0.

-spec first(queue()) -> {Rank :: term(), Key :: term(), term()} | none.
first({_, Keyed}) when map_size(Keyed) =:= 0 ->
    none;
first({Order, _} = Queue) ->
    {Rank, Key} = gb_sets:smallest(Order),
    {Rank, Key, find(Key, Queue)}.

-spec to_list(queue()) -> [{Key :: term(), term()}].
to_list({_, Keyed}) ->
    [{Key, Value} || {Key, Values} <- maps:to_list(Keyed), {_, Value} <- queue:to_list(Values)].

-spec in_order(queue()) -> [{Key :: term(), term()}].
in_order({_, Keyed}) ->
    Ranked = [
        {Rank, Key, Value}
     || {Key, Values} <- maps:to_list(Keyed), {Rank, Value} <- queue:to_list(Values)
    ],
    [{Key, Value} || {_, Key, Value} <- lists:keysort(1, Ranked)].
