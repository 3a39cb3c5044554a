//! What each way of ending says about the programs that ran on the way.

/// A set of the call's runs, one bit each.
pub type Runs = u128;

/// Stands for a way that cannot be taken, of which everything is true.
pub const NEVER: Runs = Runs::MAX;

/// The runs that must have succeeded if the status is zero, and if it is not.
#[derive(Clone, Copy)]
pub struct ByStatus {
    pub ok: Runs,
    pub failed: Runs,
}

/// The ways in which a piece of a script can end.
#[derive(Clone, Copy)]
pub struct Ending {
    pub onward: ByStatus,
    pub exit: ByStatus,
    pub returned: ByStatus,
}

impl ByStatus {
    pub const NEVER: Self = Self { ok: NEVER, failed: NEVER };

    pub fn either_way(self) -> Runs {
        self.ok & self.failed
    }

    fn or(self, other: Self) -> Self {
        Self { ok: self.ok & other.ok, failed: self.failed & other.failed }
    }

    fn after(self, runs: Runs) -> Self {
        Self { ok: self.ok | runs, failed: self.failed | runs }
    }
}

impl Default for Ending {
    fn default() -> Self {
        Self::of(0, 0)
    }
}

impl Ending {
    pub const NEVER: Self = Self::of(NEVER, NEVER);
    pub const SUCCESS: Self = Self::of(0, NEVER);

    pub const fn of(ok: Runs, failed: Runs) -> Self {
        let onward = ByStatus { ok, failed };
        Self { onward, exit: ByStatus::NEVER, returned: ByStatus::NEVER }
    }

    pub fn or(self, other: Self) -> Self {
        Self {
            onward: self.onward.or(other.onward),
            exit: self.exit.or(other.exit),
            returned: self.returned.or(other.returned),
        }
    }

    /// If it is only reached once `runs` have succeeded.
    pub fn after(self, runs: Runs) -> Self {
        Self {
            onward: self.onward.after(runs),
            exit: self.exit.after(runs),
            returned: self.returned.after(runs),
        }
    }

    /// Splits off the way onward with that status: what it proves, and the other ways.
    pub fn split(mut self, succeeded: bool) -> (Runs, Self) {
        let way = if succeeded { &mut self.onward.ok } else { &mut self.onward.failed };
        (std::mem::replace(way, NEVER), self)
    }

    /// Only the ways that skip what follows.
    pub fn leaving(self) -> Self {
        Self { onward: ByStatus::NEVER, ..self }
    }

    pub fn then(self, next: Self) -> Self {
        self.leaving().or(next.after(self.onward.either_way()))
    }

    pub fn negated(self) -> Self {
        Self { onward: ByStatus { ok: self.onward.failed, failed: self.onward.ok }, ..self }
    }

    /// For an `exit` or `return` that hands on the status from before it.
    pub fn repeating(self, before: ByStatus) -> Self {
        let taken = |way: ByStatus| if way.either_way() == NEVER { way } else { before };
        Self { exit: taken(self.exit), returned: taken(self.returned), ..self }
    }

    /// Under `set -e`.
    pub fn exiting_on_failure(self) -> Self {
        let (failed, rest) = self.split(false);
        rest.or(Self { exit: ByStatus { ok: NEVER, failed }, ..Self::NEVER })
    }

    /// As the caller of a function or of `source` sees it.
    pub fn of_function(self) -> Self {
        Self { onward: self.onward.or(self.returned), returned: ByStatus::NEVER, ..self }
    }

    /// As the parent of a shell or a subshell sees it.
    pub fn of_process(self) -> Self {
        let all = self.onward.or(self.exit).or(self.returned);
        if all.either_way() == NEVER { Self::default() } else { Self::of(all.ok, all.failed) }
    }

    /// For rounds or arms of which any may be left out, so that going on proves nothing.
    pub fn unproven(self) -> Self {
        let forget = |runs| if runs == NEVER { NEVER } else { 0 };
        let both = |it: ByStatus| ByStatus { ok: forget(it.ok), failed: forget(it.failed) };
        let (exit, returned) = (both(self.exit), both(self.returned));
        Self { exit, returned, ..Self::default() }
    }
}
