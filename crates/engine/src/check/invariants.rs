//! The invariants file, which names the types whose bytes are stored.

use jackstay_chart::{Grade, Store};
use jackstay_review::{Encoding, Evidence, Finding, FindingKind, Review};
use jackstay_worktree::files_of_kind;

use super::declared::{Declared, EXTENSIONS, Named, named};
use super::span::Span;
use crate::chart::ChartError;

/// The first is the default.
const BY_NAME: [&str; 7] = ["named", "json", "yaml", "toml", "cbor", "pickle", "ron"];
const BY_PLACE: [&str; 5] = ["positional", "bincode", "postcard", "borsh", "msgpack"];

pub(super) fn check(
    review: &mut Review,
    span: &Span,
    store: &Store,
) -> Result<Vec<Finding>, ChartError> {
    let mut found = Vec::new();
    let mut files = files_of_kind(&span.site.project().join(".jackstay"), EXTENSIONS);
    files.retain(|it| it.file_stem().is_some_and(|it| it.eq_ignore_ascii_case("invariants")));
    for file in files {
        let file = Declared::read(&file, span.site, &["persisted"])?;
        for item in file.list("persisted")? {
            let (name, format) = match item.text() {
                Some(name) => (name.to_owned(), 0),
                None => {
                    file.has_only(item, &["type", "format", "why"])?;
                    (
                        file.text(item, "type")?,
                        file.choice(item, "format", &[&BY_NAME[..], &BY_PLACE].concat())?,
                    )
                }
            };
            let encoding =
                if format < BY_NAME.len() { Encoding::ByName } else { Encoding::ByPlace };
            let at = |text| Evidence { path: file.path.clone(), line: item.line as u32, text };
            match named(&name, review, span, store)? {
                Named::Old(defs) => {
                    let declared = at(format!("`{name}` is declared to be stored"));
                    found.extend(
                        defs.into_iter().flat_map(|def| review.persisted(def, encoding, &declared)),
                    );
                }
                Named::New => {}
                Named::Lost(cause) => {
                    let finding = Finding::new(
                        FindingKind::Persisted,
                        at(format!("the stored type `{name}` {cause}")),
                    );
                    found.push(finding.graded(Grade::Modeled));
                }
            }
        }
    }
    Ok(found)
}
