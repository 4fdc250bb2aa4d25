%% Where two values of one type differ, for `Test.equal'.
-module(hird_sim_diff).

-export([describe/3]).
-export_type([detail/0]).

-define(MOST_DIFFERENCES, 20).
-define(MOST_CHARACTERS, 1000).
-define(LONG_TEXTS, 200).

-type side() :: binary() | null.
-type detail() :: #{
    got := binary(),
    want := binary(),
    differences := [#{path := binary(), got := side(), want := side()}]
}.

-spec describe(Value, Value, hird_shape:shape()) -> {binary(), detail()}.
describe(Got, Want, Shape) ->
    Found = differences(Got, Want, Shape, []),
    Shown = [
        (shown(Left, Right, Part))#{path => text(lists:reverse(Path))}
     || {Path, Left, Right, Part} <- lists:sublist(Found, ?MOST_DIFFERENCES)
    ],
    Detail = (shown({some, Got}, {some, Want}, Shape))#{differences => Shown},
    More = length(Found) - length(Shown),
    Lines = [
        "the values differ",
        ["  got:  ", map_get(got, Detail)],
        ["  want: ", map_get(want, Detail)]
        | [line(It) || #{path := Path} = It <- Shown, Path =/= <<>>]
    ],
    Rest = [["  and ", integer_to_binary(More), " more"] || More > 0],
    {text(lists:join($\n, Lines ++ Rest)), Detail}.

line(#{path := Path, got := null, want := Want}) -> ["  at ", Path, ": missing ", Want];
line(#{path := Path, got := Got, want := null}) -> ["  at ", Path, ": unwanted ", Got];
line(#{path := Path, got := Got, want := Want}) -> ["  at ", Path, ": got ", Got, ", want ", Want].

%% Each is {Path, Got, Want, Shape}, with the path reversed and each side an option.
differences(Got, Want, _, _) when Got == Want ->
    [];
differences(Got, Want, {record, Fields}, Path) ->
    lists:append([
        differences(map_get(Label, Got), map_get(Label, Want), Shape, [[$., Name] | Path])
     || {Label, Name, Shape} <- Fields
    ]);
differences(Got, Want, {tuple, Shapes}, Path) ->
    parts(tuple_to_list(Got), tuple_to_list(Want), Shapes, Path);
differences(Got, Want, {list, Shape}, Path) ->
    items(Got, Want, Shape, fun(N) -> [[$[, integer_to_binary(N), $]] | Path] end);
differences({map, Got}, {map, Want}, {adt, hird@std@map, <<"Map">>, [Keys, Values]}, Path) ->
    lists:append([
        sides(entry(Key, Got), entry(Key, Want), Values, [[$[, show(Key, Keys), $]] | Path])
     || Key <- lists:sort(maps:keys(maps:merge(Got, Want)))
    ]);
differences(Got, Want, {adt, Module, Type, Args} = Shape, Path) when
    element(1, Got) =:= element(1, Want)
->
    [[Tag | Left], [_ | Right]] = [tuple_to_list(Got), tuple_to_list(Want)],
    case lists:keyfind(Tag, 1, hird_shape:constructors(Module, Type)) of
        {_, Name, [Only]} ->
            [Field] = hird_shape:bind([Only], Args),
            differences(hd(Left), hd(Right), Field, [[$., Name] | Path]);
        {_, Name, Shapes} ->
            parts(Left, Right, hird_shape:bind(Shapes, Args), [[$., Name] | Path]);
        false ->
            whole(Got, Want, Shape, Path)
    end;
differences(Got, Want, string, Path) ->
    case [binary:split(It, <<"\n">>, [global]) || It <- [Got, Want]] of
        [[_, _ | _] = Left, [_, _ | _] = Right] ->
            PathOf = fun(N) -> [["(line ", integer_to_binary(N + 1), $)] | Path] end,
            items(Left, Right, string, PathOf);
        _ when byte_size(Got) + byte_size(Want) > ?LONG_TEXTS ->
            {N, Left, Right} = past_shared(string:to_graphemes(Got), string:to_graphemes(Want), 0),
            From = ["(from character ", integer_to_binary(N + 1), $)],
            whole(text(Left), text(Right), string, [From | Path]);
        _ ->
            whole(Got, Want, string, Path)
    end;
differences(Got, Want, Shape, Path) ->
    whole(Got, Want, Shape, Path).

whole(Got, Want, Shape, Path) ->
    [{Path, {some, Got}, {some, Want}, Shape}].

sides({some, Got}, {some, Want}, Shape, Path) -> differences(Got, Want, Shape, Path);
sides(Got, Want, Shape, Path) -> [{Path, Got, Want, Shape}].

entry(Key, Table) ->
    hird_std_map:get({map, Table}, Key).

parts(Got, Want, Shapes, Path) ->
    lists:append([
        differences(Left, Right, Shape, [[$., integer_to_binary(N - 1)] | Path])
     || {N, {Left, Right, Shape}} <- lists:enumerate(lists:zip3(Got, Want, Shapes))
    ]).

%% The ends that they share are set aside, so that one missing item does not shift all the rest.
items(Got, Want, Shape, PathOf) ->
    {Start, Left, Right} = past_shared(Got, Want, 0),
    {_, LeftBack, RightBack} = past_shared(lists:reverse(Left), lists:reverse(Right), 0),
    pairs(lists:reverse(LeftBack), lists:reverse(RightBack), Start, Shape, PathOf).

past_shared([A | Got], [B | Want], N) when A == B -> past_shared(Got, Want, N + 1);
past_shared(Got, Want, N) -> {N, Got, Want}.

pairs([], [], _, _, _) ->
    [];
pairs(Got, Want, N, Shape, PathOf) ->
    {{Left, Lefts}, {Right, Rights}} = {next(Got), next(Want)},
    sides(Left, Right, Shape, PathOf(N)) ++ pairs(Lefts, Rights, N + 1, Shape, PathOf).

next([]) -> {none, []};
next([Item | Rest]) -> {{some, Item}, Rest}.

%% Two values that look alike differ in what their type hides.
shown(Got, Want, Shape) ->
    case {side(Got, Shape), side(Want, Shape), Shape} of
        {Same, Same, {adt, _, _, _}} ->
            [Left, Right] = [text(hird_show:value(It)) || {some, It} <- [Got, Want]],
            #{got => Left, want => Right};
        {Left, Right, _} ->
            #{got => Left, want => Right}
    end.

side(none, _) -> null;
side({some, Value}, Shape) -> show(Value, Shape).

show(Value, Shape) ->
    Text = text(hird_debug:text(Value, Shape)),
    case string:slice(Text, 0, ?MOST_CHARACTERS) of
        Text -> Text;
        Start -> text([Start, 16#2026])
    end.

text(Characters) ->
    <<_/binary>> = unicode:characters_to_binary(Characters).
