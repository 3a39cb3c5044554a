//! Agents that are programs. They all speak one line protocol, which docs/agents.md describes.

mod bridge;
mod child;
mod lines;
mod program;
mod python;
mod strays;

pub use bridge::RemoteWorld;
pub use lines::{FromAgent, ToAgent};
pub use program::{Launch, ProgramAgent, Transport};
pub use python::python_sources;
