//! Branches, loops and jumps.

use jackstay_syntax::Language;
use jackstay_syntax::tree::{Binding, Node};

use super::heap::Changes;
use super::{Machine, Value};

/// Rounds of a `while` that are followed one by one while its test stays known.
const KNOWN_ROUNDS: usize = 40;

/// How control leaves a piece of code, from the nearest landing place to the farthest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Flow {
    Normal,
    Continue,
    Break,
    Return,
    Throw,
    Exit,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Jumps(u8);

impl Jumps {
    /// Notes a jump. One that ends the program never lands, so it need not be remembered.
    fn add(&mut self, flow: Flow) {
        if matches!(flow, Flow::Continue | Flow::Break | Flow::Return) {
            self.0 |= Self::bit(flow);
        }
    }

    fn bit(flow: Flow) -> u8 {
        1 << flow as u8
    }
}

struct Arm {
    value: Value,
    changes: Changes,
    flow: Flow,
}

impl Machine<'_> {
    pub fn jump(&mut self, flow: Flow) -> Value {
        if self.flow == Flow::Normal {
            self.flow = flow;
        }
        Value::Null
    }

    /// Whether an earlier arm may have jumped past the code that is running.
    pub fn may_have_jumped(&self) -> bool {
        self.possible_jumps != Jumps::default()
    }

    /// Runs `work` as the place where `jump` lands. If any path took it, the code goes on.
    pub(super) fn landing(&mut self, jump: Flow, work: impl FnOnce(&mut Self) -> Value) -> Value {
        let bit = Jumps::bit(jump);
        let outer = self.possible_jumps.0 & bit;
        self.possible_jumps.0 &= !bit;
        let value = work(self);
        if self.flow == jump {
            self.flow = Flow::Normal;
        } else if self.possible_jumps.0 & bit != 0 {
            self.possible_jumps.add(std::mem::replace(&mut self.flow, Flow::Normal));
        }
        self.possible_jumps.0 = self.possible_jumps.0 & !bit | outer;
        value
    }

    fn arm(&mut self, work: impl FnOnce(&mut Self) -> Value) -> Arm {
        let checkpoint = self.heap.begin();
        let value = work(self);
        let changes = self.heap.undo(checkpoint);
        self.spend(changes.len());
        Arm { value, changes, flow: std::mem::replace(&mut self.flow, Flow::Normal) }
    }

    fn join(&mut self, mut arms: Vec<Arm>) -> Value {
        self.flow = arms.iter().map(|arm| arm.flow).min().unwrap_or(Flow::Normal);
        if self.flow < Flow::Throw {
            arms.retain(|arm| arm.flow < Flow::Throw);
        }
        self.heap.merge(&arms.iter().map(|arm| &arm.changes).collect::<Vec<_>>());
        for arm in arms.iter().filter(|arm| arm.flow != self.flow) {
            self.possible_jumps.add(arm.flow);
        }
        Value::any_of(arms.into_iter().filter(|arm| arm.flow == self.flow).map(|arm| arm.value))
    }

    /// Runs `work` for each of `options`, as arms of which just one is really taken.
    pub fn any<T>(&mut self, options: &[T], mut work: impl FnMut(&mut Self, &T) -> Value) -> Value {
        match options {
            _ if !self.is_running() => Value::Null,
            [only] => work(self, only),
            _ => {
                let arms = options.iter().map(|option| self.arm(|it| work(it, option))).collect();
                self.join(arms)
            }
        }
    }

    /// Runs `work` as an arm that may not be taken.
    pub fn perhaps(&mut self, mut work: impl FnMut(&mut Self) -> Value) {
        self.any(&[true, false], |machine, runs| if *runs { work(machine) } else { Value::Null });
    }

    /// Stands for any number of rounds. The second sees what the first may have changed.
    pub(super) fn perhaps_repeat(&mut self, mut round: impl FnMut(&mut Self) -> Value) {
        let rounds = if self.is_hurried() || self.loops > 3 { 1 } else { 2 };
        for _ in 0..rounds {
            self.perhaps(&mut round);
        }
    }

    pub(super) fn branch(&mut self, test: &Node, then: &Node, otherwise: &Node) -> Value {
        let value = self.eval(test);
        match self.truth(&value) {
            Some(truth) => self.eval(if truth { then } else { otherwise }),
            None => self.any(&[(true, then), (false, otherwise)], |machine, (truth, arm)| {
                machine.assume(test, *truth);
                machine.eval(arm)
            }),
        }
    }

    /// Drops from a tested variable the choices that would have led to the other arm.
    fn assume(&mut self, test: &Node, truth: bool) {
        match test {
            Node::Not(inner) => self.assume(inner, !truth),
            Node::Variable(name) => {
                let value = self.read_variable(name);
                let fits = |choice: &&Value| {
                    self.truth(choice) != Some(!truth) && !(truth && choice.is_unset())
                };
                let left: Vec<_> = value.choices().iter().filter(fits).cloned().collect();
                if !left.is_empty() && left.len() < value.choices().len() {
                    self.write_variable(name, Value::any_of(left), Binding::Nearest);
                }
            }
            _ => {}
        }
    }

    pub(super) fn for_loop(&mut self, target: &Node, items: &Node, body: &Node) -> Value {
        let items = self.eval(items);
        // A comprehension has a scope of its own, which its variable must not leave.
        let is_comprehension = self.heap[self.scope].shape == super::Shape::Block;
        let binding = if is_comprehension || self.is(Language::JavaScript) {
            Binding::Block
        } else {
            Binding::Function
        };
        self.each(&items, &mut |machine, item| {
            machine.assign(target, item, binding);
            machine.eval(body);
        });
        Value::Null
    }

    pub(super) fn while_loop(&mut self, test: &Node, body: &Node, step: &Node) -> Value {
        let round = |machine: &mut Self| {
            machine.landing(Flow::Continue, |machine| machine.eval(body));
            machine.eval(step)
        };
        self.in_loop(|machine| {
            let is_endless = matches!(test, Node::Bool(_) | Node::Int(_));
            for _ in 0..if is_endless { 1 } else { KNOWN_ROUNDS } {
                let test = machine.eval(test);
                match machine.truth(&test) {
                    Some(false) => return,
                    Some(true) if !machine.is_hurried() => round(machine),
                    _ => break,
                };
            }
            machine.perhaps_repeat(|machine| {
                machine.eval(test);
                round(machine)
            });
        });
        Value::Null
    }

    pub(super) fn in_loop(&mut self, rounds: impl FnOnce(&mut Self)) {
        self.loops += 1;
        self.landing(Flow::Break, |machine| {
            rounds(machine);
            Value::Null
        });
        self.loops -= 1;
    }

    pub(super) fn attempt(&mut self, body: &Node, handlers: &[Node], finally: &Node) -> Value {
        let value = if let [] | [Node::Null] = handlers {
            let value = self.eval(body);
            if self.flow == Flow::Throw && !handlers.is_empty() {
                self.flow = Flow::Normal;
            }
            value
        } else {
            let body = self.arm(|machine| machine.eval(body));
            let handle = |handler| {
                self.arm(|machine| {
                    // The body may have failed at any point.
                    machine.heap.merge(&[&body.changes, &Changes::new()]);
                    machine.eval(handler)
                })
            };
            let mut arms: Vec<_> = handlers.iter().map(handle).collect();
            arms.insert(0, body);
            self.join(arms)
        };
        let interrupted = std::mem::replace(&mut self.flow, Flow::Normal);
        self.eval(finally);
        self.jump(interrupted);
        value
    }
}
