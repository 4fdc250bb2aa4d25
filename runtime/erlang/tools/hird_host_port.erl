%% The process that owns a host: it starts one on demand, numbers calls and passes on replies.
-module(hird_host_port).

-export([server/1]).

%% How long a host may take to exit by itself, and then once its keeper is told to kill it.
-define(STOP_MS, 2000).

-record(host, {
    kind :: python | mcp,
    port = none :: port() | none,
    %% Requests wait here, the latest first, until the host has loaded its externs.
    waiting = [] :: [{term(), term()}] | loaded,
    calls = #{} :: #{integer() => term()},
    %% Why the last host did not start.
    problems = [] :: [binary()]
}).

%% It answers `problems', `stop' and `{call, Target, Types, Args}'. `open' starts a host.
-spec server(python | mcp) -> pid().
server(Kind) ->
    Name = case Kind of python -> hird_python_host; mcp -> hird_mcp_host end,
    hird_server:ensure(Name, fun() -> process_flag(trap_exit, true), loop(#host{kind = Kind}) end).

loop(#host{port = Port} = Host) ->
    receive
        open ->
            loop(open(Host));
        {Port, {data, Reply}} ->
            loop(reply(binary_to_term(Reply), Host));
        {Port, {exit_status, Status}} ->
            loop(died(["exited with status ", integer_to_binary(Status)], Host));
        {'EXIT', Port, _} ->
            loop(died("exited", Host));
        {{_, _} = From, stop} ->
            close(Port),
            hird_server:reply(From, ok),
            stopped();
        {{_, _} = From, Request} ->
            loop(request({From, Request}, Host));
        _ ->
            loop(Host)
    end.

%% The run is ending, so a call is cut off rather than crashed.
stopped() ->
    receive
        {From, stop} -> hird_server:reply(From, ok), stopped()
    end.

request({From, problems}, #host{port = Port, waiting = Waiting} = Host) when
    Port =:= none; Waiting =:= loaded
->
    hird_server:reply(From, Host#host.problems),
    Host;
request(Request, #host{port = none} = Host) ->
    open(Host#host{waiting = [Request]});
request({From, {call, Target, Types, Args}}, #host{waiting = loaded, calls = Calls} = Host) ->
    Number = erlang:unique_integer([positive]),
    send(Host#host.port, {Number, Target, Types, Args}),
    Host#host{calls = Calls#{Number => From}};
request(Request, #host{waiting = Waiting} = Host) ->
    Host#host{waiting = [Request | Waiting]}.

reply({loaded, []}, #host{waiting = Waiting} = Host) ->
    lists:foldr(fun request/2, Host#host{waiting = loaded, problems = []}, Waiting);
reply({loaded, Problems}, #host{port = Port} = Host) ->
    close(Port),
    refuse([["cannot load the extern ", hird_show:text(Problem)] || Problem <- Problems], Host);
reply({Number, Outcome}, #host{calls = Calls} = Host) ->
    hird_server:reply(map_get(Number, Calls), Outcome),
    Host#host{calls = maps:remove(Number, Calls)}.

died(How, #host{kind = Kind, waiting = loaded, calls = Calls}) ->
    Crash = {crash, iolist_to_binary([title(Kind), " ", How, " during the call"])},
    _ = [hird_server:reply(From, Crash) || From <- maps:values(Calls)],
    #host{kind = Kind};
died(How, #host{kind = Kind} = Host) ->
    cannot_start([title(Kind), " ", How], Host).

cannot_start(Why, #host{kind = Kind} = Host) ->
    #{Kind := #{sources := Sources}} = hird_hosts:all(),
    Externs = [
        [[[lists:join(", ", [Name || {Name, _} <- Bound]), " "] || Bound =/= []], "(", Shown, ")"]
     || {_, _, Shown, Bound} <- Sources
    ],
    refuse([["cannot load the extern ", lists:join(", ", Externs), ": ", Why]], Host).

refuse(Reasons, #host{kind = Kind, waiting = Waiting}) ->
    Problems = [unicode:characters_to_binary(Reason) || Reason <- Reasons],
    Crash = {crash, iolist_to_binary(lists:join("; ", Problems))},
    _ = [
        hird_server:reply(From, case Request of problems -> Problems; _ -> Crash end)
     || {From, Request} <- Waiting
    ],
    #host{kind = Kind, problems = Problems}.

title(python) -> "the Python host";
title(mcp) -> "the MCP client".

%% The shell sends stdout to stderr before Python, or a script that stands for it, can print.
open(#host{kind = Kind, port = none} = Host) ->
    #{Kind := #{python := Own, script := Script, sources := Sources}} = hird_hosts:all(),
    {Python, Origin} = interpreter(Kind, Own),
    Command = [Python | flags(Kind)] ++ [Script, atom_to_list(Kind)],
    Args = ["-c", "exec \"$0\" \"$@\" >&2" | Command],
    Options = [{args, Args}, {packet, 4}, binary, nouse_stdio, exit_status],
    try runnable(Python) andalso open_port({spawn_executable, "/bin/sh"}, Options) of
        false ->
            cannot_start(["there is no Python at ", hird_show:path(Python), Origin], Host);
        Port ->
            send(Port, Sources),
            Host#host{port = Port}
    catch
        error:Reason -> cannot_start(["cannot start Python: ", file:format_error(Reason)], Host)
    end;
open(Host) ->
    Host.

interpreter(python, Own) ->
    case {os:getenv("HIRD_PYTHON", ""), os:getenv("VIRTUAL_ENV", "")} of
        {"", ""} -> {Own, ""};
        {"", Active} -> {filename:join([Active, "bin", "python"]), ", in VIRTUAL_ENV"};
        {Named, _} -> {Named, ", which HIRD_PYTHON names"}
    end;
interpreter(mcp, Own) ->
    {Own, ""}.

%% An entry's paths and arguments are UTF-8 in any locale. A user's own tools keep their settings.
flags(mcp) -> ["-X", "utf8"];
flags(python) -> [].

runnable(Python) when is_binary(Python) ->
    filelib:is_regular(Python);
runnable(Python) ->
    case lists:member($/, Python) of
        true -> filelib:is_regular(Python);
        false -> os:find_executable(Python) =/= false
    end.

%% If the port has closed, `loop/1' is about to hear of it.
send(Port, Term) ->
    try port_command(Port, term_to_binary(Term)) catch error:badarg -> false end.

close(none) ->
    ok;
close(Port) ->
    %% A host that reads nothing must not hold up this process.
    spawn(fun() -> send(Port, stop) end),
    exited(Port) orelse kill(erlang:port_info(Port, os_pid), Port),
    ok.

kill({os_pid, Keeper}, Port) ->
    _ = os:cmd("kill " ++ integer_to_list(Keeper)),
    exited(Port);
kill(undefined, _) ->
    true.

exited(Port) ->
    receive
        {Port, {exit_status, _}} -> true;
        {'EXIT', Port, _} -> true
    after ?STOP_MS -> false
    end.
