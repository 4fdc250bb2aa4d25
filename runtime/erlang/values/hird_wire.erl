%% Wire format version 1: the one spelling of a value and of a record.
%%
%% Encoding is also the deep check of a term against its shape: one pass does both. A record is
%% gathered as iodata and copied once, which costs less than appending its parts one by one.
-module(hird_wire).

-export([value/2, begin_record/2, end_record/5, record/4, stamped/0, timestamp/1]).
-export_type([mismatch/0]).

%% `path' leads from the whole value to the offending term, by labels and 0-based positions.
%% With `shown', `found' is a host's text for the value.
-type mismatch() :: #{
    expected := binary(), found := term(), path := [atom() | binary() | integer()], shown => true
}.

%% Iodata takes many times the room of its text, so a long list is flattened in runs of this length.
-define(RUN, 1024).
-define(IS_PLAIN(C), (C >= 16#20 andalso C < 16#80 andalso C =/= $" andalso C =/= $\\)).
%% The same for a word's four bytes: the last that is not plain sets its top bit in some term.
-define(ARE_PLAIN(Word),
    ((Word bor (Word - 16#20202020) bor ((Word bxor 16#22222222) - 16#01010101) bor
        ((Word bxor 16#5C5C5C5C) - 16#01010101)) band 16#80808080 =:= 0)
).

-spec value(hird_shape:shape(), term()) -> {ok, binary()} | {error, mismatch()}.
value(Shape, Term) ->
    case checked(Shape, Term) of
        {ok, Text} -> {ok, iolist_to_binary(Text)};
        Error -> Error
    end.

%% The record up to the end of its arguments.
-spec begin_record(hird_tool:site(), term()) -> {ok, iodata()} | {error, mismatch()}.
begin_record(#{name := Name, input := Input}, Args) ->
    case checked(Input, Args) of
        {ok, Text} -> {ok, opening(Name, Text)};
        Error -> Error
    end.

%% The whole line, stamped with the present time.
-spec end_record(iodata(), ok | err, hird_shape:shape(), term(), Caller :: binary()) ->
    {ok, binary()} | {error, mismatch()}.
end_record(Begun, Outcome, Shape, Term, Caller) ->
    case checked(Shape, Term) of
        {ok, Text} -> {ok, line(Begun, Outcome, Text, Caller)};
        Error -> Error
    end.

%% The same line, from values that are already encoded.
-spec record(hird_tool:site(), Args :: binary(), ok | err, Result :: binary()) -> binary().
record(#{name := Name, caller := Caller}, Args, Outcome, Result) ->
    line(opening(Name, Args), Outcome, Result, Caller).

opening(Name, Args) ->
    [<<"{\"schema_version\":1,\"tool\":\"">>, Name, <<"\",\"args\":">> | Args].

line(Begun, Outcome, Result, Caller) ->
    iolist_to_binary([Begun, result_key(Outcome), Result, stamp(), Caller | <<"\"}\n">>]).

result_key(ok) -> <<",\"result\":{\"ok\":">>;
result_key(err) -> <<",\"result\":{\"err\":">>.

checked(Shape, Term) ->
    try
        {ok, encode(Shape, Term)}
    catch
        throw:{mismatch, Expected, Found, Path} ->
            {error, #{expected => hird_shape:display(Expected), found => Found, path => Path}}
    end.

%% Values

encode(unit, ok) ->
    <<"null">>;
encode(int, Int) when is_integer(Int) ->
    integer_to_binary(Int);
encode(float, Float) when is_float(Float) ->
    decimal(float_to_binary(Float, [short]));
encode(string, String) when is_binary(String) ->
    case plain_bytes(String, 0) of
        Size when Size =:= byte_size(String) -> [$", String, $"];
        Size -> escape(String, Size, String, <<$">>)
    end;
encode({list, Element}, List) when length(List) >= 0 ->
    elements(Element, List, 0, <<$[>>, []);
encode({tuple, Shapes}, Tuple) when tuple_size(Tuple) =:= length(Shapes) ->
    [$[ | positions(Shapes, tuple_to_list(Tuple), 0, "]")];
encode({record, []}, Map) when map_size(Map) =:= 0 ->
    <<"{}">>;
encode({record, Fields} = Shape, Map) when map_size(Map) =:= length(Fields) ->
    fields(Fields, Map, Shape, ${);
encode({adt, hird@std@map, <<"Map">>, KeyAndValue}, {map, Table} = Map) when is_map(Table) ->
    encode({list, {tuple, KeyAndValue}}, hird_std_map:to_list(Map));
encode({adt, _, _, _} = Shape, Tag) when is_atom(Tag) ->
    constructor(Shape, Tag, [], Tag);
encode({adt, _, _, _} = Shape, Tuple) when tuple_size(Tuple) > 1, is_atom(element(1, Tuple)) ->
    [Tag | Values] = tuple_to_list(Tuple),
    constructor(Shape, Tag, Values, Tuple);
encode(Shape, Term) ->
    mismatch(Shape, Term).

elements(_, [], _, Flat, Run) ->
    [Flat, Run, $]];
elements(Shape, [Value | Rest], N, Flat, Run) ->
    Longer = [Run | comma(N, part(N, Shape, Value))],
    case (N + 1) rem ?RUN of
        0 -> elements(Shape, Rest, N + 1, <<Flat/binary, (iolist_to_binary(Longer))/binary>>, []);
        _ -> elements(Shape, Rest, N + 1, Flat, Longer)
    end.

%% Each part is encoded before those after it, so that the first mismatch is the one reported.
positions([], [], _, End) ->
    End;
positions([Shape | Shapes], [Value | Rest], N, End) ->
    Text = part(N, Shape, Value),
    comma(N, [Text | positions(Shapes, Rest, N + 1, End)]).

comma(0, Text) -> Text;
comma(_, Text) -> [$, | Text].

fields([], _, _, _) ->
    "}";
fields([{Label, Name, Shape} | Rest], Map, Record, Separator) ->
    case Map of
        #{Label := Value} ->
            Text = part(Label, Shape, Value),
            [Separator, $", Name, $", $:, Text | fields(Rest, Map, Record, $,)];
        #{} ->
            mismatch(Record, Map)
    end.

constructor({adt, Module, Type, Args} = Shape, Tag, Values, Term) ->
    case lists:keyfind(Tag, 1, Module:'$type'(Type)) of
        {_, Name, Fields} when length(Fields) =:= length(Values) ->
            Text = positions(hird_shape:bind(Fields, Args), Values, 0, "]}"),
            [<<"{\"ctor\":\"">>, Name, <<"\",\"args\":[">> | Text];
        _ ->
            mismatch(Shape, Term)
    end.

part(Step, Shape, Value) ->
    try
        encode(Shape, Value)
    catch
        throw:{mismatch, Expected, Found, Path} -> throw({mismatch, Expected, Found, [Step | Path]})
    end.

-spec mismatch(hird_shape:shape(), term()) -> no_return().
mismatch(Shape, Term) ->
    throw({mismatch, Shape, Term, []}).

%% Strings

%% The length of the longest prefix that is valid UTF-8 and needs no escape.
plain_bytes(<<Word:32, Rest/binary>>, N) when ?ARE_PLAIN(Word) ->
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
            [Text, Plain, $"];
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
stamp() ->
    Now = os:system_time(millisecond),
    case get(hird_timestamp) of
        {Now, Text} ->
            Text;
        _ ->
            Text = <<"},\"timestamp\":\"", (timestamp(Now))/binary, "\",\"caller\":\"">>,
            put(hird_timestamp, {Now, Text}),
            Text
    end.

%% The Unix time in the last record that this process has made.
-spec stamped() -> integer().
stamped() ->
    element(1, get(hird_timestamp)).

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
