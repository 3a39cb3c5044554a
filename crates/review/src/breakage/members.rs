//! Whether a member that has gone is missed, where its type is open to others from outside.
//!
//! The binder then cannot say that there is no such member. The change can: it took the member away, left
//! the use and all that types its receiver as they were, and brought nothing that could stand in.

use jackstay_chart::facts::{Kind, Role};
use jackstay_chart::{Change, Def, Dialect};

use crate::Review;
use crate::review::{
    Side, ancestors_of, definition, module_of, name_of, own_references, parent_of,
};
use crate::text::has_word;

/// Members that the standard traits give to any type that has them.
const OF_RUST_TRAITS: &str = "all any as_mut as_ref borrow borrow_mut by_ref bytes chain clamp clone cloned cmp \
    collect count default eq extend filter find first flatten flush fmt fold for_each from hash into \
    into_iter is_empty last len lines map max min ne next nth parse partial_cmp peekable poll position \
    product read read_exact read_to_end read_to_string rev rewind seek size_hint skip source sum take \
    to_owned to_string try_from try_into type_id write write_all write_fmt zip";

/// Bases from outside that give a Python class nothing but what [`OF_PLAIN_BASES`] names.
const PLAIN_BASES: &str =
    "ABC Enum Exception Generic IntEnum NamedTuple Protocol TypedDict ValueError object";
const OF_PLAIN_BASES: &str = "args count get index items keys name value values";

/// A Python class with one of these may make members as it runs.
const SIGNS_OF_MAKING: [&str; 6] =
    ["setattr", "__dict__", "__getattr__", "__getattribute__", "vars", "metaclass"];

impl Review<'_> {
    /// `user` is in the newer chart, and `member` in the older.
    pub(super) fn is_missed(&mut self, user: Def, member: Def) -> bool {
        let (old, new) = (self.old.chart, self.new.chart);
        let (name, holder) = (name_of(old, member), self.newer(parent_of(old, member)));
        let Some((holder, before)) = holder.zip(self.older(user)).filter(|_| old.is_member(member))
        else {
            return false;
        };
        let used = Vec::from_iter(self.old.used_by(before).into_iter().map(|(def, _)| def));
        let could_stand_in = self.differences().iter().any(|it| match (it.old, it.new) {
            (Some(was), _) if was == member => false,
            (None, Some(now)) => {
                name_of(new, now) == name || definition(new, now).kind() == Kind::Impl
            }
            (Some(was), _) if definition(old, was).kind() == Kind::Type => {
                was != parent_of(old, member)
            }
            (Some(was), _) => used.contains(&was) && it.changes != [Change::Body],
            (None, None) => false,
        });
        self.has_same_code(user)
            && !could_stand_in
            && match new.dialect(holder.file) {
                Dialect::Rust => self.is_closed_in_rust(holder, member),
                Dialect::Python => self.is_closed_in_python(holder, name),
                _ => false,
            }
    }

    fn is_closed_in_rust(&mut self, holder: Def, member: Def) -> bool {
        let (chart, own) = (self.new.chart, name_of(self.new.chart, holder));
        let aspect = |def: &Def| chart.facts(def.file).text(definition(chart, *def).aspect);
        let is_still_there = self
            .newer(member)
            .is_some_and(|it| name_of(chart, it) == name_of(self.old.chart, member));
        let macros =
            |chart, def| own_references(chart, def).filter(|it| it.role() != Role::Import).count();
        let has_new_macro = [holder, module_of(holder.file)].iter().any(|def| {
            self.older(*def).is_none_or(|was| macros(chart, *def) > macros(self.old.chart, was))
        });
        let has_target = chart.definitions_named(own).iter().any(|it| aspect(it) == "Deref");
        let is_standard = has_word(OF_RUST_TRAITS, name_of(self.old.chart, member));
        aspect(&holder).is_empty()
            && !has_new_macro
            && !has_target
            && (is_still_there || !is_standard)
    }

    fn is_closed_in_python(&mut self, class: Def, name: &str) -> bool {
        let (chart, (mut line, is_whole)) = (self.new.chart, ancestors_of(&mut self.new, class));
        line.push(class);
        let is_plain = |this: &mut Self, def: Def| {
            let (facts, text) =
                (chart.facts(def.file), this.text_of(Side::New, def).unwrap_or_default());
            let mut bases = own_references(chart, def)
                .filter(|it| it.role() == Role::Base)
                .map(|it| facts.text(it.name));
            bases.all(|base| {
                has_word(PLAIN_BASES, base) || line.iter().any(|it| name_of(chart, *it) == base)
            }) && !SIGNS_OF_MAKING.iter().any(|sign| has_word(&text, sign))
        };
        let mut namesakes =
            chart.definitions_named(name).into_iter().filter(|it| chart.is_member(*it));
        (is_whole || !has_word(OF_PLAIN_BASES, name))
            && !name.starts_with("__")
            && line.iter().all(|def| is_plain(self, *def))
            && !namesakes
                .any(|it| ancestors_of(&mut self.new, parent_of(chart, it)).0.contains(&class))
    }
}
