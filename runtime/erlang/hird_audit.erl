%% The audit sink: one process that writes finished lines in the order in which they reach it.
%%
%% A caller hands over its line and goes on. Its line is in the sink's mailbox before anything that
%% it sends later is in another, which gives the order between processes. (An off-heap mailbox would
%% not keep that order.) A shared counter of unwritten bytes makes callers wait when the sink lags.
-module(hird_audit).

-export([open/2, log/1, close/0]).

-define(BACKLOG_BYTES, (8 * 1024 * 1024)).
-define(BATCH_BYTES, (256 * 1024)).
-define(BATCH_MS, 2).
%% Added to the backlog, this holds every caller.
-define(HOLD, (1 bsl 56)).

-type target() :: stdout | file:filename_all().

%% Starts the sink. A write that fails calls OnFailure, in the sink, and then ends it.
-spec open(target(), fun((Reason :: term()) -> term())) -> ok | {error, term()}.
open(Target, OnFailure) ->
    start(Target, OnFailure, 0).

-spec log(binary()) -> ok.
log(Line) ->
    case persistent_term:get(?MODULE, none) of
        {Sink, Backlog} ->
            Sink ! Line,
            case atomics:add_get(Backlog, 1, byte_size(Line)) > ?BACKLOG_BYTES of
                true -> hird_server:call(Sink, written);
                false -> ok
            end;
        none ->
            %% Erlang code has called a Hirð function outside a run. Nothing will close the sink
            %% before the node halts, so each call waits until its line is written.
            ok = start(stdout, fun(_) -> ok end, ?HOLD),
            log(Line)
    end.

%% Writes the whole backlog. From here on no tool call returns, so none returns unrecorded.
-spec close() -> ok.
close() ->
    {Sink, Backlog} = persistent_term:get(?MODULE),
    atomics:add(Backlog, 1, ?HOLD),
    hird_server:call(Sink, close).

start(Target, OnFailure, Held) ->
    Sink = hird_server:ensure(?MODULE, fun() -> init(Target, OnFailure, Held) end),
    hird_server:call(Sink, opened).

init(Target, OnFailure, Held) ->
    process_flag(trap_exit, true),
    process_flag(priority, high),
    case open_device(Target) of
        {ok, Device} ->
            Backlog = atomics:new(1, []),
            atomics:put(Backlog, 1, Held),
            persistent_term:put(?MODULE, {self(), Backlog}),
            loop(#{device => Device, backlog => Backlog, on_failure => OnFailure}, [], 0);
        Error ->
            unregister(?MODULE),
            receive {From, opened} -> hird_server:reply(From, Error) end
    end.

%% Batch holds Size bytes of lines, the newest first.
loop(Sink, Batch, Size) when Size >= ?BATCH_BYTES ->
    write(Sink, Batch, Size),
    loop(Sink, [], 0);
loop(Sink, Batch, Size) ->
    receive
        Line when is_binary(Line) ->
            Size =:= 0 andalso erlang:send_after(?BATCH_MS, self(), due),
            loop(Sink, [Line | Batch], Size + byte_size(Line));
        due ->
            write(Sink, Batch, Size),
            loop(Sink, [], 0);
        {From, close} ->
            write(Sink, Batch, Size),
            hird_server:reply(From, ok),
            receive after infinity -> ok end;
        {From, Request} when Request =:= written; Request =:= opened ->
            write(Sink, Batch, Size),
            hird_server:reply(From, ok),
            loop(Sink, [], 0)
    end.

write(_, [], _) ->
    ok;
write(#{device := Device, backlog := Backlog, on_failure := OnFailure}, Batch, Size) ->
    case write_device(Device, iolist_to_binary(lists:reverse(Batch))) of
        ok ->
            atomics:sub(Backlog, 1, Size);
        {error, Reason} ->
            OnFailure(Reason),
            exit({audit_write_failed, Reason})
    end.

%% Devices

%% With these limits the port is busy for as long as it holds any byte.
open_device(stdout) ->
    {ok, open_port({fd, 1, 1}, [out, binary, {busy_limits_port, {1, 1}}])};
open_device(Path) ->
    case file:open(Path, [append, raw, binary]) of
        {ok, File} -> end_last_line(Path, File);
        Error -> Error
    end.

%% A log may lack its last newline, and a new record must not join that line.
end_last_line(Path, File) ->
    case file:position(File, eof) of
        {ok, Size} when Size > 0 ->
            case byte_at(Path, Size - 1) of
                {ok, <<Last>>} when Last =/= $\n ->
                    case file:write(File, <<"\n">>) of
                        ok -> {ok, File};
                        Error -> Error
                    end;
                _ ->
                    {ok, File}
            end;
        _ ->
            {ok, File}
    end.

byte_at(Path, Offset) ->
    case file:open(Path, [read, raw, binary]) of
        {ok, File} ->
            Read = file:pread(File, Offset, 1),
            _ = file:close(File),
            Read;
        Error ->
            Error
    end.

%% Returns once the operating system has the bytes.
write_device(Port, Bytes) when is_port(Port) ->
    try
        port_command(Port, Bytes),
        drain(Port)
    catch
        error:badarg -> port_failure(Port)
    end;
write_device(File, Bytes) ->
    file:write(File, Bytes).

drain(Port) ->
    case erlang:port_info(Port, queue_size) of
        {queue_size, 0} ->
            ok;
        {queue_size, _} ->
            %% A command to a busy port suspends its sender.
            port_command(Port, <<>>),
            drain(Port);
        undefined ->
            port_failure(Port)
    end.

port_failure(Port) ->
    receive {'EXIT', Port, Reason} -> {error, Reason} end.
