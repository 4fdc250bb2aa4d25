%% The conductor's processes: starting them, their gates and mailboxes, and what they tell it.
-module(hird_processes).

-export([find/2, gate/2, store/2, update/3, recheck/2, recheck_all/1, recheck_all/2]).
-export([start_main/2, start/4, grant/3, flush/1, arrive/3, hear/3]).
-export([number/2, post/4, settle/4]).
-export_type([gate/0, answer/0, letter/0]).

-include("hird_conductor.hrl").

-type gate() ::
    running
    | hird_gate:gate()
    | {starting, hird_trace:id()}
    | {asking, Target :: hird_trace:id() | none, Request :: pos_integer(), Timeout :: integer()}.
-type answer() ::
    {started, hird_trace:id(), pid()} | {replied, hird_trace:id(), letter()} | {failed, term()}.
%% A message, and whether its sender was in a farewell.
-type letter() :: {term(), boolean()}.

-spec find(term(), #conductor{}) -> #process{} | none.
find(Id, #conductor{processes = Processes}) ->
    maps:get(Id, Processes, none).

-spec gate(term(), #conductor{}) -> gate() | gone.
gate(Id, C) ->
    case find(Id, C) of
        #process{gate = Gate} -> Gate;
        none -> gone
    end.

-spec store(#process{}, #conductor{}) -> #conductor{}.
store(#process{id = Id} = Process, #conductor{processes = Processes} = C) ->
    C#conductor{processes = Processes#{Id := Process}}.

%% Does nothing if the process is gone.
-spec update(term(), fun((#process{}) -> #process{}), #conductor{}) -> #conductor{}.
update(Id, Change, C) ->
    case find(Id, C) of
        none -> C;
        Process -> store(Change(Process), C)
    end.

%% Notes that the process may be able to move. The trace needs no such hint.
-spec recheck(hird_trace:id(), #conductor{}) -> #conductor{}.
recheck(_, #conductor{mode = by_trace} = C) -> C;
recheck(Id, #conductor{agenda = Agenda} = C) -> C#conductor{agenda = queue:in(Id, Agenda)}.

-spec recheck_all(#conductor{}) -> #conductor{}.
recheck_all(#conductor{processes = Processes} = C) ->
    lists:foldl(fun recheck/2, C, lists:sort(maps:keys(Processes))).

%% The list has the newest first.
-spec recheck_all([hird_trace:id()], #conductor{}) -> #conductor{}.
recheck_all(Waiting, C) ->
    lists:foldr(fun recheck/2, C, Waiting).

%% Starting

-spec start_main(fun(() -> term()), #conductor{}) -> #conductor{}.
start_main(Body, C) ->
    flush(add(#process{id = 0, pid = launch(0, fun(_) -> Body() end), role = main}, 0, C)).

%% Starts the process that Parent is waiting to start, as number Id, after that many Retries.
-spec start(#process{}, hird_trace:id(), non_neg_integer(), #conductor{}) -> #conductor{}.
start(#process{id = Starter, links = Links} = Parent, Id, Retries, C) ->
    {start, _, _, Role, Body} = Parent#process.gate,
    Child = #process{
        id = Id, pid = launch(Id, Body), role = Role, parent = Starter, starter = Starter,
        links = #{Starter => []}, farewell = Parent#process.farewell
    },
    Waiting = Parent#process{gate = {starting, Id}, answer = none, links = Links#{Id => []}},
    name(Child, add(Child, Retries, store(Waiting, C))).

launch(Id, Body) ->
    Conductor = self(),
    {Pid, _} = spawn_monitor(fun() -> Body(hird_gate:enter(Conductor, Id)) end),
    Pid.

add(#process{id = Id, pid = Pid} = Process, Retries, #conductor{processes = Processes} = C) ->
    Added = C#conductor{
        processes = Processes#{Id => Process},
        numbers = (C#conductor.numbers)#{Pid => Id},
        last = max(Id, C#conductor.last)
    },
    grant(Process, Retries, Added).

name(#process{id = Id, pid = Pid, role = {supervisor, Sup}}, #conductor{supervisors = Named} = C) ->
    %% The name may be free already, and its holder may have just ended.
    try unregister(Sup) catch error:badarg -> true end,
    register(Sup, Pid),
    C#conductor{supervisors = Named#{Sup => Id}};
name(_, C) ->
    C.

%% Gates

%% Lets the process go on, at the next `flush'.
-spec grant(#process{}, term(), #conductor{}) -> #conductor{}.
grant(#process{id = Id, pid = Pid} = Process, Answer, #conductor{granted = Granted} = C) ->
    Running = Process#process{
        gate = running, answer = none, due = none, outbox = [], since = hird_timers:since(C)
    },
    Counted = C#conductor{
        running = C#conductor.running + 1,
        callers = maps:remove(Id, C#conductor.callers),
        granted = [{Pid, Answer} | Granted]
    },
    case Process#process.due of
        none -> store(Running, Counted);
        _ -> hird_timers:cancel(Id, store(Running, Counted))
    end.

-spec flush(#conductor{}) -> #conductor{}.
flush(#conductor{granted = Granted} = C) ->
    _ = [hird_gate:open(Pid, Answer) || {Pid, Answer} <- Granted],
    C#conductor{granted = []}.

-spec arrive(#process{}, hird_gate:gate(), #conductor{}) -> #conductor{}.
arrive(#process{id = Id} = Process, Gate, #conductor{running = Running} = C) ->
    Stopped = store(Process#process{gate = Gate}, C#conductor{running = Running - 1}),
    hird_exits:remove_if_done(Id, arrived(Gate, find(Id, Stopped), Stopped)).

arrived(take, #process{id = Id} = Process, C) ->
    recheck(Id, idle(Process, C));
%% Those who asked for a child come before its next restart, or they might never be answered.
arrived({watch, _}, #process{id = Id} = Process, C) ->
    Idle = idle(Process#process{inquirers = []}, C),
    recheck(Id, recheck_all(Process#process.inquirers, Idle));
arrived({call, _}, #process{id = Id}, #conductor{callers = Callers} = C) ->
    recheck(Id, C#conductor{callers = Callers#{Id => erlang:unique_integer([monotonic])}});
arrived({look, alone}, Process, #conductor{blocks = Blocks} = C) ->
    flush(grant(Process, hird_blocks:open_now(Blocks), C));
arrived({request, To, Message, Request, Timeout}, #process{id = Id} = Process, C) ->
    Target = number(To, C),
    Asking = Process#process{gate = {asking, Target, Request, Timeout}},
    Waiting = recheck(Id, store(Asking, C)),
    case find(Target, Waiting) of
        _ when Target =:= Id ->
            settle(Id, Request, {failed, calling_self}, Waiting);
        #process{askers = Askers, life = Life} = Asked when
            Life =:= alive; element(1, Life) =:= doomed
        ->
            Known = store(Asked#process{askers = Askers#{Id => Request}}, Waiting),
            send(Asking, Target, Message, Known);
        _ ->
            settle(Id, Request, {failed, noproc}, Waiting)
    end;
arrived({quit, Reason}, #process{id = Id}, C) ->
    hird_exits:doom(Id, {exited, Reason}, C);
arrived(_, #process{id = Id}, C) ->
    recheck(Id, C).

%% A process that is idle for the first time has finished starting.
idle(#process{id = Id, pid = Pid, starter = Starter} = Process, C) ->
    Started = store(Process#process{starter = none}, C),
    case find(Starter, Started) of
        #process{gate = {starting, Id}} = Waiting ->
            recheck(Starter, store(Waiting#process{answer = {started, Id, Pid}}, Started));
        _ ->
            Started
    end.

%% What a process says without waiting.
-spec hear(#process{}, hird_gate:news(), #conductor{}) -> #conductor{}.
hear(#process{id = Id} = Process, {send, To, Message}, C) ->
    hird_exits:remove_if_done(Id, send(Process, number(To, C), Message, C));
hear(#process{id = Id, farewell = Farewell} = Process, {reply, Asker, Request, Value}, C) ->
    Settled = settle(Asker, Request, {replied, Id, {Value, Farewell}}, sent(Process, none, C)),
    hird_exits:remove_if_done(Id, Settled);
hear(#process{id = Id}, {outside, Message}, C) ->
    post(Id, [outside], {Message, false}, C);
hear(#process{id = Id}, {retry, Child}, C) ->
    post(Id, [retry, Child], {[retry, Child], false}, C);
hear(#process{id = Id}, {shut_down, Child}, C) ->
    hird_exits:doom(Child, {exited, shutdown}, hird_exits:unlink(Id, Child, C));
hear(_, {open, Block, Arms}, #conductor{blocks = Blocks} = C) ->
    C#conductor{blocks = hird_blocks:open(Block, Arms, Blocks)};
hear(_, {close, Block}, #conductor{blocks = Blocks} = C) ->
    C#conductor{blocks = hird_blocks:close(Block, Blocks)};
hear(Process, {unused, Left}, C) ->
    hird_events:end_lease(Process, Left, C);
hear(#process{pid = Pid}, pace, C) ->
    hird_gate:open(Pid, ok),
    C.

%% Messages

%% Erlang code knows an actor by its pid.
-spec number(hird_actor:address(), #conductor{}) -> hird_trace:id() | none.
number({'$pid', Id, _}, _) -> Id;
number(Pid, #conductor{numbers = Numbers}) -> maps:get(Pid, Numbers, none).

send(#process{id = Id, farewell = Farewell} = Sender, Target, Message, C) ->
    post(Target, [Id], {Message, Farewell}, sent(Sender, Target, C)).

sent(#process{sent = Sent, outbox = Outbox} = Sender, Target, #conductor{mode = Mode} = C) ->
    Kept = if Mode =:= by_trace -> [Target | Outbox]; true -> [] end,
    store(Sender#process{sent = Sent + 1, outbox = Kept}, C).

%% Source is what follows `take' in the trace.
-spec post(hird_trace:id() | none, hird_trace:event(), letter(), #conductor{}) -> #conductor{}.
post(To, Source, Letter, C) ->
    case find(To, C) of
        #process{mail = Mail, gate = Gate} = Process ->
            Rank = erlang:unique_integer([monotonic]),
            Posted = store(Process#process{mail = hird_queue:add(Source, Rank, Letter, Mail)}, C),
            case Gate =/= running andalso hird_queue:is_empty(Mail) of
                true -> recheck(To, Posted);
                false -> Posted
            end;
        none ->
            C
    end.

%% The first reply stands, even if it comes from a process that is already buried.
-spec settle(hird_trace:id(), pos_integer(), answer(), #conductor{}) -> #conductor{}.
settle(Asker, Request, Answer, C) ->
    case find(Asker, C) of
        #process{answer = {replied, _, _}} ->
            C;
        #process{gate = {asking, _, Request, _}} = Process ->
            recheck(Asker, store(Process#process{answer = Answer}, C));
        _ ->
            C
    end.
