%% Wire shapes: the literal terms that stand for types at run time.
%%
%% A shape names an ADT and does not unfold it, so recursive types stay finite. This module is the
%% declaring module of the predeclared ADTs.
-module(hird_shape).

-export(['$type'/1, constructors/2, own_constructors/1, bind/2, serves/2, key/1, display/1]).
-export_type([shape/0, orders/0]).

-type shape() ::
    unit
    | int
    | float
    | string
    | {list, shape()}
    | {tuple, [shape()]}
    | {record, [{atom(), binary(), shape()}]}
    | {adt, module(), binary(), [shape()]}
    | {param, pos_integer()}
    %% Never in a call: a variable that any type fits, and types that are not data.
    | {any, binary()}
    | {function, Params :: [shape()], Result :: shape(), Row :: shape()}
    | {row, binary()}
    | unknown.
%% From the labels of a record, in a shape's order, to the same labels as they were written.
-type orders() :: #{[atom()] => [atom()]}.

-spec '$type'(binary()) -> [{atom(), binary(), [shape()]}].
'$type'(<<"Bool">>) -> [{true, <<"True">>, []}, {false, <<"False">>, []}];
'$type'(<<"Option">>) -> [{some, <<"Some">>, [{param, 1}]}, {none, <<"None">>, []}];
'$type'(<<"Next">>) -> [{continue, <<"Continue">>, [{param, 1}]}, {stop, <<"Stop">>, []}].

%% None for a type whose inside is not the program's to see: an opaque one, or a capability.
%% `inside' asks for those of an opaque one all the same.
-spec constructors(module(), binary() | {inside, binary()}) -> [{atom(), binary(), [shape()]}].
constructors(Module, Name) ->
    try
        Module:'$type'(Name)
    catch
        error:Reason when Reason =:= undef; Reason =:= function_clause -> []
    end.

%% For a typed primitive, which the checker lets an opaque type reach only from its own module.
-spec own_constructors(shape()) -> [{atom(), binary(), [shape()]}].
own_constructors({adt, Module, Name, _}) ->
    case Module:'$type'(Name) of
        [] -> constructors(Module, {inside, Name});
        Constructors -> Constructors
    end.

%% The shapes of a constructor's fields at the given type arguments.
-spec bind([shape()], [shape()]) -> [shape()].
bind(Shapes, []) -> Shapes;
bind(Shapes, Args) -> [substitute(Shape, Args) || Shape <- Shapes].

substitute({param, N}, Args) ->
    lists:nth(N, Args);
substitute({list, Element}, Args) ->
    {list, substitute(Element, Args)};
substitute({tuple, Elements}, Args) ->
    {tuple, bind(Elements, Args)};
substitute({record, Fields}, Args) ->
    {record, [{Label, Name, substitute(Shape, Args)} || {Label, Name, Shape} <- Fields]};
substitute({adt, Module, Name, Own}, Args) ->
    {adt, Module, Name, bind(Own, Args)};
substitute(Scalar, _) ->
    Scalar.

%% Whether a handler of the first input, output and errors can serve a call of the second. If
%% so, gives what each `any' stands for.
-spec serves(Type, Type) -> #{binary() => shape()} | false when
    Type :: {shape(), shape(), [shape()]}.
serves({Input, Output, Errors}, {Given, Wanted, Declared}) ->
    Bound = fit([Input, Output], [Given, Wanted], #{}),
    Known = fun(Error) -> lists:any(fun(D) -> fit(Error, D, Bound) =/= false end, Declared) end,
    Bound =/= false andalso lists:all(Known, Errors) andalso Bound.

%% Compares two terms part by part. Gives what each `any' stands for, or false.
fit(_, _, false) ->
    false;
fit({any, Name}, Shape, Bound) ->
    maps:get(Name, Bound, Shape) =:= Shape andalso Bound#{Name => Shape};
fit(Same, Same, Bound) ->
    Bound;
fit([General | Others], [Shape | Shapes], Bound) ->
    fit(Others, Shapes, fit(General, Shape, Bound));
fit(General, Shape, Bound) when tuple_size(General) =:= tuple_size(Shape) ->
    fit(tuple_to_list(General), tuple_to_list(Shape), Bound);
fit(_, _, _) ->
    false.

%% The tag of an error that generic code raises or catches. Other code has the same text as a
%% literal, from the compiler's `type_key'.
-spec key(shape()) -> hird_error:type_key().
key(Shape) ->
    iolist_to_binary(qualified(Shape)).

qualified({any, Name}) -> [$_, Name];
qualified({list, Element}) -> ["List<", qualified(Element), ">"];
qualified({tuple, Elements}) -> ["(", all_qualified(Elements), ")"];
qualified({adt, ?MODULE, Name, Args}) -> [Name | type_arguments(Args)];
qualified({adt, Module, Name, Args}) ->
    [map_get(name, Module:'$module'()), $., Name | type_arguments(Args)];
qualified({record, [_ | _] = Fields}) ->
    ["{ ", lists:join(", ", [[Name, ": ", qualified(Shape)] || {_, Name, Shape} <- Fields]), " }"];
qualified({function, [], Result, Row}) -> ["fn", qualified({function, [unit], Result, Row})];
qualified({function, Params, Result, Row}) ->
    [lists:join(<<" → "/utf8>>, [operand(Shape) || Shape <- Params ++ [Result]]),
     [[" ! ", qualified(Row)] || Row =/= {row, <<"{}">>}]];
qualified(Scalar) -> text(Scalar, 1).

operand({function, _, _, _} = Function) -> ["(", qualified(Function), ")"];
operand(Shape) -> qualified(Shape).

type_arguments([]) -> [];
type_arguments(Args) -> ["<", all_qualified(Args), ">"].

all_qualified(Shapes) ->
    lists:join(", ", [qualified(Shape) || Shape <- Shapes]).

%% The type as Hirð writes it.
-spec display(shape()) -> binary().
display(Shape) ->
    iolist_to_binary(text(Shape, 8)).

%% Polymorphic recursion can double a type's text at each level, hence the depth.
text(_, 0) -> <<"…"/utf8>>;
text(unit, _) -> "()";
text(int, _) -> "Int";
text(float, _) -> "Float";
text(string, _) -> "String";
text({param, N}, _) -> [$t, integer_to_binary(N)];
text({any, _}, _) -> "_";
text({function, _, _, _}, _) -> "(a function)";
text({row, Text}, _) -> Text;
text(unknown, _) -> "(a type that varies)";
text({list, Element}, Depth) -> ["List<", texts([Element], Depth), ">"];
text({tuple, Elements}, Depth) -> ["(", texts(Elements, Depth), ")"];
text({adt, _, Name, []}, _) -> Name;
text({adt, _, Name, Args}, Depth) -> [Name, "<", texts(Args, Depth), ">"];
text({record, []}, _) -> "{}";
text({record, Fields}, Depth) ->
    Texts = [[Name, ": ", text(Shape, Depth - 1)] || {_, Name, Shape} <- Fields],
    ["{ ", lists:join(", ", Texts), " }"].

texts(Shapes, Depth) ->
    lists:join(", ", [text(Shape, Depth - 1) || Shape <- Shapes]).
