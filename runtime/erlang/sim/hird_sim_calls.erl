%% A process's side of a test: its tool calls, and the primitives of Std.Test.
-module(hird_sim_calls).

-export([call/3, settle/0, advance/1, calls/1, fail/3, count/1, idle/0]).
-export_type([gate/0]).

%% The argument with which `calls/1' finds out what tool a function is. No Hirð value is this.
-define(PROBE, '$probe').

%% A `safe' call is one that no fault strikes. A process `lingers' in a call that is slow.
-type gate() ::
    {call, print | sleep | now | random | safe | exposed, hird_tool:site(), Args :: term()}
    | {advance, non_neg_integer()}
    | {calls, hird_tool:site()}
    | {count, term()}
    | {fail, Kind :: atom(), unicode:chardata(), hird_error:at() | none, Detail :: term()}
    | lingers
    | idle
    | waiting.

-spec call({term(), hird_tool:handlers()} | unhandled, hird_tool:site(), term()) -> term().
call(_, Site, ?PROBE) ->
    throw({?PROBE, Site});
call({{last_resort, random}, _}, #{at := At}, #{below := Bound} = Args) when Bound < 1 ->
    hird_sys:serve(random, Args, At);
call({{last_resort, Tool}, _}, Site, Args) when
    Tool =:= print; Tool =:= sleep; Tool =:= now; Tool =:= random
->
    pass({call, Tool, Site, Args});
call({BuiltIn, _}, #{built_in := BuiltIn} = Site, _) ->
    unhandled(Site, "its built-in handler would reach the world");
call(unhandled, Site, _) ->
    unhandled(Site, "a `handle` block serves only its own process and its tasks");
call(Entry, #{at := At, name := Name} = Site, Args) ->
    Perform = fun() -> hird_tool:perform(Entry, Site, Args, 0) end,
    Again = fun() -> pass({call, safe, Site, Args}), Perform() end,
    case pass({call, exposure(Entry, Site), Site, Args}) of
        none -> Perform();
        crash -> crash(Name, At);
        lost -> ignoring_errors(Perform), crash(Name, At);
        slow -> pass(lingers), Again();
        late -> try Perform() after pass(lingers) end;
        twice -> twice(Perform, Again)
    end.

-spec unhandled(hird_tool:site(), string()) -> no_return().
unhandled(#{name := Name, caller := Caller, at := At}, Why) ->
    Message = [
        "no handler for the tool ", Name, ", called by ", Caller, "\n  Give the test an `install` ",
        "arm for Tool<", Name, ">: ", Why, "."
    ],
    stop({fail, unhandled_tool, Message, At, none}).

%% Faults belong to the world. A wrapper around another handler is part of the program.
exposure(_, #{tool := {hird@std@sys, _}}) -> safe;
exposure(_, #{tool := {hird@std@http, Tool}}) when Tool =:= accept; Tool =:= respond -> safe;
exposure({_, Outer}, #{tool := Tool}) when is_map_key(Tool, Outer) -> safe;
exposure({_, #{registry := Outer}}, #{tool := Tool}) when is_map_key(Tool, Outer) -> safe;
exposure(_, _) -> exposed.

-spec crash(binary(), hird_error:at()) -> no_return().
crash(Name, At) ->
    hird_error:crash(<<"an injected fault in the call of ", Name/binary>>, At).

ignoring_errors(Perform) ->
    try Perform() catch throw:{hird_raise, _, _, _} -> ok end.

%% As after a kill and a resume, the second run has the id of the first, and its place in a script.
twice(Perform, Again) ->
    Calls = get(hird_calls),
    put(?MODULE, {noting, []}),
    _ = ignoring_errors(Perform),
    put(hird_calls, Calls),
    _ = [put(?MODULE, {repeating, lists:reverse(Noted)}) || {noting, Noted} <- [get(?MODULE)]],
    try Again() after erase(?MODULE) end.

%% Primitives

-spec settle() -> ok.
settle() ->
    advance(0).

-spec advance(integer()) -> ok.
advance(Ms) when Ms < 0 ->
    fail(<<"`Test.advance` cannot turn time back, by ", (integer_to_binary(-Ms))/binary, " ms">>);
advance(Ms) ->
    pass({advance, Ms}).

-spec calls(fun((term(), hird_tool:handlers()) -> term())) -> [term()].
calls(Tool) ->
    case try Tool(?PROBE, #{}) catch _:Thrown -> Thrown end of
        {?PROBE, Site} -> pass({calls, Site});
        _ -> fail(<<"`Test.calls` needs a tool, as in `Test.calls(pay)`, and no other function">>)
    end.

-spec fail(binary()) -> no_return().
fail(Message) ->
    fail(Message, none, none).

-spec fail(binary(), hird_error:at() | none, term()) -> no_return().
fail(Message, At, Detail) ->
    stop({fail, assertion, Message, At, Detail}).

%% How often this key has been counted before.
-spec count(term()) -> non_neg_integer().
count(Key) ->
    case get(?MODULE) of
        {repeating, [{Key, Count} | Later]} ->
            put(?MODULE, {repeating, Later}),
            Count;
        {noting, Noted} ->
            Count = pass({count, Key}),
            put(?MODULE, {noting, [{Key, Count} | Noted]}),
            Count;
        _ ->
            pass({count, Key})
    end.

%% Waits for input that never comes.
-spec idle() -> no_return().
idle() ->
    stop(idle).

-spec stop(gate()) -> no_return().
stop(Gate) ->
    error({passed, pass(Gate)}).

pass(Gate) ->
    hird_gate:simulated() orelse error(<<"Std.Test works only under `hird test`">>),
    hird_gate:pass({test, Gate}).
