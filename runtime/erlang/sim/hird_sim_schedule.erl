%% Chooses the conductor's events for one schedule of a test, on virtual time.
%%
%% A move that no other process can observe is made at once. The others are steps, among which
%% `hird_sim_choice' decides: a send, a take, a call, an end, and a deadline that is due. Time moves
%% only when there is no step.
-module(hird_sim_schedule).

-export([run/3]).
-export_type([ran/0]).

-import(hird_processes, [find/2, gate/2, recheck/2]).

-include("../conductor/hird_conductor.hrl").

%% 2025-01-01T00:00:00Z
-define(EPOCH_MS, 1735689600000).
-define(MOVES_IN_AN_INSTANT, 500000).
-define(MOVES, 3000000).

-type ran() :: #{
    failure := #{kind := atom(), message := binary(), at := hird_error:at(), detail := term()}
        | none,
    output := [binary()], story := hird_sim_story:story(), plan := hird_sim_plan:plan(),
    sizes := hird_sim_choice:sizes(), moves := non_neg_integer()
}.
%% A timer's key may be used again, so its rank goes with it.
-type deadline() :: {hird_timers:key(), Rank :: term()}.

-record(sim, {
    c :: #conductor{},
    at :: hird_error:at(),
    choice :: hird_sim_choice:choice(),
    inbox = hird_sim_inbox:new() :: hird_sim_inbox:inbox(),
    %% The news that is the next step of each running process.
    news = #{} :: #{hird_trace:id() => term()},
    due = #{} :: #{hird_sim_plan:agent() => deadline()},
    last_due = 0 :: integer(),
    %% Who waits for nothing to move, at what time, and who is in a slow call until what deadline.
    waiters = #{} :: #{hird_trace:id() => integer()},
    slow = #{} :: #{hird_trace:id() => deadline()},
    hands = #{} :: hird_sim_waits:hands(),
    blame = hird_sim_faults:new() :: hird_sim_faults:blame(),
    story = hird_sim_story:new() :: hird_sim_story:story(),
    %% For the report: the last crash under a supervisor, and the waits that timed the body out.
    crash = none :: fun(() -> unicode:chardata()) | none,
    stuck = {crash, []} :: {crash | deadlock, [hird_sim_waits:wait()]},
    %% The newest first.
    calls = #{} :: #{term() => [term()]},
    output = [] :: [binary()],
    counts = #{} :: #{term() => pos_integer()},
    moves = 0 :: non_neg_integer(),
    %% Those in the middle of an `advance', which is sure to end, count a tenth towards the limit.
    advancing = 0 :: non_neg_integer(),
    %% The move at which time last passed.
    instant = 0 :: non_neg_integer()
}).

%% Each schedule has a conductor of its own, so that nothing is left of it for the next.
-spec run(fun(() -> term()), hird_error:at(), hird_sim_choice:source()) -> ran().
run(Body, At, Source) ->
    Caller = self(),
    Conduct = fun() -> Caller ! {self(), conduct(Body, At, Source)} end,
    {Pid, Monitor} = spawn_opt(Conduct, [monitor, {min_heap_size, 10000}]),
    receive
        {Pid, Ran} -> demonitor(Monitor, [flush]), Ran;
        {'DOWN', Monitor, process, _, Reason} -> exit(Reason)
    end.

