%% Compiles batches of modules for compiler.py, on every core, until its input closes.
%%
%% A packet is a list of fields, each a 32-bit length and that many bytes.
%%
%%     greeting  the path of the compiler's own code; once, first
%%     pulse     no fields; every second, while a batch is under way
%%     request   Name, Source, Home, CodeDir, and so on for each module of the batch
%%     reply     Name, Beam, Messages; one packet for each module, in any order
%%
%% Home is empty for a self-contained module. Otherwise headers are looked for there, and parse
%% transforms in CodeDir. The working directory is a scratch folder that belongs to this process.
-module(hird_compile_server).
-export([serve/0]).

%% Most of a compilation's time would otherwise go to growing its heap.
-define(WORKER_HEAP_WORDS, 1000000).

serve() ->
    process_flag(trap_exit, true),
    %% Standard output carries the packets, so nothing else may print there.
    logger:set_primary_config(level, none),
    group_leader(whereis(standard_error), self()),
    code:del_path("."),
    process_flag(priority, high),
    Port = open_port({fd, 0, 1}, [binary, eof, {packet, 4}]),
    send(Port, [unicode:characters_to_binary(code:which(compile))]),
    loop(Port, [], #{}).

send(Port, Fields) ->
    Port ! {self(), {command, [<<(byte_size(Field)):32, Field/binary>> || Field <- Fields]}}.

loop(Port, Waiting, Running) ->
    case Waiting =/= [] andalso map_size(Running) < erlang:system_info(schedulers_online) of
        true ->
            [Job | Rest] = Waiting,
            Worker = spawn_opt(fun() -> exit({done, compile_job(Job)}) end,
                               [link, {min_heap_size, ?WORKER_HEAP_WORDS}]),
            loop(Port, Rest, Running#{Worker => element(1, Job)});
        false ->
            await(Port, Waiting, Running)
    end.

await(Port, Waiting, Running) ->
    receive
        {Port, {data, Packet}} ->
            Fields = [Field || <<Size:32, Field:Size/binary>> <= Packet],
            loop(Port, Waiting ++ jobs(Fields), Running);
        {'EXIT', Worker, Result} when is_map_key(Worker, Running) ->
            {Name, Others} = maps:take(Worker, Running),
            send(Port, [Name | outcome(Result)]),
            loop(Port, Waiting, Others);
        {Port, eof} ->
            stop(Running);
        {'EXIT', Port, _} ->
            stop(Running)
    after pulse_interval(Running) ->
        send(Port, []),
        await(Port, Waiting, Running)
    end.

pulse_interval(Running) when map_size(Running) =:= 0 -> infinity;
pulse_interval(_) -> 1000.

%% The owner may have been killed, so the scratch folder is removed from this side too.
stop(Running) ->
    [exit(Worker, kill) || Worker <- maps:keys(Running)],
    case file:get_cwd() of
        {ok, Scratch} ->
            case filename:basename(Scratch) of
                "hird-compile-" ++ _ -> file:del_dir_r(Scratch);
                _ -> ok
            end;
        {error, _} -> ok
    end,
    halt(0, [{flush, false}]).

jobs([Name, Source, Home, CodeDir | Rest]) -> [{Name, Source, Home, CodeDir} | jobs(Rest)];
jobs([]) -> [].

outcome({done, {Beam, Messages}}) -> [Beam, unicode:characters_to_binary(Messages)];
outcome(Crash) ->
    outcome({done, {<<>>, io_lib:format("the Erlang compiler failed: ~0tP~n", [Crash, 30])}}).

compile_job({Name, Source, Home, CodeDir}) ->
    File = text(Name) ++ ".erl",
    case is_core_module(binary_to_atom(Name)) of
        true ->
            {<<>>, [File, ": Erlang/OTP has a module of this name already; rename the file\n"]};
        false ->
            ok = file:write_file(File, Source),
            try compile_file(File, binary_to_atom(Name), surroundings(Home, CodeDir))
            after file:delete(File)
            end
    end.

%% The emulator and the support library rely on these, so a program may not replace one.
is_core_module(Module) ->
    Beam = atom_to_list(Module) ++ ".beam",
    lists:member(Module, erlang:pre_loaded()) orelse
        lists:any(fun(App) -> filelib:is_file(filename:join([code:lib_dir(App), ebin, Beam])) end,
                  [kernel, stdlib]).

surroundings(<<>>, _) -> [];
surroundings(Home, CodeDir) ->
    code:add_pathz(text(CodeDir)),
    code:add_pathz(text(Home)),
    [{i, text(Home)}].

compile_file(File, Module, Options) ->
    Fixed = [binary, return, deterministic, no_spawn_compiler_process],
    case compile:noenv_file(File, Fixed ++ Options) of
        {ok, Module, Beam, Warnings} when is_binary(Beam) ->
            {Beam, describe("warning: ", Warnings)};
        {ok, Other, _, _} ->
            {<<>>, io_lib:format("~ts: the module is named ~tw, but its file requires ~tw~n",
                                 [File, Other, Module])};
        {error, Errors, Warnings} ->
            {<<>>, describe("", Errors) ++ describe("warning: ", Warnings)}
    end.

describe(Prefix, Files) ->
    [io_lib:format("~ts~ts: ~ts~ts~n", [File, place(Place), Prefix, Pass:format_error(Reason)])
     || {File, Problems} <- Files, {Place, Pass, Reason} <- Problems].

place({Line, Column}) -> io_lib:format(":~b:~b", [Line, Column]);
place(Line) when is_integer(Line) -> io_lib:format(":~b", [Line]);
place(_) -> "".

text(Bytes) -> unicode:characters_to_list(Bytes).
