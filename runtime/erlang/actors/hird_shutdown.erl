%% Shutting down the supervisors of a stand under OTP, with every process that depends on them.
%%
%% A supervisor that waits for a hung `init' hears of nothing, so its children are ended for it.
%% And no step may start until all are gone, or one would be taken just before a link ends it.
-module(hird_shutdown).

-export([trees/2]).

%% How long a process that traps exits may take to go.
-define(PATIENCE_MS, 5000).

%% CutOff are the processes whose calls the end of the grace has cut off.
-spec trees([pid()], CutOff :: [pid()]) -> ok.
trees(Roots, CutOff) ->
    Tree = freeze(Roots, #{self() => []}),
    {Supervisors, Actors} = lists:partition(fun is_supervisor/1, Tree),
    Members = [Pid || has_families(), Pid <- hird_family_server:members(Supervisors)],
    Followers = followers(Members ++ keepers(Tree), maps:from_keys([self() | Tree], [])),
    Monitors = [monitor(process, Pid) || Pid <- Tree ++ Followers ++ CutOff],
    _ = [exit(Pid, hird_trace:reason(cut)) || Pid <- CutOff],
    _ = [exit(Pid, shutdown) || Pid <- Actors],
    _ = [exit(Pid, kill) || Pid <- lists:reverse(Supervisors)],
    Deadline = erlang:monotonic_time(millisecond) + ?PATIENCE_MS,
    lists:foreach(fun(Monitor) -> await_exit(Monitor, Deadline) end, Monitors),
    has_families() andalso hird_family_server:settle(),
    ok.

has_families() ->
    whereis(hird_family_server) =/= undefined.

%% Gives the program's processes in these trees, parents first. Their supervisors restart no more.
freeze([], _) ->
    [];
freeze([Pid | Others], Seen) ->
    case not is_map_key(Pid, Seen) andalso entry(hird_role, Pid) of
        false -> freeze(Others, Seen);
        Role -> suspend(Role, Pid), [Pid | freeze(links(Pid) ++ Others, Seen#{Pid => []})]
    end.

suspend({supervisor, _}, Pid) ->
    unlink(Pid),
    try erlang:suspend_process(Pid) catch error:_ -> false end;
suspend(_, _) ->
    false.

links(Pid) ->
    [Linked || {links, Links} <- [process_info(Pid, links)], Linked <- Links, is_pid(Linked)].

%% Those that end by themselves once the trees have: members, tasks and what they have spawned.
followers([], _) ->
    [];
followers([Pid | Others], Seen) when is_map_key(Pid, Seen) ->
    followers(Others, Seen);
followers([Pid | Others], Seen) ->
    Linked = [Own || Own <- links(Pid), entry(hird_role, Own) =/= false],
    [Pid | followers(keepers([Pid]) ++ Linked ++ Others, Seen#{Pid => []})].

keepers(Callers) ->
    [Keeper || Caller <- Callers, {Keeper, _} <- [entry(hird_task_keeper, Caller)]].

is_supervisor(Pid) ->
    case entry(hird_role, Pid) of {supervisor, _} -> true; _ -> false end.

entry(Key, Pid) ->
    case process_info(Pid, dictionary) of
        {_, Entries} -> proplists:get_value(Key, Entries, false);
        undefined -> false
    end.

await_exit(Monitor, Deadline) ->
    receive
        {'DOWN', Monitor, process, _, _} -> ok
    after max(0, Deadline - erlang:monotonic_time(millisecond)) -> demonitor(Monitor, [flush])
    end.
