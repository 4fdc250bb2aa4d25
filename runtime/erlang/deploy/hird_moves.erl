%% Actors and supervisors that a new program declares in another module, as after a file is renamed.
%% A checkpoint knows each by its Erlang module, so it is first put in the new program's terms.
-module(hird_moves).

-export([follow/2]).

-spec follow(hird_snapshot:snapshot(), hird_outline:outline()) -> hird_snapshot:snapshot().
follow(#{outline := Old, processes := Processes} = Stored, New) ->
    Actors = moved(actors, Old, New),
    case Actors ++ moved(supervisors, Old, New) of
        [] ->
            Stored;
        Modules ->
            Names = maps:from_list(Modules ++ message_types(Actors, Old, New)),
            rename(Stored#{processes := maps:map(fun(_, P) -> unseal(P) end, Processes)}, Names)
    end.

%% One has moved if it alone of its name has gone, and one alone of that name is new.
moved(Kind, Old, New) ->
    Only = fun(Own, Other) ->
        Left = maps:without(maps:keys(map_get(Kind, Other)), map_get(Kind, Own)),
        Named = [{Name, Module} || {Module, #{name := Name}} <- maps:to_list(Left)],
        maps:groups_from_list(fun({Name, _}) -> Name end, fun({_, Module}) -> Module end, Named)
    end,
    Arrived = Only(New, Old),
    [{Was, Is} || {Name, [Was]} <- maps:to_list(Only(Old, New)), #{Name := [Is]} <- [Arrived]].

%% A `Pid' is known by its message type, which moves with the actor.
message_types(Actors, #{actors := Were, types := Known}, #{actors := Are}) ->
    [
        {{From, Name}, {To, Name}}
     || {Was, Is} <- Actors,
        #{message := {adt, From, Name, _}} <- [map_get(Was, Were)],
        #{message := {adt, To, Same, _}} <- [map_get(Is, Are)],
        Same =:= Name, not is_map_key({To, Name}, Known)
    ].

unseal(#{step := Step} = Process) ->
    Outcomes = lists:map(fun unseal_task/1, maps:get(outcomes, Process, [])),
    Process#{step := unseal_step(Step), outcomes => Outcomes}.

unseal_step(Step) ->
    Entry = fun({join, Task}) -> {join, unseal_task(Task)}; (Other) -> Other end,
    Step#{sealed := [], entries := lists:map(Entry, hird_journal:entries(Step))}.

unseal_task({Id, Tag, Outcome, #{} = Step}) -> {Id, Tag, Outcome, unseal_step(Step)};
unseal_task(Failed) -> Failed.

%% No constructor or field is spelt like a module, so the program's own data stays as it is.
rename(Atom, Names) when is_atom(Atom) ->
    maps:get(Atom, Names, Atom);
rename({Module, Name} = Type, Names) when is_binary(Name), is_map_key({Module, Name}, Names) ->
    map_get(Type, Names);
rename({adt, Module, Name, Args}, Names) when is_binary(Name), is_map_key({Module, Name}, Names) ->
    {To, _} = map_get({Module, Name}, Names),
    {adt, To, Name, rename(Args, Names)};
rename(Tuple, Names) when is_tuple(Tuple) ->
    list_to_tuple(rename(tuple_to_list(Tuple), Names));
rename([Head | Tail], Names) ->
    [rename(Head, Names) | rename(Tail, Names)];
rename(Map, Names) when is_map(Map) ->
    maps:from_list([{rename(K, Names), rename(V, Names)} || {K, V} <- maps:to_list(Map)]);
rename(Other, _) ->
    Other.
