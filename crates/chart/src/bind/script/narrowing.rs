//! Narrows a type by what a condition or a literal's tag says.

use jackstay_syntax::outline::script::{Guard, Node, space};

use super::types::{Env, Ty, Type};
use super::{At, Script};

impl<'c> Script<'c> {
    pub(super) fn narrow(&mut self, value: Ty, guard: At, holds: bool) -> Ty {
        let Some(Node::Guard(test)) = self.node(guard) else { return value };
        match test {
            Guard::InstanceOf(class) => {
                let class = self.evaluate(guard.to(class));
                let instance =
                    self.instance_of(class).or((class == Ty::EXTERNAL).then_some(Ty::OPAQUE));
                instance.map_or(value, |it| self.narrow_to(value, it, holds))
            }
            Guard::Predicate { callee, position } => {
                let callee = self.evaluate(guard.to(callee));
                let tests = |it: &super::calls::Signature| {
                    it.function.predicate.filter(|it| it.0 == position).map(|it| it.1)
                };
                let Some((signature, node)) = self
                    .signatures(callee, false)
                    .into_iter()
                    .find_map(|it| tests(&it).map(|node| (it, node)))
                else {
                    return value;
                };
                let (unknowns, parameter) = (
                    self.evaluate_all(signature.at, &signature.function.type_parameters),
                    self.parameter(&signature, 0),
                );
                let found = self.infer_all(&unknowns, [(parameter, value)]);
                let pairs =
                    self.fill(signature.at, &signature.function.type_parameters, |position, _| {
                        found[position]
                    });
                let (target, env) =
                    (self.evaluate_in(signature.at.to(node), signature.env), self.types.env(pairs));
                let target = self.substitute(target, env);
                if target == Ty::UNKNOWN { value } else { self.narrow_to(value, target, holds) }
            }
            Guard::Has(name) => {
                self.keep(value, |this, it| this.member(it, name, false).is_ok() == holds)
            }
            Guard::Truthy(name) => self.keep(value, |this, it| {
                let flag = this.member_type(it, name);
                this.types.get(flag) != Type::Boolean(!holds)
            }),
            Guard::Equals { member, values } => {
                let values = self.evaluate_all(guard, &values);
                let values = self.each(&values, Self::reduce);
                let values = self.types.alternatives(values);
                if !values.iter().all(|it| self.types.is_literal(*it)) {
                    return value;
                }
                self.keep(value, |this, it| match this.tags(it, member) {
                    Some(tags) => tags.iter().any(|tag| values.contains(tag) == holds),
                    None => true,
                })
            }
        }
    }

    /// The literals that a member may be, if it can be nothing else.
    fn tags(&mut self, ty: Ty, name: &'c str) -> Option<Vec<Ty>> {
        let tag = self.member_type(ty, name);
        let tag = self.reduce(tag);
        let tag = match self.types.get(tag) {
            Type::Intersection(parts) => *parts.iter().find(|it| self.types.is_literal(**it))?,
            _ => tag,
        };
        Some(self.types.alternatives(tag).to_vec())
            .filter(|all| all.iter().all(|it| self.types.is_literal(*it)))
    }

    /// The alternatives of a union that pass. If none does, the test was not understood.
    fn keep(&mut self, value: Ty, mut passes: impl FnMut(&mut Self, Ty) -> bool) -> Ty {
        let apparent = self.apparent(value);
        let Type::Union(parts) = self.types.get(apparent) else { return value };
        let kept = Vec::from_iter(parts.iter().copied().filter(|it| passes(self, *it)));
        if kept.is_empty() { value } else { self.types.union(kept) }
    }

    fn narrow_to(&mut self, value: Ty, target: Ty, holds: bool) -> Ty {
        if !holds {
            return self.keep(value, |this, it| this.fits(it, target) != Some(true));
        }
        let apparent = self.apparent(value);
        let parts = self.types.alternatives(apparent);
        let fitting =
            Vec::from_iter(parts.iter().copied().filter(|it| self.fits(*it, target) == Some(true)));
        if fitting.len() == parts.len() {
            value
        } else if !fitting.is_empty() {
            self.types.union(fitting)
        } else if parts.len() > 1
            || apparent == Ty::UNKNOWN
            || self.fits(target, value) == Some(true)
        {
            target
        } else {
            self.types.intersection([target, value])
        }
    }

    /// Of the alternatives that are expected of the object literal in the scope `literal`, those that
    /// have the key `name` and agree with its tags.
    pub(super) fn expected_of_literal(&mut self, expected: At, name: &'c str, literal: u32) -> Ty {
        let ty = self.evaluate(expected);
        self.keep(ty, |this, part| {
            let at = match this.types.get(part) {
                Type::Named(parts, arguments) => {
                    this.body(parts[0], &arguments, None).map(|it| it.0)
                }
                Type::Closure(at, _) => Some(at),
                _ => None,
            };
            let names = at.map(|at| this.names_in(at)).unwrap_or_default();
            this.member(part, name, false).is_ok()
                && names.into_iter().all(|(name, _)| this.agrees(part, name, expected, literal))
        })
    }

    fn agrees(&mut self, ty: Ty, name: &'c str, literal: At, scope: u32) -> bool {
        let Ok(given) = self.in_scope(literal.file, scope, name, space::VALUE) else { return true };
        let Some(tags) = self.tags(ty, name) else { return true };
        let given = self.value_of_parts(&given.parts, Env::EMPTY);
        !self.types.is_literal(given) || tags.contains(&given)
    }
}
