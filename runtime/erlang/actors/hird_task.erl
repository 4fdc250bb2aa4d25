%% The primitives of Std.Task. The tasks that a process has at one time all belong to one call of
%% that module, which starts them, joins them one at a time, and at its end cancels the rest.
%%
%% The exception is a task that is `detached'. Nobody joins or cancels it, and it ends with its
%% caller at the latest.
-module(hird_task).

-export([start/4, join/1, cancel/1, dispatch/4]).
-export([class/1, killed/1, joined/2, stored/1]).
-export_type([outcome/0]).

%% `inherited' is a crash that began in another process.
-type outcome() ::
    {returned, term()} | {raised, term()} | {crashed | inherited, binary()} | timed_out.
-type code() :: fun((term(), hird_tool:handlers()) -> term()).

%% A drain holds the start of a task back as it does a step.
-spec start(Tag :: term(), fun((ok, map()) -> term()), pos_integer(), hird_tool:handlers()) -> ok.
start(Tag, Work, Ms, Handlers) ->
    hird_trace:accompany(),
    launch(Tag, Ms, body(hird_call:descend('$task'), Work, Handlers)).

body(Lineage, Work, Handlers) ->
    Waiting = hird_actor:starting_under(),
    fun(Retries) -> hird_call:inherit(Lineage, Retries), run(Work, Handlers, Waiting) end.

launch(Tag, Ms, Body) ->
    hird_drain:needing_actors(fun() ->
        case hird_gate:conducted() of
            true ->
                hird_gate:pass({task, Tag, Ms, conducted(Body)}),
                ok;
            false ->
                hird_drain:await_step(),
                Number = hird_trace:starting(task, hird_trace:deadline(Ms)),
                hird_task_keeper:start(Number, Tag, Ms, Body)
        end
    end).

conducted(Body) ->
    fun(Retries) ->
        Outcome = Body(Retries),
        hird_gate:pass({done, Outcome, hird_journal:step()})
    end.

run(Work, Handlers, Waiting) ->
    put(hird_role, task),
    put(hird_starting_under, Waiting),
    try
        {returned, Work(ok, Handlers)}
    catch
        throw:{hird_raise, _, _, _} = Raised ->
            {raised, Raised};
        Class:Reason:Stack ->
            {origin(Reason), hird_report:failure(hird_error:uncaught(Class, Reason, Stack))}
    end.

origin({request_failed, _, {timeout, _}}) -> crashed;
origin({Kind, _, _}) when Kind =:= request_failed; Kind =:= spawn_failed -> inherited;
origin({child_failed, _, _, _}) -> inherited;
origin(_) -> crashed.

%% Waits for the next task to end, and gives its tag and its `Result'.
-spec join(hird_tool:handlers()) -> {Tag :: term(), {ok | err, term()}}.
join(Handlers) ->
    Wait = fun() ->
        case hird_gate:conducted() of
            true -> {_, Own, Outcome, _} = hird_gate:pass(join), {Own, Outcome};
            false -> hird_task_keeper:join()
        end
    end,
    case hird_drain:needing_actors(Wait) of
        {Tag, {returned, Value}} -> {Tag, {ok, Value}};
        {_, {raised, Raised}} -> cancel(Handlers), throw(Raised);
        {Tag, {_, Text}} -> {Tag, {err, {crashed, Text}}};
        {Tag, timed_out} -> {Tag, {err, timed_out}}
    end.

-spec cancel(hird_tool:handlers()) -> ok.
cancel(_) ->
    case hird_gate:conducted() of
        true -> hird_gate:tell(cancel);
        false -> hird_task_keeper:cancel()
    end.

%% The loop of a server. Each item from Next gets a task for Work, and Finish is given the item and
%% that task's `Result'. The loop keeps nothing from one item to the next.
%%
%% The tasks have no timeout, since one that was overdue after a restart would drop its item.
-spec dispatch(code(), code(), code(), hird_tool:handlers()) -> no_return().
dispatch(Next, Work, Finish, Handlers) ->
    Serve = fun(Item) ->
        Attempt = fun() -> Finish({Item, attempt(Work, Item, Handlers)}, Handlers) end,
        fun(ok, _) -> hird_drain:serving(Attempt) end
    end,
    Start = hird_journal:mark(),
    hird_journal:pass_spent(),
    Body = fun({detached, Lineage, Item}) -> body(Lineage, Serve(Item), Handlers) end,
    hird_rerun:loop(fun(Tag) -> conducted(Body(Tag)) end) orelse serve_again(Body, Start),
    erase(hird_unserved),
    serve(Next, Serve, Handlers, Start).

%% The items that were in hand when a deploy redid this step. Each keeps its calls' ids.
serve_again(Body, Start) ->
    case get(hird_unserved) of
        [_ | _] = Tags ->
            hird_trace:accompany(),
            _ = [detach(Tag, Body(Tag)) || Tag <- Tags],
            hird_journal:rewind(Start);
        _ ->
            ok
    end.

detach(Tag, Body) ->
    hird_drain:serving(fun() -> launch(Tag, hird_actor:max_delay_ms(), Body) end).

%% A task's tag has all that is needed to start it again, so the journal can forget each round.
serve(Next, Serve, Handlers, Start) ->
    Item = Next(ok, Handlers),
    hird_trace:accompany(),
    Lineage = hird_call:descend('$task'),
    Tag = case hird_gate:conducted() of true -> {detached, Lineage, Item}; false -> detached end,
    detach(Tag, body(Lineage, Serve(Item), Handlers)),
    hird_journal:rewind(Start),
    serve(Next, Serve, Handlers, Start).

%% An error that leaves the work is a crash, as it is for an actor's handler.
attempt(Work, Item, Handlers) ->
    Contained = fun(ok, _) ->
        try
            Work(Item, Handlers)
        catch
            throw:{hird_raise, _, _, _} = Raised ->
                {Reason, Stack} = hird_error:uncaught(throw, Raised, []),
                erlang:raise(error, Reason, Stack)
        end
    end,
    start(0, Contained, hird_actor:max_delay_ms(), Handlers),
    {0, Result} = join(Handlers),
    cancel(Handlers),
    Result.

%% For the keeper and the conductor

%% The operand of `exit', for a task that came to its own end.
-spec class(outcome()) -> normal | crashed.
class({How, _}) when How =:= returned; How =:= raised -> normal;
class(_) -> crashed.

%% What a checkpoint keeps of it. A value or an error is computed again.
-spec stored(outcome()) -> outcome() | ran.
stored(Outcome) ->
    case class(Outcome) of normal -> ran; crashed -> Outcome end.

-spec killed(Reason :: term()) -> outcome().
killed({shutdown, expired}) -> timed_out;
killed(Reason) -> {inherited, hird_report:failure_by_link(Reason)}.

%% A replay cannot always tell why another process crashed, and the program may use the text.
-spec joined(hird_trace:id() | undefined, outcome()) -> hird_trace:event().
joined(Number, {inherited, Text}) -> [joined, Number, {term, Text}];
joined(Number, _) -> [joined, Number].
