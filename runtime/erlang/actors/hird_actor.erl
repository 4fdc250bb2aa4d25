%% Actors: starting them, every message to them, and the body of their `gen_server' callbacks.
-module(hird_actor).

-export([spawn/3, send/2, request/4, reply/2, clock/0, schedule/5]).
-export([start_link/3, starting_under/0, run_init/3, run_handler/3, reason/1, request_event/1]).
-export([init/2, handle_call/4, handle_cast/3, handle_info/3]).
-export_type([parent/0, fate/0]).

-compile({no_auto_import, [spawn/3]}).

%% The longest wait that `receive' takes: 49 days.
-define(MAX_TIMEOUT_MS, 16#FFFFFFFF).
%% The emulator refuses timers a few centuries ahead. One beyond a century is simply not set.
-define(MAX_DELAY_MS, (100 * 365 * 24 * 3600 * 1000)).

-type parent() :: main | actor | {supervisor, module(), ChildId :: atom()}.
-type fate() :: stop | {crashed, init | {handling, term()}, {term(), list()}} | {exited, term()}.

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
    case hird_gate:conducted() of
        true -> hird_understudy:start_actor(Actor, Args, Parent);
        false -> start_server(Actor, Args, Parent)
    end.

start_server(Actor, Args, Parent) ->
    Id =
        case Parent of
            {supervisor, _, Child} -> hird_trace:starting(start, Child);
            _ -> hird_trace:starting(spawn, Actor)
        end,
    Started = gen_server:start_link(Actor, {Args, Parent, Id}, []),
    case {Started, Parent} of
        {{ok, Pid}, {supervisor, _, _}} -> hird_supervisor:child_started(Pid, Id);
        _ -> ok
    end,
    hird_trace:started(Started).

-spec send(pid(), term()) -> ok.
send(Pid, Message) ->
    case hird_gate:conducted() of
        true -> hird_gate:tell({send, Pid, Message});
        false -> gen_server:cast(Pid, hird_trace:signed(Message))
    end.

-spec request(pid(), atom(), integer(), hird_error:at()) -> term().
request(_, Tag, Timeout, At) when Timeout < 0 ->
    hird_error:crash({request_failed, Tag, {negative_timeout, Timeout}}, At);
request(Pid, Tag, Timeout, At) ->
    Answer =
        case hird_gate:conducted() of
            true -> hird_gate:pass({request, Pid, Tag, Timeout});
            false -> call(Pid, Tag, Timeout)
        end,
    case Answer of
        {ok, Reply} -> Reply;
        {failed, timeout} -> hird_error:crash({request_failed, Tag, {timeout, Timeout}}, At);
        {failed, Reason} -> hird_error:crash({request_failed, Tag, Reason}, At)
    end.

call(Pid, Tag, Timeout) ->
    Answer =
        try
            {ok, gen_server:call(Pid, hird_trace:signed(Tag), min(Timeout, ?MAX_TIMEOUT_MS))}
        catch
            exit:{Reason, {gen_server, call, _}} -> {failed, Reason}
        end,
    hird_trace:event(request_event(Answer)),
    Answer.

-spec request_event({ok | failed, term()}) -> hird_trace:event().
request_event({ok, _}) ->
    [replied];
request_event({failed, Why}) when Why =:= timeout; Why =:= noproc; Why =:= calling_self ->
    [unanswered, Why];
request_event({failed, Reason}) ->
    [unanswered, hird_trace:class(Reason)].

-spec reply(term(), term()) -> ok.
reply({'$hird', Asker, Ref}, Value) ->
    hird_gate:tell({reply, Asker, Ref, Value});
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
    Serial = hird_trace:serial(),
    case hird_gate:conducted() of
        true ->
            hird_gate:pass({schedule, Serial, Pid, Message, Delay});
        false ->
            hird_trace:event([timer, os:system_time(millisecond) + Delay + 1]),
            Source = case hird_trace:id() of undefined -> [outside]; Id -> [Id, Serial] end,
            _ = erlang:send_after(Delay, Pid, {'$hird', Source, Message}),
            ok
    end.

%% While the calling process runs an actor's `init', who is waiting for it.
-spec starting_under() -> parent() | undefined.
starting_under() ->
    get(hird_starting_under).

%% The actor's own code. Nothing thrown may escape: `gen_server' would take it for a result.

-spec run_init(module(), [term()], parent()) -> {continue, term()} | fate().
run_init(Actor, Args, Parent) ->
    put(hird_role, {actor, Actor}),
    put(hird_starting_under, Parent),
    try
        {continue, Actor:start(Args)}
    catch
        Class:Reason:Stack -> {crashed, init, hird_error:uncaught(Class, Reason, Stack)}
    after
        erase(hird_starting_under)
    end.

-spec run_handler(module(), term(), term()) -> {continue, term()} | fate().
run_handler(Actor, Message, State) ->
    try
        Actor:handle(Message, State)
    catch
        Class:Reason:Stack ->
            {crashed, {handling, tag(Message)}, hird_error:uncaught(Class, Reason, Stack)}
    end.

tag(Message) when tuple_size(Message) > 0 -> element(1, Message);
tag(Message) -> Message.

-spec reason(fate()) -> term().
reason(stop) -> normal;
reason({crashed, _, Crash}) -> Crash;
reason({exited, Reason}) -> Reason.

%% Callbacks

-spec init(module(), {[term()], parent(), hird_trace:id() | undefined}) -> {ok | stop, term()}.
init(Actor, {Args, Parent, Id}) ->
    hird_trace:adopt(Id),
    hird_run:actor_started(Actor, Parent),
    case run_init(Actor, Args, Parent) of
        {continue, State} -> {ok, State};
        Fate -> {stop, leave(Fate)}
    end.

handle_call(Actor, {'$hird', Source, Tag}, From, State) -> take(Actor, Source, {Tag, From}, State);
handle_call(Actor, Tag, From, State) -> take(Actor, [outside], {Tag, From}, State).

handle_cast(Actor, {'$hird', Source, Message}, State) -> take(Actor, Source, Message, State);
handle_cast(Actor, Message, State) -> take(Actor, [outside], Message, State).

%% Anything but a timer is a second reply, or was left behind by an extern.
handle_info(Actor, {'$hird', Source, Message}, State) -> take(Actor, Source, Message, State);
handle_info(_, _, State) -> {noreply, State}.

take(Actor, Source, Message, State) ->
    hird_trace:event([take | Source]),
    case run_handler(Actor, Message, State) of
        {continue, Next} -> {noreply, Next};
        Fate -> {stop, leave(Fate), State}
    end.

leave(Fate) ->
    hird_trace:event([exit, hird_trace:class(reason(Fate))]),
    Fate =/= stop andalso hird_run:actor_crashed(Fate),
    reason(Fate).
