%% Tasks under OTP. A keeper process starts them for one caller, times them, and ends them when
%% the caller cancels or dies. It alone says how each ended, so a result cannot race a timeout.
-module(hird_task_keeper).

-export([start/4, join/0, cancel/0]).

%% How often a timeout that a drain holds back is looked at again.
-define(POLL_MS, 10).

-record(task, {
    number :: hird_trace:id() | undefined,
    tag :: term(),
    timer :: reference(),
    state = running :: running | {ended, hird_task:outcome()} | {killed, Reason :: term()}
}).

%% In the caller

-spec start(hird_trace:id() | undefined, term(), pos_integer(), fun((0) -> hird_task:outcome())) ->
    ok.
start(Number, Tag, Ms, Body) ->
    Caller = self(),
    %% Detached tasks have a keeper of their own, which is never told to cancel.
    Key = if Tag =:= detached -> {?MODULE, detached}; true -> ?MODULE end,
    get(Key) =:= undefined andalso put(Key, spawn_monitor(fun() -> init(Caller) end)),
    element(1, get(Key)) ! {start, Number, Tag, Ms, Body},
    ok.

-spec join() -> {Tag :: term(), hird_task:outcome()}.
join() ->
    {Keeper, Monitor} = get(?MODULE),
    receive
        {Keeper, Number, Tag, Outcome} ->
            hird_trace:event(hird_task:joined(Number, Outcome)),
            {Tag, Outcome};
        {'DOWN', Monitor, process, _, Reason} ->
            erase(?MODULE),
            error(Reason)
    end.

%% Returns once the tasks are gone.
-spec cancel() -> ok.
cancel() ->
    case erase(?MODULE) of
        undefined ->
            ok;
        {Keeper, Monitor} ->
            Keeper ! cancel,
            discard(Keeper, Monitor)
    end.

discard(Keeper, Monitor) ->
    receive
        {Keeper, _, _, _} -> discard(Keeper, Monitor);
        {'DOWN', Monitor, process, _, _} -> ok
    end.

%% In the keeper

init(Caller) ->
    process_flag(trap_exit, true),
    monitor(process, Caller),
    loop(Caller, #{}).

%% With no caller, it only waits for the last of the tasks.
loop(none, Tasks) when map_size(Tasks) =:= 0 ->
    ok;
loop(Caller, Tasks) ->
    receive
        {start, Number, Tag, Ms, Body} ->
            Keeper = self(),
            Pid = spawn_link(fun() -> run(Keeper, Number, Body) end),
            loop(Caller, Tasks#{Pid => #task{number = Number, tag = Tag, timer = time(Pid, Ms)}});
        {ended, Pid, Outcome} ->
            loop(Caller, if_running(Pid, fun(T) -> T#task{state = {ended, Outcome}} end, Tasks));
        {expire, Pid} ->
            loop(Caller, if_running(Pid, fun(Task) -> expire(Pid, Task) end, Tasks));
        {'EXIT', Pid, Reason} ->
            {Task, Others} = maps:take(Pid, Tasks),
            bury(Task, Reason, Caller),
            loop(Caller, Others);
        _CancelOrDown ->
            Kill = fun
                (Pid, #task{state = running} = Task) -> kill(Pid, shutdown, Task);
                (_, Task) -> Task
            end,
            loop(none, maps:map(Kill, Tasks))
    end.

%% A crash takes the actors that the task has spawned with it.
run(Keeper, Number, Body) ->
    hird_trace:adopt(Number),
    Outcome = Body(0),
    Keeper ! {ended, self(), Outcome},
    hird_task:class(Outcome) =:= normal orelse exit(shutdown).

time(Pid, Ms) ->
    erlang:send_after(min(Ms, hird_actor:max_delay_ms()), self(), {expire, Pid}).

if_running(Pid, Change, Tasks) ->
    case Tasks of
        #{Pid := #task{state = running} = Task} -> Tasks#{Pid := Change(Task)};
        #{} -> Tasks
    end.

expire(Pid, Task) ->
    case hird_drain:holds_steps() of
        true -> Task#task{timer = time(Pid, ?POLL_MS)};
        false -> kill(Pid, hird_trace:reason(expired), Task)
    end.

kill(Pid, Reason, Task) ->
    hird_actor:kill(Pid),
    Task#task{state = {killed, Reason}}.

bury(#task{number = Number, tag = Tag, timer = Timer, state = State}, Exit, Caller) ->
    ok = erlang:cancel_timer(Timer, [{async, true}, {info, false}]),
    Reason = case State of {killed, Why} -> Why; _ -> Exit end,
    case State of
        {ended, Outcome} ->
            hird_trace:event_of(Number, [exit, hird_task:class(Outcome)]),
            tell(Caller, {self(), Number, Tag, Outcome});
        _ ->
            Class = hird_trace:class(Reason),
            hird_trace:event_of(Number, [died, Class]),
            case Caller of
                none -> ok;
                %% A call that a stop cut off is no result: its caller ends too.
                _ when Class =:= cut -> exit(Caller, Reason);
                _ -> tell(Caller, {self(), Number, Tag, hird_task:killed(Reason)})
            end
    end.

tell(none, _) -> ok;
tell(_, {_, _, detached, _}) -> ok;
tell(Caller, Message) -> Caller ! Message.
