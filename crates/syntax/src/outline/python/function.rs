//! Functions, lambdas and their parameters.

use ruff_python_ast::{self as ast, Expr, Stmt};
use ruff_text_size::{Ranged, TextRange, TextSize};
use rustc_hash::{FxHashMap, FxHashSet};

use super::flow::Slot;
use super::narrowing::Place;
use super::node::{FIXTURES, FunctionDetail, Node, Receiver};
use super::parameters::Input;
use super::scope::ScopeKind;
use super::{FOLLOWED_ARGUMENTS, Lowering, Mark, last_name};
use crate::facts::{DefId, Flags, Kind, NodeId, Parameter, Passing, Signature};

#[derive(Default)]
pub(super) struct FunctionState<'a> {
    pub returned: Vec<NodeId>,
    pub yielded: Vec<NodeId>,
    /// The value of its `self` or `cls`.
    pub receiver: NodeId,
    /// It can see its variables' names, as through `locals()`.
    pub sees_names: bool,
    /// The arguments of each call of `isinstance`, by its place.
    pub tested: FxHashMap<TextRange, [NodeId; 2]>,
    /// The attributes that have been narrowed, each with a nameless variable of its own.
    pub attributes: FxHashMap<Place<'a>, Slot>,
    /// The names of the keyword arguments that have been passed since its first lambda.
    pub keywords: FxHashSet<&'a str>,
    pub lambda_parameters: Vec<&'a str>,
}

impl<'a> Lowering<'a> {
    pub(super) fn function(&mut self, function: &'a ast::StmtFunctionDef) {
        let name = function.name.as_str();
        self.note_definition(name);
        let (scope, kind) = (self.scope(), self.function_kind(function));
        let (receivers, is_in_class) = (scope.class.receivers, scope.kind == ScopeKind::Class);
        let is_skipped = scope.class.is_skipped
            || self.scopes[0].class.is_skipped
            || function.body.iter().any(is_skip);
        let id = self.open(name, kind, function.name.start(), function.range);
        self.out.in_signature(true);
        let decorated = self.decorators(&function.decorator_list);
        if function.is_async {
            self.mark(Mark::Async);
        }
        let receiver = match decorated.receiver {
            _ if !is_in_class => Receiver::None,
            Some(receiver) => receiver,
            None if ["__new__", "__init_subclass__", "__class_getitem__"].contains(&name) => {
                Receiver::Class
            }
            None => Receiver::Instance,
        };
        let mut detail = FunctionDetail {
            receiver,
            is_async: function.is_async,
            is_context_manager: decorated.is_context_manager,
            ..FunctionDetail::default()
        };
        let parameters = self.with_type_parameters(function.type_params.as_deref(), |this, _| {
            let mut inputs = this.inputs(&function.parameters, receiver != Receiver::None);
            detail.declared =
                function.returns.as_ref().map_or(NodeId::NONE, |it| this.annotation(it));
            this.out.in_signature(false);
            detail.annotations =
                inputs.iter().take(FOLLOWED_ARGUMENTS + 1).map(|it| it.annotation).collect();
            if kind == Kind::Test || decorated.fixture.is_some() {
                this.request_fixtures(&mut inputs, &decorated);
            }
            this.enter(ScopeKind::Function, id);
            this.take_inputs(&inputs, receivers[usize::from(receiver == Receiver::Class)]);
            this.declare_all(&function.body);
            this.block(&function.body);
            let state = this.leave_function();
            detail.is_generator = !state.yielded.is_empty();
            detail.result =
                this.either(if detail.is_generator { state.yielded } else { state.returned });
            let parameter = |it: &Input<'a>| Parameter {
                name: it.name.as_str(),
                passing: it.passing,
                is_optional: it.is_optional,
                type_hash: it.type_hash,
            };
            Vec::from_iter(inputs.iter().map(parameter))
        });

