%% What a checkpoint says of the program that wrote it: its actors, its supervisors, and every type
%% that a state or a message can hold. A new program compares its own with that.
-module(hird_outline).

-export([describe/1, compare/2, compare_all/2, constructors/2]).
-export_type([outline/0, typed/1]).

-import(hird_shape, [display/1]).

-type outline() :: #{
    actors := #{module() => #{name := binary(), atom() => term()}},
    supervisors := #{module() => #{name := binary(), atom() => term()}},
    types := #{{module(), binary()} => [{atom(), binary(), [hird_shape:shape()]}]}
}.
%% Shapes, with the outline that says what their names mean.
-type typed(Shapes) :: {Shapes, outline()}.

%% Loading every module now also keeps a later build from changing a run that is under way.
-spec describe(Callbacks :: [module()]) -> outline().
describe(Callbacks) ->
    Described = [{Module, Module:'$module'()} || Module <- Callbacks],
    Actors = [
        {Actor, maps:with([name, state, message, params, migrates], Own)}
     || {Actor, #{state := _} = Own} <- Described
    ],
    Supervisors = [
        {Sup, #{
            name => Name,
            children => [{Id, child(Child)} || #{id := Id} = Child <- Children] ++
                [{Id, {family, Actor}} || #{id := Id, actor := Actor} <- hird_family:declared(Sup)]
        }}
     || {Sup, #{name := Name, children := Children}} <- Described
    ],
    #{actors => maps:from_list(Actors), supervisors => maps:from_list(Supervisors),
      types => types([Own || {_, Own} <- Actors], #{})}.

child(#{actor := Actor}) -> {actor, Actor};
child(#{supervisor := Inner}) -> {supervisor, Inner}.

types({adt, Module, Name, Args}, Found) ->
    case is_capability(Module, Name) orelse is_map_key({Module, Name}, Found) of
        true ->
            types(Args, Found);
        false ->
            Keys = [Name, {inside, Name}],
            Constructors = lists:append([hird_shape:constructors(Module, Key) || Key <- Keys]),
            types([Args, Constructors], Found#{{Module, Name} => Constructors})
    end;
types(List, Found) when is_list(List) -> lists:foldl(fun types/2, Found, List);
types(Tuple, Found) when is_tuple(Tuple) -> types(tuple_to_list(Tuple), Found);
types(Map, Found) when is_map(Map) -> types(maps:values(Map), Found);
types(_, Found) -> Found.

is_capability(Module, Name) ->
    Module =:= hird_shape andalso lists:member(Name, [<<"Pid">>, <<"ReplyTo">>, <<"Clock">>]).

-spec constructors(hird_shape:shape(), outline()) -> [{atom(), binary(), [hird_shape:shape()]}].
constructors({adt, Module, Name, _}, #{types := Types}) ->
    maps:get({Module, Name}, Types, []).

%% Whether every value of the old type is one of the new. The names of types do not matter, and
%% the new one is `wider' if it has more constructors.
-spec compare(typed(hird_shape:shape()), typed(hird_shape:shape())) ->
    same | wider | {differs, binary()}.
compare({Old, OldOutline}, {New, NewOutline}) ->
    compare_all({[Old], OldOutline}, {[New], NewOutline}).

-spec compare_all(typed([hird_shape:shape()]), typed([hird_shape:shape()])) ->
    same | wider | {differs, binary()}.
compare_all({Old, OldOutline}, {New, NewOutline}) ->
    try fit({tuple, Old}, {tuple, New}, [], {OldOutline, NewOutline}, #{}) of
        #{wider := _} -> wider;
        #{} -> same
    catch
        throw:{differs, Where, What} ->
            {differs, unicode:characters_to_binary([[["in ", W, ", "] || W <- Where], What])}
    end.

%% Seen has the pairs of declarations that are being compared, or have been.
fit({list, Old}, {list, New}, Where, Both, Seen) ->
    fit(Old, New, Where, Both, Seen);
fit({tuple, Old}, {tuple, New}, Where, Both, Seen) when length(Old) =:= length(New) ->
    Fit = fun({One, Other}, Now) -> fit(One, Other, Where, Both, Now) end,
    lists:foldl(Fit, Seen, lists:zip(Old, New));
fit({record, Old}, {record, New}, Where, Both, Seen) ->
    Missing = fun(Fields, In) -> [N || {_, N, _} <- Fields, not lists:keymember(N, 2, In)] end,
    Changes =
        [["the field `", Name, "` is new"] || Name <- Missing(New, Old)] ++
            [["the field `", Name, "` has gone"] || Name <- Missing(Old, New)],
    Changes =/= [] andalso throw({differs, Where, lists:join(" and ", Changes)}),
    Fit = fun({{_, Name, One}, {_, _, Other}}, Now) ->
        fit(One, Other, [["the field `", Name, "`"]], Both, Now)
    end,
    lists:foldl(Fit, Seen, lists:zip(Old, New));
%% Its messages are judged where they wait.
fit({adt, hird_shape, <<"Pid">>, _} = Same, Same, _, _, Seen) ->
    Seen;
fit({adt, hird_shape, Name, Old}, {adt, hird_shape, Name, New}, Where, Both, Seen) when
    Name =/= <<"Pid">>
->
    fit({tuple, Old}, {tuple, New}, Where, Both, Seen);
fit({adt, M, Name, OldArgs} = Old, {adt, N, Other, NewArgs} = New, Where, Both, Seen) when
    M =/= hird_shape, N =/= hird_shape, length(OldArgs) =:= length(NewArgs)
->
    Pair = {M, Name, N, Other},
    Declared =
        case Seen of
            #{Pair := _} -> Seen;
            #{} -> declared(Old, New, Both, Seen#{Pair => []})
        end,
    fit({tuple, OldArgs}, {tuple, NewArgs}, Where, Both, Declared);
%% No function is carried over, so only the place for one has to agree.
fit({function, _, _, _}, {function, _, _, _}, _, _, Seen) ->
    Seen;
fit(Same, Same, _, _, Seen) ->
    Seen;
fit(Old, New, Where, _, _) ->
    throw({differs, Where, ["`", display(Old), "` is now `", display(New), "`"]}).

declared({adt, _, Type, _} = Old, New, {OldOutline, NewOutline} = Both, Seen) ->
    {Were, Are} = {constructors(Old, OldOutline), constructors(New, NewOutline)},
    Fit = fun({Tag, Name, Fields}, Now) ->
        Which = ["the constructor `", Name, "` of `", Type, "`"],
        case lists:keyfind(Tag, 1, Are) of
            {_, _, Own} when length(Own) =:= length(Fields) ->
                fit({tuple, Fields}, {tuple, Own}, [Which], Both, Now);
            false ->
                throw({differs, [], [Which, " has gone"]});
            _ ->
                throw({differs, [], [Which, " has other fields"]})
        end
    end,
    lists:foldl(Fit, if length(Are) > length(Were) -> Seen#{wider => []}; true -> Seen end, Were).
