%% How a version 1 trace says that a stop was taken back: by a `resume' line alone. Every reader
%% must then leave out the same events, those of the processes that the stop had touched.
-module(hird_trace_v1).

-export([new/0, resumed/2, jumped/1, sift/3]).
-export_type([stops/0]).

%% The offset of the last `resume', and who has been touched since the stop before the next one.
-opaque stops() :: {non_neg_integer(), #{hird_trace:id() => []}}.

-spec new() -> stops().
new() -> {0, #{}}.

-spec resumed(non_neg_integer(), stops()) -> stops().
resumed(Offset, {_, Touched}) -> {Offset, Touched}.

-spec jumped(stops()) -> stops().
jumped({Resumed, _}) -> {Resumed, #{}}.

%% The events that count are `over' at the first record that a touched process made.
-spec sift(hird_trace:event(), non_neg_integer(), stops()) -> keep | {drop, stops()} | over.
sift([Id, stop], Offset, {Resumed, Touched}) when Offset < Resumed ->
    {drop, {Resumed, Touched#{Id => []}}};
sift(_, _, {_, Touched}) when map_size(Touched) =:= 0 ->
    keep;
sift(Event, _, {Resumed, Touched}) ->
    case sort(Event, Touched) of
        {drop, More} -> {drop, {Resumed, More}};
        Verdict -> Verdict
    end.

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
