%% What stands in for `supervisor' in a replayed or resumed run: the same logic, with every choice
%% and every look at the clock left to the conductor.
-module(hird_conducted_supervisor).

-export([start/3, restore/2]).

%% How and Name are those of the event that starts it.
-spec start({supervise | start, atom()}, module(), [term()]) ->
    {ok, hird_trace:id(), pid() | gone} | {error, term()}.
start({How, Name}, Sup, StartArgs) ->
    hird_gate:start(How, Name, {supervisor, Sup}, fun() -> supervise(Sup, StartArgs) end).

%% Each child is its declaration with `arg' and `process': `{Number, Pid}', `restarting' or `none'.
declared(Sup) ->
    #{children := Declared} = Sup:'$module'(),
    [C#{arg => Arg, process => none} || {C, Arg} <- lists:zip(Declared, get(hird_start_args))].

%% In a checkpoint its state is the start arguments, and each child's id and number.
-spec restore(module(), {idle, State} | {handle, State, hird_trace:event()}) -> no_return() when
    State :: {[term()], [{atom(), term()}]}.
restore(Sup, From) ->
    {StartArgs, Numbers} = element(2, From),
    put(hird_start_args, StartArgs),
    Children = [
        Child#{process := if is_integer(N) -> {N, hird_rerun:pid_of(N)}; true -> N end}
     || #{id := Id} = Child <- declared(Sup), {_, N} <- [lists:keyfind(Id, 1, Numbers)]
    ],
    case From of
        {idle, _} -> watch(Sup, Children);
        {handle, _, Message} -> handle(Sup, Message, Children)
    end.

supervise(Sup, StartArgs) ->
    put(hird_start_args, StartArgs),
    case start_all(Sup, declared(Sup), []) of
        {ok, Started} ->
            watch(Sup, Started);
        {{failed, Id, Reason}, _} ->
            hird_gate:pass({quit, {shutdown, {failed_to_start_child, Id, Reason}}})
    end.

start_all(_, [], Started) ->
    {ok, lists:reverse(Started)};
start_all(Sup, [#{id := Id} = Child | Rest], Started) ->
    case start_child(Sup, Child) of
        {ok, Number, Pid} ->
            start_all(Sup, Rest, [Child#{process := {Number, Pid}} | Started]);
        {error, Reason} ->
            {{failed, Id, Reason}, lists:reverse(Started, [Child#{process := restarting} | Rest])}
    end.

start_child(Sup, #{id := Id, actor := Actor, arg := Arg}) ->
    hird_actor:start_conducted(Actor, [Arg], {supervisor, Sup, Id});
start_child(Sup, #{id := Id, supervisor := Inner, arg := StartArgs}) ->
    hird_supervisor:nest(Inner, Sup, Id),
    start({start, Id}, Inner, StartArgs).

watch(Sup, Children) ->
    Number = fun({N, _}) -> N; (Other) -> Other end,
    Numbers = [{Id, Number(Process)} || #{id := Id, process := Process} <- Children],
    hird_journal:rest({get(hird_start_args), Numbers}),
    Listing = lists:reverse([listed(Child) || Child <- Children]),
    handle(Sup, hird_gate:pass({watch, Listing}), Children).

%% A deploy has declared this child. It takes its place among the others, and disturbs none.
handle(Sup, [add, Id], Children) ->
    Place = fun
        (#{id := Own} = New) when Own =:= Id -> start_or_retry(Sup, [New]);
        (#{id := Own}) -> [Child || #{id := Same} = Child <- Children, Same =:= Own]
    end,
    watch(Sup, lists:flatmap(Place, declared(Sup)));
handle(Sup, Message, Children) ->
    case {Message, lists:splitwith(fun(Child) -> not concerns(Message, Child) end, Children)} of
        {_, {_, []}} ->
            watch(Sup, Children);
        {_, {Before, [#{restart := temporary} | After]}} ->
            watch(Sup, Before ++ After);
        {[exit, _, Class], {Before, [#{restart := transient} = Child | After]}} when
            Class =/= crashed
        ->
            watch(Sup, Before ++ [Child#{process := none} | After]);
        {_, {Before, [Child | After]}} ->
            watch(Sup, restart(Sup, Before, Child#{process := none}, After))
    end.

listed(#{id := Id, process := P, actor := Actor}) -> {Id, pid(P), worker, [Actor]};
listed(#{id := Id, process := P, supervisor := Inner}) -> {Id, pid(P), supervisor, [Inner]}.

pid({_, Pid}) -> Pid;
pid(none) -> undefined;
pid(restarting) -> restarting.

concerns([exit, Number, _], #{process := {Number, _}}) -> true;
concerns([retry, Id], #{id := Id, process := restarting}) -> true;
concerns(_, _) -> false.

restart(Sup, Before, Child, After) ->
    #{strategy := Strategy, intensity := Intensity, period := Period} = Sup:'$module'(),
    ok = hird_gate:pass({budget, Intensity, Period}),
    Families = hird_family:restarted_with(Sup, map_get(id, Child)),
    Families =/= [] andalso hird_gate:tell({shut_down_members, Families}),
    case Strategy of
        one_for_one -> Before ++ renew(Sup, [Child]) ++ After;
        rest_for_one -> Before ++ renew(Sup, [Child | After]);
        one_for_all -> renew(Sup, Before ++ [Child | After])
    end.

renew(Sup, Children) ->
    _ = [hird_gate:tell({shut_down, N}) || #{process := {N, _}} <- lists:reverse(Children)],
    Kept = [Child#{process := none} || #{restart := R} = Child <- Children, R =/= temporary],
    start_or_retry(Sup, Kept).

start_or_retry(Sup, Children) ->
    case start_all(Sup, Children, []) of
        {ok, Started} -> Started;
        {{failed, Id, _}, Some} -> hird_gate:tell({retry, Id}), Some
    end.
