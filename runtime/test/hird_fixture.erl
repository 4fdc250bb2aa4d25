%% What the generator would write for a small program: one module, which is also its one actor.
%% The actor runs whatever function it is sent.
-module(hird_fixture).
-behaviour(gen_server).

-export(['$module'/0, '$type'/1, start/1, handle/2]).
-export([init/1, handle_call/3, handle_cast/2, handle_info/2]).
-export([at/0, site/3, site/4, tool/1, evaluate/1, say/1]).

'$module'() ->
    #{name => <<"Worker">>, file => <<"fixture_ð.hird"/utf8>>, line => 20, lines => #{start => 21},
      handlers => #{run => {<<"Run">>, 22}, get => {<<"Get">>, 23}}}.

'$type'(<<"Fault">>) ->
    [{no_such_bin, <<"NoSuchBin">>, [int]}, {jammed, <<"Jammed">>, []}];
'$type'(<<"Nest">>) ->
    Deeper = {adt, ?MODULE, <<"Nest">>, [{list, {param, 1}}]},
    [{flat, <<"Flat">>, [{param, 1}]}, {deeper, <<"Deeper">>, [Deeper]}].

init(Start) -> hird_actor:init(?MODULE, Start).
handle_call(Request, From, State) -> hird_actor:handle_call(?MODULE, Request, From, State).
handle_cast(Message, State) -> hird_actor:handle_cast(?MODULE, Message, State).
handle_info(Info, State) -> hird_actor:handle_info(?MODULE, Info, State).

start([Init]) -> Init().

handle({run, Step}, State) -> {continue, Step(State)};
handle({get, ReplyTo}, State) -> hird_actor:reply(ReplyTo, State), {continue, State};
handle({ignore, _}, State) -> {continue, State};
handle(quit, _) -> stop.

at() -> {<<"fixture_ð.hird"/utf8>>, 7}.

tool(Function) -> {?MODULE, Function}.

site(Function, Input, Output) -> site(Function, Input, Output, []).

site(Function, Input, Output, Errors) ->
    <<First, Rest/binary>> = atom_to_binary(Function),
    #{tool => tool(Function), name => <<(First - $a + $A), Rest/binary>>,
      caller => <<"Fixture.main">>, at => at(), input => Input, output => Output, errors => Errors}.

%% An extern that does what the test has left for it.
evaluate(_) -> (get(extern))().

%% A recorded call with a mock.
say(Text) ->
    Handlers = hird_tool:handle([{tool(say), {mock, fun(_, _) -> ok end}}], #{}),
    hird_tool:call(site(say, string, unit), Text, Handlers).
