//! Operators and lists.

use super::Reader;
use super::lexer::Kind;
use crate::Language;
use crate::tree::{Binding, Node};

/// From the loosest to the tightest.
const OPERATORS: [&str; 11] = [
    "or xor",
    "and",
    "= += -= *= /= .= |= ||= &&= //= ??= **=",
    "?",
    ".. ...",
    "|| // ??",
    "&&",
    "== != === !== eq ne <=> cmp < > <= >= lt gt le ge instanceof",
    "| & ^ << >>",
    "+ - .",
    "* / % x ** =~ !~",
];

/// The place in `OPERATORS` of the loosest that an item of a list can have.
const ASSIGNMENT: usize = 2;

/// The same for the argument of Perl's one-argument functions.
pub(super) const TIGHT: usize = 8;

impl Reader {
    pub(super) fn operand(&mut self) -> Option<Node> {
        self.expression(ASSIGNMENT)
    }

    /// One expression, or several with commas between them.
    pub(super) fn expression_list(&mut self) -> Option<Node> {
        let first = self.expression(0)?;
        if !self.at(", =>") {
            return Some(first);
        }
        let mut items = vec![self.paired(first)?];
        while self.eat(",") && !self.at(") ; }") {
            let item = self.expression(0)?;
            items.push(self.paired(item)?);
        }
        Some(match (self.language, items.pop()?) {
            (Language::Ruby, Node::Assign { target, value, binding }) => {
                Node::List(items.into_iter().map(as_target).chain([*target]).collect())
                    .assign(*value, binding)
            }
            (_, last) => {
                items.push(last);
                Node::List(items).spread()
            }
        })
    }

    fn paired(&mut self, key: Node) -> Option<Node> {
        if !self.eat("=>") {
            return Some(key);
        }
        self.skip_line_ends();
        Some(key.pair(if self.at(", ) }") { Node::UNKNOWN } else { self.operand()? }))
    }

    pub(super) fn item(&mut self) -> Option<Node> {
        let item = self.operand()?;
        self.paired(item)
    }

    /// Items through `end`.
    pub(super) fn list(&mut self, end: &str) -> Option<Vec<Node>> {
        let leaves_do = std::mem::take(&mut self.leaves_do);
        let mut items = Vec::new();
        loop {
            while self.eat(", \n") {}
            if self.eat(end) {
                self.leaves_do = leaves_do;
                return Some(items);
            }
            let item = self.expression(0)?;
            items.push(self.paired(item)?);
            if !self.at(", \n") && !self.at(end) {
                return None;
            }
        }
    }

    /// An expression with no operator looser than `loosest`.
    pub(super) fn expression(&mut self, loosest: usize) -> Option<Node> {
        self.nested(|reader| {
            let mut left = reader.unary()?;
            while let Some(level) = OPERATORS.iter().position(|it| reader.at(it)) {
                // An assignment takes the nearest target, as in `a && b = c`.
                if level < loosest && level != ASSIGNMENT {
                    break;
                }
                reader.link()?;
                let operator = reader.take()?.text;
                reader.skip_line_ends();
                left = reader.infix(left, &operator, level)?;
            }
            Some(left)
        })
    }

    fn infix(&mut self, left: Node, operator: &str, level: usize) -> Option<Node> {
        if level == ASSIGNMENT {
            let (target, value) = (as_target(left), self.operand()?);
            let value = match operator.strip_suffix('=') {
                Some("") | None => value,
                Some(operator) => self.combine(target.reread(), operator, value),
            };
            return Some(self.assignment(target, value, self.binding()));
        }
        if operator == "?" {
            if self.eat(":") {
                return Some(left.infix("||", self.operand()?));
            }
            let then = self.operand()?;
            self.skip_line_ends();
            self.expect(":")?;
            self.skip_line_ends();
            return Some(left.choose(then, self.operand()?));
        }
        if operator.ends_with('~') {
            let found = self.binding_match(left)?;
            return Some(if operator == "!~" { found.negated() } else { found });
        }
        let is_endless = operator.starts_with("..") && self.at(") ]");
        let right = if is_endless { Node::UNKNOWN } else { self.expression(level + 1)? };
        Some(self.combine(left, operator, right))
    }

    fn combine(&self, left: Node, operator: &str, right: Node) -> Node {
        match operator {
            "." => Node::Template(vec![left, right]),
            "//" => left.infix("??", right),
            "<<" if self.is(Language::Ruby) => left.member("<<").call(vec![right]),
            ".." | "..." => {
                let end = right.infix("+", Node::Int(i64::from(operator == "..")));
                self.in_list_context(Node::library("<range>", vec![left, end]))
            }
            _ => left.infix(operator, right),
        }
    }

    fn binding_match(&mut self, subject: Node) -> Option<Node> {
        match self.kind()? {
            Kind::Regex => Some(regex(&self.take()?.text).member("test").call(vec![subject])),
            Kind::Substitution => {
                self.take().and_then(|token| self.substitution(subject, &token.text))
            }
            _ => Some(Node::Opaque(vec![subject, self.unary()?])),
        }
    }

    pub(super) fn binding(&self) -> Binding {
        if self.is(Language::Php) { Binding::Function } else { Binding::Nearest }
    }

    pub(super) fn unary(&mut self) -> Option<Node> {
        if !self.at("! not - + ~ \\ * ** & ... ++ --") {
            return self.chain();
        }
        let operator = self.take()?.text;
        let is_file_test = &*operator == "-"
            && self.is(Language::Perl)
            && self.spelling(0).len() == 1
            && self.kind()? == Kind::Word;
        if is_file_test {
            self.take();
            let path = if self.at_value() { self.expression(TIGHT)? } else { Node::Null };
            return Some(Node::Block(vec![path, Node::UNKNOWN]));
        }
        let operand = if &*operator == "not" { self.operand()? } else { self.nested(Self::unary)? };
        Some(match (&*operator, operand) {
            ("!" | "not", operand) => operand.negated(),
            ("-", operand) => Node::Int(0).infix("-", operand),
            ("*" | "**" | "...", operand) if !self.is(Language::Perl) => operand.spread(),
            ("++" | "--", target) => self.count(target, &operator),
            ("\\", Node::Spread(list)) => *list,
            ("\\", Node::Variable(name)) if name.starts_with('$') => {
                let variable = Node::Variable(name);
                let lent = Node::library("<lend>", vec![variable.clone()]);
                variable.assign(lent, Binding::Nearest)
            }
            ("\\", operand) => as_target(operand),
            (_, operand) => operand,
        })
    }

    /// `++` or `--`.
    pub(super) fn count(&self, target: Node, operator: &str) -> Node {
        let value = target.reread().infix(&operator[..1], Node::Int(1));
        Node::Block(vec![target.assign(value, self.binding()), Node::UNKNOWN])
    }
}

/// Takes flags, a slash and the pattern.
pub(super) fn regex(token: &str) -> Node {
    let (flags, pattern) = token.split_once('/').unwrap_or_default();
    Node::library("<regex>", vec![Node::text(pattern), Node::text(flags)])
}

/// A plain name was read as a possible call, which it is not if it is assigned to or referred to.
fn as_target(node: Node) -> Node {
    match node {
        Node::Call(callee, mut arguments) => match (*callee, arguments.pop()) {
            (Node::Library(name), Some(variable)) if &*name == "<bare>" => variable,
            (member @ Node::Member(..), None) => member,
            (callee, last) => callee.call(arguments.into_iter().chain(last).collect()),
        },
        other => other,
    }
}
