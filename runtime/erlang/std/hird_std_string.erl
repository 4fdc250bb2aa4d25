%% The primitives of Std.String.
%%
%% A string is valid UTF-8, in which a match of bytes is a match of whole code points. So searches
%% work on bytes, and only positions need decoding.
-module(hird_std_string).

-export([length/1, contains/2, starts_with/2, ends_with/2, split/2, lines/1, join/2, replace/3]).
-export([slice/3, trim/1, to_lower/1, to_upper/1, repeat/2]).

-compile({no_auto_import, [length/1]}).

%% Unicode's White_Space property.
-define(IS_SPACE(C),
    (C >= $\t andalso C =< $\r orelse C =:= $\s orelse C =:= 16#85 orelse C =:= 16#A0 orelse
        C =:= 16#1680 orelse C >= 16#2000 andalso C =< 16#200A orelse C =:= 16#2028 orelse
        C =:= 16#2029 orelse C =:= 16#202F orelse C =:= 16#205F orelse C =:= 16#3000)
).

-spec length(binary()) -> non_neg_integer().
length(Text) ->
    count(Text, 0).

count(<<_/utf8, Rest/binary>>, Count) -> count(Rest, Count + 1);
count(<<>>, Count) -> Count.

-spec contains(binary(), binary()) -> boolean().
contains(_, <<>>) -> true;
contains(Text, Part) -> binary:match(Text, Part) =/= nomatch.

-spec starts_with(binary(), binary()) -> boolean().
starts_with(Text, Prefix) ->
    binary:longest_common_prefix([Text, Prefix]) =:= byte_size(Prefix).

-spec ends_with(binary(), binary()) -> boolean().
ends_with(Text, Suffix) ->
    binary:longest_common_suffix([Text, Suffix]) =:= byte_size(Suffix).

-spec split(binary(), binary()) -> [binary()].
split(Text, <<>>) -> [<<C/utf8>> || <<C/utf8>> <= Text];
split(Text, Separator) -> binary:split(Text, Separator, [global]).

-spec lines(binary()) -> [binary()].
lines(Text) ->
    Lines = binary:split(Text, [<<"\r\n">>, <<"\n">>, <<"\r">>], [global]),
    case lists:last(Lines) of
        <<>> -> lists:droplast(Lines);
        _ -> Lines
    end.

-spec join([binary()], binary()) -> binary().
join(Parts, Separator) ->
    iolist_to_binary(lists:join(Separator, Parts)).

-spec replace(binary(), binary(), binary()) -> binary().
replace(Text, <<>>, New) -> join([<<>> | split(Text, <<>>)] ++ [<<>>], New);
replace(Text, Old, New) -> join(split(Text, Old), New).

-spec slice(binary(), integer(), integer()) -> binary().
slice(Text, Start, End) ->
    From = skip(Text, Start),
    before(From, skip(From, End - max(Start, 0))).

skip(<<_/utf8, Rest/binary>>, Count) when Count > 0 -> skip(Rest, Count - 1);
skip(Text, _) -> Text.

before(Text, Suffix) ->
    binary_part(Text, 0, byte_size(Text) - byte_size(Suffix)).

-spec trim(binary()) -> binary().
trim(<<C/utf8, Rest/binary>>) when ?IS_SPACE(C) -> trim(Rest);
trim(Text) -> trim_end(Text, byte_size(Text) - 1).

%% Steps back a byte at a time: the middle of a code point matches neither of the first two clauses.
trim_end(Text, At) ->
    case Text of
        <<Kept:At/binary, C/utf8>> when ?IS_SPACE(C) -> trim_end(Kept, At - 1);
        <<_:At/binary, _/utf8>> -> Text;
        <<>> -> Text;
        _ -> trim_end(Text, At - 1)
    end.

-spec to_lower(binary()) -> binary().
to_lower(Text) ->
    unicode:characters_to_binary(string:lowercase(Text)).

-spec to_upper(binary()) -> binary().
to_upper(Text) ->
    unicode:characters_to_binary(string:uppercase(Text)).

-spec repeat(binary(), integer()) -> binary().
repeat(Text, Count) when Text =:= <<>>; Count =< 0 -> <<>>;
repeat(Text, Count) -> binary:copy(Text, Count).
