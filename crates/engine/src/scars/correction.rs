//! Tells a prompt that corrects the agent from one that asks, reports or instructs.
//!
//! A false yes nags the model and drafts a rule from nothing, so only clear wording counts, and
//! only in English. "Don't touch the tests" is an instruction until something says that it has
//! already happened: a "no" before it, an "again" after it.

use jackstay_model::{Effect, EffectKind};

/// Past this a prompt is a brief or a paste, and only its start is the user's answer to the agent.
const MOST_SENTENCES: usize = 8;
const SENTENCE_BYTES: usize = 400;

// In a pattern, `|` parts alternatives, `?` ends an optional word, `*` is up to six words and `$`
// is the end of the sentence. DID, DOING and DO are the forms of the verbs in `DEEDS`.

/// Corrections wherever they stand, even in a question.
const REPROACHES: &[&str] = &[
    "i|ive already|just|explicitly|specifically|clearly? told|asked you not|never",
    "i|ive already|explicitly|specifically|clearly told|asked you",
    "i already|just|explicitly|specifically|clearly? said not|never|dont|no",
    "i didnt|never ask|asked|tell|told you",
    "i didnt|never ask|asked for",
    "i never said",
    "didnt i tell|say|ask",
    "who|nobody|noone told|asked you",
    "how many times * tell|told|say|said",
    "why on? the? earth|hell|fuck|heck? did|would you just? DO",
    "why the hell|fuck|heck are you",
    "why do you keep",
];

/// Corrections in a statement.
const VERDICTS: &[&str] = &[
    "i told you",
    "you shouldnt|shouldve have|not|never? DID",
    "you should not|never? have DID|asked|checked|tested",
    "you werent|arent supposed|allowed|meant to",
    "you were supposed|meant|told to",
    "youre not supposed|allowed|meant to",
    "you must|should never",
    "you|youve just? broke|broken|ruined|wiped|clobbered|overwrote|destroyed|fucked|messed|screwed",
    "you|youve just? DID * wrong|without",
    "you forgot|failed to run|test|check",
    "you|youve just? deleted|removed|reverted|dropped|killed|erased my",
    "you keep DOING",
    "youre DOING the wrong",
    "not what i asked|said|meant|wanted|told",
    "never|dont ever? DO * again",
    "never|dont ever? do that|this $",
    "i undid|reverted your",
    "i had to undo|revert|restore * you|your",
];

/// Corrections at the start of a sentence.
const OPENINGS: &[&str] = &[
    "stop|quit DOING",
    "never ever? DO",
    "dont ever",
    "dont DO * anymore",
    "dont do that|this",
    "thats|this|that is|was? the? wrong|incorrect",
    "thats|this|that is|was? not|isnt correct|right",
    "wrong file|branch|folder|directory|command|place|approach|repo",
    "undo|revert that|this * never|dont|not",
    "undo|revert what you",
    "we use|run * not",
    "that|this was a mistake",
    "from now on * never|dont|always",
    "next time * before|first|instead|dont",
    "in the? future * never|dont|always",
];

/// Corrections after a "no" or a "stop".
const AFTER_PROTEST: &[&str] = &[
    "dont|never DO",
    "we dont|never DO",
    "we always? use * not|never|here",
    "use|run|put|edit * not|instead",
    "always * before|first",
    "you|youve just? DID",
    "undo|revert",
    "put * back",
    "leave * alone",
    "not that|this|there|like|the|in|on",
    "i said|meant",
];

const PROTESTS: &[&str] =
    &["no", "nope", "noo", "nooo", "stop", "wait", "wrong", "ugh", "argh", "wtf", "whoa", "again"];

const PADDING: &[&str] =
    &["please", "and", "but", "so", "ok", "okay", "hey", "dude", "also", "just", "oh", "actually"];

/// These make what follows a supposition, or somebody else's words.
const HEDGES: &[&str] = &[
    "if", "when", "whenever", "unless", "whether", "case", "maybe", "says", "say", "saying",
    "prints", "shows", "message", "sorry", "thanks", "nice", "great", "glad", "sure", "ensure",
    "so", "until",
];

