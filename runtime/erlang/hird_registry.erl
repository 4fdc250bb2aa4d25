%% The node-wide handlers of `install' blocks.
%%
%% One process, started by the first block, keeps the open blocks. It watches each block's process,
%% since one that is killed runs no clean-up of its own. Callers keep their own copy of the registry
%% and a shared revision tells them when it is stale, so a tool call costs no message and no copy.
%% (A persistent term would make every block scan every process.)
-module(hird_registry).

-export([install/2, current/0]).

-spec install([{hird_tool:tool(), hird_tool:handler()}], fun(() -> T)) -> T.
install(Arms, Body) ->
    Block = ask({open, Arms}),
    try
        Body()
    after
        ask({close, Block})
    end.

-spec current() -> hird_tool:handlers().
current() ->
    case persistent_term:get(?MODULE, none) of
        none -> #{};
        Counter -> at_revision(atomics:get(Counter, 1), get(?MODULE))
    end.

at_revision(Revision, {Revision, Registry}) ->
    Registry;
at_revision(_, _Stale) ->
    {Revision, Blocks} = ask(blocks),
    Enter = fun({_, Arms}, Outer) -> hird_tool:install(Arms, Outer) end,
    Registry = lists:foldr(Enter, #{}, Blocks),
    put(?MODULE, {Revision, Registry}),
    Registry.

ask(Request) ->
    hird_server:call(hird_server:ensure(?MODULE, fun init/0), Request).

init() ->
    Counter = atomics:new(1, []),
    persistent_term:put(?MODULE, Counter),
    loop(Counter, []).

%% Blocks is [{Monitor, Arms}], the newest first. Those of different processes end in any order.
loop(Counter, Blocks) ->
    receive
        {From, blocks} ->
            hird_server:reply(From, {atomics:get(Counter, 1), Blocks}),
            loop(Counter, Blocks);
        {{Owner, _} = From, {open, Arms}} ->
            Block = monitor(process, Owner),
            atomics:add(Counter, 1, 1),
            hird_server:reply(From, Block),
            loop(Counter, [{Block, Arms} | Blocks]);
        {From, {close, Block}} ->
            demonitor(Block, [flush]),
            atomics:add(Counter, 1, 1),
            hird_server:reply(From, ok),
            loop(Counter, lists:keydelete(Block, 1, Blocks));
        {'DOWN', Block, process, _, _} ->
            atomics:add(Counter, 1, 1),
            loop(Counter, lists:keydelete(Block, 1, Blocks))
    end.
