//! Any text as a call: its effects, the verdict on them, and the further plays that scars ask for.

#![no_main]

use std::path::PathBuf;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use jackstay_effects::{Focus, analyse};
use jackstay_fuzz::{Sandbox, call};
use jackstay_model::HostTraits;
use jackstay_model::limits::STACK_BYTES;
use jackstay_rules::scars::{Attempt, Features, Monitor, Rule};
use jackstay_rules::{Context, Policy, judge, verdict};
use jackstay_syntax::Language;
use jackstay_worktree::Stamp;

/// Between them, they ask for the commands, the text that is written, and where files go.
const SCARS: [&str; 3] = [
    "never run git push --force",
    r#"never write "src/**" containing "TODO""#,
    r#"never send "README.md""#,
];

/// Looking at every file takes longer than judging a call.
const INPUTS_BETWEEN_LOOKS: usize = 32;

static INPUTS: AtomicUsize = AtomicUsize::new(0);
static UNTOUCHED: LazyLock<Vec<(PathBuf, Option<Stamp>)>> = LazyLock::new(|| SANDBOX.stamps());
static SANDBOX: LazyLock<Sandbox> = LazyLock::new(Sandbox::furnished);
static RULES: LazyLock<[Rule; 3]> = LazyLock::new(|| SCARS.map(|it| it.parse().unwrap()));

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    if INPUTS.fetch_add(1, Relaxed).is_multiple_of(INPUTS_BETWEEN_LOOKS) {
        assert!(*UNTOUCHED == SANDBOX.stamps(), "judging a recent input changed a file");
    }
    SANDBOX.confine(input, STACK_BYTES, || {
        let (site, cwd) = (&SANDBOX.site(), &SANDBOX.project);
        let text = String::from_utf8_lossy(input);
        // Our own parser of these gets every input, not only those that start an interpreter.
        for language in [Language::Perl, Language::Ruby, Language::Php] {
            let _ = jackstay_syntax::parse(language, &text);
        }
        let call = call(&text);
        let effects = analyse(&call.action, cwd, site, Focus::default());
        let (policy, traits) = (&Policy::default(), HostTraits::default());
        let context = Context::alone(site, policy, &call.action, traits);
        verdict(&judge(&effects, &context).0);
        let attempt = Attempt::new(site, &call, cwd, &effects, 1);
        Features::of(&attempt);
        RULES.iter().for_each(|rule| _ = Monitor::new(rule).judge(&attempt));
    });
});
