%% Terms as short, valid text for reports.
-module(hird_show).

-export([value/1, term/1, text/1, path/1, count/2]).

-define(MAX_DEPTH, 5).
-define(MAX_ITEMS, 8).
-define(MAX_CHARACTERS, 400).
-define(MORE, <<"…"/utf8>>).

%% As Hirð writes it. Terms carry no types, so a constructor's name is rebuilt from its tag.
-spec value(term()) -> unicode:chardata().
value(Term) ->
    shorten(value(Term, ?MAX_DEPTH)).

value(_, 0) ->
    ?MORE;
value(ok, _) ->
    "()";
value(Tag, _) when is_atom(Tag) ->
    [string:titlecase(Word) || Word <- string:split(atom_to_binary(Tag), "_", all)];
value(String, _) when is_binary(String) ->
    case hird_wire:value(string, String) of
        {ok, Quoted} -> Quoted;
        {error, _} -> term(String)
    end;
value(List, Depth) when length(List) >= 0 ->
    ["[", values(List, Depth), "]"];
value({'$pid', Number, _}, _) ->
    ["<process ", integer_to_binary(Number), ">"];
value({'$member', _, Id, _}, _) ->
    ["<member of ", atom_to_binary(Id), ">"];
value({'$reply', _, _, _}, _) ->
    "<reply>";
value(Function, _) when is_function(Function) ->
    "<function>";
value(Tuple, Depth) when is_tuple(Tuple) ->
    case tuple_to_list(Tuple) of
        [ok, Field] -> ["Ok(", values([Field], Depth), ")"];
        [Tag | Fields] when is_atom(Tag), Tag =/= ok, not is_boolean(Tag), Tag =/= none ->
            [value(Tag, Depth), "(", values(Fields, Depth), ")"];
        Elements -> ["(", values(Elements, Depth), ")"]
    end;
value(Map, Depth) when is_map(Map) ->
    Field = fun({Key, Value}) -> [label(Key, Depth - 1), ": ", value(Value, Depth - 1)] end,
    ["{ ", items(Field, lists:sort(maps:to_list(Map))), " }"];
value(Term, _) ->
    term(Term).

label(Label, _) when is_atom(Label) -> atom_to_binary(Label);
label(Key, Depth) -> value(Key, Depth).

values(Terms, Depth) ->
    items(fun(Term) -> value(Term, Depth - 1) end, Terms).

items(Show, Items) ->
    Shown = lists:map(Show, lists:sublist(Items, ?MAX_ITEMS)),
    lists:join(", ", Shown ++ [?MORE || length(Items) > ?MAX_ITEMS]).

%% As Erlang writes it.
-spec term(term()) -> unicode:chardata().
term(Term) ->
    shorten(io_lib:format("~0tp", [Term], [{chars_limit, ?MAX_CHARACTERS}])).

%% A message, whole, unless it is not UTF-8.
-spec text(binary()) -> unicode:chardata().
text(Message) ->
    case unicode:characters_to_binary(Message) of
        Valid when is_binary(Valid) -> Valid;
        _ -> term(Message)
    end.

%% A path from the command line, which holds bytes when the locale is not UTF-8.
-spec path(file:filename_all()) -> unicode:chardata().
path(Path) when is_binary(Path) ->
    text(Path);
path(Path) ->
    case file:native_name_encoding() of
        latin1 -> text(list_to_binary(Path));
        utf8 -> Path
    end.

-spec count(integer(), string()) -> unicode:chardata().
count(1, Noun) -> ["1 ", Noun];
count(N, Noun) -> [integer_to_binary(N), $\s, Noun, $s].

shorten(Text) ->
    case string:length(Text) > ?MAX_CHARACTERS of
        true -> [string:slice(Text, 0, ?MAX_CHARACTERS), ?MORE];
        false -> Text
    end.
