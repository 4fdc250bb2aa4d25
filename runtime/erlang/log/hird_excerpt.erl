%% Pieces of a log for a terminal: short, on one line, and with nothing that a terminal obeys.
-module(hird_excerpt).

-export([value/1, text/1, pair/2, path/1, fault/1, escaped/1]).
-export_type([path/0]).

%% Keys and 0-based positions into a record's JSON, the last step first.
-type path() :: [binary() | non_neg_integer()].

-define(MAX_BYTES, 240).
-define(CONTEXT_BYTES, 40).
-define(MAX_STEPS, 24).
-define(MORE, <<"…"/utf8>>).

-spec value(hird_json:json()) -> binary().
value(Json) ->
    text(hird_json:encode(Json)).

-spec text(Utf8 :: binary()) -> binary().
text(Text) when byte_size(Text) =< ?MAX_BYTES ->
    escaped(Text);
text(Text) ->
    <<(escaped(binary_part(Text, 0, boundary(Text, ?MAX_BYTES))))/binary, ?MORE/binary>>.

%% Two texts, shortened so that the place where they part is in view.
-spec pair(binary(), binary()) -> {binary(), binary()}.
pair(A, B) ->
    case binary:longest_common_prefix([A, B]) of
        Same when Same < ?MAX_BYTES - ?CONTEXT_BYTES ->
            {text(A), text(B)};
        Same ->
            Skipped = boundary(A, Same - ?CONTEXT_BYTES),
            {from(Skipped, A), from(Skipped, B)}
    end.

from(Offset, Text) ->
    <<_:Offset/binary, Rest/binary>> = Text,
    <<?MORE/binary, (text(Rest))/binary>>.

boundary(Text, Offset) ->
    case binary:at(Text, Offset) bsr 6 of
        2#10 -> boundary(Text, Offset - 1);
        _ -> Offset
    end.

%% Like `args.tasks[2].title'.
-spec path(path()) -> binary().
path(Path) ->
    [Root | Steps] = lists:reverse(Path),
    Shown =
        case length(Steps) > ?MAX_STEPS of
            true ->
                Last = lists:reverse(lists:sublist(Path, ?MAX_STEPS div 2)),
                [steps(lists:sublist(Steps, ?MAX_STEPS div 2)), ?MORE, steps(Last)];
            false ->
                steps(Steps)
        end,
    iolist_to_binary([Root, Shown]).

steps(Steps) ->
    [step(Step) || Step <- Steps].

step(Position) when is_integer(Position) -> [$[, integer_to_binary(Position), $]];
step(Key) -> [$., text(Key)].

-spec fault(hird_respell:fault()) -> binary().
fault({[], Cause}) -> unicode:characters_to_binary(Cause);
fault({Path, Cause}) -> unicode:characters_to_binary(["at ", path(Path), ": ", Cause]).

%% Controls, line separators and the marks that reorder text, as JSON escapes.
-spec escaped(unicode:chardata()) -> binary().
escaped(Text) ->
    <<<<(character(C))/binary>> || C <- unicode:characters_to_list(Text)>>.

character(C) when
    C < 16#20; C >= 16#7F, C =< 16#9F; C >= 16#2028, C =< 16#202E; C >= 16#2066, C =< 16#2069
->
    iolist_to_binary(io_lib:format("\\u~4.16.0b", [C]));
character(C) ->
    <<C/utf8>>.
