//! Calls: which signature one takes, what it returns, and what it expects of its arguments.

use jackstay_syntax::facts::NodeId;
use jackstay_syntax::outline::Dialect;
use jackstay_syntax::outline::script::{Call, Form, Function, Node, OWN, WHOLE, space};

use super::types::{Env, Ty, Type};
use super::{At, Script};
use crate::FileId;
use crate::bind::memo::Remembering;

#[derive(Clone)]
pub struct Signature {
    pub at: At,
    pub function: Function,
    pub env: Env,
}

impl<'c> Script<'c> {
    pub(super) fn signatures(&mut self, ty: Ty, is_new: bool) -> Vec<Signature> {
        let mut found = Vec::new();
        self.gather_signatures(ty, is_new, &mut found);
        found
    }

    fn gather_signatures(&mut self, ty: Ty, is_new: bool, found: &mut Vec<Signature>) {
        let apparent = self.apparent(ty);
        let closures = match self.types.get(apparent) {
            Type::Closure(at, env) => vec![(at, env)],
            Type::Named(parts, arguments) => {
                parts.iter().filter_map(|it| self.body(*it, &arguments, Some(ty))).collect()
            }
            Type::Union(parts) | Type::Intersection(parts) => {
                return parts.iter().for_each(|it| {
                    self.deeper((), |this| this.gather_signatures(*it, is_new, found))
                });
            }
            Type::Scope(file, scope) => {
                let Ok(whole) = self.in_scope(file, scope, WHOLE, space::VALUE) else { return };
                let whole = self.value_of_parts(&whole.parts, Env::EMPTY);
                return self.deeper((), |this| {
                    if whole != apparent {
                        this.gather_signatures(whole, is_new, found)
                    }
                });
            }
            _ => return,
        };
        for (at, env) in closures {
            match self.node(at) {
                Some(Node::Function(function)) if !is_new => {
                    found.push(self.signature(at, function, env))
                }
                Some(Node::Function(function)) if function.instance != NodeId::NONE => {
                    found.push(Signature {
                        at,
                        function: Function { returns: function.instance, ..function },
                        env,
                    });
                }
                Some(Node::Shape(shape)) => {
                    let own = if is_new { &shape.constructs } else { &shape.calls };
                    for node in own {
                        if let Some(Node::Function(function)) = self.node(at.to(*node)) {
                            found.push(self.signature(at, function, env));
                        }
                    }
                    // A class has constructors of its own, and an object literal has no signature.
                    for base in shape
                        .bases
                        .iter()
                        .filter(|_| shape.constructs.is_empty() && shape.values.is_empty())
                    {
                        let base = self.evaluate_in(at.to(*base), env);
                        self.deeper((), |this| this.gather_signatures(base, is_new, found));
                    }
                }
                _ => {}
            }
        }
    }

    /// Its own type parameters are open, whatever an earlier call made of them.
    fn signature(&mut self, at: At, function: Function, mut env: Env) -> Signature {
        if !function.type_parameters.is_empty() && env != Env::EMPTY {
            let (own, pairs) =
                (self.evaluate_all(at, &function.type_parameters), self.types.pairs(env));
            env = self.types.env(pairs.iter().copied().filter(|it| !own.contains(&it.0)));
        }
        Signature { at, function, env }
    }

    /// The signature that a function takes on where this type is expected.
    pub(super) fn expected_signature(&mut self, ty: Ty) -> Option<Signature> {
        self.signatures(ty, false).into_iter().rev().max_by_key(|it| it.function.parameters.len())
    }

    pub(super) fn instance_of(&mut self, class: Ty) -> Option<Ty> {
        let signature = self.signatures(class, true).into_iter().next()?;
        let pairs = self.fill(signature.at, &signature.function.type_parameters, |_, _| None);
        let (result, env) = (self.result(&signature), self.types.env(pairs));
        Some(self.substitute(result, env))
    }

    pub(super) fn parameter(
        &mut self,
        Signature { at, function, env }: &Signature,
        position: usize,
    ) -> Ty {
        match (function.parameters.get(position), function.rest) {
            (Some(node), _) => self.evaluate_in(at.to(*node), *env),
            (None, Some(rest)) => {
                let index =
                    self.types.make(Type::Number((position - function.parameters.len()) as u32));
                let rest = self.evaluate_in(at.to(rest), *env);
                self.types.make(Type::Index(rest, index))
            }
            (None, None) => Ty::UNKNOWN,
        }
    }

    pub(super) fn result(&mut self, signature: &Signature) -> Ty {
        self.evaluate_in(signature.at.to(signature.function.returns), signature.env)
    }

    pub(super) fn call(&mut self, at: At, call: &Call) -> Ty {
        let callee = self.evaluate(at.to(call.callee));
        let Some(signature) = self.choose(callee, at, call, None) else {
            return self.unknown_call(callee, at, call);
        };
        let (result, env) = (self.result(&signature), self.instantiate(&signature, at, call, None));
        let declared = self.substitute(result, env);
        if self.chart.dialect(signature.at.file) != Dialect::Declarations {
            return declared;
        }
        // What the JavaScript behind a `.d.ts` returns is the same value, seen from inside.
        let mut all = self.signatures(callee, call.form == Form::New).into_iter();
        let behind = all.find(|it| self.chart.dialect(it.at.file) == Dialect::JavaScript);
        match behind.map(|it| self.result(&it)) {
            Some(Ty::UNKNOWN) | None => declared,
            Some(made) => self.types.intersection([made, declared]),
        }
    }

