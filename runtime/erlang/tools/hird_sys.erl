%% The handlers of last resort for the tools of Std.Sys.
-module(hird_sys).

-export([serve/3, text/1]).

-define(LONGEST_TIMEOUT_MS, 16#FFFFFFFF).

-spec serve(atom(), term(), hird_error:at()) -> term().
serve(print, #{text := Text}, _) ->
    hird_console:print(Text);
serve(read_line, ok, _) ->
    case io:get_line("") of
        eof -> none;
        {error, _} -> none;
        Line -> {some, chomp(unicode:characters_to_binary(Line))}
    end;
serve(sleep, #{ms := Ms}, _) ->
    Ms > 0 andalso not hird_gate:conducted() andalso sleep_traced(Ms),
    ok;
serve(now, ok, _) ->
    os:system_time(millisecond);
serve(random, #{below := Bound}, _) when Bound >= 1 ->
    rand:uniform(Bound) - 1;
serve(random, #{below := Bound}, At) ->
    Given = integer_to_binary(Bound),
    hird_error:crash(<<"`Random` needs a `below` of at least 1, not ", Given/binary>>, At);
serve(args, ok, _) ->
    [text(Argument) || Argument <- init:get_plain_arguments()];
serve(env, #{name := Name}, _) ->
    case Name =/= <<>> andalso binary:match(Name, [<<"=">>, <<0>>]) =:= nomatch of
        true -> variable(Name);
        false -> none
    end.

chomp(Line) ->
    hd(binary:split(Line, [<<"\r\n">>, <<"\n">>])).

%% The conductor does its own waiting.
sleep_traced(Ms) ->
    hird_trace:event([sleeps, hird_trace:deadline(Ms)]),
    hird_drain:sleeping(Ms, fun() -> sleep(Ms) end).

sleep(Ms) when Ms =< 0 ->
    ok;
sleep(Ms) ->
    receive after min(Ms, ?LONGEST_TIMEOUT_MS) -> sleep(Ms - ?LONGEST_TIMEOUT_MS) end.

%% The launcher saves what starting Erlang may change: `=' and the value, or `-' if it is unset.
variable(Name) ->
    Copy = "HIRD_SAVED_" ++ binary_to_list(binary:encode_hex(Name)),
    case {os:getenv(Copy), os:getenv(native(Name))} of
        {[$= | Saved], _} -> {some, text(Saved)};
        {"-", _} -> none;
        {_, false} -> none;
        {_, Value} -> {some, text(Value)}
    end.

native(Text) ->
    case file:native_name_encoding() of
        utf8 -> unicode:characters_to_list(Text);
        latin1 -> binary_to_list(Text)
    end.

%% What the system gave, as UTF-8. Bytes that are not UTF-8 are read as Latin-1.
%% `init' gives a tuple for such an argument, and `file' a binary for such a name.
-spec text(string() | binary() | {atom(), string(), iodata()}) -> binary().
text(Bytes) when is_binary(Bytes) ->
    from_bytes(Bytes);
text({_ErrorOrIncomplete, Decoded, Rest}) ->
    from_bytes(<<(unicode:characters_to_binary(Decoded))/binary, (iolist_to_binary(Rest))/binary>>);
text(Characters) ->
    case file:native_name_encoding() of
        utf8 -> unicode:characters_to_binary(Characters);
        latin1 -> from_bytes(list_to_binary(Characters))
    end.

from_bytes(Bytes) ->
    case unicode:characters_to_binary(Bytes) of
        Text when is_binary(Text) -> Text;
        _ -> unicode:characters_to_binary(Bytes, latin1)
    end.