conduct(Body, At, Source) ->
    Main = fun() ->
        hird_call:inherit({<<(erlang:unique_integer()):64>>, false}, 0),
        hird_gate:pass({finish, hird_run:run_main(Body)})
    end,
    Empty = #conductor{
        kind = test, mode = simulated, recording = none, cursor = none, trace = none,
        estimates = false, blocks = hird_blocks:new(#{})
    },
    C = recheck(0, hird_processes:start_main(Main, Empty)),
    {Failure, S} =
        try
            loop(#sim{c = C, at = At, choice = hird_sim_choice:new(Source)})
        catch
            throw:{ended, How, Last} -> {How, Last}
        end,
    {monitors, Living} = process_info(self(), monitors),
    _ = [exit(Pid, kill) || {process, Pid} <- Living],
    #{failure => Failure, output => lists:reverse(S#sim.output), story => S#sim.story,
      plan => hird_sim_choice:plan(S#sim.choice), sizes => hird_sim_choice:sizes(S#sim.choice),
      moves => S#sim.moves}.

-spec loop(#sim{}) -> no_return().
loop(#sim{moves = Moves, instant = Instant} = S) when Moves - Instant > ?MOVES_IN_AN_INSTANT ->
    endless(?MOVES_IN_AN_INSTANT, " moves with no time passing", S);
loop(#sim{moves = Moves, advancing = Advancing} = S) when Moves - 0.9 * Advancing > ?MOVES ->
    endless(Moves - 1, " moves", S);
loop(#sim{c = #conductor{dying = [_ | _]} = C} = S) ->
    loop(moved(hird_schedule_in_turn:bury(C), S));
loop(#sim{c = #conductor{agenda = Agenda} = C} = S) ->
    case queue:out(Agenda) of
        {{value, Target}, Rest} -> loop(review(Target, S#sim{c = C#conductor{agenda = Rest}}));
        {empty, _} -> loop(choose(S))
    end.

%% Verdicts

-spec endless(pos_integer(), string(), #sim{}) -> no_return().
endless(Limit, Unit, S) ->
    fail(endless, ["endless activity: still busy after ", integer_to_binary(Limit), Unit], S).

-spec fail(atom(), unicode:chardata(), #sim{}) -> no_return().
fail(Kind, Message, S) ->
    fail(Kind, Message, S#sim.at, none, S).

-spec fail(atom(), unicode:chardata(), hird_error:at(), term(), #sim{}) -> no_return().
fail(Kind, Message, At, Detail, S) ->
    Text = unicode:characters_to_binary(Message),
    throw({ended, #{kind => Kind, message => Text, at => At, detail => Detail}, S}).

-spec pass(#sim{}) -> no_return().
pass(S) ->
    throw({ended, none, S}).

%% If a fault broke the body's own request, the program had no say, and there is no verdict.
-spec body_crashed({term(), list()}, #sim{}) -> no_return().
body_crashed(Crash, #sim{stuck = {Kind, Waits}, story = Story, at = At} = S) ->
    hird_sim_faults:is_blamed(0, S#sim.blame) andalso pass(S),
    Report = hird_report:explain(Crash, At, "in the test"),
    Message = [["deadlock: " || Kind =:= deadlock], Report, hird_sim_story:waits(Waits, Story)],
    fail(Kind, Message, place(Crash, S), none, S).

place({_, Stack}, #sim{at = At}) ->
    {File, Line} = hird_report:position(Stack, At),
    {unicode:characters_to_binary(File), Line}.

check_cycle(Id, #sim{c = C, hands = Hands, story = Story} = S) ->
    case hird_sim_waits:cycle(Id, Hands, C) of
        [] -> S;
        Waits -> fail(deadlock, ["deadlock:", hird_sim_story:waits(Waits, Story)], S)
    end.

%% Following the conductor

%% Takes over its new state, and goes through the events that led there.
moved(#conductor{unwritten = Events, last = Last} = After, #sim{c = Before} = S) ->
    C = if Last > Before#conductor.last -> recheck(Last, After); true -> After end,
    Next = S#sim{c = C#conductor{unwritten = []}, moves = S#sim.moves + 1},
    lists:foldr(fun(Event, Now) -> observe(Event, Before, Now) end, Next, Events).

%% The same, after a move that may have let this process go on.
moved(Id, C, S) ->
    moved(case gate(Id, C) of running -> recheck(Id, C); _ -> C end, S).

observe([Id | Words] = Event, Before, #sim{c = C, story = Story, blame = Blame} = S) ->
    judge(Words, find(Id, Before), S#sim{
        story = hird_sim_story:observe(Event, Before, C, Story),
        blame = hird_sim_faults:observe(Event, S#sim.moves, Before, Blame)
    }).

judge([take | Source], #process{id = Id}, #sim{hands = Hands} = S) ->
    S#sim{hands = Hands#{Id => element(1, hird_trace:split_message(Source))}};
judge([exit, crashed], #process{role = {Actor, Parent}, gate = {exit, {_, Doing, Crash}}}, S) ->
    Report = fun() -> hird_report:actor(Actor, Parent, Doing, Crash) end,
    is_atom(Parent) andalso fail(crash, Report(), place(Crash, S), none, S),
    S#sim{crash = Report};
judge([gave_up], #process{role = {supervisor, Sup}, parent = Parent}, #sim{c = C} = S) ->
    Nested = case find(Parent, C) of #process{role = {supervisor, _}} -> true; _ -> false end,
    Cause = [[$\n, Report()] || Report <- [S#sim.crash], Report =/= none],
    Nested orelse hird_sim_faults:is_protected(Parent, C) orelse
        fail(crash, [hird_report:gave_up(Sup), Cause], S),
    S;
judge([timer, _], #process{id = Id, gate = {schedule, Serial, _, _, 0}}, S) ->
    fall_due([Id, Serial], S);
judge([asks | _], #process{id = Id, gate = {asking, _, _, 0}}, S) ->
    fall_due(Id, S);
judge([died | _], #process{id = Id}, #sim{inbox = Inbox, news = News} = S) ->
    S#sim{
        inbox = hird_sim_inbox:forget(Id, Inbox), news = maps:remove(Id, News),
        waiters = maps:remove(Id, S#sim.waiters), slow = maps:remove(Id, S#sim.slow)
    };
judge(_, _, S) ->
    S.

tell(Entry, #sim{story = Story} = S) ->
    S#sim{story = hird_sim_story:add(Entry, Story)}.

grant(Id, Answer, #sim{c = C} = S) ->
    moved(Id, hird_processes:flush(hird_processes:grant(find(Id, C), Answer, C)), S).

wake(Id, #sim{blame = Blame} = S) ->
    grant(Id, ok, S#sim{blame = hird_sim_faults:woke(Id, S#sim.moves, Blame)}).

%% Its gate has been dealt with, and something else will let it go on.
park(Id, #sim{c = C} = S) ->
    S#sim{c = hird_processes:store((find(Id, C))#process{gate = {test, waiting}}, C)}.

%% The one move that it would make in a live run.
take_turn(Target, #sim{c = #conductor{agenda = Agenda} = C} = S) ->
    Moved = hird_schedule_in_turn:step(C#conductor{agenda = queue:in_r(Target, Agenda)}),
    moved(Target, Moved, S).

%% What a process can do now

review({'$member', _, _, _} = Address, S) ->
    take_turn(Address, S);
review(Id, #sim{c = C} = S) ->
    case find(Id, C) of
        #process{gate = Gate} = P -> review(Gate, P, S);
        none -> S
    end.

review(running, #process{id = Id}, #sim{news = News} = S) when is_map_key(Id, News) ->
    S;
review(running, #process{id = Id, pid = Pid} = P, #sim{inbox = Inbox} = S) ->
    case hird_sim_inbox:next(Id, Pid, Inbox) of
        {ok, News, Rest} ->
            receive_news(News, P, S#sim{inbox = Rest});
        {Why, Words} ->
            Message = [hird_sim_story:name(Id, S#sim.story), $\s, Words],
            %% Each attempt to shrink this would take as long.
            Why =:= endless andalso
                fail(endless, ["endless activity: ", Message], S#sim{moves = ?MOVES}),
            fail(crash, Message, S)
    end;
review(Gate, #process{id = Id, mail = Mail}, S) when Gate =:= take; element(1, Gate) =:= watch ->
    case hird_queue:is_empty(Mail) of true -> S; false -> ready(Id, true, S) end;
review({finish, {crashed, Crash}}, _, S) ->
    body_crashed(Crash, S);
review(Gate, #process{id = Id}, S) when
    Gate =:= {finish, returned}; element(1, Gate) =:= stand; Gate =:= {test, idle}, Id =:= 0
->
    wait(Id, 0, S);
review({test, {advance, Ms}}, #process{id = Id}, S) ->
    wait(Id, Ms, park(Id, S));
review({test, {fail, Kind, Message, At, Detail}}, _, S) ->
    fail(Kind, Message, if At =:= none -> S#sim.at; true -> At end, Detail, S);
review({test, lingers}, #process{id = Id}, #sim{c = C, slow = Slow} = S) ->
    case deadline(hird_sim_faults:deadline(Id, C), C) of
        none -> grant(Id, ok, S);
        Deadline -> park(Id, S#sim{slow = Slow#{Id => Deadline}})
    end;
review({test, Gate}, _, S) when Gate =:= idle; Gate =:= waiting ->
    S;
review({budget, _, _}, #process{id = Id}, S) ->
    case hird_sim_faults:restarts_for_fault(Id, S#sim.blame) of
        true -> grant(Id, ok, S);
        false -> take_turn(Id, S)
    end;
review(Gate, #process{id = Id}, S) when
    element(1, Gate) =:= test; element(1, Gate) =:= child;
    element(1, Gate) =:= exit; element(1, Gate) =:= done
->
    ready(Id, false, S);
review(_, #process{id = Id}, S) ->
    take_turn(Id, S).

%% To reach a gate does nothing to others, unless it sends a request.
receive_news({gate, Gate}, P, #sim{c = C} = S) when
    not is_tuple(Gate); element(1, Gate) =/= request
->
    S#sim{c = hird_processes:arrive(P, Gate, C)};
receive_news(pace, #process{id = Id} = P, #sim{c = C} = S) ->
    S#sim{c = recheck(Id, hird_processes:hear(P, pace, C))};
receive_news(News, #process{id = Id}, S) ->
    ready(Id, false, S#sim{news = (S#sim.news)#{Id => News}}).

ready(Agent, Waited, #sim{choice = Choice} = S) ->
    S#sim{choice = hird_sim_choice:ready(Agent, Waited, Choice)}.

wait(Id, Ms, #sim{c = #conductor{now = Now}, waiters = Waiters} = S) ->
    S#sim{waiters = Waiters#{Id => Now + Ms}}.

%% Steps

choose(#sim{c = C, due = Due} = S) ->
    IsEnabled = fun
        (Agent) when Agent < 0 -> is_pending(map_get(Agent, Due), C);
        (Id) -> find(Id, C) =/= none
    end,
    {Usual, Pruned} = hird_sim_choice:usual(IsEnabled, S#sim.choice),
    case victim(if Usual =:= none -> 0; true -> Usual end, Pruned, C) of
        {none, Choice} when Usual =:= none ->
            at_rest(S#sim{choice = hird_sim_choice:stepped(0, Choice), due = #{}});
        {none, Choice} ->
            {Agent, Picked} = hird_sim_choice:pick(Usual, IsEnabled, Choice),
            step(Agent, S#sim{choice = Picked});
        {Id, Choice} ->
            Killed = hird_exits:doom(Id, {exited, {<<"killed by an injected fault">>, []}}, C),
            tell({fault, Id, kill}, struck(kill, Id, S#sim{c = Killed, choice = Choice}))
    end.

victim(_, Choice, #conductor{supervisors = None}) when map_size(None) =:= 0 ->
    {none, Choice};
victim(Usual, Choice, C) ->
    hird_sim_choice:victim(Usual, fun() -> hird_sim_faults:victims(C) end, Choice).

struck(Fault, Id, #sim{blame = Blame, moves = Moves} = S) ->
    S#sim{blame = hird_sim_faults:struck({Fault, Id}, Moves, Blame)}.

step(Agent, #sim{due = Due} = S) when Agent < 0 ->
    fire(element(1, map_get(Agent, Due)), S);
step(Id, #sim{c = C, news = Waiting} = S) ->
    case find(Id, C) of
        #process{gate = running} = P ->
            {News, Others} = maps:take(Id, Waiting),
            hear(News, P, S#sim{news = Others});
        #process{gate = {test, Gate}} -> serve(Gate, Id, S);
        #process{gate = {child, _, _, _}} -> check_cycle(Id, take_turn(Id, S));
        #process{} -> take_turn(Id, S)
    end.

hear({gate, Request}, #process{id = Id} = P, #sim{c = C} = S) ->
    check_cycle(Id, moved(hird_processes:arrive(P, Request, C), S));
hear(News, #process{id = Id} = P, #sim{c = C} = S) ->
    Told =
        case News of
            {reply, Asker, _, Value} -> tell({replies, Id, Value, Asker}, S);
            {send, {'$pid', To, _}, Message} when not is_map_key(To, C#conductor.processes) ->
                tell({misses, Id, Message, To}, S);
            _ -> S
        end,
    moved(Id, hird_processes:hear(P, News, C), Told).

serve({calls, Site}, Id, #sim{calls = Calls} = S) ->
    grant(Id, lists:reverse(maps:get(tool(Site), Calls, [])), S);
serve({count, Key}, Id, S) ->
    {Count, Counted} = count({own, Key}, S),
    grant(Id, Count, Counted);
serve({call, exposed, #{name := Name} = Site, Args}, Id, #sim{c = C} = S) ->
    Possible = fun() -> hird_sim_faults:of_call(Id, C) end,
    {Fault, Choice} = hird_sim_choice:fault(Id, Possible, S#sim.choice),
    Struck = struck(Fault, Id, S#sim{choice = Choice}),
    Made = if Fault =:= crash; Fault =:= slow -> Struck; true -> made(Id, Site, Args, Struck) end,
    grant(Id, Fault, if Fault =:= none -> Made; true -> tell({fault, Id, {Fault, Name}}, Made) end);
serve({call, How, Site, Args}, Id, S) ->
    answer(How, Args, Id, made(Id, Site, Args, S)).

made(Id, #{name := Name} = Site, Args, #sim{calls = Calls} = S) ->
    Tool = tool(Site),
    Noted = Calls#{Tool => [Args | maps:get(Tool, Calls, [])]},
    tell({calls, Id, Name, Args}, S#sim{calls = Noted}).

%% The calls of a generic tool are listed by the type of their argument.
tool(#{tool := Tool, input := Input}) ->
    {Tool, Input}.

answer(safe, _, Id, S) ->
    grant(Id, none, S);
answer(print, #{text := Text}, Id, #sim{output = Output} = S) ->
    grant(Id, ok, S#sim{output = [Text | Output]});
answer(now, _, Id, #sim{c = #conductor{now = Now}} = S) ->
    grant(Id, ?EPOCH_MS + Now, S);
answer(random, #{below := Bound}, Id, S) ->
    {Count, Counted} = count({random, Id}, S),
    Seed = hird_sim_choice:seed(S#sim.choice),
    grant(Id, hird_sim_plan:draw(Seed, {random, Id, Count}, Bound), Counted);
answer(sleep, #{ms := Ms}, Id, S) when Ms =< 0 ->
    grant(Id, ok, S);
answer(sleep, #{ms := Ms}, Id, #sim{c = C} = S) ->
    park(Id, S#sim{c = hird_timers:set(Id, Ms, #timer{due = 0, action = wake}, C)}).

count(Key, #sim{counts = Counts} = S) ->
    Count = maps:get(Key, Counts, 0),
    {Count, S#sim{counts = Counts#{Key => Count + 1}}}.

%% Time

deadline(Key, #conductor{timers = Timers}) ->
    case hird_queue:take(Key, Timers) of
        {Rank, _, _} -> {Key, Rank};
        none -> none
    end.

is_pending({Key, _} = Deadline, C) ->
    deadline(Key, C) =:= Deadline.

fall_due(Key, #sim{c = C, due = Due, last_due = Last} = S) ->
    Agent = Last - 1,
    case deadline(Key, C) of
        none -> S;
        Deadline -> ready(Agent, true, S#sim{due = Due#{Agent => Deadline}, last_due = Agent})
    end.

fire(Key, #sim{c = #conductor{timers = Timers, now = Now} = Before} = S) ->
    C = (hird_timers:fire(Key, Before))#conductor{now = Now},
    case {hird_queue:find(Key, Timers), Key} of
        {#timer{action = {post, _, _}}, _} -> moved(C, S);
        {#timer{action = wake}, Id} -> wake(Id, S#sim{c = C});
        {#timer{action = {expire, Id, _}}, _} -> moved(hird_tasks:expire(Id, C), S);
        {#timer{action = timeout}, Id} ->
            Stuck = if Id =:= 0 -> stuck(C, S); true -> S end,
            moved(Id, hird_schedule_in_turn:happen([Id, unanswered, timeout], C), Stuck)
    end.

%% The body's request has timed out. If no deadline is left, no answer could ever have come.
stuck(#conductor{timers = Timers} = C, #sim{hands = Hands} = S) ->
    Waits = hird_sim_waits:chain(0, Hands, C),
    Hopeless = hird_queue:is_empty(Timers) andalso lists:keymember(kept, 2, Waits),
    S#sim{stuck = {if Hopeless -> deadlock; true -> crash end, Waits}}.

%% Nothing can move. The body goes on last, since its end is the test's.
at_rest(#sim{c = #conductor{now = Now} = C, slow = Slow, waiters = Waiters} = S) ->
    Lingering = lists:sort(maps:to_list(Slow)),
    Outlasted = [Id || {Id, Deadline} <- Lingering, not is_pending(Deadline, C)],
    Settled = [Id || {Id, Until} <- maps:to_list(Waiters), Until =< Now],
    case {Outlasted, Settled, Lingering, hird_timers:first(C)} of
        {[Id | _], _, _, _} -> wake(Id, S#sim{slow = maps:remove(Id, Slow)});
        {_, [], _, First} -> pass_time([At || {At, _, _} <- [First]] ++ maps:values(Waiters), S);
        %% Settling moves no clock, so a slow call's timeout comes early, if it is the next.
        {_, _, [{_, {Key, _}} | _], {_, Key, #timer{action = Action}}} when
            Action =:= timeout; element(1, Action) =:= expire
        ->
            fire(Key, S);
        {_, _, [{Id, _} | _], _} -> wake(Id, S#sim{slow = maps:remove(Id, Slow)});
        {_, _, [], _} -> settled(lists:max(Settled), S)
    end.

settled(Id, #sim{c = C, waiters = Waiters} = Before) ->
    S = Before#sim{waiters = maps:remove(Id, Waiters)},
    case gate(Id, C) of
        {test, waiting} -> wake(Id, S);
        {stand, _} -> moved(Id, hird_schedule_in_turn:happen([Id, stop], C), S);
        _ -> pass(S)
    end.

pass_time([], #sim{c = C, hands = Hands, story = Story} = S) ->
    Waits = hird_sim_story:waits(hird_sim_waits:chain(0, Hands, C), Story),
    fail(deadlock, ["deadlock: the test waits, and nothing can move", Waits], S);
pass_time(Times, #sim{c = C, moves = Moves} = S) ->
    Now = lists:min(Times),
    Within = maps:get(0, S#sim.waiters, Now) > Now,
    Later = S#sim{
        c = C#conductor{now = Now}, moves = Moves + 1, instant = Moves,
        advancing = S#sim.advancing + if Within -> Moves - S#sim.instant; true -> 0 end
    },
    all_due(C#conductor.timers, Now, tell({time, Now}, Later)).

all_due(Timers, Now, S) ->
    case hird_queue:first(Timers) of
        {{At, _}, Key, _} when At =< Now ->
            all_due(element(3, hird_queue:take(Key, Timers)), Now, fall_due(Key, S));
        _ ->
            S
    end.
