//! Lists, `&&` and `||`, pipelines, and the following of more than one branch.

use std::rc::Rc;

use super::ending::Ending;
use super::state::{CWD, Flow, Status};
use super::tree::{Command, Connector, Pipeline, Statement};
use crate::machine::{COMMAND_STEPS, Machine};

impl Machine<'_> {
    pub(super) fn run_list(&mut self, list: &[Statement]) {
        let mut so_far = Ending::SUCCESS;
        for statement in list {
            if self.state.flow != Flow::Onward || !self.spend(1) {
                break;
            }
            let mut ending = self.ending_after(so_far.onward.either_way(), |machine| {
                if statement.background {
                    machine.in_subshell(|machine| machine.run_statement(statement));
                    machine.end_with(Ending::SUCCESS);
                } else {
                    machine.run_statement(statement);
                }
            });
            if statement.rest.is_empty() && statement.first.repeats_status() {
                ending = ending.repeating(so_far.onward);
            }
            so_far = so_far.then(ending);
        }
        self.end_with(so_far);
    }

    fn run_statement(&mut self, statement: &Statement) {
        if statement.rest.is_empty() {
            self.run_pipeline(&statement.first);
        } else {
            self.for_each_value(&statement.first.commands, &|machine| machine.run_chain(statement));
        }
        // `set -e` does not act on a command that is followed by `&&` or `||`.
        let has_errexit = self.state.has_option("errexit");
        let exits_on_failure = has_errexit && statement.rest.is_empty();
        self.settle_git(has_errexit);
        if let Some(dir) = self.state.dir_before_failed_cd.take()
            && !exits_on_failure
        {
            self.state.admit(CWD, &[Rc::new(vec![dir])]);
        }
    }

    fn run_chain(&mut self, statement: &Statement) {
        let mut so_far =
            self.ending_of(|it| it.testing(true, |it| it.run_pipeline(&statement.first)));
        // The variables as they are if the chain breaks off at its first link that may fail.
        let mut if_broken = None;
        let mut in_doubt = self.in_doubt;
        for (position, (connector, pipeline)) in statement.rest.iter().enumerate() {
            let (awaited, skipping) = so_far.split(*connector == Connector::And);
            let mut link = Ending::default();
            let mut run_link = |machine: &mut Self| {
                let is_tested = position + 1 < statement.rest.len();
                link = machine.ending_after(awaited, |it| {
                    it.testing(is_tested, |it| it.run_pipeline(pipeline))
                });
            };
            let status = self.state.status;
            let goes_on =
                status.outcome().map(|succeeded| succeeded == (*connector == Connector::And));
            match goes_on {
                _ if self.state.flow != Flow::Onward => break,
                Some(false) => {}
                Some(true) => run_link(self),
                None if status == Status::Presumed && *connector == Connector::And => {
                    if_broken.get_or_insert_with(|| self.state.clone());
                    self.with(|machine| &mut machine.in_doubt, in_doubt, run_link);
                    self.state.flow = Flow::Onward;
                    if self.state.status.outcome().is_some() {
                        self.state.status = Status::Undecided;
                    }
                }
                None => {
                    let mut leaves = false;
                    self.maybe(|machine| {
                        if *connector == Connector::Or {
                            machine.settle_git(false);
                            if let Some(dir) = machine.state.dir_before_failed_cd.take() {
                                machine.state.set(CWD, dir);
                            }
                        }
                        run_link(machine);
                        leaves = machine.state.flow != Flow::Onward;
                    });
                    if leaves && *connector == Connector::Or {
                        self.state.dir_before_failed_cd = None;
                    }
                    if !leaves {
                        in_doubt |= *connector == Connector::And;
                        self.state.status = Status::Undecided;
                    }
                }
            }
            if *connector == Connector::Or && pipeline.repeats_status() {
                link = link.repeating(Ending::SUCCESS.negated().onward);
            }
            so_far = skipping.or(link.after(awaited));
        }
        self.end_with(so_far);
        if let Some(before) = if_broken {
            self.state.admit_values_of(&before, |name| name != CWD);
        }
    }

    fn run_pipeline(&mut self, pipeline: &Pipeline) {
        let exits = self.state.has_option("errexit")
            && !self.memory.gates.is_tested
            && pipeline.heeds_errexit();
        let ending = self
            .ending_of(|it| it.testing(pipeline.negated, |it| it.run_stages(&pipeline.commands)));
        if pipeline.negated {
            self.state.status = Status::of(self.state.status.outcome().map(|succeeded| !succeeded));
            self.end_with(ending.negated());
        } else {
            self.end_with(if exits { ending.exiting_on_failure() } else { ending });
        }
    }

    fn run_stages(&mut self, commands: &[Command]) {
        match commands {
            [] => {}
            [only] => self.run_command(only),
            [earlier @ .., last] => {
                let (mut data, first_effect) = (self.input(), self.effects().len());
                let run = |machine: &mut Self, data, command| {
                    let upstream = first_effect..machine.effects().len();
                    machine.with(
                        |machine| &mut machine.memory.upstream,
                        upstream,
                        |machine| {
                            machine
                                .feeding(data, |it| it.in_subshell(|it| it.run_command(command)));
                        },
                    );
                };
                let mut all_ok = 0;
                for command in earlier {
                    data = self.capture(|machine| run(machine, data, command));
                    all_ok |= self.take_ending().onward.ok;
                }
                run(self, data, last);
                if self.state.has_option("pipefail") {
                    all_ok |= self.take_ending().onward.ok;
                    self.end_with(Ending::of(all_ok, 0));
                }
            }
        }
    }

    pub(super) fn run_command(&mut self, command: &Command) {
        if self.spend(COMMAND_STEPS) {
            self.for_each_value([command], &|machine| machine.run_resolved(command));
        }
    }

    pub(super) fn in_subshell(&mut self, inner: impl FnOnce(&mut Self)) {
        self.state.status = self.in_process(|machine| {
            machine.state.traps.clear();
            inner(machine);
            let status = machine.state.status;
            machine.run_traps();
            status
        });
        let ending = self.take_ending().of_process();
        self.end_with(ending);
    }

    /// Follows both `first` and `second` from the present state.
    pub(super) fn either(&mut self, first: impl FnOnce(&mut Self), second: impl FnOnce(&mut Self)) {
        self.with(|machine| &mut machine.in_doubt, true, |machine| machine.fork(first, second));
    }

    pub(super) fn maybe(&mut self, branch: impl FnOnce(&mut Self)) {
        self.either(branch, |_| {});
    }

    fn fork(&mut self, first: impl FnOnce(&mut Self), second: impl FnOnce(&mut Self)) {
        let start = self.state.clone();
        first(self);
        let after_first = std::mem::replace(&mut self.state, start);
        second(self);
        self.spend(self.state.size() / 4);
        self.state = std::mem::take(&mut self.state).merged(after_first);
    }

    /// Calls `run` once for each combination of the possible values that `commands` use.
    pub(super) fn for_each_value<'c>(
        &mut self,
        commands: impl IntoIterator<Item = &'c Command> + Copy,
        run: &dyn Fn(&mut Self),
    ) {
        let used = commands.into_iter().flat_map(|command| &command.variables).map(String::as_str);
        let undecided = used.chain([CWD]).find_map(|name| {
            Some((name, self.state.alternatives(name).filter(|it| it.len() > 1)?.to_vec()))
        });
        let Some((name, mut values)) = undecided else { return run(self) };
        if !self.spend(COMMAND_STEPS + self.state.size()) {
            return;
        }
        let last = values.split_off(values.len() - 1);
        let with_values = |values| {
            move |machine: &mut Self| {
                machine.state.restore(name, Some(values));
                machine.for_each_value(commands, run);
            }
        };
        // Output would run together, so each possibility gets a line of its own.
        let second = |machine: &mut Self| {
            machine.end_line();
            let first = machine.take_ending();
            let second = machine.ending_of(with_values(last));
            // In another folder it is still the same command.
            machine.end_with(if name == CWD { second } else { first.or(second) });
        };
        self.fork(with_values(values), second);
    }
}
