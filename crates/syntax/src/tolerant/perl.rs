//! What is Perl's alone: lists that flatten, the topic `$_`, and built-ins with their own syntax.
//!
//! An expression that gives a list is a `Spread`, so it flattens into any list around it.

use super::Reader;
use super::expression::TIGHT;
use super::lexer::{Kind, is_word};
use super::statement::{attempt, define};
use super::term::{call_or_name, map};
use crate::Language;
use crate::tree::{Binding, Node};

/// Functions that take one argument, however they are written.
const UNARY: &str = "shift pop defined exists length lc uc chr ref scalar keys values each chdir \
    rmdir readdir readline close closedir chomp delete undef exit";

/// Functions that take the topic when they are given nothing.
const ON_TOPIC: &str = "unlink rmdir print say eval glob lc length";

const GIVING_LISTS: &str = "glob split keys values sort reverse readdir";

/// Functions whose first argument is an array itself rather than its items.
const ON_ARRAYS: &str = "push unshift shift pop splice";

fn has(words: &str, word: &str) -> bool {
    words.split_whitespace().any(|other| other == word)
}

fn topic() -> Node {
    Node::variable("$_")
}

fn unspread(node: Node) -> Node {
    if let Node::Spread(list) = node { *list } else { node }
}

impl Reader {
    pub(super) fn in_list_context(&self, list: Node) -> Node {
        if self.is(Language::Perl) { list.spread() } else { list }
    }

    /// An assignment, in which the shape of the target says how the value is taken.
    pub(super) fn assignment(&self, target: Node, value: Node, binding: Binding) -> Node {
        let value = match (&target, value) {
            (Node::Spread(_), value) if self.is(Language::Perl) => Node::List(vec![value]),
            (Node::Variable(name), value) if name.starts_with('%') => match unspread(value) {
                Node::List(items) => map(items),
                other => Node::Opaque(vec![other]),
            },
            (_, value) => value,
        };
        target.assign(value, binding)
    }

    /// A loop that reads one line or one name a round goes through all of them.
    pub(super) fn while_loop(&self, test: Node, body: Node) -> Node {
        let (target, source) = match &test {
            Node::Assign { target, value, .. } => (target.reread(), &**value),
            _ => (topic(), &test),
        };
        let source = if let Node::Spread(source) = source { source } else { source };
        let items = match source {
            Node::Call(callee, arguments) if self.is(Language::Perl) => {
                match (&**callee, arguments.as_slice()) {
                    (Node::Variable(name), [file]) if &**name == "readdir" => Some(file.reread()),
                    (Node::Library(name), [file]) if &**name == "readline" => {
                        Some(Node::library("<lines>", vec![file.reread()]))
                    }
                    _ => None,
                }
            }
            _ => None,
        };
        match items {
            Some(items) => target.for_each(items, body),
            None => test.repeat(body, Node::Null),
        }
    }

    pub(super) fn angle(&mut self, text: &str) -> Option<Node> {
        if text.trim_start_matches('$').chars().all(is_word) {
            let file = if text.is_empty() { Node::UNKNOWN } else { Node::variable(text) };
            return Some(Node::library("readline", vec![file]));
        }
        Some(Node::library("glob", vec![self.interpolated(text)?]).spread())
    }

    pub(super) fn substitution(&mut self, subject: Node, code: &str) -> Option<Node> {
        let value =
            Node::Opaque(vec![subject.reread(), self.nested(|reader| Some(reader.program(code)))?]);
        Some(match subject {
            Node::Assign { target, value: first, binding } => {
                target.assign(Node::Opaque(vec![*first, value]), binding)
            }
            _ => subject.assign(value, Binding::Nearest),
        })
    }

