//! Lists, `&&` and `||`, pipelines, and the following of more than one branch.

use std::rc::Rc;

use super::state::{CWD, Flow, Status};
use super::tree::{Command, Connector, Pipeline, Statement};
use crate::machine::{COMMAND_STEPS, Machine};

impl Machine<'_> {
    pub(super) fn run_list(&mut self, list: &[Statement]) {
        for statement in list {
            if self.state.flow != Flow::Onward || !self.spend(1) {
                return;
            }
            if statement.background {
                self.in_subshell(|machine| machine.run_statement(statement));
            } else {
                self.run_statement(statement);
            }
        }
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
        self.run_pipeline(&statement.first);
        // The variables as they are if the chain breaks off at its first link that may fail.
        let mut if_broken = None;
        let mut in_doubt = self.in_doubt;
        for (connector, pipeline) in &statement.rest {
            let status = self.state.status;
            let goes_on =
                status.outcome().map(|succeeded| succeeded == (*connector == Connector::And));
            match goes_on {
                _ if self.state.flow != Flow::Onward => break,
                Some(false) => {}
                Some(true) => self.run_pipeline(pipeline),
                None if status == Status::Presumed && *connector == Connector::And => {
                    if_broken.get_or_insert_with(|| self.state.clone());
                    self.with(
                        |machine| &mut machine.in_doubt,
                        in_doubt,
                        |it| it.run_pipeline(pipeline),
                    );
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
                        machine.run_pipeline(pipeline);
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
        }
        if let Some(before) = if_broken {
            self.state.admit_values_of(&before, |name| name != CWD);
        }
    }

    fn run_pipeline(&mut self, pipeline: &Pipeline) {
        match pipeline.commands.as_slice() {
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
                for command in earlier {
                    data = self.capture(|machine| run(machine, data, command));
                }
                run(self, data, last);
            }
        }
        if pipeline.negated {
            self.state.status = Status::of(self.state.status.outcome().map(|succeeded| !succeeded));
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
            with_values(last)(machine);
        };
        self.fork(with_values(values), second);
    }
}
