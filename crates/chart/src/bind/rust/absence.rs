//! Why a type has no member of some name. It is missing only if nothing unseen could give it one.

use jackstay_syntax::facts::{DefId, Role};
use jackstay_syntax::outline::Dialect;
use jackstay_syntax::outline::rust::nodes::{Index, OPEN, REFERENCE, Space};

use super::Rust;
use super::library::{LIBRARY, UNWRITTEN, is_among};
use super::methods::Query;
use super::scopes::Target;
use super::types::{COLLECTED, Head, Ty, UNKNOWN};
use crate::{Cause, Def};

/// Traits from outside that bring no member but those that an impl writes, or that are [`UNWRITTEN`].
const PLAIN_TRAITS: &str =
    "Display Debug Default Drop From Clone Copy Eq PartialEq Send Sync Deref";

/// A name that only a glob from outside can seem to have.
const NO_NAME: &str = "No name";

impl<'c> Rust<'c> {
    /// `steps` are the receiver's type and all that it dereferences to.
    pub(super) fn why_not(&mut self, steps: &[Ty], query: Query<'c>, is_field: bool) -> Cause {
        let last = steps.last().copied().unwrap_or_default();
        let def = match self.head(last) {
            Head::Def(def) if def.file != LIBRARY => def,
            Head::Unknown | Head::Member(_) | Head::Other(COLLECTED) => {
                return Cause::UntypedReceiver;
            }
            _ => return Cause::External,
        };
        let is_open = self.detail(def).is_open
            || self.is_announced(Index::Made, self.name(def))
            || self.has_namesake_with(def, query.name)
            || self.may_have_unread_impl(def);
        if is_open || !is_field && self.may_be_made(last, query.name) {
            Cause::Dynamic
        } else if !is_field && self.may_come_from_outside(steps, query) {
            Cause::External
        } else {
            Cause::Missing
        }
    }

    /// Whether a type of the same name in its crate has the member, and so may be meant under some `cfg`.
    pub(super) fn has_namesake_with(&mut self, def: Def, member: &str) -> bool {
        let namesakes = self.indexed(Index::Types, self.name(def));
        namesakes.into_iter().filter(|it| *it != def).any(|other| {
            let ty = self.own_type(other);
            self.shares_crate(def.file, other.file)
                && (self.member(other, member).is_some()
                    || self.impls_on(ty).iter().any(|it| self.member(it.def, member).is_some()))
        })
    }

    fn may_have_unread_impl(&mut self, def: Def) -> bool {
        let chart = self.chart;
        let mut skipped =
            chart.problems().map(|it| it.0).filter(|it| chart.dialect(*it) == Dialect::Rust);
        skipped.any(|it| self.shares_crate(it, def.file))
    }

    /// By a macro, or by an impl or a trait that does not apply as far as can be seen.
    fn may_be_made(&mut self, ty: Ty, name: &str) -> bool {
        self.is_announced(Index::Made, name)
            || self.is_announced(Index::Traits, name)
            || self.impls_on(ty).iter().any(|it| {
                self.detail(it.def).is_open
                    || self.facts(it.def.file).lookup(it.def.id.0, OPEN).next().is_some()
                    || self.member(it.def, name).is_some()
            })
    }

    fn may_come_from_outside(&mut self, steps: &[Ty], query: Query<'c>) -> bool {
        let impls = Vec::from_iter(steps.iter().flat_map(|it| self.impls_on(*it).to_vec()));
        let mut traits = impls.iter().filter_map(|it| it.implemented);
        is_among(UNWRITTEN, query.name)
            || steps.iter().any(|it| self.outside_name(*it).is_some_and(|name| name != REFERENCE))
            || traits.any(|it| {
                it == UNKNOWN
                    || self.outside_name(it).is_some_and(|name| !is_among(PLAIN_TRAITS, name))
            })
            || self.imports_outside_traits(query)
    }

    /// Whether the file imports what may be another crate's trait for every type.
    fn imports_outside_traits(&mut self, Query { file, site, .. }: Query<'c>) -> bool {
        let mut imports = self.facts(file).references.iter().filter(|it| it.role() == Role::Import);
        [site.scope, DefId::MODULE.0]
            .into_iter()
            .any(|it| self.lexical(file, it, NO_NAME, Space::Type).is_ok())
            || imports.any(|it| match self.resolve(file, it.node, Space::Type).as_deref() {
                Ok([Target::Outside(name, false), ..]) => name.starts_with(char::is_uppercase),
                _ => false,
            })
    }
}
