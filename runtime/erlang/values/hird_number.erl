%% The values of JSON numbers, given as text that is known to be well formed, and a float's text.
-module(hird_number).

-export([integer/1, float/1, float_text/1]).

%% OTP 25 converts and multiplies in quadratic time, which is the quickest way only below these.
-define(DIRECT_DIGITS, 1000).
-define(DIRECT_BITS, 4096).

-spec integer(binary()) -> integer().
integer(Text) when byte_size(Text) =< ?DIRECT_DIGITS ->
    binary_to_integer(Text);
integer(<<$-, Digits/binary>>) ->
    -integer(Digits);
integer(Digits) ->
    join(Digits, powers([{?DIRECT_DIGITS, ten_to(?DIRECT_DIGITS)}], byte_size(Digits))).

ten_to(N) ->
    binary_to_integer(<<$1, (binary:copy(<<$0>>, N))/binary>>).

%% Pairs of N and 10^N, each N twice the next.
powers([{N, _} | _] = Powers, Size) when 2 * N >= Size ->
    Powers;
powers([{N, Power} | _] = Powers, Size) ->
    powers([{2 * N, times(Power, Power, 4 * N)} | Powers], Size).

join(Digits, []) ->
    binary_to_integer(Digits);
join(Digits, [{N, _} | Smaller]) when byte_size(Digits) =< N ->
    join(Digits, Smaller);
join(Digits, [{N, Power} | Smaller]) ->
    {High, Low} = split_binary(Digits, byte_size(Digits) - N),
    times(join(High, Smaller), Power, 4 * N) + join(Low, Smaller).

%% Karatsuba's product of two numbers of about Bits bits at most.
times(A, B, Bits) when Bits =< ?DIRECT_BITS; A =:= 0; B =:= 0 ->
    A * B;
times(A, B, Bits) ->
    Half = Bits div 2,
    Mask = (1 bsl Half) - 1,
    {A1, A0, B1, B0} = {A bsr Half, A band Mask, B bsr Half, B band Mask},
    High = times(A1, B1, Half),
    Low = times(A0, B0, Half),
    Middle = times(A1 + A0, B1 + B0, Half) - High - Low,
    (High bsl (2 * Half)) + (Middle bsl Half) + Low.

%% The nearest double.
-spec float(binary()) -> float() | too_large.
float(Text) ->
    try
        binary_to_float(with_fraction(Text, Text, 0))
    catch
        error:badarg -> too_large
    end.

with_fraction(<<$., _/binary>>, Text, _) ->
    Text;
with_fraction(<<C, Rest/binary>>, Text, N) when C =< $9 ->
    with_fraction(Rest, Text, N + 1);
with_fraction(Exponent, Text, N) ->
    iolist_to_binary([binary_part(Text, 0, N), ".0", Exponent]).

%% The fewest digits that `float/1' reads back, with a fraction or, at the extremes, an exponent.
%% Erlang's own choice is the shorter notation, which makes `1.0e3' of a thousand.
-spec float_text(float()) -> binary().
float_text(Float) when Float == 0; abs(Float) >= 1.0e-4, abs(Float) < 1.0e16 ->
    {ok, Plain} = hird_wire:value(float, Float),
    case binary:match(Plain, <<".">>) of
        nomatch -> <<Plain/binary, ".0">>;
        _ -> Plain
    end;
float_text(Float) when Float < 0 ->
    <<$-, (float_text(-Float))/binary>>;
float_text(Float) ->
    {ok, Plain} = hird_wire:value(float, Float),
    scientific(Plain).

scientific(<<"0.", Fraction/binary>>) ->
    Digits = string:trim(Fraction, leading, "0"),
    scientific(Digits, $-, byte_size(Fraction) - byte_size(Digits) + 1);
scientific(Whole) ->
    scientific(string:trim(Whole, trailing, "0"), $+, byte_size(Whole) - 1).

scientific(<<First, Others/binary>>, Sign, Power) ->
    Fraction = [[$., Others] || Others =/= <<>>],
    iolist_to_binary([First, Fraction, $e, Sign, [$0 || Power < 10], integer_to_binary(Power)]).
