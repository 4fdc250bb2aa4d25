%% Starting and calling the library's own processes. They are unlinked receive loops.
-module(hird_server).

-export([ensure/2, call/2, reply/2]).

%% The process registered as Name, started with Loop if there is none. Of racing callers one wins.
-spec ensure(atom(), fun(() -> term())) -> pid().
ensure(Name, Loop) ->
    case whereis(Name) of
        undefined ->
            Pid = spawn(fun() -> receive registered -> Loop() end end),
            try register(Name, Pid) of
                true -> Pid ! registered, Pid
            catch
                error:badarg -> exit(Pid, kill), ensure(Name, Loop)
            end;
        Pid ->
            Pid
    end.

%% Sends `{From, Request}' and waits for the reply, with no time limit.
-spec call(pid(), term()) -> term().
call(Server, Request) ->
    Monitor = monitor(process, Server),
    Server ! {{self(), Monitor}, Request},
    receive
        {Monitor, Reply} ->
            demonitor(Monitor, [flush]),
            Reply;
        {'DOWN', Monitor, process, _, Reason} ->
            error(Reason)
    end.

-spec reply({pid(), reference()}, term()) -> ok.
reply({Pid, Tag}, Reply) ->
    Pid ! {Tag, Reply},
    ok.
