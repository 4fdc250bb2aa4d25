%% The one rule for giving up, under OTP and the conductor: more than Intensity restarts within
%% Period seconds, to the millisecond. OTP's own rule counts whole seconds, so it varies by chance.
-module(hird_restart_budget).

-export([new/0, spend/4]).
-export_type([budget/0]).

%% How many recent restarts there are, and their times.
-opaque budget() :: {non_neg_integer(), queue:queue(integer())}.

-spec new() -> budget().
new() ->
    {0, queue:new()}.

-spec spend(Now :: integer(), non_neg_integer(), pos_integer(), budget()) -> {ok, budget()} | spent.
spend(Now, Intensity, Period, {Count, Times}) ->
    case queue:peek(Times) of
        {value, Then} when Now - Then > Period * 1000 ->
            spend(Now, Intensity, Period, {Count - 1, queue:drop(Times)});
        _ when Count >= Intensity ->
            spent;
        _ ->
            {ok, {Count + 1, queue:in(Now, Times)}}
    end.
