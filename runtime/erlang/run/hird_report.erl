%% The wording of crash reports: what happened, to whom, and where in the Hirð source.
%% A run in which nothing goes wrong never loads this module.
-module(hird_report).

-export([main/2, actor/4, linked/3, gave_up/1, dropped/1, cut_off/1, sink/3, internal/1]).
-export([failure/1, failure_by_link/1, explain/3, position/2]).

-type crash() :: {Reason :: term(), Stack :: list()}.

-spec main(hird_error:at(), crash()) -> unicode:chardata().
main(At, Crash) ->
    ["runtime error: ", explain(Crash, At, "in main")].

-spec actor(module(), hird_actor:parent(), init | {handling, term()}, crash()) ->
    unicode:chardata().
actor(Actor, Parent, Doing, Crash) ->
    #{file := File, line := Line} = Declared = Actor:'$module'(),
    {Activity, Start} =
        case {Doing, Declared} of
            {init, #{lines := #{start := Init}}} ->
                {"in init", Init};
            {init, _} ->
                {"in init", Line};
            {{handling, Tag}, #{handlers := Handlers}} ->
                {Name, Handler} = maps:get(Tag, Handlers, {hird_show:value(Tag), Line}),
                {["while handling ", Name], Handler}
        end,
    [who(Actor, Parent), " crashed: ", explain(Crash, {File, Start}, Activity)].

-spec linked(module(), hird_actor:parent(), term()) -> unicode:chardata().
linked(Actor, Parent, Reason) ->
    [who(Actor, Parent), " crashed with a process linked to it: ", exit_reason(Reason)].

-spec gave_up(module()) -> unicode:chardata().
gave_up(Sup) ->
    ["supervisor ", name(Sup), " gave up: ", budget(Sup)].

-spec dropped(hird_family:address()) -> unicode:chardata().
dropped({_, Sup, _, _} = Member) ->
    [who(hird_family:actor(Member), Member), " is dropped until its next message: ", budget(Sup)].

budget(Sup) ->
    #{file := File, line := Line, intensity := Intensity, period := Period} = Sup:'$module'(),
    Budget = io_lib:format("more than ~b restart(s) in ~b s", [Intensity, Period]),
    [Budget, "\n  at ", place({File, Line})].

%% The text of a task's `Crashed'. It has no place, since an edit must not change a replay's values.
-spec failure(crash()) -> binary().
failure({Reason, Stack}) ->
    unicode:characters_to_binary(message(Reason, cause(Stack))).

-spec failure_by_link(term()) -> binary().
failure_by_link(Reason) ->
    unicode:characters_to_binary(["an actor that it spawned crashed: ", exit_reason(Reason)]).

-spec cut_off(hird_call:flight()) -> unicode:chardata().
cut_off(#{site := #{name := Tool, caller := Caller, at := At}, id := Id}) ->
    ["a call of ", Tool, " was cut off with no record, and may have acted\n  at ", place(At),
     ", in ", Caller, ", with the id ", Id].

-spec sink(string(), stdout | file:filename(), term()) -> unicode:chardata().
sink(_, Path, {trace, {spoilt, How}}) ->
    spoilt("trace ", hird_trace:path(Path), How);
sink(_, Path, {spoilt, How}) ->
    spoilt("log ", Path, How);
sink(Verb, Path, {trace, Reason}) ->
    Trace = hird_show:path(hird_trace:path(Path)),
    ["cannot ", Verb, " the trace ", Trace, ": ", hird_trace:format_error(Reason)];
sink(Verb, stdout, Reason) ->
    ["cannot ", Verb, " audit records to standard output: ", file:format_error(Reason)];
sink(Verb, Path, Reason) ->
    ["cannot ", Verb, " the audit file ", hird_show:path(Path), ": ", file:format_error(Reason)].

spoilt(What, Path, How) ->
    Cause =
        case How of
            gone -> "deleted or renamed";
            replaced -> "replaced by another file";
            truncated -> "truncated"
        end,
    ["stopping, because the ", What, hird_show:path(Path), " was ", Cause, " during the run",
     "\n  Restore it before you resume."].

-spec internal(crash()) -> unicode:chardata().
internal(Crash) ->
    io_lib:format("internal error in the runtime: ~0tP", [Crash, 30]).

who(Actor, {supervisor, Sup, Id}) ->
    ["actor ", name(Actor), " (child ", atom_to_binary(Id), " of ", name(Sup), ")"];
who(Actor, {'$member', Sup, Id, Key}) ->
    Member = [hird_show:value(Key), " of ", atom_to_binary(Id), " in ", name(Sup)],
    ["actor ", name(Actor), " (member ", Member, ")"];
who(Actor, _) ->
    ["actor ", name(Actor)].

name(Module) ->
    map_get(name, Module:'$module'()).

place({File, Line}) ->
    [File, $:, integer_to_binary(Line)].

-spec explain(crash(), hird_error:at(), Activity :: unicode:chardata()) -> unicode:chardata().
explain({Reason, Stack}, Default, Activity) ->
    Cause = cause(Stack),
    At = position(Stack, Default),
    [message(Reason, Cause), extern(Cause, Stack), "\n  at ", place(At), ", ", Activity,
     hint(Reason)].

cause([{erlang, Operator, _, _} | _]) when Operator =:= '*'; Operator =:= '+'; Operator =:= '-' ->
    #{arithmetic => true};
cause(Stack) ->
    hird_error:cause(Stack).

%% The position that the library gave, else that of the innermost Hirð function on the stack.
-spec position(list(), hird_error:at()) -> {unicode:chardata(), pos_integer()}.
position([{hird_error, crash, _, [{file, File}, {line, Line} | _]} | _], _) ->
    {File, Line};
position([{Module, Function, _, _} | Callers], Default) ->
    Declared = erlang:function_exported(Module, '$module', 0) andalso Module:'$module'(),
    Name = enclosing(atom_to_list(Function)),
    case Declared of
        #{file := File, lines := #{Name := Line}} -> {File, Line};
        #{handlers := _} -> Default;
        _ -> position(Callers, Default)
    end;
position(_, Default) ->
    Default.

%% Erlang calls a lambda `-name/2-fun-0-'.
enclosing([$- | Lambda]) -> list_to_atom(lists:takewhile(fun(C) -> C =/= $/ end, Lambda));
enclosing(Name) -> list_to_atom(Name).

extern(#{extern := {Module, Function}, site := #{name := Tool}}, Stack) ->
    Places = [
        [" (", place({filename:basename(File), Line}), ")"]
     || {M, _, _, [{file, File}, {line, Line} | _]} <- Stack, M =:= Module
    ],
    Extern = [atom_to_binary(Module), $:, label(Function)],
    ["\n  in the extern ", Extern, lists:sublist(Places, 1), ", serving ", Tool];
extern(_, _) ->
    [].

hint({unhandled_tool, _}) ->
    "\n  A `handle` block serves only its own process: an actor needs an `install` arm.";
hint(_) ->
    [].

%% Why another process ended.
exit_reason({Reason, Stack}) when is_list(Stack) -> message(Reason, cause(Stack));
exit_reason({shutdown, {failed_to_start_child, Id, Reason}}) ->
    ["it could not start its child ", atom_to_binary(Id), ": ", exit_reason(Reason)];
exit_reason({already_started, _}) -> "that supervisor is already running";
exit_reason(shutdown) -> "it was shut down";
exit_reason(Reason) -> message(Reason, #{}).

message(Message, _) when is_binary(Message) ->
    hird_show:text(Message);
%% An extern's reasons are its own, whatever they look like.
message(undef, #{extern := _}) ->
    "undef: an Erlang function is missing or not exported";
message(Reason, #{extern := _}) ->
    hird_show:term(Reason);
message({unhandled_tool, Function}, #{site := #{name := Tool, caller := Caller}}) ->
    ["no handler for the tool ", Tool, ", called by ", Caller, code(unhandled_tool, Function)];
message({Kind, Function, #{expected := _} = Mismatch}, #{site := #{name := Tool}}) ->
    What =
        case Kind of
            handler_result -> ["the handler of ", Tool, " returned a value of the wrong type"];
            handler_error -> ["the handler of ", Tool, " raised an error that the tool lacks"];
            tool_args -> ["the arguments of ", Tool, " cannot be recorded"]
        end,
    [What, code(Kind, Function), "\n  ", mismatch(Mismatch)];
message({handler_type, Function, #{served := Served, called := Called}}, #{site := Site}) ->
    Namesake = [", with a type from another module" || signature(Served) =:= signature(Called)],
    ["the handler of ", map_get(name, Site), " has another type than this call",
     code(handler_type, Function), "\n  the handler is ", signature(Served),
     "\n  the call needs ", signature(Called), Namesake];
message({uncaught_error, Type, Value}, _) ->
    ["uncaught error ", hird_show:value(Value), " of type ", Type];
message({request_failed, Tag, Why}, _) ->
    ["the request ", hird_show:value(Tag), " failed: ", unanswered(Why)];
message({spawn_failed, Actor, Reason}, _) ->
    ["the init of ", name(Actor), " crashed: ", exit_reason(Reason)];
message({child_failed, Sup, Id, Reason}, _) ->
    [name(Sup), " could not start its child ", atom_to_binary(Id), ": ", exit_reason(Reason)];
message({already_started, Sup}, _) ->
    ["the supervisor ", name(Sup), " is already running"];
message({no_supervisor, Sup}, _) ->
    ["the supervisor ", name(Sup), " is not running"];
message({no_child, Id}, #{supervisor := Sup}) ->
    ["the child ", atom_to_binary(Id), " of ", name(Sup), " is not running", code(no_child, Id)];
message({child_in_init, Sup}, _) ->
    ["an init cannot ask its own supervisor for a child: ", name(Sup), " is waiting for that init"];
message({supervisor_down, Sup, Reason}, _) ->
    ["the supervisor ", name(Sup), " has exited ", hird_show:term({supervisor_down, Sup, Reason})];
message(stand_in_task, _) ->
    "a task cannot stand: call `stand()` from `main` itself";
message({negative_delay, Delay}, _) ->
    ["schedule was given a negative delay, ", integer_to_binary(Delay), " ms"];
message(division_by_zero, _) ->
    "division by zero";
message(badarith, _) ->
    "arithmetic with no finite result";
message(system_limit, #{arithmetic := true}) ->
    "an Int grew too large for this Erlang/OTP release (system_limit)";
message(function_clause, _) ->
    "no pattern matches";
message({Kind, Value}, _) when Kind =:= badmatch; Kind =:= case_clause ->
    ["no pattern matches ", hird_show:value(Value)];
message(Reason, _) ->
    hird_show:term(Reason).

%% The reason as Erlang code sees it, which is also what to search the manual for.
code(Kind, Subject) when Kind =:= unhandled_tool; Kind =:= no_child ->
    [" {", atom_to_binary(Kind), ", ", atom_to_binary(Subject), "}"];
code(Kind, Subject) ->
    [" {", atom_to_binary(Kind), ", ", atom_to_binary(Subject), <<", …}"/utf8>>].

signature({Input, Output, Errors}) ->
    Raised = lists:join(", ", [["Exn<", hird_shape:display(Error), ">"] || Error <- Errors]),
    Row = [[" ! {", Raised, "}"] || Errors =/= []],
    [hird_shape:display(Input), <<" → "/utf8>>, hird_shape:display(Output), Row].

unanswered({timeout, Ms}) when is_integer(Ms) ->
    ["timeout, no reply within ", integer_to_binary(Ms), " ms"];
unanswered({negative_timeout, Ms}) -> ["its timeout is negative, ", integer_to_binary(Ms), " ms"];
unanswered(noproc) -> "the actor is not running";
unanswered(calling_self) -> "an actor cannot wait for its own reply";
unanswered(normal) -> "the actor stopped before it replied";
unanswered({shutdown, cut}) -> "the actor's call was cut off by the stop";
unanswered(shutdown) -> "the actor was shut down before it replied";
unanswered(Reason) -> ["the actor crashed: ", exit_reason(Reason)].

mismatch(#{expected := Expected, found := Found, path := Path} = Mismatch) ->
    Where =
        case Path of
            [] -> [];
            _ -> [" at ", [step(Step) || Step <- lists:sublist(Path, 40)]]
        end,
    Shown =
        case Mismatch of
            #{shown := true} -> hird_show:text(Found);
            _ -> hird_show:term(Found)
        end,
    ["expected ", Expected, Where, ", found ", Shown].

step(Position) when is_integer(Position) -> [$[, integer_to_binary(Position), $]];
step(Label) -> [$., label(Label)].

label(Name) when is_atom(Name) -> atom_to_binary(Name);
label(Name) -> hird_show:text(Name).
