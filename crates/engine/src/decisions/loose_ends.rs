//! What a change of status leaves for the user to do.

use jackstay_decisions::{Book, Decision, Status};
use jackstay_model::text::counted;

use super::rules::outliving_scars;

const MOST_FILES: usize = 3;

fn mending_command(Decision { id, status, .. }: &Decision) -> String {
    match status {
        Status::Active => format!("resolve {id} --keep {id}"),
        Status::Held => "audit --hold".to_owned(),
        Status::Rejected | Status::Superseded => format!("supersede {id}"),
    }
}

/// A sentence for each, with its command. It also withdraws the proposed scars of decisions that are not active.
pub fn loose_ends(book: &Book) -> Vec<String> {
    let (behind, mut ends) = (book.files_behind(), outliving_scars(book));
    for (path, decision) in behind.iter().take(MOST_FILES) {
        let path = path.strip_prefix(book.site().project()).unwrap_or(path).display();
        let (status, command) = (decision.status.name(), mending_command(decision));
        ends.push(format!(
            "`{path}` is behind: {decision} is {status}; `jackstay decision {command}` writes that into it"
        ));
    }
    let more = behind.len().saturating_sub(MOST_FILES);
    ends.extend((more > 0).then(|| format!("the same goes for {}", counted(more, "more file"))));
    let unopposed = book.conflicts().into_iter().filter(|it| it.standing.is_none());
    for held in unopposed.map(|it| it.challenger).filter(|it| !it.against.is_empty()) {
        let id = &held.id;
        ends.push(format!(
            "{held} is still held, though nothing stands against it; \
             `jackstay decision resolve {id} --keep {id}` keeps it, and `jackstay decision supersede {id}` rejects it"
        ));
    }
    ends
}
