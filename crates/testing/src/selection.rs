//! Which of a record's verdicts still hold.

use std::rc::Rc;

use crate::changes::{Change, What, changes, differing};
use crate::error::Result;
use crate::present::Present;
use crate::record::{Record, Source, State, Unit};
use crate::spread::Spread;
use crate::suites::Suite;

pub(crate) struct Selection {
    pub units: Vec<Unit>,
    /// For each unit, why a change reaches it.
    pub reached: Vec<Option<Rc<str>>>,
    /// Each source that differs, as it was.
    pub differing: Vec<(Source, State)>,
    pub changes: Vec<Change>,
}

impl Selection {
    pub fn of(record: &Record, suite: &Suite, present: &Present) -> Result<Self> {
        let units = record.units.get();
        let differing = differing(record.entries.iter().map(|it| (&it.source, &it.state)), present);
        let changes =
            if units.is_empty() { Vec::new() } else { changes(&differing, record, present)? };
        let mut spread = Spread::new(present, record, &units, suite);
        changes.iter().try_for_each(|it| spread.add(it))?;
        let reason = |(id, unit): (u32, &Unit)| {
            let blind = || {
                let (change, why) = (
                    changes.first()?,
                    unit.with_shared(id).find_map(|it| units.get(it)?.blind.as_ref())?,
                );
                Some(format!("{change}, and its trace is not whole: {why}").into())
            };
            spread.hit_on(id).map(|it| it.reason.clone()).or_else(blind)
        };
        let reached = (0..).zip(&units).map(reason).collect();
        drop(spread);
        Ok(Self { units, reached, differing, changes })
    }

    pub fn tests(&self) -> impl Iterator<Item = (u32, &Unit)> + Clone {
        (0..).zip(&self.units).filter(|(_, it)| it.is_test)
    }

    /// Why a test's verdict is not about the code as it is now.
    pub fn staleness(&self, test: u32) -> Option<&str> {
        self.units[test as usize].stale.as_deref().or(self.reached[test as usize].as_deref())
    }

    /// Whether code differs outside the bodies of functions, where it may fail to load or add a test.
    pub fn changes_what_is_loaded(&self, record: &Record) -> bool {
        self.changes.iter().any(|it| match it.what {
            What::Bytes { is_outlined, .. } => !is_outlined && record.key.covers(it.source.name()),
            _ => !it.is_in_a_body(),
        })
    }
}
