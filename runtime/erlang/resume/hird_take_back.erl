%% Which events and records no longer count when a resume takes back a stop or an outage.
%%
%% A process is touched from its first event that may follow from what is taken back, and loses its
%% events from there on. They come about again by themselves if they were due anyway. The others
%% keep theirs, so that no call of theirs is made again.
-module(hird_take_back).

-export([stop/2, failures/3, is_fatal/1]).
-export_type([undone/0]).

-type id() :: hird_trace:id().
-type entry() :: {Offset :: non_neg_integer(), Made :: non_neg_integer(), hird_trace:event()}.
%% The ranges of the trace, and the records, each counted among those that counted before.
%% `repeated' of those are of processes that live on or start anyway, and would be made again.
-type undone() :: #{
    lines := [hird_trace_reader:range()],
    records := [hird_trace_reader:range()],
    repeated := non_neg_integer(),
    main := boolean()
}.

-record(spread, {
    %% The offsets of the failures that are taken back, or the version of the trace with the stop.
    cause :: {failures, [non_neg_integer()]} | {stop, 1 | 2},
    %% From where each is touched. One that has `ended' has sent nothing since. One that is `new'
    %% was started by a touched process, and is `unrelated' if its calls would be due anyway.
    touched = #{} :: #{id() => {non_neg_integer(), ended | going | new | unrelated}},
    %% Who has exited of its own accord, and whom each process last asked or started.
    exited = #{} :: #{id() => []},
    awaited = #{} :: #{id() => term()},
    %% Whether the exit that each supervisor last took follows from what is taken back.
    related = #{} :: #{id() => boolean()},
    %% The process that last left each member's address, and the members that are `new'.
    left = #{} :: #{hird_trace:event() => id()},
    members = #{} :: #{id() => []},
    %% The offsets at which actors took a message after the stop, and then did nothing that shows.
    unbegun = #{} :: #{non_neg_integer() => []}
}).

