%% Who waits for whom in a test.
-module(hird_sim_waits).

-export([cycle/3, chain/3]).
-export_type([hands/0, wait/0]).

-import(hird_processes, [find/2]).

-include("../conductor/hird_conductor.hrl").

%% The source of the message that each actor took last.
-type hands() :: #{hird_trace:id() => hird_trace:event()}.
%% A request that is `kept' has been handled, so anyone may hold its `ReplyTo'.
-type wait() :: {hird_trace:id(), answer | kept | start | child | task, hird_trace:id()}.

%% The waits that lead from a process back to it. A task's timeout breaks a cycle with a value,
%% so one that goes through a task is no deadlock.
-spec cycle(hird_trace:id(), hands(), #conductor{}) -> [wait()].
cycle(Id, Hands, C) ->
    Chain = chain(Id, Hands, C),
    IsFirm = fun({_, Why, _}) -> Why =/= kept andalso Why =/= task end,
    [Wait || lists:keymember(Id, 3, Chain), lists:all(IsFirm, Chain), Wait <- Chain].

-spec chain(hird_trace:id(), hands(), #conductor{}) -> [wait()].
chain(Id, Hands, C) ->
    chain(Id, #{}, Hands, C).

chain(Id, Seen, Hands, C) ->
    case not is_map_key(Id, Seen) andalso awaited(find(Id, C), Hands, C) of
        {Why, Other} -> [{Id, Why, Other} | chain(Other, Seen#{Id => []}, Hands, C)];
        false -> []
    end.

awaited(#process{id = Id, gate = {asking, Target, _, _}, answer = none}, Hands, C) ->
    case find(process_of(Target, C), C) of
        #process{id = Other, mail = Mail, gate = Gate} ->
            InHand = Gate =/= take andalso maps:get(Other, Hands, none) =:= [Id],
            case InHand orelse hird_queue:is_key([Id], Mail) of
                true -> {answer, Other};
                false -> {kept, Other}
            end;
        none ->
            false
    end;
awaited(#process{gate = {starting, Child}, answer = none}, _, _) ->
    {start, Child};
awaited(#process{id = Id, gate = {child, Sup, _, _}}, _, #conductor{supervisors = Running} = C) ->
    case find(maps:get(Sup, Running, none), C) of
        #process{id = Other, inquirers = Asking} -> lists:member(Id, Asking) andalso {child, Other};
        none -> false
    end;
awaited(#process{gate = join, tasks = Tasks}, _, _) when map_size(Tasks) > 0 ->
    {task, lists:min(maps:keys(Tasks))};
awaited(_, _, _) ->
    false.

process_of(Target, #conductor{members = Members}) ->
    case Members of
        #{Target := #member{process = Process}} -> Process;
        #{} -> Target
    end.
