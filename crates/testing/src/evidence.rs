//! What the records say of the code, for those who run no test.

use jackstay_chart::facts::DefId;
use jackstay_chart::{Chart, Def, Grade, is_with_tests};
use jackstay_worktree::Site;
use schemars::JsonSchema;
use serde::Serialize;

use crate::changes::{Change, What};
use crate::error::Result;
use crate::outline::Form;
use crate::present::Present;
use crate::record::{Part, Record, SHARED, Source, Unit};
use crate::selection::Selection;
use crate::shelf::Shelf;
use crate::spread::Spread;
use crate::suites::{Runner, Suite};

/// This worktree's records.
pub struct Evidence {
    records: Vec<Record>,
}

/// A test that was seen to enter a definition, by itself or through what it shares.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
pub struct ObservedUse {
    pub path: String,
    pub line: u32,
    pub test: String,
    /// Heuristic once either end has changed.
    pub grade: Grade,
}

/// A suite's tests whose verdicts are not passes of the code as it is.
pub struct Outdated {
    pub runner: Runner,
    pub tests: Vec<OutdatedTest>,
}

pub struct OutdatedTest {
    pub path: String,
    pub line: u32,
    pub name: String,
    pub reason: String,
    /// It has run on the code as it is.
    pub has_failed: bool,
}

/// The line of a test, and whether it is as it was.
fn find(test: &Unit, chart: &Chart) -> (u32, bool) {
    let Some((word, hash)) = &test.own else { return (1, true) };
    let Some(facts) = chart.file_at(&test.file).map(|it| chart.facts(it)) else {
        return (1, false);
    };
    let name = if word.is_empty() { Some(Default::default()) } else { facts.name_id(word) };
    let named = facts
        .ids()
        .filter(|(id, it)| Some(it.name) == name && (*id == DefId::MODULE) == word.is_empty());
    named
        .map(|(_, it)| (it.line, it.body_hash == *hash))
        .max_by_key(|(_, is_same)| *is_same)
        .unwrap_or((1, false))
}

impl Evidence {
    pub fn load(site: &Site) -> Self {
        Self { records: Shelf::of(site).all_with_imports() }
    }

    pub fn is_empty(&self) -> bool {
        self.records.is_empty()
    }

    /// Whether some traces are of that file's language.
    pub fn covers(&self, path: &str) -> bool {
        self.records.iter().any(|it| it.key.runner.is_some() && it.key.covers(path))
    }

    /// How many tests have a trace.
    pub fn count(&self) -> usize {
        let count = |it: &Record| {
            it.units.get().iter().filter(|it| it.is_test).map(|it| it.count as usize).sum::<usize>()
        };
        self.fullest().into_iter().map(count).sum()
    }

    /// Of each suite's records, the one with the most tests.
    fn fullest(&self) -> Vec<&Record> {
        let mut all = Vec::from_iter(self.records.iter().filter(|it| it.key.runner.is_some()));
        all.sort_by_cached_key(|it| std::cmp::Reverse(it.units.get().len()));
        let mut seen = rustc_hash::FxHashSet::default();
        all.retain(|it| seen.insert((it.key.runner.map(Runner::dialect), &it.key.folder)));
        all
    }

    pub fn tests_entering(&self, chart: &Chart, defs: &[Def]) -> Vec<ObservedUse> {
        let mut found = Vec::from_iter(defs.iter().flat_map(|def| self.entering(chart, *def)));
        found.sort_by(|a, b| {
            (&a.path, a.line, &a.test, b.grade).cmp(&(&b.path, b.line, &b.test, a.grade))
        });
        found.dedup_by(|a, b| a.test == b.test);
        found
    }

