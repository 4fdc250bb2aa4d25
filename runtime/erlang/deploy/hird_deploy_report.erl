%% The wording of a deploy: what it did, or why it was refused and what to do about that.
-module(hird_deploy_report).

-export([who/3, note/1, refusal/1, differences/1]).

-import(hird_shape, [display/1]).

%% How many problems, and how many of a step's calls, are listed before the rest are counted.
-define(LISTED, 20).
-define(CALLS_LISTED, 200).

%% The words for a process, and what `--drop' would take for it.
-spec who(hird_trace:id(), #{hird_trace:id() => hird_snapshot:process()}, hird_outline:outline()) ->
    {unicode:chardata(), Drop :: unicode:chardata() | none | supervisor}.
who(Id, Processes, Outline) ->
    case map_get(Id, Processes) of
        #{role := main} ->
            {"`main`", none};
        #{role := task, parent := Caller} ->
            {Words, Drop} = who(Caller, Processes, Outline),
            {["a task of ", Words], Drop};
        #{role := {supervisor, Sup}} ->
            {["supervisor ", name(Sup)], supervisor};
        #{role := {Actor, Parent}} ->
            Place =
                case Parent of
                    {supervisor, Sup, Child} -> [name(Sup), $/, atom_to_binary(Child)];
                    {'$member', Sup, Family, _} -> [name(Sup), $/, atom_to_binary(Family)];
                    _ -> name(Actor)
                end,
            {title({iolist_to_binary(Place), name(Actor)}), Place}
    end.

name(Module) ->
    map_get(name, Module:'$module'()).

title({Same, Same}) -> ["actor ", Same];
title({Place, Actor}) -> ["actor ", Actor, " (", Place, ")"].

-spec note(term()) -> unicode:chardata().
note({dropped, Name}) -> ["note: dropping the state of ", Name];
note({migrated, Name}) -> ["note: migrating the state of ", Name];
note({added, Name}) -> ["note: starting the child ", Name];
note({step, {Who, _}, _, Repeats}) ->
    ["note: running the step of ", Who, " again, which ", repeats(Repeats, "\n  ")].

repeats([], _) ->
    "repeats no call";
repeats(Repeats, Indent) ->
    ["may repeat:", listed([[Indent, did(Entry)] || Entry <- Repeats], ?CALLS_LISTED, Indent)].

listed(Items, Most, Indent) ->
    More = length(Items) - Most,
    [lists:sublist(Items, Most), [[Indent, "and ", integer_to_binary(More), " more"] || More > 0]].

-spec refusal([term()]) -> unicode:chardata().
refusal(Problems) ->
    Each = [["\n  ", what(Problem), "\n    ", way_out(Problem)] || Problem <- Problems],
    listed(Each, ?LISTED, "\n  ").

-spec differences([term()]) -> unicode:chardata().
differences(Problems) ->
    listed([["\n  ", what(Problem)] || Problem <- Problems], ?LISTED, "\n  ").

what({state, Title, {differs, Was, Is, How, Migrate}}) ->
    [title(Title), ": its state has another shape: ", How,
     "\n      stored: ", display(Was), "\n      new:    ", display(Is),
     [["\n      Its `migrate` takes another type than the stored one: ", Why] || Why <- Migrate]];
what({migrate, Title, Why}) ->
    [title(Title), ": its `migrate` crashed on a stored state: ", hird_excerpt:escaped(Why)];
what({start_args, Name, Why}) ->
    [Name, ": its `start_args` cannot be computed: ", hird_excerpt:escaped(Why)];
what({stale, Title, Where}) ->
    [title(Title), if Where =:= state -> ": its state"; true -> ": a waiting message" end,
     " holds a function of the old program, or the address of a member whose family has changed"];
what({message, Title, Name, gone}) ->
    [title(Title), ": a message `", Name, "` is waiting, and that constructor has gone"];
what({message, Title, Name, How}) ->
    Written = fun
        ([]) -> [$`, Name, $`];
        (Shapes) -> [$`, Name, $(, lists:join(", ", [display(Shape) || Shape <- Shapes]), ")`"]
    end,
    Change =
        case How of
            {fields, Was, Is} -> [Written(Was), " is now ", Written(Is)];
            {differs, Why} -> Why
        end,
    [title(Title), ": a message `", Name, "` is waiting, and that constructor has changed: ",
     Change];
what({gone, Name, undeclared}) ->
    [Name, " has a state or waiting messages, and the new program does not declare it"];
