%% Keeps stdout for audit records: what externs and OTP print goes to stderr, as UTF-8.
-module(hird_console).

-export([take_over/0, say/1, print/1]).

%% Makes the console the node's `user', and the standard I/O of the caller and all that it starts.
-spec take_over() -> ok.
take_over() ->
    _ = request({setopts, [{encoding, unicode}]}),
    User = whereis(user),
    is_pid(User) andalso unregister(user),
    group_leader(hird_server:ensure(user, fun() -> loop(User, list) end), self()),
    _ = logger:add_primary_filter(?MODULE, {fun drop_own_reports/2, none}),
    case logger:get_handler_config(default) of
        {ok, #{module := logger_std_h, config := #{type := standard_io}} = Handler} ->
            ok = logger:remove_handler(default),
            Moved = Handler#{config := #{type => standard_error}},
            logger:add_handler(default, logger_std_h, Moved);
        _ ->
            ok
    end.

%% Prints `hird: Message'. A closed stderr is no reason to stop.
-spec say(unicode:chardata()) -> ok.
say(Message) ->
    print(["hird: ", Message]).

-spec print(unicode:chardata()) -> ok.
print(Line) ->
    _ = request({put_chars, unicode, unicode:characters_to_binary([Line, $\n])}),
    ok.

%% OTP's reports on actors and supervisors give way to ours. A filter runs in the process that logs.
drop_own_reports(#{meta := #{domain := [otp | _]}}, _) ->
    case get(hird_role) of
        {_, _} -> stop;
        _ -> ignore
    end;
drop_own_reports(_, _) ->
    ignore.

%% The I/O server. Mode is how input is returned, `list' or `binary'.
loop(User, Mode) ->
    receive
        {io_request, From, Tag, {setopts, Options}} ->
            From ! {io_reply, Tag, ok},
            loop(User, lists:foldl(fun mode/2, Mode, Options));
        {io_request, From, Tag, getopts} ->
            From ! {io_reply, Tag, [{binary, Mode =:= binary}, {encoding, unicode}]},
            loop(User, Mode);
        {io_request, From, Tag, Request} when
            element(1, Request) =:= get_line;
            element(1, Request) =:= get_chars;
            element(1, Request) =:= get_until
        ->
            hird_stdin:read({io_request, From, Tag, Request}, Mode, User),
            loop(User, Mode);
        {io_request, From, Tag, Request} ->
            From ! {io_reply, Tag, request(Request)},
            loop(User, Mode);
        _ ->
            loop(User, Mode)
    end.

mode(Option, _) when Option =:= binary; Option =:= {binary, true} -> binary;
mode(Option, _) when Option =:= list; Option =:= {binary, false} -> list;
mode(_, Mode) -> Mode.

%% Speaks the I/O protocol itself, to spare a run the loading of `io'.
request(Request) ->
    case whereis(standard_error) of
        undefined ->
            ok;
        Stderr ->
            Monitor = monitor(process, Stderr),
            Stderr ! {io_request, self(), Monitor, Request},
            receive
                {io_reply, Monitor, Reply} -> demonitor(Monitor, [flush]), Reply;
                {'DOWN', Monitor, process, _, _} -> ok
            end
    end.
