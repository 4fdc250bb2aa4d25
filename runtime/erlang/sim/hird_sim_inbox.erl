%% What a test's processes have told the conductor, kept until the schedule comes to it.
%%
%% A process runs ahead to its next gate, but nothing that it sends on the way has happened until it
%% is heard. So every send is a point at which others may overtake, at no cost to the sender.
-module(hird_sim_inbox).

-export([new/0, next/3, forget/2]).
-export_type([inbox/0]).

%% Limits on one process between two pieces of news. Reductions do not depend on the machine's load.
-define(REDUCTIONS, 1000000000).
-define(BYTES, (1 bsl 30)).
-define(POLL_MS, 20).
-define(POLLS, 3000).

-opaque inbox() :: #{hird_trace:id() => queue:queue()}.

-spec new() -> inbox().
new() ->
    #{}.

-spec forget(hird_trace:id(), inbox()) -> inbox().
forget(Id, Inbox) ->
    maps:remove(Id, Inbox).

-spec next(hird_trace:id(), pid(), inbox()) -> {ok, term(), inbox()} | {endless | gone, string()}.
next(Id, Pid, Inbox) ->
    case queue:out(maps:get(Id, Inbox, queue:new())) of
        {{value, News}, Later} -> {ok, News, Inbox#{Id := Later}};
        {empty, _} -> await(Id, Pid, Inbox, 0, none)
    end.

await(Id, Pid, Inbox, Polls, Began) ->
    receive
        {Id, News} ->
            {ok, News, Inbox};
        {Other, News} when is_integer(Other) ->
            Kept = Inbox#{Other => queue:in(News, maps:get(Other, Inbox, queue:new()))},
            await(Id, Pid, Kept, Polls, Began);
        _ ->
            await(Id, Pid, Inbox, Polls, Began)
    after ?POLL_MS ->
        case process_info(Pid, [reductions, memory]) of
            undefined -> {gone, "was killed by Erlang code"};
            [_, {_, Bytes}] when Bytes > ?BYTES -> {endless, "computes on, with over 1 GiB"};
            [{_, Done}, _] when Began =:= none -> await(Id, Pid, Inbox, Polls + 1, Done);
            [{_, Done}, _] when Done - Began > ?REDUCTIONS -> {endless, "computes without end"};
            _ when Polls >= ?POLLS -> {endless, "has been in one computation or call for a minute"};
            _ -> await(Id, Pid, Inbox, Polls + 1, Began)
        end
    end.
