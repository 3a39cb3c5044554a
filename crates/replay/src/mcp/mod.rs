//! MCP's tools and results as JSON, to and from those of a cassette. There is no transport here.

mod listing;
mod results;
mod schema;
mod tap;

pub(crate) use listing::listing;
pub(crate) use results::is_result;
pub use results::{to_reply, to_result};
pub use tap::Tap;

/// The name under which an agent is given our server.
pub const SERVER_NAME: &str = "replay";
