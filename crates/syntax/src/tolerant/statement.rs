//! Statements, and those whose bodies are in braces, as in Perl and PHP.

use super::Reader;
use super::lexer::Kind;
use crate::Language;
use crate::tree::{Binding, Node};

const PHP_MODIFIERS: &str = "public private protected static final abstract readonly const var";

fn is_hoisted(statement: &Node) -> bool {
    matches!(statement, Node::Assign { target, value, .. } if matches!(
        (&**target, &**value),
        (Node::Variable(name), Node::Function(function)) if *name == function.name
    ))
}

pub(super) fn define(name: &str, value: Node) -> Node {
    Node::variable(name).assign(value, Binding::Block)
}

impl Reader {
    /// Reads up to one of the space-separated `ends`, or to the end of the source.
    pub(super) fn statements(&mut self, ends: &str) -> Vec<Node> {
        let leaves_do = std::mem::take(&mut self.leaves_do);
        let mut body = Vec::new();
        loop {
            while self.eat("; \n") {}
            if self.peek(0).is_none() || self.at(ends) || self.is_too_deep {
                break;
            }
            let start = self.position;
            let statement = self.nested(|reader| reader.statement(ends));
            body.push(statement.unwrap_or_else(|| self.skip_statement(start)));
        }
        self.leaves_do = leaves_do;
        if !self.is(Language::Ruby) {
            body.sort_by_key(|statement| !is_hoisted(statement));
        }
        body
    }

    /// A body in braces, or in PHP a single statement.
    pub(super) fn block(&mut self) -> Option<Node> {
        if !self.eat("{") {
            let is_allowed = self.is(Language::Php);
            let statement = self.nested(|reader| reader.statement("}").filter(|_| is_allowed));
            self.eat(";");
            return statement;
        }
        let body = self.statements("}");
        self.eat("}");
        Some(if self.is(Language::Perl) { Node::Scope(body) } else { Node::Block(body) })
    }

    fn statement(&mut self, ends: &str) -> Option<Node> {
        if !self.is(Language::Ruby) {
            if self.kind() == Some(Kind::Word)
                && self.spelling(1) == ":"
                && !self.at("default else")
            {
                self.position += 2;
            }
            if let Some(read) = self.compound_reader() {
                return read(self);
            }
        }
        let mut statement = self.expression_list()?;
        while self.at("if unless while until for foreach rescue") {
            self.link()?;
            let word = self.name()?;
            let other = self.expression_list()?;
            statement = match word.as_str() {
                "if" => other.choose(statement, Node::Null),
                "unless" => other.choose(Node::Null, statement),
                "while" => self.while_loop(other, statement),
                "until" => other.negated().repeat(statement, Node::Null),
                "rescue" => attempt(statement, vec![other], Node::Null),
                _ => Node::variable("$_").for_each(Node::List(vec![other]), statement),
            };
        }
        (self.peek(0).is_none() || self.at("; \n") || self.at(ends)).then_some(statement)
    }

    fn compound_reader(&mut self) -> Option<fn(&mut Self) -> Option<Node>> {
        let is_php = self.is(Language::Php);
        while is_php && self.eat(PHP_MODIFIERS) {}
        let is_named = self.peek(1).is_some_and(|token| token.kind == Kind::Word);
        Some(match self.spelling(0) {
            "{" => Self::block,
            "if" | "unless" => Self::conditional,
            "while" | "until" | "for" | "foreach" => Self::repetition,
            "sub" | "function" if is_named => Self::named_function,
            "use" | "no" | "package" | "namespace" | "declare" => Self::directive,
            "BEGIN" | "END" => |reader| reader.take().and_then(|_| reader.block()),
            "try" if self.spelling(1) == "{" => Self::try_block,
            "class" | "trait" | "interface" | "enum" if is_php => Self::class,
            "switch" if is_php => Self::switch,
            "case" | "default" if is_php => {
                |reader| reader.skip_to(": ;").and_then(|()| reader.take()).map(|_| Node::Null)
            }
            "global" if is_php => Self::globals,
            _ => return None,
        })
    }

    fn skip_to(&mut self, spellings: &str) -> Option<()> {
        while self.afford(1) && !self.at(spellings) && self.take().is_some() {}
        (!self.is_too_deep).then_some(())
    }

    /// What `use` imports is in the tables under its plain name already.
    fn directive(&mut self) -> Option<Node> {
        self.skip_to(if self.at("package namespace") { "; {" } else { ";" })?;
        Some(Node::Null)
    }

    fn globals(&mut self) -> Option<Node> {
        self.take();
        let names = self.list(";")?.into_iter().filter_map(|name| match name {
            Node::Variable(name) => Some(Node::Outer(name)),
            _ => None,
        });
        Some(Node::Block(names.collect()))
    }

    fn condition(&mut self) -> Option<Node> {
        self.expect("(")?;
        let test = if self.at(")") { Node::Bool(true) } else { self.expression_list()? };
        self.expect(")")?;
        Some(test)
    }

