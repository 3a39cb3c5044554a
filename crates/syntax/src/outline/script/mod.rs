//! The facts of a TypeScript or JavaScript file.
//!
//! One walk feeds the hashes, opens the definitions, and turns each expression and each type into a
//! [`Node`] that the binder can evaluate. Scopes are oxc's: a name that it resolves becomes a symbol's
//! number, under which the table has its declarations.

mod assignments;
mod callable;
mod calls;
mod classes;
mod commonjs;
mod definitions;
mod expressions;
mod functions;
mod imports;
mod jsdoc;
mod jsx;
mod lowering;
mod members;
mod modules;
mod narrowing;
mod nodes;
mod objects;
mod references;
mod shapes;
mod tokens;
mod type_names;
mod types;
mod variables;
mod walk;

use oxc_allocator::Allocator;
use oxc_parser::{ParseOptions, Parser};
use oxc_semantic::SemanticBuilder;
use oxc_span::SourceType;

use self::lowering::Lowering;
pub use self::nodes::*;
use super::Dialect;
use crate::{Language, ParseError, nesting};

pub(super) fn outline(dialect: Dialect, source: &str) -> Result<Vec<u8>, ParseError> {
    let source_type = match dialect {
        Dialect::TypeScript => SourceType::ts(),
        Dialect::Tsx => SourceType::tsx(),
        Dialect::Declarations => SourceType::d_ts(),
        _ => SourceType::jsx(),
    };
    let parse = |source_type| outline_as(dialect, source_type, source);
    nesting::bounded(Language::TypeScript, source, || match parse(source_type.with_module(true)) {
        // Outside a module, `await` is a name and `<!--` a comment.
        Err(error @ ParseError::Syntax { .. }) => {
            parse(source_type.with_script(true)).map_err(|_| error)
        }
        result => result,
    })
}

fn outline_as(
    dialect: Dialect,
    source_type: SourceType,
    source: &str,
) -> Result<Vec<u8>, ParseError> {
    let allocator = Allocator::default();
    let options = ParseOptions {
        allow_return_outside_function: true,
        preserve_parens: false,
        ..ParseOptions::default()
    };
    let parsed = Parser::new(&allocator, source, source_type).with_options(options).parse();
    if let Some(error) = parsed.diagnostics.iter().next() {
        let offset = error.labels.iter().next().map_or(0, |label| label.offset() as usize);
        return Err(ParseError::at(source, offset, error.message.to_string()));
    }
    let scoping = SemanticBuilder::new().build(&parsed.program).semantic.into_scoping();
    Lowering::new(dialect, &parsed.program, &scoping).program(&parsed.program)
}
