%% The values of a checkpoint, held to the types of a new program: states, which may be migrated,
%% and the messages that wait in mailboxes, in timers and in steps in hand.
-module(hird_carry_over).

-export([snapshot/4, staleness/3, changed_requests/2, tags/1]).

-import(hird_outline, [compare/2]).

%% Where a process stands in its program, which is what `--drop' names.
-type place() :: {child | member, module(), atom()} | {spawned | top, module()} | none.

-record(carry, {
    old :: hird_outline:outline(),
    new :: hird_outline:outline(),
    drop :: [binary()],
    is_stale :: fun((term()) -> boolean()),
    %% What becomes of each place that has a process or a message.
    plans = #{} :: #{place() => map()}
}).

%% Gives notes on what changed, or every reason why the new program cannot take over.
-spec snapshot(hird_snapshot:snapshot(), hird_outline:outline(), [binary()], fun()) ->
    {ok, hird_snapshot:snapshot(), Notes :: [term()]} | {error, Problems :: [term()]}.
snapshot(Stored, New, Drop, IsStale) ->
    #{outline := Old, processes := Processes, members := Members} = Stored,
    Place = fun
        ({'$member', Sup, Id, _}) -> {member, Sup, Id};
        (Id) -> place(maps:get(Id, Processes, none), Stored)
    end,
    Bare = #carry{old = Old, new = New, drop = Drop, is_stale = IsStale},
    Aimed = [Target || {_, _, {post, Target, _}} <- map_get(timers, Stored)],
    Places = lists:usort(lists:map(Place, maps:keys(Processes) ++ maps:keys(Members) ++ Aimed)),
    Carry = Bare#carry{plans = maps:from_list([{Own, plan(Own, Bare)} || Own <- Places])},
    Plan = fun(Target) -> map_get(Place(Target), Carry#carry.plans) end,
    Fits = fun(Target, Message) -> fault(Message, Plan(Target), Carry) =:= none end,
    Dropped = [Id || Id <- maps:keys(Processes), map_get(dropped, Plan(Id))],
    {Restarted, Removed} = lists:partition(fun(Id) -> restarts(Place(Id), Plan(Id)) end, Dropped),
    Keeps = fun(To, Message) -> not map_get(dropped, Plan(To)) orelse Fits(To, Message) end,
    Left = hird_surgery:keep_mail(Keeps, hird_surgery:drop(Restarted, Removed, Stored)),
    Converted = maps:map(fun(Id, P) -> process(P, Plan(Id), Carry) end, map_get(processes, Left)),
    Problems =
        [{unknown_drop, Name, names(Carry)} || Name <- Drop -- names(Carry)] ++
            lists:append([Found || {_, Found} <- maps:values(Converted)]) ++
            [
                Fault
             || {Target, Message} <- hird_surgery:mail(Left),
                Fault <- [fault(Message, Plan(Target), Carry)],
                Fault =/= none
            ],
    case lists:usort(Problems) of
        [] ->
            Whole = Left#{processes := maps:map(fun(_, {P, _}) -> P end, Converted)},
            {Declared, Added} = hird_surgery:redeclare(Whole, New),
            Notes =
                [{dropped, Name} || Name <- Drop] ++
                    [
                        {migrated, Name}
                     || #{state := migrate, dropped := false, name := Name} <-
                            maps:values(Carry#carry.plans)
                    ] ++
                    [{added, label({child, Sup, Id}, New)} || {Sup, Id} <- Added],
            {ok, Declared, Notes};
        Reasons ->
            {error, Reasons}
    end.

place(#{role := {supervisor, Sup}}, #{nesting := Nesting}) ->
    case Nesting of #{Sup := {Outer, Id}} -> {child, Outer, Id}; _ -> {top, Sup} end;
place(#{role := {_, {supervisor, Sup, Id}}}, _) -> {child, Sup, Id};
place(#{role := {_, {'$member', Sup, Id, _}}}, _) -> {member, Sup, Id};
place(#{role := {Actor, _}}, _) -> {spawned, Actor};
place(_, _) -> none.

label({_, Sup, Id}, Outline) ->
    <<(label({top, Sup}, Outline))/binary, $/, (atom_to_binary(Id))/binary>>;
label({top, Sup}, #{supervisors := Supervisors}) -> map_get(name, map_get(Sup, Supervisors));
label({spawned, Actor}, #{actors := Actors}) -> map_get(name, map_get(Actor, Actors)).

%% What `--drop' can be given.
names(#carry{old = #{supervisors := Supervisors} = Old, new = New, plans = Plans}) ->
    Children = [
        {child, Sup, Id} || {Sup, #{children := Own}} <- maps:to_list(Supervisors), {Id, _} <- Own
    ],
    Spawned = [Place || {spawned, _} = Place <- maps:keys(Plans)],
    Gone = [{top, Sup} || Sup <- maps:keys(Supervisors), declared({top, Sup}, New) =:= none],
    lists:usort([label(Place, Old) || Place <- Children ++ Spawned ++ Gone]).

declared({top, Sup}, #{supervisors := Supervisors}) ->
    if is_map_key(Sup, Supervisors) -> {supervisor, Sup}; true -> none end;
declared({spawned, Actor}, #{actors := Actors}) ->
    if is_map_key(Actor, Actors) -> {actor, Actor}; true -> none end;
declared({_, Sup, Id}, #{supervisors := Supervisors}) ->
    case Supervisors of
        #{Sup := #{children := Children}} -> proplists:get_value(Id, Children, none);
        _ -> none
    end.

%% Plans

plan(none, _) ->
    #{dropped => false};
plan(Place, #carry{old = Old, new = New, drop = Drop} = Carry) ->
    Name = label(Place, Old),
    Plan = #{name => Name, dropped => lists:member(Name, Drop)},
    case {declared(Place, Old), declared(Place, New)} of
        {{supervisor, Same}, {supervisor, Same}} ->
            Plan;
        {{Kind, Was}, {Kind, Is}} when Kind =/= supervisor ->
            Both = [map_get(A, map_get(actors, O)) || {A, O} <- [{Was, Old}, {Is, New}]],
            [#{params := OldKey, name := Actor}, #{params := NewKey}] = Both,
            case Kind =:= family andalso hird_outline:compare_all({OldKey, Old}, {NewKey, New}) of
                {differs, How} -> Plan#{gone => {key, How}};
                _ -> maps:merge(Plan#{actor => Is, title => {Name, Actor}}, actor_plan(Both, Carry))
            end;
        _ ->
            Plan#{gone => undeclared}
    end.

actor_plan([#{state := Was} = Before, #{state := Is} = After], #carry{old = Old, new = New}) ->
    Migrates = [compare({Was, Old}, {From, New}) || #{migrates := From} <- [After]],
    State =
        case {compare({Was, Old}, {Is, New}), Migrates} of
            {same, _} -> same;
            {_, [same]} -> migrate;
            {wider, _} -> same;
            {_, [wider]} -> migrate;
            {{differs, How}, _} -> {differs, Was, Is, How, [Why || {differs, Why} <- Migrates]}
        end,
    #{state => State, messages => messages({Before, Old}, {After, New})}.

%% The old constructors that the new actor cannot take, each with the reason.
messages({#{message := Was}, Old}, {#{message := Is}, New}) ->
    Now = hird_outline:constructors(Is, New),
    Change = fun
        (_, false) -> gone;
        (Fields, {_, _, Own}) when length(Fields) =/= length(Own) -> {fields, Fields, Own};
        (Fields, {_, _, Own}) -> hird_outline:compare_all({Fields, Old}, {Own, New})
    end,
    maps:from_list([
        {Tag, {Name, How}}
     || {Tag, Name, Fields} <- hird_outline:constructors(Was, Old),
        How <- [Change(Fields, lists:keyfind(Tag, 1, Now))],
        How =/= same, How =/= wider
    ]).

%% A dropped child that is still declared starts again where it is, so its `Pid' stays good.
restarts({child, _, _}, #{actor := _}) -> true;
restarts(_, _) -> false.

%% Values

fault(_, #{gone := Why, name := Name}, _) ->
    {gone, Name, Why};
fault(Message, #{messages := Changed, title := Title}, #carry{is_stale = IsStale}) ->
    case {maps:find(hird_actor:tag(Message), Changed), IsStale(Message)} of
        {{ok, {Name, How}}, _} -> {message, Title, Name, How};
        {error, true} -> {stale, Title, message};
        {error, false} -> none
    end;
fault(_, _, _) ->
    none.

process(P, #{gone := Why, name := Name}, _) ->
    {P, [{gone, Name, Why}]};
process(#{role := {_, Parent}, step := Step} = Old, #{actor := Actor} = Plan, Carry) ->
    P = doubt(Old#{role := {Actor, Parent}}, Carry),
    case Step of
        #{base := {handle, State, Message}} ->
            InHand = [fault(Message, Plan, Carry) || map_get(at, P) =/= idle] -- [none],
            case state(State, Plan, Carry) of
                {ok, Next} -> {P#{step := Step#{base := {handle, Next, Message}}}, InHand};
                Problem -> {P, [Problem | InHand]}
            end;
        #{} ->
            {P, []}
    end;
process(#{role := {supervisor, Sup}, step := #{base := {handle, _, _}} = Step} = P, Plan, Carry) ->
    #{base := {_, {Args, Numbers}, Exit}} = Step,
    case start_args(Sup, Args, Carry) of
        {ok, New} -> {P#{step := Step#{base := {handle, {New, Numbers}, Exit}}}, []};
        {error, Why} -> {P, [{start_args, map_get(name, Plan), Why}]}
    end;
process(P, _, Carry) ->
    {doubt(P, Carry), []}.

%% Its children restart with the new program's arguments. If those take a call, the old ones stay.
start_args(Sup, Stored, #carry{old = Old, new = New, is_stale = IsStale}) ->
    case evaluate(fun Sup:start_args/0) of
        {error, _} = Error ->
            [Was, Is] = [{parameters(Sup, Outline), Outline} || Outline <- [Old, New]],
            Fits = hird_outline:compare(Was, Is) =:= same andalso not IsStale(Stored),
            if Fits -> {ok, Stored}; true -> Error end;
        Evaluated ->
            Evaluated
    end.

parameters(Sup, #{supervisors := Supervisors, actors := Actors} = Outline) ->
    Shape = fun
        (actor, Actor) -> {tuple, map_get(params, map_get(Actor, Actors))};
        (supervisor, Inner) -> parameters(Inner, Outline)
    end,
    {record, [
        {Id, atom_to_binary(Id), Shape(Kind, Module)}
     || {Id, {Kind, Module}} <- map_get(children, map_get(Sup, Supervisors)), Kind =/= family
    ]}.

evaluate(Code) ->
    try
        {ok, hird_tool:without_calls(Code)}
    catch
        error:{badarity, _} ->
            {error, <<"it calls a function of the old program">>};
        Class:Reason:Stack ->
            {error, hird_report:failure(hird_error:uncaught(Class, Reason, Stack))}
    end.

%% A reply that it has yet to take may be of no use to the new program. Its step then cannot go on.
doubt(#{answer := {replied, _} = Replies, at := At} = P, #carry{is_stale = IsStale}) ->
    case IsStale(Replies) of true -> P#{at := {spoilt, At}}; false -> P end;
doubt(P, _) ->
    P.

state(_, #{state := {differs, _, _, _, _} = How, title := Title}, _) ->
    {state, Title, How};
state(State, #{state := same, title := Title}, #carry{is_stale = IsStale}) ->
    case IsStale(State) of true -> {stale, Title, state}; false -> {ok, State} end;
%% An old function cannot be called, but a `migrate' may pass it by and make a new one.
state(State, #{state := migrate, actor := Actor, title := Title}, #carry{is_stale = IsStale}) ->
    IsOld = fun(Part) -> if is_tuple(Part) -> IsStale(Part); true -> Part =:= placeholder() end end,
    case evaluate(fun() -> Actor:migrate(without_functions(State)) end) of
        {ok, Next} ->
            case hird_snapshot:any_part(IsOld, Next) of
                true -> {stale, Title, state};
                false -> {ok, Next}
            end;
        {error, Why} ->
            {migrate, Title, Why}
    end.

without_functions(Fun) when is_function(Fun) -> placeholder();
without_functions(Tuple) when is_tuple(Tuple) ->
    list_to_tuple(without_functions(tuple_to_list(Tuple)));
without_functions(List) when is_list(List) -> lists:map(fun without_functions/1, List);
without_functions(Map) when is_map(Map) -> maps:from_list(without_functions(maps:to_list(Map)));
without_functions(Other) -> Other.

%% No function value of Hirð has this arity.
placeholder() ->
    fun erlang:self/0.

%% For the steps that run again

%% A test of whether a stored value has a function, or the address of a member, that has lost its
%% meaning. After a deploy every function has, since what it calls may have changed its type.
-spec staleness(Deploy :: boolean(), hird_outline:outline(), hird_outline:outline()) ->
    fun((term()) -> boolean()).
staleness(Deploy, #{supervisors := Supervisors} = Old, New) ->
    Carry = #carry{old = Old, new = New, drop = [], is_stale = fun(_) -> false end},
    Gone = [
        {Sup, Id}
     || {Sup, #{children := Children}} <- maps:to_list(Supervisors),
        {Id, {family, _}} <- Children,
        is_map_key(gone, plan({member, Sup, Id}, Carry))
    ],
    IsStale = fun
        ({'$member', Sup, Id, _}) -> lists:member({Sup, Id}, Gone);
        (Fun) -> Deploy orelse hird_snapshot:is_foreign(Fun)
    end,
    fun(Value) -> hird_snapshot:any_part(IsStale, Value) end.

%% The messages whose constructor is not what it was, in the actor of the same name or else in any.
-spec changed_requests(hird_outline:outline(), hird_outline:outline()) -> [atom()].
changed_requests(Same, Same) ->
    [];
changed_requests(#{actors := Were} = Old, #{actors := Are} = New) ->
    lists:usort([
        Tag
     || {Actor, #{message := Type} = Before} <- maps:to_list(Were),
        Heirs <- [case Are of #{Actor := Same} -> [Same]; _ -> maps:values(Are) end],
        Changes <- [[messages({Before, Old}, {After, New}) || After <- Heirs]],
        {Tag, _, _} <- hird_outline:constructors(Type, Old),
        lists:all(fun(Changed) -> is_map_key(Tag, Changed) end, Changes)
    ]).

-spec tags(hird_outline:outline()) -> #{atom() => []}.
tags(#{actors := Actors} = Outline) ->
    maps:from_list([
        {Tag, []}
     || #{message := Type} <- maps:values(Actors),
        {Tag, _, _} <- hird_outline:constructors(Type, Outline)
    ]).
