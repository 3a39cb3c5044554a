//! Ruby's constructs that run to an `end`, and the blocks that follow its calls.

use super::Reader;
use super::statement::{attempt, define};
use crate::Language;
use crate::tree::{Binding, Node};

impl Reader {
    /// What follows a keyword that opens a construct.
    pub(super) fn construct(&mut self, keyword: &str) -> Option<Node> {
        match keyword {
            "if" => self.ruby_conditional(false),
            "unless" => self.ruby_conditional(true),
            "while" => Some(self.heading()?.repeat(self.body()?, Node::Null)),
            "until" => Some(self.heading()?.negated().repeat(self.body()?, Node::Null)),
            "for" => {
                let mut targets = self.parameters("in")?;
                let target = if targets.len() == 1 { targets.pop()? } else { Node::List(targets) };
                Some(target.for_each(self.heading()?, self.body()?))
            }
            "case" => self.case(),
            "def" => self.method(),
            "class" | "module" => self.ruby_class(),
            _ => self.body(),
        }
    }

    fn heading(&mut self) -> Option<Node> {
        let outer = std::mem::replace(&mut self.leaves_do, true);
        let test = self.expression_list();
        self.leaves_do = outer;
        self.skip_line_ends();
        self.eat("then do");
        test
    }

    /// Statements through their `end`, with any `rescue` and `ensure`.
    fn body(&mut self) -> Option<Node> {
        const ENDS: &str = "end rescue else ensure";
        let mut body = self.statements(ENDS);
        let mut handlers = Vec::new();
        while self.eat("rescue") {
            while !self.eat("\n ; then") {
                self.take()?;
            }
            handlers.push(Node::Block(self.statements(ENDS)));
        }
        if self.eat("else") {
            body.extend(self.statements(ENDS));
        }
        let finally = if self.eat("ensure") { self.statements("end") } else { Vec::new() };
        self.eat("end");
        Some(attempt(Node::Block(body), handlers, Node::Block(finally)))
    }

    fn ruby_conditional(&mut self, is_negated: bool) -> Option<Node> {
        let test = self.heading()?;
        let then = Node::Block(self.statements("elsif else end"));
        let otherwise = if self.eat("elsif") {
            self.nested(|reader| reader.ruby_conditional(false))?
        } else {
            self.eat("else");
            self.body()?
        };
        Some(if is_negated { test.negated() } else { test }.choose(then, otherwise))
    }

    /// Any arm may be the one that matches.
    fn case(&mut self) -> Option<Node> {
        let mut arms = Vec::new();
        if !self.at("\n ;") {
            arms.push(self.heading()?);
        }
        while self.eat("\n ;") {}
        while self.at("when in else") {
            let test = if self.name()? == "else" { Node::Null } else { self.heading()? };
            let body = Node::Block(self.statements("when in else end"));
            arms.push(Node::Opaque(vec![test]).choose(body, Node::Null));
        }
        self.expect("end")?;
        Some(Node::Opaque(arms))
    }

    /// A block that the caller gives comes as one more argument.
    fn method(&mut self) -> Option<Node> {
        let mut name = self.take()?.text;
        if self.eat(".") {
            name = self.take()?.text;
        }
        while self.peek(0).is_some_and(|token| !token.follows_space) && self.eat("= ]") {}
        let ends = if self.eat("(") { ")" } else { "\n ;" };
        let mut parameters = self.parameters(ends)?;
        parameters.push(Node::variable("yield"));
        let body = if self.eat("=") { self.operand()? } else { self.body()? };
        Some(define(&name, Node::function(&name, parameters, body.returned(), false)))
    }

    fn ruby_class(&mut self) -> Option<Node> {
        if self.eat("<<") {
            self.take();
            return self.body();
        }
        let mut name = self.name()?;
        while self.eat("::") {
            name = self.name()?;
        }
        let bases = if self.eat("<") { vec![self.heading()?] } else { Vec::new() };
        Some(define(&name, Node::Class { bases, body: vec![self.body()?] }))
    }

    pub(super) fn at_ruby_block(&self) -> bool {
        self.is(Language::Ruby) && (self.at("{") || (self.at("do") && !self.leaves_do))
    }

    pub(super) fn ruby_block(&mut self, mut parameters: Vec<Node>) -> Option<Node> {
        let is_braced = self.at("{");
        self.expect("{ do")?;
        self.skip_line_ends();
        if self.eat("|") {
            parameters = self.parameters("|")?;
        } else if !self.eat("||") && parameters.is_empty() {
            parameters.push(Node::variable("_1"));
        }
        let body = if is_braced { Node::Block(self.statements("}")) } else { self.body()? };
        if is_braced {
            self.eat("}");
        }
        // `next` ends the block, so the body is a loop of one round that keeps its value.
        let value = Node::variable("<value>");
        let round = Node::Null
            .for_each(Node::List(vec![Node::Null]), value.clone().assign(body, Binding::Block));
        let body = Node::Block(vec![define("<value>", Node::Null), round, value.returned()]);
        Some(Node::function("", parameters, body, true))
    }
}