    fn entering(&self, chart: &Chart, def: Def) -> Vec<ObservedUse> {
        let (source, name) = (Source::file(chart.path(def.file)), chart.name_in_file(def));
        let (hash, mut found) = (chart.definition(def).map(|it| it.body_hash), Vec::new());
        for (record, entry) in self.records.iter().filter_map(|it| Some((it, it.entry(&source)?))) {
            let Some((_, reaching)) =
                entry.reach.get().into_iter().find(|(it, _)| *it == Part::Piece(name.clone()))
            else {
                continue;
            };
            let (units, outline) =
                (record.units.get(), entry.state.outline.get().unwrap_or_default());
            let is_same = outline
                .piece(&name)
                .is_some_and(|it| it.spans.iter().any(|span| Some(span.hash) == hash));
            let mut has_entered = vec![false; units.len()];
            reaching
                .below(units.len())
                .filter(|it| *it != SHARED)
                .for_each(|it| has_entered[it as usize] = true);
            let tests = (0..).zip(&units).filter(|(id, it)| {
                it.is_test && it.with_shared(*id).any(|it| has_entered.get(it) == Some(&true))
            });
            found.extend(tests.filter(|(_, it)| it.own.as_ref().map(|it| it.1) != hash).map(
                |(_, test)| {
                    let (line, is_as_it_was) = find(test, chart);
                    let grade = if is_same && is_as_it_was && test.stale.is_none() {
                        Grade::Observed
                    } else {
                        Grade::Heuristic
                    };
                    ObservedUse { path: test.file.clone(), line, test: test.name.clone(), grade }
                },
            ));
        }
        found
    }

    pub fn outdated(&self, present: &Present) -> Result<Vec<Outdated>> {
        let (chart, mut found) = (present.chart()?, Vec::new());
        for record in self.fullest() {
            let Some(suite) = Suite::of_key(&record.key, present) else { continue };
            let selection = Selection::of(record, &suite, present)?;
            let outdated = |(id, test): (u32, &Unit)| {
                let reason = selection.staleness(id).or(test.has_failed.then_some("it failed"))?;
                Some(OutdatedTest {
                    path: test.file.clone(),
                    line: find(test, chart).0,
                    name: test.name.clone(),
                    reason: reason.to_owned(),
                    has_failed: selection.staleness(id).is_none(),
                })
            };
            found.push(Outdated {
                runner: suite.runner,
                tests: selection.tests().filter_map(outdated).collect(),
            });
        }
        Ok(found)
    }

    /// Whether a change to the definition with that path and name would run a test. None if it is a test or
    /// lies with them, if nothing is left of it at run time, or if its language has no traces.
    pub fn reaches(&self, path: &str, name: &str, present: &Present) -> Result<Option<bool>> {
        let mut verdict = None;
        for record in self.records.iter().filter(|it| {
            it.key.covers(path)
                && !is_with_tests(path)
                && !is_with_tests(
                    name.split('.').next().filter(|_| name.contains('.')).unwrap_or_default(),
                )
        }) {
            let Some(outline) = present.outline(path, record) else { continue };
            let Some(piece) = outline
                .piece(name)
                .filter(|it| matches!(it.form, Form::Function | Form::Data | Form::Macro))
            else {
                continue;
            };
            let source = Source::file(path);
            let reach = record.entry(&source).map(|it| it.reach.get()).unwrap_or_default();
            let is_entered = reach.iter().any(|(it, _)| *it == Part::Piece(name.to_owned()));
            // Entering shows for any Python function, and elsewhere for those that have counters.
            let would_show = piece.form == Form::Function
                && (path.ends_with(".py")
                    || reach.iter().any(|(it, _)| *it == Part::Watched(name.to_owned())));
            let is_reached =
                match Suite::of_key(&record.key, present).filter(|_| !is_entered && !would_show) {
                    Some(suite) => {
                        let units = record.units.get();
                        let mut spread = Spread::new(present, record, &units, &suite);
                        let was = crate::outline::Piece { head: !piece.head, ..piece.clone() };
                        spread.add(&Change {
                            source,
                            what: What::Piece {
                                was: Some(was),
                                now: Some(piece.clone()),
                                old: outline.clone(),
                            },
                        })?;
                        spread.hits.iter().any(Option::is_some)
                    }
                    None if record.key.runner.is_none() && !is_entered => continue,
                    None => is_entered,
                };
            verdict = verdict.max(Some(is_reached));
        }
        Ok(verdict)
    }
}
