%% Families under OTP. One process holds the mailboxes of all members, and hands each member one
%% message at a time, so that a member's end loses only the message in hand.
%%
%% It writes the events that start and end a member, and its `take'.
-module(hird_family_server).

-export([open/2, supervisor/1, shut_down/2, members/1, settle/0]).
-export([post/2, post_after/3, ask/2, stop_asking/2, ready/0, leaving/1]).

-record(member, {
    %% With no process, when it starts again.
    process = on_mail :: pid() | restart | on_mail | on_new_mail,
    number :: hird_trace:id() | undefined,
    doing = init :: init | idle | step,
    %% How its last process ended, or is about to.
    fate = none :: hird_actor:fate() | none,
    mail = queue:new() :: queue:queue({signed(), Asker :: reference() | none}),
    askers = #{} :: #{reference() => waiting | taken},
    recalled = false :: boolean(),
    budget = hird_restart_budget:new() :: hird_restart_budget:budget()
}).

-record(supervisor, {
    pid :: pid() | down,
    number :: hird_trace:id() | undefined,
    %% The top of its tree. While that runs, it may be started again.
    root :: pid() | down,
    farewell :: boolean()
}).

-record(server, {
    members = #{} :: #{hird_family:address() => #member{}},
    addresses = #{} :: #{pid() => hird_family:address()},
    supervisors = #{} :: #{module() => #supervisor{}},
    %% Who waits for a drain to end.
    held = [] :: [hird_family:address()]
}).

-type signed() :: {'$hird', Source :: hird_trace:event(), hird_processes:letter()}.

%% For supervisors

-spec open(module(), Root :: pid()) -> ok.
open(Sup, Root) ->
    Supervisor = #supervisor{
        pid = self(), number = hird_trace:id(), root = Root, farewell = hird_call:in_farewell()
    },
    call({open, Sup, Supervisor}).

%% The number of the latest supervisor of that name, running or not.
-spec supervisor(module()) -> hird_trace:id() | undefined | no_supervisor.
supervisor(Sup) ->
    call({supervisor, Sup}).

-spec shut_down(module(), Families :: [atom()]) -> ok.
shut_down(_, []) -> ok;
shut_down(Sup, Families) -> call({shut_down, Sup, Families}).

-spec members(Supervisors :: [pid()]) -> [pid()].
members(Supervisors) ->
    call({members, Supervisors}).

%% Returns once the members of every supervisor that has ended are gone.
-spec settle() -> ok.
settle() ->
    call(settle).

%% For senders

-spec post(hird_family:address(), signed()) -> ok.
post(Address, Message) ->
    tell({post, Address, Message, none}).

-spec post_after(non_neg_integer(), hird_family:address(), signed()) -> reference().
post_after(Delay, Address, Message) ->
    erlang:send_after(Delay, server(), {post, Address, Message, none}).

%% Gives an alias, which gets the answer or `{Alias, abandoned, Culprit, Reason}'.
-spec ask(hird_family:address(), fun((reference()) -> signed())) -> reference().
ask(Address, Request) ->
    Alias = monitor(process, server(), [{alias, reply_demonitor}]),
    tell({post, Address, Request(Alias), Alias}),
    Alias.

-spec stop_asking(hird_family:address(), reference()) -> ok.
stop_asking(Address, Alias) ->
    tell({stop_asking, Address, Alias}).

%% For members

-spec ready() -> ok.
ready() ->
    tell({ready, self()}).

-spec leaving(hird_actor:fate()) -> ok.
leaving(Fate) ->
    tell({leaving, self(), Fate}).

call(Request) -> hird_server:call(server(), Request).

tell(News) -> server() ! News, ok.

