//! A context pack: a definition and its neighbours, as much of each as a budget of tokens allows.
//!
//! The target's code comes first. Then come the neighbours' signatures, ring by ring, since a signature
//! tells the most for its size; then their bodies; and last what fits of the first ring that did not.

use jackstay_syntax::facts::{DefId, Flags, Kind};
use rustc_hash::{FxHashMap, FxHashSet};
use schemars::JsonSchema;
use serde::Serialize;

use crate::{Binder, Def, FileId, Grade, Located};

const BYTES_PER_TOKEN: usize = 4;

/// For the lines that say how complete the pack is, and for the words around each name.
const FRAME_BYTES: usize = 240;
const HEADING_BYTES: usize = 44;

/// This share of the budget is kept for naming what was left out.
const EDGE_SHARE: usize = 10;

const SIGNATURE_BYTES: usize = 600;

pub struct ScopeRequest<'a> {
    /// Up to this many hops away, definitions are shown whole.
    pub bodies: usize,
    pub signatures: usize,
    pub budget: usize,
    /// The reader has seen this one as it is now, so its signature will do.
    pub is_known: &'a dyn Fn(Def) -> bool,
    /// None if the file is not as it was charted.
    pub source: &'a dyn Fn(FileId) -> Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Relation {
    Target,
    /// The target uses it, or uses something that does.
    Dependency,
    User,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Shown {
    Signature,
    /// Its header, and those of its members.
    Outline,
    Body,
}

#[derive(Debug, Serialize, JsonSchema)]
#[schemars(rename = "ScopeItem")]
pub struct Item {
    #[serde(flatten)]
    pub definition: Located,
    pub relation: Relation,
    pub hops: usize,
    /// Of the weakest edge on the way to it.
    pub grade: Grade,
    pub shown: Shown,
    pub is_unchanged: bool,
    pub text: String,
}

#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct Scope {
    pub items: Vec<Item>,
    /// Up to this many hops, every body is here. None if not even the target's is.
    pub bodies_complete_to: Option<usize>,
    pub signatures_complete_to: Option<usize>,
    /// Some of the nearest definitions that were left out.
    pub edge: Vec<String>,
    /// How many were left out, of those that were reached.
    pub left_out: usize,
    /// References with a target's name that could not be bound.
    pub possible_uses: usize,
    pub tokens: usize,
}

#[derive(Clone, Copy)]
struct Reached {
    def: Def,
    relation: Relation,
    grade: Grade,
}

struct Packer<'p, 'c> {
    binder: &'p mut Binder<'c>,
    request: &'p ScopeRequest<'p>,
    sources: FxHashMap<FileId, Option<String>>,
    room: usize,
}

impl Packer<'_, '_> {
    /// From the start of its first line, so that its indentation is whole.
    fn text(&mut self, def: Def, shown: Shown) -> String {
        let facts = self.binder.chart.facts(def.file);
        let source =
            self.sources.entry(def.file).or_insert_with(|| (self.request.source)(def.file));
        let (Some(source), Some(definition)) = (source, facts.definition(def.id)) else {
            return String::new();
        };
        let between = |start: u32, end: u32| {
            let before = source.get(..start as usize).unwrap_or_default();
            let start = before.trim_end_matches([' ', '\t']).len();
            source
                .get(start..end as usize)
                .unwrap_or_default()
                .trim_start_matches('\u{FEFF}')
                .trim_end()
                .replace("\r\n", "\n")
        };
        let header = |id: DefId| {
            let it = facts.definition(id).filter(|_| id != DefId::MODULE)?;
            let is_data =
                matches!(it.kind(), Kind::Constant | Kind::Variable | Kind::Type | Kind::Field);
            let is_short = is_data && it.end_line == it.line;
            let text = between(it.start, if is_short { it.end } else { it.body_at });
            // A Rust or JavaScript definition starts with its doc comment.
            let is_comment = |line: &&str| line.trim_start().starts_with(['/', '*']);
            let code = Vec::from_iter(text.lines().skip_while(is_comment));
            let code = if code.is_empty() { Vec::from_iter(text.lines().last()) } else { code };
            Some(jackstay_model::text::shorten(&code.join("\n"), SIGNATURE_BYTES).into_owned())
        };
        match shown {
            Shown::Body => between(definition.start, definition.end),
            Shown::Signature => header(def.id).unwrap_or_default(),
            Shown::Outline => {
                let ids = [def.id].into_iter().chain(facts.members(def.id).map(|(id, _)| id));
                ids.filter_map(header).collect::<Vec<_>>().join("\n")
            }
        }
    }

