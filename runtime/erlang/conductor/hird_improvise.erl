%% Moves the program with no trace to follow: first come, first served. That is how a replay goes
%% on by the log alone, and how a resumed run goes on live.
-module(hird_improvise).

-export([match/1, step/1, fire/1, end_stands/1, end_request/3, give_up/2]).

-import(hird_stage, [process/2, gate/2, set/3, grant/3, emit/2]).

%% Lets a waiting call that equals the next record make it. The record's `caller' breaks a tie.
-spec match(map()) -> map() | none.
match(#{callers := Callers, cursor := Cursor, last := Last} = Stage) ->
    Record = hird_cursor:record(Cursor),
    Equal = [
        {map_get(caller, map_get(site, Offer)) =/= map_get(caller, Record), Id}
     || Record =/= eof,
        Id <- lists:reverse(Callers),
        {call, Offer} <- [gate(Id, Stage)],
        hird_match:compare(Offer, Record) =:= match
    ],
    case lists:keysort(1, Equal) of
        [{_, Id} | _] when Last =:= 0 -> hird_stage:lend(Id, hird_cursor:size(Cursor), Stage);
        [{_, Id} | _] -> hird_stage:lend(Id, 1, Stage);
        [] -> none
    end.

%% Looks at the process that has waited longest.
-spec step(map()) -> map() | none.
step(#{agenda := Agenda} = Stage) ->
    case queue:out(Agenda) of
        {{value, Id}, Rest} -> move(Id, process(Id, Stage), Stage#{agenda := Rest});
        {empty, _} -> none
    end.

move(Id, #{gate := {call, _}}, #{mode := live} = Stage) ->
    grant(Id, live, Stage);
move(Id, #{gate := {look, _}}, #{open := Open} = Stage) ->
    hird_stage:show(Id, Open, Stage);
move(Id, #{gate := Gate, mail := Mail}, Stage) when Gate =:= take; element(1, Gate) =:= watch ->
    case hird_queue:first(Mail) of
        {_, Source} -> hird_stage:take(Id, Source, Stage);
        none -> Stage
    end;
move(Id, #{gate := {start, How, Name, _, _}}, #{last := Last} = Stage) ->
    case How =:= supervise andalso supervisor(Name, Stage) =/= gone of
        true -> grant(Id, {error, {already_started, none}}, emit([Id, refused], Stage));
        false -> hird_stage:start(Id, Last + 1, Stage)
    end;
move(Id, #{gate := {starting, _}, answer := {ok, _, _} = Started}, Stage) ->
    grant(Id, Started, emit([Id, started], Stage));
move(Id, #{gate := {starting, _}, answer := {failed, Reason}}, Stage) ->
    grant(Id, {error, Reason}, emit([Id, failed], Stage));
move(Id, #{answer := {_, _} = Answer}, Stage) ->
    end_request(Id, Answer, Stage);
move(Id, #{gate := {schedule, _, _, _, Delay}}, Stage) ->
    hird_stage:set_timer(Id, os:system_time(millisecond) + Delay + 1, Stage);
move(Id, #{gate := {child, Sup, Name}}, #{numbers := Numbers} = Stage) ->
    case find_child(Name, supervisor(Sup, Stage), Numbers) of
        {Traced, Found} -> grant(Id, Found, emit([Id, child, Name, Traced], Stage));
        busy -> Stage#{inquirers := [Id | map_get(inquirers, Stage)]}
    end;
move(Id, #{gate := {exit, Fate}}, Stage) ->
    Class = hird_trace:class(hird_actor:reason(Fate)),
    hird_fate:doom(Id, Fate, emit([Id, exit, Class], Stage));
move(Id, #{gate := {budget, Intensity, Period}, restarts := Earlier}, Stage) ->
    Now = hird_stage:now(Stage),
    case [Now | [Then || Then <- Earlier, Now - Then =< Period * 1000]] of
        Recent when length(Recent) > Intensity -> give_up(Id, Stage);
        Recent -> grant(Id, ok, set(Id, #{restarts => Recent}, Stage))
    end;
move(Id, #{gate := {stand, Started}}, #{numbers := Numbers} = Stage) ->
    case {[Sup || {Sup, Pid} <- Started, not is_map_key(Pid, Numbers)], Stage} of
        {[Gone | _], _} -> hird_fate:end_stand(Id, [down, Gone], Stage);
        {[], #{mode := live, stopping := true}} -> hird_fate:end_stand(Id, [stop], Stage);
        _ -> Stage
    end;
move(_, _, Stage) ->
    Stage.

supervisor(Sup, #{supervisors := Supervisors} = Stage) ->
    gate(maps:get(Sup, Supervisors, none), Stage).

find_child(_, gone, _) ->
    {no_supervisor, no_supervisor};
find_child(Name, {watch, Listing}, Numbers) ->
    case lists:keyfind(Name, 1, Listing) of
        {_, Pid, _, _} when is_map_key(Pid, Numbers) -> {map_get(Pid, Numbers), Pid};
        {_, Dead, _, _} when Dead =/= undefined -> busy;
        _ -> {no_child, no_child}
    end;
find_child(_, _, _) ->
    busy.

-spec end_request(hird_trace:id(), {ok | failed, term()}, map()) -> map().
end_request(Id, Answer, Stage) ->
    Traced = emit([Id | hird_actor:request_event(Answer)], Stage),
    Target = case gate(Id, Stage) of {asking, Asked, _} -> Asked; _ -> none end,
    Forgotten =
        case process(Target, Traced) of
            #{askers := Askers} -> set(Target, #{askers => maps:remove(Id, Askers)}, Traced);
            none -> Traced
        end,
    grant(Id, Answer, hird_stage:drop_timer({timeout, Id}, Forgotten)).

-spec give_up(hird_trace:id(), map()) -> map().
give_up(Id, Stage) ->
    #{role := {supervisor, Sup}} = process(Id, Stage),
    hird_run:supervisor_gave_up(Sup),
    hird_fate:bury(Id, set(Id, #{fate => {exited, shutdown}}, emit([Id, gave_up], Stage))).

%% Fires the earliest timer or timeout.
-spec fire(map()) -> map().
fire(#{timers := Timers, now := Now, numbers := Numbers} = Stage) ->
    {{Due, _}, Key} = hird_queue:first(Timers),
    {_, Value, Rest} = hird_queue:take(Key, Timers),
    Fired = Stage#{timers := Rest, now := max(Now, Due)},
    case {Key, Value} of
        {{timeout, Id}, _} -> end_request(Id, {failed, timeout}, Fired);
        {_, {_, To, Message}} -> hird_stage:post(maps:get(To, Numbers, none), Key, Message, Fired)
    end.

-spec end_stands(map()) -> map() | none.
end_stands(#{processes := Processes} = Stage) ->
    case lists:sort([Id || {Id, #{gate := {stand, _}}} <- maps:to_list(Processes)]) of
        [Id | _] -> hird_fate:end_stand(Id, [stop], Stage);
        [] -> none
    end.
