//! What each rule is for.

use jackstay_rules::{RULES, Rule};

use crate::names::{self, UnknownName};

pub fn rules() -> &'static [&'static Rule] {
    RULES
}

pub fn explain(id: &str) -> Result<&'static Rule, UnknownName> {
    names::find("rule", id, RULES, |rule| rule.id)
}
