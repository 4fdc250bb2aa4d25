%% The node-wide handlers of `install' blocks.
%%
%% One process, started by the first block, keeps the open blocks. It watches each block's process,
%% since one that is killed runs no clean-up of its own. Callers keep their own copy of the registry
%% and a shared revision tells them when it is stale, so a tool call costs no message and no copy.
%% (A persistent term would make every block scan every process.)
%%
%% In a replayed or resumed run the conductor keeps the blocks instead.
-module(hird_registry).

-export([install/2, current/0, current/1, forget/0, view/0, keep/1]).

-spec install([hird_tool:arm()], fun(() -> T)) -> T.
install(Arms, Body) ->
    Name = {hird_trace:id(), hird_trace:serial()},
    Content = {Arms, hird_call:in_farewell()},
    case hird_gate:conducted() of
        true -> change({open, Name, Content}), inside(Name, Body);
        false -> inside(ask({open, {Name, Content}}), Body)
    end.

%% A block in tail position ends with the block around it, or with the run if it ends `main'.
%% Otherwise another process could make a call between the two ends, and miss a wrapper.
%% Only the stack can tell: any chain of tail calls may lie between the blocks.
inside(Block, Body) ->
    {current_stacktrace, Frames} = process_info(self(), current_stacktrace),
    try
        Body()
    after
        Ended = [Block | case erase(hird_ended_blocks) of undefined -> []; Inner -> Inner end],
        case Frames of
            [_, {?MODULE, inside, _, _} | _] -> put(hird_ended_blocks, Ended);
            [_, {hird_run, run_main, _, _} | _] -> ok;
            _ -> close(Ended)
        end
    end.

close(Blocks) ->
    case hird_gate:conducted() of
        true -> change({close, Blocks});
        false -> ask({close, Blocks})
    end.

change(Change) ->
    forget(),
    hird_gate:tell(Change).

%% Drops the caller's copy.
-spec forget() -> ok.
forget() ->
    erase(?MODULE),
    ok.

-spec current() -> hird_tool:handlers().
current() ->
    current(none).

%% The registry for a call of Tool. The trace says which blocks a process saw whenever they have
%% changed, and before each wrapper, which may reach other processes ahead of any other event.
-spec current(hird_tool:tool() | none) -> hird_tool:handlers().
current(Tool) ->
    case hird_gate:conducted() of
        true -> conducted(get(?MODULE), Tool);
        false -> at_revision(revision(), get(?MODULE), Tool)
    end.

revision() ->
    case persistent_term:get(?MODULE, none) of
        none -> 0;
        Counter -> atomics:get(Counter, 1)
    end.

at_revision(Revision, {Revision, Event, Registry}, Tool) ->
    is_wrapped(Tool, Registry) andalso trace(Event),
    Registry;
at_revision(Latest, _Stale, _) ->
    {Revision, Watched} = if Latest =:= 0 -> {0, []}; true -> ask(blocks) end,
    Blocks = [Block || {_, Block} <- Watched],
    Event = hird_trace:sees(Blocks),
    trace(Event),
    keep(Revision, Event, Blocks).

trace(Event) ->
    hird_trace:alone() orelse hird_trace:event(Event).

is_wrapped(Tool, Registry) ->
    case Registry of
        #{Tool := {{wrapper, _}, _}} -> true;
        #{} -> false
    end.

conducted(Kept, Tool) ->
    Alone = hird_trace:alone(),
    Sure = Kept =/= undefined andalso (Alone orelse hird_gate:holds_records()),
    case Sure orelse hird_gate:pass({look, look(Alone, Kept, Tool)}) of
        Blocks when is_list(Blocks) -> keep(Blocks);
        true -> hird_journal:saw(element(2, Kept)), element(3, Kept);
        unchanged -> element(3, Kept)
    end.

%% The blocks that a conducted process's copy was made from.
-spec view() -> hird_blocks:view().
view() ->
    element(2, get(?MODULE)).

-spec keep(hird_blocks:view()) -> hird_tool:handlers().
keep(Blocks) ->
    keep(conducted, Blocks, Blocks).

look(true, _, _) ->
    alone;
look(_, undefined, _) ->
    first;
look(_, {_, _, Registry}, Tool) ->
    case is_wrapped(Tool, Registry) of true -> wrapped; false -> again end.

keep(Revision, Event, Blocks) ->
    Enter = fun({_, {Arms, _}}, Outer) -> hird_tool:install(Arms, Outer) end,
    Registry = lists:foldr(Enter, #{}, Blocks),
    put(?MODULE, {Revision, Event, Registry}),
    Registry.

ask(Request) ->
    hird_server:call(hird_server:ensure(?MODULE, fun init/0), Request).

init() ->
    Counter = atomics:new(1, []),
    persistent_term:put(?MODULE, Counter),
    loop(Counter, []).

%% Blocks is [{Monitor, {Name, Content}}], the newest first. They end in any order.
loop(Counter, Blocks) ->
    receive
        {From, blocks} ->
            hird_server:reply(From, {atomics:get(Counter, 1), Blocks}),
            loop(Counter, Blocks);
        {{Owner, _} = From, {open, Entry}} ->
            Block = monitor(process, Owner),
            atomics:add(Counter, 1, 1),
            hird_server:reply(From, Block),
            loop(Counter, [{Block, Entry} | Blocks]);
        {From, {close, Ended}} ->
            [demonitor(Block, [flush]) || Block <- Ended],
            atomics:add(Counter, 1, 1),
            hird_server:reply(From, ok),
            Drop = fun(Block, Open) -> lists:keydelete(Block, 1, Open) end,
            loop(Counter, lists:foldr(Drop, Blocks, Ended));
        {'DOWN', Block, process, _, _} ->
            atomics:add(Counter, 1, 1),
            loop(Counter, lists:keydelete(Block, 1, Blocks))
    end.
