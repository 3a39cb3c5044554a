//! This language's rules of binding.

use jackstay_syntax::facts::Reference;

use super::{Binding, Cause, Rules};
use crate::{Chart, Def, FileId};

pub(super) struct Python<'c> {
    chart: &'c Chart,
}

impl<'c> Python<'c> {
    pub fn new(chart: &'c Chart) -> Self {
        Self { chart }
    }
}

impl Rules for Python<'_> {
    fn module_name(&mut self, file: FileId) -> String {
        self.chart.path(file).to_owned()
    }

    fn bind(&mut self, _file: FileId, _reference: &Reference) -> Binding {
        Binding::Declined(Cause::Dynamic)
    }

    fn overridden(&mut self, _member: Def) -> Vec<Def> {
        Vec::new()
    }
}
