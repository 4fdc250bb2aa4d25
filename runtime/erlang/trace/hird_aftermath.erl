%% Which events after a requested stop still count once a resumed run has taken that stop back.
%%
%% Until its supervisor reaches it, an actor works on and may finish a call, which must not be made
%% again. So only the processes that the stop has touched lose their events.
-module(hird_aftermath).

-export([sort/2]).

%% Touched holds the numbers of those processes. The events that count are `over' at the first
%% record that one of them made, since a log is replayed without gaps.
-spec sort(hird_trace:event(), #{hird_trace:id() => []}) -> keep | {drop, map()} | over.
sort([_, End], _) when End =:= finish; End =:= cut ->
    over;
sort([Id, calls, _], Touched) when is_map_key(Id, Touched) ->
    over;
sort([Id, How, New, _], Touched) when
    is_map_key(Id, Touched), (How =:= spawn orelse How =:= supervise orelse How =:= start)
->
    {drop, Touched#{New => []}};
sort([Id | Event], Touched) ->
    case is_map_key(Id, Touched) orelse may_follow(Event, Touched) of
        true -> {drop, Touched#{Id => []}};
        false -> keep
    end.

%% An end that the stop did not cause is dropped too: it comes about again by itself.
may_follow([take, exit | _], _) -> true;
may_follow([take, Sender | _], Touched) -> is_map_key(Sender, Touched);
may_follow([child, _, Found], Touched) -> is_atom(Found) orelse is_map_key(Found, Touched);
may_follow([sees], _) -> true;
may_follow([Verb | _], _) ->
    lists:member(Verb, [stop, down, died, exit, crash, unanswered, failed]);
may_follow([], _) -> false.
