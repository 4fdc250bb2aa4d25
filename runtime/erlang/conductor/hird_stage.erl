%% The conductor's model of the program: its processes, their mailboxes and links, and the timers.
%% With `hird_fate' it makes the moves; `hird_follow' and `hird_improvise' choose them.
%%
%% The stage is a map that `hird_conductor' describes. A process's `gate' is `running', or what it
%% is waiting at.
-module(hird_stage).

-export([new/0, process/2, gate/2, set/3, cast/4, arrive/3, grant/3, hear/3, emit/2, recheck/2]).
-export([start/3, take/3, post/4, set_timer/3, add_timer/4, drop_timer/2, show/3]).
-export([settle/4, lend/3, now/1]).

-define(MAX_LEASE, 256).

-spec new() -> map().
new() ->
    #{processes => #{}, numbers => #{}, running => 0, last => 0, supervisors => #{},
      %% Who may be able to move, oldest first, and who waits to call a tool, newest first.
      agenda => queue:new(), callers => [],
      timers => hird_queue:new(), now => 0,
      %% The arms of `install' blocks by `{Process, Serial}', and the open ones, newest first.
      blocks => #{}, open => [],
      %% The trace may name a supervised child after its death.
      children => #{},
      lease => none, lease_size => 1}.

process(Id, #{processes := Processes}) ->
    maps:get(Id, Processes, none).

gate(Id, Stage) ->
    case process(Id, Stage) of
        #{gate := Gate} -> Gate;
        none -> gone
    end.

set(Id, Fields, #{processes := Processes} = Stage) ->
    case Processes of
        #{Id := Process} -> Stage#{processes := Processes#{Id := maps:merge(Process, Fields)}};
        #{} -> Stage
    end.

now(#{mode := live}) -> os:system_time(millisecond);
now(#{now := Now}) -> Now.

%% Adds an event to the trace being written. A resumed run writes nothing until it is live.
emit(_, #{kind := resume, mode := follow} = Stage) ->
    Stage;
emit([Id, calls, More], #{mode := free, unwritten := [[Id, calls, Calls] | Earlier]} = Stage) ->
    Stage#{unwritten := [[Id, calls, Calls + More] | Earlier]};
emit(Event, #{kind := resume, mode := free, unwritten := Earlier} = Stage) ->
    Stage#{unwritten := [Event | Earlier]};
emit(Event, Stage) ->
    hird_audit:trace(Event),
    Stage.

recheck(_, #{mode := follow} = Stage) -> Stage;
recheck(Id, #{agenda := Agenda} = Stage) -> Stage#{agenda := queue:in(Id, Agenda)}.

%% Processes

cast(Id, Fields, Body, #{processes := Processes, numbers := Numbers} = Stage) ->
    Conductor = self(),
    {Pid, _} = spawn_monitor(fun() -> hird_gate:enter(Conductor, Id), Body() end),
    Blank = #{pid => Pid, gate => running, mail => hird_queue:new(), links => #{}, askers => #{},
              starter => none, answer => none, fate => none, restarts => []},
    Stage#{processes := Processes#{Id => maps:merge(Blank, Fields)},
           numbers := Numbers#{Pid => Id},
           running := map_get(running, Stage) + 1,
           last := max(Id, map_get(last, Stage))}.

%% Starts the process that Parent is waiting to start, as number Id.
start(Parent, Id, Stage) ->
    #{gate := {start, How, Name, Role, Body}, links := Links} = process(Parent, Stage),
    Fields = #{role => Role, parent => Parent, starter => Parent, links => #{Parent => []}},
    Cast = cast(Id, Fields, Body, emit([Parent, How, Id, Name], Stage)),
    Waiting = #{gate => {starting, Id}, answer => none, links => Links#{Id => []}},
    name(How, Name, Id, set(Parent, Waiting, Cast)).

name(supervise, Sup, Id, #{supervisors := Supervisors} = Stage) ->
    %% The name may be free already, and either process may have just ended.
    try unregister(Sup) catch error:badarg -> true end,
    try register(Sup, map_get(pid, process(Id, Stage))) catch error:_ -> true end,
    Stage#{supervisors := Supervisors#{Sup => Id}};
name(start, _, Id, #{mode := follow, children := Children} = Stage) ->
    Stage#{children := Children#{Id => map_get(pid, process(Id, Stage))}};
name(_, _, _, Stage) ->
    Stage.

grant(Id, Answer, #{running := Running, callers := Callers} = Stage) ->
    map_get(pid, process(Id, Stage)) ! {hird_gate, Answer},
    Moved = Stage#{running := Running + 1, callers := lists:delete(Id, Callers)},
    set(Id, #{gate => running, answer => none}, Moved).

arrive(Id, Gate, #{running := Running} = Stage) ->
    Process = process(Id, Stage),
    Counted = set(Id, #{gate => Gate}, Stage#{running := Running - 1}),
    Stopped = ready(Id, Gate, Process, Counted),
    case Process of
        #{fate := buried} -> hird_fate:remove(Id, Stopped);
        #{} -> recheck(Id, arrived(Id, Gate, Stopped))
    end.

%% A process that is idle for the first time has finished starting.
ready(Id, Gate, #{starter := Starter, pid := Pid}, Stage) when
    Starter =/= none, (Gate =:= take orelse element(1, Gate) =:= watch)
->
    Started = set(Id, #{starter => none}, Stage),
    case gate(Starter, Stage) of
        {starting, Id} -> recheck(Starter, set(Starter, #{answer => {ok, Id, Pid}}, Started));
        _ -> Started
    end;
ready(_, _, _, Stage) ->
    Stage.

arrived(Id, {call, _}, #{callers := Callers} = Stage) ->
    Stage#{callers := [Id | Callers]};
arrived(Id, {look, alone}, #{open := Open} = Stage) ->
    grant(Id, view(Open, Stage), Stage);
arrived(Id, {request, To, Tag, Timeout}, #{numbers := Numbers} = Stage) ->
    Target = maps:get(To, Numbers, none),
    case process(Target, Stage) of
        _ when Target =:= Id ->
            set(Id, #{answer => {failed, calling_self}}, Stage);
        #{askers := Askers, fate := Fate} when Fate =/= buried ->
            Ref = make_ref(),
            Asked = set(Target, #{askers => Askers#{Id => Ref}}, Stage),
            Posted = post(Target, [Id], {Tag, {'$hird', Id, Ref}}, Asked),
            Timed = add_timer({timeout, Id}, Timeout, Timeout, Posted),
            set(Id, #{gate => {asking, Target, Ref}}, Timed);
        _ ->
            set(Id, #{answer => {failed, noproc}}, Stage)
    end;
arrived(Id, {quit, Reason}, Stage) ->
    hird_fate:bury(Id, set(Id, #{fate => {exited, Reason}}, Stage));
arrived(_, _, Stage) ->
    Stage.

%% What a process says without waiting.
hear(Id, {send, To, Message}, #{numbers := Numbers} = Stage) ->
    post(maps:get(To, Numbers, none), [Id], Message, Stage);
hear(Id, {outside, Message}, Stage) ->
    post(Id, [outside], Message, Stage);
hear(_, {reply, Asker, Ref, Value}, Stage) ->
    settle(Asker, Ref, {ok, Value}, Stage);
hear(Id, {retry, Child}, Stage) ->
    post(Id, [retry, Child], [retry, Child], Stage);
hear(Id, {shut_down, Child}, Stage) ->
    hird_fate:doom(Child, {exited, shutdown}, hird_fate:unlink(Id, Child, Stage));
hear(_, {open, Block, Arms}, #{blocks := Blocks, open := Open} = Stage) ->
    Stage#{blocks := Blocks#{Block => Arms}, open := [Block | Open]};
hear(_, {close, Block}, #{mode := follow, last := Last, open := Open} = Stage) when Last > 0 ->
    %% Another process may yet turn out to have seen it.
    Stage#{open := lists:delete(Block, Open)};
hear(_, {close, Block}, #{blocks := Blocks, open := Open} = Stage) ->
    Stage#{blocks := maps:remove(Block, Blocks), open := lists:delete(Block, Open)};
hear(Id, {unused, Left}, #{lease := Lent, cursor := Cursor, kind := Kind} = Stage) ->
    Used = Lent - Left,
    Moved = Stage#{lease := none, lease_size := min(?MAX_LEASE, 2 * Used),
                   cursor := hird_cursor:advance(Used, Cursor),
                   used := map_get(used, Stage) + Used},
    case Kind of
        resume -> emit([Id, calls, Used], Moved);
        replay -> Moved
    end.

settle(Asker, Ref, Answer, Stage) ->
    case process(Asker, Stage) of
        %% The first reply stands, even if it comes from a process that is already buried.
        #{gate := {asking, _, Ref}, answer := Earlier} when element(1, Earlier) =:= ok ->
            Stage;
        #{gate := {asking, _, Ref}} ->
            recheck(Asker, set(Asker, #{answer => Answer}, Stage));
        _ ->
            Stage
    end.

%% Lends a process up to Most records, of which its waiting call matches the first.
lend(Id, Most, #{cursor := Cursor, lease_size := Size, kind := Kind} = Stage) ->
    {Records, Read} = hird_cursor:peek(min(Most, Size), Cursor),
    Began = case Stage of #{began := none, now := Now} -> Now; #{began := Then} -> Then end,
    Lent = grant(Id, {lease, {Records, Kind =:= replay}}, Stage),
    %% The next batch is read while the process matches this one.
    {_, Ahead} = hird_cursor:peek(2 * length(Records), Read),
    Lent#{cursor := Ahead, lease := length(Records), began := Began}.

show(Id, Blocks, Stage) ->
    Words = lists:append([[Owner, Serial] || {Owner, Serial} <- Blocks]),
    grant(Id, view(Blocks, Stage), emit([Id, sees | Words], Stage)).

view(Open, #{blocks := Blocks}) ->
    [{Block, map_get(Block, Blocks)} || Block <- Open].

%% Messages and timers. A source is `[Sender]', or `[Scheduler, Serial]' for a timer.

post(To, Source, Message, Stage) ->
    case process(To, Stage) of
        #{mail := Mail, gate := Gate} ->
            Rank = erlang:unique_integer([monotonic]),
            Posted = set(To, #{mail => hird_queue:add(Source, Rank, Message, Mail)}, Stage),
            case Gate =:= running orelse hird_queue:first(Mail) =/= none of
                true -> Posted;
                false -> recheck(To, Posted)
            end;
        none ->
            Stage
    end.

take(Id, Source, Stage) ->
    case hird_queue:take(Source, map_get(mail, process(Id, Stage))) of
        {_, Message, Rest} ->
            grant(Id, Message, set(Id, #{mail => Rest}, emit([Id, take | Source], Stage)));
        none ->
            none
    end.

%% Sets the timer that Id is waiting to set. Due is its deadline on the real clock.
set_timer(Id, Due, Stage) ->
    {schedule, Serial, To, Message, Delay} = gate(Id, Stage),
    Set = add_timer([Id, Serial], Delay, {Due, To, Message}, Stage),
    grant(Id, ok, emit([Id, timer, Due], Set)).

add_timer(Key, Delay, Value, #{timers := Timers} = Stage) ->
    Rank = {now(Stage) + Delay, erlang:unique_integer([monotonic])},
    Stage#{timers := hird_queue:add(Key, Rank, Value, Timers)}.

drop_timer(Key, #{timers := Timers} = Stage) ->
    case hird_queue:take(Key, Timers) of
        {_, _, Rest} -> Stage#{timers := Rest};
        none -> Stage
    end.
