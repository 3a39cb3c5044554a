//! What a name is found to mean.

use std::rc::Rc;

use jackstay_syntax::facts::DefId;
use jackstay_syntax::outline::script::{Declaration, EXPORTS, space};

use super::At;
use crate::bind::{Cause, Grade};
use crate::{Def, FileId};

/// One of the declarations of a name. Its nodes are those of `file`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Part {
    pub file: FileId,
    pub def: Option<Def>,
    pub declaration: Declaration,
}

#[derive(Debug, Clone)]
pub struct Found {
    pub parts: Rc<[Part]>,
    pub grade: Grade,
}

pub type Meaning = Result<Found, Cause>;

/// Joins the answers from several places. With none, it has the cause that claims the least.
pub struct Gathered {
    pub parts: Vec<Part>,
    pub grade: Grade,
    pub cause: Cause,
}

pub fn weaker(one: Cause, other: Cause) -> Cause {
    let claim = |cause| match cause {
        Cause::Missing => 2,
        Cause::External => 1,
        _ => 0,
    };
    if claim(other) < claim(one) { other } else { one }
}

impl Gathered {
    pub fn new() -> Self {
        Self { parts: Vec::new(), grade: Grade::Proven, cause: Cause::Missing }
    }

    pub fn add(&mut self, meaning: Meaning) {
        match meaning {
            Ok(found) => {
                self.grade = self.grade.min(found.grade);
                let known = self.parts.len();
                for part in found.parts.iter() {
                    self.parts.extend((!self.parts[..known].contains(part)).then_some(*part));
                }
            }
            Err(cause) => self.cause = weaker(self.cause, cause),
        }
    }

    pub fn finish(self) -> Meaning {
        if self.parts.is_empty() {
            Err(self.cause)
        } else {
            Ok(Found { parts: self.parts.into(), grade: self.grade })
        }
    }
}

impl Found {
    pub fn local() -> Self {
        Self { parts: Rc::default(), grade: Grade::Proven }
    }

    pub fn at_most(self, grade: Grade) -> Self {
        Self { grade: self.grade.min(grade), ..self }
    }
}

impl Part {
    pub fn module(file: FileId) -> Self {
        let (def, spaces) = (Some(DefId::MODULE), space::VALUE | space::NAMESPACE);
        Self::new(
            file,
            Declaration {
                def,
                spaces,
                statics: EXPORTS,
                is_fallback: true,
                ..Declaration::default()
            },
        )
    }

    pub fn new(file: FileId, declaration: Declaration) -> Self {
        Self { file, def: declaration.def.map(|id| Def { file, id }), declaration }
    }

    pub fn value(at: At, def: Option<Def>) -> Self {
        Self {
            file: at.file,
            def,
            declaration: Declaration {
                spaces: space::VALUE,
                value: at.node,
                ..Declaration::default()
            },
        }
    }
}
