//! The words of our output. `jackstay explain` and `docs/glossary.md` are both made from this table.

use schemars::JsonSchema;
use serde::Serialize;

#[derive(Debug, Serialize, JsonSchema)]
pub struct Term {
    pub word: &'static str,
    /// Other spellings under which it is found.
    pub also: &'static [&'static str],
    pub meaning: &'static str,
}

const fn term(word: &'static str, also: &'static [&'static str], meaning: &'static str) -> Term {
    Term { word, also, meaning }
}

#[rustfmt::skip]
pub static GLOSSARY: &[(&str, &[Term])] = &[
    ("The chart", &[
        term("chart", &["survey", "parsed"],
            "Every definition in a tree of source files, and the references between them. A survey counts \
            them, and says how many files it had to parse because the cache lacked them."),
        term("definition", &["files"], "A named piece of code. Its kind says what sort it is."),
        term("reference", &["use", "user"],
            "A name in the code that is not a local variable's. Once it is bound it is a use, and the \
            definition that it lies in is a user."),
        term("qualified name", &["callsign"],
            "A definition's name with those of its module and of whatever it lies in. Any suffix that only \
            one definition has will do in its place."),
        term("body hash", &["datum"],
            "Names a definition's code. It is blind to formatting, comments and local names."),
        term("signature hash", &["sig"],
            "Names what a caller can observe of a definition: its parameters, types and the like."),
        term("shape hash", &["shape"],
            "Names a definition's code without its own name, so a rename or a move is followed."),
        term("snapshot", &["snapshot id"],
            "Names a whole chart. The same code has the same one anywhere, however it is formatted."),
        term("stale", &[],
            "From the last version of a file that had no syntax error. Of a hash: no longer the \
            definition's."),
        term("syntax-error", &[],
            "The file does not parse. It keeps its last good facts, and only its error is in the snapshot \
            id."),
        term("skipped", &["too-large", "too-deep", "generated", "minified", "not-utf8", "unreadable"],
            "The file gives no facts, because it is over 4 MiB, nests too deeply, is marked as generated in \
            a comment at its top, has lines of over 500 bytes on average, is not UTF-8, or cannot be read."),
    ]),
    ("Kinds of definition", &[
        term("module", &[], "A file, an inline Rust module, or a TypeScript namespace."),
        term("function", &[], "Code that is called, and is no member of a type."),
        term("method", &[], "A function that is a member of a class, trait or impl."),
        term("class", &[], "A Python or JavaScript class."),
        term("type", &[],
            "A struct, an enum, a union or an alias. As a role: a use in an annotation, a bound or a \
            pattern."),
        term("trait", &["interface"], "A Rust trait, or a TypeScript interface."),
        term("impl", &[],
            "A Rust impl block, shown as `Type(impl Trait)`. Its members are `Type(Trait)::name`."),
        term("field", &[], "A value that each instance of a type has."),
        term("variant", &[], "One case of an enum."),
        term("constant", &[], "A named value that is declared not to change."),
        term("variable", &[], "A named value of a module or a class."),
        term("macro", &[], "A Rust macro."),
        term("test", &[], "A function that a test runner calls."),
    ]),
    ("Roles of a reference", &[
        term("call", &[],
            "It calls its target, makes an instance of it, or invokes it as a macro or a component."),
        term("read", &[], "It takes its target's value."),
        term("write", &[], "It assigns to its target."),
        term("import", &[], "It imports or re-exports its target."),
        term("base", &[], "It inherits from its target, or implements it."),
        term("override", &[], "It is a member that takes the place of its target, or implements it."),
        term("decorator", &[], "It applies its target as a decorator or an attribute."),
    ]),
    ("Evidence", &[
        term("edge", &["grade", "bound"],
            "A reference with the definition that it is bound to, and a grade of evidence. In a context \
            pack, the edge is what was reached and left out."),
        term("proven", &[], "The language's rules of scope and import leave no other reading."),
        term("observed", &[], "It was seen to happen when a test ran."),
        term("modeled", &[],
            "It rests on a receiver's declared or inferred type. At run time a subtype may stand in."),
        term("heuristic", &["possible"],
            "Only the name is the same. Such a possible use is listed, and never counted as one."),
        term("dispatch", &[],
            "The reference is bound to a member that this one overrides, or that overrides it."),
        term("declined", &["cause", "miss", "omission"],
            "The reference is not bound, for one of the causes below. Nothing is guessed."),
        term("external", &[],
            "It leads out of the repository: to a built-in, a dependency or one of their members."),
        term("untyped-receiver", &[], "It names a member of a value whose type the code does not show."),
        term("ambiguous", &[], "The rules allow several targets."),
        term("dynamic", &[],
            "Its target may be made at run time or by a macro, or be in a file that was skipped."),
        term("missing", &[], "It leads to a module or type that is fully known, and has no such name."),
        term("limit", &[], "Binding it took too many steps."),
    ]),
    ("Walks and context packs", &[
        term("depth", &["hop", "complete", "horizon"],
            "How many edges away from the target something is. An answer is complete to a depth if it has \
            everything that is bound that near."),
        term("frontier", &["aground"], "The definitions at which a walk stopped. Ask about them to go on."),
        term("target", &[], "The definition that was asked about."),
        term("dependency", &[], "A definition that the target uses, or that one of those does."),
        term("outline", &[], "A definition's header, with the headers of its members."),
        term("budget", &["token", "fuel"],
            "The most that a context pack may hold. A token is counted as four bytes."),
        term("unchanged", &[],
            "It is as it was in the snapshot given with `--since`, so only its signature is shown."),
        term("orphan", &["public", "private"],
            "A definition that nothing in the repository uses or possibly uses. A public one may have users \
            elsewhere."),
        term("hotspot", &["changes"], "A definition with many users and many recent changes."),
    ]),
    ("Findings", &[
        term("finding", &["note"],
            "Something that a change did which fails the check. A note is as true, and fails nothing."),
        term("broken-caller", &[],
            "A call whose arguments no longer fit what it calls, or that does not await as it has to."),
        term("broken-use", &[],
            "A use of a definition or an export that was removed, renamed, moved or made private."),
        term("broken-override", &[], "An override or an impl that is out of step with what it implements."),
        term("compile-error", &["compiled"],
            "An error from the compiler or type checker that `check --compile` ran."),
        term("uncompiled", &[],
            "A signature changed in a way that only a compiler can hold its uses to, and none has since."),
        term("interface-move", &[],
            "A public definition was removed, renamed or moved, or has another signature."),
        term("untested", &["unreached"], "A definition has changed, and no traced test reaches it."),
        term("stale-verdict", &["stale-trace"],
            "Tests that failed, or that a change has reached since they passed."),
        term("weak-test", &[], "A new test asserts nothing, or a test lost assertions, or is newly skipped."),
        term("clone", &["clone-of"], "A new function has the code of one that the project already has."),
        term("persisted", &["invariant"],
            "A type that is declared to be stored changed so that its old bytes may not load."),
        term("covenant", &[],
            "A declared coupling of two definitions or files. It is a finding if one side changes alone or \
            vanishes."),
        term("plan", &["promise", "gate"],
            "The definitions and edges that some work promises to change. It is a finding if they differ \
            from what it did."),
        term("drift", &[],
            "A use of an interface that is to move, in a definition that the plan does not promise to \
            touch."),
        term("claim", &["refactor", "no-api-change", "tested"],
            "What is said of a change, which `check --claim` upholds or does not."),
        term("certificate", &[],
            "The change is only renames, moves, formatting and comments, and every name means what it did."),
        term("interference", &[],
            "Work in two worktrees or branches that git would merge, and that does not go together."),
    ]),
    ("Tests", &[
        term("trace", &["no-trace"],
            "All that a test was seen to reach as it ran: functions, files, variables and programs."),
        term("replayed", &[],
            "The test passed, and nothing in its trace has changed since, so it is not run again."),
        term("nondeterministic", &["flaky", "flake"],
            "The test has both passed and failed, with nothing in its trace changed."),
        term("suspect", &["closure"],
            "Something in a test's reach that has changed since the test last passed."),
    ]),
    ("Decisions", &[
        term("decision", &["active", "governs"],
            "A choice on a topic, with its reason. While it is active, others are judged against it."),
        term("held", &["pending"],
            "Of a decision: it contradicts an active one, and waits for the user to resolve that."),
        term("superseded", &["rejected"],
            "A decision that was active and is no longer. A held one that lost is rejected."),
        term("judge", &["heuristic judge"],
            "What compares decisions: a model behind a host's CLI, or the offline judge, which goes by \
            words."),
    ]),
    ("Changes", &[
        term("added", &[], "The definition is new."),
        term("removed", &[], "The definition is gone."),
        term("replaced", &[], "`chart edit` has put new text in its place."),
        term("uncommitted", &[], "The change is in the files, and in no commit yet."),
        term("unrecorded", &[], "The code is older than the record of what agents did."),
        term("renamed", &[], "It has another name, and was followed by its shape hash or by its members."),
        term("moved", &[], "It is in another file, or inside another definition."),
        term("signature", &[], "Its signature hash differs. In a context pack: only its header is shown."),
        term("body", &[],
            "Its code differs, and its signature does not. In a context pack: all of it is shown."),
    ]),
    ("Replay", &[
        term("replay", &[],
            "A run of an agent against a cassette. As the id of a refusal: the host is the agent of a \
            replay (JACKSTAY_REPLAY is 1), so the hook switches off every tool but those of the replay's \
            MCP server."),
    ]),
];

/// In any letter case, in the plural, and with a hyphen, an underscore or a space between its words.
pub fn term_for(word: &str) -> Option<&'static Term> {
    let plain = |word: &str| {
        word.trim().to_lowercase().replace(['-', '_'], " ").trim_end_matches('s').to_owned()
    };
    let is_it =
        |term: &&Term| [term.word].iter().chain(term.also).any(|known| plain(known) == plain(word));
    terms().find(is_it)
}

pub(crate) fn terms() -> impl Iterator<Item = &'static Term> {
    GLOSSARY.iter().flat_map(|(_, terms)| *terms)
}
