//! Values, calls, and the members and subscripts that follow them.

use super::Reader;
use super::expression::regex;
use super::lexer::Kind;
use crate::Language;
use crate::tree::Node;

/// Words that cannot start the arguments of a call without brackets.
const NOT_VALUES: &str = "if unless while until for foreach or and xor do then end else elsif when \
    in rescue ensure as instanceof";

const PERL_OPERATORS: &str = "eq ne lt gt le ge cmp x";

/// PHP's keywords that are calls, with or without brackets.
const PHP_COMMANDS: &str = "echo print exit die include include_once require require_once";

const PHP_CASTS: &str = "int integer string bool boolean float array object";

impl Reader {
    /// A value and all the calls, members and subscripts after it.
    pub(super) fn chain(&mut self) -> Option<Node> {
        let mut node = self.term()?;
        loop {
            let is_attached = self.peek(0).is_some_and(|token| !token.follows_space);
            let arrow = if self.is(Language::Ruby) { ". &. ::" } else { "-> ?-> ::" };
            let continues = self.at(arrow)
                || self.at("++ --")
                || (self.at("[") && (is_attached || !self.is(Language::Ruby)))
                || (self.at("{")
                    && is_attached
                    && self.is(Language::Perl)
                    && is_subscripted(&node))
                || (self.at("(") && self.is(Language::Php));
            if !continues {
                return Some(node);
            }
            self.link()?;
            let is_direct = !self.eat(arrow);
            node = match self.spelling(0) {
                "++" | "--" => self.take().map(|operator| self.count(node, &operator.text))?,
                "[" | "{" => self.subscript(node, is_direct)?,
                "(" => node.call(self.arguments()?.unwrap_or_default()),
                _ => self.member(node)?,
            };
        }
    }

    fn subscript(&mut self, object: Node, is_direct: bool) -> Option<Node> {
        let is_hash = &*self.take()?.text == "{";
        let mut keys = self.list(if is_hash { "}" } else { "]" })?;
        Some(match object {
            Node::Variable(name) if &*name == "Dir" => {
                Node::library("Dir.glob", vec![Node::List(keys)])
            }
            // Perl's `$list[0]` is an item of `@list`.
            Node::Variable(name)
                if self.is(Language::Perl) && is_direct && name.starts_with('$') =>
            {
                let sigil = if is_hash { '%' } else { '@' };
                Node::variable(&format!("{sigil}{}", &name[1..])).index(keys.pop()?)
            }
            _ if keys.len() == 1 => object.index(keys.pop()?),
            _ => object.index(Node::Opaque(keys)),
        })
    }

    fn member(&mut self, object: Node) -> Option<Node> {
        if self.kind()? == Kind::Variable {
            let name = Node::variable(&self.take()?.text);
            return Some(object.index(name).call(self.arguments()?.unwrap_or_default()));
        }
        let name = self.name()?;
        let member = object.member(&name);
        let is_field = self.is(Language::Php) || name.starts_with(char::is_uppercase);
        if !self.at("(") && is_field {
            return Some(member);
        }
        let arguments =
            if self.is(Language::Perl) && !self.at("(") { None } else { self.arguments()? };
        Some(member.call(arguments.unwrap_or_default()))
    }

    /// Whether the arguments of a call without brackets start here.
    pub(super) fn at_value(&self) -> bool {
        let Some(token) = self.peek(0) else { return false };
        let hugs_next = token.follows_space && self.peek(1).is_some_and(|next| !next.follows_space);
        match (token.kind, self.language) {
            (Kind::Word, Language::Perl) if self.at(PERL_OPERATORS) => false,
            (Kind::Word, _) => !self.at(NOT_VALUES),
            (Kind::Punctuation, Language::Ruby) => hugs_next && self.at("[ * ** & -> ! ::"),
            (Kind::Punctuation, _) => self.at("\\ @ $ % [ !") || (hugs_next && self.at("- &")),
            _ => true,
        }
    }

    /// The arguments that follow, with a block as the last. The inner `None` is no call at all.
    pub(super) fn arguments(&mut self) -> Option<Option<Vec<Node>>> {
        let mut arguments = if self.eat("(") {
            Some(self.list(")")?)
        } else if self.at_value() {
            Some(self.bare_arguments()?)
        } else {
            None
        };
        if self.at_ruby_block() {
            arguments.get_or_insert_default().push(self.ruby_block(Vec::new())?);
        }
        Some(arguments)
    }

    pub(super) fn bare_arguments(&mut self) -> Option<Vec<Node>> {
        let leaves_do = std::mem::replace(&mut self.leaves_do, true);
        let mut arguments = vec![self.item()?];
        while self.eat(",") && !self.at(") ; }") {
            arguments.push(self.item()?);
        }
        self.leaves_do = leaves_do;
        Some(arguments)
    }

