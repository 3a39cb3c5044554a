//! Commands that hold other commands.

use std::rc::Rc;

use super::{Parsed, Parser};
use crate::shell::tree::{CaseArm, CommandKind, List, Part, Pipeline, Statement, Word, bare};

impl Parser<'_> {
    /// The compound command that starts here, if one does.
    pub(super) fn compound(&mut self) -> Parsed<Option<CommandKind>> {
        let kind = if self.at_arithmetic() {
            CommandKind::Arithmetic(self.arithmetic()?)
        } else if self.eat("(") {
            let body = self.filled_list()?;
            self.expect(")")?;
            CommandKind::Subshell(body)
        } else if self.eat_keyword("{") {
            CommandKind::Group(self.list_until("}")?)
        } else if self.eat_keyword("if") {
            self.conditional()?
        } else if self.at_keyword("while") || self.at_keyword("until") {
            let until = !self.eat_keyword("while") && self.eat_keyword("until");
            let condition = self.list_until("do")?;
            CommandKind::While { until, condition, body: self.list_until("done")? }
        } else if self.eat_keyword("for") || self.eat_keyword("select") {
            self.for_loop()?
        } else if self.eat_keyword("case") {
            self.case()?
        } else if self.eat_keyword("function") {
            let name = self.plain_word()?;
            self.skip_blanks();
            if self.rest().strip_prefix('(').is_some_and(|rest| rest.trim_start().starts_with(')'))
            {
                self.expect("(")?;
                self.expect(")")?;
            }
            self.function(name)?
        } else if self.eat_keyword("[[") {
            self.test()?
        } else if self.eat_keyword("coproc") {
            self.coprocess()?
        } else {
            return Ok(None);
        };
        Ok(Some(kind))
    }

    pub(super) fn function(&mut self, name: String) -> Parsed<CommandKind> {
        self.skip_lines()?;
        let body = self.command()?;
        if matches!(body.kind, CommandKind::Simple { .. } | CommandKind::Function { .. }) {
            return Err(self.expected("{"));
        }
        Ok(CommandKind::Function { name, body: Rc::new(body) })
    }

    fn filled_list(&mut self) -> Parsed<List> {
        let list = self.list()?;
        if list.is_empty() { Err(self.unexpected()) } else { Ok(list) }
    }

    fn list_until(&mut self, closer: &str) -> Parsed<List> {
        let list = self.filled_list()?;
        self.expect_keyword(closer)?;
        Ok(list)
    }

    fn plain_word(&mut self) -> Parsed<String> {
        let word = self.required_word()?;
        Ok(bare(&word).unwrap_or_default().to_owned())
    }

    fn conditional(&mut self) -> Parsed<CommandKind> {
        let mut arms = Vec::new();
        loop {
            arms.push((self.list_until("then")?, self.filled_list()?));
            if !self.eat_keyword("elif") {
                break;
            }
        }
        let otherwise = if self.eat_keyword("else") { self.filled_list()? } else { Vec::new() };
        self.expect_keyword("fi")?;
        Ok(CommandKind::If { arms, otherwise })
    }

    fn for_loop(&mut self) -> Parsed<CommandKind> {
        if self.at_arithmetic() {
            let header = self.arithmetic()?;
            return Ok(CommandKind::CountedFor { header, body: self.loop_body()? });
        }
        let name = self.plain_word()?;
        self.skip_lines()?;
        let mut items = None;
        if self.eat_keyword("in") {
            let items = items.insert(Vec::new());
            while let Some(item) = self.word()? {
                items.push(item);
            }
        }
        Ok(CommandKind::For { name, items, body: self.loop_body()? })
    }

    fn loop_body(&mut self) -> Parsed<List> {
        self.skip_blanks();
        self.eat(";");
        self.skip_lines()?;
        if self.eat_keyword("{") {
            return self.list_until("}");
        }
        self.expect_keyword("do")?;
        self.list_until("done")
    }

    fn case(&mut self) -> Parsed<CommandKind> {
        let subject = self.required_word()?;
        self.skip_lines()?;
        self.expect_keyword("in")?;
        let mut arms = Vec::new();
        loop {
            self.skip_lines()?;
            if self.eat_keyword("esac") {
                return Ok(CommandKind::Case { subject, arms });
            }
            self.eat("(");
            let mut patterns = vec![self.required_word()?];
            self.skip_blanks();
            while self.eat("|") {
                patterns.push(self.required_word()?);
                self.skip_blanks();
            }
            self.expect(")")?;
            let body = self.list()?;
            let falls_through = self.eat(";;&") || self.eat(";&");
            if !falls_through && !self.eat(";;") && !self.at_keyword("esac") {
                return Err(self.expected("esac"));
            }
            arms.push(CaseArm { patterns, body, falls_through });
        }
    }

    fn test(&mut self) -> Parsed<CommandKind> {
        let mut words: Vec<Word> = Vec::new();
        loop {
            self.skip_lines()?;
            if self.eat_keyword("]]") {
                return Ok(CommandKind::Test(words));
            }
            if words.last().and_then(|word| bare(word)) == Some("=~") {
                words.push(self.regex_word()?);
            } else if let Some(word) = self.word()? {
                words.push(word);
            } else {
                let operator = ["&&", "||", "(", ")", "<", ">"].into_iter().find(|it| self.eat(it));
                words.push(vec![Part::Bare(operator.ok_or_else(|| self.expected("]]"))?.into())]);
            }
        }
    }

    fn coprocess(&mut self) -> Parsed<CommandKind> {
        let start = self.position;
        self.take_while(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
        self.skip_blanks();
        if !self.at_keyword("{") && !self.at("(") {
            self.position = start;
        }
        let first = Pipeline { negated: false, commands: vec![self.command()?] };
        Ok(CommandKind::Group(vec![Statement { first, rest: Vec::new(), background: true }]))
    }
}
