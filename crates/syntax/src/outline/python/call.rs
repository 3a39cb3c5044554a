//! Calls, and the few whose meaning is part of the language.

use ruff_python_ast::{self as ast, Expr};
use ruff_text_size::Ranged;

use super::node::{self, Exports, Node};
use super::{FOLLOWED_ARGUMENTS, Lowering, Mark, last_name};
use crate::facts::{Arguments, NodeId, Role};

#[derive(Clone, Copy)]
pub(super) struct Usage {
    pub role: Role,
    pub is_awaited: bool,
    pub is_discarded: bool,
}

fn is_assertion(callee: &Expr, name: &str) -> bool {
    let owner = callee.as_attribute_expr().map_or("", |it| last_name(&it.value));
    match name {
        "raises" | "warns" | "deprecated_call" => matches!(owner, "" | "pytest"),
        "fail" => matches!(owner, "self" | "pytest"),
        _ => name.trim_start_matches('_').starts_with("assert"),
    }
}

impl<'a> Lowering<'a> {
    pub(super) fn call(&mut self, call: &'a ast::ExprCall, usage: Usage) -> NodeId {
        let Usage { role, is_awaited, is_discarded } = usage;
        let ast::Arguments { args, keywords, .. } = &call.arguments;
        self.out.tag(ast::NodeKind::ExprCall as u16);
        self.out.tag(is_awaited.into());
        self.calls += 1;
        let was_in_annotation = std::mem::take(&mut self.is_in_annotation);
        let (callee, reference) = self.callee(&call.func);
        let name = reference.map_or("", |(name, _)| name);
        if let Some((name, at)) = reference {
            let spread = args.iter().filter(|it| it.is_starred_expr()).count();
            let named =
                Vec::from_iter(keywords.iter().filter_map(|it| Some(it.arg.as_ref()?.as_str())));
            let arguments = self.out.node(&Arguments {
                positional: (args.len() - spread) as u32,
                spreads_positions: spread > 0,
                spreads_names: named.len() < keywords.len(),
                named,
                is_awaited,
                is_discarded,
                is_returned: false,
            });
            self.refer(name, at, role, callee).arguments = arguments;
            if is_assertion(&call.func, name) {
                self.count_assertion();
            }
        }

        let (mut values, mut bound) = (Vec::new(), NodeId::NONE);
        for (index, argument) in args.iter().enumerate() {
            let is_type = name == "cast" && index == 0 && args.len() == 2;
            let value = if is_type { self.annotation(argument) } else { self.expression(argument) };
            if index < FOLLOWED_ARGUMENTS && (!is_discarded || name == "assertIsInstance") {
                values.push(if argument.is_starred_expr() { NodeId::NONE } else { value });
            }
        }
        for keyword in keywords {
            self.is_in_annotation = name == "TypeVar";
            let value = self.keyword(keyword);
            if keyword.arg.as_ref().is_some_and(|it| it.as_str() == "bound") {
                bound = value;
            }
        }
        self.mark(Mark::End);
        self.is_in_annotation = was_in_annotation;
        self.note_effects(call, name, &values);
        match (name, &values[..]) {
            _ if is_discarded => NodeId::NONE,
            ("TypeVar", _) => self.node(Node::TypeParameter { bound }),
            ("super", []) if call.func.is_name_expr() => self.implicit_super(),
            ("super", &[class, receiver]) => self.node(Node::Super { class, receiver }),
            _ => self.derive(callee, |callee| Node::Call(callee, values)),
        }
    }

    pub(super) fn keyword(&mut self, keyword: &'a ast::Keyword) -> NodeId {
        let name = keyword.arg.as_ref().map_or("", |it| it.as_str());
        self.mark(Mark::Keyword);
        self.out.token(name);
        for scope in self.scopes.iter_mut().filter(|it| !it.function.lambda_parameters.is_empty()) {
            scope.function.keywords.insert(name);
        }
        self.expression(&keyword.value)
    }

    fn implicit_super(&mut self) -> NodeId {
        let mut receivers = self.scopes.iter().rev().map(|it| it.function.receiver);
        let receiver = receivers.find(|it| *it != NodeId::NONE).unwrap_or_default();
        let Some(level) = self.class_of_receiver(receiver) else { return NodeId::NONE };
        self.node(Node::Super { class: self.scopes[level].class.receivers[1], receiver })
    }

    fn note_effects(&mut self, call: &'a ast::ExprCall, name: &str, values: &[NodeId]) {
        let (args, owner) =
            (&call.arguments.args, call.func.as_attribute_expr().map(|it| &*it.value));
        match (name, owner, values) {
            ("isinstance", None, &[value, classes]) => {
                self.scope_mut().function.tested.insert(call.range(), [value, classes]);
            }
            ("assertIsInstance", Some(_), &[value, classes, ..]) => {
                self.narrow(&args[0], value, call.end(), |value| Node::Narrowed { value, classes });
            }
            ("globals", None, _) => self.module.is_dynamic = true,
            ("locals" | "vars" | "eval" | "exec" | "dir", None, _) => {
                if args.is_empty() || matches!(name, "eval" | "exec") {
                    self.module.is_dynamic |= self.scopes.len() == 1 && name != "dir";
                    self.scopes.iter_mut().for_each(|it| it.function.sees_names = true);
                }
                self.note_dynamic_members();
            }
            ("setattr" | "__setattr__", _, _) => {
                match args.iter().take(2).find_map(Expr::as_string_literal_expr) {
                    Some(it) => self.out.announce(&node::sets_key(it.value.to_str())),
                    None => self.note_dynamic_members(),
                }
            }
            (_, Some(Expr::Name(list)), _) if list.id == "__all__" => match (name, &args[..]) {
                ("append" | "extend", [names]) => self.export(names),
                _ => self.module.exports = Exports::Computed,
            },
            _ => {}
        }
    }

    pub(super) fn note_dynamic_members(&mut self) {
        self.scopes.iter_mut().for_each(|it| it.class.is_dynamic = true);
    }
}
