%% The audit sink: one process that writes finished lines in the order in which they reach it.
%%
%% A caller hands over its line and goes on. Its line is in the sink's mailbox before anything that
%% it sends later is in another, which gives the order between processes. (An off-heap mailbox would
%% not keep that order.) A shared counter of unwritten bytes makes callers wait when the sink lags.
%%
%% The trace's events come the same way, so they and the records are in one order.
-module(hird_audit).

-export([open/2, open/3, log/1, trace/1, traced/0, close/1]).

-include_lib("kernel/include/file.hrl").

-define(BACKLOG_BYTES, (8 * 1024 * 1024)).
-define(BATCH_BYTES, (256 * 1024)).
-define(BATCH_MS, 2).
-define(EVENT_BYTES, 64).
%% Added to the backlog, this holds every caller.
-define(HOLD, (1 bsl 56)).

-type target() :: stdout | file:filename_all().

%% Starts the sink. A write that fails calls OnFailure, in the sink, and then ends it.
-spec open(target(), fun((Reason :: term()) -> term())) -> ok | {error, term()}.
open(Target, OnFailure) ->
    open(Target, OnFailure, #{}).

%% With `sync', a record is on the disk before `log/1' returns. `trace' says how the trace starts;
%% by default a new run begins at the log's end.
-spec open(target(), fun((term()) -> term()), #{sync => boolean(), trace => term()}) ->
    ok | {error, term()}.
open(Target, OnFailure, Options) ->
    Sink = hird_server:ensure(?MODULE, fun() -> init(Target, OnFailure, Options) end),
    hird_server:call(Sink, opened).

-spec log(binary()) -> ok.
log(Line) ->
    case persistent_term:get(?MODULE, none) of
        {Sink, Backlog, _} ->
            Sink ! {record, get(hird_id), Line},
            charge(Sink, Backlog, byte_size(Line));
        none ->
            %% Erlang code has called a Hirð function outside a run. Nothing will close the sink
            %% before the node halts, so each call waits until its line is written.
            ok = open(stdout, fun(_) -> ok end, #{sync => true}),
            log(Line)
    end.

-spec trace(hird_trace:event()) -> ok.
trace(Event) ->
    case persistent_term:get(?MODULE, none) of
        {Sink, Backlog, true} ->
            Sink ! {event, Event},
            %% Held callers are those of tools: an event waits only for a real backlog.
            case atomics:add_get(Backlog, 1, ?EVENT_BYTES) rem ?HOLD > ?BACKLOG_BYTES of
                true -> hird_server:call(Sink, written);
                false -> ok
            end;
        _ ->
            ok
    end.

charge(Sink, Backlog, Bytes) ->
    case atomics:add_get(Backlog, 1, Bytes) > ?BACKLOG_BYTES of
        true -> hird_server:call(Sink, written);
        false -> ok
    end.

-spec traced() -> boolean().
traced() ->
    element(3, persistent_term:get(?MODULE, {none, none, false})).

%% Writes the whole backlog, and ends the trace with Last. From here on no tool call returns, so
%% none returns unrecorded.
-spec close([hird_trace:event()]) -> ok.
close(Last) ->
    case persistent_term:get(?MODULE, none) of
        {Sink, Backlog, _} ->
            atomics:add(Backlog, 1, ?HOLD),
            hird_server:call(Sink, {close, Last});
        none ->
            ok
    end.

init(Target, OnFailure, Options) ->
    process_flag(trap_exit, true),
    process_flag(priority, high),
    process_flag(min_heap_size, 50000),
    process_flag(min_bin_vheap_size, 200000),
    case open_files(Target, Options) of
        {ok, Device, Trace} ->
            Sync = maps:get(sync, Options, false),
            Backlog = atomics:new(1, []),
            Sync andalso atomics:put(Backlog, 1, ?HOLD),
            persistent_term:put(?MODULE, {self(), Backlog, Trace =/= none}),
            Sink = #{device => Device, backlog => Backlog, on_failure => OnFailure,
                     sync => Sync andalso Trace =/= none},
            loop(Sink, Trace, [], 0);
        Error ->
            unregister(?MODULE),
            receive {From, opened} -> hird_server:reply(From, Error) end
    end.

%% Batch holds lines, the newest first. Size counts their bytes and those of unwritten events.
loop(Sink, Trace, Batch, Size) when Size >= ?BATCH_BYTES ->
    loop(Sink, write(Sink, Trace, Batch, Size), [], 0);
loop(Sink, Trace, Batch, Size) ->
    receive
        {record, Owner, Line} ->
            Size =:= 0 andalso erlang:send_after(?BATCH_MS, self(), due),
            loop(Sink, own(Owner, Trace), [Line | Batch], Size + byte_size(Line));
        {event, Event} ->
            Size =:= 0 andalso erlang:send_after(?BATCH_MS, self(), due),
            loop(Sink, hird_trace_writer:add(Event, Trace), Batch, Size + ?EVENT_BYTES);
        due ->
            loop(Sink, write(Sink, Trace, Batch, Size), [], 0);
        {From, {close, Last}} ->
            Events = [Event || Trace =/= none, Event <- Last],
            Ended = lists:foldl(fun hird_trace_writer:add/2, Trace, Events),
            _ = write(Sink, Ended, Batch, Size),
            hird_server:reply(From, ok),
            receive after infinity -> ok end;
        {From, Request} when Request =:= written; Request =:= opened ->
            Written = write(Sink, Trace, Batch, Size),
            hird_server:reply(From, ok),
            loop(Sink, Written, [], 0)
    end.

own(_, none) -> none;
own(undefined, Trace) -> hird_trace_writer:call(outside, Trace);
own(Owner, Trace) -> hird_trace_writer:call(Owner, Trace).

%% The trace goes first, so that it covers every record in the log.
write(#{device := Device, backlog := Backlog} = Sink, Trace, Batch, Size) ->
    Sync = map_get(sync, Sink) andalso Batch =/= [],
    Written =
        case Trace =/= none andalso hird_trace_writer:write(Trace, Sync) of
            false -> none;
            {ok, Next} -> Next;
            {error, Reason} -> check({error, {trace, Reason}}, Sink)
        end,
    Batch =/= [] andalso check(write_device(Device, iolist_to_binary(lists:reverse(Batch))), Sink),
    Sync andalso check(file:datasync(Device), Sink),
    atomics:sub(Backlog, 1, Size),
    Written.

check(ok, _) ->
    ok;
check({error, Reason}, #{on_failure := OnFailure}) ->
    OnFailure(Reason),
    exit({audit_write_failed, Reason}).

%% Devices

open_files(Target, Options) ->
    case open_device(Target) of
        {ok, Device} ->
            case open_trace(Target, Options) of
                {ok, Trace} -> {ok, Device, Trace};
                {error, Reason} -> {error, {trace, Reason}}
            end;
        Error ->
            Error
    end.

%% A name such as /dev/stdout may lead to a regular file, but is no place for a trace.
open_trace(stdout, _) ->
    {ok, none};
open_trace("/dev/" ++ Name, _) when hd(Name) =:= $f; Name =:= "stdout"; Name =:= "stderr" ->
    {ok, none};
open_trace(Path, Options) ->
    case file:read_file_info(Path, [raw]) of
        {ok, #file_info{type = regular, size = Bytes}} ->
            hird_trace_writer:open(hird_trace:path(Path), maps:get(trace, Options, {run, Bytes}));
        _ ->
            {ok, none}
    end.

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