    fn item(&mut self, Reached { def, relation, grade }: Reached, hops: usize) -> (Def, Item) {
        let (definition, text) = (self.binder.locate(def), self.text(def, Shown::Signature));
        let is_unchanged = (self.request.is_known)(def);
        (
            def,
            Item { definition, relation, hops, grade, shown: Shown::Signature, is_unchanged, text },
        )
    }

    /// The first of `ring` whose signatures fit, with their size.
    fn fitting(&mut self, ring: &[Reached], hops: usize) -> (Vec<(Def, Item)>, usize) {
        let (mut items, mut bytes) = (Vec::new(), 0);
        for reached in ring {
            let (def, item) = self.item(*reached, hops);
            let size = HEADING_BYTES
                + item.definition.name.len()
                + item.definition.path.len()
                + item.text.len();
            if bytes + size > self.room {
                break;
            }
            bytes += size;
            items.push((def, item));
        }
        (items, bytes)
    }

    /// False if there is no room for all that was asked. A neighbour's methods are never asked for.
    fn fill_out(&mut self, def: Def, item: &mut Item) -> bool {
        let members = || self.binder.chart.facts(def.file).members(def.id);
        let has_members = members().any(|(_, it)| !it.flags.contains(Flags::LOCAL));
        let has_methods = has_members
            && members()
                .any(|(_, it)| matches!(it.kind(), Kind::Method | Kind::Function | Kind::Test));
        let forms: &[Shown] = match (item.hops, has_members) {
            _ if item.is_unchanged => return true,
            (1.., _) if has_methods => &[Shown::Outline],
            (0, true) => &[Shown::Body, Shown::Outline],
            _ => &[Shown::Body],
        };
        for shown in forms {
            let text = self.text(def, *shown);
            if let Some(room) =
                (self.room + item.text.len()).checked_sub(text.len()).filter(|_| !text.is_empty())
            {
                (self.room, item.text, item.shown) = (room, text, *shown);
                return *shown == forms[0];
            }
        }
        false
    }

    /// Dependencies lead on to dependencies, and users to users. Tests come last.
    fn next_ring(
        &mut self,
        ring: &[Reached],
        seen: &mut FxHashSet<Def>,
        possible: &mut usize,
    ) -> Vec<Reached> {
        let (chart, mut next) = (self.binder.chart, Vec::new());
        for from in ring.iter().filter(|it| it.relation != Relation::User) {
            // What a neighbouring class's methods use is too far afield.
            let is_class = from.relation != Relation::Target
                && chart
                    .facts(from.def.file)
                    .members(from.def.id)
                    .any(|(_, it)| it.kind() == Kind::Method);
            let used = if is_class { Vec::new() } else { self.binder.used_by(from.def) };
            next.extend(used.into_iter().map(|(def, grade)| Reached {
                def,
                relation: Relation::Dependency,
                grade: grade.min(from.grade),
            }));
        }
        let used: FxHashMap<Def, Grade> = ring
            .iter()
            .filter(|it| it.relation != Relation::Dependency)
            .map(|it| (it.def, it.grade))
            .collect();
        let uses = self.binder.uses(&Vec::from_iter(used.keys().copied()));
        // What has to change in step with a target comes first.
        let targets = Vec::from_iter(
            ring.iter().filter(|it| it.relation == Relation::Target).map(|it| it.def),
        );
        let bases = Vec::from_iter(targets.iter().flat_map(|def| self.binder.overridden(*def)));
        let overriders =
            self.binder.overriders(&targets).into_iter().map(|def| (def, Relation::User));
        let kin = bases.into_iter().map(|def| (def, Relation::Dependency)).chain(overriders);
        next.splice(
            ..0,
            kin.map(|(def, relation)| Reached { def, relation, grade: Grade::Modeled }),
        );
        *possible += uses.possible.len()
            * usize::from(ring.iter().any(|it| it.relation == Relation::Target));
        next.extend(uses.bound.iter().map(|it| Reached {
            def: it.site.user(chart),
            relation: Relation::User,
            grade: it.edge.grade.min(used[&it.target]),
        }));
        next.retain(|it| it.def.id != DefId::MODULE && seen.insert(it.def));
        next.sort_by_key(|it| chart.definition(it.def).is_some_and(|it| it.kind() == Kind::Test));
        next
    }
}

