%% Turns signals, to the emulator or to its launcher, into stop requests.
-module(hird_signal).
-behaviour(gen_event).

-export([listen/0]).
-export([init/1, handle_event/2, handle_call/2]).

-define(SIGQUIT, 3).
-define(SIGTERM, 15).

-spec listen() -> ok.
listen() ->
    %% A minimal boot has no signal server. A full one has a handler that would stop the node.
    _ = gen_event:start({local, erl_signal_server}),
    ok = gen_event:swap_handler(erl_signal_server, {erl_signal_handler, []}, {?MODULE, []}),
    case os:type() of
        {unix, _} -> os:set_signal(sigterm, handle);
        _ -> ok
    end,
    case init:get_argument(hird_control) of
        {ok, [[Descriptor]]} ->
            Fd = list_to_integer(Descriptor),
            spawn(fun() -> relay(open_port({fd, Fd, Fd}, [in, eof])) end),
            ok;
        error ->
            ok
    end.

%% The launcher writes one byte for each signal: its number.
relay(Pipe) ->
    receive
        {Pipe, {data, Signals}} ->
            _ = [hird_run:request_stop({launcher, Signal}) || Signal <- Signals],
            relay(Pipe);
        {Pipe, eof} ->
            hird_run:request_stop(launcher_died)
    end.

-spec init(term()) -> {ok, none}.
init(_) ->
    {ok, none}.

-spec handle_event(atom(), none) -> {ok, none}.
handle_event(sigterm, State) -> {hird_run:request_stop({emulator, ?SIGTERM}), State};
handle_event(sigquit, _) -> halt(128 + ?SIGQUIT, [{flush, false}]);
handle_event(_, State) -> {ok, State}.

-spec handle_call(term(), none) -> {ok, ok, none}.
handle_call(_, State) ->
    {ok, ok, State}.
