//! One module for each command: its arguments, and how its result is shown.

mod changes;
pub mod doctor;
pub mod explain;
mod facts;
pub mod hook;
pub mod setup;
pub mod status;
pub mod trial;
pub mod uninstall;
pub mod verify;

use std::path::PathBuf;

use crate::error::Error;

fn current_dir() -> Result<PathBuf, Error> {
    std::env::current_dir().map_err(|error| {
        Error::bad_input(
            format!("cannot tell the current folder: {error}"),
            "`cd` into one that exists",
        )
    })
}

pub fn own_binary() -> Result<PathBuf, Error> {
    std::env::current_exe()
        .map_err(|error| Error::internal(format!("cannot find our own binary: {error}")))
}
