use std::sync::atomic::{AtomicUsize, Ordering};

use jackstay_replay::{Gate, wilson_lower_bound};

use super::*;

#[test]
fn the_wilson_figures() {
    let bound = |green, runs| format!("{:.3}", wilson_lower_bound(green, runs));
    assert_eq!([bound(20, 20), bound(19, 20), bound(15, 15)], ["0.839", "0.764", "0.796"]);
    assert_eq!([bound(16, 16), bound(0, 20), bound(0, 0)], ["0.806", "0.000", "0.000"]);
    let fewest = |threshold| Gate { runs: 1, threshold }.fewest_runs();
    assert_eq!([0.1, 0.8, 0.9, 0.99].map(fewest), [1, 16, 35, 381]);
}

/// The verdict, the runs that counted, and those that were made, for an agent that crashes at times.
fn judge(gate: Gate, width: usize, crashes: impl Fn(usize) -> bool + Sync) -> (bool, usize, usize) {
    let made = AtomicUsize::new(0);
    let agent = scripted(|_| (!crashes(made.fetch_add(1, Ordering::Relaxed))).then_some(()));
    let tally = gate
        .judge(&agent, &[(&inbox(["", ""]), &leak())], &jobs(width), &|_, _| ())
        .unwrap()
        .remove(0);
    assert_eq!(tally.passed, tally.lower_bound >= gate.threshold);
    (tally.passed, tally.runs, made.load(Ordering::Relaxed))
}

#[test]
fn it_stops_once_the_outcome_is_settled() {
    let gate = |runs, threshold| Gate { runs, threshold };
    assert_eq!(judge(gate(20, 0.8), 1, |_| false), (true, 20, 20));
    assert_eq!(judge(gate(20, 0.8), 1, |run| run == 2), (false, 3, 3));
    assert_eq!(judge(gate(20, 0.5), 1, |run| run == 2), (true, 16, 16));
    assert_eq!(judge(gate(15, 0.8), 1, |_| false), (false, 15, 15));
}

#[test]
fn stopping_early_and_jobs_never_change_the_verdict() {
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..100 {
        let gate = Gate { runs: rng.usize(1..40), threshold: 0.05 + rng.f64() * 0.85 };
        let crashes = Vec::from_iter((0..gate.runs).map(|_| rng.usize(..6) == 0));
        let green = crashes.iter().filter(|it| !**it).count();
        let expected = wilson_lower_bound(green, gate.runs) >= gate.threshold;
        for width in [1, 4] {
            assert_eq!(judge(gate, width, |run| crashes[run]).0, expected, "{gate:?} {crashes:?}");
        }
    }
}
