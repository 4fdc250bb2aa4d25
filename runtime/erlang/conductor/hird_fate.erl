%% How a process on the conductor's stage ends, and what that does to those linked to it.
-module(hird_fate).

-export([doom/3, bury/2, bury_doomed/1, remove/2, unlink/3, end_stand/3]).

-import(hird_stage, [process/2, gate/2, set/3, grant/3, emit/2, recheck/2]).
-import(hird_stage, [post/4, settle/4, drop_timer/2]).

%% While the trace is followed a doomed process lives on, since it may have had time to do more.
doom(Id, Fate, #{mode := Mode} = Stage) ->
    case process(Id, Stage) of
        #{fate := none} when Mode =:= follow -> set(Id, #{fate => Fate}, Stage);
        #{fate := none} -> bury(Id, set(Id, #{fate => Fate}, Stage));
        _ -> Stage
    end.

bury_doomed(#{processes := Processes} = Stage) ->
    Finish = fun(Id, Now) ->
        case process(Id, Now) of
            #{fate := buried} -> remove(Id, Now);
            #{fate := Fate} when Fate =/= none -> bury(Id, Now);
            _ -> Now
        end
    end,
    lists:foldl(Finish, Stage, lists:sort(maps:keys(Processes))).

bury(Id, #{open := Open, mode := Mode} = Stage) ->
    #{fate := Fate, role := Role, gate := Gate, links := Links} = Process = process(Id, Stage),
    Reason = hird_actor:reason(Fate),
    Closed = Stage#{open := [Block || {Owner, _} = Block <- Open, Owner =/= Id]},
    %% One that is still running may owe a message that it sent in the recorded run.
    Gone =
        case Gate =:= running andalso Mode =:= follow of
            true -> set(Id, #{fate => buried}, Closed);
            false -> remove(Id, Closed)
        end,
    %% Only now, since a live process may record a call up to the moment when it is killed.
    Reported =
        case Role of
            {supervisor, _} -> recheck_stands(Gone);
            _ -> hird_run:actor_ended(Role, Fate), emit([Id, died, hird_trace:class(Reason)], Gone)
        end,
    Fail = fun(Asker, Ref, Now) -> settle(Asker, Ref, {failed, Reason}, Now) end,
    Signal = fun(Other, _, Now) -> signal(Other, Id, Process, Reason, Now) end,
    maps:fold(Signal, maps:fold(Fail, Reported, map_get(askers, Process)), Links).

signal(To, From, #{parent := Parent}, Reason, Stage) ->
    case process(To, Stage) of
        none ->
            Stage;
        #{role := Role, gate := Gate, answer := Answer} ->
            Unlinked = unlink(To, From, Stage),
            case Role of
                _ when Gate =:= {starting, From}, Answer =:= none ->
                    recheck(To, set(To, #{answer => {failed, Reason}}, Unlinked));
                {supervisor, _} when To =:= Parent ->
                    Exit = [exit, From, hird_trace:class(Reason)],
                    post(To, Exit, Exit, Unlinked);
                {supervisor, _} ->
                    doom(To, {exited, shutdown}, Unlinked);
                _ when Role =:= main; Reason =:= normal ->
                    Unlinked;
                _ when is_tuple(Reason), element(1, Reason) =:= shutdown ->
                    doom(To, {exited, shutdown}, Unlinked);
                _ ->
                    doom(To, {exited, Reason}, Unlinked)
            end
    end.

unlink(One, Other, Stage) ->
    forget(One, Other, forget(Other, One, Stage)).

forget(Id, Linked, Stage) ->
    case process(Id, Stage) of
        #{links := Links} -> set(Id, #{links => maps:remove(Linked, Links)}, Stage);
        none -> Stage
    end.

remove(Id, #{processes := Processes, numbers := Numbers, running := Running} = Stage) ->
    {#{pid := Pid, gate := Gate}, Others} = maps:take(Id, Processes),
    exit(Pid, kill),
    %% Whatever it had sent the sink is there before the trace goes on.
    receive {'DOWN', _, process, Pid, _} -> ok end,
    Left = Stage#{processes := Others, numbers := maps:remove(Pid, Numbers),
                  callers := lists:delete(Id, map_get(callers, Stage)),
                  running := if Gate =:= running -> Running - 1; true -> Running end},
    drop_timer({timeout, Id}, Left).

recheck_stands(#{processes := Processes} = Stage) ->
    Standing = [Id || {Id, #{gate := {stand, _}}} <- maps:to_list(Processes)],
    lists:foldl(fun hird_stage:recheck/2, Stage, Standing).

%% Outcome is `[stop]' or `[down, Supervisor]'.
end_stand(Id, Outcome, #{numbers := Numbers} = Stage) ->
    {stand, Started} = gate(Id, Stage),
    ShutDown = fun({_, Pid}, Now) ->
        doom(maps:get(Pid, Numbers, none), {exited, shutdown}, Now)
    end,
    grant(Id, Outcome, lists:foldl(ShutDown, emit([Id | Outcome], Stage), Started)).
