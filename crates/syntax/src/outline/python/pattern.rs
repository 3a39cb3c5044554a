//! `match` and its patterns.

use ruff_python_ast::{self as ast, AnyNodeRef, Pattern};
use ruff_text_size::Ranged;

use super::node::Node;
use super::{Lowering, Mark};
use crate::facts::{NodeId, Role};

impl<'a> Lowering<'a> {
    pub(super) fn matching(&mut self, statement: &'a ast::StmtMatch) {
        let subject = self.expression(&statement.subject);
        let mut outcomes = Vec::new();
        for case in &statement.cases {
            outcomes.push(self.branch(|this| {
                let matched = this.pattern(&case.pattern, subject);
                if matched != subject {
                    this.narrow(&statement.subject, matched, case.start(), Node::Assigned);
                }
                this.optional(case.guard.as_deref());
                case.guard.iter().for_each(|guard| this.assume(guard, true));
                this.block(&case.body);
            }));
        }
        if !statement.cases.iter().any(|it| it.guard.is_none() && it.pattern.is_irrefutable()) {
            outcomes.push(Some(Vec::new()));
        }
        self.join(outcomes);
        self.mark(Mark::End);
    }

    /// Gives what the subject is known to be if it matches.
    fn pattern(&mut self, pattern: &'a Pattern, subject: NodeId) -> NodeId {
        self.out.tag(AnyNodeRef::from(pattern).kind() as u16);
        let matched = self.nested(|this| this.parts_of_pattern(pattern, subject));
        self.mark(Mark::End);
        matched
    }

    fn parts_of_pattern(&mut self, pattern: &'a Pattern, subject: NodeId) -> NodeId {
        match pattern {
            Pattern::MatchValue(it) => _ = self.expression(&it.value),
            Pattern::MatchSingleton(it) => self.out.tag(it.value as u16),
            Pattern::MatchStar(it) => self.capture(it.name.as_ref(), self.literal),
            Pattern::MatchSequence(it) => {
                let element = self.derive(subject, Node::Element);
                it.patterns.iter().for_each(|part| _ = self.pattern(part, element));
            }
            Pattern::MatchMapping(it) => {
                for (key, part) in it.keys.iter().zip(&it.patterns) {
                    let key = self.expression(key);
                    let value = self.derive(subject, |whole| Node::Subscript(whole, key));
                    self.pattern(part, value);
                }
                self.capture(it.rest.as_ref(), self.literal);
            }
            Pattern::MatchAs(it) => {
                let matched = it.pattern.as_ref().map_or(subject, |it| self.pattern(it, subject));
                self.capture(it.name.as_ref(), matched);
                return matched;
            }
            Pattern::MatchOr(it) => {
                let (mut all, mut outcomes) = (Vec::new(), Vec::new());
                for part in &it.patterns {
                    outcomes.push(self.branch(|this| all.push(this.pattern(part, subject))));
                }
                self.join(outcomes);
                return self.either(all);
            }
            Pattern::MatchClass(it) => return self.class_pattern(it, subject),
        }
        subject
    }

    fn class_pattern(&mut self, pattern: &'a ast::PatternMatchClass, value: NodeId) -> NodeId {
        let classes = self.used_as(&pattern.cls, Role::Type);
        let matched = self.node(Node::Narrowed { value, classes });
        pattern.arguments.patterns.iter().for_each(|it| _ = self.pattern(it, NodeId::NONE));
        for ast::PatternKeyword { attr, pattern, .. } in &pattern.arguments.keywords {
            self.out.token(attr);
            let name = self.out.name(attr);
            let field = self.node(Node::Attribute(matched, name));
            self.refer(attr, attr.start(), Role::Read, field);
            self.pattern(pattern, field);
        }
        matched
    }

    fn capture(&mut self, name: Option<&ast::Identifier>, value: NodeId) {
        if let Some(name) = name {
            self.store(name, name.start(), value);
        }
    }
}
