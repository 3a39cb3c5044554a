//! Finds the repository and Jackstay's state, and reads git's data.
//!
//! A [`Site`] says where a call happens: the home folder, the project, the temp folders and our
//! state. It leads to a [`Repo`], which answers questions about refs, config and changed files.
//!
//! Invariants: the user's git data is only ever read, and no program is started, neither git nor
//! a filter that the repository names. Everything is loaded on first use, so a hook that needs no
//! repository state pays for none. The process environment is read only by
//! [`Environment::of_process`].

mod attributes;
mod blobs;
mod config;
mod content;
mod contents;
mod environment;
mod error;
mod find;
mod folder;
mod history;
mod ignore;
mod index;
mod jobs;
mod layout;
mod listing;
mod objects;
mod output;
mod program;
mod refs;
mod repo;
mod revision;
mod site;
mod stash;
mod state;
mod stored;
mod survey;
mod sweep;
mod tree;
mod written;
mod zone;

pub use blobs::{BlobId, ChangedBlob, Commit};
pub use contents::{Batch, ContentId, Contents};
pub use environment::Environment;
pub use error::Error;
pub use find::{Found, find_files};
pub use history::MAX_ORPHANED_COMMITS;
pub use layout::{real_path, without_parents};
pub use listing::Listing;
pub use output::{
    OutputFolder, is_build_output, is_database, is_derived_file, is_ignored_output, output_folder,
};
pub use program::running_program;
pub use repo::Repo;
pub use site::{SCARS_FOLDER, Site};
pub use state::write_private;
pub use stored::{LaterVersion, SEAL_BYTES, seal, unseal};
pub use survey::{Extent, STAGING_FILE, Sighting, Survey, Surveyed, Wants};
pub use sweep::{Change, Look, State};
pub use tree::{Entry, Kind, Node, Stamp, Tree, TreePath};
pub use written::{files_of_kind, is_file_of_kind, read_argument, read_leniently, read_text};
pub use zone::Zone;