    pub(super) fn perl_call(&mut self, name: &str) -> Option<Node> {
        match name {
            "my" | "our" | "local" | "state" => return self.declaration(),
            "eval" if self.at("{") => {
                return Some(attempt(self.block()?, vec![Node::UNKNOWN], Node::Null));
            }
            "print" | "printf" | "say" => return self.print(name),
            "map" | "grep" | "sort"
                if self.at("{") || (self.at("(") && self.spelling(1) == "{") =>
            {
                return self.list_operator(name);
            }
            _ if self.at("->")
                || (name.starts_with(char::is_uppercase)
                    && !name.contains('.')
                    && !self.at("(")) =>
            {
                return Some(Node::variable(name));
            }
            _ => {}
        }
        let is_unary = has(UNARY, name) && !self.at("(") && self.at_value();
        let given = if is_unary { Some(vec![self.expression(TIGHT)?]) } else { self.arguments()? };
        let mut arguments = match given {
            Some(arguments) if !arguments.is_empty() => arguments,
            _ if has(ON_TOPIC, name) => vec![topic()],
            _ if has("shift pop", name) => vec![Node::library("<own_arguments>", Vec::new())],
            given => return Some(call_or_name(name, given)),
        };
        let first = arguments.remove(0);
        if has("open opendir", name) {
            let opened = Node::library(&format!("<{name}>"), arguments);
            let opened = match first {
                Node::Assign { target, binding, .. } => target.assign(opened, binding),
                target => target.assign(opened, Binding::Nearest),
            };
            return Some(Node::Block(vec![opened, Node::UNKNOWN]));
        }
        let first = match first {
            // A pattern that splits is not tested against the topic.
            Node::Call(..) if name == "split" => Node::UNKNOWN,
            first if has(ON_ARRAYS, name) => unspread(first),
            first => first,
        };
        arguments.insert(0, first);
        let call = Node::variable(name).call(arguments);
        Some(if has(GIVING_LISTS, name) { call.spread() } else { call })
    }

    fn declaration(&mut self) -> Option<Node> {
        let target = match self.eat("(") {
            true => Node::List(self.list(")")?).spread(),
            false => self.nested(Self::unary)?,
        };
        let is_list = matches!(&target, Node::Spread(_))
            || matches!(&target, Node::Variable(it) if it.starts_with('%'));
        let empty = if is_list { Node::List(Vec::new()).spread() } else { Node::Null };
        let value = if self.eat("=") { self.operand()? } else { empty };
        Some(self.assignment(target, value, Binding::Block))
    }

    /// A file handle may come first, with no comma after it.
    fn print(&mut self, name: &str) -> Option<Node> {
        let is_bracketed = self.eat("(");
        let may_be_file =
            self.kind() == Some(Kind::Variable) || self.spelling(0).starts_with(char::is_uppercase);
        self.position += 1;
        let has_file = may_be_file && self.at_value() && !self.at("[ -");
        self.position -= 1;
        let file = match self.at("{") {
            true => Some(self.block()?),
            false if has_file => Some(Node::variable(&self.take()?.text)),
            false => None,
        };
        let mut values = match is_bracketed {
            true => self.list(")")?,
            false if self.at_value() || self.at("(") => self.bare_arguments()?,
            false => vec![topic()],
        };
        match name {
            "printf" => values = vec![Node::library("sprintf", values)],
            "say" => values.push(Node::text("\n")),
            _ => {}
        }
        Some(match file {
            Some(file) => {
                Node::library("<print_to>", std::iter::once(file).chain(values).collect())
            }
            None => Node::library("print", values),
        })
    }

    fn list_operator(&mut self, name: &str) -> Option<Node> {
        let is_bracketed = self.eat("(");
        let block = self.block()?;
        self.eat(",");
        let items = Node::List(if is_bracketed { self.list(")")? } else { self.bare_arguments()? });
        let result = || Node::variable("<result>");
        let add = |item| Node::library("push", vec![result(), item]);
        let round = match name {
            "map" => add(block),
            "grep" => block.choose(add(topic()), Node::Null),
            _ => add(topic()),
        };
        let start = define("<result>", Node::List(Vec::new()));
        Some(Node::Scope(vec![start, topic().for_each(items, round), result()]).spread())
    }
}
