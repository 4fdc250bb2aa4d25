%% The primitives of Std.Float.
-module(hird_std_float).

-export([parse/1, abs/1]).

-compile({no_auto_import, [abs/1]}).

%% Sign, whole digits, fraction and exponent. Each may be empty, but not both of the middle two.
-define(DECIMAL, "\\A([+-]?)(?=\\.?[0-9])([0-9]*+)\\.?+([0-9]*+)((?:[eE][+-]?[0-9]++)?)\\z").

-spec parse(binary()) -> {some, float()} | none.
parse(Text) ->
    case re:run(Text, ?DECIMAL, [{capture, [1, 2, 3, 4], binary}]) of
        {match, [Sign, Whole, Fraction, Exponent]} ->
            Complete = iolist_to_binary([Sign, $0, Whole, $., Fraction, $0, Exponent]),
            case hird_number:float(Complete) of
                too_large -> none;
                Float -> {some, Float}
            end;
        nomatch ->
            none
    end.

%% `erlang:abs/1' can leave a negative zero as it is.
-spec abs(float()) -> float().
abs(Float) ->
    <<_Sign:1, Bits:63>> = <<Float/float>>,
    <<Magnitude/float>> = <<0:1, Bits:63>>,
    Magnitude.