server() ->
    hird_server:ensure(?MODULE, fun() ->
        process_flag(trap_exit, true),
        process_flag(message_queue_data, off_heap),
        loop(#server{})
    end).

%% The server

loop(S) ->
    receive Message -> loop(handle(Message, S)) end.

handle({post, Address, Message, Asker}, #server{members = Members} = S) ->
    M = maps:get(Address, Members, #member{}),
    #member{process = Process, mail = Mail, askers = Askers} = M,
    {Next, Recalled} = hird_family:on_message(Process, queue:is_empty(Mail)),
    review(Address, M#member{
        process = Next,
        recalled = Recalled,
        mail = queue:in({Message, Asker}, Mail),
        askers = if Asker =:= none -> Askers; true -> Askers#{Asker => waiting} end
    }, S);
handle({ready, Pid}, #server{addresses = Addresses} = S) when is_map_key(Pid, Addresses) ->
    Address = map_get(Pid, Addresses),
    review(Address, (member(Address, S))#member{doing = idle}, S);
handle({stop_asking, Address, Alias}, #server{members = Members} = S) when
    is_map_key(Address, Members)
->
    #member{askers = Askers} = M = member(Address, S),
    keep(Address, M#member{askers = maps:remove(Alias, Askers)}, S);
handle({leaving, Pid, Fate}, #server{addresses = Addresses} = S) when is_map_key(Pid, Addresses) ->
    Address = map_get(Pid, Addresses),
    keep(Address, (member(Address, S))#member{fate = Fate}, S);
handle({'EXIT', Pid, Reason}, #server{addresses = Addresses} = S) when is_map_key(Pid, Addresses) ->
    review_all([map_get(Pid, Addresses)], bury(Pid, Reason, traced, S));
handle({'DOWN', _, process, _, _}, S) ->
    close_ended(S);
handle({Ref, open}, #server{held = Held} = S) when is_reference(Ref) ->
    review_all(lists:reverse(Held), S#server{held = []});
handle({{_, _} = From, Request}, S) ->
    {Reply, Next} = answer(Request, S),
    hird_server:reply(From, Reply),
    Next;
handle(_, S) ->
    S.

answer({supervisor, Sup}, #server{supervisors = Supervisors} = S) ->
    case Supervisors of
        #{Sup := #supervisor{number = Number}} -> {Number, S};
        #{} -> {no_supervisor, S}
    end;
answer({open, Sup, #supervisor{pid = Pid, root = Root} = New}, Before) ->
    _ = [monitor(process, Watched) || Watched <- lists:usort([Pid, Root])],
    #server{supervisors = Supervisors} = S = close_ended(Before),
    {ok, review_all(members_of(Sup, S), S#server{supervisors = Supervisors#{Sup => New}})};
answer({shut_down, Sup, Families}, S) ->
    Members = [Own || {_, _, Id, _} = Own <- members_of(Sup, S), lists:member(Id, Families)],
    {ok, review_all(Members, end_all(Members, traced, S))};
answer({members, Pids}, #server{supervisors = Supervisors, addresses = Addresses} = S) ->
    IsAmong = fun(Sup) -> lists:member((map_get(Sup, Supervisors))#supervisor.pid, Pids) end,
    {[Pid || {Pid, {_, Sup, _, _}} <- maps:to_list(Addresses), IsAmong(Sup)], S};
answer(settle, S) ->
    {ok, close_ended(S)}.

member(Address, #server{members = Members}) ->
    map_get(Address, Members).

keep(Address, M, #server{members = Members} = S) ->
    S#server{members = Members#{Address => M}}.

members_of(Sup, #server{members = Members}) ->
    [Address || {_, Own, _, _} = Address <- maps:keys(Members), Own =:= Sup].

%% Steps

review_all(Addresses, S) ->
    Review = fun
        (Address, #server{members = Members} = Now) when is_map_key(Address, Members) ->
            review(Address, member(Address, Now), Now);
        (_, Now) ->
            Now
    end,
    lists:foldl(Review, S, Addresses).

%% Keeps the member, having done what it now needs.
review({_, Sup, _, _} = Address, #member{process = Process, doing = Doing} = M, S) ->
    Supervisor = map_get(Sup, S#server.supervisors),
    case {queue:is_empty(M#member.mail), Supervisor} of
        {Empty, _} when is_pid(Process), Empty orelse Doing =/= idle ->
            keep(Address, M, S);
        _ when is_pid(Process) ->
            step(fun hand_over/3, Address, M, S);
        {true, #supervisor{pid = Pid}} when Process =/= restart; Pid =:= down ->
            S#server{members = maps:remove(Address, S#server.members)};
        {_, #supervisor{root = down, number = Number}} ->
            keep(Address, abandon(waiting, Number, noproc, M), S);
        {_, #supervisor{pid = down}} ->
            keep(Address, M, S);
        _ when Process =:= on_new_mail ->
            Reason = hird_actor:reason(M#member.fate),
            keep(Address, abandon(waiting, M#member.number, Reason, M), S);
        _ ->
            step(fun start/3, Address, M, S)
    end.

step(Step, Address, M, #server{held = Held} = S) ->
    case hird_drain:holds_steps() of
        true ->
            Held =:= [] andalso hird_drain:tell_when_open(),
            keep(Address, M, S#server{held = [Address | Held]});
        false ->
            Step(Address, M, S)
    end.

start({_, Sup, _, _} = Address, M, #server{addresses = Addresses} = S) ->
    #supervisor{number = Parent, farewell = Farewell} = map_get(Sup, S#server.supervisors),
    Number = if Parent =:= undefined -> undefined; true -> hird_trace:new_id() end,
    hird_trace:event_of(Number, [member, Parent | hird_family:to_words(Address)]),
    Pid = proc_lib:spawn_link(hird_actor, serve_member, [Address, Number, Farewell]),
    Started = M#member{process = Pid, number = Number, doing = init, fate = none},
    keep(Address, Started, S#server{addresses = Addresses#{Pid => Address}}).

hand_over(Address, #member{process = Pid, number = Number, askers = Askers} = M, S) ->
    {{value, {{'$hird', Source, {Message, _} = Letter}, Asker}}, Mail} = queue:out(M#member.mail),
    hird_trace:event_of(Number, [take | hird_trace:with_message(Source, Letter)]),
    Pid ! {?MODULE, Message},
    Taken = if is_map_key(Asker, Askers) -> Askers#{Asker := taken}; true -> Askers end,
    keep(Address, M#member{doing = step, mail = Mail, askers = Taken}, S).

%% Fails the requests that have got as far as Stage. Their messages stay.
abandon(Stage, Culprit, Reason, #member{askers = Askers} = M) ->
    Failed = [Alias || {Alias, Own} <- maps:to_list(Askers), Own =:= Stage],
    _ = [Alias ! {Alias, abandoned, Culprit, Reason} || Alias <- Failed],
    M#member{askers = maps:without(Failed, Askers)}.

%% Ends

%% When its supervisor has ended, an idle member is left to the one `cleared' event.
bury(Pid, Reason, Tracing, #server{addresses = Addresses} = S) ->
    {Address, Others} = maps:take(Pid, Addresses),
    #member{number = Number, doing = Doing, budget = Budget} = M = member(Address, S),
    Fate = case M#member.fate of none -> {exited, Reason}; Own -> Own end,
    Class = hird_actor:class(Fate),
    Now = erlang:monotonic_time(millisecond),
    {Verdict, Left} = hird_family:verdict(Address, Class, Now, Budget),
    case {Tracing, Doing, Class} of
        {cleared, idle, shutdown} ->
            ok;
        _ ->
            hird_trace:event_of(Number, [died, Class]),
            hird_trace:event_of(Number, [left, Verdict | hird_family:to_words(Address)]),
            hird_run:actor_ended({hird_family:actor(Address), Address}, Fate),
            Verdict =:= dropped andalso hird_run:member_dropped(Address)
    end,
    Stuck = Doing =:= init andalso Class =:= crashed,
    {Next, Recalled} = hird_family:next(Verdict, Stuck, M#member.recalled),
    Vacant = M#member{process = Next, recalled = Recalled, fate = Fate, budget = Left},
    Told = abandon(taken, Number, hird_actor:reason(Fate), Vacant),
    keep(Address, Told, S#server{addresses = Others}).

end_all(Addresses, Tracing, S) ->
    Pids = [Pid || Own <- Addresses, #member{process = Pid} <- [member(Own, S)], is_pid(Pid)],
    lists:foreach(fun hird_actor:kill/1, Pids),
    await_exits(maps:from_keys(Pids, []), Tracing, S).

await_exits(Pids, _, S) when map_size(Pids) =:= 0 ->
    S;
await_exits(Pids, Tracing, S) ->
    receive
        {leaving, Pid, _} = Leaving when is_map_key(Pid, Pids) ->
            await_exits(Pids, Tracing, handle(Leaving, S));
        {'EXIT', Pid, Reason} when is_map_key(Pid, Pids) ->
            await_exits(maps:remove(Pid, Pids), Tracing, bury(Pid, Reason, Tracing, S))
    end.

close_ended(#server{supervisors = Supervisors} = S) ->
    maps:fold(fun close_if_ended/3, S, Supervisors).

close_if_ended(Sup, #supervisor{pid = Pid, root = Root, number = Number} = Before, S) ->
    case Before#supervisor{pid = living(Pid), root = living(Root)} of
        Before ->
            S;
        After ->
            Members = members_of(Sup, S),
            Ended = After#supervisor.pid =/= Pid,
            Cleared = end_all([Address || Ended, Address <- Members], cleared, S),
            Ended andalso hird_trace:event_of(Number, [cleared]),
            Supervisors = Cleared#server.supervisors,
            review_all(Members, Cleared#server{supervisors = Supervisors#{Sup := After}})
    end.

living(Pid) ->
    case Pid =/= down andalso is_process_alive(Pid) of
        true -> Pid;
        false -> down
    end.
