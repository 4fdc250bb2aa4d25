%% The primitives of Std.Int.
-module(hird_std_int).

-export([parse/1, to_float/1]).

-define(LARGEST_FLOAT, 1.7976931348623157e308).
-define(LARGEST_EXACT, (1 bsl 53)).

-spec parse(binary()) -> {some, integer()} | none.
parse(<<$-, Digits/binary>>) -> signed(-1, Digits);
parse(<<$+, Digits/binary>>) -> signed(1, Digits);
parse(Digits) -> signed(1, Digits).

signed(Sign, Digits) ->
    try
        are_digits(Digits) andalso Sign * hird_number:integer(Digits)
    of
        false -> none;
        Int -> {some, Int}
    catch
        error:system_limit -> none
    end.

are_digits(<<C, Rest/binary>>) when C >= $0, C =< $9 -> Rest =:= <<>> orelse are_digits(Rest);
are_digits(_) -> false.

%% `float/1' rounds a big integer once for each of its words, and so can miss the nearest double.
-spec to_float(integer()) -> float().
to_float(Int) when abs(Int) =< ?LARGEST_EXACT -> float(Int);
to_float(Int) when Int < 0 -> -to_float(-Int);
to_float(Int) when Int >= trunc(?LARGEST_FLOAT) -> ?LARGEST_FLOAT;
to_float(Int) -> hird_number:float(integer_to_binary(Int)).
