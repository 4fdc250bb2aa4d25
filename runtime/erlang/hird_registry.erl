%% The node-wide handlers of `install' blocks.
%%
%% One process, started by the first block, keeps the open blocks and publishes their sum as a
%% persistent term, which a tool call reads without a copy. It watches each block's process, since
%% one that is killed runs no clean-up of its own.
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
    persistent_term:get(?MODULE, #{}).

ask(Request) ->
    hird_server:call(hird_server:ensure(?MODULE, fun() -> loop([]) end), Request).

%% Blocks is [{Monitor, Arms, RegistryInsideTheBlock}], the newest first.
loop(Blocks) ->
    receive
        {{Owner, _} = From, {open, Arms}} ->
            Block = monitor(process, Owner),
            Opened = publish(push(Block, Arms, Blocks)),
            hird_server:reply(From, Block),
            loop(Opened);
        {From, {close, Block}} ->
            demonitor(Block, [flush]),
            Closed = publish(remove(Block, Blocks)),
            hird_server:reply(From, ok),
            loop(Closed);
        {'DOWN', Block, process, _, _} ->
            loop(publish(remove(Block, Blocks)))
    end.

push(Block, Arms, Blocks) ->
    [{Block, Arms, hird_tool:install(Arms, registry(Blocks))} | Blocks].

%% Blocks of different processes may end in any order; the newer ones are laid again on the rest.
remove(Block, [{Block, _, _} | Older]) -> Older;
remove(Block, [{Newer, Arms, _} | Older]) -> push(Newer, Arms, remove(Block, Older)).

registry([]) -> #{};
registry([{_, _, Registry} | _]) -> Registry.

publish(Blocks) ->
    persistent_term:put(?MODULE, registry(Blocks)),
    Blocks.
