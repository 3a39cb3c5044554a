//! Holds a chart's edges to an oracle's answers.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use jackstay_chart::facts::DefId;
use jackstay_chart::{Binder, Binding, Chart, Def, Grade};

use super::{Meaning, Occurrence};

const LEAST_PROVEN: f64 = 99.5;
const LEAST_MODELED: f64 = 98.0;

pub const HEADING: &str = "\
| Project | Proven edges right | Modeled edges right | Oracle's references bound | Edges with no answer | Result |
|---|--:|--:|--:|--:|---|";

#[derive(Default)]
pub struct Score {
    proven: Share,
    modeled: Share,
    bound: Share,
    unanswered: usize,
    /// The places of the wrong edges and the unbound references, by what is the matter with them.
    faults: BTreeMap<String, Vec<String>>,
}

#[derive(Default)]
struct Share {
    right: usize,
    all: usize,
}

impl Share {
    fn add(&mut self, is_right: bool) {
        (self.right, self.all) = (self.right + usize::from(is_right), self.all + 1);
    }

    fn percent(&self) -> f64 {
        100.0 * self.right as f64 / self.all.max(1) as f64
    }
}

impl std::fmt::Display for Share {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{:.2}% of {}", self.percent(), self.all)
    }
}

impl Score {
    pub fn of(chart: &Chart, project: &Path, answers: &[Occurrence]) -> Self {
        let files: Vec<_> = chart.files().collect();
        let bindings = Binder::new(chart).map_files(&files, |binder, file| {
            let bind = |it| (binder.bind(file, it), it.at);
            Vec::from_iter(chart.facts(file).references.iter().map(bind))
        });
        let mut ours = HashMap::<(&str, u32), Vec<Binding>>::new();
        for (file, bindings) in files.iter().zip(bindings) {
            bindings.into_iter().for_each(|(binding, at)| {
                ours.entry((chart.path(*file), at)).or_default().push(binding)
            });
        }
        let place = |def: Def| {
            let line =
                chart.definition(def).filter(|_| def.id != DefId::MODULE).map_or(0, |it| it.line);
            (chart.path(def.file).to_owned(), line)
        };
        let (mut score, mut texts) = (Self::default(), HashMap::new());
        for Occurrence { path, at, meaning } in answers {
            let bindings = ours.remove(&(path.as_str(), *at)).unwrap_or_default();
            let expected =
                if let Meaning::Defined(places) = meaning { places.as_slice() } else { &[] };
            // One name may be two references, as in the shorthand `Point { x }`.
            let edges =
                Vec::from_iter(bindings.iter().filter_map(|it| {
                    if let Binding::Bound(edge) = it { Some(edge) } else { None }
                }));
            let is_right =
                edges.iter().any(|edge| edge.targets().any(|def| expected.contains(&place(def))));
            if let Some(edge) = edges.first() {
                (if edge.grade == Grade::Proven { &mut score.proven } else { &mut score.modeled })
                    .add(is_right);
            }
            if !expected.is_empty() {
                score.bound.add(is_right);
            }
            let matter = match (edges.first(), bindings.first()) {
                _ if is_right || edges.is_empty() && expected.is_empty() => continue,
                (Some(edge), _) => format!("wrong {} edge", edge.grade.name()),
                (_, Some(Binding::Declined(cause))) => format!("declined as {}", cause.name()),
                _ => "not seen as a reference".to_owned(),
            };
            let text: &Vec<u8> = texts
                .entry(path)
                .or_insert_with(|| std::fs::read(project.join(path)).unwrap_or_default());
            let targets = format!(
                "ours {:?}, theirs {:?}",
                edges.first().map(|it| place(it.target)),
                expected.first()
            );
            score
                .faults
                .entry(matter)
                .or_default()
                .push(format!("{path}@{at}  {}  {targets}", around(text, *at as usize)));
        }
        score.unanswered =
            ours.values().flatten().filter(|it| matches!(it, Binding::Bound(_))).count();
        score
    }

    pub fn is_met(&self, least_bound: f64) -> bool {
        self.proven.percent() >= LEAST_PROVEN
            && (self.modeled.all == 0 || self.modeled.percent() >= LEAST_MODELED)
            && self.bound.percent() >= least_bound
    }

    pub fn row(&self, name: &str, least_bound: f64) -> String {
        let Self { proven, modeled, bound, unanswered, .. } = self;
        let result = if self.is_met(least_bound) { "met" } else { "MISSED" };
        format!("| {name} | {proven} | {modeled} | {bound} | {unanswered} | {result} |")
    }

    /// Up to `most` of each kind of fault, spread over the project.
    pub fn show(&self, most: usize) {
        for (matter, places) in self.faults.iter().filter(|_| most > 0) {
            eprintln!("{matter}: {}", places.len());
            places
                .iter()
                .step_by(places.len().div_ceil(most))
                .for_each(|place| eprintln!("  {place}"));
        }
    }
}

/// The text on either side of a place, with a mark at it.
fn around(text: &[u8], at: usize) -> String {
    let (before, after) = text.split_at(at.min(text.len()));
    let [before, after] =
        [&before[before.len().saturating_sub(50)..], &after[..after.len().min(30)]].map(|side| {
            String::from_utf8_lossy(side).split_whitespace().collect::<Vec<_>>().join(" ")
        });
    format!("{before}▸{after}")
}
