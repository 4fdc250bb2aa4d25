%% Standard input for `ReadLine' and for externs, such as one that asks for approval.
%% Prompts go to stderr.
%%
%% `hird run' starts the emulator with no reader of stdin, and this one starts at the first request.
%% A program that asks for nothing thus takes no input and is never stopped as a background job.
-module(hird_stdin).

-export([read/3]).

%% Answers an input request. User is the emulator's own I/O server.
-spec read({io_request, pid(), term(), tuple()}, list | binary, pid() | undefined) -> ok.
read({io_request, From, Tag, Request}, Mode, User) ->
    io:put_chars(standard_error, io_lib:format_prompt(element(3, Request), unicode)),
    Silent = {io_request, From, Tag, setelement(3, Request, "")},
    case init:get_argument(noinput) of
        error when is_pid(User) ->
            _ = io:setopts(User, [Mode, {encoding, unicode}]),
            User ! Silent;
        _ ->
            hird_server:ensure(?MODULE, fun init/0) ! {Silent, Mode}
    end,
    ok.

init() ->
    loop({open_port({fd, 0, 0}, [in, binary, eof, {line, 65536}]), []}).

%% Input is the port, or `eof', and the characters read from it but not yet taken.
loop(Input) ->
    receive
        {{io_request, From, Tag, Request}, Mode} ->
            {Reply, Rest} = answer(Request, Input),
            From ! {io_reply, Tag, in_mode(Reply, element(2, Request), Mode)},
            %% A line that came too late for its reader, such as a task out of time, is the next's.
            case element(1, Request) =:= get_line andalso not is_process_alive(From) of
                true when is_list(Reply) -> loop({element(1, Rest), Reply});
                _ -> loop(Rest)
            end
    end.

answer({get_line, _, _}, Input) ->
    case fill(Input) of
        {eof, []} -> {eof, {eof, []}};
        {Port, Line} -> {Line, {Port, []}}
    end;
answer({get_chars, _, _, Count}, Input) ->
    characters(Count, fill(Input), []);
answer({get_until, _, _, Module, Function, Args}, Input) ->
    until(fun(State, Data) -> apply(Module, Function, [State, Data | Args]) end, [], fill(Input)).

characters(_, {eof, []} = Input, []) -> {eof, Input};
characters(Count, Input, Taken) when Count =:= 0; Input =:= {eof, []} ->
    {lists:reverse(Taken), Input};
characters(Count, {_, []} = Input, Taken) -> characters(Count, fill(Input), Taken);
characters(Count, {Port, [C | Rest]}, Taken) -> characters(Count - 1, {Port, Rest}, [C | Taken]).

until(Collect, State, {Port, Buffered}) ->
    case Collect(State, if Buffered =:= [] -> eof; true -> Buffered end) of
        {done, Result, eof} -> {Result, {Port, []}};
        {done, Result, Rest} -> {Result, {Port, Rest}};
        {more, Next} -> until(Collect, Next, fill({Port, []}))
    end.

fill({Port, []}) when is_port(Port) -> next_line(Port, <<>>);
fill(Input) -> Input.

next_line(Port, Start) ->
    receive
        {Port, {data, {eol, End}}} -> {Port, decode(<<Start/binary, End/binary, $\n>>)};
        {Port, {data, {noeol, More}}} -> next_line(Port, <<Start/binary, More/binary>>);
        {Port, eof} -> {eof, decode(Start)}
    end.

decode(Bytes) ->
    case unicode:characters_to_list(Bytes) of
        Characters when is_list(Characters) -> Characters;
        _ -> binary_to_list(Bytes)
    end.

in_mode(Text, unicode, binary) when is_list(Text) -> unicode:characters_to_binary(Text);
in_mode(Text, latin1, Mode) when is_list(Text) ->
    Bytes = unicode:characters_to_binary(Text),
    if Mode =:= binary -> Bytes; true -> binary_to_list(Bytes) end;
in_mode(Reply, _, _) -> Reply.
