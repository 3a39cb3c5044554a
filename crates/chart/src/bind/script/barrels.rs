//! What a module gives out by way of others: `export *`, spreads, and `module.exports = other`.

use std::rc::Rc;

use jackstay_syntax::outline::script::{EXPORTS, INHERITED, Node, WHOLE, export_key, space};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Script;
use super::meaning::{Found, Gathered, Meaning, Part, weaker};
use super::prelude::PRELUDE;
use crate::FileId;
use crate::bind::memo::Remembering;
use crate::bind::{Cause, Grade};

/// A file, and a scope in it.
pub type Place = (FileId, u32);

/// All that a barrel takes names from, itself included.
pub struct Reach {
    /// Files that announce their exports, so that a name is found without looking at each.
    announcing: FxHashMap<FileId, Grade>,
    others: Vec<(Place, Grade)>,
    /// Why a name is in none of them.
    cause: Cause,
}

impl<'c> Script<'c> {
    pub(super) fn through_barrel(&mut self, barrel: Place, name: &'c str, wanted: u8) -> Meaning {
        let reach = self.remember_or(
            |it| &mut it.barrels,
            barrel,
            None,
            |this| Some(Rc::new(this.reach(barrel, &[]))),
        );
        let reach = reach.ok_or(Cause::Dynamic)?;
        let (mut sources, cause) = self.sources(&reach, name, wanted);
        if sources.windows(2).any(|pair| pair[0].1.parts != pair[1].1.parts) {
            // A module's own name hides the one that it would pass on.
            let hiding = Vec::from_iter(sources.iter().map(|it| it.0));
            let nearer = self.reach(barrel, &hiding);
            sources = self.sources(&nearer, name, wanted).0;
        }
        let mut all = Gathered { cause, ..Gathered::new() };
        for ((file, scope), found) in sources {
            let known = all.parts.len();
            all.add(Ok(found));
            let (earlier, later) = all.parts.split_at(known);
            if scope == EXPORTS && self.root(file).has_fixed_exports && self.clash(earlier, later) {
                return Err(Cause::Ambiguous);
            }
        }
        all.finish()
    }

    /// The barrel's own file, and those whose every export it passes on.
    pub(super) fn files_behind(&mut self, barrel: Place) -> Vec<FileId> {
        let Reach { announcing, others, .. } = self.reach(barrel, &[]);
        self.progress.finish();
        announcing.into_keys().chain(others.into_iter().map(|((file, _), _)| file)).collect()
    }

    /// The places that have the name, and the cause in case there are none.
    fn sources(
        &mut self,
        reach: &Reach,
        name: &'c str,
        wanted: u8,
    ) -> (Vec<(Place, Found)>, Cause) {
        let key = export_key(name);
        let announced = self
            .chart
            .files_announcing(&key)
            .filter_map(|file| Some(((file, EXPORTS), *reach.announcing.get(&file)?)));
        let (mut sources, mut cause) = (Vec::new(), reach.cause);
        for (place, grade) in announced.chain(reach.others.iter().copied()) {
            match self.in_scope(place.0, place.1, name, wanted) {
                Ok(found) => sources.push((place, found.at_most(grade))),
                Err(other) => cause = weaker(cause, other),
            }
        }
        (sources, cause)
    }

    /// Barrels may form a cycle, so this is a search. It does not go on from the places in `ends`.
    fn reach(&mut self, barrel: Place, ends: &[Place]) -> Reach {
        let mut reach =
            Reach { announcing: FxHashMap::default(), others: Vec::new(), cause: Cause::Missing };
        let (mut waiting, mut seen) =
            (vec![(barrel, Grade::Proven)], FxHashSet::from_iter([barrel]));
        while let Some((place @ (file, scope), grade)) = waiting.pop() {
            match scope == EXPORTS && file != PRELUDE && self.root(file).announces_exports {
                true => _ = reach.announcing.insert(file, grade),
                false => reach.others.push((place, grade)),
            }
            if ends.contains(&place) {
                continue;
            }
            reach.cause = weaker(reach.cause, self.cause_of_absence(file, scope));
            let mut passed_on =
                Vec::from_iter(self.in_scope(file, scope, WHOLE, space::ANY).ok().map(Ok));
            for at in self.lookup(file, scope, INHERITED) {
                let is_name = matches!(
                    self.node(at),
                    Some(Node::Module(_) | Node::Require(_) | Node::Symbol { .. })
                );
                passed_on.extend(is_name.then(|| self.resolve(at, space::ANY)));
            }
            for meaning in passed_on {
                match meaning {
                    Ok(found) => {
                        let places = found.parts.iter().map(|it| (it.file, it.declaration.statics));
                        waiting.extend(
                            places
                                .filter(|it| seen.insert(*it))
                                .map(|it| (it, grade.min(found.grade))),
                        );
                    }
                    Err(Cause::Missing) => reach.cause = weaker(reach.cause, Cause::Dynamic),
                    Err(cause) => reach.cause = weaker(reach.cause, cause),
                }
            }
        }
        reach
    }

    /// A value and a type of one name do not, nor do JavaScript and its `.d.ts`.
    fn clash(&self, earlier: &[Part], later: &[Part]) -> bool {
        let dialect = |part: &Part| self.chart.dialect(part.file).language();
        let clash = |one: &Part, other: &Part| {
            one.declaration.spaces & other.declaration.spaces != 0 && dialect(one) == dialect(other)
        };
        earlier.iter().any(|one| later.iter().any(|other| clash(one, other)))
    }
}
