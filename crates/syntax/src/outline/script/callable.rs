//! One view of all that has parameters.

use oxc_ast::ast::{self, *};
use oxc_span::GetSpan;

/// What functions, arrows, methods and the types of those have in common.
#[derive(Clone, Copy)]
pub struct Callable<'n, 'a> {
    pub own_name: Option<&'n BindingIdentifier<'a>>,
    pub type_parameters: Option<&'n TSTypeParameterDeclaration<'a>>,
    pub this: Option<&'n TSThisParameter<'a>>,
    pub parameters: &'n FormalParameters<'a>,
    pub returns: Option<&'n TSTypeAnnotation<'a>>,
    pub block: Option<&'n FunctionBody<'a>>,
    pub value: Option<&'n Expression<'a>>,
    pub is_arrow: bool,
    pub is_async: bool,
    pub is_generator: bool,
}

impl<'n, 'a> Callable<'n, 'a> {
    pub fn header(
        type_parameters: Option<&'n TSTypeParameterDeclaration<'a>>,
        this: Option<&'n TSThisParameter<'a>>,
        parameters: &'n FormalParameters<'a>,
        returns: Option<&'n TSTypeAnnotation<'a>>,
    ) -> Self {
        let (own_name, block, value) = (None, None, None);
        let [is_arrow, is_async, is_generator] = [false; 3];
        Self {
            own_name,
            type_parameters,
            this,
            parameters,
            returns,
            block,
            value,
            is_arrow,
            is_async,
            is_generator,
        }
    }

    pub fn of(value: &'n Expression<'a>) -> Option<Self> {
        match value {
            Expression::ArrowFunctionExpression(it) => Some(it.as_ref().into()),
            Expression::FunctionExpression(it) => Some(it.as_ref().into()),
            _ => None,
        }
    }

    pub fn body_at(&self) -> Option<u32> {
        self.block.map(|it| it.span.start).or(self.value.map(|it| it.span().start))
    }
}

impl<'n, 'a> From<&'n ast::Function<'a>> for Callable<'n, 'a> {
    fn from(it: &'n ast::Function<'a>) -> Self {
        Self {
            own_name: it.id.as_ref().filter(|_| it.is_expression()),
            block: it.body.as_deref(),
            is_async: it.r#async,
            is_generator: it.generator,
            ..Self::header(
                it.type_parameters.as_deref(),
                it.this_param.as_deref(),
                &it.params,
                it.return_type.as_deref(),
            )
        }
    }
}

impl<'n, 'a> From<&'n ArrowFunctionExpression<'a>> for Callable<'n, 'a> {
    fn from(it: &'n ArrowFunctionExpression<'a>) -> Self {
        Self {
            block: if let ArrowFunctionBody::FunctionBody(body) = &it.body {
                Some(body)
            } else {
                None
            },
            value: it.body.as_expression(),
            is_arrow: true,
            is_async: it.r#async,
            ..Self::header(
                it.type_parameters.as_deref(),
                None,
                &it.params,
                it.return_type.as_deref(),
            )
        }
    }
}
