%% A schedule written down: its seed, and where it departs from the plain order.
%%
%% A departure is placed by an agent's own count of steps, and not by that of the whole run, so most
%% keep their meaning when shrinking drops another.
-module(hird_sim_plan).

-export([token/1, parse/1, draw/3]).
-export_type([plan/0, agent/0, departure/0, action/0]).

-type plan() :: {Seed :: integer(), [departure()]}.
%% A process, or below zero the Nth deadline to fall due.
-type agent() :: integer().
-type departure() :: {agent(), Step :: non_neg_integer(), action()}.
-type action() :: {run | kill, agent()} | hird_sim_faults:fault().

-spec token(plan()) -> binary().
token({Seed, Departures}) ->
    Words = [
        [$_, integer_to_binary(Agent), $., integer_to_binary(Step), $., word(Action)]
     || {Agent, Step, Action} <- Departures
    ],
    iolist_to_binary([$s, integer_to_binary(Seed) | Words]).

word({Verb, Agent}) -> [atom_to_binary(Verb), $., integer_to_binary(Agent)];
word(Fault) -> atom_to_binary(Fault).

-spec parse(binary()) -> {ok, plan()} | error.
parse(Token) ->
    try
        [<<$s, Seed/binary>> | Words] = binary:split(Token, <<"_">>, [global]),
        Departures = [departure(binary:split(Word, <<".">>, [global])) || Word <- Words],
        {ok, {binary_to_integer(Seed), Departures}}
    catch
        error:_ -> error
    end.

departure([Agent, Step | Action]) ->
    {binary_to_integer(Agent), binary_to_integer(Step), action(Action)}.

action([<<"run">>, Agent]) -> {run, binary_to_integer(Agent)};
action([<<"kill">>, Agent]) -> {kill, binary_to_integer(Agent)};
action([Word]) -> hd([Fault || Fault <- hird_sim_faults:all(), atom_to_binary(Fault) =:= Word]).

%% A number from 0 to Below - 1. Unlike `rand', both hashes are the same in every release of OTP.
-spec draw(Seed :: integer(), Purpose :: term(), Below :: pos_integer()) -> non_neg_integer().
draw(Seed, Purpose, Below) ->
    Key = [integer_to_binary(Seed), <<(erlang:phash2(Purpose, 1 bsl 32)):32>>],
    Blocks = lists:seq(0, (byte_size(binary:encode_unsigned(Below)) + 7) div 16),
    binary:decode_unsigned(<<<<(erlang:md5([Key, <<N:32>>]))/binary>> || N <- Blocks>>) rem Below.
