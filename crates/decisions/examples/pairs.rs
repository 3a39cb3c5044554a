//! Scores the offline judge on a file of labelled pairs: `cargo run --example pairs FILE [--show]`.

use std::error::Error;

use jackstay_decisions::{Decision, clash_by_words};

#[derive(serde::Deserialize)]
struct Pair {
    a: Decision,
    b: Decision,
    conflict: bool,
}

fn main() -> Result<(), Box<dyn Error>> {
    let path = std::env::args()
        .nth(1)
        .ok_or("name a file of JSON lines, each with `a`, `b` and `conflict`")?;
    let (mut right, mut called, mut conflicts) = (0.0, 0.0, 0.0);
    for line in std::fs::read_to_string(path)?.lines() {
        let Pair { a, b, conflict } = serde_json::from_str(line)?;
        let found = clash_by_words(&a, &b);
        right += f64::from(found.is_some() && conflict);
        called += f64::from(found.is_some());
        conflicts += f64::from(conflict);
        if found.is_some() != conflict && std::env::args().any(|it| it == "--show") {
            println!("{}:{a} /{b}", found.unwrap_or("missed".to_owned()));
        }
    }
    println!("precision {:.2}, recall {:.2}", right / called, right / conflicts);
    Ok(())
}