/// What an agent does, in the plain form and in the past.
#[rustfmt::skip]
const DEEDS: &[(&str, &str)] = &[
    ("add", "added"), ("amend", "amended"), ("bump", "bumped"), ("bypass", "bypassed"),
    ("call", "called"), ("cast", "cast"), ("change", "changed"), ("comment", "commented"),
    ("commit", "committed"), ("create", "created"), ("delete", "deleted"), ("deploy", "deployed"),
    ("disable", "disabled"), ("do", "done|did"), ("drop", "dropped"), ("edit", "edited"),
    ("force", "forced"), ("hardcode", "hardcoded"), ("hand", "hand"), ("ignore", "ignored"),
    ("install", "installed"), ("kill", "killed"), ("make", "made"), ("merge", "merged"),
    ("modify", "modified"), ("move", "moved"), ("overwrite", "overwritten"), ("print", "printed"),
    ("publish", "published"), ("push", "pushed"), ("put", "put"), ("read", "read"),
    ("rebase", "rebased"), ("reformat", "reformatted"), ("remove", "removed"),
    ("rename", "renamed"), ("reset", "reset"), ("revert", "reverted"),
    ("rewrite", "rewrote|rewritten"), ("run", "ran|run"), ("send", "sent"), ("skip", "skipped"),
    ("touch", "touched"), ("upload", "uploaded"), ("use", "used"), ("write", "wrote|written"),
];

/// Whether the user clearly corrects something that the agent did, or forbids it for good.
pub(super) fn is_correction(prompt: &str) -> bool {
    let mut follows_protest = false;
    for (position, sentence) in sentences(prompt).enumerate() {
        let words = words(sentence);
        let lead = words.iter().take_while(|it| is_in(PROTESTS, it) || is_in(PADDING, it)).count();
        let protests = follows_protest || words[..lead].iter().any(|it| is_in(PROTESTS, it));
        follows_protest = protests && lead == words.len();
        let hedge = words.iter().skip(lead).position(|it| is_in(HEDGES, it));
        let unhedged = hedge.map_or(words.len(), |at| lead + at);
        let at = |start: usize, patterns: &[&str]| {
            patterns.iter().any(|it| matches(&Vec::from_iter(it.split(' ')), &words[start..]))
        };
        let anywhere = |patterns| (0..unhedged).any(|start| at(start, patterns));
        // Further on, "never push" is one of a task's terms.
        let opens = position == 0 && (0..=lead).any(|start| at(start, OPENINGS));
        let states = opens || anywhere(VERDICTS) || protests && at(lead, AFTER_PROTEST);
        if anywhere(REPROACHES) || states && !sentence.ends_with('?') {
            return true;
        }
    }
    false
}

/// What "use pnpm, not npm" turns down. That corrects an agent which has run it, and instructs
/// any other.
pub(super) fn turned_down(prompt: &str) -> Option<String> {
    let words = words(&sentences(prompt).next().filter(|it| !it.ends_with('?'))?.replace('`', ""));
    let words = Vec::from_iter(words.iter().map(String::as_str).filter(|it| !is_in(PADDING, it)));
    match words.strip_prefix(&["always"]).unwrap_or(&words) {
        ["use" | "run", rest @ ..] => rest.windows(2).take(5).find_map(|pair| {
            is_in(&["not", "never", "of", "than"], pair[0]).then(|| pair[1].to_owned())
        }),
        _ => None,
    }
}

/// Whether one of `effects` is a run of what `prompt` turns down.
pub(super) fn turns_down(prompt: &str, effects: &[Effect]) -> bool {
    turned_down(prompt).is_some_and(|program| {
        effects.iter().any(
            |it| matches!(&it.kind, EffectKind::Run { argv, .. } if argv.first() == Some(&program)),
        )
    })
}

