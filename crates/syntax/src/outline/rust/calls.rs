//! Calls, closures and struct literals.

use ra_ap_parser::SyntaxKind::*;

use super::Lowering;
use super::expressions::unbraced;
use super::nodes::{FIRST_BOUNDS, Node, Space};
use super::paths::Unreferred;
use super::syntax::Syntax;
use crate::facts::{Arguments, NodeId, Role};

/// Arguments further on say nothing of a closure's type.
const MOST_EARLIER_ARGUMENTS: usize = 16;

impl<'t> Lowering<'t> {
    /// `implementer` is the `Self` of a call of `Default::default`.
    pub(super) fn call(&mut self, it: Syntax<'t>, implementer: NodeId) -> NodeId {
        let usage = self.usage(it);
        self.trimmings(it);
        let mut callee = match it.nodes().next() {
            Some(callee) => {
                match callee.child(PATH).filter(|_| callee.kind() == PATH_EXPR && !callee.has(ATTR))
                {
                    Some(path) => {
                        self.framed(PATH_EXPR, |this| this.unreferred_path(path, Space::Value))
                    }
                    None => Unreferred { node: self.walk(callee), name: None },
                }
            }
            None => Unreferred::default(),
        };
        if let Some((name, at)) = callee.name.filter(|_| implementer != NodeId::NONE) {
            let of = self.builtin("Default", &[]);
            let parent = self.node(Node::Qualified(implementer, of));
            callee.node = self.node(Node::Path(self.segment(parent, name, at, Space::Value)));
        }
        self.arguments(it, callee, usage).0
    }

    pub(super) fn method_call(&mut self, it: Syntax<'t>) -> NodeId {
        let usage = self.usage(it);
        it.all(ATTR).for_each(|it| self.attribute(it));
        let (Some(subject), Some(word)) = (it.nodes().next(), it.child(NAME_REF)) else {
            return self.last(it);
        };
        let (receiver, name) = (self.walk(subject), word.name());
        if subject.text() == "self" {
            self.out.name_token(name)
        } else {
            self.out.token(name)
        }
        let arguments = self.generic_arguments(it);
        let node = self.node(Node::Method { receiver, name, arguments, site: self.site() });
        let (call, given) =
            self.arguments(it, Unreferred { node, name: Some((name, word.start())) }, usage);
        let holders: &[&str] = match (name, given.len()) {
            ("push", 1) => &["Vec", "BinaryHeap"],
            ("push_back" | "push_front", 1) => &["VecDeque"],
            ("insert", 1) => &["HashSet", "BTreeSet"],
            ("insert", 2) => &["HashMap", "BTreeMap"],
            _ => &[],
        };
        for holder in holders.iter().filter(|_| subject.lone_name().is_some()) {
            let filled = self.builtin(holder, &given);
            self.hint(subject, filled);
        }
        call
    }

    /// Notes what later code says of the type of a mutable variable.
    pub(super) fn hint(&mut self, subject: Syntax<'t>, ty: NodeId) {
        let local = subject.lone_name().and_then(|name| self.locals.get(Space::Value, name));
        if let Some(local) = local.filter(|it| it.slot != 0 && ty != NodeId::NONE) {
            self.out.bind(FIRST_BOUNDS + local.slot, "", ty);
        }
    }

