//! An npm registry on loopback that has our own packages and no others.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;
use std::thread;

use anyhow::{Result, anyhow};
use serde_json::{Value, json};
use tiny_http::{Response, Server};

use crate::dist::VERSION;
use crate::tools;

pub(super) struct Registry {
    server: Arc<Server>,
    pub(super) url: String,
}

struct Package {
    name: String,
    file: PathBuf,
    /// What npm asks for first: the versions, and where each is.
    listing: Value,
}

impl Registry {
    pub(super) fn of(files: &[PathBuf]) -> Result<Self> {
        let server = Arc::new(Server::http("127.0.0.1:0").map_err(|error| anyhow!(error))?);
        let url = format!("http://{}", server.server_addr());
        let packages: Vec<_> = files.iter().map(|it| package(it, &url)).collect::<Result<_>>()?;
        let serving = server.clone();
        thread::spawn(move || {
            for request in serving.incoming_requests() {
                let path = request.url().trim_start_matches('/');
                let name = path.trim_end_matches("/-/package.tgz");
                let response = match packages.iter().find(|it| it.name == name) {
                    Some(found) if name == path => {
                        Some(Response::from_string(found.listing.to_string()).boxed())
                    }
                    Some(found) => {
                        File::open(&found.file).ok().map(|it| Response::from_file(it).boxed())
                    }
                    None => None,
                };
                // The client reports a broken connection.
                let _ = request.respond(response.unwrap_or_else(|| Response::empty(404).boxed()));
            }
        });
        Ok(Self { server, url })
    }
}

impl Drop for Registry {
    fn drop(&mut self) {
        self.server.unblock();
    }
}

fn package(file: &Path, url: &str) -> Result<Package> {
    let mut tar = Command::new("tar");
    let manifest = tools::output(tar.arg("-xzOf").arg(file).arg("package/package.json"))?;
    let mut manifest: Value = serde_json::from_str(&manifest)?;
    let name = manifest["name"].as_str().unwrap_or_default().to_owned();
    manifest["dist"] = json!({ "tarball": format!("{url}/{name}/-/package.tgz") });
    let listing = json!({ "name": name, "dist-tags": { "latest": VERSION }, "versions": { VERSION: manifest } });
    Ok(Package { name, file: file.to_owned(), listing })
}