    fn term(&mut self) -> Option<Node> {
        let token = self.take()?;
        let text = &*token.text;
        Some(match token.kind {
            Kind::Number => text.parse().map_or(Node::UNKNOWN, Node::Int),
            Kind::Literal => Node::text(text),
            Kind::Quoted => self.interpolated(text)?,
            Kind::Command => Node::library("<backticks>", vec![self.interpolated(text)?]),
            Kind::Words => {
                self.in_list_context(Node::List(text.split_whitespace().map(Node::text).collect()))
            }
            Kind::Regex if self.is(Language::Perl) => {
                regex(text).member("test").call(vec![Node::variable("$_")])
            }
            Kind::Regex => regex(text),
            Kind::Substitution => self.substitution(Node::variable("$_"), text)?,
            Kind::Angle => self.angle(text)?,
            Kind::Variable if text == "$this" && self.is(Language::Php) => Node::variable("this"),
            Kind::Variable if text.starts_with('@') => self.in_list_context(Node::variable(text)),
            Kind::Variable => Node::variable(text),
            Kind::Word => self.word(text)?,
            Kind::Punctuation => self.bracketed(text)?,
        })
    }

    fn bracketed(&mut self, open: &str) -> Option<Node> {
        match (open, self.language) {
            ("(", Language::Php) if self.at(PHP_CASTS) && self.spelling(1) == ")" => {
                self.position += 2;
                self.nested(Self::unary)
            }
            ("(", Language::Ruby) => {
                let body = self.statements(")");
                self.expect(")").map(|()| Node::Block(body))
            }
            ("(", _) => {
                let mut items = self.list(")")?;
                let is_single = items.len() == 1 && !matches!(items.first(), Some(Node::Pair(..)));
                if is_single { items.pop() } else { Some(Node::List(items).spread()) }
            }
            ("[", _) => self.list("]").map(collection),
            ("{", _) => self.list("}").map(map),
            ("::", Language::Ruby) => self.nested(Self::term),
            ("->", Language::Ruby) => {
                let parameters = if self.eat("(") { self.parameters(")")? } else { Vec::new() };
                self.ruby_block(parameters)
            }
            ("$" | "@" | "%", Language::Perl) => {
                let reference = if self.at("{") { self.block()? } else { self.nested(Self::term)? };
                Some(if open == "@" { reference.spread() } else { Node::Block(vec![reference]) })
            }
            _ => None,
        }
    }

    fn word(&mut self, word: &str) -> Option<Node> {
        match (word, self.language) {
            ("nil" | "null" | "NULL", _) => Some(Node::Null),
            ("true" | "false", _) => Some(Node::Bool(word == "true")),
            ("self", Language::Ruby | Language::Php) => Some(Node::variable("this")),
            ("return" | "throw", _) => {
                let mut values = if self.at_value() || self.at("( { [ -") {
                    self.bare_arguments()?
                } else {
                    Vec::new()
                };
                let value = if values.len() > 1 {
                    Node::List(values)
                } else {
                    values.pop().unwrap_or(Node::Null)
                };
                Some(if word == "throw" { Node::Throw(value.into()) } else { value.returned() })
            }
            // Where a jump with a label lands is not kept, so it is taken as one that may not happen.
            ("last" | "break" | "next" | "continue", _) if self.at_value() => self.operand(),
            ("last", Language::Perl) | ("break", _) => Some(Node::Break),
            ("next" | "continue", _) => Some(Node::Continue),
            ("sub", Language::Perl) | ("function" | "fn", Language::Php) => self.function(""),
            ("do", Language::Perl | Language::Php) if self.at("{") => self.block(),
            (
                "if" | "unless" | "while" | "until" | "for" | "case" | "begin" | "def" | "class"
                | "module",
                Language::Ruby,
            ) => self.construct(word),
            ("end", Language::Ruby) => None,
            (_, Language::Perl) => self.perl_call(word),
            (_, Language::Php) => self.php_word(word),
            _ if word.starts_with(char::is_uppercase) && !self.at("(") => {
                Some(Node::variable(word))
            }
            _ => self.arguments().map(|arguments| call_or_name(word, arguments)),
        }
    }

    fn php_word(&mut self, word: &str) -> Option<Node> {
        let name = word.to_ascii_lowercase();
        match name.as_str() {
            "new" => {
                let class = Node::variable(&self.name()?);
                let arguments = if self.eat("(") { self.list(")")? } else { Vec::new() };
                Some(Node::library("<new>", std::iter::once(class).chain(arguments).collect()))
            }
            "array" | "list" if self.eat("(") => self.list(")").map(collection),
            "printf" => Some(printed(self.arguments()??)),
            _ if PHP_COMMANDS.split(' ').any(|command| command == name) => {
                Some(Node::library(&name, self.arguments()?.unwrap_or_default()))
            }
            _ => Some(Node::variable(if self.at("( ::") { &name } else { word })),
        }
    }
}

pub(super) fn call_or_name(name: &str, arguments: Option<Vec<Node>>) -> Node {
    match arguments {
        Some(arguments) => Node::variable(name).call(arguments),
        None => Node::library("<bare>", vec![Node::variable(name)]),
    }
}

/// `printf`.
fn printed(arguments: Vec<Node>) -> Node {
    Node::library("print", vec![Node::library("sprintf", arguments)])
}

fn is_subscripted(node: &Node) -> bool {
    matches!(node, Node::Variable(_) | Node::Index(..) | Node::Block(_) | Node::Spread(_))
}

fn collection(items: Vec<Node>) -> Node {
    if matches!(items.first(), Some(Node::Pair(..))) { map(items) } else { Node::List(items) }
}

pub(super) fn map(items: Vec<Node>) -> Node {
    let is_plain = items.iter().all(|item| matches!(item, Node::Pair(..)));
    if is_plain { Node::Map(items) } else { Node::Opaque(items) }
}