    fn usage(&self, call: Syntax) -> Arguments<'t> {
        let (is_awaited, is_discarded) = (self.awaited == call.index, self.discarded == call.index);
        Arguments { is_awaited, is_discarded, ..Arguments::default() }
    }

    /// Gives the call and its arguments.
    fn arguments(
        &mut self,
        it: Syntax<'t>,
        callee: Unreferred<'t>,
        mut usage: Arguments,
    ) -> (NodeId, Vec<NodeId>) {
        let mut given = Vec::new();
        self.out.tag(ARG_LIST as u16);
        for argument in it.all(ARG_LIST).flat_map(Syntax::nodes) {
            let is_expected = needs_expectation(argument) && given.len() < MOST_EARLIER_ARGUMENTS;
            let expected =
                is_expected.then(|| self.node(Node::Expected(callee.node, given.clone())));
            given.push(self.expecting(argument, expected.unwrap_or_default()));
            usage.spreads_positions |= argument.has(ATTR);
        }
        usage.positional = given.len() as u32;
        let call = self.node(Node::Call(callee.node, given.clone()));
        if let Some((name, at)) = callee.name {
            let arguments = self.out.node(&usage);
            self.out.refer(name, at, Role::Call, call).arguments = arguments;
            self.count_assertion(name);
        }
        (call, given)
    }

    pub(super) fn count_assertion(&mut self, name: &str) {
        if name.split('_').any(|word| word == "assert")
            || matches!(name, "unwrap_err" | "expect_err")
        {
            let current = self.out.current();
            self.out.definition(current).assertions += 1;
        }
    }

    /// Walks an expression that has to be of the type `expected`.
    pub(super) fn expecting(&mut self, it: Syntax<'t>, expected: NodeId) -> NodeId {
        match it.kind() {
            CLOSURE_EXPR => self.framed(CLOSURE_EXPR, |this| this.closure(it, expected)),
            CALL_EXPR if is_default(it) => self.framed(CALL_EXPR, |this| this.call(it, expected)),
            REF_EXPR if needs_expectation(it) => self.framed(REF_EXPR, |this| {
                this.trimmings(it);
                it.nodes().next().map_or(NodeId::NONE, |inner| this.expecting(inner, expected))
            }),
            _ => self.walk(it),
        }
    }

    pub(super) fn closure(&mut self, it: Syntax<'t>, expected: NodeId) -> NodeId {
        let (mark, mut results) = (self.locals.mark(), Vec::new());
        self.trimmings(it);
        for child in it.nodes() {
            if child.kind() != PARAM_LIST {
                results.push(self.walk(unbraced(child)));
                continue;
            }
            for (place, parameter) in (0..).zip(child.nodes()) {
                let inferred = self.derived(expected, |function| Node::Input(function, place));
                self.typed_pattern(parameter, inferred);
            }
        }
        self.locals.forget(mark);
        let result = self.same(results);
        let result = if it.has(ASYNC_KW) { self.future(result) } else { result };
        self.node(Node::Closure(result))
    }

    pub(super) fn record(&mut self, it: Syntax<'t>) -> NodeId {
        self.trimmings(it);
        let space = |path: Syntax| if path.text() == "Self" { Space::Value } else { Space::Type };
        let Unreferred { node: path, name: called } =
            it.child(PATH).map(|path| self.unreferred_path(path, space(path))).unwrap_or_default();
        // What looks like a literal among a macro's arguments may mean anything.
        let mut given = Arguments { spreads_names: self.context.is_loose, ..Arguments::default() };
        let mut fields = Vec::new();
        for field in it.all(RECORD_EXPR_FIELD_LIST).flat_map(Syntax::children) {
            let value = field.nodes().last().filter(|_| field.kind() == RECORD_EXPR_FIELD);
            let name = value.and_then(|value| field.child(NAME_REF).or(value.last_name()));
            let (Some(value), Some(name)) = (value, name) else {
                // That after `..` is of the same type.
                given.spreads_names |= field.kind() == DOT2;
                self.expecting(field, path);
                continue;
            };
            field.all(ATTR).for_each(|it| self.attribute(it));
            self.out.token(name.name());
            let part = self.node(Node::Part { path, name: name.name(), whole: NodeId::NONE });
            self.out.refer(name.name(), name.start(), Role::Write, part);
            fields.push((name.name(), self.expecting(value, part)));
        }
        if let Some((name, at)) = called {
            given.named = fields.iter().map(|(name, _)| *name).collect();
            let arguments = self.out.node(&given);
            self.out.refer(name, at, Role::Call, path).arguments = arguments;
        }
        self.node(Node::Record(path, fields))
    }
}

fn needs_expectation(it: Syntax) -> bool {
    it.kind() == CLOSURE_EXPR || it.kind() == REF_EXPR && it.has(CLOSURE_EXPR) || is_default(it)
}

fn is_default(it: Syntax) -> bool {
    it.text() == "Default::default()"
}
