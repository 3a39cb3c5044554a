//! Classes: their order of resolution, and their members.

use std::rc::Rc;

use jackstay_syntax::facts::{Kind, NodeId};
use jackstay_syntax::outline::python::is_dunder;
use jackstay_syntax::outline::python::node::{self, ClassDetail};

use super::Python;
use super::origins::{Origin, Origins};
use super::types::{Library, Type};
use crate::bind::memo::Remembering;
use crate::{Cause, Def};

/// These bases add no member that could hide one of the project's.
const EMPTY_BASES: [&str; 4] = ["ABC", "Generic", "Protocol", "object"];

/// Past this many classes, an order ends in an unknown one.
const LONGEST_ORDER: usize = 100;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Ancestor<'c> {
    Class(Def),
    Foreign(Library<'c>),
    /// A base of this class's that could not be worked out.
    Unknown(Def, NodeId),
}

#[derive(Clone, Default)]
pub struct Member<'c> {
    /// The class that has it. None if no class of the project's does.
    pub owner: Option<Def>,
    pub origins: Origins<'c>,
    /// The first class before that whose members are not known.
    pub hidden_by: Option<Ancestor<'c>>,
}

/// The C3 merge. Where Python would refuse the class, the first candidate is taken.
fn merge<'c>(mut lists: Vec<&[Ancestor<'c>]>, order: &mut Vec<Ancestor<'c>>) {
    loop {
        lists.retain(|list| !list.is_empty());
        let mut heads = lists.iter().map(|list| list[0]);
        let Some(first) = heads.clone().next() else { return };
        let next =
            heads.find(|head| lists.iter().all(|list| !list[1..].contains(head))).unwrap_or(first);
        if !order.contains(&next) {
            order.push(next);
        }
        lists.iter_mut().filter(|list| list[0] == next).for_each(|list| *list = &list[1..]);
    }
}

impl<'c> Python<'c> {
    pub(super) fn class_detail(&self, class: Def) -> ClassDetail {
        self.detail(class)
    }

    /// The class itself comes first.
    pub(super) fn order(&mut self, class: Def) -> Rc<[Ancestor<'c>]> {
        self.remember(
            |it| &mut it.orders,
            class,
            |this| {
                let mut lists: Vec<Rc<[Ancestor]>> = Vec::new();
                for node in this.class_detail(class).bases.into_iter().take(LONGEST_ORDER) {
                    let list = match this.base(class, node) {
                        Some(Ancestor::Class(base)) => Some(this.order(base)),
                        other => other.map(|it| [it].into()),
                    };
                    let unknown = || [Ancestor::Unknown(class, node)].into();
                    lists.extend(list.map(|it| if it.is_empty() { unknown() } else { it }));
                }
                let bases = Vec::from_iter(lists.iter().map(|list| list[0]));
                let mut order = vec![Ancestor::Class(class)];
                merge(lists.iter().map(|list| &list[..]).chain([&bases[..]]).collect(), &mut order);
                if order.len() > LONGEST_ORDER {
                    order.splice(LONGEST_ORDER.., [Ancestor::Unknown(class, NodeId::NONE)]);
                }
                order.into()
            },
        )
    }

