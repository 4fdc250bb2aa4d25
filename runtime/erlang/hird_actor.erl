%% Actors: starting them, every message to them, and the body of their `gen_server' callbacks.
-module(hird_actor).

-export([spawn/3, send/2, request/4, reply/2, clock/0, schedule/5]).
-export([start_link/3, starting_under/0]).
-export([init/2, handle_call/4, handle_cast/3, handle_info/3]).
-export_type([parent/0]).

-compile({no_auto_import, [spawn/3]}).

%% The longest wait that `receive' takes: 49 days.
-define(MAX_TIMEOUT_MS, 16#FFFFFFFF).
%% The emulator refuses timers a few centuries ahead. One beyond a century is simply not set.
-define(MAX_DELAY_MS, (100 * 365 * 24 * 3600 * 1000)).

-type parent() :: main | actor | {supervisor, module(), ChildId :: atom()}.

-spec spawn(module(), [term()], hird_error:at()) -> pid().
spawn(Actor, Args, At) ->
    Parent =
        case get(hird_role) of
            main -> discard_exits(), main;
            _ -> actor
        end,
    case start_link(Actor, Args, Parent) of
        {ok, Pid} -> Pid;
        {error, Reason} -> hird_error:crash({spawn_failed, Actor, Reason}, At)
    end.

%% `main' survives its actors by trapping exits. Left in its mailbox, they would slow every spawn.
discard_exits() ->
    receive
        {'EXIT', Pid, _} when is_pid(Pid) -> discard_exits()
    after 0 -> ok
    end.

-spec start_link(module(), [term()], parent()) -> {ok, pid()} | {error, term()}.
start_link(Actor, Args, Parent) ->
    gen_server:start_link(Actor, {Args, Parent}, []).

-spec send(pid(), term()) -> ok.
send(Pid, Message) ->
    gen_server:cast(Pid, Message).

-spec request(pid(), atom(), integer(), hird_error:at()) -> term().
request(_, Tag, Timeout, At) when Timeout < 0 ->
    hird_error:crash({request_failed, Tag, {negative_timeout, Timeout}}, At);
request(Pid, Tag, Timeout, At) ->
    try
        gen_server:call(Pid, Tag, min(Timeout, ?MAX_TIMEOUT_MS))
    catch
        exit:{timeout, {gen_server, call, _}} ->
            hird_error:crash({request_failed, Tag, {timeout, Timeout}}, At);
        exit:{Reason, {gen_server, call, _}} ->
            hird_error:crash({request_failed, Tag, Reason}, At)
    end.

-spec reply(gen_server:from(), term()) -> ok.
reply(ReplyTo, Value) ->
    gen_server:reply(ReplyTo, Value).

-spec clock() -> hird_clock.
clock() ->
    hird_clock.

-spec schedule(hird_clock, pid(), term(), integer(), hird_error:at()) -> ok.
schedule(_Clock, _, _, Delay, At) when Delay < 0 ->
    hird_error:crash({negative_delay, Delay}, At);
schedule(_Clock, _, _, Delay, _) when Delay > ?MAX_DELAY_MS ->
    ok;
schedule(_Clock, Pid, Message, Delay, _) ->
    _ = erlang:send_after(Delay, Pid, {hird_timer, Message}),
    ok.

%% While the calling process runs an actor's `init', who is waiting for it.
-spec starting_under() -> parent() | undefined.
starting_under() ->
    get(hird_starting_under).

%% Callbacks

-spec init(module(), {[term()], parent()}) -> {ok, term()} | {stop, term()}.
init(Actor, {Args, Parent}) ->
    put(hird_role, {actor, Actor}),
    put(hird_starting_under, Parent),
    hird_run:actor_started(Actor, Parent),
    try
        {ok, Actor:start(Args)}
    catch
        Class:Reason:Stack -> {stop, crashed(init, Class, Reason, Stack)}
    after
        erase(hird_starting_under)
    end.

handle_call(Actor, Tag, From, State) ->
    take(Actor, {Tag, From}, State).

handle_cast(Actor, Message, State) ->
    take(Actor, Message, State).

%% Anything else is a second reply, or was left behind by an extern.
handle_info(Actor, {hird_timer, Message}, State) -> take(Actor, Message, State);
handle_info(_, _, State) -> {noreply, State}.

%% Every message is handled here. Nothing thrown may escape: `gen_server' takes it for a result.
take(Actor, Message, State) ->
    try Actor:handle(Message, State) of
        {continue, Next} -> {noreply, Next};
        stop -> {stop, normal, State}
    catch
        Class:Reason:Stack ->
            {stop, crashed({handling, tag(Message)}, Class, Reason, Stack), State}
    end.

tag(Message) when tuple_size(Message) > 0 -> element(1, Message);
tag(Message) -> Message.

crashed(Doing, Class, Reason, Stack) ->
    Crash = hird_error:uncaught(Class, Reason, Stack),
    hird_run:actor_crashed(Doing, Crash),
    Crash.