    fn conditional(&mut self) -> Option<Node> {
        let is_negated = self.name()? == "unless";
        let (test, then) = (self.condition()?, self.block()?);
        let otherwise = match self.at("elsif elseif") {
            true => self.nested(Self::conditional)?,
            false if self.eat("else") => self.block()?,
            false => Node::Null,
        };
        Some(if is_negated { test.negated() } else { test }.choose(then, otherwise))
    }

    fn repetition(&mut self) -> Option<Node> {
        match self.name()?.as_str() {
            "while" => {
                let (test, body) = (self.condition()?, self.block()?);
                return Some(self.while_loop(test, body));
            }
            "until" => return Some(self.condition()?.negated().repeat(self.block()?, Node::Null)),
            _ => self.eat("my our"),
        };
        let named = self.kind() == Some(Kind::Variable);
        let mut target = Node::variable(&if named { self.take()?.text } else { "$_".into() });
        self.expect("(")?;
        let mut items = self.clause()?;
        if self.eat(";") {
            let test = if self.at(";") { Node::Bool(true) } else { self.clause()? };
            self.expect(";")?;
            let step = self.clause()?;
            self.expect(")")?;
            return Some(Node::Block(vec![items, test.repeat(self.block()?, step)]));
        }
        if self.eat("as") {
            target = Node::List(match self.list(")")?.pop()? {
                Node::Pair(key, value) => vec![*key, *value],
                value => vec![Node::Null, value],
            });
            items = Node::library("<foreach>", vec![items]);
        } else {
            self.expect(")")?;
            items = Node::List(vec![items]);
        }
        let rounds = target.for_each(items, self.block()?);
        Some(if self.is(Language::Perl) { Node::Scope(vec![rounds]) } else { rounds })
    }

    fn clause(&mut self) -> Option<Node> {
        if self.at("; )") { Some(Node::Null) } else { self.expression_list() }
    }

    fn named_function(&mut self) -> Option<Node> {
        self.take();
        let name = self.name()?;
        Some(define(&name, self.function(&name)?))
    }

    /// What follows `sub`, `function` or `fn` and the name.
    pub(super) fn function(&mut self, name: &str) -> Option<Node> {
        let mut parameters = if self.eat("(") { self.parameters(")")? } else { Vec::new() };
        if self.is(Language::Perl) && parameters.is_empty() {
            parameters.push(Node::variable("@_").spread());
        }
        self.skip_to("{ ; =>")?;
        let body = match self.spelling(0) {
            "{" if self.is(Language::Php) => self.block()?,
            "{" => self.block()?.returned(),
            "=>" => self.take().and_then(|_| self.operand())?.returned(),
            _ => Node::Null,
        };
        Some(Node::function(name, parameters, body, name.is_empty()))
    }

    /// Reads through one of `ends`. Types and prototypes are passed over.
    pub(super) fn parameters(&mut self, ends: &str) -> Option<Vec<Node>> {
        let (mut parameters, mut depth) = (Vec::new(), 0_usize);
        while depth > 0 || !self.eat(ends) {
            let is_rest = self.eat("* ...");
            depth = (depth + usize::from(self.at("("))).saturating_sub(usize::from(self.at(")")));
            if is_rest && self.at(ends) {
                continue;
            }
            let token = self.take().filter(|_| self.afford(1))?;
            let is_name = match token.kind {
                Kind::Variable => token.text[1..].starts_with(char::is_alphabetic),
                Kind::Word | Kind::Literal => self.is(Language::Ruby),
                _ => false,
            };
            if is_name {
                let has_default = self.eat("= =>") && !self.at(",") && !self.at(ends);
                let default = if has_default { Some(self.unary()?) } else { None };
                let target = Node::variable(&token.text);
                let is_rest = is_rest || token.text.starts_with('@');
                parameters.push(if is_rest { target.spread() } else { target.or_default(default) });
            }
        }
        Some(parameters)
    }

    fn try_block(&mut self) -> Option<Node> {
        self.take();
        let (body, mut handlers) = (self.block()?, Vec::new());
        while self.eat("catch") {
            self.skip_to("{")?;
            handlers.push(self.block()?);
        }
        let finally = if self.eat("finally") { self.block()? } else { Node::Null };
        Some(attempt(body, handlers, finally))
    }

    fn class(&mut self) -> Option<Node> {
        self.take();
        let name = self.name()?;
        let bases =
            if self.eat("extends") { vec![Node::variable(&self.name()?)] } else { Vec::new() };
        self.skip_to("{")?;
        Some(define(&name, Node::Class { bases, body: vec![self.block()?] }))
    }

    /// Any statement in a `switch` may run.
    fn switch(&mut self) -> Option<Node> {
        self.take();
        let subject = self.condition()?;
        let Node::Block(body) = self.block()? else { return None };
        let body = body.into_iter().map(|statement| Node::UNKNOWN.choose(statement, Node::Null));
        Some(Node::Null.for_each(Node::List(vec![subject]), Node::Block(body.collect())))
    }
}

pub(super) fn attempt(body: Node, handlers: Vec<Node>, finally: Node) -> Node {
    Node::Try { body: body.into(), handlers, finally: finally.into() }
}
