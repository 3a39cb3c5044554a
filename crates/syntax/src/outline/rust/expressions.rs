//! Expressions and statements.

use ra_ap_parser::SyntaxKind::{self, *};

use super::Lowering;
use super::nodes::{self, FIRST_BLOCK, Node, SCOPE, Scope, Space};
use super::syntax::Syntax;
use crate::facts::{NodeId, Role};

impl<'t> Lowering<'t> {
    pub(super) fn expression(&mut self, it: Syntax<'t>) -> NodeId {
        match it.kind() {
            PATH_EXPR | FIELD_EXPR => self.place(it, Role::Read),
            CALL_EXPR => self.call(it, NodeId::NONE),
            METHOD_CALL_EXPR => self.method_call(it),
            RECORD_EXPR => self.record(it),
            CLOSURE_EXPR => self.closure(it, NodeId::NONE),
            MACRO_EXPR => {
                self.trimmings(it);
                it.child(MACRO_CALL).map_or(NodeId::NONE, |call| self.macro_call(call, false))
            }
            LITERAL => self.literal(it),
            BIN_EXPR => self.binary(it),
            BLOCK_EXPR => {
                let value = self.scoped(|this| this.last(it));
                if it.has(ASYNC_KW) { self.future(value) } else { value }
            }
            STMT_LIST => self.block(it),
            LET_STMT | LET_EXPR => self.declaration(it),
            IF_EXPR | WHILE_EXPR => self.conditional(it),
            FOR_EXPR => self.scoped(|this| this.for_loop(it)),
            LOOP_EXPR => {
                self.scoped(|this| this.last(it));
                NodeId::NONE
            }
            LABEL => {
                let name = it.child(LIFETIME).map_or("", Syntax::text);
                self.locals.declare(Space::Type, name, NodeId::NONE);
                NodeId::NONE
            }
            MATCH_EXPR => self.selection(it),
            TOKEN_TREE => self.token_tree(it, false),
            AWAIT_EXPR => {
                self.awaited = it.nodes().next().map_or(0, |inner| inner.index);
                self.unary(it, Node::Awaited)
            }
            TRY_EXPR => self.unary(it, Node::Tried),
            PREFIX_EXPR if it.has(STAR) => self.unary(it, Node::Dereferenced),
            PREFIX_EXPR => self
                .unary(it, |value| Node::Operator(if it.has(BANG) { "Not" } else { "Neg" }, value)),
            REF_EXPR => {
                let kind = if it.has(RAW_KW) { nodes::POINTER } else { nodes::REFERENCE };
                self.unary(it, |value| Node::Builtin(kind, vec![value]))
            }
            RETURN_EXPR | BREAK_EXPR | CONTINUE_EXPR | YIELD_EXPR => {
                self.last(it);
                NodeId::NONE
            }
            TUPLE_EXPR | ARRAY_EXPR | RANGE_EXPR | INDEX_EXPR => self.compound(it),
            _ => self.ty(it),
        }
    }

    fn unary(&mut self, it: Syntax<'t>, make: impl FnOnce(NodeId) -> Node<'t>) -> NodeId {
        let value = self.last(it);
        self.derived(value, make)
    }

    fn compound(&mut self, it: Syntax<'t>) -> NodeId {
        let parts = self.parts(it);
        let part = |at: usize| parts.get(at).copied().unwrap_or_default();
        match it.kind() {
            TUPLE_EXPR => self.builtin(nodes::TUPLE, &parts),
            RANGE_EXPR => self.builtin(range_type(it), &[part(0)]),
            INDEX_EXPR => self.derived(part(0), |base| Node::Indexed(base, part(1))),
            _ => {
                self.out.tag(it.has(SEMICOLON).into());
                self.builtin(nodes::SLICE, &[part(0)])
            }
        }
    }

    /// A path or a field.
    fn place(&mut self, it: Syntax<'t>, role: Role) -> NodeId {
        it.all(ATTR).for_each(|it| self.attribute(it));
        let Some(first) = it.nodes().next() else { return NodeId::NONE };
        let Some(name) = it.child(NAME_REF) else { return self.path(first, Space::Value, role) };
        let receiver = self.walk(first);
        self.out.token(name.name());
        let node = self.node(Node::Field { receiver, name: name.name(), site: self.site() });
        self.out.refer(name.name(), name.start(), role, node);
        node
    }

    fn binary(&mut self, it: Syntax<'t>) -> NodeId {
        let mut sides = it.nodes();
        let (Some(left), Some(right)) = (sides.next(), sides.next()) else { return self.last(it) };
        self.trimmings(it);
        let operator = it.children().find(|it| it.is_token()).map_or(EQ, Syntax::kind);
        let assigns = operator == EQ
            || (PLUSEQ..=PERCENTEQ).contains(&operator)
            || matches!(operator, SHLEQ | SHREQ);
        let target = match left.kind() {
            PATH_EXPR | FIELD_EXPR if assigns => {
                self.framed(left.kind(), |this| this.place(left, Role::Write))
            }
            _ => self.walk(left),
        };
        let value = self.walk(right);
        if operator == EQ {
            self.hint(left, value);
        }
        match operator_trait(operator) {
            Some(name) => self.derived(target, |left| Node::Operator(name, left)),
            None if assigns => NodeId::NONE,
            None => self.builtin("bool", &[]),
        }
    }

    pub(super) fn statement(&mut self, it: Syntax<'t>) {
        let Some(inner) = it.nodes().next() else { return };
        let call = inner.nodes().next().filter(|_| inner.kind() == AWAIT_EXPR);
        self.statement_end = inner.span().end;
        self.discarded = call.unwrap_or(inner).index;
        // These have the same value with a semicolon and without.
        if matches!(inner.kind(), RETURN_EXPR | BREAK_EXPR | CONTINUE_EXPR | FOR_EXPR | WHILE_EXPR)
        {
            self.last(it);
        } else {
            self.framed(EXPR_STMT, |this| this.last(it));
        }
    }

