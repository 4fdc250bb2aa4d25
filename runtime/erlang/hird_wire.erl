%% Wire format version 1: the one spelling of a value and of a record.
%%
%% Encoding is also the deep check of a term against its shape: one pass does both. Text is appended
%% to one binary, which the emulator grows in place.
-module(hird_wire).

-export([value/2, begin_record/2, end_record/5, record/4, timestamp/1]).
-export_type([mismatch/0]).

%% `path' leads from the whole value to the offending term, by labels and 0-based positions.
%% With `shown', `found' is a host's text for the value.
-type mismatch() :: #{
    expected := binary(), found := term(), path := [atom() | binary() | integer()], shown => true
}.

-define(IS_PLAIN(C), (C >= 16#20 andalso C < 16#80 andalso C =/= $" andalso C =/= $\\)).
-define(OPENING(Name), "{\"schema_version\":1,\"tool\":\"", Name/binary, "\",\"args\":").
-define(CLOSING(Time, Caller),
    "},\"timestamp\":\"", Time/binary, "\",\"caller\":\"", Caller/binary, "\"}\n").

-spec value(hird_shape:shape(), term()) -> {ok, binary()} | {error, mismatch()}.
value(Shape, Term) ->
    checked(Shape, Term, <<>>).

%% The record up to the end of its arguments.
-spec begin_record(hird_tool:site(), term()) -> {ok, binary()} | {error, mismatch()}.
begin_record(#{name := Name, input := Input}, Args) ->
    Empty = <<>>,
    checked(Input, Args, <<Empty/binary, ?OPENING(Name)>>).

%% The whole line, stamped with the present time.
-spec end_record(binary(), ok | err, hird_shape:shape(), term(), Caller :: binary()) ->
    {ok, binary()} | {error, mismatch()}.
end_record(Begun, Outcome, Shape, Term, Caller) ->
    case checked(Shape, Term, <<Begun/binary, (result_key(Outcome))/binary>>) of
        {ok, Text} -> {ok, <<Text/binary, ?CLOSING((now_text()), Caller)>>};
        Error -> Error
    end.

%% The same line, from values that are already encoded.
-spec record(hird_tool:site(), Args :: binary(), ok | err, Result :: binary()) -> binary().
record(#{name := Name, caller := Caller}, Args, Outcome, Result) ->
    <<?OPENING(Name), Args/binary, (result_key(Outcome))/binary, Result/binary,
      ?CLOSING((now_text()), Caller)>>.

result_key(ok) -> <<",\"result\":{\"ok\":">>;
result_key(err) -> <<",\"result\":{\"err\":">>.

checked(Shape, Term, Text) ->
    try
        {ok, encode(Shape, Term, Text)}
    catch
        throw:{mismatch, Expected, Found, Path} ->
            {error, #{expected => hird_shape:display(Expected), found => Found, path => Path}}
    end.

%% Values

encode(unit, ok, Text) ->
    <<Text/binary, "null">>;
encode(int, Int, Text) when is_integer(Int) ->
    <<Text/binary, (integer_to_binary(Int))/binary>>;
encode(float, Float, Text) when is_float(Float) ->
    <<Text/binary, (decimal(float_to_binary(Float, [short])))/binary>>;
encode(string, String, Text) when is_binary(String) ->
    case plain_bytes(String, 0) of
        Size when Size =:= byte_size(String) -> <<Text/binary, $", String/binary, $">>;
        Size -> escape(String, Size, String, <<Text/binary, $">>)
    end;
encode({list, Element}, List, Text) when length(List) >= 0 ->
    elements(Element, List, 0, <<Text/binary, $[>>);
encode({tuple, Shapes}, Tuple, Text) when tuple_size(Tuple) =:= length(Shapes) ->
    <<(positions(Shapes, tuple_to_list(Tuple), 0, <<Text/binary, $[>>))/binary, $]>>;
encode({record, []}, Map, Text) when map_size(Map) =:= 0 ->
    <<Text/binary, "{}">>;
encode({record, Fields} = Shape, Map, Text) when map_size(Map) =:= length(Fields) ->
    fields(Fields, Map, Shape, ${, Text);
encode({adt, _, _, _} = Shape, Tag, Text) when is_atom(Tag) ->
    constructor(Shape, Tag, [], Tag, Text);
encode({adt, _, _, _} = Shape, Tuple, Text) when
    tuple_size(Tuple) > 1, is_atom(element(1, Tuple))
->
    [Tag | Values] = tuple_to_list(Tuple),
    constructor(Shape, Tag, Values, Tuple, Text);
encode(Shape, Term, _) ->
    mismatch(Shape, Term).

elements(_, [], _, Text) ->
    <<Text/binary, $]>>;
elements(Shape, [Value | Rest], N, Text) ->
    elements(Shape, Rest, N + 1, part(N, Shape, Value, comma(N, Text))).

positions([], [], _, Text) ->
    Text;
positions([Shape | Shapes], [Value | Rest], N, Text) ->
    positions(Shapes, Rest, N + 1, part(N, Shape, Value, comma(N, Text))).

comma(0, Text) -> Text;
comma(_, Text) -> <<Text/binary, $,>>.

fields([], _, _, _, Text) ->
    <<Text/binary, $}>>;
fields([{Label, Name, Shape} | Rest], Map, Record, Separator, Text) ->
    case Map of
        #{Label := Value} ->
            Keyed = <<Text/binary, Separator, $", Name/binary, "\":">>,
            fields(Rest, Map, Record, $,, part(Label, Shape, Value, Keyed));
        #{} ->
            mismatch(Record, Map)
    end.

constructor({adt, Module, Type, Args} = Shape, Tag, Values, Term, Text) ->
    case lists:keyfind(Tag, 1, Module:'$type'(Type)) of
        {_, Name, []} when Values =:= [] ->
            <<Text/binary, "{\"ctor\":\"", Name/binary, "\",\"args\":[]}">>;
        {_, Name, Fields} when length(Fields) =:= length(Values) ->
            Opened = <<Text/binary, "{\"ctor\":\"", Name/binary, "\",\"args\":[">>,
            <<(positions(hird_shape:bind(Fields, Args), Values, 0, Opened))/binary, "]}">>;
        _ ->
            mismatch(Shape, Term)
    end.

part(Step, Shape, Value, Text) ->
    try
        encode(Shape, Value, Text)
    catch
        throw:{mismatch, Expected, Found, Path} -> throw({mismatch, Expected, Found, [Step | Path]})
    end.

-spec mismatch(hird_shape:shape(), term()) -> no_return().
mismatch(Shape, Term) ->
    throw({mismatch, Shape, Term, []}).

%% Strings

%% The length of the longest prefix that is valid UTF-8 and needs no escape.
plain_bytes(<<A, B, C, D, Rest/binary>>, N) when
    ?IS_PLAIN(A), ?IS_PLAIN(B), ?IS_PLAIN(C), ?IS_PLAIN(D)
->
    plain_bytes(Rest, N + 4);
plain_bytes(<<C, Rest/binary>>, N) when ?IS_PLAIN(C) ->
    plain_bytes(Rest, N + 1);
plain_bytes(<<C/utf8, Rest/binary>>, N) when C >= 16#80 ->
    plain_bytes(Rest, N + utf8_size(C));
plain_bytes(_, N) ->
    N.

utf8_size(C) when C < 16#800 -> 2;
utf8_size(C) when C < 16#10000 -> 3;
utf8_size(_) -> 4.

escape(String, PlainSize, Whole, Text) ->
    case String of
        <<Plain:PlainSize/binary>> ->
            <<Text/binary, Plain/binary, $">>;
        <<Plain:PlainSize/binary, C, Rest/binary>> when C < 16#80 ->
            Escaped = <<Text/binary, Plain/binary, (escaped(C))/binary>>,
            escape(Rest, plain_bytes(Rest, 0), Whole, Escaped);
        _ ->
            mismatch(string, Whole)
    end.

escaped($") -> <<"\\\"">>;
escaped($\\) -> <<"\\\\">>;
escaped($\b) -> <<"\\b">>;
escaped($\t) -> <<"\\t">>;
escaped($\n) -> <<"\\n">>;
escaped($\f) -> <<"\\f">>;
escaped($\r) -> <<"\\r">>;
escaped(C) -> <<"\\u00", ($0 + C div 16), (binary:at(<<"0123456789abcdef">>, C rem 16))>>.

%% Floats

%% Rewrites Erlang's shortest form, `D.D' or `D.DeN', with no exponent and no empty fraction.
decimal(<<$-, Magnitude/binary>>) ->
    <<$-, (decimal(Magnitude))/binary>>;
decimal(Short) ->
    case binary:split(Short, [<<".">>, <<"e">>], [global]) of
        [Whole, <<"0">>] -> Whole;
        [_, _] -> Short;
        [Whole, <<"0">>, Exponent] -> shift(Whole, <<>>, Exponent);
        [Whole, Fraction, Exponent] -> shift(Whole, Fraction, Exponent)
    end.

shift(Whole, Fraction, Exponent) ->
    Digits = <<Whole/binary, Fraction/binary>>,
    case byte_size(Whole) + binary_to_integer(Exponent) of
        Point when Point =< 0 ->
            <<"0.", (zeros(-Point))/binary, Digits/binary>>;
        Point when Point >= byte_size(Digits) ->
            <<Digits/binary, (zeros(Point - byte_size(Digits)))/binary>>;
        Point ->
            <<Before:Point/binary, After/binary>> = Digits,
            <<Before/binary, $., After/binary>>
    end.

zeros(Count) ->
    binary:copy(<<"0">>, Count).

%% Timestamps

%% A busy process makes hundreds of calls in a millisecond, and formats the time once for them all.
now_text() ->
    Now = os:system_time(millisecond),
    case get(hird_timestamp) of
        {Now, Text} ->
            Text;
        _ ->
            Text = timestamp(Now),
            put(hird_timestamp, {Now, Text}),
            Text
    end.

-spec timestamp(UnixMilliseconds :: non_neg_integer()) -> binary().
timestamp(Time) ->
    {{Year, Month, Day}, {Hour, Minute, Second}} = erlang:posixtime_to_universaltime(Time div 1000),
    iolist_to_binary([
        [padded(Year, 10000), $-, padded(Month, 100), $-, padded(Day, 100), $T],
        [padded(Hour, 100), $:, padded(Minute, 100), $:, padded(Second, 100)],
        [$., padded(Time rem 1000, 1000), $Z]
    ]).

padded(Number, Limit) ->
    tl(integer_to_list(Limit + Number)).