        let is_named =
            |it: &&Parameter| matches!(it.passing, Passing::PositionOrName | Passing::Name);
        parameters.iter().filter(is_named).for_each(|it| self.out.signature_token(it.name));
        let signature = Signature {
            parameters,
            is_async: function.is_async && !detail.is_generator,
            is_opaque: !decorated.unknown.is_empty(),
            ..Signature::default().giving(self.text_of(function.returns.as_deref()))
        };
        detail.decorators = decorated.unknown;
        let body_at = self
            .past_colon(function.returns.as_ref().map_or(function.parameters.end(), |it| it.end()));
        let (signature, detail) = (self.out.node(&signature), self.out.node(&detail));
        let it = self.out.definition(id);
        (it.parameters, it.detail, it.body_at) = (signature, detail, body_at);
        it.flags |= decorated.flags;
        it.flags.set(
            Flags::SKIPPED,
            kind == Kind::Test && (is_skipped || it.flags.contains(Flags::SKIPPED)),
        );
        it.flags.set(Flags::CONSTRUCTOR, is_in_class && ["__init__", "__new__"].contains(&name));
        if name.starts_with("pytest_") || name.starts_with("setUp") || name.starts_with("tearDown")
        {
            it.flags |= Flags::ENTRY;
        }
        self.out.close();
        self.define_fields();
        self.introduce_function(function, id, decorated.is_addition, decorated.fixture);
    }

    fn introduce_function(
        &mut self,
        function: &ast::StmtFunctionDef,
        id: DefId,
        is_addition: bool,
        fixture: Option<&Expr>,
    ) {
        let (name, mut value) = (function.name.as_str(), self.node(Node::Definition(id)));
        if let Some(fixture) = fixture {
            let given = fixture
                .as_call_expr()
                .and_then(|it| it.arguments.find_keyword("name")?.value.as_string_literal_expr());
            let given = given.map(|it| it.value.to_str());
            self.out.definition(id).alias = self.out.name(given.unwrap_or_default());
            self.out.bind(FIXTURES, given.unwrap_or(name), value);
        }
        let is_overload = self.out.definition(id).flags.contains(Flags::OVERLOAD);
        let mut found = self.find(name).map(|it| &mut self.flow.variables[it.slot]);
        found.iter_mut().for_each(|variable| variable.definition = Some(id));
        if let Some(variable) = found
            && (std::mem::replace(&mut variable.is_overloaded, is_overload) || is_addition)
            && let Some(earlier) = variable.held.value
        {
            value = self.either(vec![earlier, value]);
        }
        self.introduce(name, value, function.name.start());
    }

    fn function_kind(&self, function: &ast::StmtFunctionDef) -> Kind {
        let (scope, name) = (self.scope(), function.name.as_str());
        let is_fixture =
            function.decorator_list.iter().any(|it| last_name(&it.expression) == "fixture");
        let is_test = name.starts_with("test") && !is_fixture;
        match scope.kind {
            ScopeKind::Class if is_test && (scope.class.is_test || self.imports_tests) => {
                Kind::Test
            }
            ScopeKind::Class => Kind::Method,
            ScopeKind::Module if is_test && (name.starts_with("test_") || self.imports_tests) => {
                Kind::Test
            }
            _ => Kind::Function,
        }
    }

    /// Tells the hash of the code around a function or class what it needs of the name.
    pub(super) fn note_definition(&mut self, name: &str) {
        match self.find(name) {
            Some(found) if !found.kind.is_local() => {
                self.note_member(name, self.flow.variables[found.slot].stores > 1);
            }
            found => self.spell(name, found),
        }
    }

    pub(super) fn past_colon(&self, header_end: TextSize) -> u32 {
        let rest = self.text.get(header_end.to_usize()..).unwrap_or_default();
        self.place(header_end + TextSize::new(rest.find(':').map_or(0, |at| at as u32 + 1)))
    }

    fn leave_function(&mut self) -> FunctionState<'a> {
        let state = std::mem::take(&mut self.scope_mut().function);
        if state.sees_names {
            self.spell_locals();
        }
        // A lambda's parameter that is passed by name is no mere local.
        for (number, name) in (0..).zip(&state.lambda_parameters) {
            if state.keywords.contains(name) {
                self.out.local_token(number);
                self.out.token(name);
            }
        }
        self.leave();
        state
    }

    pub(super) fn lambda(&mut self, lambda: &'a ast::ExprLambda) -> NodeId {
        let inputs = lambda.parameters.as_ref().map_or_else(Vec::new, |it| self.inputs(it, false));
        // Outside a function, any code may pass its arguments by name.
        let is_exposed = self.scopes.iter().all(|it| it.kind != ScopeKind::Function);
        for input in &inputs {
            if is_exposed || input.passing == Passing::Name {
                self.out.token(input.name);
            }
            let outermost = self.scopes.iter_mut().find(|it| it.kind == ScopeKind::Function);
            outermost.into_iter().for_each(|it| it.function.lambda_parameters.push(input.name));
        }
        self.enter(ScopeKind::Function, self.out.current());
        self.take_inputs(&inputs, NodeId::NONE);
        self.declare_in(&lambda.body);
        let result = self.expression(&lambda.body);
        self.leave_function();
        self.node(Node::Lambda(result))
    }
}

/// Whether the statement skips its test whatever happens.
fn is_skip(statement: &Stmt) -> bool {
    match statement {
        Stmt::Expr(it) => match it.value.as_call_expr().map(|call| &*call.func) {
            Some(Expr::Attribute(it)) => matches!(
                (last_name(&it.value), it.attr.as_str()),
                (_, "skipTest") | ("pytest", "skip" | "xfail")
            ),
            _ => false,
        },
        Stmt::Raise(it) => it.exc.as_ref().is_some_and(|it| last_name(it) == "SkipTest"),
        _ => false,
    }
}
