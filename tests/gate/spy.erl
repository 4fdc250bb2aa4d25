%% Notes in the file `spied' each handler that the dispatcher enters and leaves, and which kind of
%% process it is in. It reads the emulator's call trace, so the run is otherwise an ordinary one.
-module(spy).
-export([start/1, flush/1]).

start(_) ->
    Tracer = spawn(fun() -> note(element(2, file:open("spied", [write, raw]))) end),
    register(spy, Tracer),
    Folder = filename:dirname(code:which(?MODULE)),
    Modules = [list_to_atom(filename:rootname(It)) || It <- filelib:wildcard("*.beam", Folder)],
    [code:ensure_loaded(It) || It <- Modules],
    Actors = [It || It <- Modules, erlang:function_exported(It, '$module', 0),
        erlang:function_exported(It, handle, 2)],
    [erlang:trace_pattern({It, F, A}, true, [local]) || It <- Actors, {F, A} <- [{start, 1}, {handle, 2}]],
    erlang:trace_pattern({hird_task, run, 3}, true, [local]),
    erlang:trace_pattern({hird_tool, serve, 4}, [{'_', [], [{exception_trace}]}], [local]),
    erlang:trace(new_processes, true, [call, {tracer, Tracer}]),
    erlang:trace(self(), true, [call, {tracer, Tracer}]),
    ok.

flush(_) ->
    Delivered = erlang:trace_delivered(all),
    receive {trace_delivered, all, Delivered} -> spy ! {flush, self()} end,
    receive flushed -> ok end.

note(File) ->
    receive
        {flush, From} -> From ! flushed;
        Event -> file:write(File, io_lib:format("~w ~ts~n", [element(2, Event), words(Event)]))
    end,
    note(File).

words({trace, _, call, {hird_tool, serve, [Handler, _, _, #{name := Tool}]}}) ->
    ["enter ", Tool, " ", handler(Handler)];
words({trace, _, call, {hird_task, run, _}}) ->
    "is task";
words({trace, _, call, {Actor, start, _}}) ->
    ["is ", map_get(name, Actor:'$module'()), " init"];
words({trace, _, call, {Actor, handle, [Message, _]}}) ->
    #{name := Name, handlers := Handlers} = Actor:'$module'(),
    Tag = if is_tuple(Message) -> element(1, Message); true -> Message end,
    ["is ", Name, " ", element(1, map_get(Tag, Handlers))];
words(_) ->
    "leave".

handler({extern, erlang, Module, Function}) -> io_lib:format("~s.erl:~s", [Module, Function]);
handler({last_resort, _}) -> "built-in";
%% The dispatcher calls itself again once it has checked a generic handler's type.
handler({_, Code}) when is_tuple(Code) -> "again";
handler({Kind, _}) -> atom_to_list(Kind).