%% Takes back the stop at Place. An actor that served the farewell keeps its events as far as its
%% last call, since its state must show that call. The trace has the messages that this needs.
-spec stop(hird_survey:place(), 1 | 2) -> undone().
stop(Place, Version) ->
    {Entries, End} = read(Place, []),
    Gaps = [Offset || Version =:= 1, Offset <- idle_steps(lists:reverse(Entries), #{})],
    Others = [Entry || {Offset, _, _} = Entry <- Entries, not lists:member(Offset, Gaps)],
    Unbegun = [Offset || Version =:= 2, Offset <- last_takes(Entries)],
    Start = #spread{cause = {stop, Version}, unbegun = maps:from_keys(Unbegun, [])},
    #spread{touched = Touched} = lists:foldl(fun spread/2, Start, Others),
    Farewell = farewell(Entries, #{0 => []}),
    Anchors = [Marked || Version =:= 2, Marked <- anchors(Entries, Farewell, #{}, [])],
    Needed = needed(Anchors, Farewell, #{}),
    #{lines := Lines} = Undone = undo(Others, End, Touched, Needed),
    Undone#{lines := [{Offset, Offset + 1} || Offset <- Gaps] ++ Lines}.

%% Takes back the failures at these offsets, the first of which is at Place. Some processes had
%% Exited before that.
-spec failures(hird_survey:place(), [non_neg_integer()], [id()]) -> undone().
failures(Place, Offsets, Exited) ->
    {Entries, End} = read(Place, []),
    Failures = Offsets ++ lost_handlers(lists:reverse(Entries), #{}),
    Start = #spread{cause = {failures, Failures}, exited = maps:from_keys(Exited, [])},
    #spread{touched = Touched} = lists:foldl(fun spread/2, Start, Entries),
    undo(Entries, End, Touched, #{}).

%% Whether an event crashes an actor or `main'.
-spec is_fatal(hird_trace:event()) -> boolean().
is_fatal([child, _, Found]) -> is_atom(Found);
is_fatal([Verb | _]) -> lists:member(Verb, [crash, unanswered, failed, refused, down]);
is_fatal([]) -> false.

-spec read(hird_survey:place(), [entry()]) -> {[entry()], non_neg_integer()}.
read({Reader, Made}, Entries) ->
    case hird_trace_reader:next(Reader) of
        {eof, Offset, _} ->
            {lists:reverse(Entries), Offset};
        {[damaged], _, Next} ->
            read({Next, Made}, Entries);
        {Event, Offset, Next} ->
            More = case Event of [_, calls, Count | _] -> Count; _ -> 0 end,
            read({Next, Made + More}, [{Offset, Made, Event} | Entries])
    end.

%% Forwards: who is touched

%% A member starts anew if its supervisor does, or if the end of the last at its address is undone.
spread({Offset, _, [Id, member, Parent | Address]}, #spread{touched = Touched} = Spread) ->
    Last = maps:get(Address, Spread#spread.left, none),
    case is_map_key(Last, Touched) orelse is_new(Parent, Spread) of
        true ->
            Members = (Spread#spread.members)#{Id => []},
            Spread#spread{touched = Touched#{Id => {Offset, new}}, members = Members};
        false ->
            Spread
    end;
%% The message stays in the mailbox, so it will be handled again.
spread({_, _, [Id, take | _]}, #spread{touched = Touched, members = Members} = Spread) when
    is_map_key(Id, Members)
->
    Spread#spread{touched = Touched#{Id := {element(1, map_get(Id, Touched)), unrelated}}};
spread({Offset, _, [Id | Words]}, #spread{touched = Touched} = Before) ->
    Spread = remember(Id, Words, Before),
    case {Touched, started(Words)} of
        {#{Id := {_, Own}}, [New]} ->
            Related = Own =/= unrelated andalso maps:get(Id, Spread#spread.related, true),
            %% A task's calls count as those of its caller.
            Anew = Related andalso (hd(Words) =/= task orelse Own =:= new orelse Id =:= 0),
            How = if Anew -> new; true -> unrelated end,
            Spread#spread{touched = Touched#{New => {Offset, How}}};
        {#{Id := _}, []} ->
            Spread;
        _ ->
            case touches(Words, Id, Offset, Spread) of
                false when hd(Words) =:= exit; hd(Words) =:= gave_up ->
                    Spread#spread{exited = (Spread#spread.exited)#{Id => []}};
                false ->
                    Spread;
                How ->
                    Spread#spread{touched = Touched#{Id => {Offset, How}}}
            end
    end.

remember(Id, [unanswered, _, Culprit], #spread{awaited = Awaited} = Spread) ->
    Spread#spread{awaited = Awaited#{Id => Culprit}};
remember(Id, [left, _ | Address], #spread{left = Left} = Spread) ->
    Spread#spread{left = Left#{Address => Id}};
remember(Id, [Verb, Other, _], #spread{awaited = Awaited} = Spread) when
    Verb =:= asks; Verb =:= spawn; Verb =:= supervise; Verb =:= start
->
    Spread#spread{awaited = Awaited#{Id => Other}};
remember(Id, [take, exit, Child, _], #spread{related = Related, exited = Exited} = Spread) ->
    Spread#spread{related = Related#{Id => not is_map_key(Child, Exited)}};
remember(_, _, Spread) ->
    Spread.

started([How, New, _]) when How =:= spawn; How =:= supervise; How =:= start; How =:= task -> [New];
started(_) -> [].

touches([stop], _, _, _) ->
    going;
%% Left as it is, its first call would seem to be in flight, and could hold up a deploy.
touches(_, _, Offset, #spread{unbegun = Unbegun}) when is_map_key(Offset, Unbegun) ->
    going;
touches([Verb | _], _, Offset, #spread{cause = {failures, Offsets}}) when
    Verb =:= crash; Verb =:= gave_up; Verb =:= sees; Verb =:= exit
->
    lists:member(Offset, Offsets) andalso ended;
%% A call may find no handler because `main' has left its `install' block.
touches([crash | Operands], _, _, _) ->
    hird_outage:kind(Operands) =:= hird andalso ended;
touches([sees | Blocks], _, _, #spread{cause = {stop, Version}}) ->
    (Version =:= 2 orelse Blocks =:= []) andalso going;
touches([take, exit, Child, _], _, _, #spread{exited = Exited}) ->
    not is_map_key(Child, Exited) andalso ended;
touches([replied], _, _, #spread{touched = Touched} = Spread) ->
    Others = maps:keys(maps:remove(0, Touched)),
    lists:any(fun(Id) -> is_going(Id, Spread) end, Others) andalso going;
touches([Verb, Sender | _] = Words, _, _, #spread{cause = Cause} = Spread) when
    Verb =:= take; Verb =:= replied
->
    case hird_trace:split_message(tl(Words)) of
        {_, {term, _}} -> going;
        %% Its messages after the stop would be in the trace.
        _ when Sender =:= 0, Cause =:= {stop, 2} -> false;
        _ -> is_going(Sender, Spread) andalso going
    end;
touches([child, _, Found], _, _, Spread) when is_integer(Found) ->
    is_new(Found, Spread) andalso going;
touches([joined, Task | _], _, _, #spread{touched = Touched}) ->
    is_map_key(Task, Touched) andalso going;
touches([started], Id, _, #spread{awaited = Awaited} = Spread) ->
    is_going(maps:get(Id, Awaited, none), Spread) andalso going;
%% Any process may have held the `ReplyTo', so after a stop no timeout is sure to have come anyway.
touches([Verb, Why | _], _, _, #spread{cause = {stop, 2}}) when
    {Verb, Why} =:= {unanswered, timeout}; {Verb, Why} =:= {died, expired}
->
    ended;
touches([died, expired | _], Id, _, #spread{awaited = Awaited, touched = Touched}) ->
    is_map_key(maps:get(Id, Awaited, none), Touched) andalso ended;
touches([Verb | _], Id, _, #spread{exited = Exited}) when Verb =:= died; Verb =:= cleared ->
    not is_map_key(Id, Exited) andalso ended;
touches([unanswered, timeout], Id, _, #spread{awaited = Awaited, touched = Touched}) ->
    (not is_map_key(Id, Awaited) orelse is_map_key(map_get(Id, Awaited), Touched)) andalso ended;
touches([Verb | _], Id, _, #spread{awaited = Awaited, exited = Exited}) when
    Verb =:= unanswered; Verb =:= failed
->
    not is_map_key(maps:get(Id, Awaited, none), Exited) andalso ended;
touches(Words, _, _, _) ->
    is_fatal(Words) andalso ended.

is_new(Id, #spread{touched = Touched}) ->
    case Touched of
        #{Id := {_, How}} -> How =:= new orelse How =:= unrelated;
        _ -> false
    end.

is_going(Id, #spread{touched = Touched}) ->
    case Touched of
        #{Id := {_, How}} -> How =/= ended;
        _ -> false
    end.

%% A process that fails leaves its `install' blocks, and others then find no handler. Gives the
%% offsets of the looks that led to such a crash, or were about to. Entries are the newest first.
lost_handlers([], _) ->
    [];
lost_handlers([{Offset, _, [Id | Words]} | Entries], Next) ->
    Lost =
        case {Words, maps:get(Id, Next, none)} of
            {[sees | _], [crash | Operands]} -> hird_outage:kind(Operands) =:= hird;
            {[sees], _} -> not is_map_key(Id, Next) orelse hd(map_get(Id, Next)) =:= died;
            _ -> false
        end,
    [Offset || Lost] ++ lost_handlers(Entries, Next#{Id => Words}).

last_takes(Entries) ->
    Last = [{Id, {Offset, Words}} || {Offset, _, [Id | Words]} <- Entries, hd(Words) =/= sees],
    [Offset || {Offset, [take, From | _]} <- maps:values(maps:from_list(Last)), is_integer(From)].

%% `main', and the processes that it starts after the stop.
farewell([], Members) ->
    Members;
farewell([{_, _, [Id, member, Parent | _]} | Entries], Members) when is_map_key(Parent, Members) ->
    farewell(Entries, Members#{Id => []});
farewell([{_, _, [Id | Words]} | Entries], Members) ->
    Joining = [New || is_map_key(Id, Members), New <- started(Words)],
    farewell(Entries, maps:merge(Members, maps:from_keys(Joining, []))).

%% A version 1 trace lacks the farewell's messages. If an actor did nothing that shows with one,
%% and made calls afterwards, that step alone is left out. Entries are the newest first.
idle_steps([], _) ->
    [];
idle_steps([{Offset, _, [Id | Words]} | Entries], Later) ->
    case {Words, maps:get(Id, Later, none)} of
        {[take, 0], takes} -> [Offset | idle_steps(Entries, Later)];
        {[calls | _], _} -> idle_steps(Entries, Later#{Id => calls});
        {_, none} -> idle_steps(Entries, Later);
        {[take | _], _} -> idle_steps(Entries, Later#{Id => takes});
        _ -> idle_steps(Entries, Later#{Id => calls})
    end.

%% Backwards: what the actors' calls need

%% Marks the events that must stay: calls, finished or not, and deadlines set later in their steps.
anchors([], _, _, Marked) ->
    Marked;
anchors([{_, _, [Id | Words]} = Entry | Entries], Farewell, Called, Marked) ->
    case Words of
        [Verb | _] when Verb =:= calls orelse Verb =:= begins, not is_map_key(Id, Farewell) ->
            anchors(Entries, Farewell, Called#{Id => []}, [{true, Entry} | Marked]);
        [Verb | _] when Verb =:= timer; Verb =:= asks; Verb =:= sleeps ->
            anchors(Entries, Farewell, Called, [{is_map_key(Id, Called), Entry} | Marked]);
        [crash | Operands] ->
            MayHaveActed = hird_outage:kind(Operands) =:= wrong_type,
            anchors(Entries, Farewell, Called, [{MayHaveActed, Entry} | Marked]);
        [take | _] ->
            anchors(Entries, Farewell, maps:remove(Id, Called), [{false, Entry} | Marked]);
        _ ->
            anchors(Entries, Farewell, Called, [{false, Entry} | Marked])
    end.

%% For each process, the offset of its last event that must stay. Until that is found, it says
%% whether the process is needed for its `steps', or for its `end' too.
needed([], _, Needs) ->
    maps:filter(fun(_, Need) -> is_integer(Need) end, Needs);
needed([{_, {_, _, [Id | _]}} | Marked], Farewell, Needs) when is_map_key(Id, Farewell) ->
    needed(Marked, Farewell, Needs);
needed([{Anchor, {Offset, _, [Id | Words]}} | Marked], Farewell, Needs) ->
    Need = maps:get(Id, Needs, none),
    %% A call that sees no block is about to crash, because `main' has left its own.
    Ends =
        is_fatal(Words) orelse Words =:= [sees] orelse
            lists:member(hd(Words), [exit, died, left, cleared]),
    Stays =
        Anchor orelse is_integer(Need) orelse Need =:= 'end' orelse
            (Words =:= [started] andalso last_started(Id, Marked) =:= []) orelse
            (Need =:= steps andalso not Ends) orelse
            lists:any(fun(New) -> is_integer(maps:get(New, Needs, none)) end, started(Words)),
    case Stays of
        true ->
            Own = Needs#{Id => if is_integer(Need) -> Need; true -> Offset end},
            needed(Marked, Farewell, lists:foldl(fun need/2, Own, causes(Id, Words, Marked)));
        false ->
            needed(Marked, Farewell, Needs)
    end.

need({Id, How}, Needs) ->
    case Needs of
        #{Id := Need} when Need =/= steps -> Needs;
        _ -> Needs#{Id => How}
    end.

causes(_, [take, exit, Child, _], _) -> [{Child, 'end'}];
causes(_, [joined, Task | _], _) -> [{Task, 'end'}];
causes(_, [member, Parent | Address], Earlier) -> [{Parent, steps} | last_left(Address, Earlier)];
causes(_, [Verb, Sender | _], _) when Verb =:= take; Verb =:= replied -> [{Sender, steps}];
causes(_, [sees | Words], _) -> [{Owner, steps} || {Owner, _} <- hird_trace:blocks(Words)];
causes(Id, [started], Earlier) -> [{Child, steps} || Child <- may_have_started(Id, Earlier)];
causes(Id, [failed], Earlier) -> [{Child, 'end'} || Child <- last_started(Id, Earlier)];
causes(_, _, _) -> [].

last_left(Address, [{_, {_, _, [Id, left, _ | Address]}} | _]) -> [{Id, 'end'}];
last_left(Address, [_ | Earlier]) -> last_left(Address, Earlier);
last_left(_, []) -> [].

%% A start that began before the stop is of some process that has taken no message since.
may_have_started(Id, Earlier) ->
    case last_started(Id, Earlier) of
        [] ->
            Takers = lists:usort([Own || {_, {_, _, [Own, take | _]}} <- Earlier]),
            ordsets:subtract(lists:usort([Own || {_, {_, _, [Own | _]}} <- Earlier]), Takers);
        Known ->
            Known
    end.

last_started(Id, [{_, {_, _, [Id | Words]}} | _]) -> started(Words);
last_started(Id, [_ | Earlier]) -> last_started(Id, Earlier);
last_started(_, []) -> [].

%% The result

undo(Entries, End, Touched, Needed) ->
    Lost = [
        Entry
     || {Offset, _, [Id | _]} = Entry <- Entries,
        {From, _} <- [maps:get(Id, Touched, none)],
        Offset >= From,
        Offset > maps:get(Id, Needed, 0)
    ],
    First = maps:from_list([{Id, Offset} || {Offset, _, [Id | _]} <- lists:reverse(Lost)]),
    Calls = [{Id, Made, Count} || {_, Made, [Id, calls, Count | _]} <- Lost, Count > 0],
    #{
        lines => lists:sort([{Offset, End} || Offset <- maps:values(First)]),
        records => [{Made, Made + Count} || {_, Made, Count} <- Calls],
        repeated => lists:sum([
            Count || {Id, _, Count} <- Calls, Id =/= 0, element(2, map_get(Id, Touched)) =/= new
        ]),
        main => is_map_key(0, Touched)
    }.
