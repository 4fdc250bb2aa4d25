%% Finds the crash of an extern that ended a run, by going back through the trace from the end of
%% `main': to the actor that it asked, the child that spent a budget, or a process linked to those.
-module(hird_outage).

-export([take_back/3, kind/1, wrong_type/1]).

%% What the trace last said of a process.
-record(history, {
    parent = none :: hird_trace:id() | none,
    how = spawn :: spawn | supervise | start | member,
    children = [] :: [hird_trace:id()],
    %% Whom it last asked or started, or whose exit it last took.
    other = none :: term(),
    ending = none ::
        none
        | own
        | {crash, Offset :: non_neg_integer(), Operands :: hird_trace:event()}
        | {bug, Offset :: non_neg_integer()}
        | {overdue, Offset :: non_neg_integer()}
        | {gave_up, Child :: term()}
        | {like, [term()]},
    %% Where in the trace it started and ended.
    began = 0 :: non_neg_integer(),
    ended = infinity :: non_neg_integer() | infinity,
    %% How far its supervisor has dealt with its exit.
    exit = unseen :: unseen | taken | replaced
}).

-record(scan, {
    processes = #{} :: #{term() => #history{}},
    %% The latest process of each name, and the latest that an extern has crashed.
    named = #{} :: #{atom() | {Supervisor :: hird_trace:id(), atom()} => hird_trace:id()},
    crashed = none :: hird_trace:id() | none
}).

%% Either what to take back so that the run can go on, or why its crash must repeat. With
%% `restart_timers', that includes a request that a restart had made overdue, and at a `deploy' a
%% crash in Hirð code. The reader starts where these Processes were alive, and the cause is
%% `earlier' if it may lie before that.
-spec take_back(
    hird_trace_reader:reader(),
    #{hird_trace:id() => hird_snapshot:process()},
    #{restart_timers := boolean(), deploy := boolean()}
) ->
    {outage | budget | overdue | bug, hird_take_back:undone()}
    | {repeats, hird | earlier | entangled | overdue | {wrong_type, hird_trace:event()}}.
take_back(Reader, Alive, #{restart_timers := RestartTimers, deploy := Deploy}) ->
    Past = lists:append([past(Id, P) || {Id, P} <- lists:keysort(1, maps:to_list(Alive))]),
    Begun = lists:foldl(fun(Event, Scan) -> note(Event, 0, Scan) end, #scan{}, Past),
    #scan{processes = Processes} = scan(Reader, Begun),
    Endings = [Ending || #history{ending = Ending} <- maps:values(Processes)],
    Suspects = maps:map(fun(_, History) -> suspect(History, Deploy) end, Processes),
    case cause([{0, []}], #{}, Suspects) of
        none ->
            IsOwn = fun(Ending) -> Ending =:= own orelse lists:keymember(bug, 1, [Ending]) end,
            {repeats, case lists:any(IsOwn, Endings) of true -> hird; false -> earlier end};
        {_, {bug, Offset}, GaveUp} ->
            undo([{bug, [Offset]} | [{budget, [At]} || At <- GaveUp]], Reader, Processes);
        {_, {overdue, Offset}, _} when RestartTimers ->
            undo([{overdue, [Offset]}], Reader, Processes);
        {_, {overdue, _}, _} ->
            {repeats, overdue};
        {Id, {crash, Offset, Operands}, GaveUp} ->
            %% If recorded calls depend on the crash, it stands, and only giving up is taken back.
            Others = companions(Id, Offset, Processes),
            Ways = [{outage, [Offset | Others]} | [{budget, [At]} || At <- GaveUp]],
            case may_repeat(Operands) of
                true -> undo(Ways, Reader, Processes);
                false -> {repeats, {wrong_type, Operands}}
            end
    end.

%% Only a new program can get past a crash in Hirð code.
suspect(#history{ending = {bug, _}} = History, false) -> History#history{ending = own};
suspect(History, _) -> History.

%% The events that would have said what a checkpoint says of a process.
past(Id, #{role := Role} = Process) ->
    Parent = maps:get(parent, Process, none),
    Start =
        case Role of
            {supervisor, Sup} -> [[Parent, supervise, Id, Sup]];
            {_, {supervisor, _, Child}} -> [[Parent, start, Id, Child]];
            {_, {'$member', _, _, _}} -> [[Id, member, Parent]];
            {Actor, _} -> [[Parent, spawn, Id, Actor]];
            _ -> []
        end,
    Start ++ [[Id, asks, Target, 0] || #{gate := {asking, Target, _, _}} <- [Process]].

undo([], _, _) ->
    {repeats, entangled};
undo([{Way, Offsets} | Others], Reader, Processes) ->
    First = lists:min(Offsets),
    Earlier = [Id || {Id, #history{ended = Ended}} <- maps:to_list(Processes), Ended < First],
    case hird_take_back:failures(place(First, Reader, 0), Offsets, Earlier) of
        #{repeated := 0, main := true} = Undone -> {Way, Undone};
        _ -> undo(Others, Reader, Processes)
    end.

place(Offset, Reader, Made) ->
    case hird_trace_reader:next(Reader) of
        {_, Offset, _} -> {Reader, Made};
        {[_, calls, More | _], _, Next} -> place(Offset, Next, Made + More);
        {_, _, Next} -> place(Offset, Next, Made)
    end.

%% The same outage may have crashed other children, whose supervisor had no time to restart them.
companions(Id, Offset, Processes) ->
    #history{parent = Sibling, began = Began} = map_get(Id, Processes),
    [
        At
     || #history{how = start, exit = unseen, ending = {crash, At, Operands}, parent = Parent} <-
            maps:values(Processes),
        At > Offset orelse (Parent =:= Sibling andalso At > Began),
        may_repeat(Operands)
    ].

%% The operands of `crash'

