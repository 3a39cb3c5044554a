//! Reads a `config.toml`.

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::{Features, JudgeSettings, Mode, Problem, Retention};

const KEYS: [&str; 9] =
    ["version", "mode", "auto_accept", "roots", "chart", "test", "judge", "features", "retention"];
const MODES: [Mode; 3] = [Mode::Enforce, Mode::Observe, Mode::Off];

#[derive(Default)]
pub struct ConfigFile {
    pub mode: Option<Mode>,
    /// With its line.
    pub auto_accept: Option<(bool, usize)>,
    pub features: Vec<(&'static str, bool)>,
    pub retention: Vec<(&'static str, u64)>,
    pub roots: Vec<String>,
    pub chart_exclusions: Vec<String>,
    pub tests_always_run: Vec<String>,
    pub judge: JudgeSettings,
    pub problems: Vec<Problem>,
}

pub fn read(text: &str) -> ConfigFile {
    let mut file = ConfigFile::default();
    let line_at = |offset: usize| text.get(..offset).unwrap_or(text).matches('\n').count() + 1;
    match DeTable::parse(text) {
        Ok(table) => {
            for (key, value) in table.get_ref() {
                let outcome = file.read_entry(key.get_ref(), value, &line_at);
                file.problems.extend(outcome.err());
            }
        }
        Err(error) => {
            let line = line_at(error.span().map_or(0, |span| span.start));
            let message = format!("this is not TOML: {}", error.message());
            let fix = "write text in quotes, as in `mode = \"observe\"`, and a switch as `true` or `false`";
            file.problems.push(Problem::new(line, message, fix).or_conflict_in(text));
        }
    }
    file.problems.sort_by_key(|problem| problem.line);
    file
}

fn texts(value: &DeValue) -> Option<Vec<String>> {
    value.as_array()?.iter().map(|it| Some(it.get_ref().as_str()?.to_owned())).collect()
}

fn whole_number(value: &DeValue) -> Option<u64> {
    let number = value.as_integer()?;
    u32::from_str_radix(number.as_str(), number.radix()).ok().map(u64::from)
}

fn read_judge(
    judge: &mut JudgeSettings,
    name: &str,
    value: &DeValue,
    line: usize,
) -> Result<(), Problem> {
    let wrong = |example: &str| {
        Problem::new(
            line,
            format!("`{name}` has the wrong kind of value"),
            format!("write it as `{name} = {example}`"),
        )
    };
    match name {
        "backend" => {
            let word = value.as_str().ok_or_else(|| wrong("\"auto\""))?.to_lowercase();
            let known = ["auto", "heuristic"]
                .into_iter()
                .chain(jackstay_hosts::JUDGES.iter().map(|it| it.name));
            if !known.clone().any(|it| it == word) {
                return Err(Problem::unknown(line, "judge", &word, known));
            }
            judge.backend = Some(word);
        }
        "model" => {
            let is_name = |it: &&str| {
                it.chars().all(|it| it.is_ascii_alphanumeric() || "-_.:/@[]".contains(it))
            };
            judge.model =
                Some(value.as_str().filter(is_name).ok_or_else(|| wrong("\"haiku\""))?.to_owned());
        }
        "timeout" => {
            let seconds = whole_number(value);
            judge.timeout =
                Some(seconds.filter(|it| (1..=3600).contains(it)).ok_or_else(|| wrong("45"))?);
        }
        _ => {
            return Err(Problem::unknown(
                line,
                "setting",
                name,
                ["backend", "model", "timeout"].into_iter(),
            ));
        }
    }
    Ok(())
}

impl ConfigFile {
    fn read_entry(
        &mut self,
        key: &str,
        value: &Spanned<DeValue>,
        line_at: &dyn Fn(usize) -> usize,
    ) -> Result<(), Problem> {
        let line = line_at(value.span().start);
        let misshapen = |example: &str| {
            Problem::new(
                line,
                format!("`{key}` has the wrong kind of value"),
                format!("write it as `{example}`"),
            )
        };
        match (key, value.get_ref()) {
            ("version", DeValue::Integer(number)) if number.as_str() == "1" => {}
            ("version", _) => {
                return Err(Problem::new(
                    line,
                    "this version is not known",
                    "write `version = 1`, or upgrade Jackstay",
                ));
            }
            ("mode", DeValue::String(word)) => {
                let mode = MODES.into_iter().find(|mode| mode.name().eq_ignore_ascii_case(word));
                self.mode = Some(mode.ok_or_else(|| {
                    Problem::unknown(line, "mode", word, MODES.map(Mode::name).into_iter())
                })?);
            }
            ("mode", _) => return Err(misshapen("mode = \"observe\"")),
            ("auto_accept", DeValue::Boolean(is_on)) => self.auto_accept = Some((*is_on, line)),
            ("auto_accept", _) => return Err(misshapen("auto_accept = true")),
            ("roots", value) => {
                self.roots = texts(value).ok_or_else(|| misshapen("roots = [\"../shared\"]"))?;
            }
            ("chart" | "test", DeValue::Table(settings)) => {
                let (known, list, example) = match key {
                    "chart" => ("exclude", &mut self.chart_exclusions, "vendor/"),
                    _ => ("always", &mut self.tests_always_run, "tests/live/*"),
                };
                for (name, value) in settings {
                    if name.get_ref() != known {
                        let (line, known) = (line_at(name.span().start), [known].into_iter());
                        return Err(Problem::unknown(line, "setting", name.get_ref(), known));
                    }
                    *list = texts(value.get_ref())
                        .ok_or_else(|| misshapen(&format!("{known} = [\"{example}\"]")))?;
                }
            }
            ("chart" | "test", _) => return Err(misshapen(&format!("[{key}]"))),
            ("judge", DeValue::Table(settings)) => {
                for (name, value) in settings {
                    read_judge(
                        &mut self.judge,
                        name.get_ref(),
                        value.get_ref(),
                        line_at(name.span().start),
                    )?;
                }
            }
            ("judge", _) => return Err(misshapen("[judge]")),
            ("features", DeValue::Table(switches)) => {
                let known = Features::default().each().map(|(name, _)| name);
                for (name, value) in switches {
                    let line = line_at(name.span().start);
                    let feature = known.into_iter().find(|known| known == name.get_ref());
                    let feature = feature.ok_or_else(|| {
                        Problem::unknown(line, "feature", name.get_ref(), known.into_iter())
                    })?;
                    let is_on = value.get_ref().as_bool();
                    self.features.push((
                        feature,
                        is_on.ok_or_else(|| {
                            Problem::new(
                                line,
                                format!("`{feature}` is not a switch"),
                                "write `true` or `false`",
                            )
                        })?,
                    ));
                }
            }
            ("features", _) => return Err(misshapen("[features]")),
            ("retention", DeValue::Table(limits)) => {
                let known = Retention::default().each().map(|(name, _)| name);
                for (name, value) in limits {
                    let line = line_at(name.span().start);
                    let limit = known.into_iter().find(|known| known == name.get_ref());
                    let limit = limit.ok_or_else(|| {
                        Problem::unknown(line, "limit", name.get_ref(), known.into_iter())
                    })?;
                    let number = whole_number(value.get_ref());
                    let number = number.filter(|number| *number > 0).ok_or_else(|| {
                        let message = format!("`{limit}` is not a whole number above 0");
                        Problem::new(line, message, format!("write it as `{limit} = 30`"))
                    })?;
                    self.retention.push((limit, number));
                }
            }
            ("retention", _) => return Err(misshapen("[retention]")),
            ("profile" | "lift", _) => {
                return Err(Problem::new(
                    line,
                    format!("`{key}` chooses rules"),
                    "move it to policy.yaml, beside this file",
                ));
            }
            _ => return Err(Problem::unknown(line, "key", key, KEYS.into_iter())),
        }
        Ok(())
    }
}
