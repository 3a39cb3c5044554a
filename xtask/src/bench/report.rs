//! The table of results, which reads well in a terminal and is also Markdown.

use std::time::Duration;

const HEADER: [&str; 7] = ["Call", "Jackstay", "Baseline", "Its time", "Ratio", "Budget", "Result"];
const IS_NUMBER: [bool; 7] = [false, true, false, true, true, true, false];

#[derive(Clone, Copy)]
pub enum Figure {
    Time(Duration),
    Bytes(u64),
}

/// Our figure and one baseline's, from the same run.
pub struct Line {
    pub row: String,
    pub ours: Figure,
    pub baseline: String,
    pub theirs: Figure,
    pub budget: Option<f64>,
    pub is_binding: bool,
}

impl From<Duration> for Figure {
    fn from(time: Duration) -> Self {
        Self::Time(time)
    }
}

impl Figure {
    fn with_unit(self) -> (f64, &'static str) {
        match self {
            Self::Time(time) => (time.as_secs_f64() * 1e3, "ms"),
            Self::Bytes(bytes) => (bytes as f64 / 1e6, "MB"),
        }
    }
}

impl Line {
    pub fn new<F: Into<Figure>>(
        row: &str,
        ours: F,
        (baseline, theirs): (&str, F),
        budget: f64,
    ) -> Self {
        Self {
            row: row.to_owned(),
            ours: ours.into(),
            baseline: baseline.to_owned(),
            theirs: theirs.into(),
            budget: Some(budget),
            is_binding: true,
        }
    }

    pub fn fails(&self) -> bool {
        self.is_binding && self.is_missed()
    }

    fn ratio(&self) -> f64 {
        self.ours.with_unit().0 / self.theirs.with_unit().0
    }

    fn is_missed(&self) -> bool {
        self.budget.is_some_and(|budget| self.ratio() > budget)
    }

    fn cells(&self) -> [String; 7] {
        let shown = |(number, unit): (f64, &str)| format!("{number:.2} {unit}");
        let result = match self.budget {
            None => "",
            Some(_) if self.fails() => "MISSED",
            Some(_) if self.is_missed() => "missed, not binding",
            Some(_) => "met",
        };
        [
            self.row.clone(),
            shown(self.ours.with_unit()),
            self.baseline.clone(),
            shown(self.theirs.with_unit()),
            format!("{:.2} x", self.ratio()),
            self.budget.map(|budget| format!("{budget} x")).unwrap_or_default(),
            result.to_owned(),
        ]
    }
}

pub fn table(lines: &[Line]) -> String {
    let mut rows = vec![HEADER.map(str::to_owned)];
    rows.extend(lines.iter().map(Line::cells));
    let widths: [usize; 7] =
        std::array::from_fn(|column| rows.iter().map(|row| row[column].len()).max().unwrap_or(0));
    let rule =
        |column: usize| "-".repeat(widths[column] - 1) + if IS_NUMBER[column] { ":" } else { "-" };
    rows.insert(1, std::array::from_fn(rule));

    let padded = |(column, cell): (usize, &String)| {
        let width = widths[column];
        if IS_NUMBER[column] { format!("| {cell:>width$} ") } else { format!("| {cell:width$} ") }
    };
    rows.iter().map(|row| row.iter().enumerate().map(padded).collect::<String>() + "|\n").collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_binding_budget_fails_the_run() {
        let line = |millis, budget, is_binding| {
            let [ours, theirs] = [millis, 1].map(Duration::from_millis);
            Line { budget, is_binding, ..Line::new("read", ours, ("true", theirs), 0.0) }
        };
        let four = Some(4.0);
        let lines =
            [line(4, four, true), line(5, four, true), line(5, four, false), line(5, None, true)];
        assert_eq!(lines.each_ref().map(Line::fails), [false, true, false, false]);
        let expected = "\
| Call | Jackstay | Baseline | Its time |  Ratio | Budget | Result |
| ---- | -------: | -------- | -------: | -----: | -----: | ------ |
| read |  4.00 ms | true     |  1.00 ms | 4.00 x |    4 x | met    |
| read |  5.00 ms | true     |  1.00 ms | 5.00 x |    4 x | MISSED |
";
        assert_eq!(table(&lines[..2]), expected);
    }
}