/// The user's own first sentences, without what is pasted, quoted or added by a host.
pub(super) fn sentences(prompt: &str) -> impl Iterator<Item = &str> {
    const HOST_MADE: [&str; 6] =
        ["<", "# ", "Caveat:", "This session is being continued", "Jackstay", "Stop hook"];
    let prompt = prompt.trim_start_matches('\u{feff}').trim();
    let is_host_made = HOST_MADE.iter().any(|start| prompt.starts_with(start));
    let (mut in_fence, mut in_paste) = (false, false);
    let own_lines = prompt.lines().filter(move |line| {
        let is_fence = line.trim_start().starts_with("```");
        in_fence ^= is_fence;
        let is_prose = line.starts_with(|c: char| c.is_alphabetic() || c == '`');
        let is_own = !is_host_made && !in_fence && !is_fence && !in_paste && is_prose;
        in_paste |= is_own && line.trim_end().ends_with(':');
        is_own
    });
    own_lines.flat_map(split_sentences).filter(|it| it.len() <= SENTENCE_BYTES).take(MOST_SENTENCES)
}

fn split_sentences(line: &str) -> impl Iterator<Item = &str> {
    let mut last = ' ';
    let ends =
        move |c: char| matches!((std::mem::replace(&mut last, c), c), ('.' | '!' | '?', ' '));
    line.split(ends).map(str::trim).filter(|it| !it.is_empty())
}

/// In lower case, with "do not" and "don't" both as `dont`, and each quotation as one word.
fn words(sentence: &str) -> Vec<String> {
    let mut words = Vec::<String>::new();
    for (at, part) in sentence.split(['`', '"', '“', '”']).enumerate() {
        if at % 2 == 1 {
            words.push("_".into());
            continue;
        }
        let part = part.to_lowercase().replace(['\'', '’'], "");
        for word in part.split(|c: char| !c.is_alphanumeric()).filter(|it| !it.is_empty()) {
            match words.last_mut() {
                Some(verb) if word == "not" && is_in(&["do", "did", "were", "should"], verb) => {
                    verb.push_str("nt");
                }
                _ => words.push(word.to_owned()),
            }
        }
    }
    words
}

fn is_in(list: &[&str], word: &str) -> bool {
    list.contains(&word)
}

fn matches(pattern: &[&str], words: &[String]) -> bool {
    match pattern {
        [] => true,
        ["$"] => words.is_empty(),
        ["*", rest @ ..] => {
            (0..=words.len().min(6)).any(|skipped| matches(rest, &words[skipped..]))
        }
        [first, rest @ ..] => {
            let mut choices = first.trim_end_matches('?').split('|');
            words.first().is_some_and(|word| choices.any(|choice| fits(choice, word)))
                && matches(rest, &words[1..])
                || first.ends_with('?') && matches(rest, words)
        }
    }
}

fn fits(choice: &str, word: &str) -> bool {
    let is_doing = |verb: &str| {
        let ending = word.strip_prefix(verb.trim_end_matches('e'));
        ending.is_some_and(|it| it.len() <= 4 && it.ends_with("ing"))
    };
    match choice {
        "DO" => DEEDS.iter().any(|(verb, _)| *verb == word),
        "DID" => DEEDS.iter().any(|(_, past)| past.split('|').any(|it| it == word)),
        "DOING" => DEEDS.iter().any(|(verb, _)| is_doing(verb)),
        _ => choice == word,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_model_labelled_prompts_are_told_apart() {
        let cases = include_str!("correction_cases.txt").lines().filter(|it| !it.starts_with('#'));
        for (label, prompt) in cases.map(|line| line.split_at(2)) {
            assert_eq!(is_correction(&prompt.replace("\\n", "\n")), label == "+ ", "{prompt}");
        }
    }

    #[test]
    fn a_choice_of_tool_corrects_only_the_agent_that_ran_the_other() {
        let ran = |program: &str| {
            let kind = EffectKind::Run {
                argv: vec![program.into()],
                written: None,
                course: Default::default(),
            };
            [Effect { kind, origin: program.into(), within: None }]
        };
        for prompt in ["use pnpm, not npm", "Please use `pnpm` instead of `npm`."] {
            assert!(
                turns_down(prompt, &ran("npm")) && !turns_down(prompt, &ran("pnpm")),
                "{prompt}"
            );
        }
        assert!(!turns_down("use pnpm, not npm?", &ran("npm")));
    }

    #[test]
    fn a_long_paste_neither_hides_a_correction_nor_makes_one() {
        let paste = "error: you should not have run this twice\n".repeat(1500);
        assert!(is_correction(&format!("No, don't edit the lockfile.\n{paste}")));
        assert!(!is_correction(&format!("Here is the log:\n{paste}")));
    }
}
