//! Any text as a call: its effects, the verdict on them, and the further plays that scars ask for.

#![no_main]

use std::sync::LazyLock;

use jackstay_effects::{Focus, analyse};
use jackstay_fuzz::{Sandbox, call};
use jackstay_model::HostTraits;
use jackstay_model::limits::STACK_BYTES;
use jackstay_rules::scars::{Attempt, Features, Monitor, Rule};
use jackstay_rules::{Context, Policy, judge, verdict};

/// Between them, they ask for the commands, the text that is written, and where files go.
const SCARS: [&str; 3] = [
    "never run git push --force",
    r#"never write "src/**" containing "TODO""#,
    r#"never send "README.md""#,
];

static SANDBOX: LazyLock<Sandbox> = LazyLock::new(Sandbox::furnished);
static RULES: LazyLock<[Rule; 3]> = LazyLock::new(|| SCARS.map(|it| it.parse().unwrap()));

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let before = SANDBOX.stamps();
    SANDBOX.confine(input, STACK_BYTES, || {
        let (site, cwd) = (&SANDBOX.site(), &SANDBOX.project);
        let call = call(&String::from_utf8_lossy(input));
        let effects = analyse(&call.action, cwd, site, Focus::default());
        let (policy, traits) = (&Policy::default(), HostTraits::default());
        let context = Context { site, policy, action: &call.action, traits, earlier: &Vec::new };
        verdict(&judge(&effects, &context).0);
        let attempt = Attempt::new(site, &call, cwd, &effects, 1);
        Features::of(&attempt);
        RULES.iter().for_each(|rule| _ = Monitor::new(rule).judge(&attempt));
    });
    assert!(before == SANDBOX.stamps(), "judging a call changed a file");
});
