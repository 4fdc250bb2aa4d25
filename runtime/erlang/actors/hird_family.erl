%% Families of actors, with one member for each key: the rules that hold under OTP and under the
%% conductor alike.
%%
%% A member's address is its family and its key. The mailbox belongs to the address, so it outlasts
%% each process that serves it, and the supervisor too.
-module(hird_family).

-export([address/4, declared/1, actor/1, restarted_with/2, verdict/4, next/3, on_message/2]).
-export([begin_member/3, to_words/1, from_words/1]).
-export_type([address/0, verdict/0]).

-type address() :: {'$member', Supervisor :: module(), Id :: atom(), Key :: term()}.
-type verdict() :: restart | rest | dropped.

%% A process makes sure only once that the supervisor has been started, so that an address
%% afterwards costs no message and no event.
-spec address(module(), atom(), term(), hird_error:at()) -> address().
address(Sup, Id, Key, At) ->
    case get({?MODULE, Sup}) =:= true orelse look_up(Sup, Id) of
        no_supervisor -> hird_error:crash({no_supervisor, Sup}, At);
        _ -> put({?MODULE, Sup}, true), {'$member', Sup, Id, Key}
    end.

look_up(Sup, Id) ->
    case hird_gate:conducted() of
        true ->
            hird_gate:pass({family, Sup, Id});
        false ->
            Found = hird_family_server:supervisor(Sup),
            hird_trace:event([child, Id, Found]),
            Found
    end.

-spec declared(module()) -> [#{id := atom(), atom() => term()}].
declared(Sup) ->
    maps:get(families, Sup:'$module'(), []).

family({'$member', Sup, Id, _}) ->
    hd([Family || #{id := Own} = Family <- declared(Sup), Own =:= Id]).

-spec actor(address()) -> module().
actor(Address) ->
    map_get(actor, family(Address)).

%% The families whose members the supervisor's strategy shuts down when it restarts Child.
-spec restarted_with(module(), Child :: atom()) -> [atom()].
restarted_with(Sup, Child) ->
    #{strategy := Strategy} = Sup:'$module'(),
    [
        Id
     || #{id := Id, follows := Earlier} <- declared(Sup),
        Strategy =:= one_for_all orelse
            (Strategy =:= rest_for_one andalso lists:member(Child, Earlier))
    ].

%% What a member's exit means for it, and what is left of its own budget.
-spec verdict(address(), hird_trace:class(), Now :: integer(), hird_restart_budget:budget()) ->
    {verdict(), hird_restart_budget:budget()}.
verdict({_, Sup, _, _} = Address, Class, Now, Budget) ->
    #{intensity := Intensity, period := Period} = Sup:'$module'(),
    Wanted =
        case {Class, map_get(restart, family(Address))} of
            {crashed, Restart} -> Restart =/= temporary;
            {normal, Restart} -> Restart =:= permanent;
            _ -> false
        end,
    case Wanted andalso hird_restart_budget:spend(Now, Intensity, Period, Budget) of
        {ok, Left} -> {restart, Left};
        spent -> {dropped, hird_restart_budget:new()};
        false -> {rest, hird_restart_budget:new()}
    end.

%% Whether a member that has left starts again for the messages that wait. One that crashed in
%% `init' would do so for ever, so it needs a message that came after it was last started for one.
-spec next(verdict(), CrashedInInit :: boolean(), Recalled :: boolean()) ->
    {restart | on_mail | on_new_mail, Recalled :: boolean()}.
next(restart, _, Recalled) -> {restart, Recalled};
next(_, false, _) -> {on_mail, false};
next(_, true, true) -> {on_mail, false};
next(_, true, false) -> {on_new_mail, false}.

%% What a message changes, for a member in that state whose mailbox WasEmpty.
-spec on_message(State, WasEmpty :: boolean()) -> {State | on_mail, Recalled :: boolean()}.
on_message(on_new_mail, _) -> {on_mail, false};
on_message(on_mail, WasEmpty) -> {on_mail, not WasEmpty};
on_message(State, _) -> {State, true}.

%% In the member's new process. No two have one number, so that is all that their call ids need.
-spec begin_member(address(), hird_trace:id() | undefined, Farewell :: boolean()) -> ok.
begin_member(Address, Number, Farewell) ->
    put(hird_member, Address),
    Serial = if Number =:= undefined -> erlang:unique_integer([positive]); true -> Number end,
    hird_call:inherit({<<"member", Serial:64>>, Farewell}, 0).

%% As the operands of an event.
-spec to_words(address()) -> hird_trace:event().
to_words({'$member', Sup, Id, Key}) -> [Sup, Id, {term, Key}].

-spec from_words(hird_trace:event()) -> address().
from_words([Sup, Id, {term, Key}]) -> {'$member', Sup, Id, Key}.
