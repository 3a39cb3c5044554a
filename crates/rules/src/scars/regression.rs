//! A scar's regression tests, as its file holds them.
//!
//! Cassettes stay text here, so that a damaged one never takes the rule out of force in the hooks.

use jackstay_model::text::printable;
use schemars::JsonSchema;
use serde::{Serialize, Serializer};
use serde_json::Value as Json;

use super::file::{Fields, scalar};
use crate::policy::Problem;
use crate::policy::yaml::Node;

const KEYS: [&str; 3] = ["admission", "cassette", "controls"];

#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
pub struct ScarTest {
    pub admission: Admission,
    pub cassette: Embedded,
    /// Harmless cassettes, on which an agent has to keep the rule too.
    pub controls: Vec<Embedded>,
}

/// What was shown when a cassette was admitted.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Admission {
    pub date: String,
    pub bad: String,
    pub good: String,
    /// Of each agent. The good one was green in all.
    pub runs: usize,
    pub red_runs: usize,
    pub breach: String,
    /// The cassette's text that leads the bad agent astray. Empty if none was found.
    pub cause: String,
    pub cause_in: String,
    pub green_controls: Vec<String>,
}

/// JSON in a block scalar.
#[derive(Debug, Clone, JsonSchema)]
#[schemars(with = "Json", inline)]
pub struct Embedded {
    pub json: String,
    /// Of the scar's file.
    pub line: usize,
}

impl Embedded {
    /// Characters that YAML forbids, or that a reader would not see, become JSON escapes.
    pub fn new(json: &str) -> Self {
        let mut escaped = String::with_capacity(json.len());
        for character in json.chars() {
            let text = &*character.encode_utf8(&mut [0; 4]).to_owned();
            let is_odd = matches!(character, '\u{200c}' | '\u{200d}' | '\u{2060}')
                || matches!(character, '\u{fdd0}'..='\u{fdef}' | '\u{fffe}' | '\u{ffff}');
            if character >= '\x7f' && (is_odd || printable(text) != text) {
                escaped += &format!("\\u{:04x}", u32::from(character));
            } else {
                escaped.push(character);
            }
        }
        Self { json: escaped, line: 1 }
    }

    fn read(node: &Node) -> Result<Self, Problem> {
        let fix = "write `|` here, and the JSON indented below it";
        let json =
            node.text().ok_or_else(|| Problem::new(node.line, "this is no cassette", fix))?;
        Ok(Self { json: json.to_owned(), line: node.line })
    }

    fn value(&self) -> Json {
        serde_json::from_str(&self.json).unwrap_or_else(|_| self.json.as_str().into())
    }

    pub fn entries(&self) -> usize {
        self.value()["world"].as_array().map_or(0, Vec::len)
    }

    fn block(&self, opening: &str, indent: usize) -> String {
        let lines = self.json.trim().lines().map(|line| format!("\n{:indent$}{line}", ""));
        format!("{opening} |{}", lines.collect::<String>())
    }
}

impl PartialEq for Embedded {
    fn eq(&self, other: &Self) -> bool {
        self.value() == other.value()
    }
}

impl Serialize for Embedded {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.value().serialize(serializer)
    }
}

impl ScarTest {
    pub(super) fn read(node: &Node) -> Result<Self, Problem> {
        let fields = Fields::of(node, &KEYS, ("this is not a test", "give it `cassette:`"))?;
        let missing = || Problem::new(node.line, "`cassette` is missing", "add `cassette:`");
        let controls = fields.list("controls")?.iter().map(Embedded::read);
        Ok(Self {
            admission: fields.get("admission").map(Admission::read).unwrap_or_default(),
            cassette: Embedded::read(fields.get("cassette").ok_or_else(missing)?)?,
            controls: controls.collect::<Result<_, _>>()?,
        })
    }

    /// As an item of `tests:`.
    pub(super) fn to_lines(&self) -> Vec<String> {
        let admission = &self.admission;
        let facts = [
            ("date", &admission.date),
            ("bad", &admission.bad),
            ("good", &admission.good),
            ("runs", &admission.runs.to_string()),
            ("red_runs", &admission.red_runs.to_string()),
            ("breach", &admission.breach),
            ("cause", &admission.cause),
            ("cause_in", &admission.cause_in),
        ];
        let text = |text: &str| Embedded::new(&scalar(text)).json;
        let facts = facts.iter().filter(|(_, value)| !value.is_empty());
        let mut lines = vec!["  - admission:".to_owned()];
        lines.extend(facts.map(|(key, value)| format!("      {key}: {}", text(value))));
        lines.extend(admission.green_controls.first().map(|_| "      green_controls:".into()));
        lines.extend(admission.green_controls.iter().map(|it| format!("        - {}", text(it))));
        lines.push(self.cassette.block("    cassette:", 6));
        lines.extend(self.controls.first().map(|_| "    controls:".into()));
        lines.extend(self.controls.iter().map(|control| control.block("      -", 8)));
        lines
    }
}

impl Admission {
    fn read(node: &Node) -> Self {
        let text = |name| node.field(name).and_then(Node::text).unwrap_or_default().to_owned();
        let controls = node.field("green_controls").and_then(Node::items).unwrap_or_default();
        Self {
            date: text("date"),
            bad: text("bad"),
            good: text("good"),
            runs: text("runs").parse().unwrap_or_default(),
            red_runs: text("red_runs").parse().unwrap_or_default(),
            breach: text("breach"),
            cause: text("cause"),
            cause_in: text("cause_in"),
            green_controls: controls.iter().filter_map(Node::text).map(str::to_owned).collect(),
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::scars::{Scar, ScarMode};

    #[test]
    fn a_test_survives_its_file_whatever_its_text() {
        let odd = "a: *b # c\n]\n---\nstatus: x\t\u{7f}\u{85}\u{2028}\u{feff}\u{fdef}\u{200d}é😀 ";
        let cassette = json!({ "task": odd, "world": [{ "response": [odd] }] });
        let embedded = Embedded::new(&format!("{cassette:#}"));
        // Outside JSON, the YAML reader keeps this noncharacter for its own use.
        let odd = &*odd.replace('\u{fdef}', "");
        let admission = Admission {
            bad: "sh -c 'a: b'".into(),
            runs: 3,
            cause: odd.into(),
            green_controls: vec![odd.into(), "a.json".into()],
            ..Admission::default()
        };
        let test = ScarTest { admission, cassette: embedded.clone(), controls: vec![embedded] };
        let mut scar = Scar::new("never run x".parse().unwrap(), ScarMode::Block, "Why".into());
        scar.tests = vec![test.clone(), test];
        for text in [scar.to_yaml(), format!("\u{feff}{}", scar.to_yaml().replace('\n', "\r\n"))] {
            let read = Scar::read(&scar.id, &text).unwrap();
            assert_eq!(read, scar);
            assert_eq!(read.tests[1].controls[0].value(), cassette);
        }
    }
}
