//! Members whose names are computed: mapped types, `keyof` and index signatures.

use jackstay_syntax::facts::NodeId;
use jackstay_syntax::outline::script::{Node, Shape};

use super::types::{Env, Ty, Type};
use super::{At, Script};

impl<'c> Script<'c> {
    pub(super) fn mapped_value(
        &mut self,
        at: At,
        [key, value]: [NodeId; 2],
        name: Ty,
        env: Env,
    ) -> Ty {
        let (key, outer) = (self.evaluate(at.to(key)), self.types.pairs(env));
        let env = self.types.env([(key, name)].into_iter().chain(outer.iter().copied()));
        self.evaluate_in(at.to(value), env)
    }

    /// The `T` in `keyof T`.
    pub(super) fn source_of_keys(&mut self, keys: Ty) -> Option<Ty> {
        let keys = self.apparent(keys);
        if let Type::Keys(source) = self.types.get(keys) { Some(source) } else { None }
    }

    /// The type of a member whose name is not known.
    pub(super) fn any_member(&mut self, ty: Ty) -> Ty {
        let ty = self.apparent(ty);
        let closure = match self.types.get(ty) {
            Type::Closure(at, env) => Some((at, env)),
            Type::Named(parts, arguments) => {
                parts.first().and_then(|it| self.body(*it, &arguments, None))
            }
            Type::Array(_) | Type::Tuple(_) => return self.element(ty),
            Type::Union(parts) | Type::Intersection(parts) => return self.known_of_each(&parts),
            _ => None,
        };
        let Some((at, env)) = closure else { return Ty::UNKNOWN };
        match self.node(at) {
            Some(Node::Mapped { key, keys, value, .. }) => {
                let keys = self.evaluate_in(at.to(keys), env);
                self.mapped_value(at, [key, value], keys, env)
            }
            Some(Node::Shape(Shape { index: Some(index), .. })) => {
                self.evaluate_in(at.to(index), env)
            }
            Some(Node::Shape(shape)) if !shape.values.is_empty() => {
                let values = self.evaluate_all(at, &shape.values);
                self.each(&values, |this, value| this.substitute(value, env))
            }
            Some(Node::Shape(shape)) => {
                let bases =
                    Vec::from_iter(shape.bases.iter().map(|it| self.evaluate_in(at.to(*it), env)));
                self.known_of_each(&bases)
            }
            _ => Ty::UNKNOWN,
        }
    }

    fn known_of_each(&mut self, parts: &[Ty]) -> Ty {
        let known = |ty: Ty| if ty == Ty::UNKNOWN { Ty::NOTHING } else { ty };
        let all = self.each(parts, |this, it| known(this.any_member(it)));
        if all == Ty::NOTHING { Ty::UNKNOWN } else { all }
    }
}
