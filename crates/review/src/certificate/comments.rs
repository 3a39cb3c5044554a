//! The comments that a tool or the program itself reads.

use jackstay_chart::facts::{DefId, Role};
use jackstay_chart::{Chart, Def, Dialect};

use super::Proof;
use crate::Review;
use crate::review::{Side, definition, outwards, own_references};
use crate::text::has_word;

/// A line with one of these tells a compiler, a bundler or a test runner what to do.
const DIRECTIVES: [&str; 11] = [
    "coding:",
    "coding=",
    "# cython:",
    "# ///",
    "/// <reference",
    "@jsx",
    "-environment ",
    "__PURE__",
    "__NO_SIDE_EFFECTS__",
    "/* webpack",
    "@vite-ignore",
];

/// Decorators and derives that read no documentation.
const DEAF: &str = "Clone Copy Debug Default Deserialize Eq Error Hash Ord PartialEq PartialOrd Serialize \
    abstractmethod cache cached_property classmethod dataclass lru_cache overload override property setter \
    staticmethod";

fn directives(text: &str) -> Vec<&str> {
    let is_one = |line: &&str| {
        let comment = ["#", "/*", "//", "* "].iter().filter_map(|it| line.find(it)).min();
        line.starts_with("#!/")
            || comment.is_some_and(|at| DIRECTIVES.iter().any(|it| line[at..].contains(it)))
    };
    text.lines().map(str::trim).filter(is_one).collect()
}

/// Whether a decorator or a derive may make its documentation into help text or a message.
fn may_be_read(chart: &Chart, def: Def) -> bool {
    outwards(chart, def).filter(|it| it.id != DefId::MODULE).any(|def| {
        let mut all = own_references(chart, def).filter(|it| it.role() == Role::Decorator);
        all.any(|it| !has_word(DEAF, chart.facts(def.file).text(it.name)))
    })
}

impl Review<'_> {
    fn documentation(&mut self, side: Side, def: Def) -> Vec<String> {
        let (chart, source) = (self.chart(side), self.source(side, def.file).unwrap_or_default());
        let it = definition(chart, def);
        let part =
            |start: u32, end: u32| source.get(start as usize..end as usize).unwrap_or_default();
        let lines: Vec<&str> = match chart.dialect(def.file) {
            Dialect::Rust => part(it.start, it.name_at)
                .lines()
                .filter(|it| it.trim().starts_with("///"))
                .collect(),
            Dialect::Python => {
                let body = part(it.body_at, it.end);
                let quotes =
                    ["\"\"\"", "'''"].into_iter().filter_map(|it| Some((body.find(it)?, it)));
                let short = ["\"", "'"].into_iter().find(|it| body.trim_start().starts_with(it));
                quotes
                    .min()
                    .or(short.map(|it| (0, it)))
                    .and_then(|(_, it)| body.split(it).nth(1))
                    .into_iter()
                    .collect()
            }
            _ => Vec::new(),
        };
        lines.into_iter().flat_map(str::split_whitespace).map(str::to_owned).collect()
    }

    pub(super) fn has_same_active_comments(&mut self) -> Proof {
        // Code that reads documentation can be handed any definition, from any file.
        let chart = self.new.chart;
        let has_reader = ["__doc__", "getdoc"].into_iter().any(|it| chart.has_name(it));
        for (was, now) in self.pairs() {
            let [before, after] = [(Side::Old, was), (Side::New, now)]
                .map(|(side, def)| self.source(side, def.file).unwrap_or_default());
            if now.id == DefId::MODULE && directives(&before) != directives(&after) {
                return self.refuse(Side::New, now, "a comment that a tool obeys has changed");
            }
            let is_python = chart.dialect(now.file) == Dialect::Python;
            if (may_be_read(chart, now) || is_python && has_reader || after.contains("__doc__"))
                && self.documentation(Side::Old, was) != self.documentation(Side::New, now)
            {
                return self.refuse(
                    Side::New,
                    now,
                    "this documentation changed, and the program may show it",
                );
            }
        }
        Ok(())
    }
}
