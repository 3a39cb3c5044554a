//! How a change spreads in TypeScript and JavaScript, where each test file loads its own modules.

use super::Spread;
use crate::changes::{Change, What};
use crate::outline::Form;
use crate::record::Part;

impl Spread<'_> {
    pub(super) fn script_change(&mut self, path: &str, change: &Change) {
        let is_erased = match &change.what {
            _ if path.ends_with(".d.ts") => true,
            What::Piece { was, now, .. } => was.iter().chain(now).all(|it| it.form == Form::Erased),
            _ => false,
        };
        let body = change.piece().filter(|_| change.is_in_a_body());
        match body {
            None if self.suite.checks_types => self.hit_everything("the runner checks types"),
            None if is_erased => {}
            Some(piece)
                if !self.suite.checks_types
                    && self.has_part(path, &Part::Watched(piece.name.clone())) =>
            {
                self.touch(path, &piece.name)
            }
            _ => self.hit_load(path),
        }
    }
}
