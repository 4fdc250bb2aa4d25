%% Where the sink's bytes go: standard output or a file, and whether that is still the same file.
-module(hird_audit_file).

-export([open/1, write/2, identity/1, grown/2, check/2, sync_directory/1]).
-export([create/2, read/3]).
-export_type([target/0, device/0, identity/0]).

-include_lib("kernel/include/file.hrl").

-type target() :: stdout | file:filename().
-type device() :: port() | file:io_device().
%% Which regular file a path leads to, and how long that is.
-type identity() :: {{Device :: integer(), Inode :: integer()}, Bytes :: non_neg_integer()}.

-spec identity(file:filename()) -> identity() | none.
identity(Path) ->
    case file:read_file_info(Path, [raw, {time, posix}]) of
        {ok, #file_info{type = regular, major_device = Device, inode = Inode, size = Bytes}} ->
            {{Device, Inode}, Bytes};
        _ ->
            none
    end.

-spec grown(non_neg_integer(), identity()) -> identity().
grown(More, {File, Bytes}) ->
    {File, Bytes + More}.

%% Whether the path still leads to that file, and the file has lost nothing.
-spec check(file:filename(), identity() | none) ->
    {ok, identity()} | {error, {spoilt, gone | replaced | truncated}}.
check(Path, Known) ->
    case {identity(Path), Known} of
        {{File, Bytes} = Now, {File, Least}} when Bytes >= Least -> {ok, Now};
        {{File, _}, {File, _}} -> {error, {spoilt, truncated}};
        {none, _} -> {error, {spoilt, gone}};
        _ -> {error, {spoilt, replaced}}
    end.

%% Without this, a power cut could lose a new file whose contents were synced.
-spec sync_directory(file:filename()) -> ok | {error, term()}.
sync_directory(Path) ->
    case file:open(filename:dirname(Path), [read, raw, directory]) of
        {ok, Directory} -> try file:sync(Directory) after file:close(Directory) end;
        Error -> Error
    end.

%% Writes a whole file, and syncs it.
-spec create(file:filename(), iodata()) -> ok | {error, term()}.
create(Path, Bytes) ->
    case file:open(Path, [write, raw, binary]) of
        {ok, File} ->
            try file:write(File, Bytes) of
                ok -> file:datasync(File);
                Error -> Error
            after
                file:close(File)
            end;
        Error ->
            Error
    end.

%% As many of these bytes as can be read.
-spec read(file:filename(), non_neg_integer(), non_neg_integer()) -> binary().
read(Path, Offset, Count) ->
    case identity(Path) =/= none andalso file:open(Path, [read, raw, binary]) of
        {ok, File} ->
            Read = file:pread(File, Offset, Count),
            _ = file:close(File),
            case Read of {ok, Bytes} -> Bytes; _ -> <<>> end;
        _ ->
            <<>>
    end.

%% With these limits the port is busy for as long as it holds any byte.
-spec open(target()) -> {ok, device()} | {error, term()}.
open(stdout) ->
    {ok, open_port({fd, 1, 1}, [out, binary, {busy_limits_port, {1, 1}}])};
open(Path) ->
    case file:open(Path, [append, raw, binary]) of
        {ok, File} -> end_last_line(Path, File);
        Error -> Error
    end.

%% A log may lack its last newline, and a new record must not join that line.
end_last_line(Path, File) ->
    case file:position(File, eof) of
        {ok, Size} when Size > 0 ->
            case read(Path, Size - 1, 1) of
                <<Last>> when Last =/= $\n ->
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

%% Returns once the operating system has the bytes.
-spec write(device(), binary()) -> ok | {error, term()}.
write(Port, Bytes) when is_port(Port) ->
    try
        port_command(Port, Bytes),
        drain(Port)
    catch
        error:badarg -> port_failure(Port)
    end;
write(File, Bytes) ->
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
