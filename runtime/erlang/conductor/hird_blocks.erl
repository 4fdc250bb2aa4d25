%% The `install' blocks of a conducted run.
%%
%% While the trace is followed, a process may close a block long before the event in which another
%% sees it. So a closed block is kept until the last such event, and no longer.
-module(hird_blocks).

-export([new/1, open/3, close/2, close_all/2, open_now/1, view/3]).
-export([passed/3, leave_trace/1]).
-export_type([block/0, blocks/0, content/0, view/0, sightings/0]).

-type block() :: {Owner :: hird_trace:id(), Serial :: pos_integer()}.
%% Its arms, and whether it was opened in a farewell.
-type content() :: {[hird_tool:arm()], boolean()}.
-type view() :: [{block(), content()}].
%% For each block that another process sees, where the trace says so for the last time.
-type sightings() :: #{block() => Offset :: non_neg_integer()}.

-record(blocks, {
    arms = #{} :: #{block() => content()},
    %% The newest first.
    open = [] :: [block()],
    sightings :: sightings()
}).

-opaque blocks() :: #blocks{}.

-spec new(sightings()) -> blocks().
new(Sightings) ->
    #blocks{sightings = Sightings}.

-spec open(block(), content(), blocks()) -> blocks().
open(Block, Arms, #blocks{arms = Known, open = Open} = Blocks) ->
    Blocks#blocks{arms = Known#{Block => Arms}, open = [Block | Open]}.

-spec close(block(), blocks()) -> blocks().
close(Block, #blocks{open = Open} = Blocks) ->
    release(Block, Blocks#blocks{open = lists:delete(Block, Open)}).

-spec close_all(hird_trace:id(), blocks()) -> blocks().
close_all(Owner, #blocks{open = Open} = Blocks) ->
    lists:foldl(fun close/2, Blocks, [Block || {Id, _} = Block <- Open, Id =:= Owner]).

release(Block, #blocks{arms = Arms, open = Open, sightings = Sightings} = Blocks) ->
    case is_map_key(Block, Sightings) orelse lists:member(Block, Open) of
        true -> Blocks;
        false -> Blocks#blocks{arms = maps:remove(Block, Arms)}
    end.

-spec open_now(blocks()) -> view().
open_now(#blocks{open = Open} = Blocks) ->
    {_, View} = view(Open, [], Blocks),
    View.

%% The named blocks, with those that the trace has Kept, and whether that is all of them.
-spec view([block()], Kept :: view(), blocks()) -> {boolean(), view()}.
view(Named, Kept, #blocks{arms = Arms}) ->
    Known = maps:merge(Arms, maps:from_list(Kept)),
    View = [{Block, map_get(Block, Known)} || Block <- Named, is_map_key(Block, Known)],
    {length(View) =:= length(Named), View}.

%% The event at Offset has seen these blocks.
-spec passed([block()], non_neg_integer(), blocks()) -> blocks().
passed(Named, Offset, Blocks) ->
    Pass = fun
        (Block, #blocks{sightings = Sightings} = Now) when map_get(Block, Sightings) =< Offset ->
            release(Block, Now#blocks{sightings = maps:remove(Block, Sightings)});
        (_, Now) ->
            Now
    end,
    lists:foldl(Pass, Blocks, Named).

-spec leave_trace(blocks()) -> blocks().
leave_trace(#blocks{arms = Arms, open = Open} = Blocks) ->
    Blocks#blocks{arms = maps:with(Open, Arms), sightings = #{}}.
