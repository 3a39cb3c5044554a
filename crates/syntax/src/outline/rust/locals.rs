//! The variables, generic parameters, lifetimes and labels that are in scope.

use rustc_hash::FxHashMap;

use super::Lowering;
use super::nodes::Space;
use crate::facts::NodeId;

#[derive(Clone, Copy)]
pub struct Local {
    /// What stands for it in the hash.
    pub number: u32,
    pub node: NodeId,
    /// Its number in the table, or 0 if it has none.
    pub slot: u32,
    /// A capitalised name in a pattern, which is a variable only if no constant has that name.
    pub is_doubtful: bool,
    /// Its place among those in scope.
    pub mark: usize,
}

#[derive(Default)]
pub struct Locals<'t> {
    /// Each with the one that it hides.
    declared: Vec<((Space, &'t str), Option<Local>)>,
    visible: FxHashMap<(Space, &'t str), Local>,
    /// Those before this mark belong to an outer function.
    pub floor: usize,
    pub count: u32,
}

impl<'t> Locals<'t> {
    pub fn declare(&mut self, space: Space, name: &'t str, node: NodeId) -> &mut Local {
        let (key, mark) = ((space, name), self.mark());
        self.declared.push((key, self.visible.remove(&key)));
        self.count += 1;
        let local = Local { number: self.count, node, slot: 0, is_doubtful: false, mark };
        self.visible.entry(key).or_insert(local)
    }

    pub fn get(&self, space: Space, name: &'t str) -> Option<Local> {
        self.visible.get(&(space, name)).copied().filter(|it| it.mark >= self.floor)
    }

    pub fn mark(&self) -> usize {
        self.declared.len()
    }

    pub fn forget(&mut self, mark: usize) {
        for (key, hidden) in self.declared.drain(mark..).rev() {
            match hidden {
                Some(local) => self.visible.insert(key, local),
                None => self.visible.remove(&key),
            };
        }
    }
}

impl<'t> Lowering<'t> {
    pub(super) fn local_token(&mut self, name: &str, local: Local) {
        self.out.local_token(local.number);
        if self.context.spells_names {
            self.out.token(name);
        }
    }

    /// A name that may or may not mean a variable, so that both its text and the variable count.
    pub(super) fn spelled_name(&mut self, name: &'t str) -> bool {
        self.out.token(name);
        let local = self.locals.get(Space::Value, name).or(self.locals.get(Space::Type, name));
        local.inspect(|it| self.out.local_token(it.number)).is_some()
    }

    /// Or a label.
    pub(super) fn lifetime(&mut self, name: &'t str) {
        match self.locals.get(Space::Type, name) {
            Some(local) => self.local_token(name, local),
            None => self.out.token(name),
        }
    }
}