    fn block(&mut self, it: Syntax<'t>) -> NodeId {
        let outer = self.context;
        if it.nodes().any(may_declare_items) {
            self.context.scope = FIRST_BLOCK + self.next_number();
            let scope = self.out.node(&Scope { outer: outer.scope, module: outer.module });
            self.out.bind(self.context.scope, SCOPE, scope);
        }
        let value = self.with_imports(|this| this.last(it));
        self.context = outer;
        value
    }

    /// `let`, whose variables are in scope only after its value and its `else`.
    fn declaration(&mut self, it: Syntax<'t>) -> NodeId {
        self.trimmings(it);
        let mut parts = it.nodes();
        let Some(pattern) = parts.next() else { return NodeId::NONE };
        let written =
            it.has(COLON).then(|| parts.next()).flatten().map_or(NodeId::NONE, |ty| self.walk(ty));
        let value = parts.next().map_or(NodeId::NONE, |value| self.expecting(value, written));
        parts.for_each(|otherwise| _ = self.walk(otherwise));
        let ty = self.same(vec![written, value]);
        match it.kind() == LET_EXPR || it.has(LET_ELSE) {
            true => self.pattern(pattern, ty),
            false => self.irrefutable(pattern, ty),
        }
        NodeId::NONE
    }

    fn conditional(&mut self, it: Syntax<'t>) -> NodeId {
        let (mark, mut values) = (self.locals.mark(), Vec::new());
        for child in it.children() {
            if child.kind() == ELSE_KW {
                self.locals.forget(mark);
            }
            let value = self.walk(child);
            values.extend((!child.is_token() && child.kind() != ATTR).then_some(value));
        }
        self.locals.forget(mark);
        if it.has(ELSE_KW) { self.same(values.split_off(1)) } else { NodeId::NONE }
    }

    fn for_loop(&mut self, it: Syntax<'t>) -> NodeId {
        self.trimmings(it);
        let mut parts = it.nodes().filter(|it| it.kind() != LABEL);
        if let (Some(pattern), Some(source), Some(body)) =
            (parts.next(), parts.next(), parts.next())
        {
            let source = self.walk(source);
            let item = self.derived(source, Node::Item);
            self.irrefutable(pattern, item);
            it.all(LABEL).chain([body]).for_each(|it| _ = self.walk(it));
        }
        NodeId::NONE
    }

    fn selection(&mut self, it: Syntax<'t>) -> NodeId {
        self.trimmings(it);
        let subject = it.nodes().next().map_or(NodeId::NONE, |it| self.walk(it));
        let mut values = Vec::new();
        it.all(MATCH_ARM_LIST).for_each(|list| self.trimmings(list));
        for arm in it.all(MATCH_ARM_LIST).flat_map(Syntax::nodes) {
            let mark = self.locals.mark();
            self.trimmings(arm);
            arm.nodes().take(1).for_each(|pattern| self.pattern(pattern, subject));
            values.extend(arm.nodes().skip(1).map(|it| self.walk(unbraced(it))).last());
            self.locals.forget(mark);
        }
        self.same(values)
    }
}

/// The formatter puts braces around the body of an arm or a closure, and takes them away.
pub fn unbraced(mut it: Syntax<'_>) -> Syntax<'_> {
    while it.kind() == BLOCK_EXPR && it.children().count() == 1 {
        let mut inside = it.nodes().flat_map(Syntax::children).filter(|it| !it.is_token());
        let (Some(only), None) = (inside.next(), inside.next()) else { break };
        let leaves = |it: &Syntax| matches!(it.kind(), RETURN_EXPR | BREAK_EXPR | CONTINUE_EXPR);
        it = match only.kind() {
            EXPR_STMT => match only.nodes().find(leaves) {
                Some(inner) => inner,
                None => break,
            },
            LET_STMT | ATTR => break,
            _ if may_declare_items(only) && only.kind() != MACRO_EXPR => break,
            _ => only,
        };
    }
    it
}

fn may_declare_items(statement: Syntax) -> bool {
    match statement.kind() {
        FN | STRUCT | ENUM | UNION | TRAIT | IMPL | TYPE_ALIAS | CONST | STATIC | MACRO_RULES
        | MACRO_DEF | MODULE | USE | EXTERN_CRATE | EXTERN_BLOCK => true,
        EXPR_STMT | MACRO_EXPR => statement.nodes().any(may_declare_items),
        MACRO_CALL => !super::macros::is_standard(statement.last_name().map_or("", Syntax::name)),
        _ => false,
    }
}

fn range_type(it: Syntax) -> &'static str {
    let has_start = it.children().next().is_some_and(|first| !first.is_token());
    match (has_start, it.nodes().count() > usize::from(has_start), it.has(DOT2EQ)) {
        (true, _, true) => "RangeInclusive",
        (false, _, true) => "RangeToInclusive",
        (true, true, _) => "Range",
        (true, false, _) => "RangeFrom",
        (false, true, _) => "RangeTo",
        (false, false, _) => "RangeFull",
    }
}

fn operator_trait(operator: SyntaxKind) -> Option<&'static str> {
    Some(match operator {
        PLUS => "Add",
        MINUS => "Sub",
        STAR => "Mul",
        SLASH => "Div",
        PERCENT => "Rem",
        AMP => "BitAnd",
        PIPE => "BitOr",
        CARET => "BitXor",
        SHL => "Shl",
        SHR => "Shr",
        _ => return None,
    })
}
