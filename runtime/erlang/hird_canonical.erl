%% Reads values in their one canonical spelling, straight from the bytes, with no tree in between.
%% Any other spelling is first rewritten by `hird_respell', which also words what is wrong.
-module(hird_canonical).

-export([split/2, is_value/2, term/2]).

%% A decimal this short is the shortest spelling of the double nearest to it.
-define(EXACT_DIGITS, 15).

%% The canonical value at the start of Text, and what follows it. Throws if there is none.
-spec split(hird_shape:shape(), binary()) -> {binary(), binary()}.
split(Shape, Text) ->
    {_, Rest} = read(Shape, Text, check),
    {binary_part(Text, 0, byte_size(Text) - byte_size(Rest)), Rest}.

-spec is_value(hird_shape:shape(), binary()) -> boolean().
is_value(Shape, Text) ->
    try read(Shape, Text, check) of
        {_, Rest} -> Rest =:= <<>>
    catch
        throw:_ -> false
    end.

%% The inverse of `hird_wire:value/2'.
-spec term(hird_shape:shape(), Canonical :: binary()) -> term().
term(Shape, Text) ->
    {Term, <<>>} = read(Shape, Text, build),
    Term.

%% In the mode `check', numbers are not converted.
read(string, <<$", Text/binary>> = Quoted, Mode) ->
    {String, Rest} = Read = hird_json:string(Text),
    Size = byte_size(Quoted) - byte_size(Rest),
    Mode =:= build orelse Size =:= byte_size(String) + 2 orelse
        spelled(string, String, binary_part(Quoted, 0, Size)),
    Read;
read(int, <<"-0", _/binary>>, _) ->
    throw(other);
read(int, Text, Mode) ->
    {Number, Rest} = split_binary(Text, whole(Text)),
    {Mode =:= build andalso hird_number:integer(Number), Rest};
read(float, Text, Mode) ->
    Size = fraction(Text, whole(Text)),
    {Number, Rest} = split_binary(Text, Size),
    Mode =:= build orelse Size =< ?EXACT_DIGITS orelse
        spelled(float, hird_number:float(Number), Number),
    {Mode =:= build andalso hird_number:float(Number), Rest};
read(unit, <<"null", Rest/binary>>, _) ->
    {ok, Rest};
read({record, []}, <<"{}", Rest/binary>>, _) ->
    {#{}, Rest};
read({record, [_ | _] = Fields}, Text, Mode) ->
    fields(Fields, ${, Text, [], Mode);
read({list, _}, <<"[]", Rest/binary>>, _) ->
    {[], Rest};
read({list, Shape}, <<$[, Text/binary>>, Mode) ->
    elements(Shape, Text, [], Mode);
read({tuple, Shapes}, <<$[, Text/binary>>, Mode) ->
    {Values, Rest} = positions(Shapes, Text, [], Mode),
    {list_to_tuple(Values), Rest};
read({adt, Module, Type, Args}, <<"{\"ctor\":\"", Text/binary>>, Mode) ->
    {Tag, Fields, Opened} = constructor(Module:'$type'(Type), Text),
    case positions(hird_shape:bind(Fields, Args), Opened, [], Mode) of
        {[], <<$}, Rest/binary>>} -> {Tag, Rest};
        {Values, <<$}, Rest/binary>>} -> {list_to_tuple([Tag | Values]), Rest};
        _ -> throw(other)
    end;
read(_, _, _) ->
    throw(other).

spelled(Shape, Term, Text) ->
    hird_wire:value(Shape, Term) =:= {ok, Text} orelse throw(other).

fields([], _, <<$}, Rest/binary>>, Pairs, Mode) ->
    {Mode =:= build andalso maps:from_list(Pairs), Rest};
fields([{Label, Name, Shape} | Fields], Separator, Text, Pairs, Mode) ->
    case Text of
        <<Separator, $", Name:(byte_size(Name))/binary, "\":", Keyed/binary>> ->
            {Value, Rest} = read(Shape, Keyed, Mode),
            fields(Fields, $,, Rest, [{Label, Value} | Pairs], Mode);
        _ ->
            throw(other)
    end;
fields([], _, _, _, _) ->
    throw(other).

elements(Shape, Text, Values, Mode) ->
    case read(Shape, Text, Mode) of
        {_, <<$,, Rest/binary>>} when Mode =:= check -> elements(Shape, Rest, Values, Mode);
        {Value, <<$,, Rest/binary>>} -> elements(Shape, Rest, [Value | Values], Mode);
        {Value, <<$], Rest/binary>>} -> {lists:reverse(Values, [Value]), Rest};
        _ -> throw(other)
    end.

positions([], <<$], Rest/binary>>, [], _) ->
    {[], Rest};
positions([Shape | Shapes], Text, Values, Mode) ->
    case {Shapes, read(Shape, Text, Mode)} of
        {[], {Value, <<$], Rest/binary>>}} -> {lists:reverse(Values, [Value]), Rest};
        {[_ | _], {Value, <<$,, Rest/binary>>}} -> positions(Shapes, Rest, [Value | Values], Mode);
        _ -> throw(other)
    end;
positions([], _, _, _) ->
    throw(other).

constructor([{Tag, Name, Fields} | Others], Text) ->
    case Text of
        <<Name:(byte_size(Name))/binary, "\",\"args\":[", Rest/binary>> -> {Tag, Fields, Rest};
        _ -> constructor(Others, Text)
    end;
constructor([], _) ->
    throw(other).

%% Where a number's parts end. What may follow is for the enclosing value to say.

whole(<<"-0", _/binary>>) -> 2;
whole(<<$0, _/binary>>) -> 1;
whole(<<$-, C, Rest/binary>>) when C >= $1, C =< $9 -> digits(Rest, 2);
whole(<<C, Rest/binary>>) when C >= $1, C =< $9 -> digits(Rest, 1);
whole(_) -> throw(other).

fraction(Text, Whole) ->
    case Text of
        <<_:Whole/binary, $., Rest/binary>> ->
            Size = digits(Rest, Whole + 1),
            binary:at(Text, Size - 1) > $0 orelse throw(other),
            Size;
        _ ->
            Whole
    end.

digits(<<C, Rest/binary>>, N) when C >= $0, C =< $9 -> digits(Rest, N + 1);
digits(_, N) -> N.
