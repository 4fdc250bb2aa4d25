%% A process's side of a replayed or resumed run. It runs freely between observations, and stops at
%% a gate for each until the conductor lets it pass.
-module(hird_gate).

-export([enter/2, conducted/0, pass/1, tell/1, answer/1, holds_records/0]).

-spec enter(pid(), hird_trace:id()) -> ok.
enter(Conductor, Id) ->
    put(?MODULE, Conductor),
    hird_trace:adopt(Id).

-spec conducted() -> boolean().
conducted() ->
    get(?MODULE) =/= undefined.

-spec pass(term()) -> term().
pass(Gate) ->
    case erase(hird_lease) of
        undefined -> ok;
        {Records, _} -> tell({unused, length(Records)})
    end,
    tell({gate, Gate}),
    await(Gate).

%% An idle process still serves Erlang code that takes it for the OTP process it stands in for.
await(Gate) ->
    receive
        {?MODULE, Answer} ->
            Answer;
        {'$gen_cast', Message} when Gate =:= take ->
            tell({outside, Message}),
            await(Gate);
        {'$gen_call', From, Tag} when Gate =:= take ->
            tell({outside, {Tag, From}}),
            await(Gate);
        {'$gen_call', From, which_children} when element(1, Gate) =:= watch ->
            gen_server:reply(From, element(2, Gate)),
            await(Gate);
        _ when Gate =:= take ->
            await(Gate)
    end.

%% What needs no answer.
-spec tell(term()) -> ok.
tell(News) ->
    get(?MODULE) ! {hird_trace:id(), News},
    ok.

%% The recorded outcome of a call, or `live' once the log is behind a resumed run.
%%
%% The process that is to make the next records is lent a batch of them, and matches them itself.
-spec answer(term()) -> {ok, term()} | {err, hird_error:type_key(), term()} | live.
answer(Offer) ->
    case get(hird_lease) of
        {[Record | _], _} = Lease ->
            case hird_match:compare(Offer, Record) of
                match -> use(Offer, Lease);
                _ -> ask(Offer)
            end;
        undefined ->
            ask(Offer)
    end.

ask(Offer) ->
    case pass({call, Offer}) of
        {lease, Lease} -> use(Offer, Lease);
        {crash, {Class, Reason, Stack}} -> erlang:raise(Class, Reason, Stack);
        live -> live
    end.

use(Offer, {[Record | Rest], RecordAgain}) ->
    RecordAgain andalso hird_audit:log(hird_match:line(Offer, Record)),
    case Rest of
        [] -> erase(hird_lease), tell({unused, 0});
        _ -> put(hird_lease, {Rest, RecordAgain})
    end,
    hird_match:outcome(Offer, Record).

-spec holds_records() -> boolean().
holds_records() ->
    get(hird_lease) =/= undefined.
