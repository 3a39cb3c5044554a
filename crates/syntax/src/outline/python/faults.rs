//! What Python refuses to compile, though the parser takes it.

use std::cell::OnceCell;
use std::cmp::Ordering;

use ruff_python_ast::token::{TokenKind, Tokens};
use ruff_python_ast::visitor::{self, Visitor};
use ruff_python_ast::{Comprehension, Expr, PythonVersion, Stmt};
use ruff_python_parser::semantic_errors::{
    LazyImportContext, SemanticSyntaxChecker, SemanticSyntaxContext, SemanticSyntaxError,
};
use ruff_text_size::{Ranged, TextRange};

use crate::ParseError;

pub(super) fn check(text: &str, body: &[Stmt], tokens: &Tokens) -> Result<(), ParseError> {
    if let Some(at) = unclear_indentation(text, tokens) {
        return Err(ParseError::at(
            text,
            at,
            "tabs and spaces are mixed in the indentation".into(),
        ));
    }
    let context = Context { text, scopes: Vec::new(), is_in_loop: false, fault: OnceCell::new() };
    let mut walk = Walk { checker: SemanticSyntaxChecker::new(), context };
    walk.visit_body(body);
    let error = |it: SemanticSyntaxError| ParseError::at(text, it.start().into(), it.to_string());
    walk.context.fault.into_inner().map(error).map_or(Ok(()), Err)
}

/// Python measures each indentation with tabs of 8 and of 1, and both have to tell the same. The
/// parser tries 2 and 1.
fn unclear_indentation(text: &str, tokens: &Tokens) -> Option<usize> {
    memchr::memchr(b'\t', text.as_bytes())?;
    let (mut levels, mut starts_line) = (vec![(0, 0)], true);
    let is_layout = |kind| matches!(kind, TokenKind::Indent | TokenKind::Dedent);
    for token in tokens.iter().filter(|it| !it.kind().is_trivia() && !is_layout(it.kind())) {
        if !std::mem::replace(&mut starts_line, token.kind() == TokenKind::Newline) {
            continue;
        }
        let at = token.start().to_usize();
        let blanks = &text[text[..at].trim_end_matches([' ', '\t']).len()..at];
        let widen =
            |column: usize, blank| if blank == b'\t' { (column | 7) + 1 } else { column + 1 };
        let level = (blanks.bytes().fold(0, widen), blanks.len());
        let outer = levels.len();
        levels.retain(|it| it.0 <= level.0);
        let last = *levels.last()?;
        match (last.0.cmp(&level.0), last.1.cmp(&level.1)) {
            (Ordering::Equal, Ordering::Equal) => {}
            (Ordering::Less, Ordering::Less) if levels.len() == outer => levels.push(level),
            _ => return Some(at),
        }
    }
    None
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Scope {
    Class,
    /// Or a lambda.
    Function {
        is_async: bool,
    },
    Comprehension,
    Generator,
}

struct Context<'a> {
    text: &'a str,
    scopes: Vec<Scope>,
    is_in_loop: bool,
    fault: OnceCell<SemanticSyntaxError>,
}

struct Walk<'a> {
    checker: SemanticSyntaxChecker,
    context: Context<'a>,
}

impl Walk<'_> {
    fn within(&mut self, scope: Option<Scope>, is_in_loop: bool, walk: impl FnOnce(&mut Self)) {
        let outer = (self.context.scopes.len(), self.context.is_in_loop);
        self.context.scopes.extend(scope);
        self.context.is_in_loop = is_in_loop;
        walk(self);
        self.context.scopes.truncate(outer.0);
        self.context.is_in_loop = outer.1;
    }

    fn repeat(&mut self, body: &[Stmt], otherwise: &[Stmt]) {
        self.within(None, true, |this| this.visit_body(body));
        self.visit_body(otherwise);
    }

    /// The first thing to loop over is worked out in the scope around it, so it is passed over.
    fn comprehend(&mut self, scope: Scope, parts: &[&Expr], loops: &[Comprehension]) {
        self.within(Some(scope), false, |this| {
            let sources = loops.iter().skip(1).map(|it| &it.iter);
            let tests = loops.iter().flat_map(|it| &it.ifs);
            parts.iter().copied().chain(sources).chain(tests).for_each(|it| this.visit_expr(it));
        });
        loops.first().into_iter().for_each(|it| self.visit_expr(&it.iter));
    }
}

impl Visitor<'_> for Walk<'_> {
    fn visit_stmt(&mut self, statement: &Stmt) {
        self.checker.visit_stmt(statement, &self.context);
        match statement {
            Stmt::FunctionDef(it) => {
                it.decorator_list.iter().for_each(|it| self.visit_decorator(it));
                self.visit_parameters(&it.parameters);
                let scope = Scope::Function { is_async: it.is_async };
                self.within(Some(scope), false, |this| this.visit_body(&it.body));
            }
            Stmt::ClassDef(it) => {
                it.decorator_list.iter().for_each(|it| self.visit_decorator(it));
                self.within(Some(Scope::Class), false, |this| this.visit_body(&it.body));
            }
            Stmt::For(it) => {
                self.visit_expr(&it.iter);
                self.repeat(&it.body, &it.orelse);
            }
            Stmt::While(it) => {
                self.visit_expr(&it.test);
                self.repeat(&it.body, &it.orelse);
            }
            _ => visitor::walk_stmt(self, statement),
        }
    }