    /// What code from outside returns is from outside, unless it was given something of ours.
    fn unknown_call(&mut self, callee: Ty, at: At, call: &Call) -> Ty {
        if self.reduce(callee) != Ty::EXTERNAL {
            return Ty::UNKNOWN;
        }
        let is_plain = |this: &mut Self, node: &NodeId| {
            matches!(
                this.node(at.to(*node)),
                Some(Node::Text(_) | Node::Number(_) | Node::Primitive)
            )
        };
        match call.type_arguments.is_empty() && call.arguments.iter().all(|it| is_plain(self, it)) {
            true if call.form == Form::New => Ty::EXTERNAL,
            false if call.form != Form::New => Ty::UNKNOWN,
            _ => Ty::OPAQUE,
        }
    }

    pub(super) fn expected_argument(&mut self, file: FileId, scope: u32, position: usize) -> Ty {
        let Some(at) = self.lookup(file, scope, OWN).next() else { return Ty::UNKNOWN };
        let Some(Node::Call(call)) = self.node(at) else { return Ty::UNKNOWN };
        let callee = self.evaluate(at.to(call.callee));
        let Some(signature) = self.choose(callee, at, &call, Some(position)) else {
            return Ty::UNKNOWN;
        };
        let mut expected = self.parameter(&signature, position);
        if call.form == Form::Element && self.signatures(callee, false).is_empty() {
            let instance = self.result(&signature);
            expected = self.member(instance, "props", true).map_or(expected, |it| it.ty);
        }
        let env = self.instantiate(&signature, at, &call, Some(position));
        self.substitute(expected, env)
    }

    /// The type of an argument, unless that may rest on what is expected at the position `asked`.
    fn argument(&mut self, at: At, position: usize, asked: Option<usize>) -> Option<Ty> {
        let waits = |asked| {
            position == asked
                || position > asked && matches!(self.node(at), Some(Node::Function(_)))
        };
        (!asked.is_some_and(waits)).then(|| self.evaluate(at))
    }

    pub(super) fn choose(
        &mut self,
        callee: Ty,
        at: At,
        call: &Call,
        asked: Option<usize>,
    ) -> Option<Signature> {
        let mut all = self.signatures(callee, call.form == Form::New);
        if all.is_empty() && call.form == Form::Element {
            all = self.signatures(callee, true);
        }
        let dialect = |it: &Signature| self.chart.dialect(it.at.file);
        if all.len() > 1 && all.iter().any(|it| dialect(it) == Dialect::Declarations) {
            all.retain(|it| dialect(it) != Dialect::JavaScript);
        }
        if all.len() <= 1 {
            return all.pop();
        }
        let count = call.arguments.len();
        all.retain(|Signature { function, .. }| {
            (call.is_open || count >= function.required as usize)
                && (function.rest.is_some() || count <= function.parameters.len())
                && call.type_arguments.len() <= function.type_parameters.len()
        });
        let last = all.pop()?;
        all.into_iter().find(|it| self.may_take(it, at, call, asked)).or(Some(last))
    }

    fn may_take(
        &mut self,
        signature: &Signature,
        at: At,
        call: &Call,
        asked: Option<usize>,
    ) -> bool {
        call.arguments.iter().enumerate().all(|(position, node)| {
            let parameter = self.parameter(signature, position);
            let is_lazy =
                matches!(self.node(at.to(*node)), Some(Node::Function(_) | Node::Shape(_)));
            if let (Some(Node::Function(given)), Some(wanted)) =
                (self.node(at.to(*node)), self.expected_signature(parameter))
            {
                return wanted.function.predicate.is_none() || given.predicate.is_some();
            }
            let given = if is_lazy {
                Some(self.evaluate(at.to(*node)))
            } else {
                self.argument(at.to(*node), position, asked)
            };
            given.is_none_or(|given| self.fits(given, parameter) != Some(false))
        })
    }

    /// What the signature's own type parameters are in this call.
    pub(super) fn instantiate(
        &mut self,
        signature: &Signature,
        at: At,
        call: &Call,
        asked: Option<usize>,
    ) -> Env {
        let own = &signature.function.type_parameters;
        if own.is_empty() {
            return Env::EMPTY;
        }
        let unknowns = self.evaluate_all(signature.at, own);
        let mut found =
            Vec::from_iter(self.evaluate_all(at, &call.type_arguments).into_iter().map(Some));
        if found.is_empty() {
            let mut pairs = Vec::new();
            for (position, node) in call.arguments.iter().enumerate() {
                let parameter = self.parameter(signature, position);
                if self.may_mention(parameter, &unknowns) {
                    pairs.extend(
                        self.argument(at.to(*node), position, asked)
                            .map(|given| (parameter, given)),
                    );
                }
            }
            found = self.infer_all(&unknowns, pairs);
        }
        let given = |position: usize| found.get(position).copied().flatten();
        let mut pairs = self.fill(signature.at, own, |position, _| given(position));
        // A default or a constraint may name the parameters of the type around the signature.
        for (_, (_, value)) in pairs.iter_mut().enumerate().filter(|it| given(it.0).is_none()) {
            *value = self.substitute(*value, signature.env);
        }
        self.types.env(pairs)
    }
}
