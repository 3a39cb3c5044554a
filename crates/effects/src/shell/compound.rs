//! Conditionals and loops.

use std::path::Path;
use std::rc::Rc;

use jackstay_secrets::may_be_credential;

use super::ending::Ending;
use super::state::{Flow, Status};
use super::tree::{CaseArm, Command, CommandKind, List, Statement, Word};
use crate::machine::{self, Machine};
use crate::marks;

/// A loop over more items than this is followed for a sample that stands for them all.
const MOST_ITEMS: usize = 500;

/// Each `elif` is followed inside the arm before it, and so takes stack.
const MOST_OPEN_ARMS: usize = 1_000;

/// Twice, so that what one round assigns is seen by the next.
const UNDECIDED_ROUNDS: usize = 2;

impl Machine<'_> {
    /// Runs a command whose variables each have one value.
    pub(super) fn run_resolved(&mut self, command: &Command) {
        let start = command.excerpt.trim_end_matches(" ...");
        let is_typed = self.is_in_call() || {
            self.spend_on_bytes(self.typed.len() / 16);
            self.script.is_none() && self.typed.contains(start)
        };
        let origin = if is_typed { command.excerpt.as_str().into() } else { self.origin.clone() };
        self.with(
            |machine| &mut machine.origin,
            origin,
            |machine| match &command.kind {
                CommandKind::Simple { assignments, words } => {
                    machine.run_simple(assignments, words, &command.redirects);
                }
                kind => machine.redirected(&command.redirects, None, |machine| {
                    machine.memory.upstream = 0..0;
                    machine.nested(|machine| machine.run_compound(kind));
                }),
            },
        );
    }

    fn run_compound(&mut self, kind: &CommandKind) {
        match kind {
            CommandKind::Simple { .. } => {}
            CommandKind::Subshell(body) => self.in_subshell(|machine| machine.run_list(body)),
            CommandKind::Group(body) => self.run_list(body),
            CommandKind::If { arms, otherwise } => self.run_if(arms, otherwise),
            CommandKind::While { until, condition, body } => {
                self.in_rounds(|it| it.run_while(*until, condition, body))
            }
            CommandKind::For { name, items, body } => {
                self.in_rounds(|it| it.run_for(name, items.as_deref(), body))
            }
            CommandKind::CountedFor { header, body } => {
                self.expand_arithmetic(header);
                self.in_rounds(|it| it.maybe(|it| _ = it.run_round(body)));
            }
            CommandKind::Case { subject, arms } => {
                let subject = self.expand_text(subject);
                self.in_rounds(|it| it.run_case(&subject, arms));
            }
            CommandKind::Function { name, body } => {
                self.spend(self.state.functions.len() / 4);
                Rc::make_mut(&mut self.state.functions).insert(name.clone(), Rc::clone(body));
            }
            CommandKind::Test(words) => {
                self.state.status = Status::of(self.extended_test(words));
                self.end_with(Ending::default());
            }
            CommandKind::Arithmetic(expression) => {
                self.expand_arithmetic(expression);
                self.state.status = Status::Undecided;
                self.end_with(Ending::default());
            }
        }
    }

    fn run_if(&mut self, arms: &[(List, List)], otherwise: &[Statement]) {
        let Some(((condition, body), later)) = arms.split_first() else {
            self.state.status = Status::Succeeded;
            return self.run_list(otherwise);
        };
        if self.memory.open_arms == MOST_OPEN_ARMS {
            return self.refuse(format!("it has more than {MOST_OPEN_ARMS} arms of `if` in a row"));
        }
        self.memory.open_arms += 1;
        let tests = condition.first().map_or(&[][..], |statement| &statement.first.commands);
        self.for_each_value(tests, &|machine| {
            let test = machine.ending_of(|it| it.testing(true, |it| it.run_list(condition)));
            let (if_ok, if_failed) = (test.onward.ok, test.onward.failed);
            let (mut taken, mut not_taken) = (Ending::default(), Ending::default());
            let mut then = |it: &mut Self| taken = it.ending_after(if_ok, |it| it.run_list(body));
            let mut or_else = |it: &mut Self| {
                not_taken = it.ending_after(if_failed, |it| it.run_if(later, otherwise));
            };
            match machine.state.status.outcome() {
                Some(true) => then(machine),
                Some(false) => or_else(machine),
                None => machine.either(then, or_else),
            }
            machine.end_with(test.leaving().or(taken.after(if_ok)).or(not_taken.after(if_failed)));
        });
        self.memory.open_arms -= 1;
    }

    fn run_while(&mut self, until: bool, condition: &[Statement], body: &[Statement]) {
        let mut undecided_rounds = 0;
        for _ in 0..MOST_ITEMS * 3 {
            self.testing(true, |machine| machine.run_branch(condition));
            let mut goes_on = false;
            match self.state.status.outcome() {
                Some(succeeded) if succeeded == until => {}
                Some(_) => goes_on = self.run_round(body),
                None => {
                    self.maybe(|machine| goes_on = machine.run_round(body));
                    undecided_rounds += 1;
                }
            }
            if !goes_on || undecided_rounds == UNDECIDED_ROUNDS {
                break;
            }
        }
        self.state.status = Status::Presumed;
    }

    fn run_for(&mut self, name: &str, items: Option<&[Word]>, body: &[Statement]) {
        let items = match items {
            Some(words) => self.expand_words(words),
            None => self.state.arguments.to_vec(),
        };
        for item in condense(items) {
            self.assign_text(name, &item);
            if !self.run_round(body) {
                break;
            }
        }
        self.state.status = Status::Presumed;
    }

    /// Runs a loop's body once, and says whether the loop goes on.
    fn run_round(&mut self, body: &[Statement]) -> bool {
        self.run_branch(body);
        let flow = self.state.flow;
        if flow <= Flow::Break {
            self.state.flow = Flow::Onward;
        }
        flow < Flow::Break && self.spend(1)
    }

    fn run_case(&mut self, subject: &str, arms: &[CaseArm]) {
        let mut fallen_into = false;
        let start = self.state.clone();
        let mut taken = Vec::new();
        let mut is_settled = false;
        for arm in arms {
            let patterns: Vec<String> =
                arm.patterns.iter().map(|it| self.expand_pattern(it)).collect();
            let outcomes: Vec<_> = patterns.iter().map(|it| pattern_outcome(it, subject)).collect();
            let is_certain = outcomes.contains(&Some(true));
            if !is_certain && !outcomes.contains(&None) && !fallen_into {
                continue;
            }
            let in_doubt = self.in_doubt || !is_certain || !taken.is_empty();
            self.with(|machine| &mut machine.in_doubt, in_doubt, |it| it.run_branch(&arm.body));
            self.spend(self.state.size() / 4);
            taken.push(std::mem::replace(&mut self.state, start.clone()));
            fallen_into |= arm.falls_through;
            is_settled |= is_certain;
            if is_certain && !fallen_into {
                break;
            }
        }
        taken.extend((!is_settled).then_some(start));
        self.state = taken.into_iter().reduce(super::State::merged).unwrap_or_default();
    }
}