-spec kind(hird_trace:event()) -> extern | wrong_type | hird.
kind([_, {term, {_, Reason, Stack}} | _]) ->
    case {hird_error:cause(Stack), Reason} of
        {#{extern := _}, _} -> extern;
        {_, {Kind, _, _}} when Kind =:= handler_result; Kind =:= handler_error -> wrong_type;
        _ -> hird
    end.

%% What `crash' adds for an extern that returned the wrong type: which it is, and as what source.
-spec wrong_type(hird_tool:handler()) -> hird_trace:event().
wrong_type({extern, Language, Module, _}) -> [{term, {Language, Module, digest(Language, Module)}}];
wrong_type(_) -> [].

may_repeat([_, _, {term, {Language, Module, Digest}}]) -> digest(Language, Module) =/= Digest;
may_repeat(Operands) -> kind(Operands) =:= extern.

%% A build keeps the source of an Erlang extern beside its code.
digest(erlang, Module) ->
    case code:which(Module) of
        Beam when is_list(Beam) -> hird_call:digest(filename:rootname(Beam) ++ ".erl");
        _ -> none
    end;
digest(Language, Module) ->
    case code:ensure_loaded(hird_host) of
        {module, _} -> hird_host:digest(Language, Module);
        _ -> none
    end.

%% Going back

%% Each suspect comes with the offsets at which supervisors gave up on the way from it to `main'.
cause([], _, _) ->
    none;
cause([{Id, _} | Others], Seen, Processes) when
    is_map_key(Id, Seen); not is_map_key(Id, Processes)
->
    cause(Others, Seen, Processes);
cause([{Id, GaveUp} | Others], Seen, Processes) ->
    case map_get(Id, Processes) of
        #history{ending = {crash, _, _} = Crash} ->
            {Id, Crash, GaveUp};
        #history{ending = {Kind, _} = Ending} when Kind =:= overdue; Kind =:= bug ->
            {Id, Ending, GaveUp};
        #history{ending = {gave_up, Child}, ended = Offset} ->
            cause([{Child, [Offset | GaveUp]} | Others], Seen#{Id => []}, Processes);
        History ->
            Suspects = [{Other, GaveUp} || Other <- suspects(History, Processes)],
            cause(Suspects ++ Others, Seen#{Id => []}, Processes)
    end.

suspects(#history{ending = {like, Suspects}}, _) -> Suspects;
suspects(#history{ending = own}, _) -> [];
%% A killed process's `died' may be missing, since the run ended first.
suspects(History, Processes) -> sibling(History, Processes) ++ linked(History, Processes).

%% A supervisor shuts its children down for another's exit, but not those that it started since.
sibling(#history{how = How, parent = Parent, began = Began}, Processes) ->
    [
        Other
     || How =:= start orelse How =:= member,
        #history{other = {exit, Other}, ending = none} <- [maps:get(Parent, Processes, none)],
        #history{ended = Ended} <- [maps:get(Other, Processes, none)],
        Began < Ended
    ].

%% A crash kills along the links of `spawn'.
linked(#history{parent = Parent, children = Children}, Processes) ->
    [
        Id
     || Id <- [Parent | Children],
        Id =/= 0,
        #history{ending = Ending} <- [maps:get(Id, Processes, none)],
        Ending =/= none
    ].

scan(Reader, Scan) ->
    case hird_trace_reader:next(Reader) of
        {eof, _, _} ->
            Scan;
        {Event, Offset, Next} ->
            scan(Next, note(Event, Offset, Scan))
    end.

note([Id | Words], Offset, #scan{processes = Processes} = Scan) ->
    note(Words, Id, Offset, maps:get(Id, Processes, #history{}), Scan).

note([How, New, Name], Id, Offset, History, #scan{named = Named} = Scan) when
    How =:= spawn; How =:= supervise; How =:= start
->
    Key = if How =:= start -> {Id, Name}; true -> Name end,
    Renamed = Scan#scan{named = Named#{Name => New, Key => New}},
    Started = keep(New, #history{parent = Id, how = How, began = Offset}, Renamed),
    case How of
        start ->
            Restarted = History#history{children = [New], ending = none},
            keep(Id, Restarted, exit_is(replaced, maps:get(Key, Named, none), Started));
        _ ->
            Children = [New | History#history.children],
            keep(Id, History#history{other = New, children = Children}, Started)
    end;
note([member, Parent | _], Id, Offset, _, Scan) ->
    keep(Id, #history{parent = Parent, how = member, began = Offset}, Scan);
note([asks, Target, _], Id, _, History, Scan) ->
    keep(Id, History#history{other = {asks, Target}}, Scan);
note([take, exit, Child, _], Id, _, History, Scan) ->
    keep(Id, History#history{other = {exit, Child}}, exit_is(taken, Child, Scan));
note([take, retry, _], Id, _, #history{children = [Child | _]} = History, Scan) ->
    keep(Id, History#history{other = {exit, Child}, ending = none}, Scan);
note([unanswered, overdue], Id, Offset, History, Scan) ->
    keep(Id, History#history{ending = {overdue, Offset}}, Scan);
note([crash | Operands], Id, Offset, History, Scan) ->
    case kind(Operands) of
        hird -> keep(Id, History#history{ending = {bug, Offset}}, Scan);
        _ -> keep(Id, History#history{ending = {crash, Offset, Operands}}, Scan#scan{crashed = Id})
    end;
note([Verb | _] = Words, Id, Offset, #history{ended = infinity} = History, Scan) when
    Verb =:= exit; Verb =:= died; Verb =:= gave_up
->
    Ended = History#history{ended = Offset},
    note(Words, Id, Offset, Ended, keep(Id, Ended, Scan));
note(Words, Id, _, #history{ending = none} = History, Scan) ->
    case ending(Words, History, Scan) of
        none -> Scan;
        Ending -> keep(Id, History#history{ending = Ending}, Scan)
    end;
note(_, _, _, _, Scan) ->
    Scan.

ending([unanswered, Why], _, _) when Why =:= timeout; Why =:= calling_self ->
    own;
ending([unanswered, _, Culprit], _, _) ->
    {like, [Culprit]};
ending([unanswered, Why], #history{other = Other}, #scan{processes = Processes} = Scan) ->
    %% Version 1 does not say who was asked.
    Target = case Other of {asks, Asked} -> Asked; _ -> Scan#scan.crashed end,
    case Processes of
        %% To hold on to the pid of a child that was restarted is the program's mistake.
        #{Target := #history{exit = replaced}} when Why =:= noproc -> own;
        _ -> {like, [Target]}
    end;
ending([failed], #history{children = [Child | _]}, _) ->
    {like, [Child]};
ending([gave_up], #history{other = {exit, Child}}, _) ->
    {gave_up, Child};
ending([down, Sup], _, #scan{named = Named}) ->
    {like, [maps:get(Sup, Named, none)]};
ending([child, Name, Found], _, #scan{named = Named, processes = Processes}) when is_atom(Found) ->
    Child = maps:get(Name, Named, none),
    case Processes of
        #{Child := #history{parent = Sup}} when Found =:= no_supervisor -> {like, [Sup]};
        _ -> {like, [Child]}
    end;
ending([exit, crashed], #history{ended = Offset}, _) ->
    {bug, Offset};
ending([exit, _], _, _) ->
    own;
ending([died, crashed | _], History, #scan{processes = Processes}) ->
    {like, linked(History, Processes)};
ending([died | _], History, #scan{processes = Processes}) ->
    {like, sibling(History, Processes) ++ linked(History, Processes)};
ending(_, _, _) ->
    none.

exit_is(How, Id, #scan{processes = Processes} = Scan) ->
    case Processes of
        #{Id := History} -> keep(Id, History#history{exit = How}, Scan);
        _ -> Scan
    end.

keep(Id, History, #scan{processes = Processes} = Scan) ->
    Scan#scan{processes = Processes#{Id => History}}.