impl Binder<'_> {
    pub fn scope(&mut self, targets: &[Def], request: &ScopeRequest) -> Scope {
        let (chart, whole) = (self.chart, request.budget.saturating_mul(BYTES_PER_TOKEN));
        let (mut scope, depth) = (Scope::default(), request.signatures.max(request.bodies));
        let room = (whole - whole / EDGE_SHARE).saturating_sub(FRAME_BYTES);
        let mut packer = Packer { binder: self, request, sources: FxHashMap::default(), room };
        let inside = |def: &Def| {
            chart.definition(*def).map_or(0..0, |it| def.id.0..it.after.0).map({
                let file = def.file;
                move |id| Def { file, id: DefId(id) }
            })
        };
        let mut seen: FxHashSet<Def> = targets.iter().flat_map(inside).collect();
        let mut ring = Vec::from_iter(targets.iter().map(|def| Reached {
            def: *def,
            relation: Relation::Target,
            grade: Grade::Proven,
        }));

        let (mut items, mut hops, mut has_target) = (Vec::new(), 0, true);
        while hops <= depth {
            let (mut more, bytes) = packer.fitting(&ring, hops);
            if more.len() < ring.len() {
                break;
            }
            packer.room -= bytes;
            if hops == 0 {
                more.iter_mut().for_each(|(def, item)| has_target &= packer.fill_out(*def, item));
            }
            items.append(&mut more);
            scope.signatures_complete_to = Some(if ring.is_empty() { depth } else { hops });
            hops += 1;
            if ring.is_empty() || hops > depth {
                ring.clear();
                break;
            }
            ring = packer.next_ring(&ring, &mut seen, &mut scope.possible_uses);
        }

        let mut bodies =
            scope.signatures_complete_to.filter(|_| has_target).map(|it| it.min(request.bodies));
        for (def, item) in
            items.iter_mut().filter(|(_, item)| (1..=request.bodies).contains(&item.hops))
        {
            if !packer.fill_out(*def, item) {
                bodies = bodies.min(Some(item.hops - 1));
            }
        }
        let (mut rest, bytes) = packer.fitting(&ring, hops);
        packer.room -= bytes;
        rest.iter_mut()
            .filter(|_| hops == 0)
            .for_each(|(def, item)| _ = packer.fill_out(*def, item));
        scope.left_out = ring.len() - rest.len();
        let mut room = packer.room + whole / EDGE_SHARE;
        for reached in &ring[rest.len()..] {
            let name = self.qualified_name(reached.def);
            let Some(left) = room.checked_sub(name.len() + 2) else { break };
            room = left;
            scope.edge.push(name);
        }
        scope.items = items.into_iter().chain(rest).map(|(_, item)| item).collect();
        Scope {
            bodies_complete_to: bodies,
            tokens: whole.saturating_sub(room).div_ceil(BYTES_PER_TOKEN),
            ..scope
        }
    }
}
