%% The primitives of Std.Time. OTP's own functions for RFC 3339 accept hours that do not exist, and
%% differ between releases on fractions before 1970.
-module(hird_std_time).

-export([format/1, parse/1]).

%% From the year 0 to 1970.
-define(EPOCH_SECONDS, 62167219200).
-define(PATTERN,
    "^(\\d{4})-(\\d\\d)-(\\d\\d)[Tt ]([01]\\d|2[0-3]):([0-5]\\d):([0-5]\\d|60)"
    "(?:\\.(\\d{1,3})\\d*+)?(?:[Zz]|([+-])([01]\\d|2[0-3]):([0-5]\\d))\\z"
).

-spec format(integer()) -> binary().
format(Time) ->
    Ms = Time + 1000 * ?EPOCH_SECONDS,
    {Date, Clock} = calendar:gregorian_seconds_to_datetime(Ms div 1000),
    Parts = tuple_to_list(Date) ++ tuple_to_list(Clock) ++ [Ms rem 1000],
    iolist_to_binary(io_lib:format("~4..0b-~2..0b-~2..0bT~2..0b:~2..0b:~2..0b.~3..0bZ", Parts)).

-spec parse(binary()) -> {some, integer()} | none.
parse(Text) ->
    case re:run(Text, ?PATTERN, [{capture, lists:seq(1, 10), list}]) of
        {match, [Year, Month, Day, Hour, Minute, Second, Fraction, Sign, Hours, Minutes]} ->
            Date = {number(Year), number(Month), number(Day)},
            Offset = list_to_integer(Sign ++ "1") * (60 * number(Hours) + number(Minutes)),
            Seconds = 60 * (60 * number(Hour) + number(Minute) - Offset) + number(Second),
            on(Date, 1000 * Seconds + number(lists:sublist(Fraction ++ "000", 3)));
        nomatch ->
            none
    end.

on(Date, Ms) ->
    case calendar:valid_date(Date) andalso calendar:date_to_gregorian_days(Date) of
        false -> none;
        Days -> {some, 1000 * (86400 * Days - ?EPOCH_SECONDS) + Ms}
    end.

number(Digits) ->
    list_to_integer([$0 | Digits]).