/// Whether `pattern` matches `text`, if that can be told.
pub(super) fn pattern_outcome(pattern: &str, text: &str) -> Option<bool> {
    let is_decidable = is_settled_value(text) && marks::is_known(pattern);
    (is_decidable || pattern == "*").then(|| machine::matches(pattern, text))
}

/// A value of several lines may be a list of possibilities rather than the value itself.
pub(super) fn is_settled_value(text: &str) -> bool {
    marks::is_known(text) && !text.contains('\n')
}

/// A long list cut down to its first items, its credentials, and a pattern that covers the rest.
pub fn condense(mut items: Vec<String>) -> Vec<String> {
    if items.len() <= MOST_ITEMS {
        return items;
    }
    let rest = items.split_off(MOST_ITEMS / 5);
    let shared_start = rest.iter().fold(rest[0].as_str(), |shared, item| {
        let same = shared.bytes().zip(item.bytes()).take_while(|(a, b)| a == b).count();
        &shared[..shared.floor_char_boundary(same)]
    });
    let hole = if shared_start.is_empty() && rest.iter().any(|it| it.starts_with(['/', '.'])) {
        marks::UNKNOWN
    } else {
        marks::NAME
    };
    let pattern = format!("{shared_start}{hole}");
    items.extend(
        rest.iter().filter(|it| may_be_credential(Path::new(it))).take(MOST_ITEMS).cloned(),
    );
    items.push(pattern);
    items
}
