//! What both of our servers ask of the SDK.

use rmcp::model::{
    CacheScope, Implementation, ListToolsResult, ServerCapabilities, ServerConfig, Tool,
};
use tokio::runtime::{Builder, Runtime};

/// End it with `shutdown_background`: dropping it would wait for the thread that reads our input.
pub(super) fn runtime() -> std::io::Result<Runtime> {
    Builder::new_current_thread().enable_time().build()
}

pub(super) fn introduction() -> ServerConfig {
    ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
        .with_server_info(Implementation::new("jackstay", env!("CARGO_PKG_VERSION")))
}

/// It is not to be cached, since the next run may have other tools under the same name.
pub(super) fn listing(tools: Vec<Tool>) -> ListToolsResult {
    ListToolsResult::with_all_items(tools).with_ttl_ms(0).with_cache_scope(CacheScope::Private)
}