    fn base(&mut self, class: Def, node: NodeId) -> Option<Ancestor<'c>> {
        let foreign = |library: Library<'c>| {
            (!EMPTY_BASES.contains(&library.standard_name())).then_some(Ancestor::Foreign(library))
        };
        match self.unsubscripted(class.file, node) {
            Type::Library(library) => foreign(library),
            Type::Class(inner) if let Some(base) = inner.class_def() => Some(Ancestor::Class(base)),
            _ => Some(Ancestor::Unknown(class, node)),
        }
    }

    pub(super) fn inherits(&mut self, class: Def, base: Def) -> bool {
        self.order(class).contains(&Ancestor::Class(base))
    }

    pub(super) fn has_standard_base(&mut self, class: Def, is_it: impl Fn(&str) -> bool) -> bool {
        self.order(class)
            .iter()
            .any(|it| matches!(it, Ancestor::Foreign(it) if is_it(it.standard_name())))
    }

    /// Looks in the order of `class`, from just past `after` if that is given.
    pub(super) fn member(&mut self, class: Def, after: Option<Def>, name: &'c str) -> Member<'c> {
        self.remember(
            |it| &mut it.members,
            (class, after, name),
            |this| {
                let order = this.order(class);
                let start = after
                    .and_then(|after| order.iter().position(|it| *it == Ancestor::Class(after)));
                let mut hidden_by = None;
                for &ancestor in &order[start.map_or(0, |at| at + 1)..] {
                    let Ancestor::Class(owner) = ancestor else {
                        hidden_by = hidden_by.or(Some(ancestor));
                        continue;
                    };
                    let origins = this.own_member(owner, name);
                    if !origins.is_empty() {
                        return Member { owner: Some(owner), origins: origins.into(), hidden_by };
                    }
                }
                Member { hidden_by, ..Member::default() }
            },
        )
    }

    fn own_member(&mut self, class: Def, name: &str) -> Vec<Origin<'c>> {
        let found =
            self.origins_of_all(class.file, self.facts(class.file).lookup(class.id.0, name));
        match self.stub_twin(class).filter(|_| found.is_empty()) {
            Some(stub) => self.own_member(stub, name),
            None => found,
        }
    }

    /// The same definition in the `.pyi` beside its file.
    pub(super) fn stub_twin(&self, def: Def) -> Option<Def> {
        let (file, own) = (self.modules.stub_of(def.file)?, self.chart.definition(def)?);
        if own.kind() == Kind::Module {
            return Some(Def { file, id: def.id });
        }
        let (parent, facts) = (self.stub_twin(Def { id: own.parent, ..def })?, self.facts(file));
        let name = facts.name_id(self.facts(def.file).text(own.name))?;
        facts.members(parent.id).find(|(_, it)| it.name == name).map(|(id, _)| Def { file, id })
    }

    pub(super) fn metaclass(&mut self, class: Def) -> Option<Type<'c>> {
        self.order(class).iter().find_map(|ancestor| {
            let &Ancestor::Class(it) = ancestor else { return None };
            let node = self.class_detail(it).metaclass;
            let metaclass = (node != NodeId::NONE).then(|| self.value(it.file, node));
            metaclass
                .filter(|it| !matches!(it, Type::Library(it) if it.standard_name() == "ABCMeta"))
        })
    }

    /// What calling the class runs, if that is the project's.
    pub(super) fn constructor(&mut self, class: Def) -> Option<Def> {
        // Calling an enum looks a member up.
        if self.has_standard_base(class, is_enum) {
            return None;
        }
        let found = ["__init__", "__new__"].map(|name| self.member(class, None, name));
        let member =
            found.into_iter().find(|it| it.owner.is_some()).filter(|it| it.hidden_by.is_none())?;
        let order = self.order(class);
        let mut before =
            order.iter().take_while(|it| member.owner.map(Ancestor::Class) != Some(**it));
        if before.any(
            |it| matches!(it, Ancestor::Class(it) if self.class_detail(*it).has_made_constructor),
        ) {
            return None;
        }
        self.principal(&member.origins).filter(|it| self.kind(*it) == Some(Kind::Method))
    }

    pub(super) fn is_set_anywhere(&self, name: &str) -> bool {
        self.chart.files_announcing(&node::sets_key(name)).next().is_some()
    }

    /// Why a class of the project's, whose bases are all known, has no member of this name.
    pub(super) fn cause_of_absence(&mut self, class: Def, name: &'c str) -> Cause {
        if is_dunder(name) || name == "mro" {
            return Cause::External;
        }
        let is_open = self.is_set_anywhere(name)
            || self.may_have(class, name)
            || self.is_left_to_subclasses(class, name);
        if is_open { Cause::Dynamic } else { Cause::Missing }
    }

    fn may_have(&mut self, class: Def, name: &'c str) -> bool {
        let is_open = |this: &Self, ancestor: &Ancestor| match *ancestor {
            Ancestor::Class(it) => {
                this.class_detail(it).is_dynamic || this.chart.problem(it.file).is_some()
            }
            _ => true,
        };
        self.order(class).iter().any(|it| is_open(self, it))
            || self.metaclass(class).is_some()
            || [name, "__getattr__", "__getattribute__", "__new__"]
                .iter()
                .any(|it| self.member(class, None, it).owner.is_some())
    }

    fn is_left_to_subclasses(&mut self, class: Def, name: &'c str) -> bool {
        let own_name = self.name_of(class);
        own_name.contains("Mixin")
            || own_name.starts_with("Abstract")
            || self.subclasses(class).iter().any(|it| self.may_have(*it, name))
    }

    fn subclasses(&mut self, class: Def) -> Rc<[Def]> {
        self.remember(
            |it| &mut it.subclasses,
            class,
            |this| {
                let (chart, mut found, mut next) = (this.chart, vec![class], 0);
                let mut seen = rustc_hash::FxHashSet::default();
                while let Some(&base) = found.get(next) {
                    next += 1;
                    let files = chart.files_announcing(&node::extends_key(this.name_of(base)));
                    for file in files.filter(|it| seen.insert(*it)) {
                        let classes =
                            this.facts(file).ids().filter(|(_, it)| it.kind() == Kind::Class);
                        let defs = classes.map(|(id, _)| Def { file, id });
                        found.extend(defs.filter(|it| *it != class && this.inherits(*it, class)));
                    }
                }
                found[1..].into()
            },
        )
    }
}

pub fn is_enum(base: &str) -> bool {
    base.ends_with("Enum") || base.ends_with("Flag")
}