what({gone, Name, {key, How}}) ->
    [Name, " has members or waiting messages, and its keys have another type: ", How];
what({unknown_drop, Name, _}) ->
    ["`--drop ", hird_excerpt:escaped(Name), "` names nothing in the program that wrote the log"];
what({step, {Who, _}, {{retyped, Entry}, _}, _}) ->
    [Who, ": its half-done step cannot go on, since the types or the answer of this have changed:",
     "\n      ", did(Entry)];
what({step, {Who, _}, {Stored, Offered}, _}) ->
    [Who, ": its half-done step does not make the same calls in the new program",
     "\n      old: ", did(Stored), "\n      new: ", does(Offered)].

way_out({state, {Place, _}, {differs, Was, _, _, _}}) ->
    ["Give it `migrate: fn(old: ", display(Was), <<") = …`, or "/utf8>>, drop(Place)];
way_out({start_args, _, _}) ->
    "Give its children arguments that need no call, and let `init` do that work.";
way_out({migrate, {Place, _}, _}) ->
    ["Mend its `migrate`, or ", drop(Place)];
way_out({stale, {Place, _}, state}) ->
    ["Give the state another shape and a `migrate` that makes that part anew, or ", drop(Place)];
way_out({stale, {Place, _}, message}) ->
    ["Deploy once it has been handled, or ", drop(Place)];
way_out({message, {Place, _}, _, _}) ->
    ["Keep the constructor until its messages have been handled, or ", drop(Place)];
way_out({gone, Name, _}) ->
    ["Declare it as before, or ", drop(Name)];
way_out({unknown_drop, _, Names}) ->
    ["It can be given: ", if Names =:= [] -> "nothing"; true -> lists:join(", ", Names) end, $.];
way_out({step, {_, supervisor}, _, _}) ->
    "Resume with the old program, and deploy once its children have started.";
way_out({step, {_, Place}, _, Repeats}) ->
    ["Let the old program finish the step, ", [["add `--drop ", Place, "`, "] || Place =/= none],
     "or add `--redo` to run it again, which ", repeats(Repeats, "\n      ")].

drop(Place) ->
    ["add `--drop ", Place, "` to discard its state."].

%% An entry of a journal, or where it ends.
did({call, Line}) ->
    {ok, {object, Members}} = hird_json:decode(Line),
    [{_, Tool}, {_, Args}] = [lists:keyfind(Key, 1, Members) || Key <- [<<"tool">>, <<"args">>]],
    ["the call ", hird_excerpt:escaped(Tool), $\s, hird_excerpt:value(Args)];
did({at, {spoilt, At}}) -> [does(At), ", whose answer holds a function of the old program"];
did({at, {call, _, _} = Call}) -> [does(Call), ", which has not finished"];
did({at, ended}) -> "its end";
did({at, At}) -> does(At);
did({{crash, Tool}, _}) -> ["a call of ", Tool, ", which crashed"];
did({Intent, _}) -> does(Intent).

does({call, Tool, Args}) ->
    {ok, Json} = hird_json:decode(Args),
    ["the call ", Tool, $\s, hird_excerpt:value(Json)];
does({request, _, Head}) -> ["a `request` of ", constructor(element(1, Head))];
does({send, _, Tag}) -> ["a `send` of ", constructor(Tag)];
does({schedule, _, Tag}) -> ["a `schedule` of ", constructor(Tag)];
does({reply, _}) -> "a `reply`";
does({child, _, Id}) -> ["a `child` for ", atom_to_binary(Id)];
does({start, Id}) -> ["the start of ", atom_to_binary(Id)];
does({How, Module}) when How =:= spawn; How =:= supervise ->
    Last = lists:last(string:split(atom_to_binary(Module), "@", all)),
    ["a `", atom_to_binary(How), "` of ", constructor(Last)];
does({crash, Why}) -> ["a crash: ", hird_excerpt:escaped(hird_report:failure(Why))];
does(stand) -> "`stand()`";
does(task) -> "the start of a task";
does(join) -> "a wait for a task";
does(End) when End =:= take; End =:= finish; End =:= done; End =:= watch -> "its end";
does(exit) -> "a `Stop` or a crash";
does(_) -> "another action".

%% The name that a tag was made from, as nearly as the tag can say.
constructor(Tag) when is_atom(Tag) -> constructor(atom_to_binary(Tag));
constructor(Tag) -> [string:titlecase(Word) || Word <- string:split(Tag, "_", all)].