    fn visit_expr(&mut self, expression: &Expr) {
        self.checker.visit_expr(expression, &self.context);
        match expression {
            Expr::Lambda(it) => {
                let scope = Scope::Function { is_async: false };
                self.within(Some(scope), false, |this| this.visit_expr(&it.body));
            }
            Expr::ListComp(it) => self.comprehend(Scope::Comprehension, &[&it.elt], &it.generators),
            Expr::SetComp(it) => self.comprehend(Scope::Comprehension, &[&it.elt], &it.generators),
            Expr::DictComp(it) => {
                self.comprehend(Scope::Comprehension, &[&it.value], &it.generators)
            }
            Expr::Generator(it) => self.comprehend(Scope::Generator, &[&it.elt], &it.generators),
            _ => visitor::walk_expr(self, expression),
        }
    }
}

impl Context<'_> {
    /// The innermost scope that is no comprehension. None is the module's.
    fn owner(&self) -> Option<Scope> {
        let is_owner = |it: &Scope| !matches!(it, Scope::Comprehension | Scope::Generator);
        self.scopes.iter().copied().rfind(is_owner)
    }
}

/// What depends on the version of Python, or on how names are bound, is taken to be right.
impl SemanticSyntaxContext for Context<'_> {
    fn report_semantic_error(&self, error: SemanticSyntaxError) {
        let _ = self.fault.set(error);
    }

    fn source(&self) -> &str {
        self.text
    }

    fn python_version(&self) -> PythonVersion {
        PythonVersion::latest()
    }

    fn in_module_scope(&self) -> bool {
        self.owner().is_none()
    }

    fn in_function_scope(&self) -> bool {
        matches!(self.owner(), Some(Scope::Function { .. }))
    }

    fn in_async_context(&self) -> bool {
        self.owner() == Some(Scope::Function { is_async: true })
    }

    fn in_generator_context(&self) -> bool {
        self.scopes.contains(&Scope::Generator)
    }

    fn in_await_allowed_context(&self) -> bool {
        self.in_generator_context()
    }

    fn in_loop_context(&self) -> bool {
        self.is_in_loop
    }

    /// Scripts for Jupyter and Pyodide await at their top level.
    fn in_notebook(&self) -> bool {
        true
    }

    fn in_yield_allowed_context(&self) -> bool {
        false
    }

    fn in_sync_comprehension(&self) -> bool {
        false
    }

    fn in_class_body_comprehension(&self) -> bool {
        false
    }

    fn future_annotations_or_stub(&self) -> bool {
        false
    }

    fn lazy_import_context(&self) -> Option<LazyImportContext> {
        None
    }

    fn global(&self, _name: &str) -> Option<TextRange> {
        None
    }

    fn has_nonlocal_binding(&self, _name: &str) -> bool {
        true
    }

    fn is_bound_parameter(&self, _name: &str) -> bool {
        false
    }
}

#[cfg(test)]
mod tests {
    use super::super::outline;
    use crate::ParseError;

    #[test]
    fn what_python_will_not_compile_is_a_syntax_error() {
        for (source, wanted) in [
            ("class C:\n\tdef f(self):\n    return 1\n", 3),
            ("class C:\n\tdef f(self):\n        return 1\n", 3),
            ("def f(n):\n    x = n\nreturn x\n", 3),
            ("def f():\n    class C:\n        return 1\n", 3),
            ("for a in b:\n    def f():\n        break\n", 3),
            ("while a:\n    pass\nelse:\n    continue\n", 4),
            ("def f():\n    return [await g(a) for a in b]\n", 2),
            ("def f():\n    async with a: pass\n", 2),
            ("yield 1\n", 1),
            ("import os\nfrom __future__ import annotations\n", 2),
            ("def f(a, a): pass\n", 1),
            ("f(a=1,\n  a=2)\n", 2),
        ] {
            let is_there =
                matches!(outline(source), Err(ParseError::Syntax { line, .. }) if line == wanted);
            assert!(is_there, "{source}");
        }
    }

    #[test]
    fn what_it_compiles_is_none() {
        for source in [
            "if a:\n\tb = (1,\n  2)\n   # c\n\n\tif b:\n\t    c = '''\n  d'''\nif b:\n    c; d\n",
            "async def f(a=lambda: (yield)):\n    return [await b async for b in await c]\n",
            "def f():\n    return (await a for a in b)\n",
            "def f():\n    return [a for a in (yield)]\n",
            "for a in b:\n    for c in d:\n        pass\n    else:\n        break\n",
            "'''Text.'''\nfrom __future__ import annotations\nawait main()\n",
        ] {
            assert!(outline(source).is_ok(), "{source}");
        }
    }
}
